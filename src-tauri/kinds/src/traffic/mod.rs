//! Follows a request from a URL through its route and its Service to the pods, and finds the step that breaks.
//!
//! It goes by the objects alone, and sends no request.

mod service;
mod url;

pub use self::url::{Destination, MatchedRule, paths_to};
pub(crate) use self::{
    service::obstacle,
    url::{PathMatch, host_specificity},
};
use crate::{
    Object,
    health::{HealthStatus, Verdict},
    summary::{Fact, Target},
};

pub struct Step {
    /// Such as `Endpoints`.
    pub name: &'static str,
    /// Unknown if the objects do not show whether traffic passes.
    pub status: HealthStatus,
    /// A clause, such as `no pod has the labels app=web`.
    pub text: String,
    /// The object to look at. Its context is not set.
    link: Option<Target>,
}

impl Step {
    fn new(name: &'static str, status: impl Into<HealthStatus>, text: impl Into<String>) -> Self {
        Self { name, status: status.into(), text: text.into(), link: None }
    }

    fn with_link(self, object: &Object) -> Self {
        Self { link: Some(Target::of_object("", object)), ..self }
    }

    fn is_broken(&self) -> bool {
        !matches!(self.status.verdict, Verdict::Healthy | Verdict::Unknown)
    }
}

/// The steps that a request takes, in order.
#[derive(Default)]
pub struct TrafficPath {
    steps: Vec<Step>,
}

impl TrafficPath {
    pub fn broken_step(&self) -> Option<&Step> {
        self.steps.iter().find(|step| step.is_broken())
    }

    pub fn into_broken_step(self) -> Option<Step> {
        self.steps.into_iter().find(Step::is_broken)
    }

    /// Returns whether it leads to a ready pod, and no step is broken.
    pub fn is_known_to_work(&self) -> bool {
        self.broken_step().is_none() && self.steps.iter().any(|step| step.name == service::READINESS)
    }

    pub fn facts(&self, context: &str) -> Vec<Fact> {
        let mut facts = Vec::new();
        for step in &self.steps {
            let mark = match step.is_broken() {
                true if step.status == HealthStatus::WARNING => "May stop here: ",
                true => "Stops here: ",
                false => "",
            };
            let fact = Fact::new(step.name, format!("{mark}{}", step.text)).with_tone(step.status.tone);
            facts.push(match step.link.clone() {
                Some(target) => fact.with_link(Target { context: context.into(), ..target }),
                None => fact,
            });
        }
        facts
    }
}
