//! What a change comes to: its steps, each tried by the server, and what the user should know first.

use std::sync::Arc;

use serde_json::Value as Json;

use super::{
    Effect, ObjectPreview, ObjectRef,
    address::Address,
    client::Client,
    drain::Drain,
    dry_run::{DryRun, dry_run},
    effects::{self, Loss, Related},
    pair::Pair,
    record::distinct,
    secret::SecretVersions,
    step::{Operation, Step},
    undo::Undone,
};
use crate::{
    model::{Error, Result},
    object::essence,
};

/// With more objects at risk than this, the context's name is typed instead of theirs.
const MAX_TYPED_NAMES: usize = 3;

/// What plans are made with.
pub struct Planner {
    pub client: Client,
    /// The context's.
    pub default_namespace: String,
    pub secret_versions: Arc<SecretVersions>,
}

/// A step, with what it was found to do.
pub struct Previewed {
    pub step: Step,
    pub pair: Pair,
    /// False if the server cannot try it before other steps are made. The pair is then an estimate.
    pub is_checked: bool,
    pub losses: Vec<Loss>,
    pub warnings: Vec<String>,
    pub undoes: Option<Undone>,
}

#[derive(Default)]
pub struct Plan {
    pub summary: String,
    /// kubectl's, without those that choose the context.
    pub arguments: Vec<String>,
    /// What the record keeps instead, if `arguments` hold an object's values.
    pub recorded_arguments: Option<Vec<String>>,
    pub steps: Vec<Previewed>,
    pub drain: Option<Drain>,
    /// The pods that the drain evicts.
    pub evictions: Vec<Pair>,
    pub warnings: Vec<String>,
    /// Each with the name that is typed for it, if it needs one.
    losses: Vec<(Loss, String)>,
    /// Whether the diffs may show a Secret's values.
    pub reveal: bool,
}

/// An object that a change is about, as it has just been read.
pub struct Subject {
    pub address: Address,
    pub object: Json,
}

impl Planner {
    pub async fn locate(&self, object: &ObjectRef) -> Result<Address> {
        let namespace = &self.default_namespace;
        let address = self.client.read(|session| async move { Address::of(&session, object, namespace).await }).await?;
        self.check_scope(&address)?;
        Ok(address)
    }

    pub fn check_scope(&self, address: &Address) -> Result<()> {
        self.client.policy.check_write(&self.client.context, address.namespace.as_deref(), &self.client.cluster)
    }

    /// With `kinds`, an object of any other cannot be `done`.
    pub async fn subject(&self, object: &ObjectRef, kinds: &[&str], done: &str) -> Result<Subject> {
        let address = self.locate(object).await?;
        if !kinds.is_empty() && !address.is(kinds) {
            return Err(unfit(&address, done));
        }
        self.read(address, object).await
    }

    pub async fn read(&self, address: Address, meant: &ObjectRef) -> Result<Subject> {
        let object = address.expect(self.client.find(&address).await?, meant.uid.as_deref())?;
        Ok(Subject { address, object })
    }

    /// Has the server try a step. `found` has just been read.
    pub async fn preview(&self, step: Step, found: Option<Json>) -> Result<Previewed> {
        let DryRun { pair, warnings } = dry_run(&self.client, &step, found).await?;
        let mut previewed = self.judge(step, pair, true).await?;
        previewed.warnings.splice(0..0, warnings);
        Ok(previewed)
    }

    pub async fn judge(&self, step: Step, pair: Pair, is_checked: bool) -> Result<Previewed> {
        let losses = effects::losses(&pair, &Related::read(&self.client, &pair).await?);
        let autoscalers = effects::read_autoscalers(&self.client, &pair).await;
        let warnings = effects::warnings(&pair, &autoscalers, effects::is_undoable(&pair, &losses));
        Ok(Previewed { step, pair, is_checked, losses, warnings, undoes: None })
    }

    /// Adds the step that does to the object what `change` does to its copy.
    pub async fn patch(&self, mut plan: Plan, subject: Subject, change: impl FnOnce(&mut Json)) -> Result<Plan> {
        let from = essence(&subject.object);
        let mut to = from.clone();
        change(&mut to);
        let step = Step::new(subject.address, Some(&subject.object), Operation::Patch { from, to });
        plan.add(self.preview(step, Some(subject.object)).await?);
        Ok(plan)
    }
}

pub fn unfit(address: &Address, done: &str) -> Error {
    Error::invalid(format!("{} is not of a kind that can be {done}", address.title()))
}

impl Previewed {
    pub fn effect(&self) -> Effect {
        if self.is_checked { self.pair.effect() } else { Effect::Unchecked }
    }

    pub fn is_undoable(&self) -> bool {
        effects::is_undoable(&self.pair, &self.losses)
    }
}

/// `verb` is kubectl's, and may be two words.
pub fn kubectl_arguments(address: &Address, verb: &str, flags: impl IntoIterator<Item = String>) -> Vec<String> {
    let namespace = address.namespace.iter().map(|namespace| format!("--namespace={namespace}"));
    namespace.chain(verb.split(' ').map(str::to_owned)).chain([address.argument()]).chain(flags).collect()
}

impl Plan {
    pub fn new(summary: String, arguments: Vec<String>) -> Self {
        Self { summary, arguments, ..Self::default() }
    }

    pub fn of(address: &Address, summary: String, verb: &str, flags: impl IntoIterator<Item = String>) -> Self {
        Self::new(summary, kubectl_arguments(address, verb, flags))
    }

    pub fn add(&mut self, previewed: Previewed) {
        for warning in &previewed.warnings {
            self.warn(warning.clone());
        }
        let name = &previewed.step.address.name;
        self.losses.extend(previewed.losses.iter().map(|loss| (loss.clone(), name.clone())));
        self.steps.push(previewed);
    }

    /// For what an eviction loses, the node's name is typed.
    pub fn add_eviction(&mut self, eviction: Pair, node: &str) {
        let losses = effects::losses(&eviction, &Related::default());
        self.losses.extend(losses.into_iter().map(|loss| (loss, node.to_owned())));
        self.evictions.push(eviction);
    }

    pub fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn irreversible(&self) -> Vec<String> {
        distinct(self.losses.iter().map(|(loss, _)| loss.message.clone()))
    }

    /// What the user must type before the commit.
    pub fn name_to_type(&self, context_name: &str) -> Option<String> {
        let names = distinct(self.losses.iter().filter(|(loss, _)| loss.needs_name).map(|(_, name)| name.clone()));
        match names.len() {
            0 => None,
            1..=MAX_TYPED_NAMES => Some(names.join(" ")),
            _ => Some(context_name.trim().to_owned()),
        }
    }

    /// Slow for large objects.
    pub fn object_previews(&self) -> Vec<ObjectPreview> {
        let preview =
            |pair: &Pair, effect| ObjectPreview { title: pair.address.title(), effect, diff: pair.diff(self.reveal) };
        let steps = self.steps.iter().map(|step| preview(&step.pair, step.effect()));
        steps.chain(self.evictions.iter().map(|pair| preview(pair, Effect::Evicted))).collect()
    }
}
