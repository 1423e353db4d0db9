//! Judges an object of any kind by the conditions in its status.

use serde::Deserialize;

use super::{HealthIssue, Tone};
use crate::{meta::Time, summary::text::join_non_empty};

/// The fields of a status that have the same meaning in every kind.
#[derive(Default, Deserialize)]
pub struct ReportedStatus {
    conditions: Vec<Condition>,
    /// A route has conditions for each of its gateways.
    parents: Vec<ParentStatus>,
    /// Argo CD's applications, and some other kinds, have this in place of conditions.
    health: ReportedHealth,
}

#[derive(Default, Deserialize)]
struct ParentStatus {
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
struct ReportedHealth {
    status: Option<String>,
    message: String,
}

#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    pub last_transition_time: Time,
    pub last_update_time: Time,
}

impl ReportedStatus {
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.conditions.iter().chain(self.parents.iter().flat_map(|parent| &parent.conditions))
    }

    pub fn condition(&self, condition_type: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.r#type == condition_type)
    }

    pub fn true_condition(&self, condition_type: &str) -> Option<&Condition> {
        self.condition(condition_type).filter(|condition| condition.status == "True")
    }

    pub fn false_condition(&self, condition_type: &str) -> Option<&Condition> {
        self.condition(condition_type).filter(|condition| condition.status == "False")
    }

    /// Returns whether the status says how the object is doing. Only then does the lack of an issue mean that it is
    /// healthy.
    pub fn reports_health(&self) -> bool {
        self.health.status.is_some() || self.conditions().any(|condition| condition.tone() != Tone::Plain)
    }

    /// Judges by `status.health`, or else by the conditions.
    pub(crate) fn issue(&self) -> Option<HealthIssue> {
        if let Some(state @ ("Degraded" | "Missing" | "Unknown")) = self.health.status.as_deref() {
            let tone = if state == "Degraded" { Tone::Bad } else { Tone::Warning };
            return Some(HealthIssue::new(tone, format!("has the health {state}"), &self.health.message));
        }
        let unhealthy = self.conditions().filter(|condition| condition.is_unhealthy());
        // `Ready` is preferred to any other condition, and then a bad one to a warning.
        let worst = unhealthy.min_by_key(|condition| (condition.r#type != "Ready", condition.tone() != Tone::Bad))?;
        let cause = match worst.status.as_str() {
            "True" => format!("has the condition {}", worst.r#type),
            "False" => format!("is not {}", worst.r#type),
            _ => format!("is not known to be {}", worst.r#type),
        };
        Some(HealthIssue::new(worst.tone(), cause, &join_non_empty(&[&worst.reason, &worst.message], ": ")))
    }
}

impl Condition {
    pub(crate) fn tone(&self) -> Tone {
        if is_bad_when_true(&self.r#type) {
            match self.status.as_str() {
                "True" => Tone::Bad,
                "False" => Tone::Good,
                _ => Tone::Plain,
            }
        } else if is_good_when_true(&self.r#type) {
            match self.status.as_str() {
                "True" => Tone::Good,
                "False" => Tone::Bad,
                _ => Tone::Warning,
            }
        } else {
            Tone::Plain
        }
    }

    pub(crate) fn is_unhealthy(&self) -> bool {
        matches!(self.tone(), Tone::Bad | Tone::Warning)
    }
}

fn is_bad_when_true(condition_type: &str) -> bool {
    const WORDS: [&str; 9] =
        ["Pressure", "Unavailable", "Fail", "Degraded", "Stalled", "Error", "DisruptionTarget", "Deadlock", "Readonly"];
    WORDS.iter().any(|word| condition_type.contains(word))
}

fn is_good_when_true(condition_type: &str) -> bool {
    const TYPES: [&str; 7] =
        ["Available", "Healthy", "Synced", "Accepted", "Programmed", "ResolvedRefs", "Established"];
    condition_type.ends_with("Ready") || TYPES.contains(&condition_type)
}
