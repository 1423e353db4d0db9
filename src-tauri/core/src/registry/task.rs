//! One run of a watcher: attempts, and what each kind of failure leads to.
//!
//! A failure that time may mend leaves the rows in place, stale, and backs off. One that needs a
//! person drops the rows and blocks: it is tried again slowly, or, if that would take a new login,
//! only when someone retries.

use std::{future::pending, sync::Arc, time::Duration};

use tokio::time::{Instant, sleep};

use super::{
    Registry, Status, StopReason, WatchRequest, WatcherState,
    backoff::{self, Backoff},
    logs, sync,
    watcher::{Data, Watcher},
};
use crate::{
    Error, ErrorCode,
    cluster::{Cluster, Scope, Session},
    util::now_ms,
};

/// A run's access to its watcher, which ends the moment that the run is cancelled.
pub struct Writer {
    watcher: Arc<Watcher>,
    run: Scope,
}

impl Writer {
    pub fn request(&self) -> &WatchRequest {
        &self.watcher.request
    }

    pub(super) fn write<T>(&self, change: impl FnOnce(&mut Data) -> T) -> Option<T> {
        self.watcher.update(|data| (!self.run.is_cancelled()).then(|| change(data)))
    }

    pub fn go_live(&self) {
        self.write(|data| {
            if std::mem::replace(&mut data.status, Status::new(WatcherState::Live)).error.is_some() {
                data.reconnects += 1;
                self.record("is live again");
            }
        });
    }

    fn fail(&self, state: WatcherState, error: Error, wait: Option<Duration>) {
        // The cache is returned, to be freed outside the lock.
        self.write(|data| {
            if data.status.state != state {
                self.record(&format!(
                    "is {}: {error}",
                    if state == WatcherState::Blocked { "blocked" } else { "cut off" }
                ));
            }
            let discarded = (state == WatcherState::Blocked).then(|| data.discard());
            let next_retry_at = wait.map(|wait| now_ms() + wait.as_millis() as i64);
            data.last_error = Some(error.clone());
            data.status =
                Status { error: Some(error), stale_since: data.stale_since(), next_retry_at, ..Status::new(state) };
            discarded
        });
    }

    fn record(&self, what: &str) {
        self.watcher
            .journal
            .record(Some(&self.request().context), format!("the watch on {} {what}", self.request().describe()));
    }
}

pub fn spawn(registry: &Arc<Registry>, watcher: &Arc<Watcher>, cluster: Arc<Cluster>, life: &Scope) -> Scope {
    let run = life.child();
    let writer = Writer { watcher: watcher.clone(), run: run.clone() };
    let owner = Arc::downgrade(registry);
    registry.runtime.spawn(run.run(async move {
        tokio::select! {
            () = attempts(&writer, &cluster) => {}
            () = show_logins(&writer, &cluster) => {}
        }
        owner.upgrade().inspect(|registry| registry.expire(writer.watcher.id, &writer.run, StopReason::Finished));
    }));
    run
}

/// Returns only when a log has ended.
async fn attempts(writer: &Writer, cluster: &Arc<Cluster>) {
    let mut backoff = Backoff::default();
    let mut rediscover = false;
    loop {
        let mut retries = cluster.auth.retries();
        let mut live_since = None;
        let session = Session::new(cluster.clone(), &writer.run);
        let outcome = match &writer.request().log {
            Some(target) => logs::follow(&session, target, writer, &mut live_since).await,
            None => sync::follow(&session, writer, rediscover, &mut live_since).await,
        };
        let Err(error) = outcome.map_err(|error| session.scrub(error)) else { return };
        // The next attempt gets a new connection.
        drop(session);
        rediscover = error.code == ErrorCode::UnknownResource;
        let uptime = live_since.as_ref().map(Instant::elapsed).unwrap_or_default();
        let (state, wait) = match error.code {
            ErrorCode::Unreachable
            | ErrorCode::Timeout
            | ErrorCode::Server
            | ErrorCode::Expired
            | ErrorCode::Stopped => (WatcherState::Retrying, Some(backoff.next(uptime, error.retry_after))),
            ErrorCode::InvalidConfig | ErrorCode::LoginFailed => (WatcherState::Blocked, None),
            // A container that has yet to start has no log.
            ErrorCode::InvalidArgument if error.message.contains("is waiting to start") => {
                (WatcherState::Retrying, Some(backoff.next(uptime, None)))
            }
            _ => (WatcherState::Blocked, (!cluster.auth.is_blocked()).then(backoff::slow)),
        };
        writer.fail(state, error, wait);
        tokio::select! {
            () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
            _ = retries.changed() => {}
        }
        writer.write(|data| data.status.next_retry_at = None);
    }
}

async fn show_logins(writer: &Writer, cluster: &Cluster) {
    if let Some(mut prompts) = cluster.auth.prompts() {
        prompts.mark_changed();
        while prompts.changed().await.is_ok() {
            let prompt = prompts.borrow_and_update().clone();
            writer.write(|data| data.status.login = prompt.filter(|_| data.status.state != WatcherState::Live));
        }
    }
    pending().await
}
