//! Finds objects by name in the caches of the running watchers.

use std::{collections::BTreeMap, sync::Arc};

use kubetend_common::WatcherState;
use kubetend_kinds::resources::group_of;
use regex::{Regex, RegexBuilder};
use serde::Serialize;

use super::Watcher;

const MAX_FOUND: usize = 200;
const MAX_TEXT_BYTES: usize = 300;

/// A cached object whose name matches a search.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
    /// Whether every watcher that has the object has stopped following the server.
    pub stale: bool,
}

/// How well a word matches a name. The best rank sorts first: the whole name, then the name's start.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_after_start: bool,
    is_partial: bool,
}

/// A matching object. The fields are in the order by which results are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    rank: Rank,
    name: String,
    namespace: String,
    context: &'a str,
    resource: &'a str,
}

/// Returns the best matches first. Every word of `text` must be in the object's name or namespace, and
/// at least one word must be in its name.
pub fn find(watchers: &[Arc<Watcher>], text: &str, limit: usize) -> Vec<Found> {
    let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    let compile = |word| RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().ok();
    let words: Vec<_> = text.split_whitespace().filter_map(compile).collect();
    let limit = limit.min(MAX_FOUND);
    // The best candidates so far, and for each whether all its watchers are stale.
    let mut best: BTreeMap<Candidate<'_>, bool> = BTreeMap::new();
    // The metrics API has an object of the same name for each pod and node.
    for watcher in watchers.iter().filter(|watcher| group_of(&watcher.request.resource) != "metrics.k8s.io") {
        let data = watcher.data.lock();
        let stale = data.status.stale_since.is_some() || data.status.state == WatcherState::Retrying;
        for entry in data.cache.iter().filter(|entry| words.iter().all(|word| word.is_match(entry.key()))) {
            let (namespace, name) = entry.namespace_and_name();
            let Some(rank) = best_rank(&words, name) else { continue };
            let is_full = best.len() >= limit;
            if is_full && best.last_key_value().is_none_or(|(worst, _)| (rank, name) > (worst.rank, &*worst.name)) {
                continue;
            }
            let candidate = Candidate {
                rank,
                name: name.to_owned(),
                namespace: namespace.to_owned(),
                context: &watcher.request.context,
                resource: &watcher.request.resource,
            };
            *best.entry(candidate).or_insert(stale) &= stale;
            if best.len() > limit {
                best.pop_last();
            }
        }
    }
    let mut found = Vec::new();
    for (Candidate { name, namespace, context, resource, .. }, stale) in best {
        found.push(Found { context: context.to_owned(), resource: resource.to_owned(), namespace, name, stale });
    }
    found
}

/// Returns `None` if no word is in the name.
fn best_rank(words: &[Regex], name: &str) -> Option<Rank> {
    let matches = words.iter().filter_map(|word| word.find(name));
    matches.map(|found| Rank { is_after_start: found.start() > 0, is_partial: found.len() < name.len() }).min()
}
