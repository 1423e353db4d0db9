//! Fuzzes the parsers of log lines: timestamps, escape sequences, JSON fields and levels.

use super::{
    ansi::{self, AnsiStyle},
    fields::{detect_level, parse_json_fields},
};

pub fn fuzz(text: &str) {
    let mut style = AnsiStyle::default();
    for line in text.lines() {
        crate::streams::parse_timestamp(line);
        let (plain, spans) = ansi::render(line, &mut style);
        ansi::to_styled_text(&plain, &spans);
        detect_level(&plain, parse_json_fields(&plain).as_deref());
        assert!(!plain.contains('\x1b'));
    }
}
