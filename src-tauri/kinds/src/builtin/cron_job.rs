//! CronJobs.

use serde::Deserialize;

use super::{
    job::Job,
    pod::{PodSpec, PodTemplate},
};
use crate::{
    Object,
    effects::{ChangeSubject, Loss, ObjectUpdate, is_lowered},
    health::Tone,
    meta::{StringMap, Time},
    resources::JOBS,
    rules::Rules,
    summary::SummaryBuilder,
};

#[derive(Default, Deserialize)]
pub struct CronJob {
    spec: CronJobSpec,
    status: CronJobStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CronJobSpec {
    schedule: String,
    time_zone: String,
    concurrency_policy: String,
    suspend: bool,
    successful_jobs_history_limit: Option<i64>,
    failed_jobs_history_limit: Option<i64>,
    job_template: Job,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CronJobStatus {
    last_schedule_time: Time,
    last_successful_time: Time,
}

impl CronJob {
    /// Returns when a Job last succeeded, in milliseconds since the epoch. That Job may have been deleted since.
    pub fn last_success(&self) -> Option<i64> {
        self.status.last_successful_time.ms()
    }

    fn pod_template(&self) -> &PodTemplate {
        &self.spec.job_template.spec.template
    }
}

impl Rules for CronJob {
    fn is_inactive(&self) -> bool {
        self.spec.suspend
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.add_text("Schedule", &self.spec.schedule);
        summary.add_text("Time zone", &self.spec.time_zone);
        summary.add_text("If one still runs", &self.spec.concurrency_policy);
        summary.add_time("Last scheduled", &self.status.last_schedule_time);
        summary.add_time("Last success", &self.status.last_successful_time);

        // A Job has its CronJob's uid in its owner reference.
        let mut jobs = summary.list_mentioning(JOBS, &summary.object.metadata.uid);
        jobs.objects.sort_by(|a, b| b.metadata.creation_timestamp.cmp(&a.metadata.creation_timestamp));
        let mut since_last_success =
            jobs.objects.iter().filter(|job| job.metadata.creation_timestamp.ms() >= self.last_success());
        if self.spec.suspend {
            summary.set_health(Tone::Done, "It is suspended");
        } else if let Some((tone, sentence)) = since_last_success.find_map(describe_if_finished) {
            summary.set_health(tone, sentence);
        } else if jobs.is_complete && self.last_success().is_some() {
            summary.set_health(Tone::Good, "Its last Job has completed");
        } else if jobs.is_complete {
            summary.set_health(Tone::Plain, "It has no finished Job");
        }
        let rows = jobs.objects.iter().map(|job| summary.row(job)).collect();
        summary.add_list("Jobs", rows, None);
        self.pod_template().summarize(summary);
    }

    fn pod_spec(&self) -> Option<&PodSpec> {
        Some(&self.pod_template().spec)
    }

    fn pod_labels(&self) -> Option<&StringMap> {
        Some(&self.pod_template().metadata.labels)
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        let before = update.parse_before::<Self>().spec;
        let keeps_fewer = is_lowered(before.successful_jobs_history_limit, self.spec.successful_jobs_history_limit)
            || is_lowered(before.failed_jobs_history_limit, self.spec.failed_jobs_history_limit);
        Vec::from_iter(keeps_fewer.then(|| Loss::new("Its Jobs beyond the new limit are deleted, with their logs.")))
    }

    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, deletes_dependents: bool) -> Option<Loss> {
        deletes_dependents.then(|| Loss::new(format!("The Jobs of {title} and their logs are lost.")))
    }
}

/// Goes by the Job's result, also while the Job is being deleted.
fn describe_if_finished(job: &Object) -> Option<(Tone, String)> {
    if let Some(failure) = job.rules.issue(&job.reported) {
        return Some((failure.tone, format!("Its last Job, {}, {}", job.metadata.name, failure.cause)));
    }
    job.rules.has_succeeded().then(|| (Tone::Good, "Its last Job has completed".into()))
}
