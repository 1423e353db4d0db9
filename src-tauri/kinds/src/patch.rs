//! Writes a change as the patch that the user would commit to the object's source.

use serde_json::{Map, Value as Json, json};

use crate::{
    fields::keyed,
    merge_keys::merge_key,
    meta::LAST_APPLIED,
    resources::is_custom,
    untyped::{entries, set, text, without_server_metadata},
};

/// Returns a patch as Kustomize takes it: the object's identity, and the fields that differ. Without `after`, the
/// patch deletes the object.
pub fn source_patch(resource: &str, before: &Json, after: Option<&Json>) -> Json {
    let declared = |object: &Json| {
        let mut object = without_server_metadata(object);
        set(&mut object, &["status"], None);
        set(&mut object, &["metadata", "annotations", LAST_APPLIED], None);
        object
    };
    // Kustomize has no schema for a custom kind, so it replaces its lists.
    let built_in_kind = (!is_custom(resource)).then(|| text(&before["kind"]));
    let mut patch = match after {
        Some(after) => difference(built_in_kind, &declared(before), &declared(after)),
        None => json!({ "$patch": "delete" }),
    };
    for path in [&["apiVersion"][..], &["kind"], &["metadata", "name"], &["metadata", "namespace"]] {
        set(&mut patch, path, before.pointer(&format!("/{}", path.join("/"))).cloned());
    }
    patch
}

fn difference(built_in_kind: Option<&str>, before: &Json, after: &Json) -> Json {
    if !before.is_object() || !after.is_object() {
        return after.clone();
    }
    let mut patch = Map::new();
    for (field, new) in entries(after).filter(|(field, new)| before[field] != **new) {
        let old = &before[field];
        let value = match built_in_kind.and_then(|kind| merge_key(kind, field, &[old, new])) {
            Some(key) => list_difference(built_in_kind, key, old, new),
            None => difference(built_in_kind, old, new),
        };
        patch.insert(field.into(), value);
    }
    let removed = entries(before).filter(|(field, _)| after.get(field).is_none());
    patch.extend(removed.map(|(field, _)| (field.into(), Json::Null)));
    patch.into()
}

fn list_difference(built_in_kind: Option<&str>, key: &str, before: &Json, after: &Json) -> Json {
    let old_items = keyed(Some(before), key).unwrap_or_default();
    let new_items = keyed(Some(after), key).unwrap_or_default();
    let mut items = Vec::new();
    for (id, new) in new_items.iter().filter(|(id, new)| old_items.get(*id) != Some(new)) {
        let mut item = old_items.get(id).map_or_else(|| (*new).clone(), |old| difference(built_in_kind, old, new));
        set(&mut item, &[key], Some(new[key].clone()));
        items.push(item);
    }
    let removed = old_items.iter().filter(|(id, _)| !new_items.contains_key(*id));
    items.extend(removed.map(|(_, old)| json!({ key: old[key], "$patch": "delete" })));
    items.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_containers(containers: Json) -> Json {
        let metadata = json!({ "name": "web", "namespace": "shop" });
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": { "containers": containers } })
    }

    #[test]
    fn a_patch_has_only_the_changed_items_of_a_built_in_list_and_all_of_a_custom_one() {
        let before =
            json!([{ "name": "a", "image": "1", "args": ["x"], "tty": true }, { "name": "b" }, { "name": "c" }]);
        let after = json!([{ "name": "a", "image": "2", "args": ["x"] }, { "name": "b" }]);
        let patch =
            |resource| source_patch(resource, &with_containers(before.clone()), Some(&with_containers(after.clone())));
        let changed = json!([{ "name": "a", "image": "2", "tty": null }, { "name": "c", "$patch": "delete" }]);
        assert_eq!(patch("pods"), with_containers(changed));
        assert_eq!(patch("pods.example.com"), with_containers(after.clone()));
    }
}
