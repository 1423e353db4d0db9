//! CronJobs.

use croner::parser::CronParser;
use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};

use super::{
    job::Job,
    pod::{PodSpec, PodTemplate},
};
use crate::{
    Object,
    effects::{ChangeSubject, Loss, ObjectUpdate, is_lowered},
    health::{DAY_MS, Diagnosis, HealthIssue, ReportedStatus, Tone, Verdict},
    meta::{ObjectMeta, StringMap, Time},
    reader::Query,
    resources::JOBS,
    rules::Rules,
    summary::{SummaryBuilder, text::format_if_set},
};

/// How late a Job may be created before that is a problem.
const LATE_START_GRACE_MS: i64 = 300_000;
/// The same, while the policy `Forbid` waits for the last Job. It is normal for a long run to skip a few others.
const FORBID_GRACE_MS: i64 = 3_600_000;
/// With a shorter `ttlSecondsAfterFinished`, a Job may be deleted before the controller has seen it succeed.
const MIN_TTL_SECONDS: i64 = 10;

#[derive(Default, Deserialize)]
pub struct CronJob {
    metadata: ObjectMeta,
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
    starting_deadline_seconds: Option<i64>,
    successful_jobs_history_limit: Option<i64>,
    failed_jobs_history_limit: Option<i64>,
    job_template: Job,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CronJobStatus {
    active: Vec<IgnoredAny>,
    last_schedule_time: Time,
    last_successful_time: Time,
}

impl CronJob {
    /// Returns when a Job last succeeded, in milliseconds since the epoch. That Job may have been deleted since.
    pub fn last_success(&self) -> Option<i64> {
        self.status.last_successful_time.ms()
    }

    /// Returns when the next Job is due. A CronJob with no time zone has the controller's, which is taken to be UTC.
    fn due_at(&self) -> Option<Timestamp> {
        let schedule = CronParser::builder().sloppy_ranges(true).build().parse(&self.spec.schedule).ok()?;
        let zone = if self.spec.time_zone.is_empty() { "UTC" } else { &self.spec.time_zone };
        let last_run = &self.status.last_schedule_time;
        let start = Timestamp::from_millisecond(last_run.or(&self.metadata.creation_timestamp).ms()?).ok()?;
        let start = start.in_tz(zone).ok()?;
        // If the last run does not fit the schedule, the zone is another or the schedule has changed.
        if last_run.is_set() && !schedule.is_time_matching(&start).ok()? {
            return None;
        }
        Some(schedule.find_next_occurrence(&start, false).ok()?.timestamp())
    }

    /// Reports a last run that has not succeeded, and whose Job is gone. A Job that is still there reports itself.
    fn deleted_failure(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        let ObjectMeta { namespace, uid, .. } = &self.metadata;
        let jobs = diagnosis.reader.list(Query { mentioning: Some(uid), ..Query::in_namespace(JOBS, namespace) });
        let last_run = &self.status.last_schedule_time;
        let is_gone = jobs.is_complete && jobs.objects.iter().all(|job| job.metadata.creation_timestamp < *last_run);
        let issue = HealthIssue::new(Tone::Bad, "did not succeed in its last run", "That Job has been deleted.");
        is_gone.then(|| issue.since(last_run.ms()).often_transient())
    }

    fn pod_template(&self) -> &PodTemplate {
        &self.spec.job_template.spec.template
    }
}

impl Rules for CronJob {
    fn issue(&self, _: &ReportedStatus) -> Option<HealthIssue> {
        let due_at = self.due_at().filter(|_| !self.spec.suspend)?;
        let (cause, mut grace_ms) = if self.spec.concurrency_policy == "Forbid" && !self.status.active.is_empty() {
            (
                "has missed its scheduled run, because its last Job has not ended and its concurrencyPolicy is Forbid",
                FORBID_GRACE_MS,
            )
        } else {
            ("has missed its scheduled run", LATE_START_GRACE_MS)
        };
        // Before its first run, nothing shows the controller's time zone.
        if !self.status.last_schedule_time.is_set() && self.spec.time_zone.is_empty() {
            grace_ms += DAY_MS;
        }
        let detail = format!("A Job was due at {}.", due_at.strftime("%F %R UTC"));
        let since = due_at.as_millisecond();
        Some(HealthIssue {
            active_from: since + grace_ms,
            ..HealthIssue::new(Tone::Bad, cause, &detail).since(Some(since))
        })
    }

    fn diagnose(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        let Some(issue) = diagnosis.own_issue else { return self.deleted_failure(diagnosis) };
        let refusal = diagnosis.refused_creation("Jobs")?;
        Some(issue.explained(refusal.cause, &refusal.detail))
    }

    fn always_needs_diagnosis(&self) -> bool {
        let CronJobStatus { active, last_schedule_time, last_successful_time } = &self.status;
        let sees_each_result =
            self.spec.job_template.spec.ttl_seconds_after_finished.is_none_or(|ttl| ttl >= MIN_TTL_SECONDS);
        !self.spec.suspend && active.is_empty() && last_schedule_time > last_successful_time && sees_each_result
    }

    fn is_inactive(&self) -> bool {
        self.spec.suspend
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.add_text("Schedule", &self.spec.schedule);
        summary.add_text("Time zone", &self.spec.time_zone);
        summary.add_text("Concurrency policy", &self.spec.concurrency_policy);
        summary.add_text("Starting deadline", &format_if_set("{}s", &self.spec.starting_deadline_seconds));
        summary.add_text("Successful job history", &self.spec.successful_jobs_history_limit);
        summary.add_text("Failed job history", &self.spec.failed_jobs_history_limit);
        summary.add_time("Last schedule time", &self.status.last_schedule_time);
        summary.add_time("Last successful time", &self.status.last_successful_time);
        self.spec.job_template.spec.add_limits(summary);

        // A Job has its CronJob's uid in its owner reference.
        let mut jobs = summary.list_mentioning(JOBS, &summary.object.metadata.uid);
        jobs.objects.sort_by(|a, b| b.metadata.creation_timestamp.cmp(&a.metadata.creation_timestamp));
        let mut since_last_success =
            jobs.objects.iter().filter(|job| job.metadata.creation_timestamp.ms() >= self.last_success());
        if self.spec.suspend {
            summary.set_health(Verdict::Suspended, "No Jobs are scheduled until it is resumed");
        } else if let Some((verdict, sentence)) = since_last_success.find_map(|job| describe_if_finished(job)) {
            summary.set_health(verdict, sentence);
        } else if jobs.is_complete && self.last_success().is_some() {
            summary.set_health(Verdict::Healthy, "The last Job completed");
        } else if jobs.is_complete {
            summary.set_health(Verdict::Unknown, "No Job has finished yet");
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
fn describe_if_finished(job: &Object) -> Option<(Verdict, String)> {
    if let Some(failure) = job.rules.issue(&job.reported) {
        return Some((failure.verdict, format!("The last Job, {}, {}", job.metadata.name, failure.cause)));
    }
    job.rules.has_succeeded().then(|| (Verdict::Healthy, "The last Job completed".into()))
}
