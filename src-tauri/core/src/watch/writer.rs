//! A run's access to its watcher, which ends the moment that the run is cancelled.
//! Every change of a running watcher's status is made here.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};

use super::watcher::{Data, Watcher};
use crate::{
    cluster::{Requester, Scope},
    model::{Error, LoginPrompt, Status, WatchRequest, WatcherState},
    util::from_now,
};

pub struct Writer {
    pub watcher: Arc<Watcher>,
    run: Scope,
    live_since: Mutex<Option<Instant>>,
    /// Shared by the context's watchers: one of them is live again after a failure.
    pub recovered: watch::Sender<()>,
}

impl Writer {
    pub fn new(watcher: Arc<Watcher>, run: Scope, recovered: watch::Sender<()>) -> Self {
        Self { watcher, run, live_since: Mutex::default(), recovered }
    }

    pub fn request(&self) -> &WatchRequest {
        &self.watcher.request
    }

    pub fn write<T>(&self, change: impl FnOnce(&mut Data) -> T) -> Option<T> {
        self.watcher.update(|data| (!self.run.is_cancelled()).then(|| change(data)))
    }

    pub fn read<T>(&self, look: impl FnOnce(&Data) -> T) -> T {
        look(&self.watcher.data.lock())
    }

    /// Returns at once, unless it is idle.
    pub async fn until_wanted(&self, at_most: Duration) {
        let wanted = self.watcher.wanted.notified();
        if self.read(|data| data.idle_stop_at.is_some()) {
            let _ = tokio::time::timeout(at_most, wanted).await;
        }
    }

    /// With a `poll_interval`, there is no watch.
    pub fn go_live(&self, poll_interval: Option<Duration>) {
        self.live_since.lock().get_or_insert_with(Instant::now);
        self.write(|data| {
            let poll_interval = poll_interval.map(|interval| interval.as_millis() as u64);
            data.status = Status { poll_interval, ..Status::new(WatcherState::Live) };
            data.just_asked = false;
            if std::mem::take(&mut data.has_failed) {
                data.reconnects += 1;
                self.record("is live again");
                self.recovered.send_replace(());
            }
        });
    }

    /// Nothing has failed, but the rows can no longer be vouched for.
    pub fn doubt(&self) {
        self.write(Data::leave_live);
    }

    /// How long ago it went live, if it has since the last call.
    pub fn take_uptime(&self) -> Option<Duration> {
        self.live_since.lock().take().map(|since| since.elapsed())
    }

    pub fn fail(&self, state: WatcherState, error: Error, wait: Option<Duration>) {
        // The cache is returned, to be freed outside the lock.
        self.write(|data| {
            if data.status.state != state {
                let what = if state == WatcherState::Blocked { "blocked" } else { "cut off" };
                self.record(&format!("is {what}: {error}"));
            }
            let discarded = (state == WatcherState::Blocked).then(|| data.discard());
            (data.last_error, data.has_failed, data.just_asked) = (Some(error.clone()), true, false);
            let next_retry_at = wait.map(from_now);
            data.status =
                Status { error: Some(error), stale_since: data.stale_since(), next_retry_at, ..Status::new(state) };
            discarded
        });
    }

    pub fn record(&self, what: &str) {
        let request = self.request();
        self.watcher.event_log.record(Some(&request.context), format!("the watch on {} {what}", request.describe()));
    }
}

impl Requester for Writer {
    /// An idle watcher is on nobody's screen, so only the request that started it can start a login.
    fn may_log_in(&self) -> bool {
        self.read(|data| data.idle_stop_at.is_none() || data.just_asked)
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
