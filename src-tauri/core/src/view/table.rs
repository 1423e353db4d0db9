//! A view's rows, kept filtered and in order as its watchers change.
//!
//! The order is total: by the sort column, then the source, then the key. So a changed row is placed
//! by binary search, and a batch of changes costs one pass over the rows, not a sort.

use std::{cmp::Ordering, ops::Range, sync::Arc};

use kubetend_common::{Error, ErrorCode, Result, Shape, Status, StopReason, WatchRequest, WatcherState};
use kubetend_connections::{
    registry::Registry,
    stops::ResumeListener,
    watch::{self, Column, Delta, Entry, Feed, attach},
};
use rayon::prelude::*;
use tokio::{sync::Notify, time::Instant};

use super::{
    CustomColumn, Frame, PARALLEL_CHUNK, Row, RowId, Sort, SourceStatus, ViewDependencies, ViewQuery, ViewSource,
    field::Field,
    filter::{Filter, FilterScope},
    join::{ExtraColumns, JoinedRows},
    layout::Layout,
    order::{self, SortKey, SortMode},
    rows::{Moves, Rows},
    verdicts::Verdicts,
};

const MAX_WINDOW: usize = 500;
const MAX_ROWS: usize = 10_000;
const MAX_LABELS: usize = 20;
/// A frame has this many rows beyond each end of the window, so that scrolling has something to show at once.
const MARGIN: usize = 25;

pub struct Table {
    registry: Arc<Registry>,
    extras: ViewDependencies,
    resource: String,
    subscriber: String,
    wake: Arc<Notify>,
    resumed: Arc<ResumeListener>,
    sources: Vec<Source>,
    query: ViewQuery,
    filter: Filter,
    query_error: Option<Error>,
    extra_columns: ExtraColumns,
    columns_error: Option<Error>,
    /// The rows that pass the filter, in the order in which they are shown.
    visible: Vec<RowRef>,
    /// How the sort column is read. This mode can parse the cell of every visible row.
    sort_mode: SortMode,
    /// `None` unless the query asks for verdicts.
    verdicts: Option<Verdicts>,
    last_frame: Option<Frame>,
}

/// One context and namespace of the view.
struct Source {
    /// `None` once the source's watcher has stopped.
    feed: Option<Feed>,
    joined: Option<JoinedRows>,
    /// Set when the extra columns have changed, which changes every row.
    needs_snapshot: bool,
    rows: Rows,
    /// What frames report about the source.
    report: SourceStatus,
    /// The context's display name, which the filter and the sort use too.
    context_name: String,
    columns: Arc<[Column]>,
    sort_field: Field,
}

/// The index of a source, and a position in its rows. References compare by source and then by key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RowRef {
    source: u32,
    row: u32,
}

/// All that decides a row's place in the order. Unlike a [`RowRef`], it can stand for a row that has been deleted.
#[derive(Clone, Copy)]
struct SortItem<'a> {
    source: u32,
    entry: &'a Entry,
}

/// The first row of the window. The window follows it when rows above it come and go.
struct ScrollAnchor {
    source: u32,
    entry: Arc<Entry>,
}

impl Source {
    fn new(mut source: ViewSource) -> Self {
        let starts_stopped = std::mem::take(&mut source.stopped);
        let status =
            if starts_stopped { Status::stopped(StopReason::User, None) } else { Status::new(WatcherState::Starting) };
        Self {
            feed: None,
            joined: None,
            needs_snapshot: false,
            rows: Rows::default(),
            report: SourceStatus { source, watcher: None, status, objects: 0, usage_note: None, usage_stopped: false },
            context_name: String::new(),
            columns: Arc::default(),
            sort_field: Field::Missing,
        }
    }

    fn context(&self) -> &str {
        &self.report.source.context
    }

    fn is_running(&self) -> bool {
        self.feed.as_ref().is_some_and(|feed| !feed.has_stopped())
    }

    fn request(&self, resource: &str) -> WatchRequest {
        let ViewSource { context, namespace, .. } = &self.report.source;
        WatchRequest::new(context, resource).in_namespace(namespace.clone()).shape(Shape::Table)
    }

