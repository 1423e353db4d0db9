//! Finds the context that leads to the cluster of a recorded change, also after a rename.

use std::{collections::HashMap, sync::Arc};

use super::record::{Part, Record};
use crate::{cluster::ClusterId, kubeconfig::Snapshot};

/// It reads only the kubeconfig. Whoever acts on its answer asks the server which cluster it is.
pub struct ContextFinder {
    snapshot: Arc<Snapshot>,
    /// By context, as they are needed.
    clusters: HashMap<String, Option<ClusterId>>,
}

impl ContextFinder {
    pub fn new(snapshot: Arc<Snapshot>) -> Self {
        Self { snapshot, clusters: HashMap::new() }
    }

    /// For each of its parts.
    pub fn of_record(&mut self, record: &Record) -> Vec<Option<String>> {
        record.parts.iter().map(|part| self.of_part(part)).collect()
    }

    pub fn of_part(&mut self, part: &Part) -> Option<String> {
        let contexts = &self.snapshot.contexts;
        let has_its_config = |id: &&String| {
            let from_config = || Some(ClusterId::from_config(contexts.get(*id)?.access.as_ref().ok()?));
            let cluster = self.clusters.entry((*id).clone()).or_insert_with(from_config);
            cluster.as_ref().is_some_and(|cluster| cluster.has_same_config(&part.cluster))
        };
        let same_config = [&part.context].into_iter().chain(contexts.keys()).find(has_its_config);
        // A cluster that is known by its uid may have moved to another address.
        let same_name = (part.cluster.uid.is_some() && contexts.contains_key(&part.context)).then_some(&part.context);
        same_config.or(same_name).cloned()
    }
}
