//! What a change to one object means for the user: what is lost, whether a name must be typed, and what to warn of.
//!
//! Nothing here knows which action led to the change, so an action, an edit, an apply and an undo are judged alike.

mod losses;
mod stored_manifest;
#[cfg(test)]
mod tests;
mod warnings;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

pub use self::{
    losses::{losses, may_hold_data},
    stored_manifest::{StoredManifest, may_conflict_with_stored_manifest},
    warnings::{is_reverted_by_deployers, warnings},
};
use crate::{fields, parse};

const RESTARTED_AT: &str = "spec.template.metadata.annotations.kubectl.kubernetes.io/restartedAt";

/// The object that is changed.
#[derive(Clone, Default)]
pub struct ChangeSubject {
    pub resource: String,
    /// `""` if the kind has no namespaces.
    pub namespace: String,
    pub name: String,
    pub kind: String,
    /// Such as `Deployment shop/web`.
    pub title: String,
    /// Whether its kind has the subresource `scale`.
    pub is_scalable: bool,
    /// Whether the change shows only that subresource, because the role may not read the object.
    pub is_scale_only: bool,
    /// Whether Helm makes the change. It is then part of the release, and the next upgrade starts from it.
    pub is_changed_by_helm: bool,
}

#[derive(Clone, Copy)]
pub enum ObjectChange<'a> {
    Create(&'a Json),
    Update { before: &'a Json, after: &'a Json },
    Delete { object: &'a Json, deletes_dependents: bool, grace_period: Option<u32> },
    Evict(&'a Json),
}

/// The other objects that decide what a change loses.
pub struct RelatedObjects {
    /// The objects that may hold data, and that the garbage collector deletes after this one.
    pub dependents: Vec<(ChangeSubject, Json)>,
    /// False if the claims, or a kind that owns one, could not be listed.
    pub has_seen_all_claims: bool,
    /// Whether the object gets owners of which none exists.
    pub has_lost_all_owners: bool,
    /// For a deleted node: its pods, other than static ones and those of DaemonSets. `None` if they cannot be listed.
    pub pods_on_node: Option<Vec<Json>>,
}

impl Default for RelatedObjects {
    fn default() -> Self {
        Self {
            dependents: Vec::new(),
            has_seen_all_claims: true,
            has_lost_all_owners: false,
            pods_on_node: Some(Vec::new()),
        }
    }
}

/// Something that an undo does not bring back.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub message: String,
    /// Whether the user must type a name first.
    pub needs_name: bool,
    /// Whether the object itself cannot be put back either.
    pub prevents_undo: bool,
}

impl Loss {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), needs_name: false, prevents_undo: false }
    }

    /// The loss from creating an object that will hold other objects or data.
    pub(crate) fn never_deleted_by_undo(subject: &ChangeSubject) -> Self {
        let message = format!("An undo does not delete {}, since that would delete what is in it.", subject.title);
        Self::new(message).preventing_undo()
    }

    pub(crate) fn needing_name(self) -> Self {
        Self { needs_name: true, ..self }
    }

    pub(crate) fn preventing_undo(self) -> Self {
        Self { prevents_undo: true, ..self }
    }
}

/// A change to an object that stays.
#[derive(Clone, Copy)]
pub(crate) struct ObjectUpdate<'a> {
    pub subject: &'a ChangeSubject,
    pub before: &'a Json,
    pub after: &'a Json,
}

impl ObjectUpdate<'_> {
    pub fn parse_before<T: DeserializeOwned + Default>(&self) -> T {
        parse(self.before)
    }

    /// Compares a field of the spec in full, including the parts that no struct lists.
    pub fn changes_spec_field(&self, field: &str) -> bool {
        self.before["spec"][field] != self.after["spec"][field]
    }

    /// Returns whether the update is that of `kubectl rollout restart`.
    pub fn is_only_restart(&self) -> bool {
        let changed = fields::changed(self.before, self.after);
        let is_part_of_restart = |path: &String| path == RESTARTED_AT || path.starts_with("metadata.");
        changed.contains(RESTARTED_AT) && changed.iter().all(is_part_of_restart)
    }
}

/// Returns whether a count is set before and after, and has become lower. A negative count stands for no limit.
pub(crate) fn is_lowered(before: Option<i64>, after: Option<i64>) -> bool {
    before.zip(after).is_some_and(|(before, after)| (0..before).contains(&after))
}
