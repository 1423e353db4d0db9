//! Jobs.

use serde::Deserialize;
use serde_json::Value as Json;

use super::pod::{PodSpec, PodTemplate, lost_logs_and_files};
use crate::{
    Selector,
    effects::{ChangeSubject, Loss, ObjectUpdate, is_lowered},
    health::{Diagnosis, HealthIssue, HealthStatus, ReportedStatus, Tone, Verdict},
    meta::{ObjectMeta, StringMap, Time},
    rules::Rules,
    summary::{
        Fact, SummaryBuilder,
        text::{format_if_set, join_non_empty},
    },
    untyped::set,
};

#[derive(Default, Deserialize)]
pub struct Job {
    metadata: ObjectMeta,
    pub(super) spec: JobSpec,
    status: JobStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct JobSpec {
    suspend: bool,
    completions: Option<i64>,
    completion_mode: String,
    parallelism: Option<i64>,
    backoff_limit: Option<i64>,
    active_deadline_seconds: Option<i64>,
    pub ttl_seconds_after_finished: Option<i64>,
    manual_selector: bool,
    selector: Selector,
    pub template: PodTemplate,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct JobStatus {
    start_time: Time,
    completion_time: Time,
    active: Option<i64>,
    succeeded: Option<i64>,
    failed: Option<i64>,
    completed_indexes: String,
}

impl JobSpec {
    /// Adds the facts that say how many pods run, and for how long.
    pub fn add_limits(&self, summary: &mut SummaryBuilder<'_>) {
        summary.add_text("Completions", &self.completions);
        summary.add_text("Completion mode", &self.completion_mode);
        summary.add_text("Parallelism", &self.parallelism);
        summary.add_text("Backoff limit", &self.backoff_limit);
        summary.add_text("Active deadline", &format_if_set("{}s", &self.active_deadline_seconds));
        summary.add_text("TTL after finished", &format_if_set("{}s", &self.ttl_seconds_after_finished));
    }
}

impl Job {
    pub(crate) fn is_indexed(&self) -> bool {
        self.spec.completion_mode == "Indexed"
    }

    /// Returns when the Job succeeded, in milliseconds since the epoch.
    pub fn completed_at(&self, reported: &ReportedStatus) -> Option<i64> {
        let by_condition = reported.condition("Complete").and_then(|complete| complete.last_transition_time.ms());
        by_condition.or(self.status.completion_time.ms())
    }
}

impl Rules for Job {
    fn issue(&self, reported: &ReportedStatus) -> Option<HealthIssue> {
        let failed = reported.true_condition("Failed")?;
        Some(HealthIssue::new(Tone::Bad, "has failed", &failed.message))
    }

    fn diagnose(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        if diagnosis.own_issue.is_some() { None } else { diagnosis.refused_creation("pods") }
    }

    fn always_needs_diagnosis(&self) -> bool {
        !self.spec.suspend && self.status.active.is_none() && !self.has_succeeded()
    }

    fn has_succeeded(&self) -> bool {
        self.status.completion_time.is_set()
    }

    fn is_inactive(&self) -> bool {
        self.spec.suspend || self.status.active.is_none()
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let Self { spec, status, .. } = self;
        summary.add_time("Start time", &status.start_time);
        summary.add_time("Completed at", &status.completion_time);
        let active = format_if_set("{} active", &status.active);
        let succeeded = format_if_set("{} succeeded", &status.succeeded);
        let failed = format_if_set("{} failed", &status.failed);
        let pods = Fact::new("Pod statuses", join_non_empty(&[&active, &succeeded, &failed], " · "));
        summary.add_fact(pods.with_ratio(status.succeeded.unwrap_or(0) as f64, spec.completions.unwrap_or(0) as f64));
        summary.add_text("Completed indexes", &status.completed_indexes);
        spec.add_limits(summary);
        summary.add_text("Selector", &spec.selector.to_query());

        let worst_pod = summary.add_pod_list();
        let reported = &summary.object.reported;
        if reported.true_condition("Complete").is_some() {
            summary.set_health(HealthStatus::COMPLETED, "Completed");
        } else if let Some(failed) = reported.true_condition("Failed") {
            summary.set_health_with_pod(Verdict::Degraded, &format!("Failed: {}", failed.reason), worst_pod);
        } else if reported.true_condition("Suspended").is_some() {
            summary.set_health(Verdict::Suspended, "No pods run until it is resumed");
        } else if status.active.is_none() {
            summary.set_health_with_pod(Verdict::Progressing, "No active pods", worst_pod);
        } else {
            summary.set_health_with_pod(Verdict::Healthy, "Running", worst_pod);
        }
        spec.template.summarize(summary);
    }

    fn pod_spec(&self) -> Option<&PodSpec> {
        Some(&self.spec.template.spec)
    }

    fn pod_labels(&self) -> Option<&StringMap> {
        Some(&self.spec.template.metadata.labels)
    }

    fn pod_selector(&self) -> Option<Selector> {
        Some(self.spec.selector.clone())
    }

    fn controls_its_pods(&self) -> bool {
        true
    }

    fn creation_loss(&self, _: &ChangeSubject) -> Option<Loss> {
        if self.spec.suspend {
            return None;
        }
        let is_run_of_cron_job = self.metadata.annotation("cronjob.kubernetes.io/instantiate").is_some();
        Some(Loss { prevents_undo: is_run_of_cron_job, ..Loss::new("What the Job does cannot be undone.") })
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        let before: Self = update.parse_before();
        let active = before.status.active.unwrap_or(0);
        let suspends_running_pods = self.spec.suspend && !before.spec.suspend && active > 0;
        let runs_fewer_pods = is_lowered(before.spec.parallelism, self.spec.parallelism)
            && is_lowered(Some(active), self.spec.parallelism);
        let mut losses = Vec::new();
        if suspends_running_pods || runs_fewer_pods {
            losses.extend(before.spec.template.spec.ephemeral_volume_loss(&update.subject.title));
        }
        if suspends_running_pods {
            losses.push(Loss::new("Its running pods are deleted. They start from the beginning when it is resumed."));
        }
        losses
    }

    fn deletion_loss(&self, subject: &ChangeSubject, _: bool) -> Option<Loss> {
        Some(lost_logs_and_files(&subject.title))
    }

    fn remove_assigned_fields(&self, json: &mut Json) {
        set(json, &["spec", "selector"], None);
    }

    /// The server makes a Job's selector, and the labels that match it, from the Job's uid.
    fn remove_fields_refused_at_creation(&self, json: &mut Json) {
        if self.spec.manual_selector {
            return;
        }
        set(json, &["spec", "selector"], None);
        // A Job that has no labels gets those of its pods.
        if self.metadata.labels == self.spec.template.metadata.labels {
            set(json, &["metadata", "labels"], None);
        }
        for label in ["controller-uid", "batch.kubernetes.io/controller-uid"] {
            set(json, &["metadata", "labels", label], None);
            set(json, &["spec", "template", "metadata", "labels", label], None);
        }
    }
}
