//! What is lost by changing an object that stays.

use std::ops::Range;

use kubetend_kinds::object::{entries, list, meta, number, quantity, text};
use serde_json::Value as Json;

use super::{
    Loss, Related, custom,
    deletion::{data_loss, ephemeral_volume_loss, finalizers, load_balancer_loss},
};
use crate::changes::{
    WORKLOADS,
    address::{Address, CLAIMS, CRDS, VOLUMES},
    fields,
};

pub const RESTARTED_AT: &str = "spec.template.metadata.annotations.kubectl.kubernetes.io/restartedAt";
const STATEFUL_SETS: &str = "statefulsets.apps";

struct Update<'a> {
    address: &'a Address,
    title: String,
    before: &'a Json,
    after: &'a Json,
}

pub fn losses(address: &Address, before: &Json, after: &Json, related: &Related) -> Vec<Loss> {
    let update = Update { address, title: address.title(), before, after };
    let rules = [
        update.removed_finalizers(),
        update.stateful_set_claims(),
        update.unreadable_stateful_set(),
        update.first_replicas(),
        update.ephemeral_volumes(),
        update.restart(),
        update.shorter_history(),
        update.reclaimed_volume(),
        update.grown_claim(),
        update.released_load_balancer(),
        update.made_immutable(),
        update.dropped_schema_fields(),
        update.evicting_taint(),
        update.suspended_job(),
        update.added_ephemeral_container(),
        custom::scale_down_loss(address, before, after),
    ];
    let mut losses: Vec<_> = rules.into_iter().flatten().collect();
    if related.has_lost_all_owners {
        let message = format!("No owner of {} exists, so the garbage collector deletes it.", update.title);
        losses.push(Loss::new(message).needing_name().preventing_undo());
        losses.extend(data_loss(address, before));
    }
    losses
}

