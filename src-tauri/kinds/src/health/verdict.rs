//! The verdict on an object of a custom kind, with its evidence.

use serde::Deserialize;

use super::{HealthIssue, MAX_DETAIL_CHARS, Tone};

/// How long an object may be progressing before that is a problem.
const PROGRESS_GRACE_MS: i64 = 900_000;

/// Where an object's status supports several verdicts, the first in this order holds.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Degraded,
    Suspended,
    Progressing,
    Unknown,
    Healthy,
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
        Some(HealthIssue { active_from, ..HealthIssue::new(self.verdict.tone(), &self.cause, &self.detail) })
    }
}
