//! An object before and after a change.

use kubetend_kinds::{
    fields::{self, FieldValues},
    meta::LAST_APPLIED,
    resources::ALWAYS_CHANGING,
    untyped::{meta, set, without_server_metadata},
};
use serde_json::Value as Json;

use super::{
    Cascade, Effect,
    address::Address,
    shown::{diff, presentable},
};

/// One object before and after a step. Its diff, its losses and its undo all follow from this.
#[derive(Clone)]
pub struct Pair {
    pub address: Address,
    /// `None` if the object is created.
    pub before: Option<Json>,
    /// `None` if the object is removed.
    pub after: Option<Json>,
    /// How the object is removed. This is ignored if `after` is set.
    pub removal: Removal,
    /// The whole object before a write to its `scale` subresource, if the role may read it.
    pub scaled_object: Option<Json>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Removal {
    Delete { cascade: Cascade, grace_period: Option<u32> },
    Evict,
}

impl Default for Removal {
    fn default() -> Self {
        Self::Delete { cascade: Cascade::Background, grace_period: None }
    }
}

impl Pair {
    pub fn new(address: Address, before: Option<Json>, after: Option<Json>) -> Self {
        Self { address, before, after, removal: Removal::default(), scaled_object: None }
    }

    pub fn effect(&self) -> Effect {
        match (&self.before, &self.after) {
            (None, Some(_)) => Effect::Created,
            (Some(_), None) if self.removal == Removal::Evict => Effect::Evicted,
            (Some(_), None) => Effect::Deleted,
            (Some(before), Some(after)) if without_server_metadata(before) != without_server_metadata(after) => {
                Effect::Changed
            }
            _ => Effect::Unchanged,
        }
    }

    /// Turns a pair of Scales into the same change of the scaled object. Any other pair is returned as it is.
    pub fn of_whole_object(&self) -> Self {
        let (Some(scaled), Some(before), Some(after)) = (&self.scaled_object, &self.before, &self.after) else {
            return self.clone();
        };
        let with_replicas_of = |scale: &Json| {
            let mut object = scaled.clone();
            set(&mut object, &["spec", "replicas"], scale["spec"].get("replicas").cloned());
            Some(object)
        };
        Self::new(self.address.without_subresource(), with_replicas_of(before), with_replicas_of(after))
    }

    /// The `managedFields` of the object before the change.
    pub fn managed_fields_before(&self) -> Json {
        let object = self.scaled_object.as_ref().or(self.before.as_ref());
        object.map(|object| object["metadata"]["managedFields"].clone()).unwrap_or_default()
    }

    /// Moves the pair onto `found`, a later version of the object. Returns `None` if more than the status has changed.
    pub fn rebased(&self, found: Option<&Json>) -> Option<Self> {
        let (Some(before), Some(found)) = (&self.before, found) else {
            return (self.before.is_none() && found.is_none()).then(|| self.clone());
        };
        if before == found {
            return Some(self.clone());
        }
        let changes_status = self.after.as_ref().is_some_and(|after| after["status"] != before["status"]);
        if self.address.is_scale() || changes_status || without_status(before) != without_status(found) {
            return None;
        }
        let mut pair = Self { before: Some(found.clone()), ..self.clone() };
        if let Some(after) = &mut pair.after {
            set(after, &["status"], found.get("status").cloned());
        }
        Some(pair)
    }

    /// The fields in which `now` does something that this previewed pair did not show.
    pub fn unpreviewed_fields(&self, now: &Self) -> Vec<String> {
        let (Some(previewed_before), Some(before)) = (&self.before, &now.before) else { return Vec::new() };
        let (Some(previewed_after), Some(after)) = (&self.after, &now.after) else {
            return self.changes_to_deleted(previewed_before, before);
        };
        let previewed_before = FieldValues::of(previewed_before);
        let previewed_after = FieldValues::of(previewed_after);
        let before = FieldValues::of(before);
        let after = FieldValues::of(after);
        let previewed = previewed_before.changed_in(&previewed_after);
        let actual = before.changed_in(&after);
        // New values are not compared where both change a field: the server may choose them, as it does a node port.
        let is_unpreviewed = |path: &&String| match (previewed.contains(*path), actual.contains(*path)) {
            (true, true) => previewed_before.get(path) != before.get(path),
            (true, false) => previewed_after.get(path) != after.get(path),
            (false, _) => true,
        };
        previewed.union(&actual).filter(is_unpreviewed).cloned().collect()
    }

