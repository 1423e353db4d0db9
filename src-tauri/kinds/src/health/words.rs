//! The meaning of the words that controllers use in condition types, reasons and phases.
//!
//! Only whole words count, so `FailoverReady` says nothing of a failure.

use std::{collections::HashMap, sync::LazyLock};

const ERROR_WORDS: &str = "\
    err error errored errors exceeded fail failed failing fails failure failures fatal invalid";
const UNHEALTHY_WORDS: &str = "\
    abnormal aborted backoff broken cannot conflict conflicted corrupt corrupted corruption crash crashed \
    crashing critical dead deadlock degraded denied disconnected down expired faulted faulty forbidden frequent \
    incompatible lost misconfigured missing offline pressure problem readonly red refused rejected stalled stuck \
    terminal timeout unable unauthorized unavailable unhealthy unreachable unrecoverable unschedulable \
    unsuccessful unsupported yellow";
const PROGRESS_WORDS: &str = "\
    applying awaiting backingup bootstrapping building configuring connecting creating deleting deploying \
    draining init initializing installing issuing launching migrating modifying new pending preparing processing \
    progress progressing provisioning queued rebalancing reconciling recovering resizing restarting restoring \
    rolling scaling scheduling starting stopping submitted syncing terminating updating upgrading validating \
    waiting";
const SUSPENSION_WORDS: &str = "\
    hibernated hibernating paused stopped suspended";
/// A condition whose type ends in one of these should be true.
const REQUIRED_WORDS: &str = "\
    accepted admitted available deployed established healthy installed programmed provisioned ready reconciled \
    resolved succeeded success successful synced synchronized valid validated";
/// These are good news too, but a healthy object need not have them.
const SUCCESS_WORDS: &str = "\
    active applied bound complete completed connected done green ok online operational running";

/// If the words of a text have several meanings, the first in this order holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// An operation has failed: `InstallFailed`.
    Error,
    /// A bad state: `Unreachable`.
    Unhealthy,
    Suspension,
    Progress,
    /// The negation of a good word: `NotReady`.
    NegatedGood,
    /// What must hold for an object to be healthy: `Ready`, `NoErrors`.
    Required,
    /// Good, but not needed for health: `Active`.
    Success,
}

impl Meaning {
    pub fn is_good(self) -> bool {
        matches!(self, Self::Required | Self::Success)
    }

    fn negated(self) -> Option<Self> {
        match self {
            Self::Error | Self::Unhealthy => Some(Self::Required),
            Self::Required | Self::Success => Some(Self::NegatedGood),
            Self::Suspension | Self::Progress | Self::NegatedGood => None,
        }
    }
}

static MEANINGS: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| {
    let lists = [
        (ERROR_WORDS, Meaning::Error),
        (UNHEALTHY_WORDS, Meaning::Unhealthy),
        (SUSPENSION_WORDS, Meaning::Suspension),
        (PROGRESS_WORDS, Meaning::Progress),
        (REQUIRED_WORDS, Meaning::Required),
        (SUCCESS_WORDS, Meaning::Success),
    ];
    lists.into_iter().flat_map(|(words, meaning)| words.split(' ').map(move |word| (word, meaning))).collect()
});

/// Splits `TLSCertNotReady`, `HEALTH_ERR` or `in-progress` into words in lower case.
pub fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        for (index, &letter) in part.iter().enumerate() {
            let follows_lowercase = index > 0 && !part[index - 1].is_ascii_uppercase();
            let precedes_lowercase = part.get(index + 1).is_some_and(u8::is_ascii_lowercase);
            if index == 0 || (letter.is_ascii_uppercase() && (follows_lowercase || precedes_lowercase)) {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut() {
                word.push(char::from(letter.to_ascii_lowercase()));
            }
        }
    }
    words
}

/// Returns the meaning of each word, after any negation of it.
pub fn meanings(words: &[String]) -> impl Iterator<Item = Option<Meaning>> {
    words.iter().enumerate().map(|(index, word)| {
        let meaning = *MEANINGS.get(word.as_str())?;
        let previous = index.checked_sub(1).map_or("", |index| words[index].as_str());
        match previous {
            _ if words.get(index + 1).is_some_and(|next| next == "free") && !meaning.is_good() => meaning.negated(),
            "no" | "non" | "not" => meaning.negated(),
            "partial" | "partially" if meaning.is_good() => meaning.negated(),
            "scale" | "scaled" | "scaling" | "shut" | "shutting" if word == "down" => None,
            _ => Some(meaning),
        }
    })
}

/// Returns the meaning of a reason or a phase as a whole.
pub fn meaning(text: &str) -> Option<Meaning> {
    meanings(&split(text)).flatten().min()
}

#[cfg(test)]
mod tests {
    use super::{Meaning::*, *};

    #[test]
    fn a_text_is_split_in_any_case_style() {
        assert_eq!(split("TLSCertNotReady"), ["tls", "cert", "not", "ready"]);
        assert_eq!(split("HEALTH_ERR in-progress é2Fast"), ["health", "err", "in", "progress", "2", "fast"]);
    }

    #[test]
    fn only_whole_words_count_and_a_negation_turns_them() {
        for (text, expected) in [
            ("Failover", None),
            ("Deferred", None),
            ("Initialized", None),
            ("UpgradeFailed", Some(Error)),
            ("NoErrors", Some(Required)),
            ("ErrorFree", Some(Required)),
            ("PartiallyReady", Some(NegatedGood)),
            ("WaitingForReady", Some(Progress)),
            ("NotPaused", None),
            ("PartiallyFailed", Some(Error)),
            ("ScalingDown", Some(Progress)),
            ("Down", Some(Unhealthy)),
        ] {
            assert_eq!(meaning(text), expected, "{text}");
        }
    }
}
