//! What a change comes to: its steps, each tried by the server, and what the user should know first.

use serde_json::Value as Json;

use super::{
    Effect, ObjectPreview, ObjectRef,
    address::Address,
    drain::Drain,
    keepers,
    shown::{diff, presentable},
    step::{Deed, Done, Step},
    wire::Wire,
};
use crate::{
    model::{Error, Result},
    object::{essence, set},
};

/// Fails for a namespace where the caller may change nothing. `None` is the cluster as a whole.
pub type Bounds = Box<dyn Fn(Option<&str>) -> Result<()> + Send + Sync>;

/// What plans are made with.
pub struct Planner {
    pub wire: Wire,
    /// The context's namespace.
    pub home: String,
    pub bounds: Bounds,
}

#[derive(Default)]
pub struct Plan {
    pub summary: String,
    /// kubectl's, without those that choose the context.
    pub arguments: Vec<String>,
    pub steps: Vec<Step>,
    pub drain: Option<Drain>,
    pub sketches: Vec<Sketch>,
    pub warnings: Vec<String>,
    pub irreversible: Vec<String>,
    pub confirm: Option<String>,
    pub reveal: bool,
    /// It changes only fields that no manager of the object writes, and so none puts back.
    pub is_ours: bool,
}

/// An object before and after, as it may be shown.
pub struct Sketch {
    pub title: String,
    pub effect: Effect,
    pub sides: [Option<Json>; 2],
}

impl Sketch {
    pub fn draw(self) -> ObjectPreview {
        let [before, after] = &self.sides;
        ObjectPreview { diff: diff(before.as_ref(), after.as_ref()), title: self.title, effect: self.effect }
    }
}

/// An object that a change is about, as it has just been read.
pub struct Subject {
    pub address: Address,
    pub object: Json,
}

impl Planner {
    pub async fn locate(&self, object: &ObjectRef) -> Result<Address> {
        let address = Address::of(&self.wire.session()?, object, &self.home).await?;
        (self.bounds)(address.namespace.as_deref()).map(|()| address)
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
        let object = address.expect(self.wire.find(&address).await?, meant.uid.as_deref())?;
        Ok(Subject { address, object })
    }

    /// Has the server try a step, and adds it.
    pub async fn rehearse(&self, plan: &mut Plan, step: Step, found: Option<Json>) -> Result<()> {
        let done = step.run_on(&self.wire, found).await?;
        let keepers = keepers::of(&self.wire, &step.address, &done, plan.is_ours).await;
        plan.add(step, done, keepers);
        Ok(())
    }

    /// Adds the step that does to the object what `change` does to its copy.
    pub async fn patch(&self, mut plan: Plan, subject: Subject, change: impl FnOnce(&mut Json)) -> Result<Plan> {
        let (from, mut to) = (essence(&subject.object), essence(&subject.object));
        change(&mut to);
        let step = Step::new(subject.address, Some(&subject.object), Deed::Patch { from, to });
        self.rehearse(&mut plan, step, Some(subject.object)).await.map(|()| plan)
    }
}

pub fn unfit(address: &Address, done: &str) -> Error {
    Error::invalid(format!("{} is not of a kind that can be {done}", address.title()))
}

impl Plan {
    /// `verb` is kubectl's, and may be two words.
    pub fn of(address: &Address, summary: String, verb: &str, flags: impl IntoIterator<Item = String>) -> Self {
        let namespace = address.namespace.iter().map(|namespace| format!("--namespace={namespace}"));
        let words = verb.split(' ').map(str::to_owned).chain([address.argument()]);
        Self { summary, arguments: namespace.chain(words).chain(flags).collect(), ..Self::default() }
    }

    pub fn add(&mut self, mut step: Step, done: Done, keepers: Vec<String>) {
        let effect = done.effect();
        let sides = [(&done.before, None), (&done.after, done.before.as_ref())].map(|(object, earlier)| {
            let mut shown = essence(&presentable(&step.address, object.as_ref()?, earlier, self.reveal));
            if effect != Effect::Changed || step.address.is_scale {
                set(&mut shown, &["status"], None);
            }
            if step.address.is_scale && shown["spec"]["replicas"].is_null() {
                set(&mut shown, &["spec", "replicas"], Some(0.into()));
            }
            Some(shown)
        });
        self.sketches.push(Sketch { title: step.address.title(), effect, sides });
        for warning in done.warnings.into_iter().chain(keepers) {
            self.warn(warning);
        }
        step.undoable &= effect != Effect::Unchanged;
        step.foreseen = done.after;
        self.steps.push(step);
    }

    pub fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn cannot_be_undone(&mut self, why: impl Into<String>) {
        self.steps.iter_mut().for_each(|step| step.undoable = false);
        self.irreversible.push(why.into());
    }
}
