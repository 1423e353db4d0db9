//! A view's rows, kept filtered and in order as its watchers change.
//!
//! The order is total: the sorted column, then the source, then the key. So a changed row is placed
//! by binary search, and a batch of changes costs one pass over the rows, not a sort.

use std::{cmp::Ordering, sync::Arc};

use rayon::prelude::*;
use tokio::sync::Notify;

use super::{
    Extras, Frame, Row, SHARE, Sort, SourceStatus, ViewQuery, ViewSource,
    field::Field,
    filter::{Filter, Origin},
    join::Joined,
    layout::Layout,
    order::{self, Key, Scale},
    rows::{Moves, Rows},
};
use crate::{
    model::{Error, ErrorCode, Result, Shape, Status, StopReason, WatchRequest, WatcherState},
    policy::ResumeListener,
    registry::Registry,
    watch::{self, Column, Delta, Entry, Feed, attach},
};

const MAX_WINDOW: usize = 500;
const MAX_ROWS: usize = 10_000;
const MAX_LABELS: usize = 20;
/// Rows beyond each end of the window, so that scrolling has something to show at once.
const MARGIN: usize = 25;

pub struct Table {
    registry: Arc<Registry>,
    extras: Extras,
    resource: String,
    subscriber: String,
    wake: Arc<Notify>,
    resumed: Arc<ResumeListener>,
    sources: Vec<Source>,
    query: ViewQuery,
    filter: Filter,
    query_error: Option<Error>,
    lines: Vec<Line>,
    /// What the sorted column is taken for. It fits every line.
    scale: Scale,
    last_frame: Option<Frame>,
}

struct Source {
    /// `None` once its watcher has stopped.
    feed: Option<Feed>,
    joined: Option<Joined>,
    rows: Rows,
    shown: SourceStatus,
    /// What the context is shown as, and so filtered and sorted by.
    label: String,
    columns: Arc<[Column]>,
    sorted: Field,
}

/// A row that passes the filter. Lines compare as their sources and keys do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    source: u32,
    row: u32,
}

/// What a line is ordered by.
type Place<'a> = (u32, &'a Entry);

impl Source {
    fn is_running(&self) -> bool {
        self.feed.as_ref().is_some_and(|feed| !feed.has_stopped())
    }

    fn request(&self, resource: &str) -> WatchRequest {
        let ViewSource { context, namespace, .. } = &self.shown.source;
        WatchRequest { namespace: namespace.clone(), ..WatchRequest::new(context, resource).shape(Shape::Table) }
    }

    /// `None` if its rows are as they were, as those of most sources of a large view are.
    fn absorb(&mut self, Delta { reset, changes, columns, status, objects }: Delta) -> Option<Moves> {
        self.feed.take_if(|_| status.state == WatcherState::Stopped);
        (self.columns, self.shown.status, self.shown.objects) = (columns, status, objects);
        if reset {
            self.rows = Rows::default();
        }
        (reset || !changes.is_empty()).then(|| self.rows.apply(changes))
    }
}

impl Table {
    pub fn open(
        registry: &Arc<Registry>,
        extras: Extras,
        resource: &str,
        mut sources: Vec<ViewSource>,
        subscriber: &str,
        wake: Arc<Notify>,
    ) -> Self {
        sources.sort();
        sources.dedup_by(|a, b| (&a.context, &a.namespace) == (&b.context, &b.namespace));
        let new = |mut source: ViewSource| {
            let is_held = std::mem::take(&mut source.stopped);
            let status =
                if is_held { Status::stopped(StopReason::User, None) } else { Status::new(WatcherState::Starting) };
            let shown =
                SourceStatus { source, watcher: None, status, objects: 0, usage_note: None, usage_stopped: false };
            Source {
                feed: None,
                joined: None,
                rows: Rows::default(),
                shown,
                label: String::new(),
                columns: Arc::default(),
                sorted: Field::Missing,
            }
        };
        let mut table = Self {
            registry: registry.clone(),
            resumed: extras.stops.listen(wake.clone()),
            extras,
            resource: resource.to_owned(),
            subscriber: subscriber.to_owned(),
            wake,
            sources: sources.into_iter().map(new).collect(),
            query: ViewQuery::default(),
            filter: Filter::default(),
            query_error: None,
            lines: Vec::new(),
            scale: Scale::Text,
            last_frame: None,
        };
        table.start(|source| source.status.state != WatcherState::Stopped);
        table
    }

