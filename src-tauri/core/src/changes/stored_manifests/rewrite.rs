//! Rewrites the spec of a stored manifest.

use kubetend_kinds::{
    fields::{LIST_KEYS, keyed},
    untyped::{entries, set},
};
use serde_json::Value as Json;

use crate::changes::merge::merge_preferring_yours;

/// Makes the change from `before` to `after` in `stored`. Whatever else the object differs in stays as it was stored.
pub fn with_change(stored: &Json, before: &Json, after: &Json) -> Json {
    merge_preferring_yours(before, after, stored)
}

/// Removes from `stored` the fields and the list items that `live` lacks.
pub fn without_absent_fields(stored: &Json, live: &Json) -> Json {
    if stored.is_object() && live.is_object() {
        let present = |(key, value)| Some((key, without_absent_fields(value, live.get(key)?)));
        return entries(stored).filter_map(present).collect();
    }
    let by_key = |key: &&str| keyed(Some(stored), key).zip(keyed(Some(live), key));
    let Some((stored_items, live_items)) = LIST_KEYS.iter().find_map(by_key) else { return stored.clone() };
    stored_items.iter().filter_map(|(key, item)| Some(without_absent_fields(item, live_items.get(key)?))).collect()
}

/// Adds `$retainKeys` where kubectl and Helm do, which makes the server drop a volume's or a strategy's other fields.
pub fn with_retained_keys(spec: &Json) -> Json {
    let retain = |map: &mut Json| {
        let keys: Json = entries(map).map(|(key, _)| key).collect();
        set(map, &["$retainKeys"], Some(keys));
    };
    let mut spec = spec.clone();
    spec.get_mut("strategy").into_iter().filter(|strategy| strategy["type"].is_string()).for_each(retain);
    for pointer in ["/template/spec/volumes", "/jobTemplate/spec/template/spec/volumes"] {
        spec.pointer_mut(pointer).and_then(Json::as_array_mut).into_iter().flatten().for_each(retain);
    }
    spec
}

#[cfg(test)]
mod tests {
    use super::*;

    fn yaml(text: &str) -> Json {
        kubetend_kubeconfig::yaml::parse(text).unwrap().to_json()
    }

    #[test]
    fn a_manifest_gets_the_change_and_no_other_difference_of_the_object() {
        for texts in [
            [
                "{replicas: 2, probe: {tcp: 1}}",
                "{replicas: 9, probe: {tcp: 1, default: 1}}",
                "{replicas: 9, probe: {http: 1, default: 1}}",
                "{replicas: 2, probe: {http: 1}}",
            ],
            [
                "ports: [{name: http, port: 80}]",
                "ports: [{name: http, port: 80, protocol: TCP}]",
                "ports: [{name: http, port: 81, protocol: TCP}]",
                "ports: [{name: http, port: 81}]",
            ],
            [
                "c: [{name: app, image: one, value: a}]",
                "c: [{name: app, image: debug, value: a}, {name: injected}]",
                "c: [{name: app, image: debug, valueFrom: b}, {name: injected}]",
                "c: [{name: app, image: one, valueFrom: b}]",
            ],
        ] {
            let [stored, before, after, expected] = texts.map(yaml);
            assert_eq!(with_change(&stored, &before, &after), expected);
        }
    }

    #[test]
    fn what_the_object_lacks_is_removed_and_other_values_stay() {
        let stored = yaml("{replicas: 2, c: [{name: app, probe: {tcp: 1, http: 1}}, {name: gone}]}");
        let live = yaml("{replicas: 9, c: [{name: app, probe: {http: 1}, default: 1}]}");
        assert_eq!(without_absent_fields(&stored, &live), yaml("{replicas: 2, c: [{name: app, probe: {http: 1}}]}"));
    }
}
