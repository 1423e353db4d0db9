//! A server-side apply over what `kubectl apply` wrote client-side.
//!
//! As kubectl does, Kubetend first moves the client-side manager's fields to its own. Otherwise a
//! field that the new manifest drops would stay. It also keeps the last-applied annotation true.

use kubetend_common::{Error, ErrorCode};
use kubetend_kinds::{
    meta::LAST_APPLIED,
    untyped::{entries, set, text},
};
use serde_json::{Value as Json, json};

use super::{
    MANAGER, ManagedFieldsEntry, add_fields, entries_of,
    field_set::{FieldSet, remove},
    serialize,
};

/// The server's limit for all annotations of an object together.
const MAX_ANNOTATIONS: usize = 256 << 10;

fn owns_last_applied(entry: &ManagedFieldsEntry) -> bool {
    entry.fields.contains(&["f:metadata".into(), "f:annotations".into(), format!("f:{LAST_APPLIED}")])
}

fn is_client_side(entry: &ManagedFieldsEntry) -> bool {
    let is_update = !entry.is_apply() && entry.header["subresource"].is_null();
    is_update && (owns_last_applied(entry) || entry.header["manager"] == "kubectl-client-side-apply")
}

/// The rewrite of `managedFields` that must come before a server-side apply.
pub struct Migration {
    /// What the object's `managedFields` become.
    pub managed_fields: Json,
    /// The managers that go: the client-side ones, and any of Kubetend's own patches.
    removed: Vec<ManagedFieldsEntry>,
    kept: Vec<ManagedFieldsEntry>,
}

impl Migration {
    /// Returns `None` if the object needs no migration.
    pub fn of(object: &Json) -> Option<Self> {
        let is_removed = |entry: &ManagedFieldsEntry| is_client_side(entry) || entry.is_our_update();
        let (removed, kept): (Vec<_>, Vec<_>) = entries_of(object).into_iter().partition(is_removed);
        if removed.is_empty() {
            return None;
        }
        let mut migrated = kept.clone();
        for entry in removed.iter().filter(|entry| is_client_side(entry)) {
            let mut ours = entry.clone();
            set(&mut ours.header, &["manager"], Some(MANAGER.into()));
            set(&mut ours.header, &["operation"], Some("Apply".into()));
            add_fields(&mut migrated, &ours, entry.fields.clone());
        }
        Some(Self { managed_fields: serialize(&migrated)?, removed, kept })
    }

    /// Whether a forced apply, which gave `applied`, took a field from a manager that stays.
    pub fn takes_from_others(&self, applied: &Json) -> bool {
        let later = entries_of(applied);
        let is_intact =
            |entry: &ManagedFieldsEntry| later.iter().any(|it| it.is_same_manager(entry) && it.fields == entry.fields);
        !self.kept.iter().filter(|entry| !entry.is_ours()).all(is_intact)
    }

    /// Leaves out the conflicts with the managers that go.
    pub fn without_own_conflicts(&self, mut error: Error) -> Error {
        if error.code == ErrorCode::FieldOwned {
            let names: Vec<_> = self.removed.iter().map(|it| format!("\"{}\"", text(&it.header["manager"]))).collect();
            error.remarks.retain(|remark| !names.iter().any(|name| remark.message.contains(name)));
        }
        error
    }

    /// `applied` without the fields that only the client-side managers own. The server prunes by the same rule.
    pub fn pruned(&self, applied: &Json) -> Json {
        let mut dropped = FieldSet::default();
        let mut owned = FieldSet::default();
        for entry in entries_of(applied) {
            match self.removed.iter().find(|removed| removed.is_same_manager(&entry)) {
                Some(removed) if is_client_side(removed) => dropped.extend(entry.fields),
                Some(_) => {}
                None => owned.extend(entry.fields),
            }
        }
        without_fields(applied, &dropped, &owned)
    }
}

/// The object without the fields that Kubetend's next apply prunes unless its manifest has them.
pub fn without_applied_fields(object: &Json) -> Json {
    let mut applied = FieldSet::default();
    let mut owned = FieldSet::default();
    for entry in entries_of(object) {
        let is_applied = is_client_side(&entry) || (entry.is_ours() && entry.is_apply());
        if is_applied { applied.extend(entry.fields) } else { owned.extend(entry.fields) }
    }
    without_fields(object, &applied, &owned)
}

/// Removes the `dropped` fields, except those that are `owned` or have an owned field below them.
fn without_fields(object: &Json, dropped: &FieldSet, owned: &FieldSet) -> Json {
    let mut object = object.clone();
    for path in dropped.difference(owned).paths() {
        let is_field = path.last().is_some_and(|key| key.starts_with("f:"));
        if !(is_field && owned.has_member_below(path)) {
            remove(&mut object, path);
        }
    }
    object
}

/// The manifest with a copy of itself in the last-applied annotation, if the object has that annotation.
///
/// The next `kubectl apply` prunes by the copy, and `kubectl apply --server-side` may overwrite what is in it.
pub fn with_last_applied(manifest: &Json, object: &Json) -> Json {
    let Some(old) = object["metadata"]["annotations"][LAST_APPLIED].as_str() else { return manifest.clone() };
    let mut manifest = without_last_applied(manifest.clone());
    if entries_of(object).iter().any(|entry| entry.is_apply() && !entry.is_ours() && owns_last_applied(entry)) {
        return manifest;
    }
    let is_unchanged = serde_json::from_str(old).is_ok_and(|old| without_last_applied(old) == manifest);
    let copy = if is_unchanged { old.to_owned() } else { format!("{manifest}\n") };
    let others: usize = entries(&manifest["metadata"]["annotations"]).map(|(key, it)| key.len() + text(it).len()).sum();
    if others + LAST_APPLIED.len() + copy.len() <= MAX_ANNOTATIONS {
        set(&mut manifest, &["metadata", "annotations", LAST_APPLIED], Some(copy.into()));
    }
    manifest
}

fn without_last_applied(mut manifest: Json) -> Json {
    set(&mut manifest, &["metadata", "annotations", LAST_APPLIED], None);
    if manifest["metadata"]["annotations"] == json!({}) {
        set(&mut manifest, &["metadata", "annotations"], None);
    }
    manifest
}
