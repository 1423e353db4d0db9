//! Pods, and the pod templates of other kinds.

mod affinity;
mod container_summary;
mod diagnosis;
mod health;
mod scheduling;
mod spec;
mod status;
mod summary;

use serde::Deserialize;
use serde_json::Value as Json;

pub(super) use self::affinity::NodeSelector;
pub(crate) use self::diagnosis::diagnose_worst;
pub use self::spec::{Container, PodSpec, PodTemplate, Taint};
use self::{
    spec::is_token_volume,
    status::{ContainerStatus, PodStatus},
};
use crate::{
    effects::{ChangeSubject, Loss, ObjectUpdate},
    health::{Diagnosis, HealthIssue, ReportedStatus},
    meta::{ObjectMeta, StringMap},
    rules::Rules,
    summary::SummaryBuilder,
    untyped::{set, text},
};

/// The field selector for the pods that hold a share of their node.
pub const UNFINISHED_PODS: &str = "status.phase!=Succeeded,status.phase!=Failed";

#[derive(Default, Deserialize)]
pub struct Pod {
    pub metadata: ObjectMeta,
    pub spec: PodSpec,
    status: PodStatus,
}

impl Pod {
    pub fn has_finished(&self) -> bool {
        matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
    }

    pub fn is_pending(&self) -> bool {
        self.status.phase == "Pending"
    }

    fn container_with_status(&self, name: &str) -> Option<(&Container, &ContainerStatus)> {
        let container = self.spec.init_and_regular_containers().find(|container| container.name == name)?;
        Some((container, self.status.init_and_regular_containers().find(|status| status.name == name)?))
    }

    /// Adds the container's name to a cause if the pod has several containers.
    fn with_container_name(&self, cause: &str, container: &str) -> String {
        let has_several = self.spec.init_and_regular_containers().count() > 1;
        if has_several { format!("{cause} ({container})") } else { cause.into() }
    }

    /// Returns whether a drain leaves the pod on its node, as it does a static pod and a DaemonSet's.
    pub fn stays_in_drain(&self) -> bool {
        let is_of_daemon_set = self.metadata.controller().is_some_and(|owner| owner.kind == "DaemonSet");
        let is_static = self.metadata.annotation("kubernetes.io/config.mirror").is_some();
        is_static || (is_of_daemon_set && !self.has_finished())
    }

    /// Returns whether an eviction ends the pod's work for good.
    pub fn is_unmanaged_and_unfinished(&self) -> bool {
        !self.has_finished() && self.metadata.controller().is_none()
    }

    /// Returns whether an eviction deletes an `emptyDir` that is in use.
    pub fn uses_empty_dir(&self) -> bool {
        !self.has_finished() && self.spec.volumes.iter().any(|volume| volume.empty_dir.is_some())
    }

    pub(crate) fn eviction_losses(&self) -> Vec<Loss> {
        let name = format!("{}/{}", self.metadata.namespace, self.metadata.name);
        let mut losses = vec![Loss::new("Evicted pods do not come back to this node. An undo only uncordons it.")];
        if self.is_unmanaged_and_unfinished() {
            losses.push(Loss::new(format!("{name} has no controller to recreate it.")).needing_name());
        }
        if self.uses_empty_dir() {
            losses.push(Loss::new(format!("{name} has an emptyDir, whose data is deleted with it.")).needing_name());
        }
        losses.extend(self.spec.ephemeral_volume_loss(&name));
        losses
    }
}

impl Rules for Pod {
    fn issues(&self, reported: &ReportedStatus) -> Vec<HealthIssue> {
        health::issues(self, reported)
    }

    fn diagnose(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        diagnosis::diagnose(self, diagnosis)
    }

    /// The node controller marks the pods of a lost node as not ready, and leaves their containers as they were.
    fn always_needs_diagnosis(&self) -> bool {
        let PodStatus { phase, conditions, container_statuses, .. } = &self.status;
        let is_not_ready = conditions.iter().any(|it| it.r#type == "Ready" && it.status == "False");
        phase == "Running" && is_not_ready && container_statuses.iter().all(|container| container.ready)
    }

    fn has_succeeded(&self) -> bool {
        self.status.phase == "Succeeded"
    }

    fn is_inactive(&self) -> bool {
        self.has_finished()
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary::summarize(self, summary);
    }

    fn pod_spec(&self) -> Option<&PodSpec> {
        Some(&self.spec)
    }

    fn pod_labels(&self) -> Option<&StringMap> {
        Some(&self.metadata.labels)
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        if !update.changes_spec_field("ephemeralContainers") {
            return Vec::new();
        }
        vec![Loss::new("A debug container cannot be removed from its pod.").preventing_undo()]
    }

    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, _: bool) -> Option<Loss> {
        let Some(owner) = self.metadata.controller() else { return Some(lost_logs_and_files(title)) };
        let owner = format!("{} {}", owner.kind, owner.name);
        let message = format!("{title} does not come back. Its {owner} creates a replacement if it needs one.");
        Some(Loss::new(message).preventing_undo())
    }

    fn remove_assigned_fields(&self, json: &mut Json) {
        set(json, &["spec", "nodeName"], None);
        remove_token_volumes(json);
    }

    fn remove_fields_refused_at_creation(&self, json: &mut Json) {
        set(json, &["spec", "ephemeralContainers"], None);
    }
}

/// The loss from deleting a pod or a Job.
pub(super) fn lost_logs_and_files(title: &str) -> Loss {
    Loss::new(format!("The logs and container files of {title} are lost. An undo runs it again from the start."))
}

/// Removes the service account token's volume and its mounts, because that volume has a different name in each pod.
fn remove_token_volumes(value: &mut Json) {
    match value {
        Json::Array(items) => {
            items.retain(|item| !is_token_volume(text(&item["name"])));
            items.iter_mut().for_each(remove_token_volumes);
        }
        Json::Object(fields) => fields.values_mut().for_each(remove_token_volumes),
        _ => {}
    }
}
