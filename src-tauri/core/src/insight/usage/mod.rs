//! CPU and memory: what pods and nodes use, against their requests, limits and allocatable amounts.

mod amounts;
mod columns;

use std::collections::VecDeque;

use kubetend_kinds::object::time;
use serde::Serialize;

use self::amounts::{ComputeResource, measured_usage};
pub use self::{
    amounts::{Amounts, node_allocatable, pod_limits, pod_requests, total_requests},
    columns::joiner,
};
use super::{
    Target,
    reader::{ClusterReader, parse_entry, single_object},
};

const MAX_SAMPLES: usize = 90;
const NO_METRICS: &str = "The cluster has no metrics API, so what is in use is not known";
/// The field selector for the pods that hold a share of their node.
pub const UNFINISHED_PODS: &str = "status.phase!=Succeeded,status.phase!=Failed";

/// CPU or memory of one pod or node.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Gauge {
    /// `CPU` or `Memory`.
    pub name: String,
    /// The figures as text, such as `5m in use · 100m requested`.
    pub text: String,
    /// What was in use at each reading since the summary was opened, oldest first.
    pub samples: Vec<f64>,
    /// The limit, or else the request, in the same unit.
    pub ceiling: Option<f64>,
}

/// One reading of the metrics API.
#[derive(Clone, Copy, PartialEq)]
pub struct Sample {
    measured_at: Option<i64>,
    used: Amounts,
}

/// The oldest sample comes first.
pub type Samples = VecDeque<Sample>;

/// What the usage of a pod or a node is compared with.
pub struct Thresholds {
    pub requested: Amounts,
    /// A pod's limits, or a node's allocatable amounts.
    pub ceiling: Amounts,
    /// The word that follows the ceiling in a gauge's text.
    pub ceiling_label: &'static str,
}

/// Adds the latest reading of a pod or a node to `samples`, and returns the gauges that have a figure to show.
pub fn gauges(
    reader: &mut ClusterReader,
    target: &Target,
    thresholds: &Thresholds,
    samples: &mut Samples,
) -> Vec<Gauge> {
    let latest = latest_sample(reader, target);
    if let Some(latest) = latest
        && samples.back() != Some(&latest)
    {
        samples.push_back(latest);
    }
    samples.drain(..samples.len().saturating_sub(MAX_SAMPLES));
    let used = latest.map(|sample| sample.used).unwrap_or_default();
    let gauges = ComputeResource::ALL.map(|resource| gauge(resource, used, thresholds, samples));
    gauges.into_iter().filter(|gauge| !gauge.text.is_empty()).collect()
}

fn latest_sample(reader: &mut ClusterReader, target: &Target) -> Option<Sample> {
    let metrics_target = target.sibling(&metrics_resource(&target.resource), &target.name);
    let snapshot = reader.watch_if_served(single_object(&metrics_target));
    if !snapshot.is_complete {
        return None;
    }
    let metrics = parse_entry(snapshot.get(&target.key())?);
    Some(Sample { measured_at: time(&metrics["timestamp"]), used: measured_usage(&metrics) })
}

fn gauge(resource: ComputeResource, used: Amounts, thresholds: &Thresholds, samples: &Samples) -> Gauge {
    let requested = thresholds.requested.get(resource);
    let ceiling = thresholds.ceiling.get(resource);
    let figures = [(used.get(resource), "in use"), (requested, "requested"), (ceiling, thresholds.ceiling_label)];
    let figures =
        figures.into_iter().filter_map(|(amount, label)| Some(format!("{} {label}", resource.format(amount?))));
    Gauge {
        name: resource.title().into(),
        text: figures.collect::<Vec<_>>().join(" · "),
        samples: samples.iter().filter_map(|sample| sample.used.get(resource)).collect(),
        ceiling: ceiling.or(requested),
    }
}

fn metrics_resource(resource: &str) -> String {
    format!("{resource}.metrics.k8s.io")
}

/// Says why a context has no metrics for a resource. Returns `None` if it has them, or while that is not known yet.
pub fn missing_metrics_reason(reader: &mut ClusterReader, context: &str, resource: &str) -> Option<String> {
    let kinds = reader.kinds(context)?;
    if kinds.broken_groups.iter().any(|group| group == "metrics.k8s.io") {
        return Some("The metrics API is not answering, so what is in use is not known".into());
    }
    kinds.find(&metrics_resource(resource)).is_none().then(|| NO_METRICS.into())
}
