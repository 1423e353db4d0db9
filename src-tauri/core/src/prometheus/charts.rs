//! Runs the queries for one object, and makes charts, marks and suggestions of their answers.

use std::collections::{BTreeMap, HashSet};

use futures_util::future::try_join_all;
use kubetend_client::{Session, escape};
use kubetend_common::{Error, ErrorCode, Result, clock::now_ms};
use kubetend_kinds::{
    Object,
    summary::Target,
    usage::{
        ChartKind, ChartQueries, ContainerUsage, Queries, RequestSuggestion, UsageSubject, Window, charted_containers,
        suggest_requests, thresholds,
    },
};

use super::{Chart, ChartMark, ChartSeries, UsageCharts, UsageRequest, client::PrometheusClient, reply::Series};

/// With more pods than this, a chart shows the highest and the average.
const MAX_POD_SERIES: f64 = 12.0;
const MAX_SERIES: usize = 50;
const MAX_MARKS: usize = 200;

/// Returns `None` for an object that is gone, or that the role may not read. Its charts then have no thresholds.
pub async fn read_object(session: &Session, target: &Target) -> Result<Option<Object>> {
    let kinds = session.kinds(None).await?;
    let Some(kind) = kinds.find(&target.resource) else { return Ok(None) };
    let namespace = Some(target.namespace.as_str()).filter(|it| !it.is_empty());
    match session.get_json(&format!("{}/{}", kind.list_path(namespace), escape(&target.name))).await {
        Ok(json) => Ok(Some(Object::parse(&target.resource, &json))),
        Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::Forbidden) => Ok(None),
        Err(error) => Err(error),
    }
}

pub async fn read(client: &PrometheusClient, request: &UsageRequest, object: Option<&Object>) -> Result<UsageCharts> {
    let subject = &request.subject(object)?;
    let window = Window::ending_at(request.end.unwrap_or_else(now_ms) / 1000, request.seconds);
    let container = request.container.as_deref();
    let queries = Queries { subject, container, cluster_matchers: &client.cluster_matchers, window };
    let reader = ChartReader { client, queries, object };

    let is_workload = matches!(subject, UsageSubject::Workload { .. });
    let each_pod = !is_workload || reader.pod_count().await? <= MAX_POD_SERIES;
    let charts = try_join_all(reader.queries.charts(each_pod).into_iter().map(|chart| reader.chart(chart)));
    let (charts, marks, suggestions) = tokio::try_join!(charts, reader.marks(), reader.suggestions())?;
    Ok(UsageCharts {
        source: client.route.to_string(),
        times: (0..window.point_count() as i64).map(|index| (window.start + index * window.step) * 1000).collect(),
        charts,
        marks,
        containers: object.iter().flat_map(|it| charted_containers(it)).map(|it| it.name.clone()).collect(),
        suggestions,
        warnings: client.warnings.lock().iter().cloned().collect(),
    })
}

struct ChartReader<'a> {
    client: &'a PrometheusClient,
    queries: Queries<'a>,
    object: Option<&'a Object>,
}

