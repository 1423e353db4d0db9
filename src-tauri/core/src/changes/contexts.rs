//! Finds the context that leads to the cluster of a recorded change, also after a rename.

use std::{collections::HashMap, sync::Arc};

use kubetend_client::ClusterId;
use kubetend_kubeconfig::Snapshot;

use super::{
    kubectl::kubectl_command,
    records::{CommitRecord, PreviewRecord},
};
use crate::policy::{KnownUids, Policy};

/// It makes no request. Whoever acts on its answer asks the server which cluster it is.
pub struct ContextFinder {
    snapshot: Arc<Snapshot>,
    uids: KnownUids,
    /// By context, as they are needed.
    clusters: HashMap<String, Option<ClusterId>>,
}

impl ContextFinder {
    pub fn new(snapshot: Arc<Snapshot>, policy: &Policy) -> Self {
        Self { snapshot, uids: policy.locks.settings.known_uids(), clusters: HashMap::new() }
    }

    /// For each of its previews.
    pub fn of_record(&mut self, record: &CommitRecord) -> Vec<Option<String>> {
        record.previews.iter().map(|preview| self.of_preview(preview)).collect()
    }

    pub fn of_preview(&mut self, preview: &PreviewRecord) -> Option<String> {
        let recorded = &preview.cluster;
        let snapshot = self.snapshot.clone();
        let mut first = |is_match: &dyn Fn(&String, &ClusterId) -> bool| {
            let mut ids = [&preview.context].into_iter().chain(snapshot.contexts.keys());
            ids.find(|id| self.cluster_of(id).is_some_and(|cluster| is_match(id, cluster))).cloned()
        };
        // A cluster that is known by its uid may have moved to another address.
        let is_likely = |id: &String, cluster: &ClusterId| {
            cluster.has_same_config(recorded) || (recorded.uid.is_some() && *id == preview.context)
        };
        let may_be_same = |cluster: &ClusterId| cluster.uid.is_none() || cluster.uid == recorded.uid;
        first(&|_, cluster| cluster.has_same_config(recorded) && may_be_same(cluster))
            .or_else(|| first(&|id, cluster| is_likely(id, cluster) && may_be_same(cluster)))
            .or_else(|| first(&|_, cluster| recorded.uid.is_some() && cluster.uid == recorded.uid))
            // A login plugin may lead back to the recorded cluster at any time.
            .or_else(|| first(&is_likely))
    }

    /// The preview's kubectl command, for a context that leads to its cluster now. `None` if none is known to.
    pub fn command_for(&mut self, preview: &PreviewRecord) -> Option<String> {
        let context = self.of_preview(preview)?;
        if !self.cluster_of(&context)?.is_same(&preview.cluster) {
            return None;
        }
        kubectl_command(&self.snapshot.contexts.get(&context)?.info, &preview.arguments)
    }

    /// With the uid that its server gave last, if it has been asked. `None` if the context cannot be used.
    fn cluster_of(&mut self, context: &str) -> Option<&ClusterId> {
        let identify = || {
            let access = self.snapshot.contexts.get(context)?.access.as_ref().ok()?;
            Some(self.uids.add_to(ClusterId::from_config(access)))
        };
        self.clusters.entry(context.to_owned()).or_insert_with(identify).as_ref()
    }
}
