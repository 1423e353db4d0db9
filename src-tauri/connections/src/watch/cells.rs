//! Table cells as they are stored. The server sends ages as fixed text, which this module turns into times.
//!
//! A time is written in control characters, which cells otherwise never hold, so that a text
//! filter can search the stored form and never match inside one.

use kubetend_kinds::health::{
    Tone,
    columns::{self, ColumnRules, RowJudge},
};
use serde::Serialize;
use serde_json::Value as Json;

pub const SEPARATOR: char = '\0';
/// A time is stored as this many hexadecimal digits, each added to [`DIGIT_ZERO`].
const TIME_DIGITS: usize = 10;
const DIGIT_ZERO: u8 = 0x10;

/// A column of the server's table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Column {
    /// The id to sort by: the column's name, followed by a number if an earlier column has that name too.
    pub id: String,
    /// Its heading.
    pub name: String,
    /// Whether kubectl shows it only with `-o wide`.
    pub wide: bool,
    /// Whether it holds ages.
    #[serde(skip)]
    pub(crate) holds_ages: bool,
}

/// One cell of a row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Cell {
    /// Plain text.
    Text(String),
    /// Text, a time (milliseconds since the epoch) to show as an age, and more text.
    Age(String, i64, String),
}

impl Column {
    #[doc(hidden)]
    pub fn new(name: &str, column_type: &str, priority: i64) -> Self {
        let holds_ages = column_type == "date" || ["Age", "Last Seen", "First Seen", "Last Schedule"].contains(&name);
        Self { id: name.to_owned(), name: name.to_owned(), wide: priority > 0, holds_ages }
    }

    #[doc(hidden)]
    pub fn with_id(self, id: String) -> Self {
        Self { id, ..self }
    }

    /// Whether the column says something about a row's health.
    #[doc(hidden)]
    pub fn indicates_health(&self) -> bool {
        columns::indicates_health(&self.name)
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

/// Appends a row's cells to `out` in their stored form, and returns the row's tone. Times are in seconds.
pub fn pack(
    out: &mut String,
    rules: ColumnRules,
    columns: &[Column],
    cells: &[Json],
    created: Option<i64>,
    now: i64,
) -> Tone {
    let mut judge = RowJudge::new(rules);
    for (index, (column, cell)) in columns.iter().zip(cells).enumerate() {
        if index > 0 {
            out.push(SEPARATOR);
        }
        let formatted;
        let text = match cell {
            Json::String(text) => text.as_str(),
            Json::Null => "",
            other => {
                formatted = other.to_string();
                &formatted
            }
        };
        judge.add_cell(&column.name, text);
        if let Some(age) = push_cell(out, column, text, created, now) {
            judge.add_last_restart(age);
        }
    }
    judge.finish()
}

/// Returns the age in seconds of the last restart, if the cell has one.
fn push_cell(out: &mut String, column: &Column, text: &str, created: Option<i64>, now: i64) -> Option<i64> {
    if column.holds_ages
        && let Some(age) = parse_duration(text)
    {
        // The creation time is exact, whereas the text is rounded.
        let exact_time = created.filter(|_| column.is_named("Age"));
        push_time(out, exact_time.unwrap_or(now - age));
    } else if column.is_named("Restarts")
        && let Some((count, age)) = parse_restarts(text)
    {
        push_text(out, count);
        out.push('(');
        push_time(out, now - age);
        out.push_str(" ago)");
        return Some(age);
    } else {
        push_text(out, text);
    }
    None
}

/// Splits `3 (5m ago)` into the text before the parenthesis, and the age in seconds.
fn parse_restarts(text: &str) -> Option<(&str, i64)> {
    let (count, age) = text.strip_suffix(" ago)")?.split_once('(')?;
    Some((count, parse_duration(age)?))
}

/// Appends text, with a space in place of each control character.
pub fn push_text(out: &mut String, text: &str) {
    if text.bytes().all(|byte| byte >= b' ') {
        out.push_str(text);
    } else {
        out.extend(text.chars().map(|c| c.max(' ')));
    }
}

fn push_time(out: &mut String, seconds: i64) {
    let seconds = seconds.max(0);
    for position in (0..TIME_DIGITS).rev() {
        let digit = (seconds >> (4 * position)) as u8 & 0xF;
        out.push(char::from(DIGIT_ZERO | digit));
    }
}

/// Finds the time in a stored cell. Returns its byte offset, and its value in seconds.
pub fn find_time(cell: &str) -> Option<(usize, i64)> {
    let start = cell.bytes().position(|byte| byte < b' ')?;
    let digits = cell.as_bytes().get(start..start + TIME_DIGITS)?;
    Some((start, digits.iter().fold(0, |time, digit| time << 4 | i64::from(digit & 0xF))))
}

pub fn unpack(cell: &str) -> Cell {
    match find_time(cell) {
        Some((start, seconds)) => {
            Cell::Age(cell[..start].to_owned(), seconds * 1000, cell[start + TIME_DIGITS..].to_owned())
        }
        None => Cell::Text(cell.to_owned()),
    }
}

/// Parses an age as Kubernetes prints it (`45s`, `5m3s`, `2y40d`) into seconds.
pub fn parse_duration(text: &str) -> Option<i64> {
    let mut total = None;
    for part in text.split_inclusive(|c: char| !c.is_ascii_digit()) {
        let (number, unit) = part.split_at_checked(part.len() - 1)?;
        let unit_seconds = match unit {
            "s" => 1,
            "m" => 60,
            "h" => 3600,
            "d" => 86_400,
            "y" => 31_536_000,
            _ => return None,
        };
        let seconds = i64::from(number.parse::<u32>().ok()?).checked_mul(unit_seconds)?;
        total = Some(seconds.checked_add(total.unwrap_or(0))?);
    }
    total
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pack_pod(ready: &str, status: &str, restarts: &str) -> (Vec<Cell>, Tone) {
        let columns = ["Ready", "Status", "Restarts", "Age"].map(|name| Column::new(name, "string", 0));
        let mut stored = String::new();
        let tone = pack(
            &mut stored,
            ColumnRules::BuiltIn,
            &columns,
            &[json!(ready), json!(status), json!(restarts), json!("2m")],
            Some(875),
            1000,
        );
        (stored.split(SEPARATOR).map(unpack).collect(), tone)
    }

    #[test]
    fn ages_become_times_and_control_characters_cannot_fake_one() {
        let (cells, _) = pack_pod("1/1", "a\0b\x11", "3 (1m5s ago)");
        assert_eq!(cells[1], Cell::Text("a b ".into()));
        assert_eq!(cells[2], Cell::Age("3 (".into(), 935_000, " ago)".into()));
        assert_eq!(cells[3], Cell::Age(String::new(), 875_000, String::new()));
        assert_eq!(["", "5", "é", "<unknown>", "99999999999s"].map(parse_duration), [None; 5]);
    }

    #[test]
    fn a_pod_that_has_restarted_in_the_last_ten_minutes_is_not_good() {
        let tones = ["0", "3 (9m59s ago)", "3 (10m ago)"].map(|restarts| pack_pod("1/1", "Running", restarts).1);
        assert_eq!(tones, [Tone::Good, Tone::Plain, Tone::Good]);
    }
}
