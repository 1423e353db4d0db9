//! Finds what is wrong across kinds, and groups it by cause under the workload that it belongs to.

mod grouping;
mod listed_kinds;
mod object_state;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use kubetend_client::Kind;
use kubetend_common::{WatchRequest, clock::now_ms};
use kubetend_kinds::{health::Tone, resources::*};
use serde::Serialize;

use self::{
    grouping::{ObjectId, SourceObjects, TroubleGroups},
    object_state::ObjectState,
};
use super::{
    Target,
    reader::{ClusterReader, Memo, all_objects},
    rule_folder::LoadedRules,
};
use crate::view::ViewSource;

const NAMESPACED_RESOURCES: [&str; 10] =
    [PODS, DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, JOBS, CRON_JOBS, CLAIMS, AUTOSCALERS, SERVICES, INGRESSES];
/// How many watchers custom kinds may take. The sources get equal shares, and their other kinds are listed.
const MAX_CUSTOM_WATCHERS: usize = 100;
const MAX_GROUPS: usize = 500;
const MAX_RULE_ERRORS: usize = 20;

/// The problems that were found in the sources.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Problems {
    /// Worst first, 500 at most.
    pub groups: Vec<TroubleGroup>,
    /// How many there are in all.
    pub total: usize,
    /// How many objects were looked at.
    pub checked: usize,
    /// The custom kinds that have an object whose health is unknown.
    pub unjudged: Vec<String>,
    /// The custom kinds that are not watched, but listed every five minutes.
    pub listed: Vec<String>,
    /// When the oldest of those lists was read, in milliseconds since the epoch.
    pub listed_at: Option<i64>,
    /// The health rules that cannot be read or applied, 20 at most. Each error names its file.
    pub rule_errors: Vec<String>,
}

/// An object, with what is wrong with it and with its pods.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TroubleGroup {
    /// The object.
    pub target: Target,
    /// The object's kind, such as `Deployment`.
    pub kind: String,
    /// The tone of its worst trouble.
    pub tone: Tone,
    /// For a workload, how many pods are ready, and how many are wanted.
    pub readiness: Option<(u64, u64)>,
    /// Worst first.
    pub troubles: Vec<Trouble>,
}

/// One cause of trouble, with the pods that it affects.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Trouble {
    /// `bad` or `warning`.
    pub tone: Tone,
    /// A phrase that follows a name, such as `was OOMKilled at its 256Mi limit`.
    pub cause: String,
    /// The cluster's own message, or `""`.
    pub detail: String,
    /// The names of the first few affected pods. If it is empty, the trouble is with the object itself.
    pub pods: Vec<String>,
    /// How many pods are affected.
    pub count: usize,
}

/// What the answer keeps between rounds.
#[derive(Default)]
pub struct ProblemsState {
    object_states: Memo<Option<Arc<ObjectState>>>,
    /// The version of the rules that `object_states` was computed with.
    rules_version: u64,
    /// Whether a round has ended with nothing left to load.
    has_loaded: bool,
}

