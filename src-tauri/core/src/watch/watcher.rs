//! One watcher's data: its cache, its status, and what each subscriber has yet to see.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Instant,
};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Column, Entry, Item, cache::Cache, feed::Inbox};
use crate::{
    cluster::Kind,
    model::{Error, Event, Status, StopReason, WatchRequest, WatcherInfo, WatcherState, WatcherStopped},
    registry::{Disruption, EventLog},
    util::now_ms,
};

pub struct Watcher {
    pub(super) id: u64,
    pub(super) request: WatchRequest,
    pub(super) event_log: Arc<EventLog>,
    pub(super) data: Mutex<Data>,
    /// It was idle, and no longer is.
    pub(super) wanted: Notify,
    started_at: i64,
}

/// The point in a cluster's history that a whole cache stands at.
#[derive(Clone)]
pub struct Cursor {
    pub kind: Kind,
    pub version: String,
}

pub struct Data {
    pub status: Status,
    pub cache: Cache,
    /// Changes only together with the cache.
    pub cursor: Option<Cursor>,
    pub columns: Arc<[Column]>,
    pub(super) inboxes: BTreeMap<u64, Inbox>,
    pub pinned: bool,
    pub idle_stop_at: Option<i64>,
    /// Whether it is still on its first attempt since someone started or restarted it.
    pub just_asked: bool,
    /// Whether it has failed since it was last live.
    pub has_failed: bool,
    pub reconnects: u32,
    pub last_error: Option<Error>,
    pub(super) activity: Activity,
}

impl Watcher {
    pub(super) fn new(id: u64, request: WatchRequest, event_log: Arc<EventLog>) -> Self {
        let data = Data {
            status: Status::new(WatcherState::Starting),
            cache: Cache::default(),
            cursor: None,
            just_asked: true,
            has_failed: false,
            columns: Arc::default(),
            inboxes: BTreeMap::new(),
            pinned: false,
            idle_stop_at: None,
            reconnects: 0,
            last_error: None,
            activity: Activity { origin: Instant::now(), newest: 0, counts: vec![0; Activity::BUCKETS].into() },
        };
        Self { id, request, event_log, data: Mutex::new(data), wanted: Notify::new(), started_at: now_ms() }
    }

    pub fn info(&self) -> WatcherInfo {
        self.summarise(&mut self.data.lock())
    }

    pub fn items(&self) -> Vec<Item> {
        let entries: Vec<_> = self.data.lock().cache.iter().cloned().collect();
        entries.iter().map(|entry| entry.to_item()).collect()
    }

    pub fn item(&self, key: &str) -> Option<Item> {
        self.data.lock().cache.get(key).map(|entry| entry.to_item())
    }

    /// Returns the inbox's number.
    pub(super) fn add_inbox(&self, subscriber: &str, wake: Arc<Notify>) -> u64 {
        self.update(|data| {
            let number = data.inboxes.last_key_value().map_or(0, |(number, _)| number + 1);
            data.inboxes.insert(number, Inbox::new(subscriber, wake));
            number
        })
    }

    /// Changes the data, wakes the subscribers, and tells listeners if it concerns them.
    pub(super) fn update<T>(&self, change: impl FnOnce(&mut Data) -> T) -> T {
        let mut data = self.data.lock();
        let visible = |data: &Data| (data.status.clone(), data.inboxes.len(), data.pinned, data.idle_stop_at);
        let before = visible(&data);
        let result = change(&mut data);
        data.inboxes.values().for_each(Inbox::wake);
        if before != visible(&data) && data.status.state != WatcherState::Stopped {
            self.event_log.emit(Event::WatcherChanged(Box::new(self.summarise(&mut data))));
        }
        result
    }

    /// Tells the subscribers why it stopped, and hands over the cache to be freed.
    pub(super) fn close(&self, status: Status) -> Cache {
        let reason = status.stop_reason.unwrap_or(StopReason::User);
        let cache = self.update(|data| {
            data.status = status;
            if reason != StopReason::Finished {
                return data.discard();
            }
            // The last lines of a log are the ones that matter, so subscribers keep them.
            data.inboxes.values_mut().for_each(|inbox| inbox.keep(&data.cache));
            std::mem::take(&mut data.cache)
        });
        self.event_log.emit(Event::WatcherStopped(Box::new(WatcherStopped {
            id: self.id.to_string(),
            request: self.request.clone(),
            reason,
        })));
        cache
    }

