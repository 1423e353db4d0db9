//! Caches a value computed from each cache entry, so that a round only does work for the entries that changed.

use std::{collections::HashMap, sync::Arc};

use kubetend_connections::watch::Entry;

/// An entry is immutable, so the value computed from it stays valid for as long as the entry is cached.
pub struct Memo<T> {
    by_address: HashMap<usize, Memoized<T>>,
}

struct Memoized<T> {
    /// Keeps the entry allocated, so that no other entry can get its address.
    _entry: Arc<Entry>,
    value: T,
    is_used: bool,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { by_address: HashMap::new() }
    }
}

impl<T: Clone> Memo<T> {
    pub fn get_or_compute(&mut self, entry: &Arc<Entry>, compute: impl FnOnce(&Entry) -> T) -> T {
        let address = Arc::as_ptr(entry).addr();
        let memoized = self.by_address.entry(address).or_insert_with(|| Memoized {
            _entry: entry.clone(),
            value: compute(entry),
            is_used: true,
        });
        memoized.is_used = true;
        memoized.value.clone()
    }

    /// Drops the values that have not been asked for since the last call.
    pub fn evict_unused(&mut self) {
        self.by_address.retain(|_, memoized| std::mem::take(&mut memoized.is_used));
    }
}
