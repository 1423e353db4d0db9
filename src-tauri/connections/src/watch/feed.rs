//! How a subscriber reads a watcher's changes.
//!
//! Nothing is queued for a slow subscriber. Its inbox has one slot for each key that changed since
//! its last read, so the size of the cache bounds the inbox, however rarely the subscriber reads.

use std::{collections::BTreeMap, sync::Arc};

use kubetend_common::Status;
use tokio::sync::Notify;

use super::{Column, Entry, Watcher, cache::Cache};
use crate::registry::JobGuard;

/// One key's entry as the subscriber last saw it, and as it is now.
pub struct EntryChange {
    pub old: Option<Arc<Entry>>,
    pub new: Option<Arc<Entry>>,
}

/// What has happened since a feed was last read.
pub struct Delta {
    /// Whether the subscriber must drop all its entries before it applies `changes`.
    pub reset: bool,
    /// The changes, in order of their keys.
    pub changes: Vec<EntryChange>,
    pub columns: Arc<[Column]>,
    pub status: Status,
    /// How many entries the cache has.
    pub objects: usize,
}

/// What a subscriber gets at its next read.
enum Pending {
    /// The whole cache, as it is at the time of the read.
    Snapshot,
    Changes(BTreeMap<Box<str>, EntryChange>),
}

/// The watcher's side of a [`Feed`]: what one subscriber has not read yet.
pub(super) struct Inbox {
    pub subscriber: String,
    pending: Pending,
    wake: Arc<Notify>,
}

fn snapshot(cache: &Cache) -> Vec<EntryChange> {
    cache.iter().map(|entry| EntryChange { old: None, new: Some(entry.clone()) }).collect()
}

impl Inbox {
    pub fn new(subscriber: &str, wake: Arc<Notify>) -> Self {
        Self { subscriber: subscriber.chars().take(200).collect(), pending: Pending::Snapshot, wake }
    }

    /// Merges a change into the slot of its key.
    pub fn record_change(&mut self, old: Option<&Arc<Entry>>, new: Option<&Arc<Entry>>) {
        let Pending::Changes(changes) = &mut self.pending else { return };
        let Some(entry) = new.or(old) else { return };
        let key = entry.key();
        match changes.get_mut(key) {
            // The entry came and went without the subscriber having seen it.
            Some(change) if change.old.is_none() && new.is_none() => drop(changes.remove(key)),
            Some(change) => change.new = new.cloned(),
            None => drop(changes.insert(key.into(), EntryChange { old: old.cloned(), new: new.cloned() })),
        }
    }

    pub fn reset(&mut self) {
        self.pending = Pending::Snapshot;
    }

    pub fn wake(&self) {
        self.wake.notify_one();
    }
}

/// A subscriber's handle on a watcher. It counts as a subscriber until it is dropped.
pub struct Feed {
    watcher: Arc<Watcher>,
    inbox_id: u64,
    /// `None` for a watcher that is not in the registry.
    _guard: Option<JobGuard>,
}

impl Feed {
    pub(super) fn new(watcher: Arc<Watcher>, inbox_id: u64, guard: Option<JobGuard>) -> Self {
        Self { watcher, inbox_id, _guard: guard }
    }

    pub fn watcher_id(&self) -> String {
        self.watcher.id.to_string()
    }

    /// Takes the changes since the last read. With `force_snapshot`, it returns the whole cache instead.
    pub fn take_delta(&self, force_snapshot: bool) -> Delta {
        let mut data = self.watcher.data.lock();
        let pending = data
            .inboxes
            .get_mut(&self.inbox_id)
            .map(|inbox| std::mem::replace(&mut inbox.pending, Pending::Changes(BTreeMap::new())));
        let (reset, changes) = match pending {
            Some(Pending::Changes(changes)) if !force_snapshot => (false, changes.into_values().collect()),
            _ => (true, snapshot(&data.cache)),
        };
        Delta { reset, changes, columns: data.columns.clone(), status: data.status.clone(), objects: data.cache.len() }
    }

    pub fn has_stopped(&self) -> bool {
        self.watcher.data.lock().status.stop_reason.is_some()
    }

    /// Whether the watcher has dropped its rows since the last read.
    pub fn was_reset(&self) -> bool {
        let data = self.watcher.data.lock();
        data.inboxes.get(&self.inbox_id).is_none_or(|inbox| !matches!(inbox.pending, Pending::Changes(_)))
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.watcher.update(|data| data.inboxes.remove(&self.inbox_id));
    }
}
