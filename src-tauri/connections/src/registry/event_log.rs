//! Broadcasts events to listeners, and keeps a bounded history of messages, which also go to the log.

use std::collections::VecDeque;

use kubetend_common::clock::now_ms;
use parking_lot::Mutex;
use tokio::sync::broadcast;

use crate::model::{Event, HistoryEntry};

const MAX_HISTORY: usize = 1000;
/// The channel has room for every watcher to change several times before a listener gets to run.
const CHANNEL_CAPACITY: usize = 4096;

pub struct EventLog {
    history: Mutex<VecDeque<HistoryEntry>>,
    events: broadcast::Sender<Event>,
}

impl Default for EventLog {
    fn default() -> Self {
        Self { history: Mutex::default(), events: broadcast::Sender::new(CHANNEL_CAPACITY) }
    }
}

impl EventLog {
    pub fn record(&self, context: Option<&str>, message: String) {
        // Only the first line is logged. Further lines hold a login plugin's output, which is only for the screen.
        tracing::info!(context, event = message.lines().next());
        let mut history = self.history.lock();
        let id = history.back().map_or(1, |last| last.id + 1);
        if history.len() == MAX_HISTORY {
            history.pop_front();
        }
        history.push_back(HistoryEntry { id, at: now_ms(), context: context.map(str::to_owned), message });
    }

    pub fn history(&self) -> Vec<HistoryEntry> {
        self.history.lock().iter().cloned().collect()
    }

    pub fn emit(&self, event: Event) {
        // Sending fails only if there is no listener, which is fine.
        let _ = self.events.send(event);
    }

    pub fn listen(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }
}
