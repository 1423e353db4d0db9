//! One watcher's data: its cache, its status, and what each subscriber has yet to see.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Instant,
};

use kubetend_client::Kind;
use kubetend_common::{Error, Status, StopReason, WatchRequest, WatcherState, clock::now_ms};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Column, Entry, Item, cache::Cache, custom_rows::CustomRowJudge, feed::Inbox};
use crate::{
    model::{Event, WatcherInfo, WatcherStopped},
    registry::{Disruption, EventLog},
};

pub struct Watcher {
    pub(super) id: u64,
    pub(super) request: WatchRequest,
    pub(super) event_log: Arc<EventLog>,
    pub(super) data: Mutex<WatcherData>,
    /// Notified when an idle watcher gets a subscriber or a pin again.
    pub(super) no_longer_idle: Notify,
    started_at: i64,
}

/// The resource version that a complete cache has reached, from which a watch can resume.
#[derive(Clone)]
pub struct ResumePoint {
    pub kind: Kind,
    pub resource_version: String,
    /// Set if the cache has the table rows of a custom kind.
    pub judge: Option<Arc<CustomRowJudge>>,
}

pub struct WatcherData {
    pub status: Status,
    pub cache: Cache,
    /// It changes only together with the cache. With `None`, the next attempt must list.
    pub resume_point: Option<ResumePoint>,
    pub columns: Arc<[Column]>,
    pub(super) inboxes: BTreeMap<u64, Inbox>,
    pub pinned: bool,
    /// The time at which the watcher will stop, while it is idle.
    pub idle_stop_at: Option<i64>,
    /// Whether the watcher is still in its first attempt since someone started or restarted it.
    pub is_first_attempt: bool,
    pub failed_since_live: bool,
    pub reconnects: u32,
    pub last_error: Option<Error>,
    pub(super) activity: Activity,
}

impl Watcher {
    pub(super) fn new(id: u64, request: WatchRequest, event_log: Arc<EventLog>) -> Self {
        let data = WatcherData {
            status: Status::new(WatcherState::Starting),
            cache: Cache::default(),
            resume_point: None,
            is_first_attempt: true,
            failed_since_live: false,
            columns: Arc::default(),
            inboxes: BTreeMap::new(),
            pinned: false,
            idle_stop_at: None,
            reconnects: 0,
            last_error: None,
            activity: Activity::new(),
        };
        Self { id, request, event_log, data: Mutex::new(data), no_longer_idle: Notify::new(), started_at: now_ms() }
    }

    pub fn info(&self) -> WatcherInfo {
        self.build_info(&mut self.data.lock())
    }

    pub fn items(&self) -> Vec<Item> {
        self.entries().iter().map(|entry| entry.to_item()).collect()
    }

    pub(super) fn entries(&self) -> Vec<Arc<Entry>> {
        self.data.lock().cache.iter().cloned().collect()
    }

    pub fn item(&self, key: &str) -> Option<Item> {
        self.data.lock().cache.get(key).map(|entry| entry.to_item())
    }

    /// Returns the new inbox's id.
    pub(super) fn add_inbox(&self, subscriber: &str, wake: Arc<Notify>) -> u64 {
        self.update(|data| {
            let id = data.inboxes.last_key_value().map_or(0, |(last_id, _)| last_id + 1);
            data.inboxes.insert(id, Inbox::new(subscriber, wake));
            id
        })
    }

    /// Changes the data, wakes the subscribers, and emits an event if something changed that listeners show.
    pub(super) fn update<T>(&self, change: impl FnOnce(&mut WatcherData) -> T) -> T {
        let mut data = self.data.lock();
        let reported = |data: &WatcherData| (data.status.clone(), data.inboxes.len(), data.pinned, data.idle_stop_at);
        let before = reported(&data);
        let result = change(&mut data);
        data.inboxes.values().for_each(Inbox::wake);
        if before != reported(&data) && data.status.state != WatcherState::Stopped {
            self.event_log.emit(Event::WatcherChanged(Box::new(self.build_info(&mut data))));
        }
        result
    }

    /// Tells the subscribers why the watcher stopped, and returns the cache for the caller to free.
    pub(super) fn close(&self, status: Status) -> Cache {
        let reason = status.stop_reason.unwrap_or(StopReason::User);
        let cache = self.update(|data| {
            data.status = status;
            data.take_cache()
        });
        self.event_log.emit(Event::WatcherStopped(Box::new(WatcherStopped {
            id: self.id.to_string(),
            request: self.request.clone(),
            reason,
        })));
        cache
    }

