//! Stores the lines of a merged log, up to a limit. The lines outlive their pods and their connections.
//!
//! While the user is scrolled away from the end, frames come from a snapshot of the lines. The snapshot never evicts
//! a line, so the user keeps their place.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{
    LogFrame, LogLine, LogQuery, LogSource,
    ansi::{self, StyleSpans},
    buffer::{BufferEntry, LineBuffer, LogOrigin, StoredLine},
    fields,
    filter::{FilterResult, LineFilter},
};
use crate::streams::LogResumePoint;

pub const MAX_LINES: usize = 100_000;
const MAX_BYTES: usize = 24 << 20;
const MAX_WINDOW_LINES: usize = 500;
/// A frame has this many extra lines on each side of the window.
const OVERSCAN_LINES: usize = 40;
const NANOS_PER_MILLI: i64 = 1_000_000;

pub struct NewLine {
    pub time: i64,
    pub text: Box<str>,
    pub spans: StyleSpans,
    pub is_note: bool,
}

/// How far a container's log has been read.
#[derive(Clone, Copy, Default)]
pub struct ReadPosition {
    /// This is `None` until a line with a timestamp has been read.
    pub resume_from: Option<LogResumePoint>,
    /// The latest timestamp so far, in nanoseconds since the epoch.
    pub time: i64,
}

#[derive(Clone)]
pub struct TrackedOrigin {
    pub origin: Arc<LogOrigin>,
    pub position: ReadPosition,
}

pub struct OriginLines {
    pub origin: Arc<LogOrigin>,
    pub lines: Vec<Arc<StoredLine>>,
}

#[derive(PartialEq, Eq, Hash)]
struct OriginKey {
    source: usize,
    pod_uid: String,
    container: String,
}

impl OriginKey {
    fn of(origin: &LogOrigin) -> Self {
        Self { source: origin.source, pod_uid: origin.pod_uid.clone(), container: origin.container.clone() }
    }
}

struct ScrollSnapshot {
    buffer: LineBuffer,
    /// How many lines the store had dropped when it took the snapshot.
    dropped: usize,
}

impl ScrollSnapshot {
    fn has_room(&self) -> bool {
        self.buffer.entries.len() < 2 * MAX_LINES && self.buffer.bytes < 2 * MAX_BYTES
    }
}

#[derive(Default)]
pub struct LogStore {
    buffer: LineBuffer,
    /// The snapshot exists while the query has an offset.
    snapshot: Option<ScrollSnapshot>,
    query: LogQuery,
    filter: LineFilter,
    /// The containers that a job is following, or that a later run may resume.
    origins: HashMap<OriginKey, TrackedOrigin>,
    next_origin_id: usize,
    last_line_id: u64,
    /// How many lines have been evicted from `buffer`, not counting notes.
    dropped: usize,
    /// How many lines have arrived since the snapshot filled up.
    unseen: usize,
    /// Whether some container's log has lines older than the tail that was read.
    pub is_tail: bool,
}

impl LogStore {
    /// Starts tracking a container, and gives it an id. A container that is already tracked keeps its id and position.
    pub fn track_origin(&mut self, origin: LogOrigin) -> TrackedOrigin {
        let tracked = self.origins.entry(OriginKey::of(&origin)).or_insert_with(|| {
            let id = self.next_origin_id;
            self.next_origin_id += 1;
            TrackedOrigin { origin: Arc::new(LogOrigin { id, ..origin }), position: ReadPosition::default() }
        });
        tracked.clone()
    }

    /// Forgets the container's read position. Its lines stay in the store.
    pub fn untrack_origin(&mut self, origin: &LogOrigin) {
        self.origins.remove(&OriginKey::of(origin));
    }

