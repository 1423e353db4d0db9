//! Sums up each context: its version, its capacity, and its nodes and workloads by verdict.

mod verdict_reader;

use std::{collections::HashSet, sync::Arc};

use indexmap::IndexMap;
use kubetend_client::Session;
use kubetend_common::clock::now_ms;
use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    Object,
    builtin::{node::Node, pod::Pod, workload::controller_of},
    compute::{Amounts, Metrics},
    custom::RuleSet,
    health::Verdict,
    parse,
    resources::{NODES, PODS, WORKLOADS},
    summary::{Gauge, Target, Thresholds, Usage, judge},
};
use serde::{Deserialize, Serialize};

use self::verdict_reader::VerdictReader;
use super::{
    problems::SourceReader,
    reader::{CacheSnapshot, ClusterReader, FetchKey, Memo, all_objects, parse_entry},
    usage::metrics_resource,
};
use crate::view::ViewSource;

const VERSION_REFRESH_MS: u64 = 300_000;
const METRICS_REFRESH_MS: u64 = 15_000;

/// One context, in the namespaces that the question names.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ContextOverview {
    /// The context's id.
    pub context: String,
    /// The API server's version, once it has been read.
    pub version: Option<String>,
    /// The CPU and memory of all nodes. Their requests are known only if the question covers all namespaces.
    pub capacity: Vec<Gauge>,
    /// How many nodes are missing from the capacity's `used`, because the metrics API has nothing on them.
    pub nodes_without_metrics: usize,
    /// How many pods have not finished. Null unless all are known.
    pub pods: Option<usize>,
    /// The nodes, Deployments, StatefulSets and DaemonSets. A kind that cannot be read is left out.
    pub kinds: Vec<VerdictCounts>,
}

/// How many objects of one kind have each verdict.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct VerdictCounts {
    /// The resource, as discovery names it.
    pub resource: String,
    /// Worst first. A verdict that no object has is left out.
    pub counts: Vec<(Verdict, usize)>,
}

/// What the answer keeps between rounds.
#[derive(Default)]
pub struct OverviewState {
    pods: Memo<PodState>,
    allocatable: Memo<Amounts>,
    /// The verdicts that depend on neither the time nor other objects.
    settled: Memo<Option<Verdict>>,
    parsed: Memo<Arc<Object>>,
}

#[derive(Clone)]
struct PodState {
    is_unfinished: bool,
    /// What it holds on its node.
    requested: Amounts,
    /// The pod, if it can affect its workload's verdict.
    troubled: Option<Arc<Object>>,
}

impl PodState {
    fn of(entry: &Entry) -> Self {
        let object = Object::parse(PODS, &parse_entry(entry));
        let unfinished = object.as_kind::<Pod>().filter(|pod| !pod.has_finished());
        let scheduled = unfinished.filter(|pod| !pod.spec.node_name.is_empty());
        let has_issue = object.issues().iter().any(|issue| now_ms() < issue.active_until);
        Self {
            is_unfinished: unfinished.is_some(),
            requested: scheduled.map(|pod| pod.spec.requests()).unwrap_or_default(),
            troubled: (has_issue || object.always_needs_diagnosis()).then(|| Arc::new(object)),
        }
    }
}

pub fn answer(
    reader: &mut ClusterReader,
    rules: &RuleSet,
    sources: &[ViewSource],
    state: &mut OverviewState,
) -> Vec<ContextOverview> {
    let mut by_context: IndexMap<&str, Vec<&ViewSource>> = IndexMap::new();
    for source in sources {
        let of_context = by_context.entry(&source.context).or_default();
        if !of_context.contains(&source) {
            of_context.push(source);
        }
    }
    let mut round = Round { reader, rules, state, source_count: sources.len() };
    let overviews = by_context.iter().map(|(context, sources)| round.overview(context, sources)).collect();
    state.pods.evict_unused();
    state.allocatable.evict_unused();
    state.settled.evict_unused();
    state.parsed.evict_unused();
    overviews
}

struct Round<'a> {
    reader: &'a mut ClusterReader,
    rules: &'a RuleSet,
    state: &'a mut OverviewState,
    source_count: usize,
}

/// The pods of one source.
struct Pods {
    is_complete: bool,
    unfinished: usize,
    requested: Amounts,
    troubled: Vec<Arc<Object>>,
}