    pub fn resume(&mut self, only: Option<&str>) {
        let is_chosen = |shown: &SourceStatus| only.is_none_or(|only| only == shown.source.context);
        for source in self.sources.iter().filter(|source| is_chosen(&source.shown) && !source.is_running()) {
            watch::resume(&self.extras.stops, &source.request(&self.resource));
        }
        self.start(is_chosen);
        let chosen = self.sources.iter_mut().filter(|source| is_chosen(&source.shown));
        chosen.filter_map(|source| source.joined.as_mut()).for_each(|joined| joined.join.resume());
    }

    /// Gives a watcher to each chosen source that has none.
    fn start(&mut self, is_chosen: impl Fn(&SourceStatus) -> bool) {
        for source in &mut self.sources {
            if source.is_running() || !is_chosen(&source.shown) {
                continue;
            }
            let request = source.request(&self.resource);
            match attach(&self.registry, &self.extras.stops, request, &self.subscriber, self.wake.clone()) {
                Ok(Some(feed)) => {
                    source.shown.watcher = Some(feed.watcher_id());
                    source.feed = Some(feed);
                }
                // A feed that is still here will say why it stopped, and take its rows along.
                _ if source.feed.is_some() => {}
                Ok(None) => source.shown.status = Status::stopped(StopReason::User, None),
                Err(error) => source.shown.status = Status::not_started(error),
            }
        }
    }

    /// Whether any label has changed.
    fn relabel(&mut self) -> bool {
        let labels = (self.extras.labels)();
        let mut has_changed = false;
        for source in &mut self.sources {
            if let Some(label) = labels.get(&source.shown.source.context).filter(|label| **label != source.label) {
                (source.label, has_changed) = (label.clone(), true);
            }
        }
        has_changed
    }

    pub fn is_loading(&self) -> bool {
        self.sources.iter().all(|source| source.shown.objects == 0)
    }

    /// Takes in the watchers' changes and a new query. `None` if the frame would be the last one again.
    pub fn advance(&mut self, query: Option<ViewQuery>) -> Option<Frame> {
        let resumed = self.resumed.take();
        if !resumed.is_empty() {
            self.start(|shown| resumed.contains(&shown.source.context));
        }
        let content = |ViewQuery { filter, selector, problems_only, wide, labels, sort, usage, .. }: &ViewQuery| {
            (filter.clone(), selector.clone(), *problems_only, *wide, labels.clone(), sort.clone(), *usage)
        };
        let query = query.map(|mut query| {
            query.labels.truncate(MAX_LABELS);
            query
        });
        let afresh = self.relabel() || query.as_ref().is_some_and(|query| content(query) != content(&self.query));
        let asked = query.is_some();
        if let Some(query) = query {
            self.query = query;
        }
        if afresh {
            (self.filter, self.query_error) = Filter::new(&self.query);
            self.lines.clear();
        }
        // At the very top, new rows are meant to be seen.
        let offset = self.query.offset;
        let anchor = self.lines.get(offset).filter(|_| offset > 0).map(|line| (line.source, self.entry(*line).clone()));
        let (mut moves, mut arrivals, mut reshaped) = (Vec::new(), Vec::new(), false);
        for index in 0..self.sources.len() {
            let columns = self.sources[index].columns.clone();
            let mut moved = self.take(index).and_then(|delta| self.sources[index].absorb(delta));
            let has_other_columns = columns != self.sources[index].columns;
            if afresh || has_other_columns {
                moved = Some(self.sources[index].rows.all_new());
            }
            if let Some(moved) = &moved {
                self.admit(index, &moved.arrived, &mut arrivals);
            }
            moves.push(moved);
            reshaped |= has_other_columns;
        }
        if moves.iter().any(Option::is_some) {
            self.lines.retain_mut(|line| {
                let row = moves[line.source as usize].as_ref().map_or(Some(line.row), |moved| moved.of(line.row));
                row.map(|row| line.row = row).is_some()
            });
        }
        self.merge(arrivals);
        if let Some((source, entry)) = anchor.filter(|_| !reshaped) {
            self.query.offset = self.position(&self.lines, (source, &entry));
        }
        let frame = self.frame(self.query.offset as i64 - offset as i64);
        let is_new = asked || frame.shift != 0 || self.last_frame.as_ref() != Some(&frame);
        self.last_frame = Some(Frame { shift: 0, ..frame.clone() });
        is_new.then_some(frame)
    }

