//! One cached object or table row, stored compactly. Entries are immutable.

use std::sync::Arc;

use kubetend_kinds::health::Tone;
use serde::Serialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::cells::{self, Cell, SEPARATOR};

/// The bytes that the allocator adds to each allocation, on average.
const ALLOCATION_OVERHEAD: usize = 16;

/// One object or row. The watcher's shape decides which of `object` and `cells` is set.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Item {
    /// `namespace/name`, or `name` alone.
    pub key: String,
    /// The object's uid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
    /// The object, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "KubeObject"))]
    pub object: Option<Box<RawValue>>,
    /// The row's cells, one for each column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cells: Option<Vec<Cell>>,
}

/// Identifies the object that an entry shows, and its resource version.
#[derive(Default)]
pub struct EntryMeta<'a> {
    pub key: &'a str,
    pub uid: &'a str,
    pub resource_version: &'a str,
}

#[derive(PartialEq)]
pub struct Entry {
    /// Three parts in one allocation: the uid unless `uuid` holds it, the key, and a row's cells.
    text: Box<str>,
    uid_end: u32,
    key_end: u32,
    /// The uid if it is a UUID in canonical form, and nil otherwise.
    uuid: Uuid,
    /// The resource version, or 0 if that is not a number.
    version: u64,
    body: Body,
}

#[derive(Clone, PartialEq)]
enum Body {
    Row {
        labels: LabelSet,
        /// How many bytes at the end of the key also serve as the first cell, which is usually the name.
        overlap: u32,
        tone: Tone,
    },
    /// JSON, compressed with another object of the same kind as the dictionary.
    Object { compressed: Box<[u8]>, dictionary: Arc<Vec<u8>> },
}

/// `key=value` pairs, separated by [`SEPARATOR`]. The pods of a workload have the same labels, and share one copy.
#[derive(Clone)]
pub struct LabelSet {
    text: Arc<str>,
    /// Whether another row's memory size already counts this text. If that row is removed first, the
    /// cache's size is too low by one label set until the rows that share it are removed too.
    is_shared: bool,
}

impl LabelSet {
    /// Shares the labels of `neighbour` if they are the same.
    pub fn new(text: &str, neighbour: Option<&Entry>) -> Self {
        match neighbour.and_then(Entry::labels) {
            Some(labels) if *labels.text == *text => Self { text: labels.text.clone(), is_shared: true },
            _ => Self { text: text.into(), is_shared: false },
        }
    }
}

impl PartialEq for LabelSet {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Entry {
    /// `cells` is separated by [`SEPARATOR`].
    pub fn row(meta: EntryMeta<'_>, labels: LabelSet, cells: &str, tone: Tone) -> Self {
        let first_cell = cells.split(SEPARATOR).next().unwrap_or_default();
        let overlap = if meta.key.ends_with(first_cell) { first_cell.len() } else { 0 };
        Self::new(meta, &cells[overlap..], Body::Row { labels, overlap: overlap as u32, tone })
    }

    pub fn object(meta: EntryMeta<'_>, json: &[u8], dictionary: &Arc<Vec<u8>>) -> Self {
        // The bytes are copied, because shrinking the compressor's buffer in place would fragment the heap.
        let compressed = lz4_flex::block::compress_prepend_size_with_dict(json, dictionary).as_slice().into();
        Self::new(meta, "", Body::Object { compressed, dictionary: dictionary.clone() })
    }

    #[cfg(feature = "test-util")]
    pub fn empty_row(key: &str) -> Self {
        Self::row(EntryMeta { key, ..EntryMeta::default() }, LabelSet::new("", None), "", Tone::Plain)
    }

    fn new(EntryMeta { key, uid, resource_version }: EntryMeta<'_>, content: &str, body: Body) -> Self {
        let is_canonical =
            |uuid: &Uuid| !uuid.is_nil() && uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()) == uid;
        let uuid = Uuid::try_parse(uid).ok().filter(is_canonical);
        let uid = if uuid.is_some() { "" } else { uid };
        Self {
            text: [uid, key, content].concat().into(),
            uid_end: uid.len() as u32,
            key_end: (uid.len() + key.len()) as u32,
            uuid: uuid.unwrap_or_default(),
            version: resource_version.parse().unwrap_or_default(),
            body,
        }
    }

