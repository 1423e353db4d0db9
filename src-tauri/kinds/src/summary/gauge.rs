//! The CPU and memory that a pod or a node uses, against what it requests and may use.

use serde::Serialize;

use super::{Detail, SummaryBuilder, Usage};
use crate::compute::{Amounts, ComputeResource};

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
    /// What is in use now, in cores or bytes.
    pub used: Option<f64>,
    /// The sum of the requests, in the same unit.
    pub requested: Option<f64>,
    /// A pod's limit or a node's allocatable amount, or else the request.
    pub ceiling: Option<f64>,
}

/// What the usage of a pod or a node is compared with.
pub struct Thresholds {
    pub requested: Amounts,
    /// A pod's limits, or a node's allocatable amounts.
    pub ceiling: Amounts,
    /// The word that follows the ceiling in a gauge's text.
    pub ceiling_label: &'static str,
}

impl Thresholds {
    /// Returns the gauges that have a figure to show.
    pub fn gauges(&self, usage: &Usage) -> Vec<Gauge> {
        let gauges = ComputeResource::ALL.map(|resource| gauge(resource, usage, self));
        gauges.into_iter().filter(|gauge| !gauge.text.is_empty()).collect()
    }
}

impl SummaryBuilder<'_> {
    pub fn add_gauges(&mut self, thresholds: &Thresholds) {
        if self.detail == Detail::HealthOnly {
            return;
        }
        let usage = self.reader.usage();
        self.summary.gauges = thresholds.gauges(&usage);
        self.summary.usage_note = usage.note;
    }
}

fn gauge(resource: ComputeResource, usage: &Usage, thresholds: &Thresholds) -> Gauge {
    let requested = thresholds.requested.get(resource);
    let ceiling = thresholds.ceiling.get(resource);
    let figures =
        [(usage.current.get(resource), "in use"), (requested, "requested"), (ceiling, thresholds.ceiling_label)];
    let figures =
        figures.into_iter().filter_map(|(amount, label)| Some(format!("{} {label}", resource.format(amount?))));
    Gauge {
        name: resource.title().into(),
        text: figures.collect::<Vec<_>>().join(" · "),
        samples: usage.samples.iter().filter_map(|sample| sample.get(resource)).collect(),
        used: usage.current.get(resource),
        requested,
        ceiling: ceiling.or(requested),
    }
}