    fn take(&mut self, index: usize) -> Option<Delta> {
        let source = &mut self.sources[index];
        let mut delta = source.feed.as_ref()?.take(!self.query.usage && source.joined.is_some());
        // Not before the rows are there, so that the join does not hold them up.
        if !self.query.usage || delta.status.state == WatcherState::Stopped {
            source.joined = None;
        } else if source.joined.is_none() && delta.status.state == WatcherState::Live {
            source.joined =
                (self.extras.joiner)(&self.resource, &source.shown.source, self.wake.clone()).map(Joined::new);
            if source.joined.is_some() {
                delta = source.feed.as_ref()?.take(true);
            }
        }
        let delta = match &mut source.joined {
            Some(joined) => joined.apply(delta),
            None => delta,
        };
        source.shown.usage_note = source.joined.as_ref().and_then(|joined| joined.join.note());
        source.shown.usage_stopped = source.joined.as_ref().is_some_and(|joined| joined.join.has_stopped());
        Some(delta)
    }

    /// Collects those of a source's rows that pass the filter.
    fn admit(&mut self, index: usize, rows: &[u32], arrivals: &mut Vec<Line>) {
        let first = &self.sources[0].shown.source;
        let others = || self.sources.iter().map(|source| &source.shown.source);
        let has_contexts = others().any(|other| other.context != first.context);
        let has_namespaces = others().any(|other| {
            other.namespace != first.namespace || other.namespace.as_deref().unwrap_or_default().is_empty()
        });
        let source = &mut self.sources[index];
        let sorted = |sort: &Sort| Field::with_id(&sort.column, &source.columns, &source.label);
        source.sorted = self.query.sort.as_ref().map(sorted).unwrap_or_default();
        let origin = Origin { context: &source.label, columns: &source.columns, has_contexts, has_namespaces };
        let sift = |share| {
            let (mut passes, mut lines) = (self.filter.for_source(origin), Vec::new());
            for (namespace, rows) in source.rows.by_namespace(share) {
                let passed = rows.iter().filter(|row| passes(namespace, source.rows.at(**row)));
                lines.extend(passed.map(|row| Line { source: index as u32, row: *row }));
            }
            lines
        };
        arrivals.extend(rows.par_chunks(SHARE).map(sift).collect::<Vec<_>>().into_iter().flatten());
    }

    /// `arrivals` is in order of source and key, so a stable sort by the column completes the order.
    fn merge(&mut self, mut arrivals: Vec<Line>) {
        if let Some(sort) = &self.query.sort {
            if self.lines.is_empty() {
                self.scale = Scale::first_for(&sort.column);
            }
            arrivals = loop {
                let key = |at: usize| self.key(self.place(arrivals[at]));
                if let Some(order) = order::sorted(arrivals.len(), key, sort.descending) {
                    break order.into_iter().map(|at| arrivals[at as usize]).collect();
                }
                // One value that does not fit changes the order of all.
                self.scale = self.scale.next();
                if !self.lines.is_empty() {
                    arrivals.append(&mut self.lines);
                    arrivals.sort_unstable();
                }
            };
        }
        if self.lines.is_empty() {
            self.lines = arrivals;
        } else if !arrivals.is_empty() {
            let mut rest = std::mem::take(&mut self.lines).into_iter();
            let mut merged = Vec::with_capacity(rest.len() + arrivals.len());
            for line in arrivals {
                let before = self.position(rest.as_slice(), self.place(line));
                merged.extend(rest.by_ref().take(before));
                merged.push(line);
            }
            merged.extend(rest);
            self.lines = merged;
        }
    }

