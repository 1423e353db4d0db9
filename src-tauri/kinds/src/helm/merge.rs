//! The patch of Helm's client-side update, which Helm 3 always uses.

use serde_json::{Map, Value as Json};

use crate::{
    fields::keyed,
    merge_keys::merge_key,
    resources::is_custom,
    untyped::{entries, list, text},
};

/// Returns what `live` becomes when its manifest changes from `old` to `new`.
///
/// For a built-in kind, Helm also reverts the fields of `new` that someone has changed. For a custom kind it sends
/// only the difference between the manifests.
pub fn merge_client_side(resource: &str, old: &Json, new: &Json, live: &Json) -> Json {
    let built_in_kind = (!is_custom(resource)).then(|| text(&new["kind"]));
    merge(built_in_kind, old, new, live)
}

fn merge(built_in_kind: Option<&str>, old: &Json, new: &Json, live: &Json) -> Json {
    if !new.is_object() {
        return new.clone();
    }
    let mut merged: Map<_, _> = live.as_object().cloned().unwrap_or_default();
    for (field, _) in entries(old).filter(|(field, _)| new.get(field).is_none()) {
        merged.remove(field);
    }
    for (field, value) in entries(new) {
        if built_in_kind.is_none() && old.get(field) == Some(value) {
            continue;
        }
        if value.is_null() {
            merged.remove(field);
        } else {
            merged.insert(field.into(), merge_field(built_in_kind, field, &old[field], value, &live[field]));
        }
    }
    merged.into()
}

/// A strategy or a volume that the patch changes loses the fields that its manifest does not have, by `$retainKeys`.
fn merge_map(built_in_kind: Option<&str>, field: &str, old: &Json, new: &Json, live: &Json) -> Json {
    let mut merged = merge(built_in_kind, old, new, live);
    let retains_keys = built_in_kind.is_some() && ["strategy", "volumes"].contains(&field) && merged != *live;
    if let Some(fields) = merged.as_object_mut().filter(|_| retains_keys) {
        fields.retain(|key, _| new.get(key).is_some());
    }
    merged
}

fn merge_field(built_in_kind: Option<&str>, field: &str, old: &Json, new: &Json, live: &Json) -> Json {
    if built_in_kind.is_some() && field == "finalizers" {
        let added_by_others = list(live).iter().filter(|name| !list(old).contains(name) && !list(new).contains(name));
        return list(new).iter().chain(added_by_others).cloned().collect();
    }
    let Some(key) = built_in_kind.and_then(|kind| merge_key(kind, field, &[old, new, live])) else {
        return merge_map(built_in_kind, field, old, new, live);
    };
    let [old, new, live] = [old, new, live].map(|items| keyed(Some(items), key).unwrap_or_default());
    let merge_item = |(id, item): (&String, &&Json)| {
        let [old_item, live_item] = [&old, &live].map(|items| items.get(id).copied().unwrap_or(&Json::Null));
        (id.clone(), merge_map(built_in_kind, field, old_item, item, live_item))
    };
    let mut items: Vec<_> = new.iter().map(merge_item).collect();
    // An item that someone else has added stays before the items that followed it.
    for (position, (id, item)) in live.iter().enumerate() {
        if old.contains_key(id) || new.contains_key(id) {
            continue;
        }
        let next = items.iter().position(|(other, _)| live.get_index_of(other).is_some_and(|at| at > position));
        items.insert(next.unwrap_or(items.len()), (id.clone(), (*item).clone()));
    }
    items.into_iter().map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_new_strategy_drops_the_defaults_of_the_old_one() {
        let live = json!({ "strategy": { "type": "RollingUpdate", "rollingUpdate": { "maxSurge": "25%" } } });
        let merged = |new: &Json| merge_client_side("deployments.apps", &json!({}), new, &live);
        let recreate = json!({ "strategy": { "type": "Recreate" } });
        assert_eq!(merged(&recreate), recreate);
        assert_eq!(merged(&json!({ "strategy": { "type": "RollingUpdate" } })), live);
    }

    #[test]
    fn a_built_in_kind_loses_its_drift_and_keeps_what_others_added() {
        let old = json!({ "replicas": 1, "gone": 1, "env": [{ "name": "a", "value": "1" }, { "name": "old" }] });
        let new = json!({ "replicas": 1, "empty": null, "env": [{ "name": "a", "value": "2" }] });
        let env = json!([{ "name": "mine" }, { "name": "a", "value": "1" }, { "name": "old" }]);
        let live = json!({ "replicas": 5, "gone": 1, "added": 1, "env": env });
        assert_eq!(
            merge_client_side("deployments.apps", &old, &new, &live),
            json!({ "replicas": 1, "added": 1, "env": [{ "name": "mine" }, { "name": "a", "value": "2" }] })
        );
        assert_eq!(
            merge_client_side("shops.example.com", &old, &new, &live),
            json!({ "replicas": 5, "added": 1, "env": [{ "name": "a", "value": "2" }] })
        );
    }
}
