//! Decides which rows a query shows.

use kubetend_common::{Error, Result};
use kubetend_connections::watch::{Column, Entry, cells::SEPARATOR};
use kubetend_kinds::health::Tone;
use regex::{Regex, RegexBuilder};

use super::{
    ViewQuery,
    field::Field,
    selector::{self, Requirement},
};

const MAX_FILTER_BYTES: usize = 1000;

#[derive(Default)]
pub struct Filter {
    words: Vec<Word>,
    requirements: Vec<Requirement>,
    problems_only: bool,
    wide: bool,
    label_keys: Vec<String>,
}

/// One word of the filter's text.
struct Word {
    /// The word started with `!`, so a row must not contain it.
    negated: bool,
    pattern: Regex,
    /// The word read as `column:value`. This reading applies only if the source has such a column, so
    /// that `nginx:1.25` still matches an image.
    column_term: Option<ColumnTerm>,
}

struct ColumnTerm {
    column_name: String,
    pattern: Regex,
}

/// What a filter must know about a source, besides the cells of its rows.
#[derive(Clone, Copy)]
pub struct FilterScope<'a> {
    pub context_name: &'a str,
    pub columns: &'a [Column],
    /// Whether the view has several contexts. Words match the context's name only then, because a
    /// name that all rows share cannot tell them apart.
    pub spans_contexts: bool,
    /// Whether the view has several namespaces. Words match the namespace only then.
    pub spans_namespaces: bool,
}

/// A filter that has been prepared for the rows of one source.
pub struct SourceFilter<'a> {
    filter: &'a Filter,
    scope: FilterScope<'a>,
    words: Vec<PreparedWord<'a>>,
    /// The namespace of the previous row. Rows come in order of their namespaces, so each is searched once.
    namespace: String,
}

struct PreparedWord<'a> {
    word: &'a Word,
    /// The column and the pattern of a `column:value` word, if the source has that column.
    column_pattern: Option<(Field, &'a Regex)>,
    is_in_context: bool,
    /// Whether the word is in [`SourceFilter::namespace`].
    is_in_namespace: bool,
}

impl Filter {
    /// If the query's text or selector is invalid, the filter leaves it out, and the error says why.
    pub fn new(query: &ViewQuery) -> (Self, Option<Error>) {
        let words = parse_words(&query.filter);
        let requirements = selector::parse(&query.selector);
        let error = words.as_ref().err().or(requirements.as_ref().err()).cloned();
        let filter = Self {
            words: words.unwrap_or_default(),
            requirements: requirements.unwrap_or_default(),
            problems_only: query.problems_only,
            wide: query.wide,
            label_keys: query.labels.clone(),
        };
        (filter, error)
    }

    pub fn for_source<'a>(&'a self, scope: FilterScope<'a>) -> SourceFilter<'a> {
        let prepare = |word: &'a Word| PreparedWord {
            word,
            column_pattern: word.column_term.as_ref().and_then(|term| {
                let field = Field::by_name(&term.column_name, scope.columns, &self.label_keys, scope.context_name)?;
                Some((field, &term.pattern))
            }),
            is_in_context: scope.spans_contexts && word.pattern.is_match(scope.context_name),
            is_in_namespace: false,
        };
        SourceFilter { filter: self, scope, words: self.words.iter().map(prepare).collect(), namespace: String::new() }
    }
}

impl SourceFilter<'_> {
    /// `namespace` must be that of `entry`.
    pub fn matches(&mut self, namespace: &str, entry: &Entry) -> bool {
        if self.scope.spans_namespaces && !self.words.is_empty() && namespace != self.namespace {
            self.enter_namespace(namespace);
        }
        if self.filter.problems_only && !matches!(entry.tone(), Tone::Warning | Tone::Bad) {
            return false;
        }
        self.filter.requirements.iter().all(|requirement| requirement.matches(entry))
            && self.words.iter().all(|word| self.passes_word(word, entry))
    }

    fn enter_namespace(&mut self, namespace: &str) {
        namespace.clone_into(&mut self.namespace);
        for prepared in &mut self.words {
            prepared.is_in_namespace = prepared.word.pattern.is_match(namespace);
        }
    }

    fn passes_word(&self, prepared: &PreparedWord<'_>, entry: &Entry) -> bool {
        let word = prepared.word;
        let is_found = match &prepared.column_pattern {
            // `column:` without a value passes every row, even if it is negated.
            Some((_, pattern)) if pattern.as_str().is_empty() => return true,
            Some((field, pattern)) => pattern.is_match(field.value(entry)),
            None => prepared.is_in_context || prepared.is_in_namespace || self.is_in_row(&word.pattern, entry),
        };
        is_found != word.negated
    }

    /// Searches the row's visible cells, and the labels that are shown as columns.
    fn is_in_row(&self, pattern: &Regex, entry: &Entry) -> bool {
        let cells = entry.cell_text();
        let is_in_narrow_column = |offset: usize| {
            let index = memchr::memchr_iter(SEPARATOR as u8, &cells.as_bytes()[..offset]).count();
            self.scope.columns.get(index).is_some_and(|column| !column.wide)
        };
        let is_in_cells = if self.filter.wide {
            pattern.is_match(cells)
        } else {
            pattern.find_iter(cells).any(|found| is_in_narrow_column(found.start()))
        };
        let mut label_values = self.filter.label_keys.iter().filter_map(|key| entry.label(key));
        is_in_cells || label_values.any(|value| pattern.is_match(value))
    }
}

fn parse_words(filter: &str) -> Result<Vec<Word>> {
    if filter.len() > MAX_FILTER_BYTES {
        return Err(too_long());
    }
    let mut words = Vec::new();
    for word in filter.split(|c: char| c.is_whitespace() || c.is_control()) {
        let negated = word.starts_with('!');
        let word = word.strip_prefix('!').unwrap_or(word);
        let has_text = word.contains(|c| c != '|');
        if !has_text {
            continue;
        }
        let column_term = match word.split_once(':') {
            Some((name, value)) => Some(ColumnTerm { column_name: name.to_owned(), pattern: compile_choices(value)? }),
            None => None,
        };
        words.push(Word { negated, pattern: compile_choices(word)?, column_term });
    }
    Ok(words)
}

/// Compiles `a|b` into a pattern that matches either literal text, in any case.
fn compile_choices(text: &str) -> Result<Regex> {
    let choices: Vec<_> = text.split('|').filter(|choice| !choice.is_empty()).map(regex::escape).collect();
    RegexBuilder::new(&choices.join("|")).case_insensitive(true).build().map_err(|_| too_long())
}

fn too_long() -> Error {
    Error::invalid(format!("a filter may be {MAX_FILTER_BYTES} bytes long at most"))
}
