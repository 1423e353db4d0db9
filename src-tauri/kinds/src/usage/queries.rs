//! The PromQL behind the charts, the marks and the suggested requests.
//!
//! Each query first takes the maximum for each container, since two jobs or two replicas of Prometheus may scrape one
//! kubelet. Each keeps the label `cluster`, so that the caller can tell when the answer mixes several clusters.

use serde::Serialize;

use super::{Matchers, UsageSubject};

const CPU: &str = "container_cpu_usage_seconds_total";
const MEMORY: &str = "container_memory_working_set_bytes";
const THROTTLED_PERIODS: &str = "container_cpu_cfs_throttled_periods_total";
const RESTARTS: &str = "kube_pod_container_status_restarts_total";
const BY_CONTAINER: &str = "cluster,namespace,pod,container";
/// The labels under which common set-ups put a node's name.
const NODE_LABELS: [&str; 3] = ["node", "kubernetes_io_hostname", "instance"];
const CADVISOR: &str = "the kubelet's cAdvisor (/metrics/cadvisor)";

const MAX_POINTS: i64 = 240;
const MIN_STEP_SECONDS: i64 = 15;
/// It holds at least two samples if Prometheus scrapes once a minute.
const MIN_RATE_SECONDS: i64 = 180;

/// What a chart shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ChartKind {
    /// In cores.
    Cpu,
    /// The share of CPU periods in which a container was throttled, from 0 to 1.
    Throttling,
    /// The working set, in bytes.
    Memory,
    /// In bytes per second.
    Network,
    /// Reads and writes, in bytes per second.
    Disk,
    /// The space of a claim's volume, in bytes.
    Volume,
}

/// The times of a chart's points, in seconds since the epoch.
#[derive(Clone, Copy)]
pub struct Window {
    pub start: i64,
    pub end: i64,
    pub step: i64,
}

impl Window {
    pub fn ending_at(end: i64, seconds: u32) -> Self {
        let seconds = i64::from(seconds);
        let step = ((seconds + MAX_POINTS - 1) / MAX_POINTS).max(MIN_STEP_SECONDS);
        Self { start: end - seconds / step * step, end, step }
    }

    pub fn point_count(self) -> usize {
        ((self.end - self.start) / self.step + 1) as usize
    }
}

pub struct ChartQueries {
    pub kind: ChartKind,
    pub series: Vec<SeriesQuery>,
    /// The metric without which the chart is empty.
    pub metric: &'static str,
    /// What Prometheus must scrape to have that metric.
    pub exporter: &'static str,
}

pub struct SeriesQuery {
    /// `None` if the query gives a series for each pod.
    pub name: Option<&'static str>,
    pub promql: String,
}

pub struct Queries<'a> {
    pub subject: &'a UsageSubject,
    pub container: Option<&'a str>,
    /// What selects this cluster's series.
    pub cluster_matchers: &'a Matchers,
    pub window: Window,
}

