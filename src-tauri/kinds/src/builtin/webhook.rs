//! The kinds by which the API server calls a Service: webhook configurations and APIServices.

use kubetend_common::text::count;
use serde::Deserialize;

use super::service::Backend;
use crate::{
    health::{Diagnosis, HealthIssue, HealthStatus, ReportedStatus, Tone, Verdict},
    reader::ObjectReader,
    rules::Rules,
    summary::SummaryBuilder,
    traffic::TrafficPath,
};

#[derive(Default, Deserialize)]
pub struct WebhookConfiguration {
    webhooks: Vec<Webhook>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Webhook {
    name: String,
    failure_policy: String,
    client_config: ClientConfig,
}

/// A webhook's `clientConfig`, or an APIService's spec.
#[derive(Default, Deserialize)]
struct ClientConfig {
    service: Option<ServiceReference>,
}

#[derive(Default, Deserialize)]
struct ServiceReference {
    namespace: String,
    name: String,
    port: String,
}

impl ClientConfig {
    /// Returns `None` for a webhook at a URL, and for an API that the server has itself.
    fn path(&self, reader: &mut dyn ObjectReader, now: i64) -> Option<TrafficPath> {
        let ServiceReference { namespace, name, port } = self.service.as_ref()?;
        Some(TrafficPath::to_backend(reader, namespace, &Backend { service: name.clone(), port: port.clone() }, now))
    }

    /// Adds the steps to the Service's pods. Returns whether they are known to work.
    fn add_path(&self, summary: &mut SummaryBuilder<'_>) -> bool {
        let Some(path) = self.path(summary.reader, summary.now) else { return false };
        for fact in path.facts(&summary.target.context) {
            summary.add_fact(fact);
        }
        path.is_known_to_work()
    }
}

impl Webhook {
    fn issue(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        let step = self.client_config.path(diagnosis.reader, diagnosis.now)?.into_broken_step()?;
        // A policy or an undeclared port need not stop the API server.
        if step.status == HealthStatus::WARNING {
            return None;
        }
        let (tone, effect) = if self.failure_policy == "Ignore" {
            (Tone::Warning, "pass unchecked")
        } else {
            (Tone::Bad, "are refused")
        };
        let cause = format!("has no ready backend for {}, so the requests that it matches {effect}", self.name);
        Some(HealthIssue::new(tone, cause, &step.text).often_transient())
    }
}

impl Rules for WebhookConfiguration {
    fn diagnose(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        self.webhooks.iter().filter_map(|webhook| webhook.issue(diagnosis)).min_by_key(|issue| issue.tone != Tone::Bad)
    }

    fn always_needs_diagnosis(&self) -> bool {
        true
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let mut working = 0;
        for webhook in &self.webhooks {
            summary.start_chapter(&format!("Webhook {}", webhook.name));
            summary.add_text("Failure policy", &webhook.failure_policy);
            working += usize::from(webhook.client_config.add_path(summary));
        }
        let verdict = if working > 0 && working == self.webhooks.len() { Verdict::Healthy } else { Verdict::Unknown };
        let webhooks = count(self.webhooks.len(), "webhook");
        summary.set_health(verdict, format!("{working} of {webhooks} known to have a ready backend"));
    }
}

#[derive(Default, Deserialize)]
pub struct ApiService {
    spec: ClientConfig,
}

impl Rules for ApiService {
    fn issue(&self, reported: &ReportedStatus) -> Option<HealthIssue> {
        let unavailable = reported.false_condition("Available")?;
        let cause = "has no backend that answers, so its kinds cannot be used and no namespace can be deleted";
        Some(HealthIssue::new(Tone::Bad, cause, &unavailable.detail()))
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.start_chapter("Backend");
        self.spec.add_path(summary);
        summary.add_scalar_fields();
        summary.set_health_by_conditions();
    }
}