    fn build_info(&self, data: &mut WatcherData) -> WatcherInfo {
        data.activity.advance();
        WatcherInfo {
            id: self.id.to_string(),
            request: self.request.clone(),
            status: data.status.clone(),
            objects: data.cache.len(),
            bytes: data.cache.bytes(),
            subscribers: data.inboxes.len(),
            subscriber_names: data.inboxes.values().map(|inbox| inbox.subscriber.clone()).collect(),
            pinned: data.pinned,
            started_at: self.started_at,
            idle_stop_at: data.idle_stop_at,
            reconnects: data.reconnects,
            last_error: data.last_error.clone(),
            activity: data.activity.counts.clone().into(),
        }
    }
}

impl WatcherData {
    /// Whether the watcher has neither a subscriber nor a pin.
    pub fn is_idle(&self) -> bool {
        self.idle_stop_at.is_some()
    }

    pub fn put(&mut self, entry: Arc<Entry>) {
        let old = self.cache.insert(entry.clone());
        self.record_change(old.as_ref(), Some(&entry));
    }

    pub fn delete(&mut self, key: &str) {
        let old = self.cache.remove(key);
        self.record_change(old.as_ref(), None);
    }

    /// Replaces the cache, and returns the old one. Subscribers get the difference, deletions included.
    pub fn replace_cache(&mut self, cache: Cache) -> Cache {
        let old = std::mem::replace(&mut self.cache, cache);
        for inbox in self.inboxes.values_mut() {
            for entry in old.iter().filter(|entry| self.cache.get(entry.key()).is_none()) {
                inbox.record_change(Some(entry), None);
            }
            for entry in self.cache.iter() {
                let before = old.get(entry.key());
                if before != Some(entry) {
                    inbox.record_change(before, Some(entry));
                }
            }
        }
        old
    }

    /// Empties the cache and resets the subscribers. Returns the old cache, to be freed outside the lock.
    pub fn take_cache(&mut self) -> Cache {
        self.inboxes.values_mut().for_each(Inbox::reset);
        self.resume_point = None;
        std::mem::take(&mut self.cache)
    }

    /// Starts from nothing, because the server may be another cluster.
    /// Returns the old cache, to be freed outside the lock.
    pub fn start_over(&mut self) -> Cache {
        self.status = Status::new(WatcherState::Starting);
        self.take_cache()
    }

    /// Prepares for a new run. Returns the old cache if the new run cannot use it.
    pub fn prepare_rerun(&mut self, disruption: Disruption) -> Option<Cache> {
        let mut stale_since = self.stale_since();
        match disruption {
            Disruption::Server => return Some(self.start_over()),
            Disruption::Restart => {
                self.resume_point = None;
                self.is_first_attempt = true;
            }
            Disruption::Panic => self.resume_point = None,
            Disruption::Sleep { since } => stale_since = stale_since.map(|at| at.min(since)),
            Disruption::Connection | Disruption::Credentials => {}
        }
        self.status = Status::new(WatcherState::Starting).with_stale_since(stale_since);
        None
    }

    pub fn leave_live(&mut self) {
        if self.status.state == WatcherState::Live {
            self.status = Status::new(WatcherState::Starting).with_stale_since(self.stale_since());
        }
    }

    pub fn set_columns(&mut self, columns: &Arc<[Column]>) {
        if self.columns != *columns {
            self.columns = columns.clone();
            self.inboxes.values_mut().for_each(Inbox::reset);
        }
    }

    /// The `stale_since` for a status that is not live. An empty cache has nothing that could be stale.
    pub fn stale_since(&self) -> Option<i64> {
        (!self.cache.is_empty()).then(|| self.status.stale_since.unwrap_or_else(now_ms))
    }

    fn record_change(&mut self, old: Option<&Arc<Entry>>, new: Option<&Arc<Entry>>) {
        self.inboxes.values_mut().for_each(|inbox| inbox.record_change(old, new));
    }
}

/// The number of events in each of the last intervals. It advances whenever it is used, so it needs no timer.
pub(super) struct Activity {
    started: Instant,
    /// The interval that the last of `counts` stands for, counted from `started`.
    current_bucket: u64,
    counts: VecDeque<u32>,
}

impl Activity {
    const BUCKETS: usize = 30;
    const BUCKET_SECONDS: u64 = 2;

    fn new() -> Self {
        Self { started: Instant::now(), current_bucket: 0, counts: vec![0; Self::BUCKETS].into() }
    }

    pub fn add(&mut self, events: usize) {
        self.advance();
        if let Some(count) = self.counts.back_mut() {
            *count = count.saturating_add(events as u32);
        }
    }

    /// Shifts in an empty bucket for each interval that has begun since the last call.
    fn advance(&mut self) {
        let bucket = self.started.elapsed().as_secs() / Self::BUCKET_SECONDS;
        let new_buckets = (bucket - self.current_bucket).min(Self::BUCKETS as u64);
        self.current_bucket = bucket;
        for _ in 0..new_buckets {
            self.counts.pop_front();
            self.counts.push_back(0);
        }
    }
}
