//! A summary's access to the other objects of its cluster.

use std::sync::Arc;

use super::Target;
use crate::{Object, builtin::secret::Certificate, compute::Amounts, meta::ObjectReference};

/// Reads the cluster for a summary. It returns what is known now, and never waits: the summary is made again when more
/// is known.
pub trait Reader {
    fn list(&mut self, query: Query<'_>) -> ObjectList;

    fn get(&mut self, target: &Target) -> Option<Object>;

    /// Returns false while it is not known whether the object exists.
    fn is_known_missing(&mut self, target: &Target) -> bool;

    /// Returns `None` unless the cluster is known to serve the reference's kind.
    fn served_kind(&mut self, reference: &ObjectReference) -> Option<ServedKind>;

    /// Returns what the pod or the node that is being summarized uses.
    fn usage(&mut self) -> Usage;

    /// Returns the certificates in the Secret that is being summarized. The object itself has no values.
    fn certificates(&mut self) -> Option<Arc<Vec<Certificate>>>;
}

#[derive(Default)]
pub struct Query<'a> {
    pub resource: &'a str,
    /// `None` stands for all namespaces.
    pub namespace: Option<&'a str>,
    pub label_selector: Option<String>,
    pub field_selector: Option<String>,
    /// Keeps only the objects that have this text as a whole string, in any field. The others need not be parsed.
    pub mentioning: Option<&'a str>,
    /// Whether the cluster may lack the resource. The listing is then empty, and that is no failure.
    pub is_optional: bool,
}

#[derive(Default)]
pub struct ObjectList {
    pub objects: Vec<Object>,
    /// Only if this is set does an object's absence prove that it does not exist.
    pub is_complete: bool,
}

impl ObjectList {
    pub(crate) fn of_kind<T: 'static>(&self) -> impl Iterator<Item = &T> {
        self.objects.iter().filter_map(Object::as_kind)
    }
}

pub struct ServedKind {
    pub resource: String,
    pub is_namespaced: bool,
}

#[derive(Default)]
pub struct Usage {
    pub current: Amounts,
    /// Each reading since the summary was opened, oldest first.
    pub samples: Vec<Amounts>,
    /// Why the cluster has no metrics.
    pub note: Option<String>,
}
