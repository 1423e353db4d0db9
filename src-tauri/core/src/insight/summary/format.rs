//! Turns JSON values into the text of facts.

use kubetend_kinds::object::{entries, list, plain};
use serde_json::Value as Json;

/// Writes a map with one `key=value` on each line.
pub fn key_value_lines(map: &Json) -> String {
    join_lines(entries(map).map(|(key, value)| format!("{key}={}", plain(value))))
}

pub fn join_lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

pub fn join_with_commas(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

/// Writes the items of a JSON array, separated by commas.
pub fn join_array(array: &Json) -> String {
    join_with_commas(list(array).iter().map(plain))
}

pub fn join_non_empty<const N: usize>(parts: [String; N], separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

/// Replaces `{}` in `pattern` with the value. Returns `""` if the value is null or empty.
pub fn format_if_set(pattern: &str, value: &Json) -> String {
    let value = plain(value);
    if value.is_empty() { String::new() } else { pattern.replace("{}", &value) }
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
