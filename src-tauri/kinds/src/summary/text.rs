//! Turns fields into the text of facts.

use std::fmt::Display;

use serde_json::Value as Json;

use crate::{meta::StringMap, untyped::plain};

/// A field that can be shown. An unset field gives `""`.
pub trait FieldText {
    fn to_text(&self) -> String;
}

impl FieldText for &str {
    fn to_text(&self) -> String {
        (*self).to_owned()
    }
}

impl FieldText for String {
    fn to_text(&self) -> String {
        self.clone()
    }
}

impl<T: Display> FieldText for Option<T> {
    fn to_text(&self) -> String {
        self.as_ref().map(T::to_string).unwrap_or_default()
    }
}

impl FieldText for u64 {
    fn to_text(&self) -> String {
        self.to_string()
    }
}

impl FieldText for Vec<String> {
    fn to_text(&self) -> String {
        self.join(", ")
    }
}

impl FieldText for StringMap {
    fn to_text(&self) -> String {
        join_lines(self.iter().map(|(key, value)| format!("{key}={value}")))
    }
}

pub fn join_lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

pub fn join_with_commas(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

pub fn join_non_empty(parts: &[&dyn FieldText], separator: &str) -> String {
    let texts = parts.iter().map(|part| part.to_text()).filter(|text| !text.is_empty());
    texts.collect::<Vec<_>>().join(separator)
}

/// Replaces `{}` in `pattern` with the field. Returns `""` if the field is unset.
pub fn format_if_set(pattern: &str, field: &dyn FieldText) -> String {
    let text = field.to_text();
    if text.is_empty() { text } else { pattern.replace("{}", &text) }
}

/// Turns a cause, which follows an object's name, into a line that stands alone. `detail` gets its own line.
pub fn sentence(cause: &str, detail: &str) -> String {
    let mut letters = cause.strip_prefix("is ").unwrap_or(cause).chars();
    let headline: String = letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect();
    join_non_empty(&[&headline, &detail], "\n")
}

/// Returns each value in `json` with its path, such as `secretRef.name`. A list of plain values is one value.
pub fn flatten(json: &Json) -> Vec<(String, String)> {
    let mut fields = Vec::new();
    collect_fields(String::new(), json, &mut fields);
    fields
}

/// Returns the values in `json` on one line, as `path=value`.
pub fn describe_fields(json: &Json) -> String {
    join_with_commas(flatten(json).into_iter().map(|(path, value)| format!("{path}={value}")))
}

fn collect_fields(path: String, json: &Json, fields: &mut Vec<(String, String)>) {
    match json {
        Json::Null => {}
        Json::Object(map) => {
            for (key, value) in map {
                collect_fields(join_non_empty(&[&path, key], "."), value, fields);
            }
        }
        Json::Array(items) if items.iter().any(Json::is_object) => {
            for (index, item) in items.iter().enumerate() {
                collect_fields(format!("{path}[{index}]"), item, fields);
            }
        }
        Json::Array(items) => fields.push((path, join_with_commas(items.iter().map(plain)))),
        _ => fields.push((path, plain(json))),
    }
}
