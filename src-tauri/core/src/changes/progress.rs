//! The progress of what a change has started.

use kubetend_kinds::health::Verdict;
use serde::{Deserialize, Serialize};

/// How far a rollout, a drain, a sync or a run of Helm has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Progress {
    /// Whether it goes on.
    pub state: ProgressState,
    /// For a rollout, the workload's verdict when it was last read. Null if the rollout is no longer followed.
    pub verdict: Option<Verdict>,
    /// What it waits for, or how it ended.
    pub message: String,
    /// The pods that are done, or the objects that Helm has changed.
    pub done: u64,
    /// How many there are in all.
    pub total: u64,
    /// For a drain, each pod.
    pub evictions: Vec<Eviction>,
}

/// Whether something goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ProgressState {
    /// It is under way.
    Running,
    /// It waits for a disruption budget, a lock or the connection.
    Held,
    /// It is complete.
    Settled,
    /// It will not be complete.
    Failed,
    /// It is not followed any more.
    Stopped,
}

/// One pod of a drain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Eviction {
    /// `shop/web-0`.
    pub pod: String,
    /// How it is doing.
    pub state: ProgressState,
    /// What it waits for, or how it ended.
    pub message: String,
}

impl Progress {
    pub(super) fn new(state: ProgressState, message: impl Into<String>, done: u64, total: u64) -> Self {
        Self { state, verdict: None, message: message.into(), done, total, evictions: Vec::new() }
    }

    /// Keeps the counts.
    pub(super) fn with_state(&self, state: ProgressState, message: String) -> Self {
        Self::new(state, message, self.done, self.total)
    }

    /// Returns the progress of a drain that ended before its first eviction.
    pub(super) fn no_evictions() -> Self {
        Self::new(ProgressState::Stopped, "No pod was evicted", 0, 0)
    }

    /// Adds up the counts. The state and the message are those of the one that is furthest from done.
    pub(super) fn sum(all: &[(String, &Self)]) -> Option<Self> {
        use ProgressState::{Failed, Held, Running, Settled, Stopped};
        let with_state = |state| all.iter().find(|(_, progress)| progress.state == state);
        let by_precedence = [Held, Running, Failed, Stopped, Settled];
        let (title, first) = by_precedence.into_iter().find_map(with_state)?;
        let needs_title = all.len() > 1 && first.state != Settled;
        let add = |count: fn(&Self) -> u64| all.iter().fold(0, |sum: u64, (_, it)| sum.saturating_add(count(it)));
        Some(Self {
            state: first.state,
            verdict: first.verdict,
            message: if needs_title { format!("{title}: {}", first.message) } else { first.message.clone() },
            done: add(|it| it.done),
            total: add(|it| it.total),
            evictions: all.iter().flat_map(|(_, it)| it.evictions.clone()).collect(),
        })
    }

    pub(super) fn stop(&mut self, message: &str) {
        if self.state.is_in_progress() {
            self.state = ProgressState::Stopped;
            self.verdict = None;
            self.message = message.into();
        }
        for eviction in self.evictions.iter_mut().filter(|eviction| eviction.state.is_in_progress()) {
            eviction.state = ProgressState::Stopped;
            eviction.message = "Still on the node when the drain stopped".into();
        }
    }
}

impl ProgressState {
    pub(super) fn is_in_progress(self) -> bool {
        matches!(self, Self::Running | Self::Held)
    }

    /// Returns the state as the history words it.
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Running | Self::Held => "under way",
            Self::Settled => "complete",
            Self::Failed => "failed",
            Self::Stopped => "no longer followed",
        }
    }
}
