//! Decides from an object's present state whether a write that got no answer was applied.
//!
//! The write named the resource version of `before`. If the object still has that version, the write has not
//! been applied, but may be. If it has another, the write has been applied already or never will be.

use std::time::Duration;

use kubetend_kinds::{
    builtin::service,
    fields::FieldValues,
    resources::SERVICES,
    untyped::{list, meta, number},
};
use serde_json::Value as Json;

use super::{
    address::Address,
    managed_fields::{is_scaled_by_others, other_managers, shows_our_write},
    records::UndoCopies,
};

/// A new object is assumed to exist at least this long, unless it has a TTL.
const SHORTEST_LIFE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InferredOutcome {
    Made,
    NotMade,
    /// It has not been applied, but may be until its deadline.
    NotYet,
    /// Others have changed the object so that no later read will tell.
    CannotTell,
}

/// Infers the outcome from `now`, the live object. `expected` is the result of the dry run on `before`.
pub fn infer(before: Option<&Json>, expected: Option<&Json>, now: Option<&Json>) -> InferredOutcome {
    let Some(before) = before else { return of_creation(expected, now) };
    let now = now.filter(|now| meta(now, "uid") == meta(before, "uid"));
    match (expected, now) {
        (_, Some(now)) if meta(now, "resourceVersion") == meta(before, "resourceVersion") => InferredOutcome::NotYet,
        (Some(expected), Some(now)) => of_update(before, expected, now),
        (Some(expected), None) if completes_deletion(expected) => InferredOutcome::Made,
        (Some(_), None) => InferredOutcome::CannotTell,
        (None, Some(now)) if meta(now, "deletionTimestamp") == meta(before, "deletionTimestamp") => {
            InferredOutcome::NotMade
        }
        (None, _) => InferredOutcome::Made,
    }
}

/// Decides the outcome of a write that has not shown up by its deadline. `age` is the time since it was sent.
pub fn after_deadline(copies: &UndoCopies, age: Duration) -> InferredOutcome {
    let (None, Some(created)) = (&copies.before, &copies.after) else { return InferredOutcome::NotMade };
    let ttl = created["spec"]["ttlSecondsAfterFinished"].as_u64().map(Duration::from_secs);
    let may_have_come_and_gone = age > ttl.unwrap_or(SHORTEST_LIFE).min(SHORTEST_LIFE);
    if may_have_come_and_gone { InferredOutcome::CannotTell } else { InferredOutcome::NotMade }
}

/// Corrects the outcome of a scale by the managers and the generation of the `scaled` object, since a Scale has
/// neither.
pub fn of_scale(inferred: InferredOutcome, copies: &UndoCopies, scaled: &Json) -> InferredOutcome {
    // A scale to zero leaves the field without a manager.
    let is_to_zero = copies.after.as_ref().is_some_and(|scale| scale["spec"]["replicas"] == 0);
    if inferred == InferredOutcome::Made && (is_to_zero || !is_scaled_by_others(scaled)) {
        return InferredOutcome::Made;
    }
    match copies.scaled_generation.map(|before| generation(scaled).saturating_sub(before)) {
        Some(0 | 1) => InferredOutcome::NotMade,
        _ => InferredOutcome::CannotTell,
    }
}

/// Returns the object as an applied write has left it. An undo starts from that.
///
/// `now` may have later changes by others, which an undo must keep. So only the fields that a dry run cannot
/// know are taken from it.
pub fn as_stored(address: &Address, copies: &UndoCopies, now: Json) -> Option<Json> {
    let Some(before) = &copies.before else { return Some(now) };
    let mut after = copies.after.clone()?;
    if address.is(&[SERVICES]) {
        service::copy_allocated_fields(before, &mut after, &now);
    }
    Some(after)
}

fn generation(object: &Json) -> u64 {
    number(&object["metadata"]["generation"])
}

fn of_creation(expected: Option<&Json>, now: Option<&Json>) -> InferredOutcome {
    let Some(now) = now else { return InferredOutcome::NotYet };
    let would_show = expected.is_some_and(|expected| shows_our_write(None, expected));
    if would_show && !shows_our_write(None, now) { InferredOutcome::NotMade } else { InferredOutcome::Made }
}

fn completes_deletion(object: &Json) -> bool {
    !meta(object, "deletionTimestamp").is_empty() && list(&object["metadata"]["finalizers"]).is_empty()
}

