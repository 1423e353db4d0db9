//! Turns list pages and watch events into cache entries, without building a JSON tree.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use kubetend_client::{Kind, status_error};
use kubetend_common::{
    Error, ErrorCode, Result, Shape,
    clock::now_ms,
    json::{self, AtMost},
};
use kubetend_kinds::{
    builtin::secret::SecretAnnotations,
    health::{
        Tone,
        columns::ColumnRules,
        rows::{self, RowEvidence},
    },
    resources::PODS,
};
use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::{
    Value as Json,
    value::{RawValue, to_raw_value},
};

use super::{
    Column, Entry,
    cache::Cache,
    cells::{self, SEPARATOR},
    custom_rows::CustomRowJudge,
    entry::{EntryMeta, LabelSet},
};

const MAX_DICTIONARY_BYTES: usize = 16 << 10;
/// The most items in one reply. A server may ignore the limit that it is asked for.
const MAX_ITEMS: usize = 500_000;
const MAX_COLUMNS: usize = 1000;

type Fields<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// The value of a top-level field of an object, as it is written to the cache.
#[derive(serde::Serialize)]
#[serde(untagged)]
enum FieldValue<'a> {
    Raw(&'a RawValue),
    Text(&'a str),
    Fields(&'a Fields<'a>),
}

/// A list, which has `items`, or a Table, which has `rows`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListOrTable<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
    #[serde(borrow)]
    items: Option<AtMost<&'a RawValue, MAX_ITEMS>>,
    column_definitions: Option<AtMost<ColumnDefinition, MAX_COLUMNS>>,
    #[serde(borrow)]
    rows: Option<AtMost<TableRow<'a>, MAX_ITEMS>>,
}

#[derive(Deserialize)]
struct ColumnDefinition {
    name: String,
    #[serde(rename = "type", default)]
    column_type: String,
    #[serde(default)]
    priority: i64,
}

#[derive(Deserialize)]
struct TableRow<'a> {
    #[serde(borrow)]
    cells: Option<&'a RawValue>,
    #[serde(borrow)]
    conditions: Option<&'a RawValue>,
    #[serde(borrow)]
    object: Option<PartialObject<'a>>,
}

#[derive(Default, Deserialize)]
struct PartialObject<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
    #[serde(borrow)]
    kind: Option<Text<'a>>,
    /// A table row has this only if [`RowEvidence`] asks for more than columns.
    #[serde(borrow)]
    status: Option<&'a RawValue>,
}

/// A string that borrows from the JSON unless it has escapes.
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
    deletion_timestamp: Option<IgnoredAny>,
    #[serde(borrow)]
    managed_fields: Option<&'a RawValue>,
    r#continue: Option<String>,
    remaining_item_count: Option<usize>,
}

impl Metadata<'_> {
    fn entry_meta<'a>(&'a self, key: &'a str) -> EntryMeta<'a> {
        EntryMeta { key, uid: &self.uid.0, resource_version: &self.resource_version.0 }
    }

    fn key(&self) -> Result<String> {
        match (&*self.namespace.0, &*self.name.0) {
            (_, "") => Err(Error::new(ErrorCode::Server, "the server sent an object without a name")),
            ("", name) => Ok(name.to_owned()),
            (namespace, name) => Ok([namespace, "/", name].concat()),
        }
    }
}

pub struct DecodedPage {
    pub entries: Vec<Arc<Entry>>,
    pub resource_version: String,
    pub remaining_item_count: Option<usize>,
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
    pub judge: Option<Arc<CustomRowJudge>>,
    /// The compression dictionary: the start of the first object that was decoded.
    dictionary: Option<Arc<Vec<u8>>>,
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::malformed(&error))
}

/// Checks the size first. Use it for JSON that becomes a tree or a map, here or in a later reader.
fn parse_bounded<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    json::check_tree_size(json.as_bytes(), "one of the server's objects")?;
    parse(json)
}

