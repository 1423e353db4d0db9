//! Parses a log's filter text, and tests lines against it.

use regex::{Regex, RegexBuilder};

use super::{LogQuery, LogSource, buffer::StoredLine, fields::parse_json_fields};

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
    required: Vec<Word>,
    excluded: Vec<Word>,
    /// The names and values that a line must have as JSON fields.
    fields: Vec<(String, String)>,
}

struct Word {
    in_text: Regex,
    /// `None` if the word is sought in the text alone.
    in_names: Option<NameMatcher>,
}

/// Finds a word in the names of a line's pod and context. It takes whole parts only, so `db` is not in a hash like `7db9`.
struct NameMatcher {
    pattern: Regex,
    /// For each source, whether the word is in its context's name.
    context_matches: Vec<bool>,
}

impl Word {
    fn new(word: &str, context_names: &[String], sources: &[LogSource]) -> Option<Self> {
        Some(Self { in_text: compile(&pattern_of(word))?, in_names: NameMatcher::new(word, context_names, sources) })
    }

    fn is_in(&self, line: &StoredLine) -> bool {
        let is_in_names = |names: &NameMatcher| names.matches(line.origin.source, &line.origin.pod);
        self.in_text.is_match(&line.text) || self.in_names.as_ref().is_some_and(is_in_names)
    }
}

impl NameMatcher {
    /// Returns `None` for a word that is in every source, such as the name of the only Deployment. It would match every
    /// line.
    fn new(word: &str, context_names: &[String], sources: &[LogSource]) -> Option<Self> {
        let pattern = compile(&format!(r"\b(?:{})\b", pattern_of(word)))?;
        let context_matches: Vec<_> = context_names.iter().map(|name| pattern.is_match(name)).collect();
        let names_pods =
            |source: &LogSource| source.target.iter().chain(&source.selector).any(|it| pattern.is_match(it));
        let is_in_every_source = sources
            .iter()
            .zip(&context_matches)
            .all(|(source, context_matches)| *context_matches || names_pods(source));
        (!is_in_every_source).then_some(Self { pattern, context_matches })
    }

    /// The page shows a pod's name without the hash before its last part, so that form matches too.
    fn matches(&self, source: usize, pod: &str) -> bool {
        let without_hash = || {
            let (start, suffix) = pod.rsplit_once('-')?;
            Some(format!("{}-{suffix}", start.rsplit_once('-')?.0))
        };
        let spans_parts = self.pattern.as_str().contains('-');
        self.context_matches.get(source) == Some(&true)
            || self.pattern.is_match(pod)
            || (spans_parts && without_hash().is_some_and(|it| self.pattern.is_match(&it)))
    }
}

impl LineFilter {
    pub fn new(query: &LogQuery, sources: &[LogSource]) -> Self {
        let parse = |word| Word::new(word, &query.context_names, sources);
        let mut filter = Self { fields: query.fields.iter().take(MAX_WORDS).cloned().collect(), ..Self::default() };
        for word in query.filter.split_whitespace().filter(|word| *word != "!").take(MAX_WORDS) {
            match word.strip_prefix('!') {
                Some(word) => filter.excluded.extend(parse(word)),
                None => filter.required.extend(parse(word)),
            }
        }
        filter
    }

    pub fn is_empty(&self) -> bool {
        self.required.is_empty() && self.excluded.is_empty() && self.fields.is_empty()
    }

    pub fn evaluate(&self, line: &StoredLine) -> FilterResult {
        if self.excluded.iter().any(|word| word.is_in(line)) {
            FilterResult::Excluded
        } else if self.required.iter().all(|word| word.is_in(line)) && self.has_fields(&line.text) {
            FilterResult::Match
        } else {
            FilterResult::NoMatch
        }
    }

    fn has_fields(&self, line: &str) -> bool {
        self.fields.is_empty()
            || parse_json_fields(line).is_some_and(|found| self.fields.iter().all(|field| found.contains(field)))
    }
}

fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).case_insensitive(true).build().ok()
}

/// Returns the pattern for one word of a filter, in which `|` separates alternatives.
fn pattern_of(word: &str) -> String {
    let alternatives: Vec<_> = word.split('|').filter(|it| !it.is_empty()).map(pattern_of_alternative).collect();
    if alternatives.is_empty() { regex::escape(word) } else { alternatives.join("|") }
}

/// The fields of a JSON line are displayed as `name=value`, so such a word also matches the JSON `"name": "value"`.
fn pattern_of_alternative(word: &str) -> String {
    match word.split_once('=').filter(|(name, _)| !name.is_empty()) {
        Some((name, value)) => format!(r#"{}(?:=|": ?"?){}"#, regex::escape(name), regex::escape(value)),
        None => regex::escape(word),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_matches_only_its_whole_name_and_value() {
        let query = LogQuery { fields: vec![("status".into(), "50".into())], ..LogQuery::default() };
        let has_fields = |line| LineFilter::new(&query, &[]).has_fields(line);
        assert_eq!([r#"{"status": 50}"#, r#"{"a":1,"status":"50"}"#].map(has_fields), [true; 2]);
        assert_eq!([r#"{"status":500}"#, r#"{"old_status":50}"#, "status=50"].map(has_fields), [false; 3]);
    }

    #[test]
    fn a_word_matches_whole_parts_of_a_name_unless_every_source_has_it() {
        let source =
            |context| serde_json::from_value(json!({ "context": context, "target": "deployment/web" })).unwrap();
        let sources = [source("a"), source("b")];
        let context_names = ["shop-prod".to_owned(), "shop-staging".to_owned()];
        let matches = |word| {
            NameMatcher::new(word, &context_names, &sources).is_some_and(|it| it.matches(0, "web-7db9c4f5d-x429z"))
        };
        assert_eq!(["x429z", "web-x429z", "prod", "eu|prod"].map(matches), [true; 4]);
        assert_eq!(["db", "429", "staging", "web", "shop"].map(matches), [false; 5]);
    }
}
