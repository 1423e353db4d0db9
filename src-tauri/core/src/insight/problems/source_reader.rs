//! Reads one context and namespace, within its share of the watchers. What gets no watcher is polled.
//!
//! Unlike a summary, it has one cache for each kind, and answers every query from that.

use std::{collections::HashMap, sync::Arc};

use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    Object, Selector,
    builtin::event::Event,
    reader::{ObjectKey, ObjectList, ObjectReader, Query},
    resources::*,
};

use super::object_state::LabelHashes;
use crate::{
    insight::{
        Target,
        reader::{
            CacheSnapshot, ClusterReader, Memo, all_objects, mentioning, parse_entry, table_rows, warning_events,
        },
    },
    view::ViewSource,
};

/// The sources get equal shares of these. Together they leave room for tables, panes and logs.
const MAX_BUILT_IN_WATCHERS: usize = 250;
const MAX_CUSTOM_WATCHERS: usize = 100;
const RELIST_INTERVAL_MS: u64 = 60_000;

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Namespaced,
    Cluster,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Its objects are judged.
    Judged,
    /// The same, but only if the source covers all namespaces.
    JudgedWithAllNamespaces,
    /// It is read only while a diagnosis asks for it.
    Evidence,
    /// The same, as table rows.
    EvidenceRows,
}

/// The built-in kinds and the network plugins' policies, in the order in which they get watchers.
const KNOWN_KINDS: [(&str, Scope, Purpose); 28] = {
    use Purpose::*;
    use Scope::*;
    [
        (PODS, Namespaced, Judged),
        (DEPLOYMENTS, Namespaced, Judged),
        (NODES, Cluster, Judged),
        (STATEFUL_SETS, Namespaced, Judged),
        (JOBS, Namespaced, Judged),
        (DAEMON_SETS, Namespaced, Judged),
        (SERVICES, Namespaced, Judged),
        (EVENTS, Namespaced, Evidence),
        (CLAIMS, Namespaced, Judged),
        (CRON_JOBS, Namespaced, Judged),
        (INGRESSES, Namespaced, Judged),
        (CONFIG_MAPS, Namespaced, EvidenceRows),
        (SECRETS, Namespaced, EvidenceRows),
        (AUTOSCALERS, Namespaced, Judged),
        (BUDGETS, Namespaced, Judged),
        (NETWORK_POLICIES, Namespaced, Evidence),
        (API_SERVICES, Cluster, JudgedWithAllNamespaces),
        (VALIDATING_WEBHOOKS, Cluster, JudgedWithAllNamespaces),
        (MUTATING_WEBHOOKS, Cluster, JudgedWithAllNamespaces),
        (NAMESPACES, Cluster, JudgedWithAllNamespaces),
        (VOLUMES, Cluster, Evidence),
        (STORAGE_CLASSES, Cluster, EvidenceRows),
        (INGRESS_CLASSES, Cluster, EvidenceRows),
        (PLUGIN_POLICIES[0], Namespaced, Evidence),
        (PLUGIN_POLICIES[1], Namespaced, Evidence),
        (CLUSTER_PLUGIN_POLICIES[0], Cluster, Evidence),
        (CLUSTER_PLUGIN_POLICIES[1], Cluster, Evidence),
        (CLUSTER_PLUGIN_POLICIES[2], Cluster, Evidence),
    ]
};

pub struct SourceReader<'a> {
    pub reader: &'a mut ClusterReader,
    pub source: &'a ViewSource,
    source_count: usize,
    parsed: &'a mut Memo<Arc<Object>>,
    /// The built-in kinds that this round has read.
    snapshots: HashMap<&'static str, CacheSnapshot>,
    /// The key is the namespace.
    pods: HashMap<Box<str>, Vec<(LabelHashes, Arc<Entry>)>>,
    /// The key is the uid of the object that they are about.
    warnings: Option<HashMap<String, Vec<Arc<Object>>>>,
    /// When the oldest list began that was read since [`Self::take_oldest_list`].
    oldest_list: Option<i64>,
}

impl<'a> SourceReader<'a> {
    pub fn new(
        reader: &'a mut ClusterReader,
        source: &'a ViewSource,
        source_count: usize,
        parsed: &'a mut Memo<Arc<Object>>,
    ) -> Self {
        Self {
            reader,
            source,
            source_count,
            parsed,
            snapshots: HashMap::new(),
            pods: HashMap::new(),
            warnings: None,
            oldest_list: None,
        }
    }

    pub fn custom_watcher_share(&self) -> usize {
        MAX_CUSTOM_WATCHERS / self.source_count
    }

