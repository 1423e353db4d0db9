//! Events for whoever listens, and a bounded history, which is logged too, for whoever asks later.

use std::collections::VecDeque;

use parking_lot::Mutex;
use tokio::sync::broadcast;

use crate::{
    model::{Event, HistoryEntry},
    util::now_ms,
};

const HISTORY: usize = 1000;
/// Room for every watcher to change several times before a listener gets to run.
const BACKLOG: usize = 4096;

pub struct EventLog {
    history: Mutex<VecDeque<HistoryEntry>>,
    events: broadcast::Sender<Event>,
}

impl EventLog {
    pub fn new() -> Self {
        Self { history: Mutex::default(), events: broadcast::Sender::new(BACKLOG) }
    }

    pub fn record(&self, context: Option<&str>, message: String) {
        // Further lines are what a login plugin printed, which is for the screen alone.
        tracing::info!(context, event = message.lines().next());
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