fn of_update(before: &Json, expected: &Json, now: &Json) -> InferredOutcome {
    let has_our_entry = shows_our_write(Some(before), now);
    // The write would have taken its fields from these managers.
    let managers = other_managers(now, expected);
    let old = FieldValues::of(before);
    let new = FieldValues::of(expected);
    let current = FieldValues::of(now);
    let changed = old.changed_in(&new);
    if changed.is_empty() {
        // The values are a Secret's, which the journal does not have.
        if has_our_entry {
            return InferredOutcome::Made;
        }
        return if managers.is_empty() { InferredOutcome::CannotTell } else { InferredOutcome::NotMade };
    }
    let count_equal =
        |version: &FieldValues| changed.iter().filter(|path| current.get(path) == version.get(path)).count();
    let has_new_values = count_equal(&new) == changed.len();
    let has_old_values = count_equal(&old) == changed.len();

    if has_our_entry && count_equal(&new) > 0 {
        return InferredOutcome::Made;
    }
    if has_new_values && managers.is_empty() {
        // A later change by Kubetend has removed this write's entry from `managedFields`.
        return InferredOutcome::Made;
    }
    if generation(expected) > generation(before) {
        // If the write had been applied and then overwritten, the generation would have risen twice.
        let rises = generation(now).saturating_sub(generation(before));
        return if rises < 2 { InferredOutcome::NotMade } else { InferredOutcome::CannotTell };
    }
    let is_untouched = has_old_values && managers == other_managers(before, expected);
    // With the new values under another manager, that manager has written them.
    if has_new_values || is_untouched { InferredOutcome::NotMade } else { InferredOutcome::CannotTell }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{InferredOutcome::*, *};
    use crate::changes::address::tests::address;

    fn object(version: u64, generation: u64, replicas: u64, manager: &str) -> Json {
        let entry = json!({ "manager": manager, "operation": "Update", "fieldsV1": { "f:spec": {} } });
        let version = version.to_string();
        json!({
            "metadata": { "uid": "u", "resourceVersion": version, "generation": generation, "managedFields": [entry] },
            "spec": { "replicas": replicas },
        })
    }

    fn without_managers(mut object: Json) -> Json {
        object["metadata"]["managedFields"] = json!([]);
        object
    }

    #[test]
    fn without_a_generation_a_new_owner_of_the_old_value_may_have_reverted_it() {
        let before = object(1, 0, 2, "helm");
        let expected = object(1, 0, 5, "kubetend");
        assert_eq!(infer(Some(&before), Some(&expected), Some(&object(2, 0, 2, "helm"))), NotMade);
        assert_eq!(infer(Some(&before), Some(&expected), Some(&object(3, 0, 2, "operator"))), CannotTell);
    }

    #[test]
    fn an_update_is_judged_by_version_values_manager_and_generation() {
        let before = object(1, 1, 2, "helm");
        let expected = object(1, 2, 5, "kubetend");
        for (case, now, judged) in [
            ("untouched", Some(before.clone()), NotYet),
            ("ours", Some(object(2, 2, 5, "kubetend")), Made),
            ("only the status was written", Some(object(2, 1, 2, "helm")), NotMade),
            ("the same value from another", Some(object(2, 2, 5, "kubectl")), NotMade),
            ("another value from another", Some(object(2, 2, 8, "kubectl")), NotMade),
            ("perhaps written and reverted", Some(object(3, 3, 2, "argocd")), CannotTell),
            ("ours, and no longer owned", Some(without_managers(object(3, 2, 5, "kubetend"))), Made),
            ("perhaps written, reverted and repeated", Some(object(4, 4, 5, "kubectl")), CannotTell),
            ("deleted since", None, CannotTell),
        ] {
            assert_eq!(infer(Some(&before), Some(&expected), now.as_ref()), judged, "{case}");
        }
    }

    #[test]
    fn a_creation_is_ours_only_if_the_object_has_our_entry() {
        let ours = object(1, 1, 1, "kubetend");
        assert_eq!(infer(None, Some(&ours), None), NotYet);
        assert_eq!(infer(None, Some(&ours), Some(&ours)), Made);
        assert_eq!(infer(None, Some(&ours), Some(&object(1, 1, 1, "helm"))), NotMade);
    }

    fn copies(before: Option<Json>, after: Json) -> UndoCopies {
        UndoCopies { before, after: Some(after), managers: json!([]), scaled_generation: Some(1) }
    }

    #[test]
    fn a_missing_object_may_have_been_created_and_deleted_if_there_was_time() {
        let job = json!({ "spec": { "ttlSecondsAfterFinished": 10 } });
        for (before, after, seconds, expected) in [
            (None, json!({}), 34, NotMade),
            (None, json!({}), 3600, CannotTell),
            (None, job.clone(), 34, CannotTell),
            (Some(json!({})), job, 3600, NotMade),
        ] {
            assert_eq!(after_deadline(&copies(before, after), Duration::from_secs(seconds)), expected);
        }
    }

    #[test]
    fn a_scale_that_an_autoscaler_may_have_reverted_is_not_called_not_made() {
        let copies = copies(Some(json!({ "spec": { "replicas": 2 } })), json!({ "spec": { "replicas": 5 } }));
        for (by_values, generation, manager, expected) in [
            (NotMade, 1, "helm", NotMade),
            (NotMade, 3, "autoscaler", CannotTell),
            (CannotTell, 2, "autoscaler", NotMade),
            (Made, 2, "autoscaler", NotMade),
            (Made, 2, "kubetend", Made),
        ] {
            let mut scaled = object(9, generation, 2, manager);
            scaled["metadata"]["managedFields"][0]["fieldsV1"] = json!({ "f:spec": { "f:replicas": {} } });
            assert_eq!(of_scale(by_values, &copies, &scaled), expected, "{by_values:?} {generation} {manager}");
        }
    }

    #[test]
    fn an_undo_starts_from_the_allocated_node_port_and_not_from_later_changes() {
        let service =
            |ports: Json, label| json!({ "metadata": { "labels": { "a": label } }, "spec": { "ports": ports } });
        let before = service(json!([{ "port": 80 }]), "old");
        let copies = copies(Some(before), service(json!([{ "port": 80, "nodePort": 30000 }]), "old"));
        let allocated = json!([{ "port": 80, "nodePort": 31234 }]);
        let stored = as_stored(&address("services"), &copies, service(allocated.clone(), "later"));
        assert_eq!(stored, Some(service(allocated, "old")));
    }

    #[test]
    fn a_deletion_is_made_once_the_object_is_gone_or_terminating() {
        let before = object(1, 1, 1, "helm");
        let mut later = object(2, 1, 1, "helm");
        assert_eq!(infer(Some(&before), None, Some(&before)), NotYet);
        assert_eq!(infer(Some(&before), None, Some(&later)), NotMade);
        later["metadata"]["deletionTimestamp"] = "2027-01-01T00:00:00Z".into();
        assert_eq!(infer(Some(&before), None, Some(&later)), Made);
        assert_eq!(infer(Some(&before), None, None), Made);
    }
}
