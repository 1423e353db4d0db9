//! What an update of a workload loses.

use std::ops::Range;

use super::{Workload, WorkloadKind};
use crate::effects::{Loss, ObjectUpdate, is_lowered};

pub fn of_update(before: &Workload, after: &Workload, update: &ObjectUpdate<'_>) -> Vec<Loss> {
    let subject = update.subject;
    let is_scaled_down = is_lowered(before.spec.replicas, after.spec.replicas);
    let has_rollouts = after.kind != WorkloadKind::ReplicaSet;
    let mut losses = Vec::from_iter(deleted_claims(before, after, &subject.name));

    if after.kind == WorkloadKind::StatefulSet && subject.is_scale_only && is_scaled_down {
        let message = format!("It is not known whether volume claims are deleted: {} cannot be read.", subject.title);
        losses.push(Loss::new(message).needing_name());
    }
    let changes_pods = update.changes_spec_field("template") || update.changes_spec_field("ordinals");
    let replaces_pods = has_rollouts && changes_pods && before.spec.replicas != Some(0);
    if is_scaled_down || replaces_pods {
        losses.extend(before.spec.template.spec.ephemeral_volume_loss(&subject.title));
    }
    if has_rollouts && update.is_only_restart() {
        losses.push(Loss::new("Its pods are replaced, and the old ones do not come back.").preventing_undo());
    }
    if is_lowered(before.spec.revision_history_limit, after.spec.revision_history_limit) {
        losses.push(Loss::new("Its revisions beyond the new limit are deleted."));
    }
    losses
}

/// Finds the pods that a StatefulSet drops under the policy `whenScaled: Delete`.
fn deleted_claims(before: &Workload, after: &Workload, name: &str) -> Option<Loss> {
    let deletes_claims = |set: &Workload| set.spec.persistent_volume_claim_retention_policy.when_scaled == "Delete";
    if !deletes_claims(after) {
        return None;
    }
    let mut running = ordinals(before);
    if !deletes_claims(before) {
        // The pods of an earlier scale-down that are still there come under the new policy.
        running.end = running.end.max(running.start.saturating_add(before.status.replicas));
    }
    let staying = ordinals(after);
    let below = running.start..running.end.min(staying.start);
    let above = running.start.max(staying.end)..running.end;
    let describe = |ordinals: Range<u64>| match ordinals.end.saturating_sub(ordinals.start) {
        0 => None,
        1 => Some(format!("{name}-{}", ordinals.start)),
        _ => Some(format!("{name}-{} to {name}-{}", ordinals.start, ordinals.end - 1)),
    };
    let pods: Vec<_> = [below, above].into_iter().filter_map(describe).collect();
    if pods.is_empty() {
        return None;
    }
    let message = format!("The volume claims of {} are deleted, and so is their data.", pods.join(" and "));
    Some(Loss::new(message).needing_name())
}

fn ordinals(stateful_set: &Workload) -> Range<u64> {
    let start = stateful_set.spec.ordinals.start;
    start..start.saturating_add(stateful_set.replicas_or(1))
}
