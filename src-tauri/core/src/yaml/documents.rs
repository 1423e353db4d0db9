//! The documents of a text: YAML parted by `---`, or JSON values one after another.

use std::sync::Arc;

use serde_json::{Value as Json, value::RawValue};

use super::{
    Node, Value, line_at,
    read::{MAX_WEIGHT, Mode, TOO_LARGE, tree},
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

/// For text that users apply or edit. Leaves out the empty ones.
///
/// Fails with a line and a cause, which may name a key and never quotes a value.
pub fn documents(text: &str) -> Result<Vec<Document>, (usize, String)> {
    let (mut documents, mut part, mut offset) = (Vec::new(), String::new(), 0);
    let mut room = Room(MAX_WEIGHT);
    // A carriage return alone ends a line too.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    for (index, line) in text.split_inclusive('\n').enumerate() {
        // Files that were joined each bring their own mark.
        let line = line.trim_start_matches('\u{feff}');
        match line.strip_prefix("---").filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\n'])) {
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
        // What is never closed is reported after the last line, which may be the next document's first.
        let in_file = |line: usize| offset + line.min(text.lines().count().max(1));
        let node = tree(text, Mode::Strict { lines_before: offset }).map_err(|(line, cause)| (in_file(line), cause))?;
        // Even an empty one takes its place in the list.
        self.0 = self.0.checked_sub(node.weight + size_of::<Document>()).ok_or((offset + 1, TOO_LARGE.into()))?;
        Ok(node)
    }
}

fn read_part(text: &str, offset: usize, room: &mut Room) -> Result<Vec<Document>, (usize, String)> {
    let mut json_error = None;
    if text.trim_start().starts_with('{') {
        let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
        match values.enumerate().find_map(|(index, value)| Some((index, value.err()?))) {
            None => return read_json(text, offset, room),
            // It may be YAML in brackets.
            Some((0, _)) => {}
            Some((_, error)) => json_error = Some(error),
        }
    }
    // To the YAML parser the mistake is the second JSON value itself, wherever in the text it is.
    let node = room.read(text, offset).map_err(|failure| match json_error {
        Some(error) => (offset + error.line().min(text.lines().count()), "this is not valid JSON".into()),
        None => failure,
    })?;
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn failure(text: &str) -> Option<(usize, String)> {
        documents(text).err()
    }

    #[test]
    fn a_key_given_twice_is_an_error_with_both_lines() {
        for (text, key, line, first_line) in [
            ("a: 1\nb: 2\na: 3\n", "a", 3, 1),
            ("x: 1\n---\nspec:\n  a: {}\n\n  'a':\n    b: 1\n", "a", 6, 4),
            ("list:\n- {a: 1, a: 1}\n", "a", 2, 2),
            ("on: 1\n\"true\": 2\n", "true", 2, 1),
            ("x: &key a\na: 1\n*key : 2\n", "a", 3, 2),
            ("{\"a\": 1}\n{\n\"a\": 1,\n\"a\": 2\n}", "a", 4, 3),
            ("a: 1\r\na: 2\r\n", "a", 2, 1),
            ("a: 1\r---\ra: 1\ra: 2\r", "a", 4, 3),
        ] {
            let cause = format!("the key \"{key}\" is given twice: it is also on line {first_line}");
            assert_eq!(failure(text), Some((line, cause)), "{text}");
        }
    }

    #[test]
    fn a_key_may_override_a_merged_one_and_recur_in_other_maps() {
        let text = "base: &base {a: 1, b: 1}\nown:\n  <<: *base\n  a: 2\nlist: [{a: 1}, {a: 2}]\n---\nbase: 1\n";
        assert_eq!(documents(text).unwrap()[0].json["own"], json!({ "a": 2, "b": 1 }));
    }

    #[test]
    fn a_kubeconfig_takes_the_last_of_two_equal_keys_as_kubectl_does() {
        assert_eq!(crate::yaml::parse("a: 1\na: 2\n").unwrap().to_json(), json!({ "a": 2 }));
    }

    #[test]
    fn every_kind_of_mistake_has_its_line() {
        let mistakes = [
            ("a: 1\n\tb: 2\n", 2),
            ("a:\n  b: 1\n c: 2\n", 3),
            ("a: 1\n  b: 2\n", 2),
            ("a: 1\nb: c: d\n", 2),
            ("a: 1\nno colon\nc: 3\n", 2),
            ("a: 1\nno colon\n\n# note\nc: 3\n", 2),
            ("a: 1\nno colon\n", 2),
            ("a: ééééééééééééééé\nb:no-space\nc: 3\nd: 4\n", 2),
            ("# ééééééééééééééé\na: |\n  ééééééééééééééééé\nno colon\nc: 3\nd: 4\ne: 5\nf: 6\n", 4),
            ("a: 1\n- b\n", 2),
            ("a: 1\nb: \"open\nc: 3\n", 2),
            ("a: 1\nb: 'open\nc: 3\n", 2),
            ("a: 1\nb: [1, 2\n", 2),
            ("a: 1\nb: {c: 1\n", 2),
            ("a: 1\nb: [1}\n", 2),
            ("a: 1\nb: \"x\" y\n", 2),
            ("a: 1\nb: \"\\q\"\n", 2),
            ("a: 1\nb: *nowhere\n", 2),
            ("a: 1\nb: &self [*self]\n", 2),
            ("a: 1\nb: @x\n", 2),
            ("a: 1\nb: `x`\n", 2),
            ("a: 1\nb: %x\n", 2),
            ("a: 1\nb: |x\n  c\n", 2),
            ("a: 1\nb: !x!y z\n", 2),
            ("a: 1\nb: {{ .Values.name }}\n", 2),
            ("a: 1\n[b]: 2\n", 2),
            ("a: 1\n~: 2\n", 2),
            ("a: 1\n<<: text\n", 2),
            ("a: 1\n<<:\n- text\nb: 2\n", 3),
            ("a: 1\n? b: 1\n: 2\n", 2),
            ("a: 1\nb: \u{1}\n", 2),
            ("a: 1\n...\nb: 2\n", 3),
            ("a: 1\n... # end\nb: 2\n", 3),
            ("  a: 1\nb: 2\n", 2),
            ("{a: 1}\n{b: 2}\n", 2),
            ("{\"a\": 1,\n\"b\": \"x\" \"c\": 3}\n", 2),
            ("{\"a\": 1,\n\"b\": 1e999}\n", 2),
            ("{\"a\": 1,\n\"b\": \"\\ud800\"}\n", 2),
            ("{\"a\": 1}\n{\"a\": 2}\n{\"a\": 3,\n\"b\" 4}\n", 4),
        ];
        let mut wrong = Vec::new();
        for (mistake, line) in mistakes {
            for (text, line) in [(mistake.to_owned(), line), (format!("x: 1\n---\n{mistake}---\ny: 1\n"), line + 2)] {
                let failure = failure(&text);
                if !failure.as_ref().is_some_and(|(at, cause)| *at == line && !cause.is_empty()) {
                    wrong.push(format!("{text:?} should fail at line {line}: {failure:?}"));
                }
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }

    #[test]
    fn comments_and_an_end_mark_may_follow_a_document() {
        for text in ["a: 1\n...\n# note\n", "{\"a\": 1} # note\n", "{a: 1}\n\n", "a: 1\n...\n---\n"] {
            let read: Vec<_> = documents(text).unwrap().into_iter().map(|document| document.json).collect();
            assert_eq!(read, [json!({ "a": 1 })], "{text}");
        }
    }
}
