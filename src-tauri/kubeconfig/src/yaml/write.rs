//! Writes block YAML in kubectl's style, with the quotes that a YAML 1.1 parser needs to read the same values back.

use serde_json::Value as Json;

use super::scalar::{is_null, is_typed};

/// The parser looks only this far for a key's colon, so a longer key is written in the explicit form, `? key`.
const MAX_IMPLICIT_KEY_LEN: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Writes each scalar as one word or one quoted line, so that the output can be inserted anywhere in a user's file.
    Cautious,
    /// Uses quotes only where they are needed, and writes a multi-line string as a literal block.
    Readable,
}

/// Whether [`Style::Cautious`] writes `text` without quotes.
pub fn is_plain(text: &str) -> bool {
    let safe = |c: char| c.is_ascii_alphanumeric() || "-_./@:+=".contains(c);
    let has_safe_start = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
    has_safe_start && text.chars().all(safe) && round_trips_unquoted(text)
}

/// Whether a parser reads `text` back as the same string if it is written without quotes.
fn round_trips_unquoted(text: &str) -> bool {
    let has_safe_start = match text.strip_prefix('-') {
        Some(flag) => flag.strip_prefix('-').unwrap_or(flag).starts_with(|c: char| c.is_ascii_alphabetic()),
        None => text.starts_with(|c: char| c.is_alphanumeric() || "/_$(".contains(c)),
    };
    // Other YAML 1.1 parsers read such text as a date, or as a number in base 60.
    let looks_like_time = text.starts_with(|c: char| c.is_ascii_digit())
        && text.contains([':', '-'])
        && text.chars().all(|c| c.is_ascii_digit() || "-:.+_ TtZ".contains(c));
    let is_one_scalar = !text.contains(": ") && !text.contains(" #") && !text.ends_with([':', ' ']);
    if !has_safe_start || !is_one_scalar || text.contains(needs_escape) {
        return false;
    }
    !looks_like_time && !is_typed(text) && !is_null(text)
}

/// Whether YAML forbids the character or reads it as a line break, or the character reorders text on screen.
fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Quotes `text` as a JSON string, which is also a valid double-quoted YAML scalar.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    for c in Json::from(text).to_string().chars() {
        if needs_escape(c) { quoted += &format!("\\u{:04x}", c as u32) } else { quoted.push(c) }
    }
    quoted
}

/// Formats `value` as block YAML.
pub fn block(value: &Json, style: Style) -> String {
    let mut writer = Writer { text: String::new(), style };
    writer.value(value, 0);
    writer.text
}

struct Writer {
    text: String,
    style: Style,
}

impl Writer {
    /// Writes `value` from the current position in the line, and ends with a line break. Its further lines start at
    /// column `indent`.
    fn value(&mut self, value: &Json, indent: usize) {
        match value {
            Json::Object(map) if !map.is_empty() => {
                for (index, (key, value)) in map.iter().enumerate() {
                    self.pad(if index == 0 { 0 } else { indent });
                    self.pair(key, value, indent);
                }
            }
            Json::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    self.pad(if index == 0 { 0 } else { indent });
                    self.text += "- ";
                    self.value(item, indent + 2);
                }
            }
            Json::String(text) if self.style == Style::Readable && indent > 0 && fits_literal_block(text) => {
                self.literal(text, indent);
            }
            Json::String(text) => self.text += &(self.scalar(text) + "\n"),
            other => self.text += &format!("{other}\n"),
        }
    }

    fn pair(&mut self, key: &str, value: &Json, indent: usize) {
        let key = self.scalar(key);
        if key.len() > MAX_IMPLICIT_KEY_LEN {
            self.text += &format!("? {key}\n");
            self.pad(indent);
        } else {
            self.text += &key;
        }
        let value_indent = match value {
            Json::Object(map) if !map.is_empty() => indent + 2,
            Json::Array(items) if !items.is_empty() => indent,
            _ => {
                self.text += ": ";
                return self.value(value, indent + 2);
            }
        };
        self.text += ":\n";
        self.pad(value_indent);
        self.value(value, value_indent);
    }

    /// Writes a multi-line string as a literal block (`|`).
    fn literal(&mut self, text: &str, indent: usize) {
        let indent_indicator = if text.starts_with([' ', '\t', '\n']) { "2" } else { "" };
        let (body, chomping_indicator) = match text.strip_suffix('\n') {
            Some(body) => (body, if body.ends_with('\n') { "+" } else { "" }),
            None => (text, "-"),
        };
        self.text += &format!("|{indent_indicator}{chomping_indicator}\n");
        for line in body.split('\n') {
            self.pad(if line.is_empty() { 0 } else { indent });
            self.text.extend([line, "\n"]);
        }
    }

    fn scalar(&self, text: &str) -> String {
        let is_unquoted = if self.style == Style::Readable { round_trips_unquoted(text) } else { is_plain(text) };
        if is_unquoted { text.to_owned() } else { quoted(text) }
    }

    fn pad(&mut self, width: usize) {
        self.text.extend(std::iter::repeat_n(' ', width));
    }
}

fn fits_literal_block(text: &str) -> bool {
    text.contains('\n') && !text.trim().is_empty() && !text.contains(|c| c != '\n' && c != '\t' && needs_escape(c))
}