    /// Returns `None` if the rows are unchanged, which is true of most sources of a large view.
    fn apply(&mut self, Delta { reset, changes, columns, status, objects }: Delta) -> Option<Moves> {
        if status.state == WatcherState::Stopped {
            self.feed = None;
        }
        self.columns = columns;
        self.report.status = status;
        self.report.objects = objects;
        if reset {
            self.rows = Rows::default();
        }
        (reset || !changes.is_empty()).then(|| self.rows.apply(changes))
    }
}

impl Table {
    pub fn open(
        registry: &Arc<Registry>,
        extras: ViewDependencies,
        resource: &str,
        mut sources: Vec<ViewSource>,
        subscriber: &str,
        wake: Arc<Notify>,
    ) -> Self {
        sources.sort();
        sources.dedup_by(|a, b| a.context == b.context && a.namespace == b.namespace);
        let mut table = Self {
            registry: registry.clone(),
            resumed: extras.stops.listen(wake.clone()),
            extras,
            resource: resource.to_owned(),
            subscriber: subscriber.to_owned(),
            wake,
            sources: sources.into_iter().map(Source::new).collect(),
            query: ViewQuery::default(),
            filter: Filter::default(),
            query_error: None,
            extra_columns: ExtraColumns::default(),
            columns_error: None,
            visible: Vec::new(),
            sort_mode: SortMode::Text,
            verdicts: None,
            last_frame: None,
        };
        table.start_watchers(|source| source.report.status.state != WatcherState::Stopped);
        table
    }

    /// Resumes the sources of one context, or all sources.
    pub fn resume(&mut self, context: Option<&str>) {
        let is_chosen = |source: &Source| context.is_none_or(|context| context == source.context());
        for source in self.sources.iter().filter(|source| is_chosen(source) && !source.is_running()) {
            watch::resume(&self.extras.stops, &source.request(&self.resource));
        }
        self.start_watchers(is_chosen);
        for source in self.sources.iter_mut().filter(|source| is_chosen(source)) {
            if let Some(joined) = &mut source.joined {
                joined.resume();
            }
        }
        if let Some(verdicts) = &mut self.verdicts {
            verdicts.judge.resume(context);
        }
    }

    /// Attaches each chosen source that has no running watcher to one.
    fn start_watchers(&mut self, is_chosen: impl Fn(&Source) -> bool) {
        for source in &mut self.sources {
            if source.is_running() || !is_chosen(source) {
                continue;
            }
            let request = source.request(&self.resource);
            match attach(&self.registry, &self.extras.stops, request, &self.subscriber, self.wake.clone()) {
                Ok(Some(feed)) => {
                    source.report.watcher = Some(feed.watcher_id());
                    source.feed = Some(feed);
                }
                // The old feed's last delta will report why it stopped, and remove its rows.
                _ if source.feed.is_some() => {}
                Ok(None) => source.report.status = Status::stopped(StopReason::User, None),
                Err(error) => source.report.status = Status::not_started(error),
            }
        }
    }

    /// Returns whether the display name of any context has changed.
    fn update_context_names(&mut self) -> bool {
        let names = (self.extras.labels)();
        let mut has_changed = false;
        for source in &mut self.sources {
            if let Some(name) = names.get(source.context())
                && *name != source.context_name
            {
                source.context_name = name.clone();
                has_changed = true;
            }
        }
        has_changed
    }

    /// Returns when the table must advance, even if no watcher has reported a change.
    pub fn next_refresh(&self) -> Option<Instant> {
        self.verdicts.as_ref()?.next_refresh()
    }

    /// Whether no source has a row yet.
    pub fn is_loading(&self) -> bool {
        self.sources.iter().all(|source| source.report.objects == 0)
    }

