//! What is wrong across kinds, by cause, under the workload that it belongs to.

mod digest;
mod place;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use serde::Serialize;

use self::{
    digest::{Digest, digest},
    place::Place,
};
use super::{
    Target,
    lens::{Lens, Memo, all},
    references::{AUTOSCALERS, CLAIMS, INGRESSES},
};
use crate::{changes::WORKLOADS, cluster::Kind, model::WatchRequest, util::now_ms, view::ViewSource, watch::Tone};

const KINDS: [&str; 11] = [
    "pods",
    WORKLOADS[0],
    WORKLOADS[1],
    WORKLOADS[2],
    "jobs.batch",
    "cronjobs.batch",
    "nodes",
    CLAIMS,
    AUTOSCALERS,
    "services",
    INGRESSES,
];
/// How many watchers custom kinds may take, in all.
const CUSTOM_WATCHERS: usize = 100;
const MAX_GROUPS: usize = 500;

/// What is wrong.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Problems {
    /// Worst first, 500 at most.
    pub groups: Vec<TroubleGroup>,
    /// How many there are in all.
    pub total: usize,
    /// How many objects were looked at.
    pub checked: usize,
    /// The custom kinds that have objects, none of which says how it is doing.
    pub unjudged: Vec<String>,
    /// The custom kinds that were not looked at, for being too many.
    pub skipped: Vec<String>,
}

/// An object, with what is wrong with it and with its pods.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TroubleGroup {
    /// The object.
    pub target: Target,
    /// `Deployment`.
    pub kind: String,
    /// That of its worst trouble.
    pub tone: Tone,
    /// For a workload, how many pods are ready, and how many are wanted.
    pub readiness: Option<(u64, u64)>,
    /// Worst first.
    pub troubles: Vec<Trouble>,
}

/// One cause.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Trouble {
    /// `bad` or `warning`.
    pub tone: Tone,
    /// Follows a name: `was OOMKilled at its 256Mi limit`.
    pub cause: String,
    /// In the cluster's own words, or `""`.
    pub detail: String,
    /// The first few pods that have it. With none, it is the object's own.
    pub pods: Vec<String>,
    /// How many pods have it.
    pub count: usize,
}

#[derive(Default)]
pub struct Memory {
    digests: Memo<Option<Arc<Digest>>>,
    has_loaded: bool,
}

fn is_custom(kind: &Kind) -> bool {
    let is_kubernetes =
        kind.group.ends_with(".k8s.io") && !["gateway.", "snapshot."].iter().any(|it| kind.group.starts_with(it));
    // There is one of these for each pod or each scan, and none has conditions.
    let is_a_record = ["Report", "Endpoint", "Identity"].iter().any(|it| kind.kind.ends_with(it));
    kind.group.contains('.') && kind.watchable && !is_kubernetes && !is_a_record
}

pub fn answer(lens: &mut Lens, sources: &[ViewSource], memory: &mut Memory) -> Problems {
    let (memo, changed_at) = (&mut memory.digests, memory.has_loaded.then(now_ms));
    let mut problems = Problems { groups: Vec::new(), total: 0, checked: 0, unjudged: Vec::new(), skipped: Vec::new() };
    let (mut groups, mut seen) = (BTreeMap::new(), HashSet::new());
    for source in sources {
        let mut sights: Vec<_> = KINDS
            .map(|it| {
                (it.to_owned(), if it == "nodes" { WatchRequest::new(&source.context, it) } else { all(source, it) })
            })
            .into();
        let kinds = lens.kinds(&source.context).unwrap_or_default();
        let custom =
            kinds.kinds.iter().filter(|kind| is_custom(kind) && (kind.namespaced || source.namespace.is_none()));
        for (index, kind) in custom.enumerate() {
            match index < CUSTOM_WATCHERS / sources.len() {
                true => sights.push((kind.resource.clone(), all(source, &kind.resource))),
                false => problems.skipped.push(kind.resource.clone()),
            }
        }
        // Several namespaces of one context share its nodes.
        sights.retain(|(_, request)| seen.insert(request.clone()));
        let sights: HashMap<_, _> =
            sights.into_iter().map(|(resource, request)| (resource, lens.see(request))).collect();
        let mut place = Place { source, sights: &sights, digests: BTreeMap::new(), groups: &mut groups, now: now_ms() };
        for (resource, sight) in &sights {
            let digests = sight.entries().filter_map(|entry| {
                Some(((resource.as_str(), entry.key()), memo.of(entry, |entry| digest(resource, entry, changed_at))?))
            });
            let digests: Vec<_> = digests.collect();
            if !KINDS.contains(&resource.as_str()) && !digests.is_empty() && digests.iter().all(|(_, it)| !it.is_judged)
            {
                problems.unjudged.push(resource.clone());
            }
            problems.checked += sight.entries().count();
            place.digests.extend(digests);
        }
        place.judge(lens);
    }
    memo.sweep();
    memory.has_loaded |= !lens.is_loading();
    for list in [&mut problems.unjudged, &mut problems.skipped] {
        list.sort();
        list.dedup();
    }
    problems.groups = groups.into_values().map(finished).collect();
    // What serves nothing comes before what is only short of pods.
    let is_down =
        |it: &TroubleGroup| it.kind == "Node" || it.readiness.is_some_and(|(ready, wanted)| ready == 0 && wanted > 0);
    problems.groups.sort_by_key(|it| (it.tone != Tone::Bad, !is_down(it), it.readiness.is_none()));
    problems.total = problems.groups.len();
    problems.groups.truncate(MAX_GROUPS);
    problems
}

fn finished(mut group: TroubleGroup) -> TroubleGroup {
    group.troubles.sort_by_key(|it| (it.tone != Tone::Bad, it.count == 0, Reverse(it.count)));
    group.tone = group.troubles.iter().map(|it| it.tone).max().unwrap_or(Tone::Warning);
    group
}
