//! Finds the context that leads to the cluster of a recorded change, also after a rename.

use std::{collections::HashMap, sync::Arc};

use kubetend_client::ClusterId;
use kubetend_kubeconfig::Snapshot;

use super::{
    command_line::command_line,
    records::{CommitRecord, PreviewRecord},
};
use crate::policy::{KnownUids, Policy};

/// Looks only at the kubeconfig and the known uids. The caller must still ask the server which cluster it is.
pub struct ContextFinder {
    snapshot: Arc<Snapshot>,
    uids: KnownUids,
    /// Caches the result of [`Self::cluster_of`] for each context.
    clusters: HashMap<String, Option<ClusterId>>,
}

impl ContextFinder {
    pub fn new(snapshot: Arc<Snapshot>, policy: &Policy) -> Self {
        Self { snapshot, uids: policy.locks.settings.known_uids(), clusters: HashMap::new() }
    }

    /// Returns the context for each of the record's previews.
    pub fn of_record(&mut self, record: &CommitRecord) -> Vec<Option<String>> {
        record.previews.iter().map(|preview| self.of_preview(preview)).collect()
    }

    /// Returns the context that most likely leads to the preview's cluster. Among equals, the original context wins.
    pub fn of_preview(&mut self, preview: &PreviewRecord) -> Option<String> {
        let recorded = &preview.cluster;
        let snapshot = self.snapshot.clone();
        let mut find_context = |is_match: &dyn Fn(&String, &ClusterId) -> bool| {
            let mut ids = [&preview.context].into_iter().chain(snapshot.contexts.keys());
            ids.find(|id| self.cluster_of(id).is_some_and(|cluster| is_match(id, cluster))).cloned()
        };
        // A cluster that is known by its uid may have moved to another address, under the same context.
        let is_likely = |id: &String, cluster: &ClusterId| {
            cluster.has_same_config(recorded) || (recorded.uid.is_some() && *id == preview.context)
        };
        let may_be_same = |cluster: &ClusterId| cluster.uid.is_none() || cluster.uid == recorded.uid;
        if let Some(context) = find_context(&|_, cluster| cluster.has_same_config(recorded) && may_be_same(cluster)) {
            return Some(context);
        }
        if let Some(context) = find_context(&|id, cluster| is_likely(id, cluster) && may_be_same(cluster)) {
            return Some(context);
        }
        if let Some(context) = find_context(&|_, cluster| recorded.uid.is_some() && cluster.uid == recorded.uid) {
            return Some(context);
        }
        // The uid differs now, but a login plugin may lead back to the recorded cluster at any time.
        find_context(&is_likely)
    }

    /// Returns the preview's command for a context that leads to its cluster now, if one is known to.
    pub fn command_for(&mut self, preview: &PreviewRecord) -> Option<String> {
        let context = self.of_preview(preview)?;
        if !self.cluster_of(&context)?.is_same(&preview.cluster) {
            return None;
        }
        command_line(preview.tool, &self.snapshot.contexts.get(&context)?.info, &preview.arguments)
    }

    /// Returns a context's cluster, with the uid that its server gave last, or `None` if the context cannot be used.
    fn cluster_of(&mut self, context: &str) -> Option<&ClusterId> {
        let identify = || {
            let access = self.snapshot.contexts.get(context)?.access.as_ref().ok()?;
            Some(self.uids.add_to(ClusterId::from_config(access)))
        };
        self.clusters.entry(context.to_owned()).or_insert_with(identify).as_ref()
    }
}
