//! Judges a table row by the columns that the server prints, so that most tables need no whole objects.

use super::{
    RECENT_CRASH_MS, Tone,
    words::{self, Meaning},
};
use crate::resources::{DAEMON_SETS, JOBS, NODES, REPLICA_SETS, STATEFUL_SETS, is_custom};

const MAX_STATE_WORDS: usize = 3;

/// How far the columns of a kind can be trusted.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnRules {
    BuiltIn,
    /// Never good. A node's columns do not show pressure on its memory or disk, and a workload's do not show that its
    /// ready pods restart.
    Incomplete,
    /// Never good either. The columns show neither the other conditions, nor whether the status is of the current
    /// generation.
    Custom,
}

impl ColumnRules {
    pub fn of(resource: &str) -> Self {
        match resource {
            NODES | JOBS | STATEFUL_SETS | DAEMON_SETS | REPLICA_SETS | "replicationcontrollers" => Self::Incomplete,
            _ if is_custom(resource) => Self::Custom,
            _ => Self::BuiltIn,
        }
    }
}

/// Finds the tone of one row, from its cells.
pub struct RowJudge {
    rules: ColumnRules,
    /// The highest tone of any cell.
    tone: Tone,
    desired: Option<u64>,
    ready: Option<u64>,
    up_to_date: Option<u64>,
    has_restarted_lately: bool,
    is_suspended: bool,
    has_progress_reason: bool,
}

impl RowJudge {
    pub fn new(rules: ColumnRules) -> Self {
        Self {
            rules,
            tone: Tone::Plain,
            desired: None,
            ready: None,
            up_to_date: None,
            has_restarted_lately: false,
            is_suspended: false,
            has_progress_reason: false,
        }
    }

    pub fn add_cell(&mut self, column: &str, text: &str) {
        let is = |name: &str| column.eq_ignore_ascii_case(name);
        if is("Desired") {
            self.desired = text.parse().ok();
        } else if is("Ready") {
            self.ready = text.parse().ok();
        } else if is("Up-to-date") {
            self.up_to_date = text.parse().ok();
        } else if is("Reason") {
            self.has_progress_reason = words::meaning(text) == Some(Meaning::Progress);
        } else if is("Suspend") || is("Suspended") || is("Paused") {
            self.is_suspended = text.eq_ignore_ascii_case("true");
        }
        let tone =
            if self.rules == ColumnRules::Custom { custom_cell_tone(column, text) } else { cell_tone(column, text) };
        self.tone = self.tone.max(tone);
    }

    /// A pod that has just restarted is not healthy. A row's tone does not change with time, so it then gets none.
    pub fn add_last_restart(&mut self, seconds_ago: i64) {
        self.has_restarted_lately = seconds_ago < RECENT_CRASH_MS / 1000;
    }

    pub fn finish(self) -> Tone {
        if self.is_suspended {
            return Tone::Done;
        }
        let by_replicas = match (self.desired, self.ready) {
            (Some(desired), Some(ready)) if ready.min(self.up_to_date.unwrap_or(ready)) < desired => Tone::Warning,
            (Some(1..), Some(_)) => Tone::Good,
            _ => Tone::Plain,
        };
        match self.tone.max(by_replicas) {
            Tone::Good if self.rules != ColumnRules::BuiltIn || self.has_restarted_lately => Tone::Plain,
            Tone::Bad if self.rules == ColumnRules::Custom && self.has_progress_reason => Tone::Warning,
            tone => tone,
        }
    }
}

fn custom_cell_tone(column: &str, text: &str) -> Tone {
    if holds_readiness(column) {
        return readiness_tone(text);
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

fn cell_tone(column: &str, text: &str) -> Tone {
    if holds_readiness(column) {
        return readiness_tone(text);
    }
    if column.eq_ignore_ascii_case("Readiness Gates") {
        return if readiness_tone(text) == Tone::Warning { Tone::Warning } else { Tone::Plain };
    }
    let is_warning_event = column.eq_ignore_ascii_case("Type") && text == "Warning";
    if holds_state(column) || is_warning_event { state_tone(text) } else { Tone::Plain }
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
        return match ready == desired {
            true if desired == "0" => Tone::Plain,
            true => Tone::Good,
            false => Tone::Warning,
        };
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
    const WAITING: [&str; 8] =
        ["Pending", "Terminating", "Creating", "Init", "Warning", "Progressing", "Scheduling", "Released"];
    match text {
        "Running" | "Ready" | "Active" | "Bound" | "Available" | "Healthy" | "True" => Tone::Good,
        "Completed" | "Complete" | "Succeeded" | "Suspended" => Tone::Done,
        _ if BAD.iter().any(|word| text.contains(word)) => Tone::Bad,
        _ if WAITING.iter().any(|word| text.contains(word)) => Tone::Warning,
        _ => Tone::Plain,
    }
}

#[cfg(test)]
mod tests {
    use super::{ColumnRules::*, Tone::*, *};

    /// `row` has the form `Ready=1/1; Status=Running`.
    fn tone(rules: ColumnRules, row: &str) -> Tone {
        let mut judge = RowJudge::new(rules);
        for (column, text) in row.split("; ").map(|cell| cell.split_once('=').unwrap()) {
            judge.add_cell(column, text);
        }
        judge.finish()
    }

    #[test]
    fn a_built_in_row_follows_its_state_its_readiness_and_its_counts() {
        for (row, expected) in [
            ("Ready=1/1; Status=Running; Readiness Gates=<none>", Good),
            ("Ready=1/1; Status=Running; Readiness Gates=0/1", Warning),
            ("Ready=1/2; Status=Running", Warning),
            ("Ready=0/1; Status=Init:CrashLoopBackOff", Bad),
            ("Ready=0/1; Status=Completed", Done),
            ("Ready=0/0", Plain),
            ("Ready=Unknown", Warning),
            ("Desired=3; Ready=0", Warning),
            ("Desired=3; Ready=3; Up-to-date=1", Warning),
            ("Desired=3; Ready=3; Up-to-date=3", Good),
            ("Desired=0; Ready=0", Plain),
            ("Sync Status=Synced; Health Status=Degraded", Bad),
            ("Status=Suspended", Done),
        ] {
            assert_eq!(tone(BuiltIn, row), expected, "{row}");
        }
    }

    #[test]
    fn a_row_with_custom_or_incomplete_columns_is_never_good() {
        for (rules, row, expected) in [
            (Incomplete, "Status=Ready", Plain),
            (Incomplete, "Status=NotReady", Bad),
            (Custom, "Ready=True; Status=Running", Plain),
            (Custom, "Desired=2; Ready=2", Plain),
            (Custom, "Ready=True; Status=FailoverComplete", Plain),
            (Custom, "Ready=True; Status=Applied revision fix-failed-login at last", Plain),
            (Custom, "Status=provisioning", Warning),
            (Custom, "Status=HEALTH_ERR", Bad),
            (Custom, "Ready=False", Bad),
            (Custom, "Ready=False; Reason=Creating", Warning),
            (Custom, "Ready=False; Suspended=true", Done),
        ] {
            assert_eq!(tone(rules, row), expected, "{row}");
        }
    }
}
