//! What a summary reads besides objects.

use std::sync::Arc;

use crate::{
    builtin::{node_disk::KubeletStats, secret::Certificate},
    compute::Amounts,
    meta::ObjectReference,
    reader::ObjectReader,
};

pub trait Reader: ObjectReader {
    /// Returns `None` unless the cluster is known to serve the reference's kind.
    fn served_kind(&mut self, reference: &ObjectReference) -> Option<ServedKind>;

    /// Returns what the pod or the node that is being summarized uses.
    fn usage(&mut self) -> Usage;

    /// Returns the certificates in the Secret that is being summarized. The object itself has no values.
    fn certificates(&mut self) -> Option<Arc<Vec<Certificate>>>;

    /// Returns the kubelet's figures for the node that is being summarized, or why there are none.
    fn kubelet_stats(&mut self) -> Option<Arc<Result<KubeletStats, String>>>;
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
