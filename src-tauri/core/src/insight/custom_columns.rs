//! The columns that a view takes from any field of its objects. They need a second watcher, of the whole objects.

use std::{collections::HashMap, sync::Arc};

use kubetend_connections::watch::{Column, Entry};
use kubetend_kinds::health::Tone;

use super::{
    column_reader::ColumnReader,
    reader::{ClusterReader, Memo, all_objects, parse_entry},
};
use crate::view::{CustomColumn, Join, ViewSource};

pub struct CustomColumns {
    reader: ColumnReader,
    resource: String,
    source: ViewSource,
    columns: Arc<[CustomColumn]>,
    memo: Memo<Arc<[String]>>,
    cells_by_key: HashMap<Box<str>, Arc<[String]>>,
}

impl CustomColumns {
    pub fn new(reader: ClusterReader, resource: &str, source: &ViewSource, columns: Arc<[CustomColumn]>) -> Self {
        Self {
            reader: ColumnReader::new(reader),
            resource: resource.to_owned(),
            source: source.clone(),
            columns,
            memo: Memo::default(),
            cells_by_key: HashMap::new(),
        }
    }
}

impl Join for CustomColumns {
    fn advance(&mut self) -> bool {
        if !self.reader.begin_round() {
            return false;
        }
        let cells_of = |entry: &Entry| {
            let object = parse_entry(entry);
            self.columns.iter().map(|column| column.cell(&object)).collect()
        };
        let objects = self.reader.cluster.watch(all_objects(&self.source, &self.resource));
        self.cells_by_key =
            objects.entries().map(|entry| (entry.key().into(), self.memo.get_or_compute(entry, cells_of))).collect();
        self.memo.evict_unused();
        self.reader.end_round(None);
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
        self.reader.note.clone()
    }

    fn has_stopped(&self) -> bool {
        self.reader.has_stopped
    }

    fn resume(&mut self) {
        self.reader.resume();
    }
}
