//! Events for whoever listens, and a bounded history for whoever asks later.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::broadcast;

use super::{WatcherInfo, WatcherStopped};
use crate::{ContextsChanged, util::now_ms};

const HISTORY: usize = 1000;
/// Room for every watcher to change several times before a listener gets to run.
const BACKLOG: usize = 4096;

/// Something that happened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// Contexts were added, removed or changed, and the registry has acted on it.
    ContextsChanged(ContextsChanged),
    /// Something in the list of contexts differs: also `current-context`, a problem, a source, a mark.
    ConfigChanged,
    /// A watcher started, or its status or subscribers changed.
    WatcherChanged(Box<WatcherInfo>),
    /// A watcher stopped.
    WatcherStopped(Box<WatcherStopped>),
}

/// One line of the timeline.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HistoryEntry {
    /// Counts up from 1.
    pub id: u64,
    /// When it happened, in milliseconds since the epoch.
    pub at: i64,
    /// The context concerned, if it is only one.
    pub context: Option<String>,
    /// What happened, and why.
    pub message: String,
}

pub struct Journal {
    history: Mutex<VecDeque<HistoryEntry>>,
    events: broadcast::Sender<Event>,
}

impl Journal {
    pub fn new() -> Self {
        Self { history: Mutex::default(), events: broadcast::Sender::new(BACKLOG) }
    }

    pub fn record(&self, context: Option<&str>, message: String) {
        let mut history = self.history.lock();
        let id = history.back().map_or(1, |last| last.id + 1);
        if history.len() == HISTORY {
            history.pop_front();
        }
        history.push_back(HistoryEntry { id, at: now_ms(), context: context.map(str::to_owned), message });
    }

    pub fn history(&self) -> Vec<HistoryEntry> {
        self.history.lock().iter().cloned().collect()
    }

    pub fn emit(&self, event: Event) {
        // Having no listener is no failure.
        let _ = self.events.send(event);
    }

    pub fn listen(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }
}
