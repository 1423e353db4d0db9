//! Judges a table row by the columns that the server prints, so that most tables need no whole objects.

use serde_json::{Value as Json, json};

use super::{
    Tone,
    words::{self, Meaning},
};
use crate::{Object, resources::DEPLOYMENTS};

const MAX_STATE_WORDS: usize = 3;

/// Returns whether the columns can hide a failure, so that a table must ask for the objects too. A Deployment that has
/// passed its deadline still has all of its old pods ready.
pub fn table_needs_objects(resource: &str) -> bool {
    resource == DEPLOYMENTS
}

/// Judges the status that came with a row.
pub fn status_tone(resource: &str, status: Json) -> Tone {
    let issues = Object::parse(resource, &json!({ "status": status })).issues();
    issues.first().map_or(Tone::Plain, |issue| issue.tone)
}

/// Judges one cell of a custom kind. It is never good: the columns show neither the other conditions, nor whether the
/// status is of the current generation.
pub fn custom_cell_tone(column: &str, text: &str) -> Tone {
    if holds_readiness(column) {
        let tone = readiness_tone(text);
        return if tone == Tone::Good { Tone::Plain } else { tone };
    }
    // A column named Status may hold a whole message, in which a single word proves nothing.
    if !holds_state(column) || text.split(' ').count() > MAX_STATE_WORDS {
        return Tone::Plain;
    }
    match words::meaning(text) {
        Some(Meaning::Error | Meaning::Unhealthy | Meaning::NegatedGood) => Tone::Bad,
        Some(Meaning::Progress) => Tone::Warning,
        _ => Tone::Plain,
    }
}

/// Returns whether a column says something about a row's health.
pub fn indicates_health(column: &str) -> bool {
    holds_readiness(column) || holds_state(column) || column.eq_ignore_ascii_case("Last Seen")
}

/// Judges one cell. A row has the highest tone of its cells and of [`replica_tone`].
pub fn cell_tone(column: &str, text: &str) -> Tone {
    if holds_readiness(column) {
        return readiness_tone(text);
    }
    let is_warning_event = column.eq_ignore_ascii_case("Type") && text == "Warning";
    if holds_state(column) || is_warning_event { state_tone(text) } else { Tone::Plain }
}

/// Compares the columns Desired and Ready. `count_in` returns the row's number in the column with that name.
pub fn replica_tone(count_in: impl Fn(&str) -> Option<u64>) -> Tone {
    let Some(desired) = count_in("Desired") else { return Tone::Plain };
    match count_in("Ready") {
        Some(ready) if ready < desired => Tone::Warning,
        Some(_) if desired > 0 => Tone::Good,
        _ => Tone::Plain,
    }
}

fn holds_readiness(column: &str) -> bool {
    column.eq_ignore_ascii_case("Ready") || column.eq_ignore_ascii_case("Available")
}

fn holds_state(column: &str) -> bool {
    let last_word = column.rsplit([' ', '-', '_']).next().unwrap_or_default();
    ["Status", "Phase", "State", "Health"].iter().any(|name| last_word.eq_ignore_ascii_case(name))
}

fn readiness_tone(text: &str) -> Tone {
    if let Some((ready, desired)) = text.split_once('/') {
        return if ready == desired { Tone::Good } else { Tone::Warning };
    }
    match text {
        "True" | "true" => Tone::Good,
        "Unknown" => Tone::Warning,
        _ if text.starts_with("False") || text == "false" => Tone::Bad,
        _ => Tone::Plain,
    }
}

fn state_tone(text: &str) -> Tone {
    const BAD: [&str; 14] = [
        "Err",
        "BackOff",
        "Fail",
        "OOMKilled",
        "Evicted",
        "NotReady",
        "Lost",
        "Invalid",
        "Unknown",
        "Degraded",
        "Unhealthy",
        "ExitCode",
        "CannotRun",
        "Exceeded",
    ];
    const WAITING: [&str; 9] =
        ["Pending", "Terminating", "Creating", "Init", "Warning", "Progressing", "Scheduling", "Suspended", "Released"];
    match text {
        "Running" | "Ready" | "Active" | "Bound" | "Available" | "Healthy" | "True" => Tone::Good,
        "Completed" | "Complete" | "Succeeded" => Tone::Done,
        _ if BAD.iter().any(|word| text.contains(word)) => Tone::Bad,
        _ if WAITING.iter().any(|word| text.contains(word)) => Tone::Warning,
        _ => Tone::Plain,
    }
}
