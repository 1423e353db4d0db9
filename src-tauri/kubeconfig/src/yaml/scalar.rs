//! Interprets unquoted scalars the way kubectl's YAML 1.1 parser does.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Number, Value as Json};

pub fn boolean(plain: &str) -> Option<bool> {
    match plain {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

pub fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}

/// Whether kubectl takes this unquoted text for a number or a boolean.
pub fn is_typed(plain: &str) -> bool {
    typed_value(plain).is_some()
}

/// The number or boolean that this unquoted text stands for, if it stands for one.
pub fn typed_value(plain: &str) -> Option<Json> {
    if !plain.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return boolean(plain).map(Json::Bool);
    }
    let digits = plain.replace('_', "");
    integer(&digits).or_else(|| float(&digits)).map(Json::Number)
}

fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    // `from_str_radix` would accept a second sign.
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Number::from_i128(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn float(text: &str) -> Option<Number> {
    static FLOAT: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$").ok());
    if !FLOAT.as_ref()?.is_match(text) {
        return None;
    }
    let value: f64 = text.parse().ok()?;
    // Go writes 2.0 as 2, so kubectl sends a whole number to the server as an integer.
    value.to_string().parse::<i64>().map(Number::from).ok().or_else(|| Number::from_f64(value))
}
