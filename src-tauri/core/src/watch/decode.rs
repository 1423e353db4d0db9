//! Turns list pages and watch events into cache entries, without building a JSON tree.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::{
    Value as Json,
    value::{RawValue, to_raw_value},
};

use super::{
    Column, Entry, Tone,
    cache::Cache,
    cells::{self, SEPARATOR},
    entry::{LabelSet, Stamp},
};
use crate::{
    cluster::{Kind, status_error},
    json::{self, AtMost},
    model::{Error, ErrorCode, Result, Shape},
    secret_annotations::SecretAnnotations,
    util::now_ms,
};

const MAX_DICTIONARY: usize = 16 << 10;
/// In one reply. A server may ignore the page size that it is asked for.
const MAX_ITEMS: usize = 500_000;
const MAX_COLUMNS: usize = 1000;

type Fields<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// A field of an object as it is cached.
#[derive(serde::Serialize)]
#[serde(untagged)]
enum Part<'a> {
    Raw(&'a RawValue),
    Text(&'a str),
    Fields(&'a Fields<'a>),
}

/// A list, a Table or one object: whichever of their fields it has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
    #[serde(borrow)]
    items: Option<AtMost<&'a RawValue, MAX_ITEMS>>,
    column_definitions: Option<AtMost<Definition, MAX_COLUMNS>>,
    #[serde(borrow)]
    rows: Option<AtMost<Row<'a>, MAX_ITEMS>>,
}

#[derive(Deserialize)]
struct Definition {
    name: String,
    #[serde(rename = "type", default)]
    kind: String,
    #[serde(default)]
    priority: i64,
}

#[derive(Deserialize)]
struct Row<'a> {
    #[serde(borrow)]
    cells: Option<&'a RawValue>,
    #[serde(borrow)]
    conditions: Option<&'a RawValue>,
    #[serde(borrow)]
    object: Option<Object<'a>>,
}

#[derive(Deserialize)]
struct Object<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
    #[serde(borrow)]
    kind: Option<Text<'a>>,
}

#[derive(Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    #[serde(borrow)]
    namespace: Text<'a>,
    #[serde(borrow)]
    uid: Text<'a>,
    #[serde(borrow)]
    resource_version: Text<'a>,
    #[serde(borrow)]
    creation_timestamp: Option<Text<'a>>,
    #[serde(borrow)]
    labels: Option<BTreeMap<Text<'a>, Text<'a>>>,
    r#continue: Option<String>,
    remaining_item_count: Option<usize>,
}

impl Metadata<'_> {
    fn stamp<'a>(&'a self, key: &'a str) -> Stamp<'a> {
        Stamp { key, uid: &self.uid.0, version: &self.resource_version.0 }
    }

    fn key(&self) -> Result<String> {
        match (&*self.namespace.0, &*self.name.0) {
            (_, "") => Err(Error::new(ErrorCode::Server, "the server sent an object without a name")),
            ("", name) => Ok(name.to_owned()),
            (namespace, name) => Ok([namespace, "/", name].concat()),
        }
    }
}

pub struct Page {
    pub entries: Vec<Arc<Entry>>,
    pub version: String,
    pub remaining: Option<usize>,
}

pub enum Update {
    Put(Arc<Entry>),
    Delete(Arc<Entry>),
}

#[derive(Clone)]
pub struct Decoder {
    shape: Shape,
    kind: Kind,
    pub columns: Arc<[Column]>,
    dictionary: Option<Arc<Vec<u8>>>,
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::malformed(&error))
}

/// For what becomes a tree or a map, now or later.
fn parse_whole<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    json::check_tree_size(json.as_bytes(), "one of the server's objects")?;
    parse(json)
}

impl Decoder {
    /// With the dictionary of what is cached, an object that has not changed packs to an equal entry.
    pub fn new(shape: Shape, kind: Kind, cache: &Cache, columns: Arc<[Column]>) -> Self {
        Self { shape, kind, columns, dictionary: cache.iter().next().and_then(|entry| entry.dictionary()) }
    }

