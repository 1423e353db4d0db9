//! Reads and rewrites `metadata.managedFields`, so that Helm and other tools do not get conflicts after a change.

mod client_side;
mod field_set;
mod replacements;
#[cfg(test)]
mod tests;

use kubetend_kinds::untyped::{list, set};
use serde_json::{Value as Json, json};

pub use self::client_side::{Migration, with_last_applied, without_applied_fields};
use self::{
    field_set::FieldSet,
    replacements::{OwnedFields, removed_spec_fields},
};
use super::{address::Address, client::Request};

pub const MANAGER: &str = "kubetend";
/// Names the patches that change nothing but `managedFields`, in the server's audit log.
const OWNERSHIP_MANAGER: &str = "kubetend-managed-fields";

/// One item of `metadata.managedFields`.
#[derive(Clone)]
struct ManagedFieldsEntry {
    /// The entry without its `fieldsV1`.
    header: Json,
    fields: FieldSet,
}

impl ManagedFieldsEntry {
    fn is_ours(&self) -> bool {
        self.header["manager"] == MANAGER
    }

    fn is_apply(&self) -> bool {
        self.header["operation"] == "Apply"
    }

    fn is_our_update(&self) -> bool {
        self.is_ours() && !self.is_apply()
    }

    /// Compares two entries as the server does: the API version matters for updates, but not for applies.
    fn is_same_manager(&self, other: &Self) -> bool {
        let agree = |key: &str| self.header[key] == other.header[key];
        agree("manager") && agree("operation") && agree("subresource") && (self.is_apply() || agree("apiVersion"))
    }
}

fn parse(managed_fields: &Json) -> Vec<ManagedFieldsEntry> {
    let entry = |item: &Json| {
        let mut header = item.clone();
        set(&mut header, &["fieldsV1"], None);
        ManagedFieldsEntry { header, fields: FieldSet::parse(&item["fieldsV1"]) }
    };
    list(managed_fields).iter().map(entry).collect()
}

fn entries_of(object: &Json) -> Vec<ManagedFieldsEntry> {
    parse(&object["metadata"]["managedFields"])
}

/// Returns `None` if no entry has a field: the server would then stop tracking owners, and the next apply would
/// conflict.
fn serialize(entries: &[ManagedFieldsEntry]) -> Option<Json> {
    let item = |entry: &ManagedFieldsEntry| {
        let mut item = entry.header.clone();
        set(&mut item, &["fieldsV1"], Some(entry.fields.to_json()));
        item
    };
    let items: Vec<_> = entries.iter().filter(|entry| !entry.fields.is_empty()).map(item).collect();
    (!items.is_empty()).then(|| items.into())
}

fn all_fields(entries: &[ManagedFieldsEntry]) -> FieldSet {
    let mut fields = FieldSet::default();
    for entry in entries {
        fields.extend(entry.fields.clone());
    }
    fields
}

/// Adds `fields` to the entry of `owner`, which is created if there is none.
fn add_fields(entries: &mut Vec<ManagedFieldsEntry>, owner: &ManagedFieldsEntry, fields: FieldSet) {
    match entries.iter_mut().find(|entry| entry.is_same_manager(owner)) {
        Some(entry) => entry.fields.extend(fields),
        None => entries.push(ManagedFieldsEntry { header: owner.header.clone(), fields }),
    }
}

