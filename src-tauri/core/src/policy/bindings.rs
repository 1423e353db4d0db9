//! Keeps what is stored by a context's id with the cluster that it was meant for.
//!
//! A mark or an alias applies only while its context leads to that cluster. It is hidden otherwise, and
//! not removed: the context may come back, or be in a kubeconfig that another instance reads.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use kubetend_kubeconfig::{Colour, Context, ContextInfo, Rename, Snapshot};

use super::clusters::{self, Fingerprint};
use crate::settings::{Binding, ProductionScope, Settings};

/// Whether a context's name says that it is production.
fn names_production(name: &str) -> bool {
    let name = name.to_lowercase();
    let has = |wanted: &[&str]| name.split(|c: char| !c.is_alphabetic()).any(|word| wanted.contains(&word));
    has(&["prod", "production", "prd"]) && !has(&["non", "pre", "not"])
}

impl Settings {
    /// Whether any context has a stored setting, or a name that makes it production.
    pub(super) fn has_context_settings(&self, snapshot: &Snapshot) -> bool {
        !self.has_same_context_settings(&Self::default())
            || snapshot.contexts.values().any(|context| names_production(&context.info.name))
    }

    /// A context that cannot be used just now counts as the cluster that it last led to.
    pub(super) fn fingerprint(&self, context: &Context) -> Fingerprint {
        if let Ok(access) = &context.access {
            return Fingerprint::of(access);
        }
        let binding = self.bindings.get(&context.info.id).filter(|binding| !binding.deleted);
        match binding.and_then(|binding| self.clusters.get_key_value(&binding.cluster)) {
            Some((key, record)) => {
                Fingerprint { key: key.clone(), server: record.server.clone(), ca: record.ca.clone() }
            }
            None => Fingerprint::unknown(&context.info.id),
        }
    }

    pub(super) fn is_bound(&self, id: &str, cluster: &Fingerprint) -> bool {
        self.bindings.get(id).is_some_and(|binding| binding.cluster == cluster.key)
    }

    /// Before something is stored for a context. It drops what another cluster has left under that id.
    pub(super) fn bind(&mut self, id: &str, cluster: &Fingerprint) {
        if self.bindings.contains_key(id) && !self.is_bound(id, cluster) {
            self.marks.remove(id);
            self.aliases.remove(id);
        }
        self.rebind(id, cluster);
    }

    fn rebind(&mut self, id: &str, cluster: &Fingerprint) {
        cluster.record_in(&mut self.clusters);
        self.bindings.insert(id.to_owned(), Binding { cluster: cluster.key.clone(), deleted: false });
    }

    /// Makes a context production, if it is not yet. In a cluster that is so by namespaces, it adds its own.
    pub(super) fn add_production(&mut self, info: &ContextInfo, cluster: &Fingerprint) {
        let own = cluster.record_in(&mut self.clusters);
        own.production = Some(match own.production.take() {
            Some(some @ ProductionScope::Namespaces(_)) if !info.namespace.is_empty() => {
                some.union(&ProductionScope::Namespaces(BTreeSet::from([info.namespace.clone()])))
            }
            _ => ProductionScope::Cluster,
        });
    }

    /// Brings the settings up to date with the contexts. A second call changes nothing.
    pub fn reconcile(&mut self, snapshot: &Snapshot) {
        if !self.has_context_settings(snapshot) {
            return;
        }
        let mut in_use = HashSet::new();
        for context in snapshot.contexts.values() {
            let cluster = self.fingerprint(context);
            self.follow_edit(&context.info.id, &cluster);
            self.migrate(&context.info, &cluster);
            self.add_production_by_name(&context.info, &cluster);
            in_use.insert(cluster.key);
        }
        for (id, binding) in &mut self.bindings {
            binding.deleted |= !snapshot.contexts.contains_key(id);
            in_use.insert(binding.cluster.clone());
        }
        self.clusters.retain(|key, record| record.has_lock_settings() || in_use.contains(key));
    }

    /// A context that gets another login or address keeps its mark, its alias and its locks.
    fn follow_edit(&mut self, id: &str, cluster: &Fingerprint) {
        if self.is_bound(id, cluster) {
            return self.rebind(id, cluster);
        }
        let binding = self.bindings.get(id).filter(|binding| !binding.deleted);
        let earlier = binding.and_then(|binding| self.clusters.get(&binding.cluster));
        let Some(earlier) = earlier.filter(|earlier| cluster.is_likely_same_cluster(earlier)).cloned() else { return };
        let record = cluster.record_in(&mut self.clusters);
        record.production = record.production.take().or(earlier.production);
        record.locked = record.locked.or(earlier.locked);
        record.production_names.extend(earlier.production_names);
        self.rebind(id, cluster);
    }

    /// Takes over what was stored by id alone, when red meant production and any other mark did not.
    fn migrate(&mut self, info: &ContextInfo, cluster: &Fingerprint) {
        let id = &info.id;
        let is_locked = self.locks.remove(id) == Some(true);
        if is_locked {
            clusters::set_locked(&mut self.clusters, cluster, true);
        }
        let mark = self.marks.get(id).copied();
        if self.bindings.contains_key(id) || !(is_locked || mark.is_some() || self.aliases.contains_key(id)) {
            return;
        }
        self.rebind(id, cluster);
        let Some(mark) = mark else { return };
        if mark.colour == Some(Colour::Red) {
            self.add_production(info, cluster);
        }
        if names_production(&info.name) {
            cluster.record_in(&mut self.clusters).production_names.insert(id.clone());
        }
    }

    fn add_production_by_name(&mut self, info: &ContextInfo, cluster: &Fingerprint) {
        if !names_production(&info.name) {
            return;
        }
        if cluster.record_in(&mut self.clusters).production_names.insert(info.id.clone()) {
            self.add_production(info, cluster);
        }
        if !self.bindings.contains_key(&info.id) {
            self.rebind(&info.id, cluster);
        }
    }

    /// Moves marks and aliases to the new ids. `old` has the contexts from before the renames.
    pub fn follow_renames(&mut self, renames: &[Rename], old: &Snapshot) {
        // Another instance may have moved them already.
        let is_there = |rename: &&Rename| {
            old.contexts.get(&rename.from).is_some_and(|it| self.is_bound(&rename.from, &self.fingerprint(it)))
        };
        let renames: Vec<_> = renames.iter().filter(is_there).collect();
        move_entries(&mut self.marks, &renames);
        move_entries(&mut self.aliases, &renames);
        move_entries(&mut self.bindings, &renames);
    }
}

/// All are taken out first, since two contexts may swap their names.
fn move_entries<T>(entries: &mut BTreeMap<String, T>, renames: &[&Rename]) {
    let moving: Vec<_> = renames.iter().map(|rename| (&rename.to, entries.remove(&rename.from))).collect();
    for (to, entry) in moving {
        entries.remove(to);
        entries.extend(entry.map(|entry| (to.clone(), entry)));
    }
}
