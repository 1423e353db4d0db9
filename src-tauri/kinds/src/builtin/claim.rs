//! PersistentVolumeClaims.

use serde::Deserialize;
use serde_json::Value as Json;

use super::volume::StorageStatus;
use crate::{
    compute::quantity,
    effects::{ChangeSubject, Loss, ObjectUpdate},
    health::{Diagnosis, HealthIssue, ReportedStatus, STARTUP_GRACE_MS, Tone},
    meta::{ObjectMeta, ObjectReference, StringMap},
    reader::ObjectKey,
    resources::{STORAGE_CLASSES, VOLUMES},
    rules::Rules,
    summary::{
        SummaryBuilder,
        text::{format_if_set, join_non_empty},
    },
    untyped::set,
};

#[derive(Default, Deserialize)]
pub struct Claim {
    pub metadata: ObjectMeta,
    spec: ClaimSpec,
    status: StorageStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaimSpec {
    resources: ClaimResources,
    access_modes: Vec<String>,
    volume_mode: String,
    storage_class_name: String,
    volume_name: String,
    data_source: ObjectReference,
}

#[derive(Default, Deserialize)]
struct ClaimResources {
    requests: StringMap,
}

impl Claim {
    pub(super) fn volume_name(&self) -> Option<&str> {
        Some(self.spec.volume_name.as_str()).filter(|name| !name.is_empty())
    }

    /// Describes a StatefulSet's claim template on one line.
    pub(super) fn describe_template(&self) -> String {
        let class = format_if_set("StorageClass {}", &self.spec.storage_class_name);
        join_non_empty(&[&self.metadata.name, &self.requested_size(), &self.spec.access_modes, &class], ", ")
    }

    pub fn requested_size(&self) -> Option<&str> {
        self.spec.resources.requests.get("storage").map(String::as_str)
    }
}

impl Rules for Claim {
    fn issue(&self, _: &ReportedStatus) -> Option<HealthIssue> {
        // A claim whose storage class waits for a pod has no provisioner until there is one. That pod reports what is
        // wrong.
        let has_provisioner = self.metadata.annotation("volume.kubernetes.io/storage-provisioner").is_some();
        let has_class = !self.spec.storage_class_name.is_empty();
        if self.status.phase == "Pending" && (has_provisioner || !has_class) {
            let detail =
                if has_provisioner { "" } else { "It has no StorageClass, and no PersistentVolume matches it." };
            let issue = HealthIssue::slow("is not bound to a volume", detail);
            return Some(issue.with_grace_period(&self.metadata.creation_timestamp, STARTUP_GRACE_MS));
        }
        (self.status.phase == "Lost").then(|| HealthIssue::new(Tone::Bad, "has lost its volume", &self.status.message))
    }

    fn diagnose(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        if self.status.phase != "Pending" {
            return None;
        }
        let since = self.metadata.creation_timestamp.ms();
        let name = &self.spec.storage_class_name;
        if !name.is_empty()
            && diagnosis.reader.is_known_missing(ObjectKey { resource: STORAGE_CLASSES, namespace: "", name })
        {
            // A volume that was made by hand can have a class that does not exist, and is then bound within seconds.
            let cause = format!("needs the StorageClass {name}, which does not exist");
            return Some(HealthIssue::new(Tone::Bad, cause, "").since(since).often_transient());
        }
        diagnosis.own_issue?;
        let failure = diagnosis.last_warning(|event| event.reason == "ProvisioningFailed")?;
        Some(HealthIssue::new(Tone::Bad, "cannot be provisioned", failure.message()).since(since))
    }

    fn always_needs_diagnosis(&self) -> bool {
        self.status.phase == "Pending"
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        self.status.set_health(summary, &self.status.capacity);
        summary.add_text("Status", &self.status.phase);
        summary.add_text("Requested", &self.requested_size());
        summary.add_text("Capacity", &self.status.capacity.get("storage"));
        summary.add_text("Access modes", &self.spec.access_modes);
        summary.add_text("Volume mode", &self.spec.volume_mode);
        summary
            .add_text("Data source", &join_non_empty(&[&self.spec.data_source.kind, &self.spec.data_source.name], " "));
        summary.add_text("Finalizers", &self.metadata.finalizers);
        summary.add_cluster_scoped_link("StorageClass", STORAGE_CLASSES, &self.spec.storage_class_name);
        summary.add_cluster_scoped_link("Volume", VOLUMES, &self.spec.volume_name);
        summary.add_users();
    }

    fn creation_loss(&self, subject: &ChangeSubject) -> Option<Loss> {
        Some(Loss::never_deleted_by_undo(subject))
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        let bytes = |claim: &Self| claim.requested_size().and_then(quantity);
        let has_grown = bytes(self) > bytes(&update.parse_before());
        Vec::from_iter(has_grown.then(|| Loss::new("A volume that has grown cannot shrink again.").preventing_undo()))
    }

    fn data_loss(&self, ChangeSubject { namespace, name, .. }: &ChangeSubject) -> Option<Loss> {
        let message = format!(
            "The claim {namespace}/{name} is deleted, and so is its data unless its volume's reclaim policy is Retain."
        );
        Some(Loss::new(message).needing_name().preventing_undo())
    }

    fn remove_assigned_fields(&self, json: &mut Json) {
        set(json, &["spec", "volumeName"], None);
    }
}