/// Returns `managedFields` in which the managers in `earlier` own again what Kubetend took from them, or `None` if it
/// took nothing.
///
/// A patch keeps no field: those that nobody owned are left without an owner, unless they replace an applier's.
/// An apply keeps those that no other server-side applier had, and that replace none of theirs.
pub fn with_managers_restored(object: &Json, earlier: &Json) -> Option<Json> {
    let earlier = parse(earlier);
    let current = entries_of(object);
    let now_owned = all_fields(&current);
    let after = now_owned.difference(&removed_spec_fields(&now_owned, object));
    let owned = OwnedFields { before: all_fields(&earlier), after };
    let (updates, mut entries): (Vec<_>, Vec<_>) = current.into_iter().partition(ManagedFieldsEntry::is_our_update);
    let mut has_changed = !updates.is_empty();
    for owner in earlier.iter().filter(|owner| !owner.is_our_update()) {
        for update in &updates {
            add_fields(&mut entries, owner, owner.fields.intersection(&update.fields));
        }
        if !owner.is_apply() {
            continue;
        }
        for update in &updates {
            add_fields(&mut entries, owner, owned.replacements(&owner.fields, &update.fields));
        }
        let removed = removed_spec_fields(&owner.fields, object);
        has_changed |= !removed.difference(&now_owned).is_empty();
        add_fields(&mut entries, owner, removed);
        if let Some(ours) = entries.iter_mut().find(|entry| entry.is_ours()).filter(|_| !owner.is_ours()) {
            let mut taken = owner.fields.intersection(&ours.fields);
            taken.extend(owned.replacements(&owner.fields, &ours.fields));
            ours.fields = ours.fields.difference(&taken);
            has_changed |= !taken.is_empty();
            add_fields(&mut entries, owner, taken);
        }
    }
    serialize(&entries).filter(|_| has_changed)
}

/// Whether a write that gave `object` has taken a field from the managers in `earlier`. A field that our apply has
/// removed does not count, since it was ours.
pub fn has_taken_fields(object: &Json, earlier: &Json, is_apply: bool) -> bool {
    let earlier = list(earlier).iter().filter(|entry| !is_apply || entry["manager"] != MANAGER).cloned().collect();
    with_managers_restored(object, &earlier).is_some()
}

/// Whether a write that turns `before` into `after` leaves each manager its fields, once they are given back.
pub fn keeps_managers(before: &Json, after: &Json) -> bool {
    let earlier = &before["metadata"]["managedFields"];
    let later =
        parse(&with_managers_restored(after, earlier).unwrap_or_else(|| after["metadata"]["managedFields"].clone()));
    let earlier = parse(earlier);
    let is_kept =
        |entry: &ManagedFieldsEntry| later.iter().any(|it| it.is_same_manager(entry) && it.fields == entry.fields);
    earlier.len() == later.len() && earlier.iter().all(is_kept)
}

/// Whether Kubetend has written to the object between these two versions, as far as `managedFields` shows.
pub fn shows_our_write(before: Option<&Json>, after: &Json) -> bool {
    let earlier = before.map(entries_of).unwrap_or_default();
    let is_new =
        |entry: &ManagedFieldsEntry| !earlier.iter().any(|it| it.header == entry.header && it.fields == entry.fields);
    entries_of(after).iter().any(|entry| entry.is_ours() && is_new(entry))
}

/// The other managers that own, in `object`, a field that Kubetend alone owns in `written`.
pub fn other_managers(object: &Json, written: &Json) -> Vec<String> {
    let (ours, others): (Vec<_>, Vec<_>) = entries_of(written).into_iter().partition(ManagedFieldsEntry::is_ours);
    let taken = all_fields(&ours).difference(&all_fields(&others));
    let owns_one = |entry: &ManagedFieldsEntry| !entry.is_ours() && !entry.fields.intersection(&taken).is_empty();
    entries_of(object).into_iter().filter(owns_one).map(|entry| entry.header["manager"].to_string()).collect()
}

/// Whether another manager owns the replicas of an object, and Kubetend does not.
pub fn is_scaled_by_others(object: &Json) -> bool {
    let mut owners = entries_of(object);
    owners.retain(|entry| entry.fields.contains(&["f:spec".into(), "f:replicas".into()]));
    !owners.is_empty() && !owners.iter().any(ManagedFieldsEntry::is_ours)
}

/// Returns whether one of these managers uses server-side apply. No other kind of write can get a conflict.
pub fn has_applier(managed_fields: &Json) -> bool {
    parse(managed_fields).iter().any(ManagedFieldsEntry::is_apply)
}

/// The request that replaces the `managedFields` of this version of an object.
pub fn replace_request(address: &Address, object: &Json, managed_fields: Json) -> Request {
    let operation = json!({ "op": "add", "path": "/metadata/managedFields", "value": managed_fields });
    Request { manager: OWNERSHIP_MANAGER, ..Request::pinned_patch(address, object, vec![operation]) }
}
