//! A run's write access to its watcher. Writes have no effect from the moment that the run is cancelled.
//! A run reports each change of the watcher's state through its [`Writer`].

use std::{sync::Arc, time::Duration};

use kubetend_client::{Requester, Scope};
use kubetend_common::{Error, LoginPrompt, Status, WatchRequest, WatcherState, clock::from_now};
use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};

use super::{
    RuleSource,
    watcher::{Watcher, WatcherData},
};

pub struct Writer {
    pub watcher: Arc<Watcher>,
    run_scope: Scope,
    live_since: Mutex<Option<Instant>>,
    /// Fires when any watcher of the same context is live again after a failure.
    pub context_recovered: watch::Sender<()>,
    pub rule_source: Option<RuleSource>,
}

impl Writer {
    pub fn new(watcher: Arc<Watcher>, run_scope: Scope, context_recovered: watch::Sender<()>) -> Self {
        Self { watcher, run_scope, live_since: Mutex::default(), context_recovered, rule_source: None }
    }

    pub fn request(&self) -> &WatchRequest {
        &self.watcher.request
    }

    /// Returns `None`, and does not call `change`, if the run has been cancelled.
    pub fn write<T>(&self, change: impl FnOnce(&mut WatcherData) -> T) -> Option<T> {
        self.watcher.update(|data| (!self.run_scope.is_cancelled()).then(|| change(data)))
    }

    pub fn read<T>(&self, read: impl FnOnce(&WatcherData) -> T) -> T {
        read(&self.watcher.data.lock())
    }

    /// Waits until the watcher is in use, but no longer than `max_wait`.
    pub async fn wait_while_idle(&self, max_wait: Duration) {
        let no_longer_idle = self.watcher.no_longer_idle.notified();
        if self.read(WatcherData::is_idle) {
            let _ = tokio::time::timeout(max_wait, no_longer_idle).await;
        }
    }

    /// `poll_interval` is set if the watcher polls instead of watching.
    pub fn set_live(&self, poll_interval: Option<Duration>) {
        self.live_since.lock().get_or_insert_with(Instant::now);
        self.write(|data| {
            let poll_interval = poll_interval.map(|interval| interval.as_millis() as u64);
            data.status = Status::new(WatcherState::Live).with_poll_interval(poll_interval);
            data.is_first_attempt = false;
            if std::mem::take(&mut data.failed_since_live) {
                data.reconnects += 1;
                self.record("is live again");
                self.context_recovered.send_replace(());
            }
        });
    }

    /// Reports that the rows may be out of date, although nothing has failed.
    pub fn set_stale(&self) {
        self.write(WatcherData::leave_live);
    }

    /// Returns how long ago the watcher went live, if it has done so since the last call.
    pub fn take_uptime(&self) -> Option<Duration> {
        self.live_since.lock().take().map(|since| since.elapsed())
    }

    /// Reports a failure and the wait until the next attempt. A blocked watcher also loses its cache.
    pub fn set_failed(&self, state: WatcherState, error: Error, wait: Option<Duration>) {
        let is_blocked = state == WatcherState::Blocked;
        // The closure returns the old cache, so that it is freed outside the lock.
        self.write(|data| {
            if data.status.state != state {
                let condition = if is_blocked { "blocked" } else { "cut off" };
                self.record(&format!("is {condition}: {error}"));
            }
            let old_cache = is_blocked.then(|| data.take_cache());
            data.last_error = Some(error.clone());
            data.failed_since_live = true;
            data.is_first_attempt = false;
            data.status = Status::failed(state, error).with_stale_since(data.stale_since());
            data.status.next_retry_at = wait.map(from_now);
            old_cache
        });
    }

    /// Adds a line about this watcher to the event log.
    pub fn record(&self, what: &str) {
        let request = self.request();
        self.watcher.event_log.record(Some(&request.context), format!("the watch on {} {what}", request.describe()));
    }
}

impl Requester for Writer {
    /// An idle watcher is on nobody's screen, so it may start a login only in its first attempt.
    fn may_log_in(&self) -> bool {
        self.read(|data| !data.is_idle() || data.is_first_attempt)
    }

    fn show(&self, prompt: Option<LoginPrompt>) {
        self.write(|data| {
            if prompt.is_some() {
                data.leave_live();
            }
            data.status.login = prompt;
        });
    }
}
