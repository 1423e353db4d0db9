//! Writes new content as block YAML in kubectl's style, quoted so that YAML 1.1 reads it back the same.

use serde_json::Value as Json;

use crate::kubeconfig::yaml::{is_null, is_typed};

pub fn is_plain(text: &str) -> bool {
    let safe = |c: char| c.is_ascii_alphanumeric() || "-_./@:+=".contains(c);
    let begins_well = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
    begins_well && text.chars().all(safe) && !text.ends_with(':') && !is_typed(text) && !is_null(text)
}

fn scalar(text: &str) -> String {
    if is_plain(text) { text.to_owned() } else { quoted(text) }
}

/// JSON's quoting, which is YAML's too but for the characters that YAML takes as line breaks or forbids.
pub fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", c as u32)
        }
        _ => c.to_string(),
    };
    Json::from(text).to_string().chars().map(escape).collect()
}

pub fn block(value: &Json) -> String {
    lines(value).join("\n") + "\n"
}

fn lines(value: &Json) -> Vec<String> {
    let mut out = Vec::new();
    match value {
        Json::Object(map) if !map.is_empty() => {
            for (key, value) in map {
                let (key, inner) = (scalar(key), lines(value));
                let indent = match value {
                    Json::Object(map) if !map.is_empty() => "  ",
                    Json::Array(items) if !items.is_empty() => "",
                    _ => {
                        out.push(format!("{key}: {}", inner.concat()));
                        continue;
                    }
                };
                out.push(format!("{key}:"));
                out.extend(inner.iter().map(|line| format!("{indent}{line}")));
            }
        }
        Json::Array(items) if !items.is_empty() => {
            for (index, line) in items.iter().flat_map(|item| lines(item).into_iter().enumerate()) {
                out.push(format!("{} {line}", if index == 0 { '-' } else { ' ' }));
            }
        }
        Json::String(text) => out.push(scalar(text)),
        other => out.push(other.to_string()),
    }
    out
}
