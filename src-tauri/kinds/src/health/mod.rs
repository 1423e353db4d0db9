//! The health of an object. Each kind judges its own, in `Rules::issues` and `Rules::diagnose`.
//! This module has what they share.

pub mod columns;
mod conditions;
mod diagnosis;
pub mod rows;
mod verdict;
pub(crate) mod words;

use serde::Serialize;

pub(crate) use self::{conditions::Polarity, diagnosis::refusal};
pub use self::{
    conditions::{Condition, ReportedStatus},
    diagnosis::Diagnosis,
    verdict::{Health, HealthStatus, Verdict},
};
use crate::meta::{ObjectMeta, Time};

pub(crate) const DAY_MS: i64 = 86_400_000;
/// How long an object may take to start before that is a problem.
pub(crate) const STARTUP_GRACE_MS: i64 = 60_000;
/// How long a crash stays a problem after the container has restarted.
pub(crate) const RECENT_CRASH_MS: i64 = 600_000;
/// How long an object may take to be deleted before that is a problem.
const DELETION_GRACE_MS: i64 = 600_000;
const MAX_DETAIL_CHARS: usize = 1000;

/// How healthy a row looks, judged by its status and readiness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Tone {
    /// The row's columns say nothing about its health.
    Plain,
    /// Running, ready, bound.
    Good,
    /// Pending, terminating, not all ready.
    Warning,
    /// Failed, crashing, lost.
    Bad,
    /// Finished its work.
    Done,
}

/// Something that is wrong with an object, or that will be if it lasts.
#[derive(Clone, Debug, PartialEq)]
pub struct HealthIssue {
    /// Degraded, or Progressing if the object only takes too long, or Healthy if it works until its next restart.
    pub verdict: Verdict,
    pub tone: Tone,
    /// A phrase that follows the object's name, such as `was evicted`. Pods with the same cause get the same text.
    pub cause: String,
    /// The cluster's own message.
    pub detail: String,
    /// The container of a pod that it is about, or `""`.
    pub container: String,
    /// When it began, in milliseconds since the epoch, if the object says so.
    pub since: Option<i64>,
    /// Whether healthy objects show it for a moment too, because controllers act one after another.
    pub is_often_transient: bool,
    /// When the issue begins to count, in milliseconds since the epoch.
    pub active_from: i64,
    /// When it stops counting. `i64::MAX` means never.
    pub active_until: i64,
}

impl HealthIssue {
    pub fn new(tone: Tone, cause: impl Into<String>, detail: &str) -> Self {
        Self {
            verdict: Verdict::Degraded,
            tone,
            cause: cause.into(),
            detail: detail.chars().take(MAX_DETAIL_CHARS).collect(),
            container: String::new(),
            since: None,
            is_often_transient: false,
            active_from: i64::MIN,
            active_until: i64::MAX,
        }
    }

    /// The issue of an object that takes too long, with no sign that it has failed.
    pub fn slow(cause: impl Into<String>, detail: &str) -> Self {
        Self { verdict: Verdict::Progressing, ..Self::new(Tone::Warning, cause, detail) }
    }

    pub(crate) fn since(self, since: Option<i64>) -> Self {
        Self { since, ..self }
    }

    pub fn often_transient(self) -> Self {
        Self { is_often_transient: true, ..self }
    }

    /// Returns the same issue, with a more exact cause.
    pub(crate) fn explained(&self, cause: impl Into<String>, detail: &str) -> Self {
        let Self { cause, detail, .. } = Self::new(self.tone, cause, detail);
        Self { cause, detail, ..self.clone() }
    }

    pub(crate) fn status(&self) -> HealthStatus {
        HealthStatus { verdict: self.verdict, tone: self.tone }
    }

    /// Makes the issue count only from `grace_ms` after the timestamp `start`.
    pub(crate) fn with_grace_period(self, start: &Time, grace_ms: i64) -> Self {
        let since = start.ms();
        Self { since, active_from: since.map_or(i64::MIN, |start| start.saturating_add(grace_ms)), ..self }
    }

    pub fn is_active_at(&self, now: i64) -> bool {
        (self.active_from..self.active_until).contains(&now)
    }
}

/// How many of a workload's pods are ready, and how many it wants.
#[derive(Clone, Copy, Default)]
pub struct Readiness {
    pub ready: u64,
    pub desired: u64,
}

impl Readiness {
    pub fn tone(self) -> Tone {
        if self.ready >= self.desired {
            Tone::Good
        } else if self.ready == 0 {
            Tone::Bad
        } else {
            Tone::Warning
        }
    }
}

/// Returns the health of an object that needs another one, which does not exist. While all of its pods are ready it
/// still works, and only its next pod will fail.
pub fn missing_reference_status(is_serving: bool) -> HealthStatus {
    if is_serving { HealthStatus { verdict: Verdict::Healthy, tone: Tone::Warning } } else { Verdict::Degraded.into() }
}

/// Returns an issue for an object that is being deleted, which counts once that has taken too long.
pub(crate) fn stuck_deletion(metadata: &ObjectMeta, reported: &ReportedStatus) -> Option<HealthIssue> {
    if !metadata.is_being_deleted() {
        return None;
    }
    // A namespace says in its conditions what it still holds, and which finalizers that has.
    let blockers = reported.conditions().filter(|it| it.r#type.starts_with("Namespace") && it.status == "True");
    let finalizers = metadata.finalizers.iter().map(|name| format!("held by the finalizer {name}"));
    let details: Vec<_> = finalizers.chain(blockers.map(|it| it.message.clone())).collect();
    let issue = HealthIssue::new(Tone::Warning, "is stuck being deleted", &details.join(", "));
    Some(issue.with_grace_period(&metadata.deletion_timestamp, DELETION_GRACE_MS))
}
