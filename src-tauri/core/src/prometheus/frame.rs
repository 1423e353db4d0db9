//! What a caller asks for, and the charts that it gets.

use kubetend_common::{Error, Result, Status, check_path_segment};
use kubetend_kinds::{
    Object,
    resources::{NAMESPACES, NODES},
    summary::Target,
    usage::{ChartKind, RequestSuggestion, Threshold, UsageSubject},
};
use serde::{Deserialize, Serialize};

const MAX_SECONDS: u32 = 31 * 86_400;
/// The end of the year 9999.
const LATEST_END_MS: i64 = 253_402_300_799_000;

/// Whose usage to chart, and for which time.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct UsageRequest {
    /// A pod, a workload, a node, a namespace or a claim. It need not exist any more.
    #[serde(flatten)]
    pub target: Target,
    /// Without it, the containers of a pod are added up.
    pub container: Option<String>,
    /// The length of the range, 31 days at most.
    pub seconds: u32,
    /// In milliseconds since the epoch. Without it, the range ends now, and moves on.
    pub end: Option<i64>,
}

impl UsageRequest {
    /// Creates a request for the last `seconds`.
    pub fn new(target: Target, seconds: u32) -> Self {
        Self { target, container: None, seconds, end: None }
    }

    /// Fails if the request is not valid.
    pub(super) fn subject(&self, object: Option<&Object>) -> Result<UsageSubject> {
        let Target { resource, namespace, name, .. } = &self.target;
        check_path_segment("name", name)?;
        if !(1..=MAX_SECONDS).contains(&self.seconds) {
            return Err(Error::invalid("the range of a chart must be between 1 second and 31 days"));
        }
        if self.end.is_some_and(|end| !(0..=LATEST_END_MS).contains(&end)) {
            return Err(Error::invalid("the end of a chart must be a time in milliseconds since 1970"));
        }
        let unsupported = || Error::invalid("only pods, workloads, nodes, namespaces and claims have usage charts");
        UsageSubject::new(resource, namespace, name, object).ok_or_else(unsupported)
    }

    /// Returns the namespace whose series the charts show, or `None` for a node.
    pub(crate) fn namespace(&self) -> Option<&str> {
        match self.target.resource.as_str() {
            NODES => None,
            NAMESPACES => Some(&self.target.name),
            _ => Some(&self.target.namespace),
        }
    }

    /// The key omits the range, so that a manual stop survives a change of range.
    pub(super) fn stop_key(&self) -> String {
        format!("usage of {} {}", self.target.resource, self.target.key())
    }
}

/// The charts, and the state of their queries.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UsageFrame {
    /// While it is not live, `charts` holds the last answer.
    pub status: Status,
    /// Null until Prometheus has answered, and again once the context leads to another cluster.
    pub charts: Option<UsageCharts>,
    /// The path of the file in which the user can say where Prometheus is.
    pub config_file: String,
}

/// The charts of one object. All have their points at the same times.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct UsageCharts {
    /// Which Prometheus answered, and how it was reached.
    pub source: String,
    /// The times of the points, in milliseconds since the epoch.
    pub times: Vec<i64>,
    /// In the order in which to show them.
    pub charts: Vec<Chart>,
    /// The newest 200 restarts. They need kube-state-metrics.
    pub marks: Vec<ChartMark>,
    /// The containers that a request can name.
    pub containers: Vec<String>,
    /// For each container of a workload that has data.
    pub suggestions: Vec<RequestSuggestion>,
    /// What Prometheus has warned of, such as a partial response.
    pub warnings: Vec<String>,
}

/// One chart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Chart {
    /// What it shows, and so its unit.
    pub kind: ChartKind,
    /// One for each pod, or a few with names such as `total`.
    pub series: Vec<ChartSeries>,
    /// The request and the limit of one pod, or what a node can allocate.
    pub thresholds: Vec<Threshold>,
    /// The PromQL that gave the series.
    pub queries: Vec<String>,
    /// If there is no series, a sentence that says why.
    pub why_empty: Option<String>,
}

/// One line of a chart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ChartSeries {
    /// A pod's name, or a word such as `total`.
    pub name: String,
    /// One for each of the times. Null where Prometheus has no value.
    pub values: Vec<Option<f64>>,
}

/// A container's restart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChartMark {
    /// The time of the first point after it.
    pub at: i64,
    /// The pod's name.
    pub pod: String,
    /// The container's name.
    pub container: String,
    /// Whether it was killed for lack of memory.
    pub is_oom_kill: bool,
}
