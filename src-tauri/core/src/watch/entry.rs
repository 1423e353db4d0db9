//! One cached object, table row or log line, packed small. Entries never change once made.

use std::sync::Arc;

use serde::Serialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::cells::{self, Cell, SEPARATOR, Tone};

/// What the allocator adds to a block, on average.
const BLOCK_OVERHEAD: usize = 16;

/// One object, row or line. Whether `object`, `cells` or `line` is set follows from the watcher's shape.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Item {
    /// `namespace/name`, or `name` alone. A log line's key is its number, padded so that keys sort.
    pub key: String,
    /// The object's uid. A log line has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
    /// The object, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, type = "KubeObject"))]
    pub object: Option<Box<RawValue>>,
    /// The row's cells, one for each column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cells: Option<Vec<Cell>>,
    /// The line, led by its RFC 3339 time and a space.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
}

/// Which object an entry shows, and at which of its versions.
#[derive(Default)]
pub struct Stamp<'a> {
    pub key: &'a str,
    pub uid: &'a str,
    pub version: &'a str,
}

#[derive(PartialEq)]
pub struct Entry {
    /// The key, a uid that is not a UUID, then a row's labels and cells, or a log's line.
    text: Box<str>,
    key_end: u32,
    uid_end: u32,
    uuid: Uuid,
    /// 0 if it is not a number.
    version: u64,
    body: Body,
}

#[derive(PartialEq)]
enum Body {
    Row {
        labels_length: u32,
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
    pub fn row(stamp: Stamp<'_>, labels: &str, cells: &str, tone: Tone) -> Self {
        Self::new(stamp, [labels, cells], Body::Row { labels_length: labels.len() as u32, tone })
    }

    pub fn object(stamp: Stamp<'_>, json: &[u8], dictionary: &Arc<Vec<u8>>) -> Self {
        // A copy, because shrinking the compressor's buffer in place would leave holes in the heap.
        let packed = lz4_flex::block::compress_prepend_size_with_dict(json, dictionary).as_slice().into();
        Self::new(stamp, ["", ""], Body::Object { packed, dictionary: dictionary.clone() })
    }

    pub fn line(key: &str, line: &str) -> Self {
        Self::new(Stamp { key, ..Stamp::default() }, [line, ""], Body::Line)
    }

    fn new(Stamp { key, uid, version }: Stamp<'_>, [first, second]: [&str; 2], body: Body) -> Self {
        let is_exact =
            |uuid: &Uuid| !uuid.is_nil() && uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()) == uid;
        let uuid = Uuid::try_parse(uid).ok().filter(is_exact);
        let uid = if uuid.is_some() { "" } else { uid };
        Self {
            text: [key, uid, first, second].concat().into(),
            key_end: key.len() as u32,
            uid_end: (key.len() + uid.len()) as u32,
            uuid: uuid.unwrap_or_default(),
            version: version.parse().unwrap_or_default(),
            body,
        }
    }

    pub fn uid(&self) -> Option<String> {
        match &self.text[self.key_end as usize..self.uid_end as usize] {
            "" => (!self.uuid.is_nil()).then(|| self.uuid.to_string()),
            text => Some(text.to_owned()),
        }
    }

    pub fn version(&self) -> u64 {
        self.version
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
            Body::Row { labels_length, .. } => (self.uid_end + labels_length) as usize,
            _ => self.text.len(),
        }
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        let mut labels = self.text[self.uid_end as usize..self.labels_end()].split(SEPARATOR);
        labels.find_map(|label| label.strip_prefix(key)?.strip_prefix('='))
    }

    /// A row's cells as they are stored, parted by [`SEPARATOR`].
    pub fn cell_text(&self) -> &str {
        &self.text[self.labels_end()..]
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cell_text().split(SEPARATOR)
    }

    /// `""` if it has fewer. A sort asks this of every row.
    pub fn cell(&self, index: usize) -> &str {
        let cells = self.cell_text();
        let mut ends = memchr::memchr_iter(SEPARATOR as u8, cells.as_bytes()).chain([cells.len()]);
        let start = index.checked_sub(1).map_or(Some(0), |before| Some(ends.nth(before)? + 1));
        start.zip(ends.next()).map_or("", |(start, end)| &cells[start..end])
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

    /// An object's text.
    pub fn json(&self) -> Option<String> {
        let Body::Object { packed, dictionary } = &self.body else { return None };
        String::from_utf8(lz4_flex::block::decompress_size_prepended_with_dict(packed, dictionary).ok()?).ok()
    }

    /// A row with more cells, each led by [`SEPARATOR`].
    pub fn widened(&self, cells: &str, tone: Tone) -> Self {
        let labels_length = (self.labels_end() - self.uid_end as usize) as u32;
        let (text, body) = ([&self.text, cells].concat().into(), Body::Row { labels_length, tone });
        Self { text, body, ..*self }
    }

    pub fn to_item(&self) -> Item {
        let mut item = Item { key: self.key().to_owned(), uid: self.uid(), object: None, cells: None, line: None };
        match &self.body {
            Body::Row { .. } => item.cells = Some(self.cells().map(cells::unpack).collect()),
            Body::Line => item.line = Some(self.text[self.uid_end as usize..].to_owned()),
            Body::Object { .. } => item.object = self.json().and_then(|json| RawValue::from_string(json).ok()),
        }
        item
    }
}
