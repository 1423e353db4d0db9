//! A three-way merge of JSON objects, which joins the user's changes with those that others have made meanwhile.

use std::collections::{BTreeMap, BTreeSet};

use kubetend_kinds::fields::{Keyed, LIST_KEYS, keyed};
use serde_json::Value as Json;

use super::Side;

/// Maps whose entries have nothing to do with each other, and which the server leaves out when they are empty.
const KEY_VALUE_MAPS: [&str; 9] =
    ["annotations", "binaryData", "data", "hard", "labels", "limits", "matchLabels", "nodeSelector", "requests"];

/// A field that both have changed, each in another way.
#[derive(Debug, PartialEq)]
pub struct MergeConflict {
    pub field: String,
    pub yours: Option<Json>,
    pub theirs: Option<Json>,
}

/// Applies the changes from `base` to `yours` onto `theirs`. `settled` says which side wins in a conflicting field.
pub fn merge(
    base: &Json,
    yours: &Json,
    theirs: &Json,
    settled: &BTreeMap<String, Side>,
) -> Result<Json, Vec<MergeConflict>> {
    let mut merger = Merger { settled, conflicts: Vec::new() };
    let merged = merger.value("", "", Versions { base: Some(base), yours: Some(yours), theirs: Some(theirs) });
    if merger.conflicts.is_empty() { Ok(merged.unwrap_or_default()) } else { Err(merger.conflicts) }
}

/// A [`merge`] in which `yours` wins every conflict.
pub fn merge_preferring_yours(base: &Json, yours: &Json, theirs: &Json) -> Json {
    merge(base, yours, theirs, &BTreeMap::new()).unwrap_or_else(|conflicts| {
        let settled = conflicts.into_iter().map(|conflict| (conflict.field, Side::Yours)).collect();
        merge(base, yours, theirs, &settled).unwrap_or_else(|_| yours.clone())
    })
}

/// One field in the three versions of the object. It is `None` in a version that lacks it.
#[derive(Clone, Copy)]
struct Versions<'a> {
    base: Option<&'a Json>,
    yours: Option<&'a Json>,
    theirs: Option<&'a Json>,
}

impl<'a> Versions<'a> {
    fn all(self) -> impl Iterator<Item = Option<&'a Json>> {
        [self.base, self.yours, self.theirs].into_iter()
    }

    fn child(self, key: &str) -> Self {
        let child = |version: Option<&'a Json>| version?.get(key);
        Self { base: child(self.base), yours: child(self.yours), theirs: child(self.theirs) }
    }
}

struct Merger<'a> {
    settled: &'a BTreeMap<String, Side>,
    conflicts: Vec<MergeConflict>,
}

impl Merger<'_> {
    fn value(&mut self, field: &str, key: &str, versions: Versions<'_>) -> Option<Json> {
        let Versions { base, yours, theirs } = versions;
        if yours == base || yours == theirs {
            return theirs.cloned();
        }
        if theirs == base {
            return yours.cloned();
        }
        let may_be_absent = KEY_VALUE_MAPS.contains(&key);
        let are_all_maps = versions.all().all(|version| version.map_or(may_be_absent, Json::is_object));
        let joined = if are_all_maps {
            Some(self.map(field, versions))
        } else {
            LIST_KEYS.iter().find_map(|key| self.list(field, key, versions))
        };
        if let Some(joined) = joined {
            let is_empty = joined.as_object().is_some_and(|it| it.is_empty()) || joined == Json::Array(Vec::new());
            let was_removed = yours.is_none() || theirs.is_none();
            return if is_empty && was_removed { None } else { Some(joined) };
        }
        match self.settled.get(field) {
            Some(Side::Yours) => return yours.cloned(),
            Some(Side::Theirs) => {}
            None => self.conflicts.push(MergeConflict {
                field: field.into(),
                yours: yours.cloned(),
                theirs: theirs.cloned(),
            }),
        }
        theirs.cloned()
    }

    fn map(&mut self, field: &str, versions: Versions<'_>) -> Json {
        let keys: BTreeSet<_> = versions.all().flatten().filter_map(Json::as_object).flat_map(|it| it.keys()).collect();
        let entry = |key: &String| {
            let field = if field.is_empty() { key.clone() } else { format!("{field}.{key}") };
            Some((key.clone(), self.value(&field, key, versions.child(key))?))
        };
        keys.into_iter().filter_map(entry).collect()
    }

    /// Merges lists item by item. Returns `None` if `key` does not tell the items apart, or if the two sides have
    /// reordered them differently.
    fn list(&mut self, field: &str, key: &str, versions: Versions<'_>) -> Option<Json> {
        let base = keyed(versions.base, key)?;
        let yours = keyed(versions.yours, key)?;
        let theirs = keyed(versions.theirs, key)?;
        let (lead, other) = match (in_order(&base, &yours), in_order(&base, &theirs)) {
            (true, _) => (&theirs, &yours),
            (false, true) => (&yours, &theirs),
            (false, false) => in_order(&yours, &theirs).then_some((&theirs, &yours))?,
        };
        let mut order: Vec<_> = lead.keys().collect();
        let mut next = 0;
        for name in other.keys() {
            match order.iter().position(|it| *it == name) {
                Some(at) => next = at + 1,
                None => {
                    order.insert(next, name);
                    next += 1;
                }
            }
        }
        let item = |name: &String| {
            let item = Versions {
                base: base.get(name).copied(),
                yours: yours.get(name).copied(),
                theirs: theirs.get(name).copied(),
            };
            self.value(&format!("{field}[{key}={name}]"), "", item)
        };
        Some(order.into_iter().filter_map(item).collect())
    }
}

