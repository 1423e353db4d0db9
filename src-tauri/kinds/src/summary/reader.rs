//! What a summary reads besides objects.

use std::sync::Arc;

use crate::{builtin::secret::Certificate, compute::Amounts, meta::ObjectReference, reader::ObjectReader};

pub trait Reader: ObjectReader {
    /// Returns `None` unless the cluster is known to serve the reference's kind.
    fn served_kind(&mut self, reference: &ObjectReference) -> Option<ServedKind>;

    /// Returns what the pod or the node that is being summarized uses.
    fn usage(&mut self) -> Usage;

    /// Returns the certificates in the Secret that is being summarized. The object itself has no values.
    fn certificates(&mut self) -> Option<Arc<Vec<Certificate>>>;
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