    /// Applies the watchers' changes and a new query. Returns `None` if the frame would repeat the last one.
    pub fn advance(&mut self, new_query: Option<ViewQuery>) -> Option<Frame> {
        let resumed = self.resumed.take();
        if !resumed.is_empty() {
            self.start_watchers(|source| resumed.contains(source.context()));
        }

        let has_new_query = new_query.is_some();
        let mut must_rebuild = self.update_context_names();
        if let Some(mut query) = new_query {
            query.labels.truncate(MAX_LABELS);
            must_rebuild |= !has_same_rows(&query, &self.query);
            if query.usage != self.query.usage || query.custom_columns != self.query.custom_columns {
                self.set_extra_columns(&query);
            }
            self.query = query;
        }
        if must_rebuild {
            (self.filter, self.query_error) = Filter::new(&self.query);
            self.visible.clear();
        }

        let old_offset = self.query.offset;
        let anchor = self.scroll_anchor();
        let columns_changed = self.update_visible(must_rebuild);
        if let Some(ScrollAnchor { source, entry }) = anchor
            && !columns_changed
        {
            self.query.offset = self.insertion_point(&self.visible, SortItem { source, entry: &entry });
        }

        let mut frame = self.frame(self.query.offset as i64 - old_offset as i64);
        self.add_verdicts(&mut frame);
        let is_new = has_new_query || frame.shift != 0 || self.last_frame.as_ref() != Some(&frame);
        self.last_frame = Some(Frame { shift: 0, ..frame.clone() });
        is_new.then_some(frame)
    }

    fn set_extra_columns(&mut self, query: &ViewQuery) {
        let custom = CustomColumn::parse_all(&query.custom_columns);
        self.columns_error = custom.as_ref().err().cloned();
        self.extra_columns = ExtraColumns { usage: query.usage, custom: custom.unwrap_or_default().into() };
        for source in &mut self.sources {
            source.needs_snapshot |= source.joined.take().is_some();
        }
    }

    /// A window at the very top has no anchor, so that new rows come into view.
    fn scroll_anchor(&self) -> Option<ScrollAnchor> {
        if self.query.offset == 0 {
            return None;
        }
        let row = *self.visible.get(self.query.offset)?;
        Some(ScrollAnchor { source: row.source, entry: self.entry(row).clone() })
    }

    /// Applies each source's changes to `visible`. With `rebuild`, it filters and sorts all rows again.
    /// Returns whether the columns of any source have changed.
    fn update_visible(&mut self, rebuild: bool) -> bool {
        let mut moves_by_source = Vec::new();
        let mut inserted = Vec::new();
        let mut any_columns_changed = false;
        for index in 0..self.sources.len() {
            let old_columns = self.sources[index].columns.clone();
            let mut moves = self.take_delta(index).and_then(|delta| self.sources[index].apply(delta));
            let columns_changed = old_columns != self.sources[index].columns;
            if rebuild || columns_changed {
                moves = Some(self.sources[index].rows.all_inserted());
            }
            if let Some(moves) = &moves {
                self.update_sort_field(index);
                self.filter_rows(index, &moves.inserted, &mut inserted);
            }
            moves_by_source.push(moves);
            any_columns_changed |= columns_changed;
        }
        self.apply_moves(&moves_by_source);
        let inserted = self.sort_inserted(inserted);
        self.merge_sorted(inserted);
        any_columns_changed
    }

    /// Reads a source's feed, and adds the extra columns that the query asks for.
    fn take_delta(&mut self, index: usize) -> Option<Delta> {
        let source = &mut self.sources[index];
        let mut delta = source.feed.as_ref()?.take_delta(std::mem::take(&mut source.needs_snapshot));
        if delta.status.state == WatcherState::Stopped {
            source.joined = None;
        } else if source.joined.is_none() && delta.status.state == WatcherState::Live {
            // The join begins only once the rows are there, so that it does not delay them.
            let joins =
                (self.extras.joiner)(&self.resource, &source.report.source, &self.extra_columns, self.wake.clone());
            source.joined = JoinedRows::new(joins);
            if source.joined.is_some() {
                delta = source.feed.as_ref()?.take_delta(true);
            }
        }
        if let Some(joined) = &mut source.joined {
            delta = joined.apply(delta);
        }
        source.report.usage_note = source.joined.as_ref().and_then(JoinedRows::note);
        source.report.usage_stopped = source.joined.as_ref().is_some_and(JoinedRows::has_stopped);
        Some(delta)
    }

    fn update_sort_field(&mut self, index: usize) {
        let source = &mut self.sources[index];
        let resolve = |sort: &Sort| Field::by_id(&sort.column, &source.columns, &source.context_name);
        source.sort_field = self.query.sort.as_ref().map(resolve).unwrap_or_default();
    }

