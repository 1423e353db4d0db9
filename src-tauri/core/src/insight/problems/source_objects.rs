//! The objects of one context and namespace in one round, and which of them belong to which.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use kubetend_client::Kind;
use kubetend_kinds::{custom::RuleSet, reader::ObjectKey, resources::*};

use super::{
    Problems,
    listed_kinds::{self, ListedKind},
    object_state::{Extracted, ObjectState},
    source_reader::SourceReader,
};
use crate::insight::{
    reader::{CacheSnapshot, Memo, all_objects},
    rule_folder::LoadedRules,
};

/// The built-in resources under which the troubles of pods and Jobs are grouped.
const OWNER_RESOURCES: [&str; 5] = [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, JOBS, CRON_JOBS];

/// Identifies an object within one source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId<'a> {
    pub resource: &'a str,
    /// `namespace/name`, or the name alone.
    pub key: &'a str,
}

impl<'a> ObjectId<'a> {
    pub fn object_key(self) -> ObjectKey<'a> {
        let (namespace, name) = self.key.split_once('/').unwrap_or(("", self.key));
        ObjectKey { resource: self.resource, namespace, name }
    }

    pub fn namespace(self) -> &'a str {
        self.object_key().namespace
    }

    pub fn name(self) -> &'a str {
        self.object_key().name
    }
}

/// The kinds whose objects are judged.
#[derive(Default)]
pub struct SourceData {
    /// The key is the resource.
    snapshots: HashMap<String, CacheSnapshot>,
    listed: HashMap<String, Arc<ListedKind>>,
}

impl SourceData {
    pub fn read(source_reader: &mut SourceReader<'_>, rules: &LoadedRules) -> Self {
        let mut data = Self::default();
        // The reader asks for the kinds only once it has a watcher in the context, so the built-in kinds come first.
        for resource in source_reader.judged_resources() {
            data.snapshots.insert(resource.into(), source_reader.snapshot(resource));
        }
        let mut watchers_left = source_reader.custom_watcher_share();
        let SourceReader { reader, source, .. } = source_reader;
        let served = reader.kinds(&source.context).unwrap_or_default();
        let is_in_scope = |kind: &&Kind| is_custom(&kind.resource) && (kind.namespaced || source.namespace.is_none());
        for kind in served.kinds.iter().filter(is_in_scope) {
            let request = all_objects(source, &kind.resource);
            let gets_watcher = kind.watchable && !is_numerous(&kind.resource) && watchers_left > 0;
            watchers_left -= usize::from(gets_watcher);
            // A stopped watcher stays stopped, and its kind is not polled instead.
            if gets_watcher || reader.is_stopped_by_hand(&request) {
                data.snapshots.insert(kind.resource.clone(), reader.watch(request));
            } else {
                data.listed
                    .extend(listed_kinds::read(reader, rules, source, kind).map(|it| (kind.resource.clone(), it)));
            }
        }
        data
    }
}

pub struct SourceObjects<'a> {
    data: &'a SourceData,
    pub states: BTreeMap<ObjectId<'a>, Arc<ObjectState>>,
    /// The objects of custom kinds whose rules name their pods, by namespace.
    custom_owners: HashMap<&'a str, Vec<ObjectId<'a>>>,
}

impl<'a> SourceObjects<'a> {
    pub fn new(
        data: &'a SourceData,
        source_reader: &mut SourceReader<'_>,
        rules: &RuleSet,
        memo: &mut Memo<Extracted>,
    ) -> Self {
        let mut states = BTreeMap::new();
        for (resource, snapshot) in &data.snapshots {
            for entry in snapshot.entries() {
                let Extracted { state, labels } =
                    memo.get_or_compute(entry, |entry| Extracted::of(rules, resource, entry));
                if resource == PODS {
                    source_reader.index_pod(labels, entry);
                }
                states.extend(state.map(|state| (ObjectId { resource, key: entry.key() }, state)));
            }
        }
        for kind in data.listed.values() {
            states.extend(
                kind.states.iter().map(|(key, state)| (ObjectId { resource: &kind.resource, key }, state.clone())),
            );
        }
        let mut custom_owners: HashMap<_, Vec<_>> = HashMap::new();
        for (&id, _) in states.iter().filter(|(_, state)| state.custom_pods.is_some()) {
            custom_owners.entry(id.namespace()).or_default().push(id);
        }
        Self { data, states, custom_owners }
    }

