//! Delivers a watcher's cache as a snapshot, and then as batches of changes.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use kubetend_common::{ErrorCode, Result, Status, StopReason, WatchRequest, WatcherState};
use serde::Serialize;
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};

use super::{Column, Feed, Item, Watcher, attach, feed::EntryChange, resume};
use crate::{
    registry::Registry,
    stops::{ResumeListener, ViewStops},
};

/// Changes within this time are delivered together.
const BATCH_INTERVAL: Duration = Duration::from_millis(50);
const MAX_BATCH_ITEMS: usize = 2000;
const MAX_BATCH_BYTES: usize = 2 << 20;

/// What has changed since the last batch.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Batch {
    /// Whether to drop every earlier item first. It is true for the first batch.
    pub reset: bool,
    /// Items that are new or have changed, in order of their keys.
    pub upserted: Vec<Item>,
    /// Keys that are gone.
    pub deleted: Vec<String>,
    /// Whether this is part of a larger batch, the rest of which follows at once.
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
    subscriber: Subscriber,
    resumed: Arc<ResumeListener>,
    feed: Feed,
    /// Changes that have been taken from the feed, and not yet delivered.
    backlog: VecDeque<EntryChange>,
    columns: Arc<[Column]>,
    status: Option<Status>,
    /// The feed is not read again before this time.
    not_before: Instant,
}

/// Everything that is needed to attach to the watcher, at first and after a resume.
struct Subscriber {
    registry: Arc<Registry>,
    stops: ViewStops,
    request: WatchRequest,
    name: String,
    wake: Arc<Notify>,
}

impl Subscriber {
    fn attach(&self) -> Result<Feed> {
        match attach(&self.registry, &self.stops, self.request.clone(), &self.name, self.wake.clone()) {
            Ok(Some(feed)) => Ok(feed),
            Ok(None) => Ok(self.stopped_feed(Status::stopped(StopReason::User, None))),
            Err(error) if error.code == ErrorCode::UnknownContext && self.stops.resumes_by_itself() => {
                Ok(self.stopped_feed(Status::not_started(error)))
            }
            Err(error) => Err(error),
        }
    }

    /// Makes the feed of a placeholder watcher, which has the id 0 and never runs.
    fn stopped_feed(&self, status: Status) -> Feed {
        let watcher = Arc::new(Watcher::new(0, self.request.clone(), self.registry.event_log.clone()));
        watcher.data.lock().status = status;
        let inbox_id = watcher.add_inbox(&self.name, self.wake.clone());
        Feed::new(watcher, inbox_id, None)
    }
}

impl Subscription {
    #[doc(hidden)]
    pub fn open(registry: &Arc<Registry>, stops: ViewStops, request: WatchRequest, name: &str) -> Result<Self> {
        let wake = Arc::new(Notify::new());
        let resumed = stops.listen(wake.clone());
        let subscriber = Subscriber { registry: registry.clone(), stops, request, name: name.to_owned(), wake };
        Ok(Self {
            feed: subscriber.attach()?,
            subscriber,
            resumed,
            backlog: VecDeque::new(),
            columns: Arc::default(),
            status: None,
            not_before: Instant::now(),
        })
    }

    /// The id of the subscription's watcher.
    pub fn watcher_id(&self) -> String {
        self.feed.watcher_id()
    }

    /// Returns a function that resumes the watcher after the user has stopped it, if the subscription was opened
    /// with `keep_stopped`.
    ///
    /// The function can be called while [`next`](Self::next) waits.
    pub fn resumer(&self) -> Option<Box<dyn Fn() + Send + Sync>> {
        if !self.subscriber.stops.resumes_by_itself() {
            return None;
        }
        let stops = self.subscriber.stops.clone();
        let request = self.subscriber.request.clone();
        Some(Box::new(move || resume(&stops, &request)))
    }

    /// Waits for the next batch. `None` follows the batch that says why the watcher stopped.
    ///
    /// Changes that pile up between calls are merged. This method is cancel safe.
    pub async fn next(&mut self) -> Option<Batch> {
        let mut reset = false;
        while self.backlog.is_empty() || self.feed.was_reset() {
            if self.has_ended() {
                return None;
            }
            self.subscriber.wake.notified().await;
            if Instant::now() < self.not_before {
                // Put the notification back, so that it is not lost if this future is dropped.
                self.subscriber.wake.notify_one();
                sleep_until(self.not_before).await;
                continue;
            }
            self.reattach_if_resumed();
            let delta = self.feed.take_delta(false);
            let status_changed = self.status.replace(delta.status.clone()) != Some(delta.status);
            reset = delta.reset;
            self.backlog = delta.changes.into();
            self.columns = delta.columns;
            if reset || status_changed {
                break;
            }
        }
        self.not_before = Instant::now() + BATCH_INTERVAL;
        self.take_batch(reset)
    }

    fn reattach_if_resumed(&mut self) {
        let subscriber = &self.subscriber;
        let is_resumed = self.resumed.take().contains(&subscriber.request.context);
        if is_resumed && self.feed.has_stopped() {
            self.feed = subscriber.attach().unwrap_or_else(|error| subscriber.stopped_feed(Status::not_started(error)));
        }
    }

    /// Moves as many changes out of the backlog as fit into one batch.
    fn take_batch(&mut self, reset: bool) -> Option<Batch> {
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
        while bytes < MAX_BATCH_BYTES
            && batch.upserted.len() + batch.deleted.len() < MAX_BATCH_ITEMS
            && let Some(change) = self.backlog.pop_front()
        {
            match change.new {
                Some(entry) => {
                    let item = entry.to_item();
                    bytes += item.object.as_ref().map_or(entry.memory_size(), |json| json.get().len());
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
        let waits_for_resume = can_resume && self.subscriber.stops.resumes_by_itself();
        status.state == WatcherState::Stopped && !waits_for_resume
    }
}
