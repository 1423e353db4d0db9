//! Splits a text into documents: YAML documents separated by `---`, or JSON values that follow one another.

use std::sync::Arc;

use serde_json::{Value as Json, value::RawValue};

use super::{
    Node, Value, line_at,
    read::{MAX_DOCUMENT_SIZE, Mode, ParseError, TOO_LARGE, parse_tree},
};

pub struct Document {
    pub json: Json,
    /// The parsed tree, which is kept only to look up line numbers.
    node: Option<Arc<Node>>,
    /// The number of lines in the text before this document. The line numbers in `node` do not include them.
    lines_before: usize,
}

impl Document {
    pub fn line(&self) -> usize {
        self.line_of("")
    }

    /// The line of a field, given by its path as the API server writes it. For a field that is absent, this is the line
    /// of its closest ancestor.
    pub fn line_of(&self, field: &str) -> usize {
        self.lines_before + self.node.as_ref().map_or(1, |node| node.locate(field))
    }

    /// Expands a `List`, a `PodList` or the like into its items. Any other document is returned as it is.
    pub fn into_items(mut self) -> Vec<Self> {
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
        let expand_item = |(index, mut json): (usize, Json)| {
            // The items of a typed list such as `PodList` have no `kind` or `apiVersion` of their own.
            if let Some(fields) = json.as_object_mut().filter(|fields| !fields.contains_key("kind")) {
                let item_kind = self.json["kind"].as_str().and_then(|list_kind| list_kind.strip_suffix("List"));
                fields.insert("kind".into(), item_kind.into());
                fields.entry("apiVersion").or_insert_with(|| self.json["apiVersion"].clone());
            }
            Self { json, node: nodes.get(index).cloned(), lines_before: self.lines_before }.into_items()
        };
        items.into_iter().enumerate().flat_map(expand_item).collect()
    }
}

/// Parses text that a user applies or edits, and leaves out its empty documents.
///
/// An error is a line number and a cause. The cause may name a key, but it never quotes a value.
pub fn documents(text: &str) -> Result<Vec<Document>, (usize, String)> {
    parse_documents(text).map_err(|error| (error.line, error.cause))
}

fn parse_documents(text: &str) -> Result<Vec<Document>, ParseError> {
    let mut documents = Vec::new();
    let mut parser = PartParser { remaining_size: MAX_DOCUMENT_SIZE };
    // The text since the last `---`, and the number of lines before that text.
    let mut part = String::new();
    let mut lines_before = 0;
    // A carriage return alone also ends a line.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    for (index, line) in text.split_inclusive('\n').enumerate() {
        // If several files were concatenated, each may have brought its own byte order mark.
        let line = line.trim_start_matches('\u{feff}');
        if let Some(rest) = strip_separator(line) {
            documents.extend(parser.parse_part(&part, lines_before)?);
            part = rest.into();
            lines_before = index;
        } else if line.starts_with("%YAML") {
            // A directive belongs to the next document and has no effect here. A blank line keeps the line numbers.
            part.push('\n');
        } else {
            part += line;
        }
    }
    documents.extend(parser.parse_part(&part, lines_before)?);
    documents.retain(|document| !document.json.is_null());
    Ok(documents)
}

/// The rest of the line, if the line starts with the document separator `---`.
fn strip_separator(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("---")?;
    let is_separator = rest.is_empty() || rest.starts_with([' ', '\t', '\n']);
    is_separator.then(|| rest.trim_start_matches([' ', '\t']))
}

/// Parses the parts of a text between its `---` lines, under one size limit for all of them.
struct PartParser {
    remaining_size: usize,
}

impl PartParser {
    /// Parses one YAML document, or a sequence of JSON values.
    fn parse_part(&mut self, text: &str, lines_before: usize) -> Result<Vec<Document>, ParseError> {
        let mut json_error = None;
        if text.trim_start().starts_with('{') {
            let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
            let first_invalid = values.enumerate().find_map(|(index, value)| Some((index, value.err()?)));
            match first_invalid {
                None => return self.parse_json_values(text, lines_before),
                // The first value is not JSON, but it may be a YAML flow mapping.
                Some((0, _)) => {}
                Some((_, error)) => json_error = Some(error),
            }
        }
        // The YAML parser always blames the start of the second JSON value, so the JSON error has the better line.
        let node = self.parse_node(text, lines_before).map_err(|yaml_error| match json_error {
            Some(error) => {
                ParseError::new(lines_before + error.line().min(text.lines().count()), "this is not valid JSON")
            }
            None => yaml_error,
        })?;
        Ok(vec![Document { json: node.to_json(), node: Some(node), lines_before }])
    }

    fn parse_json_values(&mut self, text: &str, mut lines_before: usize) -> Result<Vec<Document>, ParseError> {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
        let mut documents = Vec::new();
        let mut previous_start = 0;
        while let Some(Ok(value)) = values.next() {
            let value = value.get();
            let start = values.byte_offset() - value.len();
            lines_before += line_at(&text.as_bytes()[previous_start..], start - previous_start) - 1;
            previous_start = start;
            let node = self.parse_node(value, lines_before)?;
            let json = serde_json::from_str(value)
                .map_err(|error| ParseError::new(lines_before + error.line(), "a number is out of range"))?;
            documents.push(Document { json, node: Some(node), lines_before });
        }
        Ok(documents)
    }

    /// Parses one document, and subtracts its size from the limit.
    fn parse_node(&mut self, text: &str, lines_before: usize) -> Result<Arc<Node>, ParseError> {
        let node = parse_tree(text, Mode::Strict { lines_before }).map_err(|error| {
            // The parser reports an unclosed bracket or quote after the last line, where the next document may begin.
            let last_line = text.lines().count().max(1);
            ParseError::new(lines_before + error.line.min(last_line), error.cause)
        })?;
        // An empty document counts too, because it stays in the list until all parts have been parsed.
        let size = node.size + size_of::<Document>();
        self.remaining_size =
            self.remaining_size.checked_sub(size).ok_or_else(|| ParseError::new(lines_before + 1, TOO_LARGE))?;
        Ok(node)
    }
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
    fn every_kind_of_syntax_error_reports_its_line() {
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
    fn comments_and_a_document_end_marker_may_follow_a_document() {
        for text in ["a: 1\n...\n# note\n", "{\"a\": 1} # note\n", "{a: 1}\n\n", "a: 1\n...\n---\n"] {
            let read: Vec<_> = documents(text).unwrap().into_iter().map(|document| document.json).collect();
            assert_eq!(read, [json!({ "a": 1 })], "{text}");
        }
    }
}