    fn summarise(&self, data: &mut Data) -> WatcherInfo {
        data.activity.count(0);
        WatcherInfo {
            id: self.id.to_string(),
            request: self.request.clone(),
            status: data.status.clone(),
            objects: data.cache.len(),
            bytes: data.cache.bytes(),
            subscribers: data.inboxes.len(),
            subscriber_names: data.inboxes.values().map(|inbox| inbox.name.clone()).collect(),
            pinned: data.pinned,
            started_at: self.started_at,
            idle_stop_at: data.idle_stop_at,
            reconnects: data.reconnects,
            last_error: data.last_error.clone(),
            activity: data.activity.counts.clone().into(),
        }
    }
}

impl Data {
    pub fn put(&mut self, entry: Arc<Entry>) {
        let old = self.cache.insert(entry.clone());
        self.tell(old.as_ref(), Some(&entry));
    }

    pub fn delete(&mut self, key: &str) {
        let old = self.cache.remove(key);
        self.tell(old.as_ref(), None);
    }

    /// Swaps the cache whole. Subscribers get the difference, deletions included.
    pub fn replace(&mut self, cache: Cache) -> Cache {
        let old = std::mem::replace(&mut self.cache, cache);
        for inbox in self.inboxes.values_mut() {
            for entry in old.iter().filter(|entry| self.cache.get(entry.key()).is_none()) {
                inbox.note(Some(entry), None);
            }
            for entry in self.cache.iter() {
                let before = old.get(entry.key());
                if before != Some(entry) {
                    inbox.note(before, Some(entry));
                }
            }
        }
        old
    }

    /// Empties the cache.
    pub fn discard(&mut self) -> Cache {
        self.inboxes.values_mut().for_each(Inbox::reset);
        self.cursor = None;
        std::mem::take(&mut self.cache)
    }

    /// Starts over, as with another cluster. Returns the cache, to be freed outside the lock.
    pub fn forget(&mut self) -> Cache {
        self.status = Status::new(WatcherState::Starting);
        self.discard()
    }

    /// Prepares for a new run. Returns the cache if that cannot be kept.
    pub fn begin_again(&mut self, disruption: Disruption) -> Option<Cache> {
        let mut stale_since = self.stale_since();
        match disruption {
            Disruption::Server => return Some(self.forget()),
            Disruption::Restart => (self.cursor, self.just_asked) = (None, true),
            Disruption::Panic => self.cursor = None,
            Disruption::Sleep { since } => stale_since = stale_since.map(|at| at.min(since)),
            Disruption::Connection | Disruption::Credentials => {}
        }
        self.status = Status { stale_since, ..Status::new(WatcherState::Starting) };
        None
    }

    pub fn leave_live(&mut self) {
        if self.status.state == WatcherState::Live {
            self.status = Status { stale_since: self.stale_since(), ..Status::new(WatcherState::Starting) };
        }
    }

    pub fn set_columns(&mut self, columns: &Arc<[Column]>) {
        if self.columns != *columns {
            self.columns = columns.clone();
            self.inboxes.values_mut().for_each(Inbox::reset);
        }
    }

    /// The `stale_since` of a status that is not live.
    pub fn stale_since(&self) -> Option<i64> {
        (!self.cache.is_empty()).then(|| self.status.stale_since.unwrap_or_else(now_ms))
    }

    fn tell(&mut self, old: Option<&Arc<Entry>>, new: Option<&Arc<Entry>>) {
        self.inboxes.values_mut().for_each(|inbox| inbox.note(old, new));
    }
}

/// Events in each of the last intervals. It moves on when it is used, so it needs no timer.
pub(super) struct Activity {
    origin: Instant,
    newest: u64,
    counts: VecDeque<u32>,
}

impl Activity {
    const BUCKETS: usize = 30;
    const SECONDS: u64 = 2;

    pub fn count(&mut self, events: usize) {
        let now = self.origin.elapsed().as_secs() / Self::SECONDS;
        for _ in 0..(now - std::mem::replace(&mut self.newest, now)).min(Self::BUCKETS as u64) {
            self.counts.pop_front();
            self.counts.push_back(0);
        }
        if let Some(newest) = self.counts.back_mut() {
            *newest = newest.saturating_add(events as u32);
        }
    }
}