/// Lays `manifest` over `object` roughly as a server-side apply does. Without a schema, a list's key is a guess.
pub fn overlay(object: &Json, manifest: &Json) -> Json {
    if let (Some(fields), Some(applied)) = (object.as_object(), manifest.as_object()) {
        let mut merged = fields.clone();
        merged.extend(applied.iter().map(|(key, value)| (key.clone(), overlay(&object[key], value))));
        merged.retain(|_, value| !value.is_null());
        return merged.into();
    }
    let by_key = |key: &&str| keyed(Some(object), key).zip(keyed(Some(manifest), key));
    // The server tells ports apart by their numbers, not by their names.
    let mut keys = ["containerPort", "port"].iter().chain(&LIST_KEYS);
    let Some((mut items, applied)) = keys.find_map(by_key) else { return manifest.clone() };
    let mut merged = Vec::new();
    for (name, item) in applied {
        merged.push(overlay(items.shift_remove(&name).unwrap_or(&Json::Null), item));
    }
    merged.extend(items.into_values().cloned());
    merged.into()
}

/// Returns whether the items that both lists have are in the same order.
fn in_order(one: &Keyed<'_>, other: &Keyed<'_>) -> bool {
    one.keys().filter_map(|name| other.get_index_of(name)).is_sorted()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn merged([base, yours, theirs]: [&str; 3]) -> Result<Json, Vec<String>> {
        let [base, yours, theirs] =
            [base, yours, theirs].map(|text| kubetend_kubeconfig::yaml::parse(text).unwrap().to_json());
        merge(&base, &yours, &theirs, &BTreeMap::new()).map_err(|all| all.into_iter().map(|it| it.field).collect())
    }

    #[test]
    fn changes_to_other_fields_and_other_items_are_both_kept() {
        let both = merged(["{a: 1, b: 1, c: 1}", "{a: 2, b: 1}", "{a: 1, b: 3, c: 1, d: 4}"]);
        assert_eq!(both, Ok(json!({ "a": 2, "b": 3, "d": 4 })));
        let items = merged([
            "[{name: a, v: 1}, {name: b}]",
            "[{name: a, v: 2}, {name: mine}, {name: b}]",
            "[{name: first}, {name: a, v: 1}]",
        ]);
        assert_eq!(items, Ok(json!([{ "name": "first" }, { "name": "a", "v": 2 }, { "name": "mine" }])));
        let turned = merged(["[{name: a}, {name: b}]", "[{name: b}, {name: a}]", "[{name: a, v: 1}, {name: b}]"]);
        assert_eq!(turned, Ok(json!([{ "name": "b" }, { "name": "a", "v": 1 }])));
    }

    #[test]
    fn an_overlay_keeps_the_fields_and_named_items_that_the_manifest_lacks() {
        let object = json!({ "a": 1, "c": [{ "name": "sidecar" }, { "name": "app", "x": 1 }], "args": ["old"] });
        let manifest = json!({ "b": 2, "c": [{ "name": "app", "y": 2 }], "args": ["new"] });
        let containers = json!([{ "name": "app", "x": 1, "y": 2 }, { "name": "sidecar" }]);
        assert_eq!(overlay(&object, &manifest), json!({ "a": 1, "b": 2, "c": containers, "args": ["new"] }));

        let [old, new] = [80, 81].map(|port| json!({ "name": "http", "port": port }));
        assert_eq!(overlay(&json!([old]), &json!([new])), json!([new, old]));
    }

    #[test]
    fn the_last_label_is_removed_without_another_that_came_meanwhile() {
        assert_eq!(merged(["labels: {a: x}", "{}", "labels: {a: x, b: x}"]), Ok(json!({ "labels": { "b": "x" } })));
        assert_eq!(merged(["{}", "labels: {a: x}", "labels: {b: x}"]), Ok(json!({ "labels": { "a": "x", "b": "x" } })));
    }

    #[test]
    fn a_field_that_both_changed_is_named() {
        let image = merged(["c: [{name: w, i: 1}]", "c: [{name: w, i: 2}]", "c: [{name: w, i: 3}]"]);
        assert_eq!(image, Err(vec!["c[name=\"w\"].i".into()]));
        assert_eq!(merged(["args: [a]", "args: [a, b]", "args: [a, c]"]), Err(vec!["args".into()]));
        assert_eq!(merged(["probe: {t: 1}", "{}", "probe: {t: 1, u: 2}"]), Err(vec!["probe".into()]));
        let gone = merged(["c: [{name: w, i: 1}]", "c: [{name: w, i: 2}]", "c: []"]);
        assert_eq!(gone, Err(vec!["c[name=\"w\"]".into()]));
    }
}
