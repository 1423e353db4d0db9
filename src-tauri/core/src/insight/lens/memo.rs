//! Spares a round the work on entries that an earlier one has seen.

use std::{collections::HashMap, sync::Arc};

use crate::watch::Entry;

/// What has been worked out of each entry. An entry never changes, so that holds for as long as it is cached.
pub struct Memo<T> {
    /// By the entry's address, which it keeps from being used again.
    known: HashMap<usize, (Arc<Entry>, T, bool)>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { known: HashMap::new() }
    }
}

impl<T: Clone> Memo<T> {
    pub fn of(&mut self, entry: &Arc<Entry>, work_out: impl FnOnce(&Entry) -> T) -> T {
        let (_, value, is_used) =
            self.known.entry(Arc::as_ptr(entry).addr()).or_insert_with(|| (entry.clone(), work_out(entry), true));
        *is_used = true;
        value.clone()
    }

    /// Forgets the entries that have not been asked about since the last sweep.
    pub fn sweep(&mut self) {
        self.known.retain(|_, (.., is_used)| std::mem::take(is_used));
    }
}
