//! A watcher's entries, in order of their keys.

use std::{borrow::Borrow, cmp::Ordering, collections::BTreeSet, sync::Arc};

use super::Entry;
use crate::model::{Error, ErrorCode, Result};

const MAX_BYTES: usize = 512 << 20;

/// Ordered by key alone, so that the key need not be stored twice.
struct Keyed(Arc<Entry>);

impl Borrow<str> for Keyed {
    fn borrow(&self) -> &str {
        self.0.key()
    }
}

impl Ord for Keyed {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key().cmp(other.0.key())
    }
}

impl PartialOrd for Keyed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Keyed {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Keyed {}

#[derive(Default)]
pub struct Cache {
    entries: BTreeSet<Keyed>,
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

    /// Fails once it has outgrown what one watcher may hold.
    pub fn check_size(&self) -> Result<()> {
        if self.bytes <= MAX_BYTES {
            return Ok(());
        }
        let message = format!("its objects take more than {} MiB; choose a namespace or a selector", MAX_BYTES >> 20);
        Err(Error::new(ErrorCode::LimitExceeded, message))
    }

    pub fn get(&self, key: &str) -> Option<&Arc<Entry>> {
        self.entries.get(key).map(|keyed| &keyed.0)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Arc<Entry>> {
        self.entries.iter().map(|keyed| &keyed.0)
    }

    /// Returns the entry that it replaces.
    pub fn insert(&mut self, entry: Arc<Entry>) -> Option<Arc<Entry>> {
        self.bytes += entry.weight();
        let old = self.entries.replace(Keyed(entry));
        self.forget(old)
    }

    pub fn extend(&mut self, entries: Vec<Arc<Entry>>) {
        for entry in entries {
            self.insert(entry);
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Arc<Entry>> {
        let old = self.entries.take(key);
        self.forget(old)
    }

    fn forget(&mut self, old: Option<Keyed>) -> Option<Arc<Entry>> {
        let Keyed(old) = old?;
        self.bytes -= old.weight();
        Some(old)
    }
}