    fn position(&self, lines: &[Line], place: Place<'_>) -> usize {
        lines.partition_point(|other| self.compare(self.place(*other), place).is_lt())
    }

    fn compare(&self, a: Place<'_>, b: Place<'_>) -> Ordering {
        let by_column = self.query.sort.as_ref().map_or(Ordering::Equal, |sort| {
            self.key(a).unwrap_or(Key::Blank).compare(self.key(b).unwrap_or(Key::Blank), sort.descending)
        });
        by_column.then_with(|| (a.0, a.1.key()).cmp(&(b.0, b.1.key())))
    }

    fn key<'a>(&'a self, (source, entry): Place<'a>) -> Option<Key<'a>> {
        self.scale.key(self.sources[source as usize].sorted.of(entry))
    }

    fn source(&self, line: Line) -> &Source {
        &self.sources[line.source as usize]
    }

    fn entry(&self, line: Line) -> &Arc<Entry> {
        self.source(line).rows.at(line.row)
    }

    fn place(&self, line: Line) -> Place<'_> {
        (line.source, self.entry(line))
    }

    fn layout(&self) -> Layout<'_> {
        Layout::new(self.sources.iter().map(|source| &*source.columns), &self.query.labels)
    }

    fn row(&self, layout: &Layout<'_>, line: Line) -> Row {
        layout.row(line.source as usize, &self.source(line).shown, self.entry(line))
    }

    /// `is_chosen` gets a row's position, and its context, namespace and name.
    pub fn rows<'a>(&'a self, is_chosen: impl Fn(usize, [&'a str; 3]) -> bool) -> Result<Vec<Row>> {
        let chosen = self.lines.iter().copied().enumerate().filter(|(position, line)| {
            let (namespace, name) = self.entry(*line).namespace_and_name();
            is_chosen(*position, [&self.source(*line).shown.source.context, namespace, name])
        });
        let chosen: Vec<_> = chosen.take(MAX_ROWS + 1).collect();
        if chosen.len() > MAX_ROWS {
            return Err(Error::new(
                ErrorCode::LimitExceeded,
                "10,000 rows can be taken at once at most; narrow the filter",
            ));
        }
        let layout = self.layout();
        Ok(chosen.into_iter().map(|(_, line)| self.row(&layout, line)).collect())
    }

    fn frame(&self, shift: i64) -> Frame {
        let layout = self.layout();
        let limit = self.query.limit.min(MAX_WINDOW);
        let offset = self.query.offset.min(self.lines.len().saturating_sub(limit));
        let (start, end) = (offset.saturating_sub(MARGIN), (offset + limit + MARGIN).min(self.lines.len()));
        let selected_index = self.query.selected.as_ref().and_then(|id| {
            let key = if id.namespace.is_empty() { id.name.clone() } else { format!("{}/{}", id.namespace, id.name) };
            let sources = self.sources.iter().zip(0..).filter(|(source, _)| source.shown.source.context == id.context);
            let lines: Vec<_> =
                sources.filter_map(|(it, source)| Some(Line { source, row: it.rows.find(&key)? })).collect();
            (start..end).chain(0..self.lines.len()).find(|at| lines.contains(&self.lines[*at]))
        });
        Frame {
            serial: self.query.serial,
            rows: self.lines[start..end].iter().map(|line| self.row(&layout, *line)).collect(),
            is_judged: layout.columns.iter().any(Column::tells_health),
            columns: layout.columns,
            start,
            total: self.lines.len(),
            shift,
            selected_index,
            sources: self.sources.iter().map(|source| source.shown.clone()).collect(),
            query_error: self.query_error.clone(),
        }
    }
}