impl ChartReader<'_> {
    async fn pod_count(&self) -> Result<f64> {
        let counts = self.client.query_at(&self.queries.pod_count(), self.queries.window.end).await?;
        Ok(counts.iter().flat_map(Series::points).map(|(_, count)| count).sum())
    }

    async fn chart(&self, chart: ChartQueries) -> Result<Chart> {
        let window = self.queries.window;
        let mut series = Vec::new();
        for query in &chart.series {
            let found = self.client.query_range(&query.promql, window).await?;
            if found.len() > MAX_SERIES {
                let message = format!("{} gave {} series for one chart", self.client.route, found.len());
                return Err(Error::new(ErrorCode::LimitExceeded, message));
            }
            let name_of = |found: &Series| query.name.unwrap_or(found.label("pod")).to_owned();
            series.extend(found.iter().map(|it| ChartSeries { name: name_of(it), values: values_in(it, window) }));
        }
        series.retain(|it| it.values.iter().any(Option::is_some));
        let why_empty = if series.is_empty() { Some(self.why_empty(&chart).await?) } else { None };
        Ok(Chart {
            kind: chart.kind,
            series,
            thresholds: self.object.map(|it| thresholds(it, self.queries.container, chart.kind)).unwrap_or_default(),
            queries: chart.series.into_iter().map(|query| query.promql).collect(),
            why_empty,
        })
    }

    async fn why_empty(&self, ChartQueries { kind, metric, exporter, .. }: &ChartQueries) -> Result<String> {
        let has_metric = Queries::has_metric(&self.client.cluster_matchers, metric);
        let is_scraped = !self.client.query_now(&has_metric).await?.is_empty();
        Ok(match (kind, is_scraped) {
            (ChartKind::Throttling, _) => format!("There is no {metric}. It needs a CPU limit, and {exporter}."),
            (_, false) => format!("Prometheus has no {metric}. It needs to scrape {exporter}."),
            (_, true) => "Prometheus has no data for this object in this range.".into(),
        })
    }

    /// Only pods and workloads get marks. A namespace could have too many, and a restart's series names no node.
    async fn marks(&self) -> Result<Vec<ChartMark>> {
        if !matches!(self.queries.subject, UsageSubject::Pod { .. } | UsageSubject::Workload { .. }) {
            return Ok(Vec::new());
        }
        let read = async |promql: String| -> Result<HashSet<_>> {
            let all = self.client.query_range(&promql, self.queries.window).await?;
            let key =
                |series: &Series, time| (time as i64, series.label("pod").into(), series.label("container").into());
            Ok(all.iter().flat_map(|series| series.points().map(move |(time, _)| key(series, time))).collect())
        };
        let mut restarts: Vec<(i64, String, String)> = read(self.queries.restarts()).await?.into_iter().collect();
        if restarts.is_empty() {
            return Ok(Vec::new());
        }
        let oom_kills = read(self.queries.restarts_for_lack_of_memory()).await?;
        restarts.sort();
        let newest = restarts.split_off(restarts.len().saturating_sub(MAX_MARKS));
        let mark = |restart| {
            let is_oom_kill = oom_kills.contains(&restart);
            let (time, pod, container) = restart;
            ChartMark { at: time.saturating_mul(1000), pod, container, is_oom_kill }
        };
        Ok(newest.into_iter().map(mark).collect())
    }

    async fn suggestions(&self) -> Result<Vec<RequestSuggestion>> {
        let (UsageSubject::Workload { .. }, Some(object)) = (self.queries.subject, self.object) else {
            return Ok(Vec::new());
        };
        let by_container = async |promql: String| -> Result<BTreeMap<String, f64>> {
            let all = self.client.query_at(&promql, self.queries.window.end).await?;
            Ok(all.iter().filter_map(|it| Some((it.label("container").into(), it.points().next()?.1))).collect())
        };
        let cpu = by_container(self.queries.cpu_percentile()).await?;
        let memory = by_container(self.queries.peak_memory()).await?;
        let seconds = by_container(self.queries.seconds_with_data()).await?;
        let suggestions = charted_containers(object).into_iter().filter_map(|container| {
            let [cpu, memory, seconds] = [&cpu, &memory, &seconds].map(|figures| figures.get(&container.name).copied());
            let usage = ContainerUsage { cpu_percentile: cpu?, peak_memory: memory?, seconds_with_data: seconds? };
            Some(suggest_requests(container, usage))
        });
        Ok(suggestions.collect())
    }
}

/// Puts each point at the nearest time of the window. VictoriaMetrics and Thanos may shift a range to their own grid.
fn values_in(series: &Series, window: Window) -> Vec<Option<f64>> {
    let mut values = vec![None; window.point_count()];
    for (time, value) in series.points() {
        let index = ((time - window.start as f64) / window.step as f64).round();
        if let Some(slot) = values.get_mut(index as usize).filter(|_| index >= 0.0) {
            *slot = Some(value);
        }
    }
    values
}
