//! Parses a log's filter text, and tests lines against it.

use regex::{Regex, RegexBuilder};

const MAX_WORDS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum FilterResult {
    Match,
    /// The line lacks a required word. It may still be shown as context around a match.
    NoMatch,
    /// The line has an excluded word, and is never shown.
    Excluded,
}

#[derive(Default)]
pub struct LineFilter {
    required: Vec<Regex>,
    excluded: Vec<Regex>,
}

impl LineFilter {
    pub fn new(text: &str) -> Self {
        let mut filter = Self::default();
        for word in text.split_whitespace().filter(|word| *word != "!").take(MAX_WORDS) {
            match word.strip_prefix('!') {
                Some(word) => filter.excluded.extend(compile(word)),
                None => filter.required.extend(compile(word)),
            }
        }
        filter
    }

    pub fn is_empty(&self) -> bool {
        self.required.is_empty() && self.excluded.is_empty()
    }

    pub fn evaluate(&self, text: &str) -> FilterResult {
        if self.excluded.iter().any(|word| word.is_match(text)) {
            FilterResult::Excluded
        } else if self.required.iter().all(|word| word.is_match(text)) {
            FilterResult::Match
        } else {
            FilterResult::NoMatch
        }
    }
}

/// Compiles one word of a filter, in which `|` separates alternatives.
fn compile(word: &str) -> Option<Regex> {
    let alternatives: Vec<_> = word.split('|').filter(|it| !it.is_empty()).map(pattern_for).collect();
    let pattern = if alternatives.is_empty() { regex::escape(word) } else { alternatives.join("|") };
    RegexBuilder::new(&pattern).case_insensitive(true).build().ok()
}

/// The fields of a JSON line are displayed as `name=value`, so such a word also matches the JSON `"name": "value"`.
fn pattern_for(word: &str) -> String {
    match word.split_once('=').filter(|(name, _)| !name.is_empty()) {
        Some((name, value)) => format!(r#"{}(?:=|": ?"?){}"#, regex::escape(name), regex::escape(value)),
        None => regex::escape(word),
    }
}
