//! What an action uses to read objects and to preview its steps.

use std::sync::Arc;

use kubetend_common::{Error, Result};
use kubetend_kinds::untyped::without_server_metadata;
use serde_json::Value as Json;

use super::{
    Effect, ObjectRef, access,
    address::Address,
    client::Client,
    dry_run::{DryRun, dry_run},
    effects,
    managed_fields::has_applier,
    pair::Pair,
    plan::{Plan, PreviewedStep},
    related::{read_autoscalers, read_related},
    secret::SecretVersions,
    step::{Operation, Step},
};

pub struct Planner {
    pub client: Client,
    /// The context's namespace.
    pub default_namespace: String,
    pub secret_versions: Arc<SecretVersions>,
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

    /// Unless `kinds` is empty, another kind is refused. `done` is the verb for that error, such as "restarted".
    pub async fn subject(&self, object: &ObjectRef, kinds: &[&str], done: &str) -> Result<Subject> {
        let address = self.locate(object).await?;
        if !kinds.is_empty() && !address.is(kinds) {
            return Err(unsupported_kind(&address, done));
        }
        self.read(address, object).await
    }

    pub async fn read(&self, address: Address, meant: &ObjectRef) -> Result<Subject> {
        let object = address.require(self.client.find(&address).await?, meant.uid.as_deref())?;
        Ok(Subject { address, object })
    }

    /// Has the server try a step. `found` has just been read.
    pub async fn preview(&self, step: Step, found: Option<Json>) -> Result<PreviewedStep> {
        let DryRun { pair, warnings } = dry_run(&self.client, &step, found).await?;
        let mut previewed = self.assess(step, pair, true).await?;
        previewed.warnings.splice(0..0, warnings);
        Ok(previewed)
    }

    /// Works out the losses and warnings of a pair.
    pub async fn assess(&self, step: Step, pair: Pair, has_dry_run: bool) -> Result<PreviewedStep> {
        let losses = effects::losses(&pair, &read_related(&self.client, &pair).await?);
        let autoscalers = read_autoscalers(&self.client, &pair).await;
        let mut warnings = effects::warnings(&pair, &autoscalers, effects::is_undoable(&pair, &losses));
        warnings.extend(self.scale_conflict_warning(&pair).await);
        Ok(PreviewedStep { step, pair, has_dry_run, losses, warnings, undoes: None })
    }

    /// A role that may only scale cannot give `replicas` back to the tool that applied the object.
    async fn scale_conflict_warning(&self, pair: &Pair) -> Option<String> {
        let address = &pair.address;
        let may_have_applier = pair.scaled_object.is_none() || has_applier(&pair.managed_fields_before());
        if !address.is_scale() || pair.effect() == Effect::Unchanged || !may_have_applier {
            return None;
        }
        let may_patch = self.client.read(|session| async move { access::may_patch(&session, address).await }).await;
        (may_patch == Ok(false)).then(|| {
            format!(
                "Your role may only scale {}, so kubetend stays the manager of its replicas. If Helm 4 or a \
                 server-side apply sets them, it will need --force-conflicts.",
                address.title()
            )
        })
    }

    /// Adds the step that does to the object what `change` does to its copy.
    pub async fn patch(&self, mut plan: Plan, subject: Subject, change: impl FnOnce(&mut Json)) -> Result<Plan> {
        let from = without_server_metadata(&subject.object);
        let mut to = from.clone();
        change(&mut to);
        let step = Step::new(subject.address, Some(&subject.object), Operation::Patch { from, to });
        plan.add(self.preview(step, Some(subject.object)).await?);
        Ok(plan)
    }
}

pub fn unsupported_kind(address: &Address, done: &str) -> Error {
    Error::invalid(format!("{} is not of a kind that can be {done}", address.title()))
}