    /// Several namespaces of one context share its nodes, so only the first of them `counts_nodes`.
    pub fn count_into(&self, problems: &mut Problems, counts_nodes: bool) {
        for (resource, snapshot) in
            self.data.snapshots.iter().filter(|(resource, _)| counts_nodes || *resource != NODES)
        {
            let unjudged_count = self.states_of(resource).filter(|(_, state)| state.is_unjudged).count();
            problems.count_objects(resource, snapshot.entries().count(), unjudged_count);
        }
        for kind in self.data.listed.values() {
            problems.count_objects(&kind.resource, kind.object_count, kind.unjudged_count);
            problems.add_listed(&kind.resource, kind.listed_at);
        }
        problems.rule_errors.extend(self.states.values().filter_map(|state| state.rule_error.clone()));
    }

    pub fn states_of(&self, resource: &'a str) -> impl Iterator<Item = (ObjectId<'a>, &ObjectState)> {
        let from_first = self.states.range(ObjectId { resource, key: "" }..);
        from_first.take_while(move |(id, _)| id.resource == resource).map(|(id, state)| (*id, &**state))
    }

    /// Finds an object of a kind that has a cache.
    pub fn find(&self, resource: &'a str, key: &str) -> Option<(ObjectId<'a>, &ObjectState)> {
        let id = ObjectId { resource, key: self.data.snapshots.get(resource)?.get(key)?.key() };
        Some((id, self.states.get(&id)?))
    }

    /// Returns when a polled kind was last listed.
    pub fn listed_at(&self, resource: &str) -> Option<i64> {
        match self.data.snapshots.get(resource) {
            Some(snapshot) => snapshot.listed_at,
            None => self.data.listed.get(resource).map(|kind| kind.listed_at),
        }
    }

    /// Returns the time as of which a kind's objects must be judged.
    pub fn current_at(&self, resource: &str, now: i64) -> i64 {
        let of_cache = self.data.snapshots.get(resource).map(|snapshot| snapshot.current_at(now));
        of_cache.or_else(|| self.listed_at(resource)).unwrap_or(now)
    }

    /// Returns the uid of an object of a kind that has a cache.
    pub fn uid_of(&self, resource: &str, key: &str) -> Option<String> {
        self.data.snapshots.get(resource)?.get(key)?.uid()
    }

    /// Returns the object's owner, if that is among this source's objects.
    pub fn owner_of(&self, id: ObjectId<'a>) -> Option<ObjectId<'a>> {
        self.built_in_owner_of(id).or_else(|| self.custom_owner_of(id))
    }

    fn built_in_owner_of(&self, id: ObjectId<'a>) -> Option<ObjectId<'a>> {
        let owner = self.states[&id].owner.as_ref()?;
        let plural_prefix = format!("{}s.", owner.kind.to_lowercase());
        let resource = OWNER_RESOURCES.into_iter().find(|resource| resource.starts_with(&plural_prefix))?;
        Some(self.find(resource, &format!("{}/{}", id.namespace(), owner.name))?.0)
    }

    fn custom_owner_of(&self, id: ObjectId<'a>) -> Option<ObjectId<'a>> {
        let labels = &self.states[&id].pod_labels;
        let selects_pod =
            |owner: &ObjectId<'a>| self.states[owner].custom_pods.as_ref().is_some_and(|it| it.matches(labels));
        self.custom_owners.get(id.namespace()).filter(|_| id.resource == PODS)?.iter().copied().find(selects_pod)
    }
}
