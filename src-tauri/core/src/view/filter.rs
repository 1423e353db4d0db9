//! Decides which rows a query shows.

use regex::{Regex, RegexBuilder};

use super::{
    ViewQuery,
    field::Field,
    selector::{self, Requirement},
};
use crate::{
    model::{Error, Result},
    watch::{Column, Entry, Tone, cells::SEPARATOR},
};

const MAX_FILTER: usize = 1000;

#[derive(Default)]
pub struct Filter {
    words: Vec<Word>,
    requirements: Vec<Requirement>,
    problems_only: bool,
    wide: bool,
    labels: Vec<String>,
}

struct Word {
    /// Whether it must be there, or must not.
    wanted: bool,
    anywhere: Regex,
    /// What stands before and after its first colon. That counts only where the first is a column's
    /// name, so that `nginx:1.25` is still an image.
    in_column: Option<(String, Regex)>,
}

/// What a source's rows have beside their cells.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub context: &'a str,
    pub columns: &'a [Column],
    /// Whether the view has several. What all rows share tells none apart, so no word matches that.
    pub has_contexts: bool,
    pub has_namespaces: bool,
}

impl Filter {
    /// What cannot be read is left out, and named in the error.
    pub fn new(query: &ViewQuery) -> (Self, Option<Error>) {
        let (words, requirements) = (words(&query.filter), selector::parse(&query.selector));
        let error = words.as_ref().err().or(requirements.as_ref().err()).cloned();
        let filter = Self {
            words: words.unwrap_or_default(),
            requirements: requirements.unwrap_or_default(),
            problems_only: query.problems_only,
            wide: query.wide,
            labels: query.labels.clone(),
        };
        (filter, error)
    }

    /// The test for the rows of one source. It takes a row's namespace, and the row.
    pub fn for_source<'a>(&'a self, origin: Origin<'a>) -> impl FnMut(&str, &Entry) -> bool + use<'a> {
        let prepare = |word: &'a Word| {
            let field = |(name, value): &'a (String, Regex)| {
                Some((Field::called(name, origin.columns, &self.labels, origin.context)?, value))
            };
            (
                word,
                word.in_column.as_ref().and_then(field),
                origin.has_contexts && word.anywhere.is_match(origin.context),
            )
        };
        let words: Vec<_> = self.words.iter().map(prepare).collect();
        // Rows come in order of their namespaces, so each of those is searched once.
        let (mut searched, mut is_in_namespace) = (String::new(), vec![false; words.len()]);
        move |namespace, entry| {
            if origin.has_namespaces && !words.is_empty() && namespace != searched {
                namespace.clone_into(&mut searched);
                is_in_namespace = self.words.iter().map(|word| word.anywhere.is_match(namespace)).collect();
            }
            (!self.problems_only || matches!(entry.tone(), Tone::Warning | Tone::Bad))
                && self.requirements.iter().all(|requirement| requirement.holds_for(entry))
                && words.iter().zip(&is_in_namespace).all(|((word, in_column, is_in_context), is_in_namespace)| {
                    match in_column {
                        Some((field, value)) => {
                            value.as_str().is_empty() || value.is_match(field.of(entry)) == word.wanted
                        }
                        None => {
                            (*is_in_context
                                || *is_in_namespace
                                || self.is_in_row(&word.anywhere, entry, origin.columns))
                                == word.wanted
                        }
                    }
                })
        }
    }

    fn is_in_row(&self, word: &Regex, entry: &Entry, columns: &[Column]) -> bool {
        let cells = entry.cell_text();
        let is_narrow = |at: usize| {
            let column = memchr::memchr_iter(SEPARATOR as u8, &cells.as_bytes()[..at]).count();
            columns.get(column).is_some_and(|column| !column.wide)
        };
        let is_in_cells =
            if self.wide { word.is_match(cells) } else { word.find_iter(cells).any(|found| is_narrow(found.start())) };
        is_in_cells || self.labels.iter().filter_map(|key| entry.label(key)).any(|value| word.is_match(value))
    }
}

fn words(filter: &str) -> Result<Vec<Word>> {
    let too_long = || Error::invalid(format!("a filter may be {MAX_FILTER} bytes long at most"));
    if filter.len() > MAX_FILTER {
        return Err(too_long());
    }
    let any_of = |text: &str| {
        let choices: Vec<_> = text.split('|').filter(|choice| !choice.is_empty()).map(regex::escape).collect();
        RegexBuilder::new(&choices.join("|")).case_insensitive(true).build().map_err(|_| too_long())
    };
    let mut words = Vec::new();
    for word in filter.split(|c: char| c.is_whitespace() || c.is_control()) {
        let (word, wanted) = word.strip_prefix('!').map_or((word, true), |word| (word, false));
        if word.contains(|c| c != '|') {
            let in_column =
                word.split_once(':').map(|(name, value)| Ok((name.to_owned(), any_of(value)?))).transpose()?;
            words.push(Word { wanted, anywhere: any_of(word)?, in_column });
        }
    }
    Ok(words)
}
