//! The workloads that have replicas: Deployments, StatefulSets, DaemonSets, ReplicaSets and ReplicationControllers.

mod losses;
mod rollout;
mod summary;

use serde::Deserialize;
use serde_json::Value as Json;

pub use self::rollout::{RolloutState, RolloutStatus, RolloutTrigger};
use super::{
    claim::Claim,
    pod::{PodSpec, PodTemplate},
};
use crate::{
    Selector,
    effects::{ChangeSubject, Loss, ObjectUpdate},
    health::{Diagnosis, HealthIssue, Readiness, ReportedStatus, Tone, refusal},
    meta::{ObjectMeta, StringMap},
    parse,
    resources::{CONTROLLER_REVISIONS, DAEMON_SETS, DEPLOYMENTS, REPLICA_SETS, REPLICATION_CONTROLLERS, STATEFUL_SETS},
    rules::Rules,
    summary::SummaryBuilder,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WorkloadKind {
    Deployment,
    StatefulSet,
    DaemonSet,
    /// A ReplicationController counts as this too.
    ReplicaSet,
}

impl WorkloadKind {
    pub fn of(resource: &str) -> Option<Self> {
        match resource {
            DEPLOYMENTS => Some(Self::Deployment),
            STATEFUL_SETS => Some(Self::StatefulSet),
            DAEMON_SETS => Some(Self::DaemonSet),
            REPLICA_SETS | REPLICATION_CONTROLLERS => Some(Self::ReplicaSet),
            _ => None,
        }
    }
}

/// Returns the resource in which a workload keeps its earlier pod templates, if it does.
pub fn revision_resource(resource: &str) -> Option<&'static str> {
    match WorkloadKind::of(resource)? {
        WorkloadKind::Deployment => Some(REPLICA_SETS),
        WorkloadKind::StatefulSet | WorkloadKind::DaemonSet => Some(CONTROLLER_REVISIONS),
        WorkloadKind::ReplicaSet => None,
    }
}

pub struct Controller {
    pub kind: String,
    pub name: String,
}

/// Returns an object's controller. For a pod of a Deployment, this is the Deployment instead of the ReplicaSet.
pub fn controller_of(metadata: &ObjectMeta) -> Option<Controller> {
    let controller = metadata.controller()?;
    // A Deployment names each of its ReplicaSets `<deployment>-<pod-template-hash>`.
    let hash = metadata.label("pod-template-hash").unwrap_or_default();
    if controller.kind == "ReplicaSet"
        && let Some(deployment) = controller.name.strip_suffix(&format!("-{hash}"))
    {
        return Some(Controller { kind: "Deployment".into(), name: deployment.into() });
    }
    Some(Controller { kind: controller.kind.clone(), name: controller.name.clone() })
}

/// Returns whether the named object is a pod's controller, or a Deployment whose ReplicaSet is. `kind` may be in lower
/// case.
pub fn is_controlled_by(pod: &ObjectMeta, kind: &str, name: &str) -> bool {
    let is_named = |owner_kind: &str, owner_name: &str| owner_kind.eq_ignore_ascii_case(kind) && owner_name == name;
    pod.controller().is_some_and(|owner| is_named(&owner.kind, &owner.name))
        || controller_of(pod).is_some_and(|owner| is_named(&owner.kind, &owner.name))
}

