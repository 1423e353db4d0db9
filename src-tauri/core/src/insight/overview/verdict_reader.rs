//! Answers the queries that judging a workload or a node makes.

use std::sync::Arc;

use kubetend_kinds::{
    Object,
    builtin::{node_disk::KubeletStats, secret::Certificate},
    meta::ObjectReference,
    reader::{ObjectKey, ObjectList, ObjectReader, Query},
    resources::PODS,
    summary::{Reader, ServedKind, Usage},
};

use crate::insight::problems::SourceReader;

/// Has only the pods that can affect a verdict, so that the healthy ones need not be kept in parsed form.
pub struct VerdictReader<'a> {
    pub source_reader: SourceReader<'a>,
    pub troubled_pods: &'a [Arc<Object>],
}

impl ObjectReader for VerdictReader<'_> {
    fn list(&mut self, query: Query<'_>) -> ObjectList {
        if query.resource != PODS {
            return self.source_reader.list(query);
        }
        let is_selected = |pod: &&Arc<Object>| {
            query.namespace == Some(&pod.metadata.namespace)
                && query.label_selector.as_ref().is_some_and(|selector| selector.matches(&pod.metadata.labels))
        };
        ObjectList { objects: self.troubled_pods.iter().filter(is_selected).cloned().collect(), is_complete: false }
    }

    fn get(&mut self, key: ObjectKey<'_>) -> Option<Arc<Object>> {
        self.source_reader.get(key)
    }

    fn is_known_missing(&mut self, key: ObjectKey<'_>) -> bool {
        self.source_reader.is_known_missing(key)
    }

    fn warnings(&mut self, object: &Object) -> Vec<Arc<Object>> {
        self.source_reader.warnings(object)
    }
}

/// No verdict of a node or a workload depends on these.
impl Reader for VerdictReader<'_> {
    fn kubelet_stats(&mut self) -> Option<Arc<Result<KubeletStats, String>>> {
        None
    }

    fn served_kind(&mut self, _: &ObjectReference) -> Option<ServedKind> {
        None
    }

    fn usage(&mut self) -> Usage {
        Usage::default()
    }

    fn certificates(&mut self) -> Option<Arc<Vec<Certificate>>> {
        None
    }
}