    pub fn add(&mut self, origin: &Arc<LogOrigin>, lines: Vec<NewLine>, position: ReadPosition) {
        if let Some(tracked) = self.origins.get_mut(&OriginKey::of(origin)) {
            tracked.position = position;
        }
        let to_entry = |NewLine { time, text, spans, is_note }| {
            self.last_line_id += 1;
            let line = StoredLine { id: self.last_line_id, time, origin: origin.clone(), text, spans, is_note };
            let filter_result = self.filter.evaluate(&line);
            BufferEntry { line: Arc::new(line), filter_result }
        };
        let batch: Vec<_> = lines.into_iter().map(to_entry).collect();
        self.add_to_snapshot(&batch);
        self.buffer.merge(batch, 0);
        self.evict_over_limit();
    }

    fn add_to_snapshot(&mut self, batch: &[BufferEntry]) {
        let Some(snapshot) = &mut self.snapshot else { return };
        if self.unseen > 0 || !snapshot.has_room() {
            self.unseen += batch.len();
            return;
        }
        // No line may move, up to the end of the window. If the query hides lines, its offset is not a position in the
        // buffer, so every line is pinned.
        let shows_every_line = self.filter.is_empty() && self.query.from.is_none() && self.query.to.is_none();
        let pinned = match self.query.offset {
            Some(offset) if shows_every_line => offset.saturating_add(self.query.limit),
            _ => usize::MAX,
        };
        snapshot.buffer.merge(batch.to_vec(), pinned);
    }

    fn evict_over_limit(&mut self) {
        while self.buffer.entries.len() > MAX_LINES || self.buffer.bytes > MAX_BYTES {
            if self.buffer.pop_oldest().is_some_and(|line| !line.is_note) {
                self.dropped += 1;
            }
        }
    }

    /// Removes the lines and read positions of a source whose context has come to point at another cluster.
    pub fn remove_source(&mut self, source: usize) {
        self.origins.retain(|key, _| key.source != source);
        self.buffer.remove_source(source);
        if let Some(snapshot) = &mut self.snapshot {
            snapshot.buffer.remove_source(source);
        }
    }

    pub fn set_query(&mut self, query: LogQuery, sources: &[LogSource]) {
        let old = &self.query;
        let is_new_filter =
            query.filter != old.filter || query.fields != old.fields || query.context_names != old.context_names;
        if is_new_filter {
            self.filter = LineFilter::new(&query, sources);
            self.buffer.apply_filter(&self.filter);
        }
        let follows_end = query.offset.is_none();
        if follows_end {
            self.snapshot = None;
            self.unseen = 0;
        } else if let Some(snapshot) = &mut self.snapshot {
            if is_new_filter {
                snapshot.buffer.apply_filter(&self.filter);
            }
        } else {
            self.snapshot = Some(ScrollSnapshot { buffer: self.buffer.clone(), dropped: self.dropped });
        }
        self.query = query;
    }

    /// Returns every container that is tracked or has a stored line, with its lines. Notes are omitted.
    pub fn lines_by_origin(&self) -> Vec<OriginLines> {
        let without_lines = |origin: &Arc<LogOrigin>| OriginLines { origin: origin.clone(), lines: Vec::new() };
        let mut by_id = BTreeMap::new();
        for TrackedOrigin { origin, .. } in self.origins.values() {
            by_id.insert(origin.id, without_lines(origin));
        }
        for line in self.buffer.entries.iter().map(|entry| &entry.line).filter(|line| !line.is_note) {
            let group = by_id.entry(line.origin.id).or_insert_with(|| without_lines(&line.origin));
            group.lines.push(line.clone());
        }
        by_id.into_values().collect()
    }

