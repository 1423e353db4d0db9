//! PodDisruptionBudgets.

use kubetend_common::text::count;
use serde::Deserialize;

use crate::{
    Selector,
    health::{HealthIssue, ReportedStatus, Tone, Verdict},
    meta::ObjectMeta,
    rules::Rules,
    summary::{Fact, SummaryBuilder},
};

#[derive(Default, Deserialize)]
pub struct Budget {
    metadata: ObjectMeta,
    spec: BudgetSpec,
    status: BudgetStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct BudgetSpec {
    selector: Selector,
    min_available: String,
    max_unavailable: String,
    unhealthy_pod_eviction_policy: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct BudgetStatus {
    observed_generation: u64,
    expected_pods: u64,
    current_healthy: u64,
    desired_healthy: u64,
    disruptions_allowed: u64,
}

impl Rules for Budget {
    fn issue(&self, reported: &ReportedStatus) -> Option<HealthIssue> {
        if let Some(failure) = reported.false_condition("DisruptionAllowed").filter(|it| it.reason == "SyncFailed") {
            return Some(HealthIssue::new(
                Tone::Warning,
                "cannot count its pods, and so allows no eviction",
                &failure.message,
            ));
        }
        let BudgetStatus { expected_pods, desired_healthy, .. } = self.status;
        // An operator's budget blocks on purpose, until the operator has moved a primary away.
        if expected_pods == 0 || desired_healthy < expected_pods || self.metadata.controller().is_some() {
            return None;
        }
        let detail = format!(
            "It needs {} healthy, and has {expected_pods} in all. A drain will not finish.",
            count(desired_healthy as usize, "pod")
        );
        // A workload's pods are created one after another.
        Some(HealthIssue::new(Tone::Warning, "can never allow an eviction", &detail).often_transient())
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let Self { metadata, spec, status } = self;
        summary.add_text("Min available", &spec.min_available);
        summary.add_text("Max unavailable", &spec.max_unavailable);
        summary.add_text("Selector", &spec.selector.to_query());
        summary.add_text("Unhealthy pod eviction", &spec.unhealthy_pod_eviction_policy);
        summary.add_text("Allowed disruptions", &status.disruptions_allowed);
        let BudgetStatus { current_healthy, desired_healthy, expected_pods, .. } = *status;
        let pods = format!("{current_healthy} current · {desired_healthy} desired · {expected_pods} total");
        summary.add_fact(Fact::new("Healthy pods", pods).with_ratio(current_healthy as f64, expected_pods as f64));
        summary.add_pod_list();
        let healthy = format!("{} of {} healthy", current_healthy, count(expected_pods as usize, "pod"));
        if status.observed_generation < metadata.generation {
            summary.set_health(Verdict::Progressing, "Waiting for the controller");
        } else if status.expected_pods == 0 {
            summary.set_health(Verdict::Unknown, "Selects no pods");
        } else if status.disruptions_allowed == 0 {
            summary.set_health(Verdict::Progressing, format!("{healthy}, so no eviction is allowed for now"));
        } else {
            let allowed = count(status.disruptions_allowed as usize, "disruption");
            summary.set_health(Verdict::Healthy, format!("{healthy}, {allowed} allowed"));
        }
    }

    fn pod_selector(&self) -> Option<Selector> {
        Some(self.spec.selector.clone())
    }
}