    pub fn uid(&self) -> Option<String> {
        match &self.text[..self.uid_end as usize] {
            "" => (!self.uuid.is_nil()).then(|| self.uuid.to_string()),
            text => Some(text.to_owned()),
        }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// `namespace/name`, or `name` alone.
    pub fn key(&self) -> &str {
        &self.text[self.uid_end as usize..self.key_end as usize]
    }

    pub fn namespace_and_name(&self) -> (&str, &str) {
        self.key().split_once('/').unwrap_or(("", self.key()))
    }

    pub fn dictionary(&self) -> Option<Arc<Vec<u8>>> {
        match &self.body {
            Body::Object { dictionary, .. } => Some(dictionary.clone()),
            _ => None,
        }
    }

    fn labels(&self) -> Option<&LabelSet> {
        match &self.body {
            Body::Row { labels, .. } => Some(labels),
            _ => None,
        }
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels()?.text.split(SEPARATOR).find_map(|label| label.strip_prefix(key)?.strip_prefix('='))
    }

    /// A row's cells as they are stored, separated by [`SEPARATOR`].
    pub fn cell_text(&self) -> &str {
        match self.body {
            Body::Row { overlap, .. } => &self.text[(self.key_end - overlap) as usize..],
            _ => "",
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cell_text().split(SEPARATOR)
    }

    /// Returns `""` if the row has no such cell. A sort calls this for every row.
    pub fn cell(&self, index: usize) -> &str {
        let cells = self.cell_text();
        let mut ends = memchr::memchr_iter(SEPARATOR as u8, cells.as_bytes()).chain([cells.len()]);
        let mut start = 0;
        if index > 0 {
            let Some(previous_end) = ends.nth(index - 1) else { return "" };
            start = previous_end + 1;
        }
        ends.next().map_or("", |end| &cells[start..end])
    }

    pub fn tone(&self) -> Tone {
        match self.body {
            Body::Row { tone, .. } => tone,
            _ => Tone::Plain,
        }
    }

    /// The bytes that the entry takes in a cache, including its reference counts and its slot in the tree.
    pub fn memory_size(&self) -> usize {
        let body_bytes = match &self.body {
            Body::Object { compressed, .. } => compressed.len() + ALLOCATION_OVERHEAD,
            Body::Row { labels, .. } if !labels.is_shared => {
                labels.text.len() + 2 * size_of::<usize>() + ALLOCATION_OVERHEAD
            }
            _ => 0,
        };
        size_of::<Self>() + 4 * size_of::<usize>() + self.text.len() + 2 * ALLOCATION_OVERHEAD + body_bytes
    }

    /// The object as JSON. Returns `None` for a row.
    pub fn json(&self) -> Option<String> {
        let Body::Object { compressed, dictionary } = &self.body else { return None };
        String::from_utf8(lz4_flex::block::decompress_size_prepended_with_dict(compressed, dictionary).ok()?).ok()
    }

    /// Returns a copy of a row with another tone and more cells. Each of `cells` must start with [`SEPARATOR`].
    pub fn with_extra_cells(&self, cells: &str, tone: Tone) -> Self {
        let mut body = self.body.clone();
        if let Body::Row { tone: row_tone, .. } = &mut body {
            *row_tone = tone;
        }
        Self { text: [&self.text, cells].concat().into(), body, ..*self }
    }

    pub fn to_item(&self) -> Item {
        let mut item = Item { key: self.key().to_owned(), uid: self.uid(), object: None, cells: None };
        match &self.body {
            Body::Row { .. } => item.cells = Some(self.cells().map(cells::unpack).collect()),
            Body::Object { .. } => item.object = self.json().and_then(|json| RawValue::from_string(json).ok()),
        }
        item
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(key: &str, labels: LabelSet, cells: &str) -> Entry {
        Entry::row(EntryMeta { key, uid: "odd", resource_version: "7" }, labels, cells, Tone::Good)
    }

    #[test]
    fn a_row_returns_its_cells_however_the_first_cell_overlaps_the_key() {
        for first in ["web-é", "é", "shop/web-é", "dshop/web-é", "web", "web-é2", ""] {
            let row = row("shop/web-é", LabelSet::new("", None), &format!("{first}\0\x001/1"));
            assert_eq!((row.namespace_and_name(), row.uid()), (("shop", "web-é"), Some("odd".into())));
            assert_eq!(row.cells().collect::<Vec<_>>(), [first, "", "1/1"]);
            assert_eq!([0, 1, 2, 3].map(|index| row.cell(index)), [first, "", "1/1", ""]);
        }
    }

    #[test]
    fn labels_shared_with_a_neighbour_take_no_memory_and_compare_equal() {
        let first = row("a", LabelSet::new("app=web\0", None), "a");
        let next_row = |labels| row("a", LabelSet::new(labels, Some(&first)), "a");
        let same = next_row("app=web\0");
        let other = next_row("app=api\0");
        assert_eq!([same.label("app"), other.label("app")], [Some("web"), Some("api")]);
        assert!(same == first && other != first);
        assert!(same.memory_size() < first.memory_size() && other.memory_size() == first.memory_size());
    }
}