    /// Builds the frame for the current query. The caller fills in `sources`, `containers` and `left_out`.
    pub fn frame(&self) -> LogFrame {
        let (buffer, dropped) = match &self.snapshot {
            Some(snapshot) => (&snapshot.buffer, snapshot.dropped),
            None => (&self.buffer, self.dropped),
        };
        let shown = self.shown_positions(buffer);
        let total = shown.as_ref().map_or(buffer.entries.len(), Vec::len);
        let limit = self.query.limit.min(MAX_WINDOW_LINES);
        let last_offset = total.saturating_sub(limit);
        let offset = self.query.offset.map_or(last_offset, |offset| offset.min(last_offset));
        let start = offset.saturating_sub(OVERSCAN_LINES);
        let end = (offset + limit + OVERSCAN_LINES).min(total);
        let positions = (start..end).map(|index| shown.as_ref().map_or(index, |shown| shown[index]));
        LogFrame {
            lines: positions.map(|position| to_log_line(&buffer.entries[position])).collect(),
            start,
            total,
            kept: buffer.entries.len(),
            dropped,
            is_tail: self.is_tail,
            unseen: self.unseen,
            sources: Vec::new(),
            containers: Vec::new(),
            left_out: 0,
            limit: super::MAX_CONTAINERS,
        }
    }

    /// Returns the positions in `buffer` of the lines that the query shows, or `None` if it shows every line.
    fn shown_positions(&self, buffer: &LineBuffer) -> Option<Vec<usize>> {
        let filtered = (!self.filter.is_empty()).then(|| buffer.matches_with_context(self.query.around));
        let LogQuery { from, to, .. } = self.query;
        if from.is_none() && to.is_none() {
            return filtered;
        }
        let range = from.unwrap_or(i64::MIN)..=to.unwrap_or(i64::MAX);
        let mut shown = filtered.unwrap_or_else(|| (0..buffer.entries.len()).collect());
        shown.retain(|position| range.contains(&(buffer.entries[*position].line.time / NANOS_PER_MILLI)));
        Some(shown)
    }
}