pub fn answer(
    reader: &mut ClusterReader,
    rules: &LoadedRules,
    sources: &[ViewSource],
    state: &mut ProblemsState,
) -> Problems {
    if state.rules_version != rules.version {
        state.rules_version = rules.version;
        state.object_states = Memo::default();
    }
    let changed_at = state.has_loaded.then(now_ms);
    let mut problems = Problems::new(rules.set.errors.clone());
    let mut groups = TroubleGroups::new();
    let mut seen_requests = HashSet::new();
    for source in sources {
        let mut snapshots = HashMap::new();
        let mut watch = |reader: &mut ClusterReader, request: WatchRequest| {
            // Several namespaces of one context share its nodes, which must be checked only once.
            if seen_requests.insert(request.clone()) {
                snapshots.insert(request.resource.clone(), reader.watch(request));
            }
        };
        // The reader asks for the kinds only once it has a watcher in the context, so the built-in kinds come first.
        for request in built_in_requests(source) {
            watch(reader, request);
        }
        let kinds = reader.kinds(&source.context).unwrap_or_default();
        let custom_kinds = CustomKinds::of(&kinds.kinds, source, MAX_CUSTOM_WATCHERS / sources.len());
        for kind in custom_kinds.watched {
            watch(reader, all_objects(source, &kind.resource));
        }
        let listed: Vec<_> =
            custom_kinds.listed.iter().filter_map(|kind| listed_kinds::read(reader, rules, source, kind)).collect();

        let mut objects = SourceObjects { source, snapshots: &snapshots, states: BTreeMap::new(), now: now_ms() };
        for (resource, snapshot) in &snapshots {
            let states = snapshot.entries().filter_map(|entry| {
                let extract = |entry: &_| ObjectState::extract(&rules.set, resource, entry, changed_at);
                let object_state = state.object_states.get_or_compute(entry, extract)?;
                Some((ObjectId { resource, key: entry.key() }, object_state))
            });
            let states: Vec<_> = states.collect();
            let unjudged_count = states.iter().filter(|(_, object)| object.is_unjudged).count();
            problems.count_objects(resource, snapshot.entries().count(), unjudged_count);
            objects.states.extend(states);
        }
        for kind in &listed {
            let resource = &kind.resource;
            problems.count_objects(resource, kind.object_count, kind.unjudged_count);
            problems.listed.push(resource.clone());
            problems.listed_at = Some(kind.listed_at.min(problems.listed_at.unwrap_or(i64::MAX)));
            objects.states.extend(kind.states.iter().map(|(key, state)| (ObjectId { resource, key }, state.clone())));
        }
        problems.rule_errors.extend(objects.states.values().filter_map(|object| object.rule_error.clone()));
        objects.add_troubles(reader, &mut groups);
    }
    state.object_states.evict_unused();
    state.has_loaded |= !reader.is_loading();

    for texts in [&mut problems.unjudged, &mut problems.listed, &mut problems.rule_errors] {
        texts.sort();
        texts.dedup();
    }
    problems.rule_errors.truncate(MAX_RULE_ERRORS);
    problems.groups = sort_worst_first(groups);
    problems.total = problems.groups.len();
    problems.groups.truncate(MAX_GROUPS);
    problems
}

impl Problems {
    fn new(rule_errors: Vec<String>) -> Self {
        Self {
            groups: Vec::new(),
            total: 0,
            checked: 0,
            unjudged: Vec::new(),
            listed: Vec::new(),
            listed_at: None,
            rule_errors,
        }
    }

    fn count_objects(&mut self, resource: &str, object_count: usize, unjudged_count: usize) {
        self.checked += object_count;
        if unjudged_count > 0 {
            self.unjudged.push(resource.to_owned());
        }
    }
}

fn built_in_requests(source: &ViewSource) -> Vec<WatchRequest> {
    let mut requests = Vec::from(NAMESPACED_RESOURCES.map(|resource| all_objects(source, resource)));
    requests.push(WatchRequest::new(&source.context, NODES));
    if source.namespace.is_none() {
        requests.push(all_objects(source, NAMESPACES));
    }
    requests
}

/// The custom kinds of one source, by how they are read.
#[derive(Default)]
struct CustomKinds<'a> {
    watched: Vec<&'a Kind>,
    listed: Vec<&'a Kind>,
}

impl<'a> CustomKinds<'a> {
    fn of(kinds: &'a [Kind], source: &ViewSource, max_watched: usize) -> Self {
        let mut custom = Self::default();
        let is_in_scope = |kind: &&Kind| kind.namespaced || source.namespace.is_none();
        for kind in kinds.iter().filter(|kind| is_custom(&kind.resource)).filter(is_in_scope) {
            // These kinds usually have an object for each pod or each scan, which is too much to keep in a cache.
            let is_numerous = ["Report", "Endpoint", "Identity"].iter().any(|suffix| kind.kind.ends_with(suffix));
            if kind.watchable && !is_numerous && custom.watched.len() < max_watched {
                custom.watched.push(kind);
            } else {
                custom.listed.push(kind);
            }
        }
        custom
    }
}

/// Sorts the groups, and the troubles in each. Each group takes the tone of its worst trouble.
fn sort_worst_first(groups: TroubleGroups) -> Vec<TroubleGroup> {
    let mut groups: Vec<_> = groups.into_values().collect();
    for group in &mut groups {
        group.troubles.sort_by_key(|trouble| (trouble.tone != Tone::Bad, trouble.count == 0, Reverse(trouble.count)));
        group.tone = group.troubles.iter().map(|trouble| trouble.tone).max().unwrap_or(Tone::Warning);
    }
    groups.sort_by_key(|group| {
        // An object that serves nothing comes before one that is only short of pods.
        let is_down = group.kind == "Node" || group.readiness.is_some_and(|(ready, desired)| ready == 0 && desired > 0);
        let is_workload = group.readiness.is_some();
        (group.tone != Tone::Bad, !is_down, !is_workload)
    });
    groups
}