impl Update<'_> {
    /// A field of the spec, before and after.
    fn spec(&self, field: &str) -> (&Json, &Json) {
        (&self.before["spec"][field], &self.after["spec"][field])
    }

    fn changes(&self, field: &str) -> bool {
        self.before["spec"][field] != self.after["spec"][field]
    }

    fn lowers(&self, field: &str) -> bool {
        let (before, after) = self.spec(field);
        after.is_u64() && number(after) < number(before)
    }

    fn removed_finalizers(&self) -> Option<Loss> {
        let left = finalizers(self.after);
        let removed: Vec<_> = finalizers(self.before).into_iter().filter(|name| !left.contains(name)).collect();
        if removed.is_empty() || meta(self.before, "deletionTimestamp").is_empty() {
            return None;
        }
        let skipped =
            format!("The clean-up of {} never runs, so what it would delete stays behind.", removed.join(", "));
        let message = if left.is_empty() { format!("{} is deleted for good. {skipped}", self.title) } else { skipped };
        Some(Loss::new(message).needing_name().preventing_undo())
    }

    fn stateful_set_claims(&self) -> Option<Loss> {
        let policy = &self.after["spec"]["persistentVolumeClaimRetentionPolicy"];
        if !self.address.is(&[STATEFUL_SETS]) || policy["whenScaled"] != "Delete" {
            return None;
        }
        let mut running = ordinals(self.before);
        if self.before["spec"]["persistentVolumeClaimRetentionPolicy"]["whenScaled"] != "Delete" {
            // The pods of an earlier scale-down that are still there come under the new policy.
            running.end = running.end.max(running.start.saturating_add(number(&self.before["status"]["replicas"])));
        }
        let staying = ordinals(self.after);
        let below = running.start..running.end.min(staying.start);
        let above = running.start.max(staying.end)..running.end;
        let name = &self.address.name;
        let describe = |ordinals: Range<u64>| match ordinals.end.saturating_sub(ordinals.start) {
            0 => None,
            1 => Some(format!("{name}-{}", ordinals.start)),
            _ => Some(format!("{name}-{} to {name}-{}", ordinals.start, ordinals.end - 1)),
        };
        let pods: Vec<_> = [below, above].into_iter().filter_map(describe).collect();
        let message = format!("The volume claims of {} are deleted, and so is their data.", pods.join(" and "));
        (!pods.is_empty()).then(|| Loss::new(message).needing_name())
    }

    /// The pair is of a scale alone if the role may not read the scaled object.
    fn unreadable_stateful_set(&self) -> Option<Loss> {
        let may_delete_claims = self.address.is_scale() && self.address.is(&[STATEFUL_SETS]) && self.lowers("replicas");
        let message = format!("It is not known whether volume claims are deleted: {} cannot be read.", self.title);
        may_delete_claims.then(|| Loss::new(message).needing_name())
    }

    fn first_replicas(&self) -> Option<Loss> {
        let (before, after) = self.spec("replicas");
        let was_unset = self.address.kind.scalable && before.is_null() && !after.is_null();
        was_unset.then(|| Loss::new("Its replicas were not set. Only an edit can unset them again.").preventing_undo())
    }

    fn ephemeral_volumes(&self) -> Option<Loss> {
        ephemeral_volume_loss(&self.title, self.before).filter(|_| self.deletes_pods())
    }

    fn deletes_pods(&self) -> bool {
        if self.address.is(&["jobs.batch"]) {
            let active = number(&self.before["status"]["active"]);
            let runs_fewer = self.lowers("parallelism") && number(&self.after["spec"]["parallelism"]) < active;
            return runs_fewer || self.suspends_running_job();
        }
        if self.address.is(&["replicasets.apps", "replicationcontrollers"]) {
            return self.lowers("replicas");
        }
        let had_pods = self.address.is(&WORKLOADS) && self.before["spec"]["replicas"] != 0;
        had_pods && (self.lowers("replicas") || self.changes("template") || self.changes("ordinals"))
    }

    fn suspends_running_job(&self) -> bool {
        let is_suspended_now = self.changes("suspend") && self.after["spec"]["suspend"] == true;
        self.address.is(&["jobs.batch"]) && is_suspended_now && number(&self.before["status"]["active"]) > 0
    }

    fn restart(&self) -> Option<Loss> {
        let is_restart = self.address.is(&WORKLOADS) && is_only_restart(self.before, self.after);
        is_restart.then(|| Loss::new("Its pods are replaced, and the old ones do not come back.").preventing_undo())
    }

    fn shorter_history(&self) -> Option<Loss> {
        if self.address.is(&WORKLOADS) && self.lowers("revisionHistoryLimit") {
            return Some(Loss::new("Its revisions beyond the new limit are deleted."));
        }
        let keeps_fewer = self.lowers("successfulJobsHistoryLimit") || self.lowers("failedJobsHistoryLimit");
        (self.address.is(&["cronjobs.batch"]) && keeps_fewer)
            .then(|| Loss::new("Its Jobs beyond the new limit are deleted, with their logs."))
    }

    fn reclaimed_volume(&self) -> Option<Loss> {
        let policy = text(&self.after["spec"]["persistentVolumeReclaimPolicy"]);
        let (old_claim, new_claim) = self.spec("claimRef");
        let is_released =
            matches!(text(&self.before["status"]["phase"]), "Released" | "Failed") && !new_claim.is_null();
        let is_reclaimed_now = is_released && self.changes("persistentVolumeReclaimPolicy");
        let is_released_now = new_claim["uid"].is_string() && old_claim["uid"].is_string() && old_claim != new_claim;
        let wipes = self.address.is(&[VOLUMES]) && policy != "Retain" && (is_reclaimed_now || is_released_now);
        let message = format!("{} is released, so the policy {policy} deletes its data at once.", self.title);
        wipes.then(|| Loss::new(message).needing_name().preventing_undo())
    }

    fn grown_claim(&self) -> Option<Loss> {
        let size = |claim: &Json| quantity(text(&claim["spec"]["resources"]["requests"]["storage"]));
        (self.address.is(&[CLAIMS]) && size(self.after) > size(self.before))
            .then(|| Loss::new("A volume that has grown cannot shrink again.").preventing_undo())
    }

    fn released_load_balancer(&self) -> Option<Loss> {
        let releases = self.after["spec"]["type"] != "LoadBalancer" || self.changes("loadBalancerIP");
        let had_one = self.address.is(&["services"]) && self.before["spec"]["type"] == "LoadBalancer";
        load_balancer_loss(self.address, self.before).filter(|_| had_one && releases)
    }

    fn made_immutable(&self) -> Option<Loss> {
        let is_new = self.after["immutable"] == true && self.before["immutable"] != true;
        let message = format!("{} becomes immutable: it can be deleted, but never changed again.", self.title);
        (self.address.is(&["configmaps", "secrets"]) && is_new).then(|| Loss::new(message).preventing_undo())
    }

    fn dropped_schema_fields(&self) -> Option<Loss> {
        let (old_versions, new_versions) = self.spec("versions");
        let mut dropped = Vec::new();
        for old in list(old_versions).iter().filter(|old| self.address.is(&[CRDS]) && old["storage"] == true) {
            if let Some(new) = list(new_versions).iter().find(|new| new["name"] == old["name"]) {
                collect_dropped("", &old["schema"]["openAPIV3Schema"], &new["schema"]["openAPIV3Schema"], &mut dropped);
            }
        }
        // Controllers write the status anew.
        dropped.retain(|path| !path.starts_with(".status"));
        let kind = text(&self.after["spec"]["names"]["kind"]);
        let shown = dropped.iter().take(5).map(|path| path.trim_start_matches('.')).collect::<Vec<_>>().join(", ");
        let more = if dropped.len() > 5 { format!(" and {} more fields", dropped.len() - 5) } else { String::new() };
        let message = format!("The schema no longer has {shown}{more}. Each {kind} loses those at its next write.");
        (!dropped.is_empty()).then(|| Loss::new(message).needing_name())
    }

    fn evicting_taint(&self) -> Option<Loss> {
        let (old, new) = self.spec("taints");
        let is_new = |taint: &&Json| {
            !list(old).iter().any(|it| ["key", "value", "effect"].iter().all(|field| it[field] == taint[field]))
        };
        let taint = list(new).iter().filter(is_new).find(|taint| taint["effect"] == "NoExecute")?;
        let key = text(&taint["key"]);
        let message =
            format!("The pods that do not tolerate {key} are deleted, whatever their disruption budgets say.");
        self.address.is(&["nodes"]).then(|| Loss::new(message).needing_name())
    }

    fn suspended_job(&self) -> Option<Loss> {
        self.suspends_running_job()
            .then(|| Loss::new("Its running pods are deleted. They start from the beginning when it is resumed."))
    }

    fn added_ephemeral_container(&self) -> Option<Loss> {
        (self.address.is(&["pods"]) && self.changes("ephemeralContainers"))
            .then(|| Loss::new("A debug container cannot be taken out of its pod again.").preventing_undo())
    }
}

