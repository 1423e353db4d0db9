//! The CPU and memory columns that a view joins to a table of pods or nodes.

use std::{collections::HashMap, sync::Arc};

use kubetend_common::WatchRequest;
use kubetend_connections::watch::{Column, Entry};
use kubetend_kinds::{
    Object,
    builtin::{
        node::Node,
        pod::{PodSpec, UNFINISHED_PODS},
    },
    compute::{Amounts, ComputeResource, Metrics},
    health::Tone,
    parse,
    resources::{NODES, PODS},
};

use super::{metrics_resource, missing_metrics_reason};
use crate::{
    insight::{
        column_reader::ColumnReader,
        reader::{CacheSnapshot, ClusterReader, Memo, all_objects, parse_entry},
    },
    view::{Join, ViewSource},
};

/// The figures of one table row. A pod, a node and a metrics object each supply some of the fields.
#[derive(Clone, Default)]
struct RowUsage {
    used: Amounts,
    requested: Amounts,
    /// A pod's limits, or a node's allocatable amounts.
    ceiling: Amounts,
    /// The node that a pod runs on.
    node_name: Option<Arc<str>>,
    /// What the Node object adds to the tone of its row. The server's columns cannot show that a node is healthy.
    node_tone: Option<Tone>,
}

impl RowUsage {
    fn from_pod(entry: &Entry) -> Self {
        let spec: PodSpec = parse(&parse_entry(entry)["spec"]);
        let node_name = Some(spec.node_name.as_str().into());
        Self { requested: spec.requests(), ceiling: spec.limits(), node_name, ..Self::default() }
    }

    fn from_node(entry: &Entry) -> Self {
        let node = Object::parse(NODES, &parse_entry(entry));
        let ceiling = node.as_kind().map(Node::allocatable).unwrap_or_default();
        let node_tone = match node.issues().first() {
            Some(issue) => Some(issue.tone),
            None => node.reported.true_condition("Ready").map(|_| Tone::Good),
        };
        Self { ceiling, node_tone, ..Self::default() }
    }

    fn from_metrics(entry: &Entry) -> Self {
        Self { used: parse::<Metrics>(&parse_entry(entry)).used(), ..Self::default() }
    }
}

pub struct UsageColumns {
    reader: ColumnReader,
    /// `pods` or `nodes`.
    resource: &'static str,
    source: ViewSource,
    memo: Memo<RowUsage>,
    rows: HashMap<Box<str>, RowUsage>,
    has_metrics: bool,
}

impl UsageColumns {
    /// `resource` must be pods or nodes.
    pub fn new(reader: ClusterReader, resource: &str, source: &ViewSource) -> Self {
        Self {
            reader: ColumnReader::new(reader),
            resource: if resource == PODS { PODS } else { NODES },
            source: source.clone(),
            memo: Memo::default(),
            rows: HashMap::new(),
            has_metrics: false,
        }
    }

    fn add_pods(&mut self, pods: &CacheSnapshot) {
        let rows = pods.entries().map(|pod| (pod.key().into(), self.memo.get_or_compute(pod, RowUsage::from_pod)));
        self.rows.extend(rows);
    }

    /// Adds each node with the sum of its pods' requests. That sum stays unknown unless all pods are known.
    fn add_nodes(&mut self, nodes: &CacheSnapshot) {
        let pods =
            self.reader.cluster.watch(WatchRequest::new(&self.source.context, PODS).field_selector(UNFINISHED_PODS));
        let requested = if pods.is_complete { Amounts::ZERO } else { Amounts::default() };
        for node in nodes.entries() {
            let usage = self.memo.get_or_compute(node, RowUsage::from_node);
            self.rows.insert(node.key().into(), RowUsage { requested, ..usage });
        }
        for pod in pods.entries() {
            let pod = self.memo.get_or_compute(pod, RowUsage::from_pod);
            if pods.is_complete
                && let Some(node) = pod.node_name.and_then(|name| self.rows.get_mut(&*name))
            {
                node.requested = node.requested.plus(pod.requested);
            }
        }
    }

    fn add_metrics(&mut self, metrics: &CacheSnapshot) {
        // A reading that is no longer being updated is not shown.
        if !metrics.is_complete {
            return;
        }
        for entry in metrics.entries() {
            let used = self.memo.get_or_compute(entry, RowUsage::from_metrics).used;
            self.rows.entry(entry.key().into()).or_default().used = used;
        }
    }
}

impl Join for UsageColumns {
    fn advance(&mut self) -> bool {
        if !self.reader.begin_round() {
            return false;
        }
        let metrics_resource = metrics_resource(self.resource);
        let objects = self.reader.cluster.watch(all_objects(&self.source, self.resource));
        let metrics = self.reader.cluster.watch_if_served(all_objects(&self.source, &metrics_resource));
        self.rows.clear();
        if self.resource == PODS {
            self.add_pods(&objects);
        } else {
            self.add_nodes(&objects);
        }
        self.add_metrics(&metrics);
        self.memo.evict_unused();

        self.has_metrics = self.reader.cluster.is_served(&self.source.context, &metrics_resource);
        let missing_metrics = missing_metrics_reason(&mut self.reader.cluster, &self.source.context, self.resource);
        self.reader.end_round(missing_metrics);
        true
    }

    fn columns(&self) -> Vec<Column> {
        let names = match (self.resource, self.has_metrics) {
            (PODS, true) => vec!["CPU", "CPU/Request", "CPU/Limit", "Memory", "Mem/Request", "Mem/Limit"],
            (PODS, false) => vec!["CPU request", "CPU limit", "Mem request", "Mem limit"],
            (_, true) => vec!["CPU", "CPU used", "CPU requested", "Memory", "Mem used", "Mem requested"],
            (_, false) => vec!["CPU requested", "Mem requested"],
        };
        names.into_iter().map(|name| Column::new(name, "string", 0).with_id(format!("@usage:{name}"))).collect()
    }

    fn cells(&self, key: &str) -> (Vec<String>, Tone) {
        let row = self.rows.get(key).cloned().unwrap_or_default();
        let cells = ComputeResource::ALL.into_iter().flat_map(|resource| {
            let used = row.used.get(resource);
            let requested = row.requested.get(resource);
            let ceiling = row.ceiling.get(resource);
            let format = |amount: Option<f64>| amount.map(|amount| resource.format(amount)).unwrap_or_default();
            match (self.resource, self.has_metrics) {
                (PODS, true) => vec![format(used), percentage(used, requested), percentage(used, ceiling)],
                (PODS, false) => vec![format(requested), format(ceiling)],
                (_, true) => vec![format(used), percentage(used, ceiling), percentage(requested, ceiling)],
                (_, false) => vec![percentage(requested, ceiling)],
            }
        });
        (cells.collect(), row.node_tone.unwrap_or(Tone::Plain))
    }

    fn note(&self) -> Option<String> {
        self.reader.note.clone()
    }

    fn has_stopped(&self) -> bool {
        self.reader.has_stopped
    }

    fn resume(&mut self) {
        self.reader.resume();
    }
}

fn percentage(part: Option<f64>, whole: Option<f64>) -> String {
    match (part, whole) {
        (Some(part), Some(whole)) if whole > 0.0 => format!("{}%", (part / whole * 100.0 + 1e-9).floor()),
        _ => String::new(),
    }
}