impl Queries<'_> {
    /// With `each_pod`, a pod or a workload has a series for each pod. Otherwise it has the highest and the average.
    pub fn charts(&self, each_pod: bool) -> Vec<ChartQueries> {
        let named = |name, promql| SeriesQuery { name: Some(name), promql };
        if let UsageSubject::Claim { .. } = self.subject {
            let [metric, capacity] = ["kubelet_volume_stats_used_bytes", "kubelet_volume_stats_capacity_bytes"];
            let size = |metric| format!("max by (cluster) ({})", self.select(metric, |it| it, str::to_owned));
            let series = vec![named("used", size(metric)), named("capacity", size(capacity))];
            let exporter = "the kubelet (/metrics), with a storage driver that reports a volume's usage";
            return vec![ChartQueries { kind: ChartKind::Volume, series, metric, exporter }];
        }
        let has_pod_series = matches!(self.subject, UsageSubject::Pod { .. } | UsageSubject::Workload { .. });
        let grouping = if has_pod_series { "cluster,pod" } else { "cluster" };
        let sum = |by_container: String| format!("sum by ({grouping}) ({by_container})");
        let series_of = |promql: String| match (has_pod_series, each_pod) {
            (false, _) => vec![named("total", promql)],
            (true, true) => vec![SeriesQuery { name: None, promql }],
            (true, false) => vec![
                named("highest pod", format!("max by (cluster) ({promql})")),
                named("average pod", format!("avg by (cluster) ({promql})")),
            ],
        };
        let periods = sum(self.container_rate("container_cpu_cfs_periods_total"));
        let throttling = format!("{} / {periods}", sum(self.container_rate(THROTTLED_PERIODS)));
        // A total of peaks would count a pod and its successor together.
        let keeps_peaks = has_pod_series && self.window.step >= MIN_RATE_SECONDS;
        let memory = self.memory(keeps_peaks.then_some(self.window.step));
        let [received, sent] = ["container_network_receive_bytes_total", "container_network_transmit_bytes_total"];
        let [read, written] = ["container_fs_reads_bytes_total", "container_fs_writes_bytes_total"];
        let charts = [
            (ChartKind::Cpu, CPU, series_of(sum(self.container_rate(CPU)))),
            (ChartKind::Memory, MEMORY, series_of(sum(memory))),
            (ChartKind::Throttling, THROTTLED_PERIODS, series_of(throttling)),
            (ChartKind::Network, received, vec![named("in", self.network(received)), named("out", self.network(sent))]),
            (ChartKind::Disk, read, vec![named("read", self.disk(read)), named("written", self.disk(written))]),
        ];
        charts.map(|(kind, metric, series)| ChartQueries { kind, series, metric, exporter: CADVISOR }).into()
    }

    /// Counts the pods that have run in the window.
    pub fn pod_count(&self) -> String {
        format!("count by (cluster) (count by (cluster,pod) ({}))", self.memory(Some(self.seconds())))
    }

    /// Gives a point for each container that has restarted since the point before.
    pub fn restarts(&self) -> String {
        let step = self.window.step;
        // The second part is for a pod that began or ended between the two points.
        let growth = |it: &str| {
            format!("({it} - {it} offset {step}s) or (max_over_time({it}[{step}s]) - min_over_time({it}[{step}s]))")
        };
        format!("max by ({BY_CONTAINER}) ({}) > 0", self.select(RESTARTS, |it| self.of_containers(it), growth))
    }

    pub fn restarts_for_lack_of_memory(&self) -> String {
        let is_oom_kill = |matchers: Matchers| matchers.equal("reason", "OOMKilled");
        let within_step = |it: &str| format!("({it} or max_over_time({it}[{}s]))", self.window.step);
        let reason = self.select("kube_pod_container_status_last_terminated_reason", is_oom_kill, within_step);
        format!("({}) and on ({BY_CONTAINER}) ({reason} == 1)", self.restarts())
    }

    /// For each container: the 95th percentile of the CPU of whichever pod was the busiest.
    pub fn cpu_percentile(&self) -> String {
        format!("quantile_over_time(0.95, {})", self.busiest_cpu_over_window())
    }

    /// For each container: for how many seconds of the window there is data.
    pub fn seconds_with_data(&self) -> String {
        format!("count_over_time({}) * {}", self.busiest_cpu_over_window(), self.window.step)
    }

    pub fn peak_memory(&self) -> String {
        format!("max by (cluster,container) ({})", self.memory(Some(self.seconds())))
    }

    /// Gives a result if Prometheus has the metric for any object of the cluster.
    pub fn has_metric(cluster_matchers: &Matchers, metric: &str) -> String {
        format!("count({})", cluster_matchers.select(metric))
    }

    pub fn has_container_metrics(cluster_matchers: &Matchers) -> String {
        Self::has_metric(cluster_matchers, MEMORY)
    }

    fn seconds(&self) -> i64 {
        (self.window.end - self.window.start).max(self.window.step)
    }

    fn busiest_cpu_over_window(&self) -> String {
        format!(
            "(max by (cluster,container) ({}))[{}s:{}s]",
            self.container_rate(CPU),
            self.seconds(),
            self.window.step
        )
    }

    fn memory(&self, peak_of_seconds: Option<i64>) -> String {
        let value = |selector: &str| match peak_of_seconds {
            Some(seconds) => format!("max_over_time({selector}[{seconds}s])"),
            None => selector.to_owned(),
        };
        format!("max by ({BY_CONTAINER}) ({})", self.select(MEMORY, |it| self.of_containers(it), value))
    }

    fn container_rate(&self, metric: &str) -> String {
        format!("max by ({BY_CONTAINER}) ({})", self.select(metric, |it| self.of_containers(it), |it| self.rate(it)))
    }

    /// The containers of a pod share its network.
    fn network(&self, metric: &str) -> String {
        let rates = self.select(metric, |matchers| matchers.not_equal("pod", ""), |it| self.rate(it));
        let mut by_pod = format!("max by (cluster,namespace,pod,interface) ({rates})");
        // Each pod on the host's network reports all of its node's traffic.
        if matches!(self.subject, UsageSubject::Node(_) | UsageSubject::Namespace(_)) {
            let on_host = self.cluster_matchers.clone().equal("host_network", "true").select("kube_pod_info");
            by_pod += &format!(" unless on (namespace,pod) {on_host}");
        }
        format!("sum by (cluster) ({by_pod})")
    }

    fn disk(&self, metric: &str) -> String {
        let rates = self.select(metric, |it| self.of_containers(it), |it| self.rate(it));
        format!("sum by (cluster) (max by ({BY_CONTAINER},device) ({rates}))")
    }

    fn rate(&self, selector: &str) -> String {
        format!("rate({selector}[{}s])", self.window.step.max(MIN_RATE_SECONDS))
    }

    /// cAdvisor also has series for a whole pod and for its sandbox.
    fn of_containers(&self, matchers: Matchers) -> Matchers {
        match self.container {
            Some(name) => matchers.equal("container", name),
            None => matchers.not_equal("container", "").not_equal("container", "POD"),
        }
    }

    /// Selects the subject's series of a metric. `narrow` adds matchers, and `apply` makes an expression of a selector.
    fn select(&self, metric: &str, narrow: impl Fn(Matchers) -> Matchers, apply: impl Fn(&str) -> String) -> String {
        let in_namespace = |namespace| self.cluster_matchers.clone().equal("namespace", namespace);
        let alternatives = match self.subject {
            UsageSubject::Pod { namespace, name } => vec![in_namespace(namespace).equal("pod", name)],
            UsageSubject::Workload { namespace, pod_pattern } => {
                vec![in_namespace(namespace).matching("pod", pod_pattern)]
            }
            UsageSubject::Namespace(name) => vec![in_namespace(name)],
            UsageSubject::Claim { namespace, name } => {
                vec![in_namespace(namespace).equal("persistentvolumeclaim", name)]
            }
            UsageSubject::Node(name) => {
                NODE_LABELS.map(|label| self.cluster_matchers.clone().equal(label, name)).into()
            }
        };
        let expressions: Vec<_> = alternatives.into_iter().map(|it| apply(&narrow(it).select(metric))).collect();
        expressions.join(" or ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_ends_on_a_point_and_has_a_bounded_number_of_them() {
        for (seconds, step, points) in [(1, 15, 1), (900, 15, 61), (86_400, 360, 241), (2_592_001, 10_801, 240)] {
            let window = Window::ending_at(3_000_000, seconds);
            assert_eq!((window.step, window.point_count()), (step, points));
            assert_eq!(window.start + step * (points as i64 - 1), 3_000_000);
        }
    }
}