pub fn is_only_restart(before: &Json, after: &Json) -> bool {
    let changed = fields::changed(before, after);
    changed.contains(RESTARTED_AT) && changed.iter().all(|path| path == RESTARTED_AT || path.starts_with("metadata."))
}

/// Those of a StatefulSet's pods.
fn ordinals(stateful_set: &Json) -> Range<u64> {
    let start = number(&stateful_set["spec"]["ordinals"]["start"]);
    start..start.saturating_add(stateful_set["spec"]["replicas"].as_u64().unwrap_or(1))
}

/// The fields that objects may have under the old schema, and that the new one prunes.
fn collect_dropped(path: &str, old: &Json, new: &Json, dropped: &mut Vec<String>) {
    let keeps_unknown = |schema: &Json| schema["x-kubernetes-preserve-unknown-fields"] == true;
    let keeps_any_key = keeps_unknown(new) || !new["additionalProperties"].is_null();
    if keeps_unknown(old) && !keeps_any_key {
        dropped.push(format!("{path}.*"));
    }
    for (name, property) in entries(&old["properties"]) {
        let is_always_kept = path.is_empty() && ["apiVersion", "kind", "metadata"].contains(&name);
        match new["properties"].get(name) {
            Some(new) => collect_dropped(&format!("{path}.{name}"), property, new, dropped),
            None if keeps_any_key || is_always_kept => {}
            None => dropped.push(format!("{path}.{name}")),
        }
    }
    for key in ["items", "additionalProperties"].into_iter().filter(|key| old[key].is_object() && new[key].is_object())
    {
        collect_dropped(path, &old[key], &new[key], dropped);
    }
}