    /// Appends to `passed` those of a source's rows at `positions` that pass the filter.
    fn filter_rows(&self, index: usize, positions: &[u32], passed: &mut Vec<RowRef>) {
        let source = &self.sources[index];
        let scope = self.filter_scope(source);
        let filter_chunk = |chunk| {
            let mut filter = self.filter.for_source(scope);
            let mut passed = Vec::new();
            for (namespace, rows) in source.rows.by_namespace(chunk) {
                let matching = rows.iter().filter(|row| filter.matches(namespace, source.rows.at(**row)));
                passed.extend(matching.map(|row| RowRef { source: index as u32, row: *row }));
            }
            passed
        };
        let chunks: Vec<_> = positions.par_chunks(PARALLEL_CHUNK).map(filter_chunk).collect();
        passed.extend(chunks.into_iter().flatten());
    }

    fn filter_scope<'a>(&self, source: &'a Source) -> FilterScope<'a> {
        let first = &self.sources[0].report.source;
        let all = || self.sources.iter().map(|source| &source.report.source);
        let covers_all_namespaces = |source: &ViewSource| source.namespace.as_deref().unwrap_or_default().is_empty();
        FilterScope {
            context_name: &source.context_name,
            columns: &source.columns,
            spans_contexts: all().any(|other| other.context != first.context),
            spans_namespaces: all().any(|other| other.namespace != first.namespace || covers_all_namespaces(other)),
        }
    }

    /// Updates the visible rows' positions in their sources, and removes the rows that were changed or deleted.
    fn apply_moves(&mut self, moves_by_source: &[Option<Moves>]) {
        if moves_by_source.iter().all(Option::is_none) {
            return;
        }
        self.visible.retain_mut(|visible| {
            let Some(moves) = &moves_by_source[visible.source as usize] else { return true };
            let Some(position) = moves.new_position(visible.row) else { return false };
            visible.row = position;
            true
        });
    }

    /// Sorts the rows that are about to be merged into `visible`. They come in order of source and key, so a
    /// stable sort by the column completes the order.
    ///
    /// A cell that the sort mode cannot parse changes the mode, and so the order of all rows. The visible rows
    /// are then taken out, and sorted and returned with the new ones.
    fn sort_inserted(&mut self, mut inserted: Vec<RowRef>) -> Vec<RowRef> {
        let Some(sort) = &self.query.sort else { return inserted };
        if self.visible.is_empty() {
            self.sort_mode = SortMode::first_for(&sort.column);
        }
        loop {
            let key = |index: usize| self.sort_key(self.sort_item(inserted[index]));
            if let Some(order) = order::sort_positions(inserted.len(), key, sort.descending) {
                return order.into_iter().map(|index| inserted[index as usize]).collect();
            }
            self.sort_mode = self.sort_mode.next();
            if !self.visible.is_empty() {
                inserted.append(&mut self.visible);
                inserted.sort_unstable();
            }
        }
    }

    fn merge_sorted(&mut self, inserted: Vec<RowRef>) {
        if self.visible.is_empty() {
            self.visible = inserted;
            return;
        }
        if inserted.is_empty() {
            return;
        }
        let mut rest = std::mem::take(&mut self.visible).into_iter();
        let mut merged = Vec::with_capacity(rest.len() + inserted.len());
        for row in inserted {
            let rows_before = self.insertion_point(rest.as_slice(), self.sort_item(row));
            merged.extend(rest.by_ref().take(rows_before));
            merged.push(row);
        }
        merged.extend(rest);
        self.visible = merged;
    }

    fn insertion_point(&self, sorted: &[RowRef], item: SortItem<'_>) -> usize {
        sorted.partition_point(|row| self.compare(self.sort_item(*row), item).is_lt())
    }

    fn compare(&self, a: SortItem<'_>, b: SortItem<'_>) -> Ordering {
        let by_column = self.query.sort.as_ref().map_or(Ordering::Equal, |sort| {
            let a_key = self.sort_key(a).unwrap_or(SortKey::Blank);
            let b_key = self.sort_key(b).unwrap_or(SortKey::Blank);
            a_key.compare(b_key, sort.descending)
        });
        by_column.then(a.source.cmp(&b.source)).then_with(|| a.entry.key().cmp(b.entry.key()))
    }

    fn sort_key<'a>(&'a self, item: SortItem<'a>) -> Option<SortKey<'a>> {
        let cell = self.sources[item.source as usize].sort_field.value(item.entry);
        self.sort_mode.key(cell)
    }

    fn source(&self, row: RowRef) -> &Source {
        &self.sources[row.source as usize]
    }

    fn entry(&self, row: RowRef) -> &Arc<Entry> {
        self.source(row).rows.at(row.row)
    }

    fn sort_item(&self, row: RowRef) -> SortItem<'_> {
        SortItem { source: row.source, entry: self.entry(row) }
    }

    fn layout(&self) -> Layout<'_> {
        Layout::new(self.sources.iter().map(|source| &*source.columns), &self.query.labels)
    }

    fn render_row(&self, layout: &Layout<'_>, row: RowRef) -> Row {
        layout.row(row.source as usize, &self.source(row).report, self.entry(row))
    }

    /// Returns the visible rows that `is_chosen` accepts. It is given a row's position, and the row's context,
    /// namespace and name.
    pub fn select_rows<'a>(&'a self, is_chosen: impl Fn(usize, [&'a str; 3]) -> bool) -> Result<Vec<Row>> {
        let chosen = self.visible.iter().copied().enumerate().filter(|(position, row)| {
            let (namespace, name) = self.entry(*row).namespace_and_name();
            is_chosen(*position, [self.source(*row).context(), namespace, name])
        });
        let chosen: Vec<_> = chosen.take(MAX_ROWS + 1).collect();
        if chosen.len() > MAX_ROWS {
            return Err(Error::new(ErrorCode::LimitExceeded, "at most 10,000 rows can be selected; narrow the filter"));
        }
        let layout = self.layout();
        Ok(chosen.into_iter().map(|(_, row)| self.render_row(&layout, row)).collect())
    }

    fn add_verdicts(&mut self, frame: &mut Frame) {
        if !self.query.verdicts {
            self.verdicts = None;
            return;
        }
        let Range { start, end } = self.window();
        let verdicts = self.verdicts.get_or_insert_with(|| Verdicts::new((self.extras.new_judge)()));
        verdicts.add_to(&mut frame.rows, start - frame.start..end - frame.start, &self.resource);
    }

    /// Returns the positions of the rows that the page shows.
    fn window(&self) -> Range<usize> {
        let limit = self.query.limit.min(MAX_WINDOW);
        let offset = self.query.offset.min(self.visible.len().saturating_sub(limit));
        offset..offset + limit
    }

    fn frame(&self, shift: i64) -> Frame {
        let layout = self.layout();
        let window = self.window();
        let start = window.start.saturating_sub(MARGIN);
        let end = (window.end + MARGIN).min(self.visible.len());
        let selected_index = self.query.selected.as_ref().and_then(|id| self.position_of(id, start..end));
        Frame {
            serial: self.query.serial,
            rows: self.visible[start..end].iter().map(|row| self.render_row(&layout, *row)).collect(),
            is_judged: layout.columns.iter().any(Column::indicates_health)
                || self.sources.iter().any(|it| it.rows.has_tones()),
            columns: layout.columns,
            start,
            total: self.visible.len(),
            shift,
            selected_index,
            sources: self.sources.iter().map(|source| source.report.clone()).collect(),
            query_error: self.query_error.clone().or(self.columns_error.clone()),
        }
    }

    /// Finds a row among the visible ones. It searches `window` first, and then all of them.
    fn position_of(&self, id: &RowId, window: Range<usize>) -> Option<usize> {
        let key = if id.namespace.is_empty() { id.name.clone() } else { format!("{}/{}", id.namespace, id.name) };
        let mut candidates = Vec::new();
        for (index, source) in self.sources.iter().enumerate() {
            if source.context() == id.context
                && let Some(row) = source.rows.find(&key)
            {
                candidates.push(RowRef { source: index as u32, row });
            }
        }
        window.chain(0..self.visible.len()).find(|position| candidates.contains(&self.visible[*position]))
    }
}

/// Whether two queries give the same rows and columns in the same order, whatever their windows.
fn has_same_rows(a: &ViewQuery, b: &ViewQuery) -> bool {
    a.filter == b.filter
        && a.selector == b.selector
        && a.problems_only == b.problems_only
        && a.wide == b.wide
        && a.labels == b.labels
        && a.sort == b.sort
        && a.usage == b.usage
        && a.custom_columns == b.custom_columns
}
