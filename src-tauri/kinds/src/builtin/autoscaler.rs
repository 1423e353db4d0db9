//! HorizontalPodAutoscalers.

use kubetend_common::text::count;
use serde::Deserialize;

use crate::{
    health::{HealthIssue, ReportedStatus, Tone, Verdict},
    meta::{LocalObjectReference, ObjectMeta, ObjectReference, Time},
    rules::Rules,
    summary::{Fact, SummaryBuilder, text::FieldText},
};

#[derive(Default, Deserialize)]
pub struct Autoscaler {
    pub metadata: ObjectMeta,
    pub spec: AutoscalerSpec,
    status: AutoscalerStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AutoscalerSpec {
    scale_target_ref: ObjectReference,
    pub min_replicas: Option<u64>,
    pub max_replicas: Option<u64>,
    metrics: Vec<Metric>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct AutoscalerStatus {
    last_scale_time: Time,
    current_replicas: u64,
    desired_replicas: u64,
    /// In the order of the spec's metrics.
    current_metrics: Vec<Metric>,
}

/// One of its fields is set.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metric {
    resource: Option<MetricSource>,
    container_resource: Option<MetricSource>,
    pods: Option<MetricSource>,
    object: Option<MetricSource>,
    external: Option<MetricSource>,
}

/// A resource metric has `name`, and any other has `metric`. The spec has `target`, and the status has `current`.
#[derive(Default, Deserialize)]
struct MetricSource {
    name: Option<String>,
    metric: LocalObjectReference,
    target: MetricValue,
    current: MetricValue,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MetricValue {
    average_utilization: Option<String>,
    average_value: Option<String>,
    value: Option<String>,
}

impl Autoscaler {
    pub fn scales(&self, kind: &str, name: &str) -> bool {
        self.spec.scale_target_ref.kind == kind && self.spec.scale_target_ref.name == name
    }
}

impl Metric {
    fn source(&self) -> Option<&MetricSource> {
        [&self.resource, &self.container_resource, &self.pods, &self.object, &self.external]
            .into_iter()
            .flatten()
            .next()
    }
}

impl MetricValue {
    fn describe(&self) -> Option<String> {
        if let Some(percent) = &self.average_utilization {
            return Some(format!("{percent}% of the request"));
        }
        if let Some(average) = &self.average_value {
            return Some(format!("{average} per pod"));
        }
        self.value.clone()
    }
}

impl Rules for Autoscaler {
    fn issue(&self, reported: &ReportedStatus) -> Option<HealthIssue> {
        if let Some(unable) = reported.false_condition("AbleToScale").or(reported.false_condition("ScalingActive"))
            && unable.reason != "ScalingDisabled"
        {
            return Some(
                HealthIssue::new(Tone::Warning, "cannot scale", &unable.message)
                    .since(unable.last_transition_time.ms()),
            );
        }
        let limited = reported.true_condition("ScalingLimited").filter(|it| it.reason == "TooManyReplicas")?;
        Some(
            HealthIssue::new(Tone::Warning, "is at its max replicas", &limited.message)
                .since(limited.last_transition_time.ms()),
        )
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let Self { metadata, spec, status } = self;
        if let Some(target) = summary.add_object_reference("Reference", &spec.scale_target_ref, &metadata.namespace) {
            summary.mark_last_fact_if_missing(&target, false);
        }
        summary.add_text("Min replicas", &spec.min_replicas);
        summary.add_text("Max replicas", &spec.max_replicas);
        let replicas = format!("{} current · {} desired", status.current_replicas, status.desired_replicas);
        let max_replicas = spec.max_replicas.unwrap_or(0);
        summary
            .add_fact(Fact::new("Replicas", replicas).with_ratio(status.current_replicas as f64, max_replicas as f64));
        summary.add_time("Last scale time", &status.last_scale_time);
        if summary.object.reported.conditions().next().is_none() {
            summary.set_health(Verdict::Unknown, "The autoscaler has not reported yet");
        } else {
            let current = count(status.current_replicas as usize, "replica");
            summary.set_health(Verdict::Healthy, format!("{current} current, {} desired", status.desired_replicas));
        }
        summary.start_chapter("Metrics");
        for (index, metric) in spec.metrics.iter().enumerate() {
            let Some(source) = metric.source() else { continue };
            let name = source.name.as_ref().or(source.metric.name.as_ref());
            let reading = status.current_metrics.get(index).and_then(Metric::source);
            let current = reading.and_then(|reading| reading.current.describe()).unwrap_or("unknown".into());
            summary.add_text(&name.to_text(), &format!("{current} (target: {})", source.target.describe().to_text()));
        }
        summary.start_chapter("Behavior").is_folded = true;
        summary.add_fields(&summary.json["spec"]["behavior"]);
    }
}
