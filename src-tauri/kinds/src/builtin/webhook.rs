//! The kinds by which the API server calls a Service: webhook configurations and APIServices.

use kubetend_common::text::count;
use serde::Deserialize;

use super::service::Backend;
use crate::{
    Selector,
    health::{Diagnosis, HealthIssue, HealthStatus, ReportedStatus, Tone, Verdict},
    reader::ObjectReader,
    rules::Rules,
    summary::{
        SummaryBuilder,
        text::{FieldText, format_if_set, join_lines, join_with_commas},
    },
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
    rules: Vec<WebhookRule>,
    namespace_selector: Selector,
    object_selector: Selector,
    match_policy: String,
    match_conditions: Vec<MatchCondition>,
    side_effects: String,
    timeout_seconds: Option<u64>,
    reinvocation_policy: String,
    admission_review_versions: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WebhookRule {
    operations: Vec<String>,
    api_groups: Vec<String>,
    api_versions: Vec<String>,
    resources: Vec<String>,
    scope: String,
}

#[derive(Default, Deserialize)]
struct MatchCondition {
    name: String,
    expression: String,
}

/// A webhook's `clientConfig`, or an APIService's spec.
#[derive(Default, Deserialize)]
struct ClientConfig {
    service: Option<ServiceReference>,
    url: String,
}

#[derive(Default, Deserialize)]
struct ServiceReference {
    namespace: String,
    name: String,
    port: String,
    path: String,
}

impl ClientConfig {
    /// Returns `None` for a webhook at a URL, and for an API that the server has itself.
    fn path(&self, reader: &mut dyn ObjectReader, now: i64) -> Option<TrafficPath> {
        let ServiceReference { namespace, name, port, .. } = self.service.as_ref()?;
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

impl WebhookRule {
    fn describe(&self) -> String {
        let groups = self.api_groups.iter().map(|group| if group.is_empty() { "core".into() } else { group.clone() });
        let api = format!("{} {}", join_with_commas(groups), self.api_versions.to_text());
        let scope = format_if_set(", {}", &Some(&self.scope).filter(|scope| *scope != "*"));
        format!("{}: {} ({api}{scope})", self.operations.to_text(), self.resources.to_text())
    }
}

impl Webhook {
    fn add_facts(&self, summary: &mut SummaryBuilder<'_>) {
        summary.add_text("Rules", &join_lines(self.rules.iter().map(WebhookRule::describe)));
        summary.add_text("Namespace selector", &self.namespace_selector.to_query());
        summary.add_text("Object selector", &self.object_selector.to_query());
        let conditions = self.match_conditions.iter().map(|it| format!("{}: {}", it.name, it.expression));
        summary.add_text("Match conditions", &join_lines(conditions));
        summary.add_text("Match policy", &self.match_policy);
        summary.add_text("Failure policy", &self.failure_policy);
        summary.add_text("Timeout", &format_if_set("{}s", &self.timeout_seconds));
        summary.add_text("Side effects", &self.side_effects);
        summary.add_text("Reinvocation policy", &self.reinvocation_policy);
        summary.add_text("Review versions", &self.admission_review_versions);
        summary.add_text("URL", &self.client_config.url);
        let endpoint = |it: &ServiceReference| {
            format!("{}.{}.svc{}{}", it.name, it.namespace, format_if_set(":{}", &it.port), it.path)
        };
        summary.add_text("Endpoint", &self.client_config.service.as_ref().map(endpoint));
    }

    fn issue(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        let step = self.client_config.path(diagnosis.reader, diagnosis.now)?.into_broken_step()?;
        // A policy or an undeclared port need not stop the API server.
        if step.status == HealthStatus::WARNING {
            return None;
        }
        let (tone, effect) =
            if self.failure_policy == "Ignore" { (Tone::Warning, "skip it") } else { (Tone::Bad, "are rejected") };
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
            summary.start_card(&format!("Webhook {}", webhook.name));
            webhook.add_facts(summary);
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
        let cause = "has no responding backend, so its kinds cannot be used and no namespace can be deleted";
        Some(HealthIssue::new(Tone::Bad, cause, &unavailable.detail()))
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.start_chapter("Backend");
        self.spec.add_path(summary);
        summary.mark_as_generic();
        summary.set_health_by_conditions();
    }
}