/// Returns the object of each row of a Table.
fn whole_objects(table: &str) -> Result<Vec<Option<&RawValue>>> {
    #[derive(Deserialize)]
    struct Table<'a> {
        #[serde(borrow)]
        rows: Option<Vec<Row<'a>>>,
    }
    #[derive(Deserialize)]
    struct Row<'a> {
        #[serde(borrow)]
        object: Option<&'a RawValue>,
    }
    let table: Table = parse(table)?;
    Ok(table.rows.into_iter().flatten().map(|row| row.object).collect())
}

impl Decoder {
    /// Reuses the dictionary of `cache`, so that an unchanged object compresses to an equal entry.
    pub fn new(shape: Shape, kind: Kind, cache: &Cache, columns: Arc<[Column]>) -> Self {
        Self { shape, kind, columns, judge: None, dictionary: cache.iter().next().and_then(|entry| entry.dictionary()) }
    }

    pub fn decode_page(&mut self, bytes: &[u8]) -> Result<DecodedPage> {
        let text = to_utf8(bytes);
        let mut list: ListOrTable = parse(&text)?;
        let entries = match list.items.take() {
            Some(items) => items.0.into_iter().map(|item| self.decode_object(item.get())).collect::<Result<_>>()?,
            None => self.decode_table(&mut list, &text)?,
        };
        let Metadata { resource_version, remaining_item_count, .. } = list.metadata;
        Ok(DecodedPage { entries, resource_version: resource_version.0.into_owned(), remaining_item_count })
    }