    /// Returns the fields that have changed since a deletion was previewed, except those that the cluster routinely
    /// writes.
    fn changes_to_deleted(&self, previewed: &Json, now: &Json) -> Vec<String> {
        if self.address.is(&ALWAYS_CHANGING) {
            return Vec::new();
        }
        let is_routine = |path: &String| {
            let top = path.split(['.', '[']).next();
            matches!(top, Some("metadata" | "status")) || matches!(path.as_str(), "spec.replicas" | "spec.nodeName")
        };
        fields::changed(previewed, now).into_iter().filter(|path| !is_routine(path)).collect()
    }

    /// The hunks of a unified diff. Without `reveal`, a Secret's values are hidden.
    pub fn diff(&self, reveal: bool) -> String {
        let effect = self.effect();
        if effect == Effect::Evicted {
            return String::new();
        }
        let show = |object: &Option<Json>, earlier: Option<&Json>| {
            let mut shown = without_server_metadata(&presentable(&self.address, object.as_ref()?, earlier, reveal));
            if effect != Effect::Changed || self.address.is_scale() {
                set(&mut shown, &["status"], None);
            }
            Some(shown)
        };
        let mut before = show(&self.before, None);
        let mut after = show(&self.after, self.before.as_ref());
        if let (Some(before), Some(after)) = (&mut before, &mut after) {
            hide_repeated_manifest(before, after);
        }
        diff(before.as_ref(), after.as_ref())
    }
}

/// Shortens the last-applied annotation, which is one long line that repeats the rest of the diff.
fn hide_repeated_manifest(before: &mut Json, after: &mut Json) {
    let annotation = ["metadata", "annotations", LAST_APPLIED];
    let is_in = |object: &Json| object["metadata"]["annotations"][LAST_APPLIED].is_string();
    if is_in(before) && is_in(after) && fields::changed(before, after).len() > 1 {
        set(before, &annotation, Some("<the manifest>".into()));
        set(after, &annotation, Some("<the manifest>".into()));
    }
}

fn without_status(object: &Json) -> Json {
    let mut object = object.clone();
    set(&mut object, &["status"], None);
    set(&mut object, &["metadata", "resourceVersion"], None);
    if let Some(entries) = object.pointer_mut("/metadata/managedFields").and_then(Json::as_array_mut) {
        entries.retain(|entry| entry["subresource"] != "status");
    }
    object
}

pub fn version(object: Option<&Json>) -> Option<&str> {
    object.map(|object| meta(object, "resourceVersion"))
}

#[cfg(test)]
pub mod tests {
    use serde_json::json;

    use super::*;
    use crate::changes::address::tests::address;

    /// From YAML. An empty text stands for no object.
    pub fn pair(resource: &str, before: &str, after: &str) -> Pair {
        let parse = |text: &str| (!text.is_empty()).then(|| kubetend_kubeconfig::yaml::parse(text).unwrap().to_json());
        Pair::new(address(resource), parse(before), parse(after))
    }

    #[test]
    fn a_pair_holds_unless_it_now_changes_a_field_in_a_way_that_was_not_shown() {
        let previewed = pair("configmaps", "data: {a: 1, b: 1}", "data: {a: 2, b: 1}");
        for (before, after, fields) in [
            ("data: {a: 1, b: 5, c: 1}", "data: {a: 2, b: 5, c: 1}", json!([])),
            ("data: {a: 2, b: 1}", "data: {a: 2, b: 1}", json!([])),
            ("data: {a: 1, b: 1, c: 1}", "data: {a: 2, b: 1}", json!(["data.c"])),
            ("data: {a: 7, b: 1}", "data: {a: 2, b: 1}", json!(["data.a"])),
            ("data: {a: 1, b: 1}", "data: {a: 1, b: 1}", json!(["data.a"])),
        ] {
            assert_eq!(json!(previewed.unpreviewed_fields(&pair("configmaps", before, after))), fields, "{before}");
        }
    }

    #[test]
    fn a_deletion_holds_unless_the_content_has_changed() {
        let previewed = pair("configmaps", "{data: {a: 1}, metadata: {}}", "");
        let labelled = pair("configmaps", "{data: {a: 1}, metadata: {labels: {a: b}}, status: {a: b}}", "");
        assert_eq!(previewed.unpreviewed_fields(&labelled), [""; 0]);
        assert_eq!(previewed.unpreviewed_fields(&pair("configmaps", "data: {a: 1, b: 1}", "")), ["data.b"]);
    }
}
