//! How far a rollout has come, by the rules of `kubectl rollout status`.

use std::time::Duration;

use super::{Workload, WorkloadKind};
use crate::health::{Condition, ReportedStatus};

const DEFAULT_DEADLINE_SECONDS: u64 = 600;

/// What is known of the change that has started a rollout.
#[derive(Default)]
pub struct RolloutTrigger<'a> {
    /// Whether it changed the replicas, and not the template.
    pub is_scaling: bool,
    /// The `Progressing` condition from before the change. It can outlast the change by several syncs.
    pub old_condition: Option<&'a Condition>,
    pub elapsed: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RolloutState {
    Running,
    /// The controller cannot create pods.
    Blocked,
    Complete,
    Failed,
    /// It goes no further until someone resumes the workload or deletes its pods.
    Stopped,
}

pub struct RolloutStatus {
    pub state: RolloutState,
    pub message: String,
    /// How many new pods are ready.
    pub done: u64,
    pub total: u64,
}

struct PodCounts {
    desired: u64,
    /// This counts the pods of both the old and the new template.
    existing: u64,
    updated: u64,
    ready: u64,
}

impl Workload {
    pub fn rollout_status(&self, reported: &ReportedStatus, trigger: &RolloutTrigger<'_>) -> RolloutStatus {
        let PodCounts { desired, existing, updated, ready } = self.pod_counts(trigger);
        if self.status.observed_generation.unwrap_or(0) < self.metadata.generation {
            let message = "Waiting for the controller".into();
            return RolloutStatus { state: RolloutState::Running, message, done: 0, total: desired };
        }
        // Any of the old pods may be among the ready ones.
        let old = existing.saturating_sub(updated);
        let done = ready.saturating_sub(old).min(updated).min(desired);
        let status = |state, message: String| RolloutStatus { state, message, done, total: desired };

        if let Some(missed) = self.missed_deadline(reported, trigger) {
            return status(RolloutState::Failed, missed.message.clone());
        }
        if let Some(refusal) = reported.conditions().find(|condition| condition.reason == "FailedCreate") {
            return status(RolloutState::Blocked, refusal.message.clone());
        }
        let pods = if trigger.is_scaling && old == 0 { "pods" } else { "new pods" };
        let strategy = &self.spec.update_strategy;
        let to_update = desired.saturating_sub(strategy.rolling_update.partition.unwrap_or(0));
        if updated < to_update {
            return if self.spec.paused && !trigger.is_scaling {
                status(RolloutState::Stopped, "The rollout is paused".into())
            } else if strategy.r#type == "OnDelete" {
                status(RolloutState::Stopped, "Each pod is updated when it is deleted".into())
            } else {
                status(RolloutState::Running, format!("{done} of {desired} {pods} are ready"))
            };
        }
        if existing > desired {
            let surplus = existing - desired;
            let message = format!("{done} of {desired} {pods} are ready, and {surplus} more must stop");
            return status(RolloutState::Running, message);
        }
        if ready < desired {
            return status(RolloutState::Running, format!("{ready} of {desired} pods are ready"));
        }
        RolloutStatus { state: RolloutState::Complete, message: "Rolled out".into(), done: desired, total: desired }
    }

    fn pod_counts(&self, trigger: &RolloutTrigger<'_>) -> PodCounts {
        let status = &self.status;
        let (desired, ready) = match self.kind {
            WorkloadKind::DaemonSet => (status.desired_number_scheduled, status.number_available),
            WorkloadKind::Deployment => (self.replicas_or(1), status.available_replicas),
            _ => (self.replicas_or(1), status.ready_replicas),
        };
        let existing =
            if self.kind == WorkloadKind::DaemonSet { status.current_number_scheduled } else { status.replicas };
        // A paused Deployment is scaled all the same, with the pods that it has.
        let updated = if trigger.is_scaling && self.spec.paused { existing } else { self.updated().unwrap_or(0) };
        PodCounts { desired, existing, updated, ready }
    }

    /// Returns the condition that reports a missed deadline, unless it is left over from an earlier rollout.
    fn missed_deadline<'a>(&self, reported: &'a ReportedStatus, trigger: &RolloutTrigger<'_>) -> Option<&'a Condition> {
        let missed = reported.condition("Progressing").filter(|it| it.reason == "ProgressDeadlineExceeded")?;
        let deadline = Duration::from_secs(self.spec.progress_deadline_seconds.unwrap_or(DEFAULT_DEADLINE_SECONDS));
        let is_left_over = trigger.old_condition == Some(missed) && trigger.elapsed <= deadline;
        (!is_left_over).then_some(missed)
    }
}

