//! A watcher's content as a snapshot, and then as batches of changes.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use serde::Serialize;
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};

use super::{Column, Feed, Item, Watcher, attach, feed::Revision, resume};
use crate::{
    model::{ErrorCode, Result, Status, StopReason, WatchRequest, WatcherState},
    policy::{ResumeListener, ViewStops},
    registry::Registry,
};

/// Changes within this time are delivered together.
const TICK: Duration = Duration::from_millis(50);
const MAX_ITEMS: usize = 2000;
const MAX_BYTES: usize = 2 << 20;

/// What has changed since the last batch.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Batch {
    /// Forget every earlier item first. True of the first batch.
    pub reset: bool,
    /// Items that are new or have changed, in order of their keys.
    pub upserted: Vec<Item>,
    /// Keys that are gone.
    pub deleted: Vec<String>,
    /// Whether this is a part of a larger batch, whose rest follows at once.
    pub more: bool,
    /// The columns, for the shape `table`.
    pub columns: Vec<Column>,
    /// The watcher's status. `stopped` with `more` false ends the subscription, unless that was opened with
    /// `keep_stopped` and waits to be resumed.
    pub status: Status,
    /// The watcher's id.
    pub watcher: String,
}

/// Keeps a watcher running until it is dropped.
pub struct Subscription {
    source: Source,
    resumed: Arc<ResumeListener>,
    feed: Feed,
    /// Taken from the feed, and not yet delivered.
    backlog: VecDeque<Revision>,
    columns: Arc<[Column]>,
    status: Option<Status>,
    not_before: Instant,
}

/// All that it takes to start the watcher.
struct Source {
    registry: Arc<Registry>,
    stops: ViewStops,
    request: WatchRequest,
    name: String,
    wake: Arc<Notify>,
}

impl Source {
    fn attach(&self) -> Result<Feed> {
        match attach(&self.registry, &self.stops, self.request.clone(), &self.name, self.wake.clone()) {
            Ok(Some(feed)) => Ok(feed),
            Ok(None) => Ok(self.stopped(Status::stopped(StopReason::User, None))),
            Err(error) if error.code == ErrorCode::UnknownContext && self.stops.resumes_by_itself() => {
                Ok(self.stopped(Status::not_started(error)))
            }
            Err(error) => Err(error),
        }
    }

    /// The feed of a watcher that never ran. Its id is 0.
    fn stopped(&self, status: Status) -> Feed {
        let watcher = Arc::new(Watcher::new(0, self.request.clone(), self.registry.event_log.clone()));
        watcher.data.lock().status = status;
        let inbox = watcher.add_inbox(&self.name, self.wake.clone());
        Feed::new(watcher, inbox, None)
    }
}

impl Subscription {
    pub(crate) fn open(registry: &Arc<Registry>, stops: ViewStops, request: WatchRequest, name: &str) -> Result<Self> {
        let wake = Arc::new(Notify::new());
        let resumed = stops.listen(wake.clone());
        let source = Source { registry: registry.clone(), stops, request, name: name.to_owned(), wake };
        Ok(Self {
            feed: source.attach()?,
            source,
            resumed,
            backlog: VecDeque::new(),
            columns: Arc::default(),
            status: None,
            not_before: Instant::now(),
        })
    }

    /// The id of the watcher behind it.
    pub fn watcher_id(&self) -> String {
        self.feed.watcher_id()
    }

    /// If it was opened with `keep_stopped`: a function that resumes its watcher after a stop by hand.
    ///
    /// That can be called while [`next`](Self::next) waits.
    pub fn resumer(&self) -> Option<Box<dyn Fn() + Send + Sync>> {
        if !self.source.stops.resumes_by_itself() {
            return None;
        }
        let stops = self.source.stops.clone();
        let request = self.source.request.clone();
        Some(Box::new(move || resume(&stops, &request)))
    }

    /// Waits for the next batch. `None` follows the batch that says why the watcher stopped.
    ///
    /// Changes that pile up between calls are merged. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Option<Batch> {
        let mut reset = false;
        while self.backlog.is_empty() || self.feed.was_reset() {
            if self.has_ended() {
                return None;
            }
            self.source.wake.notified().await;
            if Instant::now() < self.not_before {
                // Given back, so that the wake-up survives if this future is dropped.
                self.source.wake.notify_one();
                sleep_until(self.not_before).await;
                continue;
            }
            if self.resumed.take().contains(&self.source.request.context) && self.feed.has_stopped() {
                self.feed =
                    self.source.attach().unwrap_or_else(|error| self.source.stopped(Status::not_started(error)));
            }
            let delta = self.feed.take(false);
            let status_changed = self.status.replace(delta.status.clone()) != Some(delta.status);
            (reset, self.backlog, self.columns) = (delta.reset, delta.changes.into(), delta.columns);
            if reset || status_changed {
                break;
            }
        }
        self.not_before = Instant::now() + TICK;
        let mut batch = Batch {
            reset,
            upserted: Vec::new(),
            deleted: Vec::new(),
            more: false,
            columns: self.columns.to_vec(),
            status: self.status.clone()?,
            watcher: self.watcher_id(),
        };
        let mut bytes = 0;
        while bytes < MAX_BYTES
            && batch.upserted.len() + batch.deleted.len() < MAX_ITEMS
            && let Some(change) = self.backlog.pop_front()
        {
            match change.new {
                Some(entry) => {
                    let item = entry.to_item();
                    bytes += item.object.as_ref().map_or(entry.weight(), |json| json.get().len());
                    batch.upserted.push(item);
                }
                None => batch.deleted.extend(change.old.map(|entry| entry.key().to_owned())),
            }
        }
        batch.more = !self.backlog.is_empty();
        Some(batch)
    }

    fn has_ended(&self) -> bool {
        let Some(status) = &self.status else { return false };
        let can_resume = matches!(status.stop_reason, Some(StopReason::User | StopReason::ContextRemoved));
        status.state == WatcherState::Stopped && !(can_resume && self.source.stops.resumes_by_itself())
    }
}
