//! Reads what pods and nodes use from the metrics API.

mod columns;

use std::collections::VecDeque;

use kubetend_kinds::{
    compute::{Amounts, Metrics},
    parse,
    summary::{Target, Usage},
};

pub use self::columns::UsageColumns;
use super::reader::{ClusterReader, parse_entry, single_object};

const MAX_SAMPLES: usize = 90;
const NO_METRICS: &str = "Usage is unknown, because the cluster has no metrics API";

/// One reading of the metrics API.
#[derive(Clone, Copy, PartialEq)]
pub struct Sample {
    measured_at: Option<i64>,
    used: Amounts,
}

/// The oldest sample comes first.
pub type Samples = VecDeque<Sample>;

/// Adds the latest reading of a pod or a node to `samples`, and returns them all.
pub fn read(reader: &mut ClusterReader, target: &Target, samples: &mut Samples) -> Usage {
    let latest = latest_sample(reader, target);
    if let Some(latest) = latest
        && samples.back() != Some(&latest)
    {
        samples.push_back(latest);
    }
    samples.drain(..samples.len().saturating_sub(MAX_SAMPLES));
    Usage {
        current: latest.map(|sample| sample.used).unwrap_or_default(),
        samples: samples.iter().map(|sample| sample.used).collect(),
        note: missing_metrics_reason(reader, &target.context, &target.resource),
    }
}

fn latest_sample(reader: &mut ClusterReader, target: &Target) -> Option<Sample> {
    let metrics_target = target.sibling(&metrics_resource(&target.resource), &target.name);
    let snapshot = reader.watch_if_served(single_object(&metrics_target));
    if !snapshot.is_complete {
        return None;
    }
    let metrics: Metrics = parse(&parse_entry(snapshot.get(&target.key())?));
    Some(Sample { measured_at: metrics.timestamp.ms(), used: metrics.used() })
}

pub fn metrics_resource(resource: &str) -> String {
    format!("{resource}.metrics.k8s.io")
}

/// Says why a context has no metrics for a resource. Returns `None` if it has them, or while that is not known yet.
pub fn missing_metrics_reason(reader: &mut ClusterReader, context: &str, resource: &str) -> Option<String> {
    let kinds = reader.kinds(context)?;
    if kinds.broken_groups.iter().any(|group| group == "metrics.k8s.io") {
        return Some("Usage is unknown, because the metrics API is not responding".into());
    }
    kinds.find(&metrics_resource(resource)).is_none().then(|| NO_METRICS.into())
}
