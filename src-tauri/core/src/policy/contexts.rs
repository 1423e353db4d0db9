//! The settings as they apply to the contexts of this moment, and the way to change them.
//!
//! What follows from the kubeconfig or from a server's answer applies even if it cannot be saved.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;

use super::clusters::{self, Fingerprint, Index, Protection};
use crate::{
    kubeconfig::{Aliases, Colour, ContextInfo, ContextList, Lock, Mark, Production, Snapshot},
    model::{Error, Event, Result},
    registry::Registry,
    settings::{ClusterRecord, Coverage, Settings, Store},
    util::blocking,
};

/// What applies to each context, by its id.
#[derive(Default, PartialEq)]
pub struct Resolved {
    marks: BTreeMap<String, Mark>,
    pub aliases: Aliases,
    /// With the key of its cluster. Contexts that nothing protects are left out.
    protected: HashMap<String, (String, Protection)>,
}

impl Resolved {
    pub fn new(mut settings: Settings, snapshot: &Snapshot) -> Self {
        let mut resolved = Self::default();
        if !settings.concerns(snapshot) {
            return resolved;
        }
        settings.reconcile(snapshot);
        let index = Index::new(&settings.clusters);
        for (id, context) in &snapshot.contexts {
            let cluster = settings.fingerprint(context);
            let protection = index.protection(&cluster);
            if protection.production.covers(Some(context.info.home())) {
                resolved.marks.insert(id.clone(), Mark { colour: Some(Colour::Red), ..Mark::default() });
            }
            if settings.is_bound(id, &cluster) {
                resolved.marks.extend(settings.marks.get(id).map(|mark| (id.clone(), *mark)));
                resolved.aliases.extend(settings.aliases.get(id).map(|alias| (id.clone(), alias.clone())));
            }
            if protection != Protection::default() {
                resolved.protected.insert(id.clone(), (cluster.key, protection));
            }
        }
        resolved
    }

    pub(super) fn protection(&self, context: &str) -> Protection {
        self.protected.get(context).map(|(_, protection)| protection.clone()).unwrap_or_default()
    }

    /// `None` if nothing protects it.
    pub(super) fn key(&self, context: &str) -> Option<&str> {
        self.protected.get(context).map(|(key, _)| key.as_str())
    }

    /// With the locks as they are at a start.
    pub fn list(&self, snapshot: &Snapshot, read_only: bool) -> ContextList {
        let mut list = snapshot.list(&self.marks, &self.aliases);
        for context in &mut list.contexts {
            let protection = self.protection(&context.id);
            context.production = protection.production.covers(Some(context.home()));
            context.production_namespaces = protection.production.namespaces().into_iter().collect();
            context.lock = if read_only { Some(Lock::ReadOnly) } else { protection.lock(Some(context.home()), false) };
        }
        list
    }
}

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

/// One context's settings, while they are being changed.
pub struct Entry<'a> {
    settings: &'a mut Settings,
    snapshot: &'a Snapshot,
    info: &'a ContextInfo,
    cluster: Fingerprint,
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
            || !self.resolve(&self.registry.snapshot()).protected.is_empty()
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
        change: impl FnOnce(&mut Entry<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let id = context.to_owned();
        let change = move |settings: &mut Settings, snapshot: &Snapshot| {
            let context = snapshot.contexts.get(&id).ok_or_else(|| Error::unknown_context(&id))?;
            let cluster = settings.fingerprint(context);
            settings.bind(&id, &cluster);
            change(&mut Entry { settings, snapshot, info: &context.info, cluster })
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

impl Entry<'_> {
    /// Turning a context red makes it production, so that red never shows one that is not guarded.
    /// Returns whether it has done so.
    pub fn set_mark(&mut self, mark: Mark) -> bool {
        let earlier = self.settings.marks.insert(self.info.id.clone(), mark).unwrap_or_default();
        let turns_red = mark.colour == Some(Colour::Red) && earlier.colour != mark.colour;
        let coverage = self.coverage();
        if !turns_red || coverage.covers(Some(self.info.home())) {
            return false;
        }
        self.cluster.record_in(&mut self.settings.clusters).production = Some(coverage);
        self.settings.add_production(self.info, &self.cluster);
        true
    }

    pub fn set_alias(&mut self, alias: Option<String>) -> Result<()> {
        let id = &self.info.id;
        let Some(alias) = alias else {
            self.settings.aliases.remove(id);
            return Ok(());
        };
        let aliases = Resolved::new(self.settings.clone(), self.snapshot).aliases;
        self.snapshot.check_alias_is_free(id, &alias, &aliases)?;
        self.settings.aliases.insert(id.clone(), alias);
        Ok(())
    }

    pub(super) fn set_locked(&mut self, locked: bool) {
        clusters::set_locked(&mut self.settings.clusters, &self.cluster, locked);
    }

    pub(super) fn set_production(&mut self, production: Production) -> Result<()> {
        let mut namespaces = self.coverage().namespaces();
        let coverage = match production {
            Production::Cluster => Coverage::Cluster,
            Production::Namespace if self.info.namespace.is_empty() => {
                let message = format!("{} names no namespace; set one, or choose the whole cluster", self.info.name);
                return Err(Error::invalid(message));
            }
            Production::Namespace => {
                namespaces.insert(self.info.namespace.clone());
                Coverage::Namespaces(namespaces)
            }
            Production::Off => {
                namespaces.remove(self.info.home());
                Coverage::of_namespaces(namespaces)
            }
        };
        clusters::set_production(&mut self.settings.clusters, &self.cluster, coverage);
        self.update_colours();
        Ok(())
    }

    fn coverage(&self) -> Coverage {
        clusters::protection(&self.settings.clusters, &self.cluster).production
    }

    /// This context gets red if it is production and has no colour. Those that are not production lose it.
    fn update_colours(&mut self) {
        let resolved = Resolved::new(self.settings.clone(), self.snapshot);
        for (id, context) in &self.snapshot.contexts {
            let is_production = resolved.protection(id).production.covers(Some(context.info.home()));
            let Some(mark) = self.settings.marks.get_mut(id) else { continue };
            if resolved.marks.get(id) != Some(mark) {
                continue;
            }
            match mark.colour {
                Some(Colour::Red) if !is_production => mark.colour = None,
                None if is_production && *id == self.info.id => mark.colour = Some(Colour::Red),
                _ => {}
            }
        }
    }
}
