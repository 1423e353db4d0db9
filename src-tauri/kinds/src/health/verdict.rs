//! The verdict on an object, with its evidence.

use serde::{Deserialize, Serialize};

use super::{HealthIssue, MAX_DETAIL_CHARS, Tone};

/// How long an object may be progressing before that is a problem.
const PROGRESS_GRACE_MS: i64 = 900_000;

/// The health of an object. Where the evidence supports several verdicts, the first in this order holds.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Verdict {
    /// It has failed, or works only in part.
    Degraded,
    /// It is paused, cordoned or scaled to zero.
    Suspended,
    /// It is starting, rolling out or being deleted.
    Progressing,
    /// It does not say how it is doing.
    Unknown,
    /// It works, or has completed.
    Healthy,
}

/// A verdict, and the tone in which it is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HealthStatus {
    pub verdict: Verdict,
    pub tone: Tone,
}

impl HealthStatus {
    pub const COMPLETED: Self = Self { verdict: Verdict::Healthy, tone: Tone::Done };
    /// Something is wrong, but the object may still do its job.
    pub const WARNING: Self = Self { verdict: Verdict::Degraded, tone: Tone::Warning };
}

impl From<Verdict> for HealthStatus {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, tone: verdict.tone() }
    }
}

impl Verdict {
    pub fn tone(self) -> Tone {
        match self {
            Self::Degraded => Tone::Bad,
            Self::Suspended => Tone::Done,
            Self::Progressing => Tone::Warning,
            Self::Unknown => Tone::Plain,
            Self::Healthy => Tone::Good,
        }
    }
}

/// The verdict on an object of a custom kind.
#[derive(Clone, Debug)]
pub struct Health {
    pub verdict: Verdict,
    /// A phrase that follows the object's name and names the evidence, such as `is not Ready`.
    pub cause: String,
    /// The controller's own message.
    pub detail: String,
    /// When the progress began, in milliseconds since the epoch. Without it, progress never becomes a problem.
    pub(crate) progressing_since: Option<i64>,
}

impl Health {
    pub(crate) fn new(verdict: Verdict, cause: impl Into<String>, detail: &str) -> Self {
        let detail = detail.chars().take(MAX_DETAIL_CHARS).collect();
        Self { verdict, cause: cause.into(), detail, progressing_since: None }
    }

    pub(crate) fn since(self, progressing_since: Option<i64>) -> Self {
        Self { progressing_since, ..self }
    }

    /// A degraded object has an issue at once, and a progressing one after a grace period.
    pub(crate) fn issue(&self) -> Option<HealthIssue> {
        let active_from = match self.verdict {
            Verdict::Degraded => i64::MIN,
            Verdict::Progressing => self.progressing_since?.saturating_add(PROGRESS_GRACE_MS),
            _ => return None,
        };
        let issue = HealthIssue::new(self.verdict.tone(), &self.cause, &self.detail);
        Some(HealthIssue {
            verdict: self.verdict,
            since: self.progressing_since.filter(|at| *at > 0),
            active_from,
            ..issue
        })
    }
}
