//! Tells from an object what became of a write whose answer was lost.
//!
//! The write named the version in `before`. So it has had its effect only if the object has a later
//! version, and it can still have its effect only if the object does not.

use serde_json::Value as Json;

use super::{
    fields::Fields,
    managed_fields::{other_owners, shows_our_write},
};
use crate::object::{list, meta, number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Made,
    NotMade,
    /// It has had no effect, but may until its deadline.
    NotYet,
    /// Others have changed the object so that no later read will tell.
    CannotTell,
}

/// `expected` is what the dry run made of `before`.
pub fn verdict(before: Option<&Json>, expected: Option<&Json>, now: Option<&Json>) -> Verdict {
    let Some(before) = before else { return of_creation(expected, now) };
    let now = now.filter(|now| meta(now, "uid") == meta(before, "uid"));
    match (expected, now) {
        (_, Some(now)) if meta(now, "resourceVersion") == meta(before, "resourceVersion") => Verdict::NotYet,
        (Some(expected), Some(now)) => of_update(before, expected, now),
        (Some(expected), None) if completes_deletion(expected) => Verdict::Made,
        (Some(_), None) => Verdict::CannotTell,
        (None, Some(now)) if meta(now, "deletionTimestamp") == meta(before, "deletionTimestamp") => Verdict::NotMade,
        (None, _) => Verdict::Made,
    }
}

fn of_creation(expected: Option<&Json>, now: Option<&Json>) -> Verdict {
    let Some(now) = now else { return Verdict::NotYet };
    let would_show = expected.is_some_and(|expected| shows_our_write(None, expected));
    if would_show && !shows_our_write(None, now) { Verdict::NotMade } else { Verdict::Made }
}

fn completes_deletion(object: &Json) -> bool {
    !meta(object, "deletionTimestamp").is_empty() && list(&object["metadata"]["finalizers"]).is_empty()
}

fn of_update(before: &Json, expected: &Json, now: &Json) -> Verdict {
    let shows = shows_our_write(Some(before), now);
    // The write would have taken its fields from these.
    let owners = other_owners(now, expected);
    let [old, new, current] = [before, expected, now].map(Fields::of);
    let changed = old.changed_in(&new);
    if changed.is_empty() {
        // The values are a Secret's, which the journal does not have.
        return match (shows, !owners.is_empty()) {
            (true, _) => Verdict::Made,
            (false, true) => Verdict::NotMade,
            (false, false) => Verdict::CannotTell,
        };
    }
    let has_value_of = |version: &Fields| changed.iter().filter(|path| current.get(path) == version.get(path)).count();
    let generation = |object: &Json| number(&object["metadata"]["generation"]);
    let spec_writes = generation(now).saturating_sub(generation(before));
    let counts_spec_writes = generation(expected) > generation(before);

    if shows && has_value_of(&new) > 0 {
        Verdict::Made
    } else if has_value_of(&new) == changed.len() {
        // An owner has written the same values. Without one, a later change of ours has dropped our entry.
        if owners.is_empty() { Verdict::Made } else { Verdict::NotMade }
    } else if counts_spec_writes {
        // To write and to overwrite takes two generations.
        if spec_writes < 2 { Verdict::NotMade } else { Verdict::CannotTell }
    } else if has_value_of(&old) == changed.len() && owners == other_owners(before, expected) {
        Verdict::NotMade
    } else {
        Verdict::CannotTell
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Verdict::*, *};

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
        assert_eq!(verdict(Some(&before), Some(&expected), Some(&object(2, 0, 2, "helm"))), NotMade);
        assert_eq!(verdict(Some(&before), Some(&expected), Some(&object(3, 0, 2, "operator"))), CannotTell);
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
            ("deleted since", None, CannotTell),
        ] {
            assert_eq!(verdict(Some(&before), Some(&expected), now.as_ref()), judged, "{case}");
        }
    }

    #[test]
    fn a_creation_is_ours_only_if_the_object_names_us() {
        let ours = object(1, 1, 1, "kubetend");
        assert_eq!(verdict(None, Some(&ours), None), NotYet);
        assert_eq!(verdict(None, Some(&ours), Some(&ours)), Made);
        assert_eq!(verdict(None, Some(&ours), Some(&object(1, 1, 1, "helm"))), NotMade);
    }

    #[test]
    fn a_deletion_is_made_once_the_object_is_gone_or_terminating() {
        let before = object(1, 1, 1, "helm");
        let mut later = object(2, 1, 1, "helm");
        assert_eq!(verdict(Some(&before), None, Some(&before)), NotYet);
        assert_eq!(verdict(Some(&before), None, Some(&later)), NotMade);
        later["metadata"]["deletionTimestamp"] = "2027-01-01T00:00:00Z".into();
        assert_eq!(verdict(Some(&before), None, Some(&later)), Made);
        assert_eq!(verdict(Some(&before), None, None), Made);
    }
}
