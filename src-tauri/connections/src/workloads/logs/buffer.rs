//! A buffer of log lines in order of time, each with the filter's result for it.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use super::{
    ansi::StyleSpans,
    filter::{FilterResult, LineFilter},
};

/// The container that a line comes from. It stays the same when the container restarts.
pub struct LogOrigin {
    /// The store numbers its origins from 0.
    pub id: usize,
    /// The position of the container's source in the request.
    pub source: usize,
    pub namespace: String,
    pub pod: String,
    pub pod_uid: String,
    pub container: String,
}

pub struct StoredLine {
    pub id: u64,
    /// The time is in nanoseconds since the epoch. It never decreases within an origin.
    pub time: i64,
    pub origin: Arc<LogOrigin>,
    pub text: Box<str>,
    pub spans: StyleSpans,
    pub is_note: bool,
}

impl StoredLine {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(&*self.spans)
    }
}

#[derive(Clone)]
pub struct BufferEntry {
    pub line: Arc<StoredLine>,
    pub filter_result: FilterResult,
}

#[derive(Clone, Default)]
pub struct LineBuffer {
    pub entries: VecDeque<BufferEntry>,
    pub bytes: usize,
}

impl LineBuffer {
    /// Merges in `batch`, which must be in order of time. Lines with equal times stay in order of arrival.
    /// The first `pinned` entries keep their positions, even if the batch has older lines.
    pub fn merge(&mut self, batch: Vec<BufferEntry>, pinned: usize) {
        let Some(first_time) = batch.first().map(|entry| entry.line.time) else { return };
        let not_later = self.entries.partition_point(|entry| entry.line.time <= first_time);
        let merge_from = not_later.max(pinned).min(self.entries.len());
        let mut rest = self.entries.split_off(merge_from);
        for new_entry in batch {
            let earlier = rest.iter().take_while(|entry| entry.line.time <= new_entry.line.time).count();
            self.entries.extend(rest.drain(..earlier));
            self.push(new_entry);
        }
        self.entries.append(&mut rest);
    }

    fn push(&mut self, entry: BufferEntry) {
        self.bytes += entry.line.memory_size();
        self.entries.push_back(entry);
    }

    pub fn pop_oldest(&mut self) -> Option<Arc<StoredLine>> {
        let line = self.entries.pop_front()?.line;
        self.bytes -= line.memory_size();
        Some(line)
    }

    pub fn remove_source(&mut self, source: usize) {
        self.entries.retain(|entry| entry.line.origin.source != source);
        self.bytes = self.entries.iter().map(|entry| entry.line.memory_size()).sum();
    }

    pub fn apply_filter(&mut self, filter: &LineFilter) {
        for entry in &mut self.entries {
            entry.filter_result = filter.evaluate(&entry.line);
        }
    }

    /// Returns the positions of the matches, and of `around` lines of the same container on each side of a match.
    pub fn matches_with_context(&self, around: usize) -> Vec<usize> {
        let mut is_shown: Vec<_> = self.entries.iter().map(|it| it.filter_result == FilterResult::Match).collect();
        if around > 0 {
            self.mark_context(0..self.entries.len(), around, &mut is_shown);
            self.mark_context((0..self.entries.len()).rev(), around, &mut is_shown);
        }
        (0..is_shown.len()).filter(|position| is_shown[*position]).collect()
    }

    /// Walks `positions`, and after each match marks the next `around` lines of its container that are not excluded.
    fn mark_context(&self, positions: impl Iterator<Item = usize>, around: usize, is_shown: &mut [bool]) {
        let mut remaining_by_origin = HashMap::new();
        for position in positions {
            let BufferEntry { line, filter_result } = &self.entries[position];
            match (filter_result, remaining_by_origin.get_mut(&line.origin.id)) {
                (FilterResult::Match, _) => {
                    remaining_by_origin.insert(line.origin.id, around);
                }
                (FilterResult::NoMatch, Some(remaining @ 1..)) => {
                    *remaining -= 1;
                    is_shown[position] = true;
                }
                _ => {}
            }
        }
    }
}
