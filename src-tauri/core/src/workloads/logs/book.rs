//! The lines of a merged log. They outlive their pods and their connections, within a bound.
//!
//! While its reader is not at the end, a copy of the lines keeps its place, and only grows.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{
    LogFrame, LogLine, LogQuery, fields,
    paint::{self, Strokes},
    sheet::{Filter, Line, Origin, Sheet, Verdict},
};
use crate::streams::LogStart;

pub const MAX_LINES: usize = 100_000;
const MAX_BYTES: usize = 24 << 20;
const MAX_WINDOW: usize = 500;
const MARGIN: usize = 40;

pub struct NewLine {
    pub time: i64,
    pub text: Box<str>,
    pub strokes: Strokes,
    pub is_note: bool,
}

/// How far a container has been read.
#[derive(Clone, Copy, Default)]
pub struct Bookmark {
    pub start: Option<LogStart>,
    pub time: i64,
}

#[derive(Default)]
pub struct Book {
    sheet: Sheet,
    /// With how many lines had been dropped when it was made.
    held: Option<(Sheet, usize)>,
    query: LogQuery,
    filter: Filter,
    /// Those that a job follows or may take up again, by source, uid and container.
    origins: HashMap<(usize, String, String), (Arc<Origin>, Bookmark)>,
    origins_made: usize,
    lines_made: u64,
    dropped: usize,
    unseen: usize,
    pub is_tail: bool,
}

fn key_of(origin: &Origin) -> (usize, String, String) {
    (origin.source, origin.uid.clone(), origin.container.clone())
}

impl Book {
    /// The known origin, if there is one, and where to go on with it.
    pub fn enter(&mut self, origin: Origin) -> (Arc<Origin>, Bookmark) {
        let key = key_of(&origin);
        let new = || {
            self.origins_made += 1;
            (Arc::new(Origin { number: self.origins_made - 1, ..origin }), Bookmark::default())
        };
        self.origins.entry(key).or_insert_with(new).clone()
    }

    /// Its lines stay.
    pub fn leave(&mut self, origin: &Origin) {
        self.origins.remove(&key_of(origin));
    }

    pub fn add(&mut self, origin: &Arc<Origin>, lines: Vec<NewLine>, bookmark: Bookmark) {
        if let Some(known) = self.origins.get_mut(&key_of(origin)) {
            known.1 = bookmark;
        }
        let judge = |NewLine { time, text, strokes, is_note }| {
            self.lines_made += 1;
            let line = Line { id: self.lines_made, time, origin: origin.clone(), text, strokes, is_note };
            let verdict = self.filter.judge(&line);
            (Arc::new(line), verdict)
        };
        let batch: Vec<_> = lines.into_iter().map(judge).collect();
        match &mut self.held {
            Some((held, _)) if self.unseen == 0 && held.lines.len() < 2 * MAX_LINES && held.bytes < 2 * MAX_BYTES => {
                let read = self.query.offset.filter(|_| self.filter.is_empty() && self.query.from.is_none());
                held.merge(batch.clone(), read.map_or(usize::MAX, |offset| offset.saturating_add(self.query.limit)));
            }
            Some(_) => self.unseen += batch.len(),
            None => {}
        }
        self.sheet.merge(batch, 0);
        while self.sheet.lines.len() > MAX_LINES || self.sheet.bytes > MAX_BYTES {
            self.dropped += usize::from(self.sheet.drop_oldest().is_some_and(|line| !line.is_note));
        }
    }

    /// For a source that has come to mean another cluster.
    pub fn forget(&mut self, source: usize) {
        self.origins.retain(|(own, ..), _| *own != source);
        self.sheet.drop_source(source);
        if let Some((held, _)) = &mut self.held {
            held.drop_source(source);
        }
    }

    pub fn ask(&mut self, query: LogQuery) {
        let is_new_filter = query.filter != self.query.filter;
        if is_new_filter {
            self.filter = Filter::new(&query.filter);
            self.sheet.judge(&self.filter);
        }
        match (&mut self.held, query.offset) {
            (_, None) => (self.held, self.unseen) = (None, 0),
            (None, Some(_)) => self.held = Some((self.sheet.clone(), self.dropped)),
            (Some((held, _)), Some(_)) if is_new_filter => held.judge(&self.filter),
            _ => {}
        }
        self.query = query;
    }

    /// Every container that has a line or is followed, and the kept lines that it has printed.
    pub fn by_origin(&self) -> Vec<(Arc<Origin>, Vec<Arc<Line>>)> {
        let known = self.origins.values().map(|(origin, _)| (origin.number, (origin.clone(), Vec::new())));
        let mut all: BTreeMap<_, _> = known.collect();
        for (line, _) in self.sheet.lines.iter().filter(|(line, _)| !line.is_note) {
            all.entry(line.origin.number).or_insert_with(|| (line.origin.clone(), Vec::new())).1.push(line.clone());
        }
        all.into_values().collect()
    }