    pub fn page(&mut self, bytes: &[u8]) -> Result<Page> {
        let text = utf8(bytes);
        let mut list: Envelope = parse(&text)?;
        let entries = match list.items.take() {
            Some(items) => items.0.into_iter().map(|item| self.object(item.get())).collect::<Result<_>>()?,
            None => self.rows(&mut list)?,
        };
        let Metadata { resource_version, remaining_item_count, .. } = list.metadata;
        Ok(Page { entries, version: resource_version.0.into_owned(), remaining: remaining_item_count })
    }

    /// Reads one line of a watch into `updates`, and moves `version` on.
    pub fn event(&mut self, line: &[u8], updates: &mut Vec<Update>, version: &mut String) -> Result<()> {
        #[derive(Deserialize)]
        struct Event<'a> {
            #[serde(borrow, rename = "type")]
            kind: Text<'a>,
            #[serde(borrow)]
            object: &'a RawValue,
        }
        let text = utf8(line);
        let event: Event = parse(&text)?;
        let json = event.object.get();
        let update = match &*event.kind.0 {
            "ADDED" | "MODIFIED" => Some(Update::Put as fn(_) -> _),
            "DELETED" => Some(Update::Delete as fn(_) -> _),
            "ERROR" => {
                let status: Json = parse_whole(json)?;
                return Err(status_error(
                    status["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(500),
                    &status,
                ));
            }
            _ => None,
        };
        let head: Object = parse(json)?;
        if let Some(update) = update {
            // A custom resource may be called Table too, but it has a name.
            if head.kind.is_some_and(|kind| kind.0 == "Table") && head.metadata.name.0.is_empty() {
                updates.extend(self.rows(&mut parse(json)?)?.into_iter().map(update));
            } else {
                updates.push(update(self.object(json)?));
            }
        }
        if !head.metadata.resource_version.0.is_empty() {
            *version = head.metadata.resource_version.0.into_owned();
        }
        Ok(())
    }

