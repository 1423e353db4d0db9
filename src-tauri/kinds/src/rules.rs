//! The questions that each kind answers.

use std::any::Any;

use serde_json::Value as Json;

use crate::{
    Selector,
    builtin::{pod::PodSpec, service::Backend},
    effects::{ChangeSubject, Loss, ObjectUpdate},
    health::{Diagnosis, HealthIssue, Readiness, ReportedStatus},
    meta::StringMap,
    references::References,
    summary::SummaryBuilder,
    traffic::MatchedRule,
};

/// What is particular to one kind. A kind implements only the methods whose default does not fit it.
#[allow(unused_variables)]
pub trait Rules: Any + Send + Sync {
    /// Returns what is wrong with the object, judged by its own status. The default goes by its conditions.
    fn issue(&self, reported: &ReportedStatus) -> Option<HealthIssue> {
        reported.issue()
    }

    /// A kind that can have several issues, each at its own time, implements this in place of [`Self::issue`]. At any
    /// time, the first active issue is the one to report.
    fn issues(&self, reported: &ReportedStatus) -> Vec<HealthIssue> {
        Vec::from_iter(self.issue(reported))
    }

    /// Looks at other objects and at events. Returns the cause of the object's own issue, which replaces that issue, or
    /// a fault that the object's status does not show.
    fn diagnose(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        None
    }

    /// Returns whether [`Self::diagnose`] may find a fault even if the object has no issue of its own.
    fn always_needs_diagnosis(&self) -> bool {
        false
    }

    /// For a workload with replicas, returns how many are ready.
    fn readiness(&self) -> Option<Readiness> {
        None
    }

    /// Returns whether the object has run to a successful end.
    fn has_succeeded(&self) -> bool {
        false
    }

    /// Returns whether the object is scaled to zero, suspended or finished, so that it needs nothing that it refers to.
    fn is_inactive(&self) -> bool {
        false
    }

    /// Adds the kind's facts and its sentence on health. The default has only those that every kind has.
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.mark_as_generic();
        summary.set_health_by_conditions();
    }

    /// Returns the spec of the pods that the object makes, or a pod's own.
    fn pod_spec(&self) -> Option<&PodSpec> {
        None
    }

    /// Returns the labels of the pods that the object makes, or a pod's own.
    fn pod_labels(&self) -> Option<&StringMap> {
        None
    }

    /// Returns the selector by which the object finds pods.
    fn pod_selector(&self) -> Option<Selector> {
        None
    }

    /// Returns whether its pods must also have this object as their controller, besides matching its selector.
    fn controls_its_pods(&self) -> bool {
        false
    }

    /// Returns the ports of Services to which the object sends traffic.
    fn backends(&self) -> Vec<Backend> {
        Vec::new()
    }

    /// For an Ingress or a route, returns the rules that can take a request for this host and path.
    fn matching_rules(&self, host: &str, path: &str) -> Vec<MatchedRule> {
        Vec::new()
    }

    /// Adds the objects that this one names, other than those that its pod spec names.
    fn add_references(&self, references: &mut References) {}

    /// Returns what an undo of the object's creation cannot take back.
    fn creation_loss(&self, subject: &ChangeSubject) -> Option<Loss> {
        None
    }

    /// Returns what an undo of an update cannot take back. `self` is the object after the update.
    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        Vec::new()
    }

    /// Returns the data or the address that is lost with the object, also if the garbage collector deletes it.
    fn data_loss(&self, subject: &ChangeSubject) -> Option<Loss> {
        None
    }

    /// Returns the data that is lost with the object's dependents, as far as the object itself shows that.
    fn dependents_loss(&self, subject: &ChangeSubject) -> Option<Loss> {
        None
    }

    /// Returns what else an undo of the object's deletion does not bring back, such as logs.
    fn deletion_loss(&self, subject: &ChangeSubject, deletes_dependents: bool) -> Option<Loss> {
        None
    }

    /// Removes from the object's JSON the fields that the cluster fills in, which a comparison ignores.
    fn remove_assigned_fields(&self, json: &mut Json) {}

    /// Removes from a deleted object's JSON the fields that the server refuses in a new object.
    fn remove_fields_refused_at_creation(&self, json: &mut Json) {}
}
