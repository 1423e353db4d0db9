//! Reads and saves the settings of contexts, together with the uids that servers have given.
//!
//! What follows from the kubeconfig or from a server's answer applies even if it cannot be saved.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use kubetend_common::{Error, Result, task::blocking};
use kubetend_connections::{model::Event, registry::Registry};
use kubetend_kubeconfig::Snapshot;
use parking_lot::Mutex;

use super::{
    clusters::{self, Fingerprint, KnownUids},
    editor::SettingsEditor,
    resolved::Resolved,
};
use crate::settings::{ClusterRecord, Settings, Store};

pub struct ContextSettings {
    registry: Arc<Registry>,
    store: Arc<Store>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What servers have answered since the start, by key.
    uids: HashMap<String, (Fingerprint, Option<String>)>,
    cached: Option<Cached>,
}

struct Cached {
    snapshot: Weak<Snapshot>,
    settings: Arc<Settings>,
    resolved: Arc<Resolved>,
}

impl State {
    fn add_uids_to(&self, settings: &mut Settings) {
        for (cluster, uid) in self.uids.values() {
            clusters::note_uid(&mut settings.clusters, cluster, uid.as_deref());
        }
    }
}

impl ContextSettings {
    pub fn new(registry: Arc<Registry>, store: Arc<Store>) -> Arc<Self> {
        Arc::new(Self { registry, store, state: Mutex::default() })
    }

    pub fn resolve(&self, snapshot: &Arc<Snapshot>) -> Arc<Resolved> {
        let settings = self.store.get();
        let mut state = self.state.lock();
        if let Some(cached) = &mut state.cached
            && cached.snapshot.as_ptr() == Arc::as_ptr(snapshot)
            && (Arc::ptr_eq(&cached.settings, &settings) || cached.settings.has_same_context_settings(&settings))
        {
            cached.settings = settings;
            return cached.resolved.clone();
        }
        let mut known = Settings::clone(&settings);
        state.add_uids_to(&mut known);
        let resolved = Arc::new(Resolved::new(known, snapshot));
        state.cached = Some(Cached { snapshot: Arc::downgrade(snapshot), settings, resolved: resolved.clone() });
        resolved
    }

    /// Whether any cluster is production or locked by hand. If none is, no uid matters.
    pub fn protects_any(&self) -> bool {
        self.store.get().clusters.values().any(ClusterRecord::is_protected)
            || self.resolve(&self.registry.snapshot()).protects_any()
    }

    pub fn known_uids(&self) -> KnownUids {
        let state = self.state.lock();
        KnownUids(state.uids.iter().filter_map(|(key, (_, uid))| Some((key.clone(), uid.clone()?))).collect())
    }

    /// Takes in a server's answer. Returns whether this login led to another cluster before.
    pub(super) fn note_uid(self: &Arc<Self>, cluster: Fingerprint, uid: Option<&str>) -> bool {
        let last = self.state.lock().uids.get(&cluster.key).map(|(_, uid)| uid.clone());
        if last.as_ref().is_some_and(|last| uid.is_none() || last.as_deref() == uid) {
            return false;
        }
        let snapshot = self.registry.snapshot();
        let before = self.resolve(&snapshot);
        {
            let mut state = self.state.lock();
            state.uids.insert(cluster.key.clone(), (cluster, uid.map(str::to_owned)));
            state.cached = None;
        }
        if self.resolve(&snapshot) != before {
            self.registry.event_log.emit(Event::ConfigChanged);
        }
        if self.protects_any() {
            let this = self.clone();
            self.registry.runtime.spawn_blocking(move || {
                if let Err(error) = this.save(|_, _| Ok(())) {
                    tracing::warn!(cause = error.message, "a cluster's identity is not kept for the next start");
                }
            });
        }
        last.flatten().is_some()
    }

    /// Saves a change to one context's settings, and tells the listeners.
    pub async fn update<T: Send + 'static>(
        self: &Arc<Self>,
        context: &str,
        change: impl FnOnce(&mut SettingsEditor<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let id = context.to_owned();
        let change = move |settings: &mut Settings, snapshot: &Snapshot| {
            let context = snapshot.contexts.get(&id).ok_or_else(|| Error::unknown_context(&id))?;
            let cluster = settings.fingerprint(context);
            settings.bind(&id, &cluster);
            change(&mut SettingsEditor { settings, snapshot, info: &context.info, cluster })
        };
        let this = self.clone();
        let outcome = blocking(move || this.save(change)).await?;
        self.registry.event_log.emit(Event::ConfigChanged);
        Ok(outcome)
    }

    /// Blocks.
    fn save<T>(&self, change: impl FnOnce(&mut Settings, &Snapshot) -> Result<T>) -> Result<T> {
        let snapshot = self.registry.snapshot();
        self.store.update(|settings| {
            self.state.lock().add_uids_to(settings);
            settings.reconcile(&snapshot);
            change(settings, &snapshot)
        })
    }
}
