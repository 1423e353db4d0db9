//! The documents of a text: YAML parted by `---`, or JSON values one after another.

use std::sync::Arc;

use serde_json::{Value as Json, value::RawValue};

use super::{
    Node, Value, line_at,
    read::{MAX_WEIGHT, TOO_LARGE, tree},
};

pub struct Document {
    pub json: Json,
    /// Only for its lines.
    node: Option<Arc<Node>>,
    /// How many lines of the text come before those that `node` counts.
    offset: usize,
}

impl Document {
    pub fn line(&self) -> usize {
        self.line_of("")
    }

    /// The line of a field as the server names it, or else of the nearest one around it.
    pub fn line_of(&self, field: &str) -> usize {
        self.offset + self.node.as_ref().map_or(1, |node| node.locate(field))
    }

    /// The items of a `List`, or else itself.
    pub fn unlisted(mut self) -> Vec<Self> {
        let is_list = self.json["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
        let items = match self.json.get_mut("items").filter(|_| is_list) {
            Some(Json::Array(items)) => std::mem::take(items),
            Some(Json::Null) => Vec::new(),
            _ => return vec![self],
        };
        let nodes = match self.node.as_ref().and_then(|node| node.get("items")).map(|items| &items.value) {
            Some(Value::List(nodes)) => nodes.as_slice(),
            _ => &[],
        };
        let item = |(index, mut json): (usize, Json)| {
            // The items of a `PodList` do not say what they are.
            if let Some(fields) = json.as_object_mut().filter(|fields| !fields.contains_key("kind")) {
                fields.insert("kind".into(), self.json["kind"].as_str().and_then(|it| it.strip_suffix("List")).into());
                fields.entry("apiVersion").or_insert_with(|| self.json["apiVersion"].clone());
            }
            Self { json, node: nodes.get(index).cloned(), offset: self.offset }.unlisted()
        };
        items.into_iter().enumerate().flat_map(item).collect()
    }
}

/// Leaves out the empty ones. Fails with a line and a cause.
pub fn documents(text: &str) -> Result<Vec<Document>, (usize, String)> {
    let (mut documents, mut part, mut offset) = (Vec::new(), String::new(), 0);
    let mut room = Room(MAX_WEIGHT);
    for (index, line) in text.split_inclusive('\n').enumerate() {
        // Files that were joined each bring their own mark.
        let line = line.trim_start_matches('\u{feff}');
        match line.strip_prefix("---").filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\r', '\n'])) {
            Some(rest) => {
                documents.extend(read_part(
                    &std::mem::replace(&mut part, rest.trim_start_matches([' ', '\t']).into()),
                    offset,
                    &mut room,
                )?);
                offset = index;
            }
            // A directive belongs to the next document, and changes nothing here.
            None if line.starts_with("%YAML") => part.push('\n'),
            None => part += line,
        }
    }
    documents.extend(read_part(&part, offset, &mut room)?);
    documents.retain(|document| !document.json.is_null());
    Ok(documents)
}

/// What the documents of one text may still weigh together.
struct Room(usize);

impl Room {
    fn read(&mut self, text: &str, offset: usize) -> Result<Arc<Node>, (usize, String)> {
        let node = tree(text).map_err(|(line, cause)| (offset + line, cause))?;
        // Even an empty one takes its place in the list.
        self.0 = self.0.checked_sub(node.weight + size_of::<Document>()).ok_or((offset + 1, TOO_LARGE.into()))?;
        Ok(node)
    }
}

fn read_part(text: &str, offset: usize, room: &mut Room) -> Result<Vec<Document>, (usize, String)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    if text.trim_start().starts_with('{') && values.all(|value| value.is_ok()) {
        return read_json(text, offset, room);
    }
    // The reader stops at the end of the first document, and what follows must not be lost.
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let mut after_the_end = text.lines().enumerate().skip_while(|(_, line)| line.trim_end() != "...").skip(1);
    if let Some((index, _)) = after_the_end.find(|(_, line)| is_content(line)) {
        return Err((offset + index + 1, "a document must begin with ---".into()));
    }
    let node = room.read(text, offset)?;
    Ok(vec![Document { json: node.to_json(), node: Some(node), offset }])
}

fn read_json(text: &str, mut offset: usize, room: &mut Room) -> Result<Vec<Document>, (usize, String)> {
    let (mut values, mut documents, mut counted) =
        (serde_json::Deserializer::from_str(text).into_iter::<&RawValue>(), Vec::new(), 0);
    while let Some(Ok(value)) = values.next() {
        let value = value.get();
        let start = values.byte_offset() - value.len();
        offset += line_at(&text.as_bytes()[counted..], start - counted) - 1;
        counted = start;
        let node = room.read(value, offset)?;
        let json =
            serde_json::from_str(value).map_err(|error| (offset + error.line(), "a number is out of range".into()))?;
        documents.push(Document { json, node: Some(node), offset });
    }
    Ok(documents)
}
