//! Where each source's cells go among the columns of a merged table.

use kubetend_connections::watch::{Cell, Column, Entry, cells};

use super::{Row, RowId, SourceStatus, field::LABEL_ID_PREFIX};

pub struct Layout<'a> {
    pub columns: Vec<Column>,
    /// For each source, the index in `columns` of each of its cells.
    column_indexes: Vec<Vec<usize>>,
    /// The labels that are shown as the last columns.
    label_keys: &'a [String],
}

impl<'a> Layout<'a> {
    /// Takes the union of the sources' columns, because clusters of different versions may have different ones.
    pub fn new<'b>(sources: impl Iterator<Item = &'b [Column]>, label_keys: &'a [String]) -> Self {
        let mut columns: Vec<Column> = Vec::new();
        let mut find_or_add = |column: &Column| {
            columns.iter().position(|known| known.id == column.id).unwrap_or_else(|| {
                columns.push(column.clone());
                columns.len() - 1
            })
        };
        let column_indexes = sources.map(|source| source.iter().map(&mut find_or_add).collect()).collect();
        for key in label_keys {
            columns.push(Column::new(key, "string", 0).with_id(format!("{LABEL_ID_PREFIX}{key}")));
        }
        Self { columns, column_indexes, label_keys }
    }

    pub fn row(&self, source_index: usize, report: &SourceStatus, entry: &Entry) -> Row {
        let mut row_cells = vec![Cell::Text(String::new()); self.columns.len() - self.label_keys.len()];
        for (cell, index) in entry.cells().zip(&self.column_indexes[source_index]) {
            row_cells[*index] = cells::unpack(cell);
        }
        row_cells.extend(self.label_keys.iter().map(|key| Cell::Text(entry.label(key).unwrap_or_default().to_owned())));
        let (namespace, name) = entry.namespace_and_name();
        let id =
            RowId { context: report.source.context.clone(), namespace: namespace.to_owned(), name: name.to_owned() };
        let stale = report.status.stale_since.is_some();
        Row { id, uid: entry.uid().unwrap_or_default(), cells: row_cells, tone: entry.tone(), verdict: None, stale }
    }
}