    fn rows(&mut self, table: &mut Envelope<'_>) -> Result<Vec<Arc<Entry>>> {
        if let Some(definitions) =
            table.column_definitions.take().map(|it| it.0).filter(|definitions| !definitions.is_empty())
        {
            let mut uses = BTreeMap::new();
            let column = |Definition { name, kind, priority }: &Definition| {
                let column = Column::new(name, kind, *priority);
                match *uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1_usize) {
                    1 => column,
                    number => Column { id: format!("{name}#{number}"), ..column },
                }
            };
            let columns: Arc<[Column]> = definitions.iter().map(column).collect();
            if columns != self.columns {
                self.columns = columns;
            }
        }
        let now = now_ms() / 1000;
        let list = |json: Option<&RawValue>| json.map_or(Ok(Vec::new()), |json| parse_whole::<Vec<Json>>(json.get()));
        let mut entries: Vec<Arc<Entry>> = Vec::new();
        for row in table.rows.take().into_iter().flat_map(|rows| rows.0) {
            // A failed pod's cells say Completed if its first container did complete.
            let has_failed = list(row.conditions)?.iter().any(|condition| condition["reason"] == "Failed");
            let metadata = row.object.map(|object| object.metadata).unwrap_or_default();
            let entry = self.row(&metadata, &list(row.cells)?, now, entries.last().map(Arc::as_ref))?;
            entries.push(Arc::new(if has_failed { entry.widened("", Tone::Bad) } else { entry }));
        }
        Ok(entries)
    }

    fn row(&self, metadata: &Metadata<'_>, cells: &[Json], now: i64, before: Option<&Entry>) -> Result<Entry> {
        let mut text = String::with_capacity(512);
        for (key, value) in metadata.labels.iter().flatten() {
            text.extend([&*key.0, "=", &*value.0]);
            text.push(SEPARATOR);
        }
        let labels = LabelSet::new(&text, before);
        text.clear();
        let created = metadata.creation_timestamp.as_ref().and_then(|time| time.0.parse::<jiff::Timestamp>().ok());
        let tone = cells::pack(&mut text, &self.columns, cells, created.map(|time| time.as_second()), now);
        Ok(Entry::row(metadata.stamp(&metadata.key()?), labels, &text, tone))
    }

    pub fn object(&mut self, json: &str) -> Result<Arc<Entry>> {
        let fields: Fields = parse_whole(json)?;
        let metadata_json = fields.get("metadata").map_or("{}", |metadata| metadata.get());
        let head: Metadata = parse(metadata_json)?;
        if self.shape == Shape::Table {
            // The server has no table for this kind.
            if self.columns.is_empty() {
                self.columns = ["Name", "Age"].map(|name| Column::new(name, "string", 0)).into();
            }
            let age = if head.creation_timestamp.is_some() { "0s" } else { "" };
            return self.row(&head, &[(*head.name.0).into(), age.into()], now_ms() / 1000, None).map(Arc::new);
        }
        let mut metadata: Fields = parse(metadata_json)?;
        metadata.remove("managedFields");
        let mut blanked = Vec::new();
        let annotations;
        if self.kind.resource == "secrets" {
            for key in ["data", "stringData"] {
                if let Some(values) = fields.get(key) {
                    blanked.push((key, blank(values, |_, _| true)?));
                }
            }
            annotations =
                metadata.get("annotations").map(|it| blank_annotations(it, fields.get("data").copied())).transpose()?;
            metadata.extend(annotations.as_deref().map(|values| ("annotations".into(), values)));
        }
        let mut parts: BTreeMap<_, _> = fields.iter().map(|(key, value)| (&**key, Part::Raw(value))).collect();
        parts.extend(blanked.iter().map(|(key, values)| (*key, Part::Raw(values))));
        // The items of a list leave the first two out, and those of a watch do not.
        let version = self.kind.api_version();
        parts.extend([("apiVersion", Part::Text(&version)), ("kind", Part::Text(&self.kind.kind))]);
        parts.insert("metadata", Part::Fields(&metadata));
        // Written once, with room to spare. A buffer that grows leaves holes between the entries.
        let mut written = Vec::with_capacity(json.len() + 1024);
        serde_json::to_writer(&mut written, &parts).map_err(|error| Error::malformed(&error))?;
        let json = &written[..];
        let dictionary =
            self.dictionary.get_or_insert_with(|| Arc::new(json[..json.len().min(MAX_DICTIONARY)].to_vec()));
        Ok(Arc::new(Entry::object(head.stamp(&head.key()?), json, dictionary)))
    }
}

/// A page's token for the next one. Reads no further than the metadata, which mostly comes first.
pub fn continuation(page: &[u8]) -> Option<String> {
    struct Peek<'a>(&'a mut Option<String>);

    impl<'de> Visitor<'de> for Peek<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a list")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while map.next_key::<Text>()?.is_some_and(|key| key.0 != "metadata") {
                map.next_value::<IgnoredAny>()?;
            }
            *self.0 = map.next_value::<Metadata>()?.r#continue;
            Ok(())
        }
    }

    let mut token = None;
    // Stopping early is an error to serde. A real fault is found when the page is decoded.
    let _ = serde_json::Deserializer::from_slice(page).deserialize_map(Peek(&mut token));
    token.filter(|token| !token.is_empty())
}

fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is several times faster than the lossy one.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn texts(map: &RawValue) -> Result<BTreeMap<String, Option<String>>> {
    Ok(parse::<Option<_>>(map.get())?.unwrap_or_default())
}

/// A Secret's annotations, with those emptied that give its `data` away.
fn blank_annotations(annotations: &RawValue, data: Option<&RawValue>) -> Result<Box<RawValue>> {
    let data = data.map(texts).transpose()?.unwrap_or_default();
    let rule = SecretAnnotations::new(data.values().flatten().map(String::as_str));
    blank(annotations, |key, value| rule.is_sensitive(key, value))
}

/// A map of texts, with the chosen values emptied.
fn blank(map: &RawValue, is_secret: impl Fn(&str, &str) -> bool) -> Result<Box<RawValue>> {
    let mut values = texts(map)?;
    for (key, value) in &mut values {
        if let Some(value) = value.as_mut().filter(|value| is_secret(key, value)) {
            value.clear();
        }
    }
    to_raw_value(&values).map_err(|error| Error::malformed(&error))
}
