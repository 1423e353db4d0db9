//! Gives views the label under which each context is displayed.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use kubetend_connections::registry::Registry;
use kubetend_kubeconfig::{Aliases, Snapshot};
use parking_lot::Mutex;

use crate::{policy::ContextSettings, view::Labels};

/// The labels, with the snapshot and the aliases that they were computed from.
#[derive(Default)]
struct LabelCache {
    snapshot: Weak<Snapshot>,
    aliases: Aliases,
    labels_by_id: Arc<HashMap<String, String>>,
}

impl LabelCache {
    fn compute(snapshot: &Arc<Snapshot>, aliases: &Aliases) -> Self {
        let labels_by_id = snapshot.named(aliases).into_iter().map(|context| (context.id, context.label)).collect();
        Self { snapshot: Arc::downgrade(snapshot), aliases: aliases.clone(), labels_by_id: Arc::new(labels_by_id) }
    }

    fn is_current(&self, snapshot: &Arc<Snapshot>, aliases: &Aliases) -> bool {
        self.snapshot.as_ptr() == Arc::as_ptr(snapshot) && self.aliases == *aliases
    }
}

/// Returns a function that gives the current labels. It recomputes them only when the contexts or aliases change.
pub fn cached(registry: Arc<Registry>, settings: Arc<ContextSettings>) -> Labels {
    let cache = Mutex::new(LabelCache::default());
    Arc::new(move || {
        let snapshot = registry.snapshot();
        let aliases = &settings.resolve(&snapshot).aliases;
        let mut cache = cache.lock();
        if !cache.is_current(&snapshot, aliases) {
            *cache = LabelCache::compute(&snapshot, aliases);
        }
        cache.labels_by_id.clone()
    })
}
