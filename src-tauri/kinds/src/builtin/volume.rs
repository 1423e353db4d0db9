//! PersistentVolumes.

use serde::Deserialize;

use super::pod::NodeSelector;
use crate::{
    effects::{ChangeSubject, Loss, ObjectUpdate},
    health::{HealthIssue, HealthStatus, ReportedStatus, Tone, Verdict},
    meta::{ObjectReference, StringMap},
    resources::STORAGE_CLASSES,
    rules::Rules,
    summary::{SummaryBuilder, text::format_if_set},
    untyped::entries,
};

/// Any other object in a volume's spec is its source, such as `csi` or `nfs`.
const NON_SOURCE_FIELDS: [&str; 3] = ["capacity", "claimRef", "nodeAffinity"];

#[derive(Default, Deserialize)]
pub struct PersistentVolume {
    spec: VolumeSpec,
    status: StorageStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct VolumeSpec {
    capacity: StringMap,
    access_modes: Vec<String>,
    claim_ref: Option<ObjectReference>,
    persistent_volume_reclaim_policy: String,
    storage_class_name: String,
    volume_mode: String,
    mount_options: Vec<String>,
    node_affinity: VolumeNodeAffinity,
}

#[derive(Default, Deserialize)]
struct VolumeNodeAffinity {
    required: NodeSelector,
}

/// The status of a volume or a claim.
#[derive(Default, Deserialize)]
pub struct StorageStatus {
    pub phase: String,
    pub message: String,
    /// Only a claim has this.
    pub capacity: StringMap,
}

impl StorageStatus {
    pub fn set_health(&self, summary: &mut SummaryBuilder<'_>, capacity: &StringMap) {
        let size = format_if_set(", with a capacity of {}", &capacity.get("storage"));
        match self.phase.as_str() {
            "Bound" => summary.set_health(Verdict::Healthy, format!("Bound{size}")),
            "Available" => summary.set_health(Verdict::Healthy, format!("Available{size}")),
            "Released" => {
                let released = HealthStatus { verdict: Verdict::Suspended, tone: Tone::Warning };
                summary.set_health(released, "Released: its claim was deleted, and it has not been reclaimed");
            }
            _ => summary.set_health(Verdict::Progressing, "Pending"),
        }
    }
}

impl PersistentVolume {
    pub(super) fn required_nodes(&self) -> &NodeSelector {
        &self.spec.node_affinity.required
    }

    fn claim_uid(&self) -> Option<&String> {
        self.spec.claim_ref.as_ref()?.uid.as_ref()
    }
}

impl Rules for PersistentVolume {
    fn issue(&self, _: &ReportedStatus) -> Option<HealthIssue> {
        let has_failed = self.status.phase == "Failed";
        has_failed.then(|| HealthIssue::new(Tone::Bad, "could not be reclaimed", &self.status.message))
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let spec = &self.spec;
        self.status.set_health(summary, &spec.capacity);
        if let Some(claim) = &spec.claim_ref {
            // Whoever binds a volume by hand may leave out the kind.
            let typed_claim = ObjectReference {
                api_version: Some("v1".into()),
                kind: "PersistentVolumeClaim".into(),
                ..claim.clone()
            };
            summary.add_object_reference("Claim", &typed_claim, claim.namespace.as_deref().unwrap_or_default());
        }
        summary.add_text("Status", &self.status.phase);
        summary.add_text("Capacity", &spec.capacity.get("storage"));
        summary.add_text("Access modes", &spec.access_modes);
        summary.add_text("Volume mode", &spec.volume_mode);
        summary.add_text("Reclaim policy", &spec.persistent_volume_reclaim_policy);
        summary.add_cluster_scoped_link("StorageClass", STORAGE_CLASSES, &spec.storage_class_name);
        summary.add_text("Mount options", &spec.mount_options);
        summary.add_text("Node affinity", &spec.node_affinity.required.describe());
        summary.add_text("Finalizers", &summary.object.metadata.finalizers);
        add_source(summary);
    }

    fn creation_loss(&self, subject: &ChangeSubject) -> Option<Loss> {
        Some(Loss::never_deleted_by_undo(subject))
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        let before: Self = update.parse_before();
        let policy = &self.spec.persistent_volume_reclaim_policy;
        let was_released = matches!(before.status.phase.as_str(), "Released" | "Failed");
        let gets_new_policy = *policy != before.spec.persistent_volume_reclaim_policy;
        let is_reclaimed_now = was_released && self.spec.claim_ref.is_some() && gets_new_policy;
        let is_bound_before_and_after = before.claim_uid().is_some() && self.claim_uid().is_some();
        let is_released_now = is_bound_before_and_after && update.changes_spec_field("claimRef");
        if policy == "Retain" || !(is_reclaimed_now || is_released_now) {
            return Vec::new();
        }
        let message = format!("{} is released, so the policy {policy} deletes its data at once.", update.subject.title);
        vec![Loss::new(message).needing_name().preventing_undo()]
    }

    fn data_loss(&self, ChangeSubject { title, .. }: &ChangeSubject) -> Option<Loss> {
        let message = if self.spec.persistent_volume_reclaim_policy == "Retain" {
            format!("The storage behind {title} is retained, but its claim loses it permanently.")
        } else {
            format!("The data of {title} is deleted with it, permanently.")
        };
        Some(Loss::new(message).needing_name().preventing_undo())
    }
}

/// Adds a chapter for the volume's source. Each type of source has its own fields, so this lists whichever it finds.
fn add_source(summary: &mut SummaryBuilder<'_>) {
    let fields = entries(&summary.json["spec"]);
    for (source_type, source) in fields.filter(|(field, value)| value.is_object() && !NON_SOURCE_FIELDS.contains(field))
    {
        summary.start_card(&format!("Source: {source_type}"));
        summary.add_fields(source);
    }
}