    /// Decodes one line of a watch into `updates`, and advances `resource_version` to that of the event.
    pub fn decode_event(
        &mut self,
        line: &[u8],
        updates: &mut Vec<Update>,
        resource_version: &mut String,
    ) -> Result<()> {
        #[derive(Deserialize)]
        struct Event<'a> {
            #[serde(borrow, rename = "type")]
            event_type: Text<'a>,
            #[serde(borrow)]
            object: &'a RawValue,
        }
        let text = to_utf8(line);
        let event: Event = parse(&text)?;
        let json = event.object.get();
        let to_update: Option<fn(Arc<Entry>) -> Update> = match &*event.event_type.0 {
            "ADDED" | "MODIFIED" => Some(Update::Put),
            "DELETED" => Some(Update::Delete),
            "ERROR" => {
                let status: Json = parse_bounded(json)?;
                let code = status["code"].as_u64().and_then(|code| code.try_into().ok());
                return Err(status_error(code.unwrap_or(500), &status));
            }
            // A bookmark only advances the resource version.
            _ => None,
        };
        let object: PartialObject = parse(json)?;
        if let Some(to_update) = to_update {
            // A custom resource may have the kind Table too, but its objects have names.
            let is_table = object.kind.is_some_and(|kind| kind.0 == "Table") && object.metadata.name.0.is_empty();
            if is_table {
                let rows = self.decode_table(&mut parse(json)?, json)?;
                updates.extend(rows.into_iter().map(to_update));
            } else {
                updates.push(to_update(self.decode_object(json)?));
            }
        }
        if !object.metadata.resource_version.0.is_empty() {
            *resource_version = object.metadata.resource_version.0.into_owned();
        }
        Ok(())
    }

    /// `json` is the text of `table`.
    fn decode_table(&mut self, table: &mut ListOrTable<'_>, json: &str) -> Result<Vec<Arc<Entry>>> {
        if let Some(definitions) = table.column_definitions.take()
            && !definitions.0.is_empty()
        {
            let columns = columns_from(&definitions.0);
            if columns != self.columns {
                self.columns = columns;
            }
        }
        let now = now_ms() / 1000;
        let mut entries: Vec<Arc<Entry>> = Vec::new();
        let mut whole_objects = if self.judge.is_some() { whole_objects(json)? } else { Vec::new() }.into_iter();
        for mut row in table.rows.take().into_iter().flat_map(|rows| rows.0) {
            let object = row.object.take().unwrap_or_default();
            let previous = entries.last().map(Arc::as_ref);
            let entry = self.build_row(&object.metadata, &parse_array(row.cells)?, now, previous)?;
            // An object that is too large to parse is judged by its columns.
            let whole_object = whole_objects.next().flatten().and_then(|object| parse_bounded(object.get()).ok());
            let tone = match self.judge.as_ref().zip(whole_object) {
                Some((judge, whole_object)) => judge.tone(&self.kind.resource, &whole_object, entry.tone()),
                None => self.corrected_tone(&row, &object, entry.tone())?,
            };
            entries.push(Arc::new(if tone == entry.tone() { entry } else { entry.with_extra_cells("", tone) }));
        }
        Ok(entries)
    }

    /// Corrects the tone of a row's columns by the rest of the row.
    fn corrected_tone(&self, row: &TableRow<'_>, object: &PartialObject<'_>, column_tone: Tone) -> Result<Tone> {
        let resource = &self.kind.resource;
        // A failed pod's cells say Completed if its first container did complete.
        if parse_array(row.conditions)?.iter().any(|condition| condition["reason"] == "Failed") {
            return Ok(Tone::Bad);
        }
        let tone = match object.status.filter(|_| RowEvidence::of(resource) == RowEvidence::DeploymentStatus) {
            Some(status) => rows::deployment_tone(column_tone, parse_bounded(status.get())?),
            None => column_tone,
        };
        let is_on_lost_node = |fields: &RawValue| resource == PODS && rows::is_pod_on_lost_node(fields.get());
        Ok(match tone {
            Tone::Good if object.metadata.deletion_timestamp.is_some() => Tone::Warning,
            Tone::Good if object.metadata.managed_fields.is_some_and(is_on_lost_node) => Tone::Bad,
            _ => tone,
        })
    }

    /// The new row shares the labels of the `previous` row if they are the same.
    fn build_row(&self, metadata: &Metadata<'_>, cells: &[Json], now: i64, previous: Option<&Entry>) -> Result<Entry> {
        let mut buffer = String::with_capacity(512);
        for (key, value) in metadata.labels.iter().flatten() {
            buffer.extend([&*key.0, "=", &*value.0]);
            buffer.push(SEPARATOR);
        }
        let labels = LabelSet::new(&buffer, previous);
        buffer.clear();
        let created = metadata.creation_timestamp.as_ref().and_then(|time| time.0.parse::<jiff::Timestamp>().ok());
        let tone = cells::pack(
            &mut buffer,
            ColumnRules::of(&self.kind.resource),
            &self.columns,
            cells,
            created.map(|time| time.as_second()),
            now,
        );
        Ok(Entry::row(metadata.entry_meta(&metadata.key()?), labels, &buffer, tone))
    }

    pub fn decode_object(&mut self, json: &str) -> Result<Arc<Entry>> {
        let fields: Fields = parse_bounded(json)?;
        let metadata_json = fields.get("metadata").map_or("{}", |metadata| metadata.get());
        let metadata: Metadata = parse(metadata_json)?;
        if self.shape == Shape::Table {
            return self.build_fallback_row(&metadata).map(Arc::new);
        }
        let cached_json = self.json_to_cache(&fields, metadata_json, json.len())?;
        let dictionary = self
            .dictionary
            .get_or_insert_with(|| Arc::new(cached_json[..cached_json.len().min(MAX_DICTIONARY_BYTES)].to_vec()));
        Ok(Arc::new(Entry::object(metadata.entry_meta(&metadata.key()?), &cached_json, dictionary)))
    }

    /// Makes a row of Name and Age, for a kind for which the server has no Table.
    fn build_fallback_row(&mut self, metadata: &Metadata<'_>) -> Result<Entry> {
        if self.columns.is_empty() {
            self.columns = ["Name", "Age"].map(|name| Column::new(name, "string", 0)).into();
        }
        // Any valid age will do, because the creation time replaces it.
        let age = if metadata.creation_timestamp.is_some() { "0s" } else { "" };
        self.build_row(metadata, &[(*metadata.name.0).into(), age.into()], now_ms() / 1000, None)
    }

    /// Rewrites an object for the cache: drops `managedFields`, adds `apiVersion` and `kind`, and blanks a
    /// Secret's values.
    fn json_to_cache(&self, fields: &Fields<'_>, metadata_json: &str, original_len: usize) -> Result<Vec<u8>> {
        let mut metadata: Fields = parse(metadata_json)?;
        metadata.remove("managedFields");
        let mut blanked_fields = Vec::new();
        let blanked_annotations;
        if self.kind.resource == "secrets" {
            for key in ["data", "stringData"] {
                if let Some(values) = fields.get(key) {
                    blanked_fields.push((key, blank_values(values, |_, _| true)?));
                }
            }
            if let Some(annotations) = metadata.get("annotations") {
                blanked_annotations = blank_annotations(annotations, fields.get("data").copied())?;
                metadata.insert("annotations".into(), &blanked_annotations);
            }
        }
        let mut object: BTreeMap<_, _> = fields.iter().map(|(key, value)| (&**key, FieldValue::Raw(value))).collect();
        object.extend(blanked_fields.iter().map(|(key, values)| (*key, FieldValue::Raw(values))));
        // The items of a list lack `apiVersion` and `kind`, whereas the objects of a watch have them.
        let api_version = self.kind.api_version();
        object.insert("apiVersion", FieldValue::Text(&api_version));
        object.insert("kind", FieldValue::Text(&self.kind.kind));
        object.insert("metadata", FieldValue::Fields(&metadata));
        // The buffer has room to spare, because a buffer that grows leaves holes in the heap between the entries.
        let mut json = Vec::with_capacity(original_len + 1024);
        serde_json::to_writer(&mut json, &object).map_err(|error| Error::malformed(&error))?;
        Ok(json)
    }
}