pub struct Workload {
    kind: WorkloadKind,
    metadata: ObjectMeta,
    spec: WorkloadSpec,
    status: WorkloadStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorkloadSpec {
    replicas: Option<i64>,
    selector: Selector,
    template: PodTemplate,
    revision_history_limit: Option<i64>,
    min_ready_seconds: Option<u64>,

    // A Deployment's fields.
    paused: bool,
    strategy: Option<Strategy>,
    progress_deadline_seconds: Option<u64>,

    // A StatefulSet's fields. A DaemonSet has the first too.
    update_strategy: Strategy,
    service_name: String,
    pod_management_policy: String,
    ordinals: Ordinals,
    volume_claim_templates: Vec<Claim>,
    persistent_volume_claim_retention_policy: RetentionPolicy,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Strategy {
    r#type: String,
    rolling_update: RollingUpdate,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RollingUpdate {
    max_surge: String,
    max_unavailable: String,
    partition: Option<u64>,
}

#[derive(Default, Deserialize)]
struct Ordinals {
    start: u64,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RetentionPolicy {
    when_scaled: String,
    when_deleted: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorkloadStatus {
    observed_generation: Option<u64>,
    replicas: u64,
    ready_replicas: u64,
    available_replicas: u64,
    updated_replicas: Option<u64>,

    // A DaemonSet has these counts in place of the ones above.
    desired_number_scheduled: u64,
    current_number_scheduled: u64,
    number_ready: u64,
    number_available: u64,
    number_misscheduled: Option<u64>,
    updated_number_scheduled: Option<u64>,
}

impl Workload {
    pub(crate) fn parse(kind: WorkloadKind, json: &Json) -> Self {
        Self { kind, metadata: parse(&json["metadata"]), spec: parse(&json["spec"]), status: parse(&json["status"]) }
    }

    /// Returns whether this is a Deployment whose controller has not yet seen its latest spec.
    pub fn awaits_deployment_controller(&self) -> bool {
        let is_behind = self.status.observed_generation.is_some_and(|observed| observed < self.metadata.generation);
        self.kind == WorkloadKind::Deployment && is_behind
    }

    /// Returns whether the status of a Deployment or a StatefulSet counts pods of an earlier template.
    pub(crate) fn has_old_pods(&self) -> bool {
        self.status.replicas > self.updated().unwrap_or(0)
    }

    /// Returns `spec.replicas`, or `default` if that is unset or negative.
    fn replicas_or(&self, default: u64) -> u64 {
        self.spec.replicas.and_then(|replicas| replicas.try_into().ok()).unwrap_or(default)
    }

    fn ready_and_desired(&self) -> Readiness {
        if self.kind == WorkloadKind::DaemonSet {
            Readiness { ready: self.status.number_ready, desired: self.status.desired_number_scheduled }
        } else {
            Readiness { ready: self.status.ready_replicas, desired: self.replicas_or(0) }
        }
    }

    /// Returns how many pods have the current template. The server leaves out a zero.
    fn updated(&self) -> Option<u64> {
        self.status.updated_replicas.or(self.status.updated_number_scheduled)
    }
}

impl Rules for Workload {
    fn issue(&self, reported: &ReportedStatus) -> Option<HealthIssue> {
        if let Some(failure) = reported.true_condition("ReplicaFailure") {
            return Some(refusal("pods", &failure.message).since(failure.last_transition_time.ms()));
        }
        let stalled = reported.false_condition("Progressing")?;
        let issue = HealthIssue::new(Tone::Bad, "exceeded its progress deadline", &stalled.message);
        Some(issue.since(stalled.last_transition_time.ms()))
    }

    fn diagnose(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        if diagnosis.own_issue.is_some() { None } else { diagnosis.refused_creation("pods") }
    }

    /// A StatefulSet and a DaemonSet report only in an event that their pods are refused.
    fn always_needs_diagnosis(&self) -> bool {
        match self.kind {
            // While one of its pods is not ready, it may not have tried to create the next.
            WorkloadKind::StatefulSet => {
                self.status.replicas < self.replicas_or(0) && self.status.ready_replicas == self.status.replicas
            }
            WorkloadKind::DaemonSet => {
                let status = &self.status;
                status.current_number_scheduled < status.desired_number_scheduled.max(1)
            }
            _ => false,
        }
    }

    fn readiness(&self) -> Option<Readiness> {
        Some(self.ready_and_desired())
    }

    fn is_inactive(&self) -> bool {
        self.ready_and_desired().desired == 0
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary::summarize(self, summary);
    }

    fn pod_spec(&self) -> Option<&PodSpec> {
        Some(&self.spec.template.spec)
    }

    fn pod_labels(&self) -> Option<&StringMap> {
        Some(&self.spec.template.metadata.labels)
    }

    fn pod_selector(&self) -> Option<Selector> {
        Some(self.spec.selector.clone())
    }

    fn controls_its_pods(&self) -> bool {
        true
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        losses::of_update(&Self::parse(self.kind, update.before), self, update)
    }

    fn dependents_loss(&self, ChangeSubject { title, .. }: &ChangeSubject) -> Option<Loss> {
        if self.spec.persistent_volume_claim_retention_policy.when_deleted != "Delete" {
            return None;
        }
        Some(
            Loss::new(format!("The volume claims of {title} are deleted with it, and so is their data."))
                .needing_name(),
        )
    }

    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, deletes_dependents: bool) -> Option<Loss> {
        let message = if self.kind == WorkloadKind::ReplicaSet {
            format!("The pods of {title} and their logs are lost.")
        } else {
            format!("The pods and earlier revisions of {title} are lost: an undo starts new pods.")
        };
        deletes_dependents.then(|| Loss::new(message))
    }
}
