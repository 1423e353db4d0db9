//! The conditions in a status, and whether each type is good or bad when it is true.

use serde::Deserialize;

use super::{
    HealthIssue, Tone,
    words::{self, Meaning},
};
use crate::{meta::Time, summary::text::join_non_empty};

/// The fields of a status that have the same meaning in every kind.
#[derive(Default, Deserialize)]
pub struct ReportedStatus {
    conditions: Vec<Condition>,
    /// A route has conditions for each of its gateways.
    parents: Vec<ParentStatus>,
}

#[derive(Default, Deserialize)]
struct ParentStatus {
    conditions: Vec<Condition>,
}

#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    /// Knative and Cluster API set this to `Info` if the condition is no cause for concern.
    pub severity: String,
    /// Zero if it is not set.
    pub observed_generation: u64,
    pub last_transition_time: Time,
    pub last_update_time: Time,
}

/// What it means that a condition is true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Polarity {
    /// Good, and false is bad: `Ready`.
    Required,
    /// Good, but false is normal too: `Active`.
    Positive,
    /// `MemoryPressure`, `NotReady`.
    Negative,
    /// `Reconciling`.
    Progress,
    /// `Paused`.
    Suspension,
    Unknown,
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

    /// Returns whether a condition says how the object is doing. Only then does the lack of an issue mean that it is
    /// healthy.
    pub(crate) fn reports_health(&self) -> bool {
        self.conditions().any(|condition| condition.tone() != Tone::Plain)
    }

    /// Returns when the first of the unhealthy conditions became so.
    pub(crate) fn unhealthy_since(&self) -> Option<i64> {
        self.conditions().filter(|it| it.is_unhealthy()).filter_map(|it| it.last_transition_time.ms()).min()
    }

    /// Returns the worst condition as an issue.
    pub(crate) fn issue(&self) -> Option<HealthIssue> {
        let unhealthy = self.conditions().filter(|condition| condition.is_unhealthy());
        // `Ready` is preferred to any other condition, and then a bad one to a warning.
        let worst = unhealthy.min_by_key(|condition| (condition.r#type != "Ready", condition.tone() != Tone::Bad))?;
        Some(HealthIssue::new(worst.tone(), worst.cause(), &worst.detail()))
    }
}

impl Condition {
    /// Returns `None` for `Unknown`. Some controllers write the status in lower case, or as a boolean.
    pub(crate) fn value(&self) -> Option<bool> {
        self.status.to_ascii_lowercase().parse().ok()
    }

    pub(crate) fn polarity(&self) -> Polarity {
        // A type may have a domain as its prefix.
        let name = self.r#type.rsplit('/').next().unwrap_or_default();
        match name {
            "DisruptionTarget" => return Polarity::Negative,
            "ResolvedRefs" => return Polarity::Required,
            "UpdateAvailable" | "UpgradeAvailable" => return Polarity::Unknown,
            _ => {}
        }
        let meanings: Vec<_> = words::meanings(&words::split(name)).collect();
        // The words before the last one name the subject, as in `FailureDomainsReady`.
        let of_last_word = meanings.last().copied().flatten();
        if of_last_word == Some(Meaning::Required) {
            return Polarity::Required;
        }
        match of_last_word.or(meanings.into_iter().flatten().min()) {
            Some(Meaning::Error | Meaning::Unhealthy | Meaning::NegatedGood) => Polarity::Negative,
            Some(Meaning::Suspension) => Polarity::Suspension,
            Some(Meaning::Progress) => Polarity::Progress,
            Some(Meaning::Required | Meaning::Success) => Polarity::Positive,
            None => Polarity::Unknown,
        }
    }

    pub(crate) fn tone(&self) -> Tone {
        match (self.polarity(), self.value()) {
            (Polarity::Required, Some(true)) | (Polarity::Negative, Some(false)) => Tone::Good,
            (Polarity::Required, Some(false)) | (Polarity::Negative, Some(true)) => Tone::Bad,
            (Polarity::Required, None) => Tone::Warning,
            _ => Tone::Plain,
        }
    }

    pub(crate) fn is_unhealthy(&self) -> bool {
        matches!(self.tone(), Tone::Bad | Tone::Warning)
    }

    /// Returns the condition as a phrase that follows the object's name.
    pub(crate) fn cause(&self) -> String {
        match self.value() {
            Some(true) if self.r#type == "Ready" => "is Ready".into(),
            Some(false) if self.r#type == "Ready" => "is not Ready".into(),
            Some(true) => format!("reports {}=True", self.r#type),
            Some(false) => format!("reports {}=False", self.r#type),
            None => format!("reports {}=Unknown", self.r#type),
        }
    }

    pub(crate) fn detail(&self) -> String {
        join_non_empty(&[&self.reason, &self.message], ": ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn polarity(condition_type: &str) -> Polarity {
        Condition { r#type: condition_type.into(), ..Condition::default() }.polarity()
    }

    #[test]
    fn a_type_is_read_by_its_whole_words() {
        for (condition_type, expected) in [
            ("NotReady", Polarity::Negative),
            ("PartiallyReady", Polarity::Negative),
            ("FailoverReady", Polarity::Required),
            ("FailureDomainsReady", Polarity::Required),
            ("failure.example.invalid/Synced", Polarity::Required),
            ("Active", Polarity::Positive),
            ("UpgradeAvailable", Polarity::Unknown),
            ("EtcdIsVoter", Polarity::Unknown),
        ] {
            assert_eq!(polarity(condition_type), expected, "{condition_type}");
        }
    }

    #[test]
    fn every_condition_of_the_node_problem_detector_is_bad_when_true() {
        for condition_type in [
            "KernelDeadlock",
            "ReadonlyFilesystem",
            "FrequentKubeletRestart",
            "FrequentDockerRestart",
            "FrequentContainerdRestart",
            "FrequentUnregisterNetDevice",
            "CorruptDockerOverlay2",
            "KubeletUnhealthy",
            "ContainerRuntimeUnhealthy",
            "NTPProblem",
            "CperHardwareErrorFatal",
        ] {
            assert_eq!(polarity(condition_type), Polarity::Negative, "{condition_type}");
        }
    }
}
