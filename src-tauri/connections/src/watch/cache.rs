//! A watcher's cache: its entries in order of their keys, and the memory that they take.

use std::{borrow::Borrow, cmp::Ordering, collections::BTreeSet, sync::Arc};

use kubetend_common::{Error, ErrorCode, Result};

use super::Entry;

const MAX_BYTES: usize = 512 << 20;

/// An entry that compares by its key alone, so that the set does not store the key a second time.
struct ByKey(Arc<Entry>);

impl Borrow<str> for ByKey {
    fn borrow(&self) -> &str {
        self.0.key()
    }
}

impl Ord for ByKey {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key().cmp(other.0.key())
    }
}

impl PartialOrd for ByKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ByKey {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ByKey {}

#[derive(Default)]
pub struct Cache {
    entries: BTreeSet<ByKey>,
    bytes: usize,
}

impl Cache {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Fails if the cache takes more memory than one watcher may use.
    pub fn check_size(&self) -> Result<()> {
        if self.bytes <= MAX_BYTES {
            return Ok(());
        }
        let message = format!("its objects take more than {} MiB; choose a namespace or a selector", MAX_BYTES >> 20);
        Err(Error::new(ErrorCode::LimitExceeded, message))
    }

    pub fn get(&self, key: &str) -> Option<&Arc<Entry>> {
        self.entries.get(key).map(|ByKey(entry)| entry)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Arc<Entry>> {
        self.entries.iter().map(|ByKey(entry)| entry)
    }

    /// Returns the entry that had the same key, if any.
    pub fn insert(&mut self, entry: Arc<Entry>) -> Option<Arc<Entry>> {
        self.bytes += entry.memory_size();
        let old = self.entries.replace(ByKey(entry));
        self.subtract_size(old)
    }

    pub fn extend(&mut self, entries: Vec<Arc<Entry>>) {
        for entry in entries {
            self.insert(entry);
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Arc<Entry>> {
        let old = self.entries.take(key);
        self.subtract_size(old)
    }

    fn subtract_size(&mut self, old: Option<ByKey>) -> Option<Arc<Entry>> {
        let ByKey(old) = old?;
        self.bytes -= old.memory_size();
        Some(old)
    }
}
