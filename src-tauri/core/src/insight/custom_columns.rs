//! The columns that a view takes from any field of its objects. They need a second watcher, of the whole objects.

use std::{collections::HashMap, sync::Arc};

use kubetend_common::WatcherState;
use kubetend_connections::watch::{Column, Entry};
use kubetend_kinds::health::Tone;

use super::{
    reader::{ClusterReader, Memo, all_objects, parse_entry},
    usage::describe_failure,
};
use crate::view::{CustomColumn, Join, ViewSource};

pub struct CustomColumns {
    reader: ClusterReader,
    resource: String,
    source: ViewSource,
    columns: Arc<[CustomColumn]>,
    memo: Memo<Arc<[String]>>,
    cells_by_key: HashMap<Box<str>, Arc<[String]>>,
    note: Option<String>,
    has_stopped: bool,
    /// Forces a round although nothing has changed: at first, and after a resume.
    must_recompute: bool,
}

impl CustomColumns {
    pub fn new(reader: ClusterReader, resource: &str, source: &ViewSource, columns: Arc<[CustomColumn]>) -> Self {
        Self {
            reader,
            resource: resource.to_owned(),
            source: source.clone(),
            columns,
            memo: Memo::default(),
            cells_by_key: HashMap::new(),
            note: None,
            has_stopped: false,
            must_recompute: true,
        }
    }
}

impl Join for CustomColumns {
    fn advance(&mut self) -> bool {
        let has_changed = self.reader.begin_round();
        let must_recompute = std::mem::take(&mut self.must_recompute);
        if !has_changed && !must_recompute {
            return false;
        }
        let cells_of = |entry: &Entry| {
            let object = parse_entry(entry);
            self.columns.iter().map(|column| column.cell(&object)).collect()
        };
        let objects = self.reader.watch(all_objects(&self.source, &self.resource));
        self.cells_by_key =
            objects.entries().map(|entry| (entry.key().into(), self.memo.get_or_compute(entry, cells_of))).collect();
        self.memo.evict_unused();
        let sources = self.reader.end_round();
        self.has_stopped = sources.iter().any(|source| source.status.state == WatcherState::Stopped);
        self.note = sources.iter().find_map(describe_failure);
        true
    }

    fn columns(&self) -> Vec<Column> {
        self.columns.iter().map(|custom| custom.column.clone()).collect()
    }

    fn cells(&self, key: &str) -> (Vec<String>, Tone) {
        let cells = self.cells_by_key.get(key).map(|cells| cells.to_vec());
        (cells.unwrap_or_else(|| vec![String::new(); self.columns.len()]), Tone::Plain)
    }

    fn note(&self) -> Option<String> {
        self.note.clone()
    }

    fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    fn resume(&mut self) {
        self.reader.resume(None);
        self.must_recompute = true;
    }
}
