//! Finds objects by name in whatever is cached.

use std::{collections::BTreeMap, sync::Arc};

use regex::RegexBuilder;
use serde::Serialize;

use super::Watcher;
use crate::model::WatcherState;

const MAX_FOUND: usize = 200;
const MAX_TEXT: usize = 300;

/// A cached object whose name fits a search.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Found {
    /// Its context's id.
    pub context: String,
    /// Its watcher's resource.
    pub resource: String,
    /// `""` if the kind has no namespaces.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// Whether no watcher that has it follows the server.
    pub stale: bool,
}

/// Every word must be in the name or the namespace, and one in the name. A whole name comes first,
/// then a name's start.
pub fn find(watchers: &[Arc<Watcher>], text: &str, limit: usize) -> Vec<Found> {
    let text = &text[..text.floor_char_boundary(MAX_TEXT)];
    let compile = |word| RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().ok();
    let words: Vec<_> = text.split_whitespace().filter_map(compile).collect();
    let limit = limit.min(MAX_FOUND);
    let mut best = BTreeMap::new();
    for watcher in watchers.iter().filter(|watcher| watcher.request.log.is_none()) {
        let data = watcher.data.lock();
        let stale = data.status.stale_since.is_some() || data.status.state == WatcherState::Retrying;
        for entry in data.cache.iter().filter(|entry| words.iter().all(|word| word.is_match(entry.key()))) {
            let (namespace, name) = entry.namespace_and_name();
            let misfit =
                words.iter().filter_map(|word| word.find(name)).map(|at| (at.start() > 0, at.len() < name.len())).min();
            let Some(misfit) = misfit else { continue };
            let is_worse = |((worst, known, ..), _): (&(_, String, _, _, _), _)| (misfit, name) > (*worst, known);
            if best.len() >= limit && best.last_key_value().is_none_or(is_worse) {
                continue;
            }
            let request = &watcher.request;
            *best
                .entry((misfit, name.to_owned(), namespace.to_owned(), &request.context, &request.resource))
                .or_insert(stale) &= stale;
            if best.len() > limit {
                best.pop_last();
            }
        }
    }
    let mut found = Vec::new();
    for ((_, name, namespace, context, resource), stale) in best {
        found.push(Found { context: context.clone(), resource: resource.clone(), namespace, name, stale });
    }
    found
}
