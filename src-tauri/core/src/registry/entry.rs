//! One cached object, table row or log line, packed small. Entries never change once made.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::{
    Item,
    cells::{self, SEPARATOR, Tone},
};

/// What the allocator adds to a block, on average.
const BLOCK_OVERHEAD: usize = 16;

#[derive(PartialEq)]
pub struct Entry {
    /// The key, then a row's labels and cells, or a log's line.
    text: Box<str>,
    key_end: u32,
    body: Body,
}

#[derive(PartialEq)]
enum Body {
    Row {
        labels_end: u32,
        tone: Tone,
    },
    /// JSON, compressed against an object of the same kind.
    Object {
        packed: Box<[u8]>,
        dictionary: Arc<Vec<u8>>,
    },
    Line,
}

impl Entry {
    /// `labels` is `key=value` pairs, and both it and `cells` are parted by [`SEPARATOR`].
    pub fn row(key: &str, labels: &str, cells: &str, tone: Tone) -> Self {
        Self::new(&[key, labels, cells], Body::Row { labels_end: (key.len() + labels.len()) as u32, tone })
    }

    pub fn object(key: &str, json: &[u8], dictionary: &Arc<Vec<u8>>) -> Self {
        // A copy, because shrinking the compressor's buffer in place would leave holes in the heap.
        let packed = lz4_flex::block::compress_prepend_size_with_dict(json, dictionary).as_slice().into();
        Self::new(&[key], Body::Object { packed, dictionary: dictionary.clone() })
    }

    pub fn line(key: &str, line: &str) -> Self {
        Self::new(&[key, line], Body::Line)
    }

    fn new(parts: &[&str], body: Body) -> Self {
        Self { text: parts.concat().into(), key_end: parts[0].len() as u32, body }
    }

    /// `namespace/name`, or `name` alone.
    pub fn key(&self) -> &str {
        &self.text[..self.key_end as usize]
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

    fn labels_end(&self) -> usize {
        match self.body {
            Body::Row { labels_end, .. } => labels_end as usize,
            _ => self.text.len(),
        }
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        let mut labels = self.text[self.key_end as usize..self.labels_end()].split(SEPARATOR);
        labels.find_map(|label| label.strip_prefix(key)?.strip_prefix('='))
    }

    /// A row's cells as they are stored, parted by [`SEPARATOR`].
    pub fn cell_text(&self) -> &str {
        &self.text[self.labels_end()..]
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cell_text().split(SEPARATOR)
    }

    pub fn tone(&self) -> Tone {
        match self.body {
            Body::Row { tone, .. } => tone,
            _ => Tone::Plain,
        }
    }

    /// The memory that it takes in a cache, with its reference count and its place in the tree.
    pub fn weight(&self) -> usize {
        let packed = match &self.body {
            Body::Object { packed, .. } => packed.len() + BLOCK_OVERHEAD,
            _ => 0,
        };
        size_of::<Self>() + 4 * size_of::<usize>() + self.text.len() + 2 * BLOCK_OVERHEAD + packed
    }

    pub fn to_item(&self) -> Item {
        let mut item = Item { key: self.key().to_owned(), object: None, cells: None, line: None };
        match &self.body {
            Body::Row { .. } => item.cells = Some(self.cells().map(cells::unpack).collect()),
            Body::Line => item.line = Some(self.text[self.key_end as usize..].to_owned()),
            Body::Object { packed, dictionary } => {
                let json = lz4_flex::block::decompress_size_prepended_with_dict(packed, dictionary).ok();
                item.object = json.and_then(|json| RawValue::from_string(String::from_utf8(json).ok()?).ok());
            }
        }
        item
    }
}
