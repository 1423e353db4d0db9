//! Extracts a log line's JSON fields and its level.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use serde_json::value::RawValue;

use super::LogLevel;

const LEVEL_FIELDS: [&str; 6] = ["level", "severity", "lvl", "levelname", "log.level", "@l"];
/// In a line that is not JSON, only this many bytes at the start are searched for a level.
const LEVEL_SEARCH_BYTES: usize = 200;

/// Matches a level in logfmt, in a klog header, at the start of a panic, in brackets as `[warn]`, or in capitals.
static LEVEL_PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let words = "TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERR|ERROR|FATAL|CRIT|CRITICAL|PANIC";
    let pattern =
        format!(r#"(?-u)\b(?:level|lvl)="?(\w+)|^([IWEF])\d{{4}} |^(panic|fatal)\b|\[((?i:{words}))\]|\b({words})\b"#);
    Regex::new(&pattern).ok()
});

/// Returns the names and values of a line that is a JSON object.
/// A number keeps all its digits, and a string is unquoted.
pub fn parse_json_fields(line: &str) -> Option<Vec<(String, String)>> {
    let object: IndexMap<String, &RawValue> = serde_json::from_str(line).ok()?;
    let text = |value: &RawValue| serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().to_owned());
    (!object.is_empty()).then(|| object.into_iter().map(|(name, value)| (name, text(value))).collect())
}

pub fn detect_level(line: &str, fields: Option<&[(String, String)]>) -> Option<LogLevel> {
    let word = match fields {
        Some(fields) => level_in_fields(fields)?,
        None => level_in_text(line)?,
    };
    match &*word.to_lowercase() {
        // The numbers are those of pino and bunyan.
        "trace" | "debug" | "10" | "20" => Some(LogLevel::Debug),
        "i" | "info" | "information" | "notice" | "30" => Some(LogLevel::Info),
        "w" | "warn" | "warning" | "40" => Some(LogLevel::Warning),
        "e" | "f" | "err" | "error" | "fatal" | "crit" | "critical" | "panic" | "50" | "60" => Some(LogLevel::Error),
        _ => None,
    }
}

fn level_in_fields(fields: &[(String, String)]) -> Option<&str> {
    let (_, value) = fields.iter().find(|(name, _)| LEVEL_FIELDS.contains(&name.to_lowercase().as_str()))?;
    Some(value)
}

fn level_in_text(line: &str) -> Option<&str> {
    let start = &line[..line.floor_char_boundary(LEVEL_SEARCH_BYTES)];
    let captures = LEVEL_PATTERN.as_ref()?.captures(start)?;
    // Each format has its own group in the pattern, and only one group matches.
    let group = captures.iter().skip(1).flatten().next()?;
    Some(group.as_str())
}

#[cfg(test)]
mod tests {
    use super::{LogLevel::*, *};

    #[test]
    fn the_level_is_detected_in_each_log_format() {
        for (line, expected) in [
            ("level=info msg=\"no ERROR here\"", Some(Info)),
            ("E0102 15:04:05.000 main.go:1] failed", Some(Error)),
            ("2026/01/02 [warn] 7#7: low", Some(Warning)),
            ("fatal error: out of memory", Some(Error)),
            (r#"{"msg":"ERROR","Severity":"DEBUG"}"#, Some(Debug)),
            (r#"{"level":50}"#, Some(Error)),
            ("GET /error 200", None),
        ] {
            assert_eq!(detect_level(line, parse_json_fields(line).as_deref()), expected, "{line}");
        }
    }

    #[test]
    fn fields_keep_their_order_and_every_digit() {
        let found = parse_json_fields(r#"{"z":"a \"b\"","id":9007199254740993,"more":{"a":[1]}}"#).unwrap();
        let found: Vec<_> = found.iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(found, ["z=a \"b\"", "id=9007199254740993", r#"more={"a":[1]}"#]);
        assert_eq!(["[1]", "{} and more", "{}"].map(parse_json_fields), [None, None, None]);
    }
}
