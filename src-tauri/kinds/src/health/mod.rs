//! The health of an object. Each kind judges its own, in `Rules::issue`. This module has what they share.

pub mod columns;
mod conditions;
mod verdict;
pub(crate) mod words;

use serde::Serialize;

pub(crate) use self::conditions::Polarity;
pub use self::{
    conditions::{Condition, ReportedStatus},
    verdict::{Health, Verdict},
};
use crate::meta::{ObjectMeta, Time};

/// How long an object may take to start before that is a problem.
pub(crate) const STARTUP_GRACE_MS: i64 = 60_000;
/// How long an object may take to be deleted before that is a problem.
const DELETION_GRACE_MS: i64 = 600_000;
const MAX_DETAIL_CHARS: usize = 500;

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
    pub tone: Tone,
    /// A phrase that follows the object's name, such as `was evicted`. Pods with the same cause get the same text.
    pub cause: String,
    /// The cluster's own message.
    pub detail: String,
    /// When the issue begins to count, in milliseconds since the epoch.
    pub active_from: i64,
    /// When it stops counting. `i64::MAX` means never.
    pub active_until: i64,
}

impl HealthIssue {
    pub fn new(tone: Tone, cause: impl Into<String>, detail: &str) -> Self {
        Self {
            tone,
            cause: cause.into(),
            detail: detail.chars().take(MAX_DETAIL_CHARS).collect(),
            active_from: i64::MIN,
            active_until: i64::MAX,
        }
    }

    /// Makes the issue count only from `grace_ms` after the timestamp `start`.
    pub(crate) fn with_grace_period(self, start: &Time, grace_ms: i64) -> Self {
        Self { active_from: start.ms().map_or(i64::MIN, |start| start.saturating_add(grace_ms)), ..self }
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

/// Returns an issue for an object that is being deleted, which counts once that has taken too long.
pub(crate) fn stuck_deletion(metadata: &ObjectMeta, reported: &ReportedStatus) -> Option<HealthIssue> {
    if !metadata.is_being_deleted() {
        return None;
    }
    // A namespace says in its conditions what it still holds, and which finalizers that has.
    let blockers = reported.conditions().filter(|it| it.r#type.starts_with("Namespace") && it.status == "True");
    let details: Vec<_> = metadata.finalizers.iter().chain(blockers.map(|it| &it.message)).cloned().collect();
    let issue = HealthIssue::new(Tone::Warning, "is stuck being deleted", &details.join(", "));
    Some(issue.with_grace_period(&metadata.deletion_timestamp, DELETION_GRACE_MS))
}