    pub fn judged_resources(&self) -> Vec<&'static str> {
        let has_all_namespaces = self.source.namespace.is_none();
        let is_judged =
            |purpose| purpose == Purpose::Judged || (purpose == Purpose::JudgedWithAllNamespaces && has_all_namespaces);
        KNOWN_KINDS.into_iter().filter(|(_, _, purpose)| is_judged(*purpose)).map(|(resource, ..)| resource).collect()
    }

    /// A resource that is not in [`KNOWN_KINDS`] gives an empty, incomplete snapshot.
    pub fn snapshot(&mut self, resource: &str) -> CacheSnapshot {
        let Some(rank) = KNOWN_KINDS.iter().position(|(known, ..)| *known == resource) else {
            return CacheSnapshot::default();
        };
        let (resource, scope, purpose) = KNOWN_KINDS[rank];
        let snapshot = self.snapshots.entry(resource).or_insert_with(|| {
            let whole_cluster = ViewSource::new(&self.source.context, None);
            let source = if scope == Scope::Cluster { &whole_cluster } else { self.source };
            let request = match purpose {
                _ if resource == EVENTS => warning_events(source),
                Purpose::EvidenceRows => table_rows(source, resource),
                _ => all_objects(source, resource),
            };
            if rank < MAX_BUILT_IN_WATCHERS / self.source_count {
                self.reader.watch(request)
            } else {
                self.reader.list_periodically(request, RELIST_INTERVAL_MS)
            }
        });
        self.oldest_list = self.oldest_list.into_iter().chain(snapshot.listed_at).min();
        snapshot.clone()
    }

    /// Returns when the oldest list began that was read since the last call. `None` means that all was watched.
    pub fn take_oldest_list(&mut self) -> Option<i64> {
        self.oldest_list.take()
    }

    /// Returns each built-in kind that was listed, with the time of its list.
    pub fn listed_kinds(&self) -> impl Iterator<Item = (&str, i64)> {
        self.snapshots.iter().filter_map(|(resource, snapshot)| Some((*resource, snapshot.listed_at?)))
    }

    /// Looks only at the built-in kinds that this round has read.
    pub fn uid_of(&self, target: &Target) -> Option<String> {
        self.snapshots.get(target.resource.as_str())?.get(&target.key())?.uid()
    }

    /// Lets queries find the pod by its labels, without parsing the others.
    pub fn index_pod(&mut self, labels: LabelHashes, entry: &Arc<Entry>) {
        let (namespace, _) = entry.namespace_and_name();
        match self.pods.get_mut(namespace) {
            Some(pods) => pods.push((labels, entry.clone())),
            None => drop(self.pods.insert(namespace.into(), vec![(labels, entry.clone())])),
        }
    }

    fn parse(&mut self, resource: &str, entry: &Arc<Entry>) -> Arc<Object> {
        self.parsed.get_or_compute(entry, |entry| Arc::new(Object::parse(resource, &parse_entry(entry))))
    }

    /// Returns whether the source's caches can have the objects of this namespace.
    fn covers(&self, namespace: &str) -> bool {
        namespace.is_empty() || self.source.namespace.as_ref().is_none_or(|own| own == namespace)
    }
}

impl ObjectReader for SourceReader<'_> {
    fn list(&mut self, query: Query<'_>) -> ObjectList {
        if let Some(empty) = self.reader.empty_list_if_not_served(&self.source.context, &query) {
            return empty;
        }
        let namespace = query.namespace.unwrap_or_default();
        let snapshot = self.snapshot(query.resource);
        let limit = query.limit.unwrap_or(usize::MAX);
        let entries: Vec<_> = match &query.label_selector {
            Some(Selector::Labels(labels)) if query.resource == PODS => {
                let wanted = LabelHashes::of(labels);
                let pods = self.pods.get(namespace).into_iter().flatten();
                pods.filter(|(labels, _)| labels.has_all(&wanted)).map(|(_, entry)| entry.clone()).take(limit).collect()
            }
            _ => snapshot.entries_in(query.namespace).filter(mentioning(query.mentioning)).cloned().collect(),
        };
        let objects = entries.iter().map(|entry| self.parse(query.resource, entry));
        let is_selected =
            |object: &Arc<Object>| query.label_selector.as_ref().is_none_or(|it| it.matches(&object.metadata.labels));
        let objects = objects.filter(is_selected).take(limit).collect();
        ObjectList { objects, is_complete: snapshot.is_complete && self.covers(namespace) }
    }

    fn get(&mut self, key: ObjectKey<'_>) -> Option<Arc<Object>> {
        let snapshot = self.snapshot(key.resource);
        Some(self.parse(key.resource, snapshot.get(&key.cache_key())?))
    }

    fn is_known_missing(&mut self, key: ObjectKey<'_>) -> bool {
        self.covers(key.namespace) && self.snapshot(key.resource).is_known_missing(&key.cache_key())
    }

    fn warnings(&mut self, object: &Object) -> Vec<Arc<Object>> {
        let snapshot = self.snapshot(EVENTS);
        if self.warnings.is_none() {
            let mut by_uid: HashMap<_, Vec<_>> = HashMap::new();
            for entry in snapshot.entries() {
                let event = self.parse(EVENTS, entry);
                let uid = event.as_kind::<Event>().and_then(|event| event.involved_object().uid.clone());
                by_uid.entry(uid.unwrap_or_default()).or_default().push(event);
            }
            self.warnings = Some(by_uid);
        }
        self.warnings.as_ref().and_then(|by_uid| by_uid.get(&object.metadata.uid)).cloned().unwrap_or_default()
    }
}
