//! Turns fields into the text of facts.

use std::fmt::Display;

use crate::meta::StringMap;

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

/// Turns `minReadySeconds` into `Min ready seconds`. An acronym keeps its capitals.
pub fn field_title(key: &str) -> String {
    let letters: Vec<_> = key.chars().collect();
    let mut title = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if index == 0 {
            title.extend(letter.to_uppercase());
            continue;
        }
        let begins_word = letter.is_uppercase() && letters[index - 1].is_lowercase();
        if begins_word {
            title.push(' ');
        }
        let is_next_lowercase = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        if begins_word && is_next_lowercase {
            title.extend(letter.to_lowercase());
        } else {
            title.push(*letter);
        }
    }
    title
}