#[cfg(test)]
mod tests {
    use super::{RolloutState::*, *};
    use crate::{Object, fixtures::yaml, resources::*};

    fn status(resource: &str, text: &str, trigger: &RolloutTrigger<'_>) -> (RolloutState, String) {
        let object = Object::parse(resource, &yaml(text));
        let status = object.as_kind::<Workload>().unwrap().rollout_status(&object.reported, trigger);
        (status.state, status.message)
    }

    const NEW: RolloutTrigger<'_> = RolloutTrigger { is_scaling: false, old_condition: None, elapsed: Duration::ZERO };

    #[test]
    fn a_rollout_is_complete_only_when_every_pod_is_new_and_ready() {
        let three = "replicas: 3";
        for (resource, spec, counts, state, message) in [
            (
                DEPLOYMENTS,
                three,
                "replicas: 4, updatedReplicas: 1, availableReplicas: 3",
                Running,
                "0 of 3 new pods are ready",
            ),
            (DEPLOYMENTS, three, "replicas: 4, updatedReplicas: 3, availableReplicas: 3", Running, "1 more must stop"),
            (DEPLOYMENTS, three, "replicas: 3, updatedReplicas: 3, readyReplicas: 3", Running, "0 of 3 pods are ready"),
            (DEPLOYMENTS, three, "replicas: 3, updatedReplicas: 3, availableReplicas: 3", Complete, "Rolled out"),
            (DEPLOYMENTS, "paused: true", "replicas: 1, availableReplicas: 1", Stopped, "The rollout is paused"),
            (DEPLOYMENTS, three, "conditions: [{reason: FailedCreate, message: quota}]", Blocked, "quota"),
            (STATEFUL_SETS, "updateStrategy: {type: OnDelete}", "replicas: 1", Stopped, "when it is deleted"),
            (
                STATEFUL_SETS,
                "updateStrategy: {rollingUpdate: {partition: 1}}",
                "readyReplicas: 1",
                Complete,
                "Rolled out",
            ),
            (
                DAEMON_SETS,
                "",
                "desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1",
                Running,
                "1 of 2",
            ),
        ] {
            let found = status(resource, &format!("{{spec: {{{spec}}}, status: {{{counts}}}}}"), &NEW);
            assert!(found.0 == state && found.1.contains(message), "{resource} with {counts}: {found:?}");
        }
    }

    #[test]
    fn the_old_pods_of_a_daemon_set_do_not_count_as_new_and_ready() {
        let text = "status: {desiredNumberScheduled: 3, currentNumberScheduled: 3, updatedNumberScheduled: 1, \
                    numberAvailable: 2}";
        assert_eq!(status(DAEMON_SETS, text, &NEW), (Running, "0 of 3 new pods are ready".into()));
    }

    #[test]
    fn scaling_does_not_call_the_existing_pods_new() {
        let text = "{spec: {replicas: 2}, status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1}}";
        let scaling = RolloutTrigger { is_scaling: true, ..NEW };
        assert_eq!(status(DEPLOYMENTS, text, &scaling), (Running, "1 of 2 pods are ready".into()));
    }

    #[test]
    fn counts_from_before_the_change_are_not_believed() {
        let text = "{metadata: {generation: 2}, spec: {replicas: 0}, status: {observedGeneration: 1}}";
        assert_eq!(status(DEPLOYMENTS, text, &NEW), (Running, "Waiting for the controller".into()));
    }

    #[test]
    fn a_missed_deadline_of_an_earlier_rollout_counts_only_after_this_one_has_had_its_time() {
        let text = "status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}";
        let before = Object::parse(DEPLOYMENTS, &yaml(text));
        let old_condition = before.reported.condition("Progressing");
        assert_eq!(status(DEPLOYMENTS, text, &NEW).0, Failed);
        assert_eq!(status(DEPLOYMENTS, text, &RolloutTrigger { old_condition, ..NEW }).0, Running);
        let elapsed = Duration::from_secs(601);
        assert_eq!(status(DEPLOYMENTS, text, &RolloutTrigger { old_condition, elapsed, ..NEW }).0, Failed);
    }
}
