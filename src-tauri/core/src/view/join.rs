//! Columns that the server's table lacks, joined to its rows by their keys.

use std::{collections::BTreeMap, sync::Arc};

use tokio::sync::Notify;

use super::ViewSource;
use crate::watch::{Column, Delta, Entry, Revision, Tone, cells::SEPARATOR};

pub trait Join: Send + Sync {
    /// Takes in what has changed, and returns whether anything has.
    fn advance(&mut self) -> bool;
    fn columns(&self) -> Vec<&'static str>;
    /// One cell for each column, and how the row is doing.
    fn cells(&self, key: &str) -> (Vec<String>, Tone);
    /// Why some of the cells are empty.
    fn note(&self) -> Option<String>;
    /// Whether one of its watchers has stopped.
    fn has_stopped(&self) -> bool;
    fn resume(&mut self);
}

/// Gives the join for a resource, if there is one.
pub type Joiner = Arc<dyn Fn(&str, &ViewSource, Arc<Notify>) -> Option<Box<dyn Join>> + Send + Sync>;

pub struct Joined {
    pub join: Box<dyn Join>,
    /// The server's row, and the joined one.
    rows: BTreeMap<Box<str>, (Arc<Entry>, Arc<Entry>)>,
}

impl Joined {
    pub fn new(join: Box<dyn Join>) -> Self {
        Self { join, rows: BTreeMap::new() }
    }

    /// The first delta must be a whole one.
    pub fn apply(&mut self, delta: Delta) -> Delta {
        let (has_moved, width) = (self.join.advance(), delta.columns.len());
        if delta.reset {
            self.rows.clear();
        }
        let mut touched: BTreeMap<Box<str>, _> = BTreeMap::new();
        if has_moved {
            touched.extend(self.rows.iter().map(|(key, (own, _))| (key.clone(), Some(own.clone()))));
        }
        touched.extend(
            delta
                .changes
                .into_iter()
                .filter_map(|it| Some((it.new.as_ref().or(it.old.as_ref())?.key().into(), it.new))),
        );
        let revise = |(key, own): (Box<str>, Option<Arc<Entry>>)| {
            let new = own.as_ref().map(|own| Arc::new(self.widened(own, width)));
            if new.as_ref() == self.rows.get(&key).map(|(_, joined)| joined) {
                return None;
            }
            let old = match own.zip(new.clone()) {
                Some(pair) => self.rows.insert(key, pair),
                None => self.rows.remove(&key),
            };
            Some(Revision { old: old.map(|(_, joined)| joined), new })
        };
        let changes = touched.into_iter().filter_map(revise).collect();
        let more = self.join.columns().into_iter().filter(|_| width > 0);
        let more = more.map(|name| Column { id: format!("@usage:{name}"), ..Column::new(name, "string", 0) });
        Delta { changes, columns: delta.columns.iter().cloned().chain(more).collect(), ..delta }
    }

    fn widened(&self, row: &Entry, width: usize) -> Entry {
        let (cells, tone) = self.join.cells(row.key());
        let missing = std::iter::repeat_n(String::new(), width.saturating_sub(row.cells().count()));
        let more: String = missing.chain(cells).map(|cell| format!("{SEPARATOR}{cell}")).collect();
        row.widened(&more, row.tone().max(tone))
    }
}
