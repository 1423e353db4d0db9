//! Adds columns that the server's table lacks, such as CPU and memory, to its rows by their keys.

use std::{collections::BTreeMap, sync::Arc};

use kubetend_connections::watch::{Column, Delta, Entry, EntryChange, cells::SEPARATOR};
use kubetend_kinds::health::Tone;
use tokio::sync::Notify;

use super::{CustomColumn, ViewSource};

/// Supplies the extra columns for the rows of one source.
pub trait Join: Send + Sync {
    /// Reads the changes of the join's own data, and returns whether there were any.
    fn advance(&mut self) -> bool;
    fn columns(&self) -> Vec<Column>;
    /// Returns one cell for each column, and the tone that those cells give the row.
    fn cells(&self, key: &str) -> (Vec<String>, Tone);
    /// Explains why some of the cells are empty.
    fn note(&self) -> Option<String>;
    /// Whether one of its watchers has stopped.
    fn has_stopped(&self) -> bool;
    fn resume(&mut self);
}

/// The extra columns that a query asks for.
#[derive(Default)]
pub struct ExtraColumns {
    pub usage: bool,
    pub custom: Arc<[CustomColumn]>,
}

/// Creates the joins that supply the extra columns of a resource.
pub type JoinFactory = Arc<dyn Fn(&str, &ViewSource, &ExtraColumns, Arc<Notify>) -> Vec<Box<dyn Join>> + Send + Sync>;

/// Turns the changes of a source's rows into changes of its joined rows.
pub struct JoinedRows {
    joins: Vec<Box<dyn Join>>,
    rows: BTreeMap<Box<str>, JoinedRow>,
}

struct JoinedRow {
    /// The row as the server sent it.
    original: Arc<Entry>,
    joined: Arc<Entry>,
}

impl JoinedRows {
    /// Returns `None` if there is nothing to join.
    pub fn new(joins: Vec<Box<dyn Join>>) -> Option<Self> {
        (!joins.is_empty()).then(|| Self { joins, rows: BTreeMap::new() })
    }

    pub fn note(&self) -> Option<String> {
        self.joins.iter().find(|join| join.has_stopped()).into_iter().chain(&self.joins).find_map(|join| join.note())
    }

    pub fn has_stopped(&self) -> bool {
        self.joins.iter().any(|join| join.has_stopped())
    }

    pub fn resume(&mut self) {
        self.joins.iter_mut().for_each(|join| join.resume());
    }

    /// The first delta must be a snapshot of the whole cache.
    pub fn apply(&mut self, delta: Delta) -> Delta {
        let mut join_changed = false;
        for join in &mut self.joins {
            join_changed |= join.advance();
        }
        let server_columns = delta.columns.len();
        if delta.reset {
            self.rows.clear();
        }

        // The server's rows that must be joined again. `None` stands for a deleted row.
        let mut outdated: BTreeMap<Box<str>, Option<Arc<Entry>>> = BTreeMap::new();
        if join_changed {
            outdated.extend(self.rows.iter().map(|(key, row)| (key.clone(), Some(row.original.clone()))));
        }
        for EntryChange { old, new } in delta.changes {
            let Some(entry) = new.as_ref().or(old.as_ref()) else { continue };
            outdated.insert(entry.key().into(), new);
        }
        let changes =
            outdated.into_iter().filter_map(|(key, original)| self.update_row(key, original, server_columns)).collect();

        let extra_columns = self.joins.iter().flat_map(|join| join.columns()).filter(|_| server_columns > 0);
        Delta { changes, columns: delta.columns.iter().cloned().chain(extra_columns).collect(), ..delta }
    }

    /// Returns `None` if the joined row stays as it was.
    fn update_row(
        &mut self,
        key: Box<str>,
        original: Option<Arc<Entry>>,
        server_columns: usize,
    ) -> Option<EntryChange> {
        let new = original.as_ref().map(|original| Arc::new(self.join_row(original, server_columns)));
        if new.as_ref() == self.rows.get(&key).map(|row| &row.joined) {
            return None;
        }
        let old = match original.zip(new.clone()) {
            Some((original, joined)) => self.rows.insert(key, JoinedRow { original, joined }),
            None => self.rows.remove(&key),
        };
        Some(EntryChange { old: old.map(|row| row.joined), new })
    }

    fn join_row(&self, row: &Entry, server_columns: usize) -> Entry {
        let mut cells = Vec::new();
        let mut tone = row.tone();
        for (own_cells, own_tone) in self.joins.iter().map(|join| join.cells(row.key())) {
            cells.extend(own_cells);
            tone = tone.max(own_tone);
        }
        // A row with too few cells is padded, so that the extra cells land in their own columns.
        let padding = std::iter::repeat_n(String::new(), server_columns.saturating_sub(row.cells().count()));
        let extra_cells: String = padding.chain(cells).map(|cell| format!("{SEPARATOR}{cell}")).collect();
        row.with_extra_cells(&extra_cells, tone)
    }
}