/// A column whose name was already used gets an id with a number, such as `Status#2`.
fn columns_from(definitions: &[ColumnDefinition]) -> Arc<[Column]> {
    let mut name_counts = BTreeMap::new();
    let to_column = |ColumnDefinition { name, column_type, priority }: &ColumnDefinition| {
        let column = Column::new(name, column_type, *priority);
        let count = name_counts.entry(name.clone()).or_insert(0_usize);
        *count += 1;
        if *count == 1 { column } else { Column { id: format!("{name}#{count}"), ..column } }
    };
    definitions.iter().map(to_column).collect()
}

/// A missing array counts as empty.
fn parse_array(json: Option<&RawValue>) -> Result<Vec<Json>> {
    json.map_or(Ok(Vec::new()), |json| parse_bounded(json.get()))
}

/// Returns a page's continue token. It reads no further than the metadata, which usually comes first.
pub fn continue_token(page: &[u8]) -> Option<String> {
    struct TokenVisitor<'a>(&'a mut Option<String>);

    impl<'de> Visitor<'de> for TokenVisitor<'_> {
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
    // Serde reports stopping early as an error. A real error shows again when the page is decoded.
    let _ = serde_json::Deserializer::from_slice(page).deserialize_map(TokenVisitor(&mut token));
    token.filter(|token| !token.is_empty())
}

fn to_utf8(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is several times faster than the lossy one.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn parse_string_map(map: &RawValue) -> Result<BTreeMap<String, Option<String>>> {
    Ok(parse::<Option<_>>(map.get())?.unwrap_or_default())
}

/// Returns a Secret's annotations, with every value emptied that would reveal the Secret's `data`.
fn blank_annotations(annotations: &RawValue, data: Option<&RawValue>) -> Result<Box<RawValue>> {
    let data = data.map(parse_string_map).transpose()?.unwrap_or_default();
    let rule = SecretAnnotations::new(data.values().flatten().map(String::as_str));
    blank_values(annotations, |key, value| rule.is_sensitive(key, value))
}

/// Returns a map of strings, with every value emptied for which `is_secret(key, value)` holds.
fn blank_values(map: &RawValue, is_secret: impl Fn(&str, &str) -> bool) -> Result<Box<RawValue>> {
    let mut values = parse_string_map(map)?;
    for (key, value) in &mut values {
        if let Some(value) = value.as_mut().filter(|value| is_secret(key, value)) {
            value.clear();
        }
    }
    to_raw_value(&values).map_err(|error| Error::malformed(&error))
}