impl Round<'_> {
    fn overview(&mut self, context: &str, sources: &[&ViewSource]) -> ContextOverview {
        let pods: Vec<_> = sources.iter().map(|source| self.read_pods(source)).collect();
        let whole_cluster = ViewSource::new(context, None);
        let of_all_namespaces = sources.iter().zip(&pods).find(|(source, _)| source.namespace.is_none());
        let requested = of_all_namespaces.filter(|(_, pods)| pods.is_complete).map(|(_, pods)| pods.requested);

        let node_verdicts = self.verdicts(&whole_cluster, NODES, &[]);
        let mut kinds = Vec::from_iter(node_verdicts.map(|verdicts| VerdictCounts::new(NODES, verdicts)));
        for resource in WORKLOADS {
            let of_source = |(source, pods): (&&ViewSource, &Pods)| {
                let verdicts = self.verdicts(source, resource, &pods.troubled)?;
                Some(if pods.is_complete { verdicts } else { vec![Verdict::Unknown; verdicts.len()] })
            };
            // Every source is read, even after one that has no result.
            let by_source: Vec<_> = sources.iter().zip(&pods).map(of_source).collect();
            let by_source: Option<Vec<_>> = by_source.into_iter().collect();
            kinds.extend(by_source.map(|verdicts| VerdictCounts::new(resource, verdicts.concat())));
        }
        let (capacity, nodes_without_metrics) = self.capacity(&whole_cluster, requested.unwrap_or_default());
        ContextOverview {
            context: context.to_owned(),
            version: self.version(context),
            capacity,
            nodes_without_metrics,
            pods: pods.iter().map(|pods| pods.is_complete.then_some(pods.unfinished)).sum(),
            kinds,
        }
    }

    fn snapshot(&mut self, source: &ViewSource, resource: &str) -> CacheSnapshot {
        SourceReader::new(self.reader, source, self.source_count, &mut self.state.parsed).snapshot(resource)
    }

    fn read_pods(&mut self, source: &ViewSource) -> Pods {
        let snapshot = self.snapshot(source, PODS);
        let mut pods =
            Pods { is_complete: snapshot.is_complete, unfinished: 0, requested: Amounts::ZERO, troubled: Vec::new() };
        for entry in snapshot.entries() {
            let pod = self.state.pods.get_or_compute(entry, PodState::of);
            pods.unfinished += usize::from(pod.is_unfinished);
            pods.requested = pods.requested.plus(pod.requested);
            pods.troubled.extend(pod.troubled);
        }
        pods
    }

    /// Returns the verdict of each object, or `None` unless all objects are known.
    fn verdicts(&mut self, source: &ViewSource, resource: &str, troubled_pods: &[Arc<Object>]) -> Option<Vec<Verdict>> {
        let snapshot = Some(self.snapshot(source, resource)).filter(|snapshot| snapshot.is_complete)?;
        let now = snapshot.current_at(now_ms());
        let owner_key =
            |pod: &Arc<Object>| Some(format!("{}/{}", pod.metadata.namespace, controller_of(&pod.metadata)?.name));
        let troubled_owners: HashSet<_> = troubled_pods.iter().filter_map(owner_key).collect();
        let OverviewState { settled, parsed, .. } = self.state;
        let source_reader = SourceReader::new(self.reader, source, self.source_count, parsed);
        let mut reader = VerdictReader { source_reader, troubled_pods };
        let mut verdict_of = |entry: &Entry| {
            let (namespace, name) = entry.namespace_and_name();
            let target = Target::new(&source.context, resource, namespace, name);
            judge(&mut reader, self.rules, &target, &parse_entry(entry), now).map_or(Verdict::Unknown, |it| it.verdict)
        };

        let mut verdicts = Vec::new();
        for entry in snapshot.entries() {
            let cacheable_verdict = |entry: &Entry| {
                let object = Object::parse(resource, &parse_entry(entry));
                let has_no_issue = object.issues().is_empty() && !object.always_needs_diagnosis();
                Some(verdict_of(entry)).filter(|it| has_no_issue && matches!(it, Verdict::Healthy | Verdict::Suspended))
            };
            let has_troubled_pod = troubled_owners.contains(entry.key());
            let known = if has_troubled_pod { None } else { settled.get_or_compute(entry, cacheable_verdict) };
            verdicts.push(known.unwrap_or_else(|| verdict_of(entry)));
        }
        Some(verdicts)
    }

    /// Also returns how many nodes have no metrics.
    fn capacity(&mut self, whole_cluster: &ViewSource, requested: Amounts) -> (Vec<Gauge>, usize) {
        let nodes = self.snapshot(whole_cluster, NODES);
        if !nodes.is_complete {
            return Default::default();
        }
        let allocatable_of = |entry: &Entry| parse::<Node>(&parse_entry(entry)).allocatable();
        let allocatable = nodes.entries().map(|node| self.state.allocatable.get_or_compute(node, allocatable_of));
        let ceiling = allocatable.fold(Amounts::default(), Amounts::plus);
        let metrics = self.node_metrics(whole_cluster);
        let used: Vec<_> = nodes
            .entries()
            .filter_map(|node| metrics.get(node.key()))
            .map(|entry| parse::<Metrics>(&parse_entry(entry)).used())
            .collect();
        let without_metrics = nodes.entries().count() - used.len();
        let usage = Usage { current: used.into_iter().fold(Amounts::default(), Amounts::plus), ..Usage::default() };
        (Thresholds { requested, ceiling, ceiling_label: "allocatable" }.gauges(&usage), without_metrics)
    }

    fn node_metrics(&mut self, whole_cluster: &ViewSource) -> CacheSnapshot {
        let resource = metrics_resource(NODES);
        if !self.reader.is_served(&whole_cluster.context, &resource) {
            return CacheSnapshot::default();
        }
        self.reader.list_periodically(all_objects(whole_cluster, &resource), METRICS_REFRESH_MS)
    }

    fn version(&mut self, context: &str) -> Option<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Version {
            git_version: String,
        }
        let key = FetchKey::new(context, "its version", "").optional();
        let period = key.periodic_version(VERSION_REFRESH_MS);
        let read = |session: Session| async move { session.get_json::<Version>("/version").await };
        self.reader.fetch(key, period, read).map(|version| version.git_version.clone())
    }
}

impl VerdictCounts {
    fn new(resource: &str, mut verdicts: Vec<Verdict>) -> Self {
        verdicts.sort();
        let counts = verdicts.chunk_by(PartialEq::eq).map(|equal| (equal[0], equal.len())).collect();
        Self { resource: resource.to_owned(), counts }
    }
}