    /// Without the sources and the containers.
    pub fn frame(&self) -> LogFrame {
        let (sheet, dropped) =
            self.held.as_ref().map_or((&self.sheet, self.dropped), |(held, dropped)| (held, *dropped));
        let mut shown = (!self.filter.is_empty()).then(|| sheet.shown(self.query.around));
        if let Some(from) = self.query.from {
            let is_recent = |at: &usize| sheet.lines[*at].0.time / 1_000_000 >= from;
            shown.get_or_insert_with(|| (0..sheet.lines.len()).collect()).retain(is_recent);
        }
        let (total, limit) = (shown.as_ref().map_or(sheet.lines.len(), Vec::len), self.query.limit.min(MAX_WINDOW));
        let offset = self.query.offset.unwrap_or(usize::MAX).min(total.saturating_sub(limit));
        let (start, end) = (offset.saturating_sub(MARGIN), (offset + limit + MARGIN).min(total));
        let lines = (start..end).map(|at| &sheet.lines[shown.as_ref().map_or(at, |shown| shown[at])]);
        LogFrame {
            lines: lines.map(|(line, verdict)| written_out(line, *verdict)).collect(),
            start,
            total,
            kept: sheet.lines.len(),
            dropped,
            is_tail: self.is_tail,
            unseen: self.unseen,
            sources: Vec::new(),
            containers: Vec::new(),
            left_out: 0,
            limit: super::MAX_CONTAINERS,
        }
    }
}

fn written_out(Line { id, time, origin, text, strokes, is_note }: &Line, verdict: Verdict) -> LogLine {
    let fields = fields::fields(text);
    LogLine {
        id: *id,
        at: time / 1_000_000,
        source: origin.source,
        pod: origin.pod.clone(),
        container: origin.container.clone(),
        origin: origin.number,
        text: text.to_string(),
        styled: paint::styled(text, strokes),
        level: fields::level(text, fields.as_deref()),
        fields,
        is_note: *is_note,
        is_context: verdict != Verdict::Match,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(book: &mut Book, pod: &str, lines: impl IntoIterator<Item = (i64, String)>) {
        let [namespace, pod, uid, container] = ["", pod, pod, ""].map(str::to_owned);
        let (origin, bookmark) = book.enter(Origin { number: 0, source: 0, namespace, pod, uid, container });
        let new = |(time, text): (i64, String)| NewLine {
            time,
            text: text.into(),
            strokes: Strokes::default(),
            is_note: false,
        };
        book.add(&origin, lines.into_iter().map(new).collect(), bookmark);
    }

    fn texts(book: &mut Book, filter: &str, around: usize, offset: Option<usize>) -> Vec<String> {
        book.ask(LogQuery { filter: filter.into(), around, from: None, offset, limit: 500 });
        book.frame().lines.into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn batches_in_any_order_end_up_in_order_of_time() {
        let (mut random, mut book, mut times) = (fastrand::Rng::with_seed(1), Book::default(), Vec::new());
        for _ in 0..40 {
            let mut batch: Vec<_> = (0..random.usize(..10)).map(|_| random.i64(100..999)).collect();
            batch.sort_unstable();
            times.extend(batch.iter().map(i64::to_string));
            print(&mut book, "a", batch.into_iter().map(|time| (time, time.to_string())));
        }
        times.sort();
        assert_eq!(texts(&mut book, "", 0, None), times);
    }

    #[test]
    fn lines_beyond_those_that_are_being_read_come_in_order_too() {
        let mut book = Book::default();
        print(&mut book, "a", [1, 5, 7].map(|at| (at, at.to_string())));
        book.ask(LogQuery { offset: Some(0), limit: 1, ..LogQuery::default() });
        print(&mut book, "b", [2, 6].map(|at| (at, at.to_string())));
        assert_eq!(texts(&mut book, "", 0, Some(0)), ["1", "2", "5", "6", "7"]);
    }

    #[test]
    fn a_later_start_hides_lines_and_loses_none() {
        let mut book = Book::default();
        print(&mut book, "a", [1, 2, 3].map(|at| (at * 1_000_000, at.to_string())));
        book.ask(LogQuery { from: Some(2), ..LogQuery::default() });
        assert_eq!((book.frame().total, book.frame().lines[0].at), (2, 2));
        assert_eq!(texts(&mut book, "", 0, None), ["1", "2", "3"]);
    }

    #[test]
    fn a_field_of_a_json_line_is_found_as_it_is_shown() {
        let (mut book, lines) = (Book::default(), [r#"{"n":3}"#, r#"{"n": "3"}"#, "n=3", r#"{"n":4}"#]);
        print(&mut book, "a", lines.map(|line| (1, line.into())));
        assert_eq!(texts(&mut book, "n=3", 0, None), lines[..3]);
    }

    #[test]
    fn context_is_of_the_same_container_and_never_what_is_excluded() {
        let mut book = Book::default();
        print(
            &mut book,
            "a",
            [(1, "one"), (3, "two"), (5, "ping"), (7, "BOOM"), (9, "three"), (11, "four")]
                .map(|(at, text)| (at, text.into())),
        );
        print(&mut book, "b", [(6, "other".into()), (8, "other".into())]);
        assert_eq!(texts(&mut book, "boom !ping", 1, None), ["two", "BOOM", "three"]);
        assert_eq!(texts(&mut book, "one|four", 0, None), ["one", "four"]);
        assert_eq!(texts(&mut book, "!o|e", 0, None), ["ping"]);
    }

    #[test]
    fn every_dropped_line_is_counted_and_a_reader_keeps_their_place() {
        let (mut book, most) = (Book::default(), MAX_LINES as i64);
        let flood = |book: &mut Book, round: i64| {
            print(book, "a", (round * most..(round + 1) * most).map(|at| (at, at.to_string())))
        };
        flood(&mut book, 0);
        assert_eq!(texts(&mut book, "", 0, Some(0))[0], "0");
        (1..4).for_each(|round| flood(&mut book, round));
        assert_eq!((texts(&mut book, "", 0, Some(0))[0].as_str(), book.frame().unseen), ("0", 2 * MAX_LINES));
        assert_eq!(texts(&mut book, "", 0, None).last().unwrap(), "399999");
        assert_eq!((book.frame().dropped, book.frame().kept), (3 * MAX_LINES, MAX_LINES));
    }
}