fn to_log_line(entry: &BufferEntry) -> LogLine {
    let StoredLine { id, time, origin, text, spans, is_note } = &*entry.line;
    let fields = fields::parse_json_fields(text);
    LogLine {
        id: *id,
        at: time / NANOS_PER_MILLI,
        source: origin.source,
        pod: origin.pod.clone(),
        container: origin.container.clone(),
        origin: origin.id,
        text: text.to_string(),
        styled: ansi::to_styled_text(text, spans),
        level: fields::detect_level(text, fields.as_deref()),
        fields,
        is_note: *is_note,
        is_context: entry.filter_result != FilterResult::Match,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add_lines(store: &mut LogStore, pod: &str, lines: impl IntoIterator<Item = (i64, String)>) {
        let TrackedOrigin { origin, position } = store.track_origin(LogOrigin {
            id: 0,
            source: 0,
            namespace: String::new(),
            pod: pod.to_owned(),
            pod_uid: pod.to_owned(),
            container: String::new(),
        });
        let new_line = |(time, text): (i64, String)| NewLine {
            time,
            text: text.into(),
            spans: StyleSpans::default(),
            is_note: false,
        };
        store.add(&origin, lines.into_iter().map(new_line).collect(), position);
    }

    fn query_texts(store: &mut LogStore, filter: &str, around: usize, offset: Option<usize>) -> Vec<String> {
        store.set_query(LogQuery { filter: filter.into(), around, offset, limit: 500, ..LogQuery::default() }, &[]);
        store.frame().lines.into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn batches_in_any_order_end_up_in_order_of_time() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut store = LogStore::default();
        let mut times = Vec::new();
        for _ in 0..40 {
            let mut batch: Vec<_> = (0..random.usize(..10)).map(|_| random.i64(100..999)).collect();
            batch.sort_unstable();
            times.extend(batch.iter().map(i64::to_string));
            add_lines(&mut store, "a", batch.into_iter().map(|time| (time, time.to_string())));
        }
        times.sort();
        assert_eq!(query_texts(&mut store, "", 0, None), times);
    }

    #[test]
    fn lines_after_the_scrolled_window_are_merged_in_order_of_time() {
        let mut store = LogStore::default();
        add_lines(&mut store, "a", [1, 5, 7].map(|at| (at, at.to_string())));
        store.set_query(LogQuery { offset: Some(0), limit: 1, ..LogQuery::default() }, &[]);
        add_lines(&mut store, "b", [2, 6].map(|at| (at, at.to_string())));
        assert_eq!(query_texts(&mut store, "", 0, Some(0)), ["1", "2", "5", "6", "7"]);
    }

    #[test]
    fn a_start_time_hides_earlier_lines_but_keeps_them() {
        let mut store = LogStore::default();
        add_lines(&mut store, "a", [1, 2, 3].map(|at| (at * 1_000_000, at.to_string())));
        store.set_query(LogQuery { from: Some(2), ..LogQuery::default() }, &[]);
        assert_eq!(store.frame().total, 2);
        assert_eq!(store.frame().lines[0].at, 2);
        assert_eq!(query_texts(&mut store, "", 0, None), ["1", "2", "3"]);
    }

    #[test]
    fn a_name_equals_value_filter_matches_json_fields() {
        let mut store = LogStore::default();
        let lines = [r#"{"n":3}"#, r#"{"n": "3"}"#, "n=3", r#"{"n":4}"#];
        add_lines(&mut store, "a", lines.map(|line| (1, line.into())));
        assert_eq!(query_texts(&mut store, "n=3", 0, None), lines[..3]);
    }

    #[test]
    fn a_word_matches_the_names_of_a_line_unless_every_source_has_it() {
        let mut store = LogStore::default();
        add_lines(&mut store, "web-7d9c-aaaaa", [(1, "from web".into())]);
        add_lines(&mut store, "web-7d9c-bbbbb", [(2, "other".into())]);
        let sources = ["a", "b"].map(|context| LogSource::target(context, "shop", "deployment/web"));
        let mut found = |filter: &str| {
            let context_names = vec!["prod".into(), "staging".into()];
            store.set_query(LogQuery { filter: filter.into(), context_names, ..LogQuery::default() }, &sources);
            store.frame().total
        };
        assert_eq!(["bbbbb", "web-bbbbb", "!aaaaa", "prod", "staging", "web"].map(&mut found), [1, 1, 1, 2, 0, 1]);
    }

    #[test]
    fn context_lines_come_from_the_same_container_and_skip_excluded_lines() {
        let mut store = LogStore::default();
        add_lines(
            &mut store,
            "a",
            [(1, "one"), (3, "two"), (5, "ping"), (7, "BOOM"), (9, "three"), (11, "four")]
                .map(|(at, text)| (at, text.into())),
        );
        add_lines(&mut store, "b", [(6, "other".into()), (8, "other".into())]);
        assert_eq!(query_texts(&mut store, "boom !ping", 1, None), ["two", "BOOM", "three"]);
        assert_eq!(query_texts(&mut store, "one|four", 0, None), ["one", "four"]);
        assert_eq!(query_texts(&mut store, "!o|e", 0, None), ["ping"]);
    }

    #[test]
    fn dropped_lines_are_counted_and_a_scrolled_window_keeps_its_position() {
        let mut store = LogStore::default();
        let capacity = MAX_LINES as i64;
        let flood = |store: &mut LogStore, round: i64| {
            add_lines(store, "a", (round * capacity..(round + 1) * capacity).map(|at| (at, at.to_string())))
        };
        flood(&mut store, 0);
        assert_eq!(query_texts(&mut store, "", 0, Some(0))[0], "0");
        (1..4).for_each(|round| flood(&mut store, round));
        assert_eq!(query_texts(&mut store, "", 0, Some(0))[0], "0");
        assert_eq!(store.frame().unseen, 2 * MAX_LINES);
        assert_eq!(query_texts(&mut store, "", 0, None).last().unwrap(), "399999");
        assert_eq!(store.frame().dropped, 3 * MAX_LINES);
        assert_eq!(store.frame().kept, MAX_LINES);
    }
}
