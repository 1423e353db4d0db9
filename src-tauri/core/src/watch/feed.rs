//! A subscriber's hold on a watcher.
//!
//! Nothing is queued for a slow subscriber. Its inbox has one slot for each key that changed since
//! it last looked, so it is bounded by the size of the cache however long it stays away.

use std::{collections::BTreeMap, sync::Arc};

use tokio::sync::Notify;

use super::{Column, Entry, Watcher, cache::Cache};
use crate::{model::Status, registry::JobGuard};

/// One key's entry as the subscriber last saw it, and as it is now.
pub struct Revision {
    pub old: Option<Arc<Entry>>,
    pub new: Option<Arc<Entry>>,
}

/// What has happened since a feed was last read.
pub struct Delta {
    /// Whether to forget everything before applying `changes`.
    pub reset: bool,
    /// In order of their keys.
    pub changes: Vec<Revision>,
    pub columns: Arc<[Column]>,
    pub status: Status,
    pub objects: usize,
}

enum Pending {
    Everything,
    Changes(BTreeMap<Box<str>, Revision>),
    /// Everything, from a watcher whose cache is gone.
    Last(Vec<Revision>),
}

pub(super) struct Inbox {
    pub name: String,
    pending: Pending,
    wake: Arc<Notify>,
}

fn everything(cache: &Cache) -> Vec<Revision> {
    cache.iter().map(|entry| Revision { old: None, new: Some(entry.clone()) }).collect()
}

impl Inbox {
    pub fn new(subscriber: &str, wake: Arc<Notify>) -> Self {
        Self { name: subscriber.chars().take(200).collect(), pending: Pending::Everything, wake }
    }

    pub fn note(&mut self, old: Option<&Arc<Entry>>, new: Option<&Arc<Entry>>) {
        let (Pending::Changes(changes), Some(key)) = (&mut self.pending, new.or(old).map(|entry| entry.key())) else {
            return;
        };
        match changes.get_mut(key) {
            Some(change) if change.old.is_none() && new.is_none() => drop(changes.remove(key)),
            Some(change) => change.new = new.cloned(),
            None => drop(changes.insert(key.into(), Revision { old: old.cloned(), new: new.cloned() })),
        }
    }

    pub fn reset(&mut self) {
        self.pending = Pending::Everything;
    }

    pub fn keep(&mut self, cache: &Cache) {
        if matches!(self.pending, Pending::Everything) {
            self.pending = Pending::Last(everything(cache));
        }
    }

    pub fn wake(&self) {
        self.wake.notify_one();
    }
}

/// Counts as a subscriber until it is dropped.
pub struct Feed {
    watcher: Arc<Watcher>,
    inbox: u64,
    /// `None` for a watcher that is not in the registry.
    _guard: Option<JobGuard>,
}

impl Feed {
    pub(super) fn new(watcher: Arc<Watcher>, inbox: u64, guard: Option<JobGuard>) -> Self {
        Self { watcher, inbox, _guard: guard }
    }

    pub fn watcher_id(&self) -> String {
        self.watcher.id.to_string()
    }

    /// With `afresh`, gives the whole cache whatever has been read before.
    pub fn take(&self, afresh: bool) -> Delta {
        let mut data = self.watcher.data.lock();
        let pending = data
            .inboxes
            .get_mut(&self.inbox)
            .map(|inbox| std::mem::replace(&mut inbox.pending, Pending::Changes(BTreeMap::new())));
        let (reset, changes) = match pending {
            Some(Pending::Changes(changes)) if !afresh => (false, changes.into_values().collect()),
            Some(Pending::Last(changes)) => (true, changes),
            _ => (true, everything(&data.cache)),
        };
        Delta { reset, changes, columns: data.columns.clone(), status: data.status.clone(), objects: data.cache.len() }
    }

    pub fn has_stopped(&self) -> bool {
        self.watcher.data.lock().status.stop_reason.is_some()
    }

    /// Whether the watcher has dropped its rows since the last read.
    pub fn was_reset(&self) -> bool {
        self.watcher
            .data
            .lock()
            .inboxes
            .get(&self.inbox)
            .is_none_or(|inbox| !matches!(inbox.pending, Pending::Changes(_)))
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.watcher.update(|data| data.inboxes.remove(&self.inbox));
    }
}
