//! Finds what is wrong across kinds, and groups it by cause under the workload that it belongs to.

mod grouping;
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
};
use crate::view::ViewSource;

const BUILT_IN_RESOURCES: [&str; 11] =
    [PODS, DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, JOBS, CRON_JOBS, NODES, CLAIMS, AUTOSCALERS, SERVICES, INGRESSES];
/// How many watchers custom kinds may take. The sources get equal shares.
const MAX_CUSTOM_WATCHERS: usize = 100;
const MAX_GROUPS: usize = 500;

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
    /// The custom kinds that have objects, none of which reports its health.
    pub unjudged: Vec<String>,
    /// The custom kinds that were not checked, because they would take too many watchers.
    pub skipped: Vec<String>,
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
    /// Whether a round has ended with nothing left to load.
    has_loaded: bool,
}

pub fn answer(reader: &mut ClusterReader, sources: &[ViewSource], state: &mut ProblemsState) -> Problems {
    let changed_at = state.has_loaded.then(now_ms);
    let mut problems = Problems { groups: Vec::new(), total: 0, checked: 0, unjudged: Vec::new(), skipped: Vec::new() };
    let mut groups = TroubleGroups::new();
    let mut seen_requests = HashSet::new();
    for source in sources {
        let mut requests = requests_for(reader, source, MAX_CUSTOM_WATCHERS / sources.len(), &mut problems.skipped);
        // Several namespaces of one context share its nodes, which must be checked only once.
        requests.retain(|request| seen_requests.insert(request.clone()));
        let snapshots: HashMap<_, _> =
            requests.into_iter().map(|request| (request.resource.clone(), reader.watch(request))).collect();

        let mut objects = SourceObjects { source, snapshots: &snapshots, states: BTreeMap::new(), now: now_ms() };
        for (resource, snapshot) in &snapshots {
            let states = snapshot.entries().filter_map(|entry| {
                let extract = |entry: &_| ObjectState::extract(resource, entry, changed_at);
                let object_state = state.object_states.get_or_compute(entry, extract)?;
                Some((ObjectId { resource, key: entry.key() }, object_state))
            });
            let states: Vec<_> = states.collect();
            let is_custom = !BUILT_IN_RESOURCES.contains(&resource.as_str());
            if is_custom && !states.is_empty() && states.iter().all(|(_, object)| !object.reports_health) {
                problems.unjudged.push(resource.clone());
            }
            problems.checked += snapshot.entries().count();
            objects.states.extend(states);
        }
        objects.add_troubles(reader, &mut groups);
    }
    state.object_states.evict_unused();
    state.has_loaded |= !reader.is_loading();

    for resources in [&mut problems.unjudged, &mut problems.skipped] {
        resources.sort();
        resources.dedup();
    }
    problems.groups = sort_worst_first(groups);
    problems.total = problems.groups.len();
    problems.groups.truncate(MAX_GROUPS);
    problems
}

/// Returns what to watch in one source. The custom kinds beyond `max_custom` are added to `skipped` instead.
fn requests_for(
    reader: &mut ClusterReader,
    source: &ViewSource,
    max_custom: usize,
    skipped: &mut Vec<String>,
) -> Vec<WatchRequest> {
    let mut requests = Vec::from(BUILT_IN_RESOURCES.map(|resource| match resource {
        NODES => WatchRequest::new(&source.context, resource),
        _ => all_objects(source, resource),
    }));
    let kinds = reader.kinds(&source.context).unwrap_or_default();
    let is_in_scope = |kind: &Kind| kind.namespaced || source.namespace.is_none();
    let custom_kinds = kinds.kinds.iter().filter(|kind| is_checked_custom_kind(kind) && is_in_scope(kind));
    for (index, kind) in custom_kinds.enumerate() {
        if index < max_custom {
            requests.push(all_objects(source, &kind.resource));
        } else {
            skipped.push(kind.resource.clone());
        }
    }
    requests
}

fn is_checked_custom_kind(kind: &Kind) -> bool {
    let is_add_on = ["gateway.", "snapshot."].iter().any(|prefix| kind.group.starts_with(prefix));
    let is_built_in = !kind.group.contains('.') || (kind.group.ends_with(".k8s.io") && !is_add_on);
    // These kinds have one object for each pod or each scan, and none of them has conditions.
    let is_bulk_record = ["Report", "Endpoint", "Identity"].iter().any(|suffix| kind.kind.ends_with(suffix));
    kind.watchable && !is_built_in && !is_bulk_record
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
