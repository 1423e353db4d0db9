//! The content of one watcher's cache, as a round sees it.

use std::{collections::BTreeMap, sync::Arc};

use kubetend_connections::watch::Entry;
use serde_json::Value as Json;

/// The key is `namespace/name`, or the name alone for a cluster-scoped object.
pub(super) type EntriesByKey = BTreeMap<Box<str>, Arc<Entry>>;

#[derive(Clone, Default)]
pub struct CacheSnapshot {
    pub(super) entries: Arc<EntriesByKey>,
    /// Whether the watcher is live, or the list has succeeded. Only then does an object's absence prove that it does
    /// not exist.
    pub is_complete: bool,
    /// If this comes from a list and not from a watcher, when that list began, in milliseconds since the epoch.
    pub listed_at: Option<i64>,
    pub(super) stale_since: Option<i64>,
}

/// Returns null for an entry that holds no object, such as a table row.
pub fn parse_entry(entry: &Entry) -> Json {
    entry.json().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

/// Returns a filter for the entries whose JSON has `text` as a whole string. It is cheap, since it parses nothing.
/// Without a text, every entry passes.
pub fn mentioning(text: Option<&str>) -> impl Fn(&&Arc<Entry>) -> bool {
    let quoted = text.map(|text| Json::from(text).to_string());
    move |entry| quoted.as_ref().is_none_or(|quoted| entry.json().is_some_and(|json| json.contains(quoted)))
}

impl CacheSnapshot {
    pub(super) fn of_list(entries: Vec<Arc<Entry>>, listed_at: i64) -> Self {
        let entries = entries.into_iter().map(|entry| (entry.key().into(), entry)).collect();
        Self { entries: Arc::new(entries), is_complete: true, listed_at: Some(listed_at), stale_since: None }
    }

    /// Returns the last time at which the entries are known to have been current. They must be judged as of then, or
    /// every pod that was starting would seem stuck.
    pub fn current_at(&self, now: i64) -> i64 {
        self.listed_at.or(self.stale_since).unwrap_or(now)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.values()
    }

    /// Returns the entries of one namespace, or of all.
    pub fn entries_in(&self, namespace: Option<&str>) -> impl Iterator<Item = &Arc<Entry>> {
        let prefix: Box<str> = namespace.map(|namespace| format!("{namespace}/")).unwrap_or_default().into();
        self.entries
            .range(prefix.clone()..)
            .take_while(move |(key, _)| key.starts_with(&*prefix))
            .map(|(_, entry)| entry)
    }

    pub fn get(&self, key: &str) -> Option<&Arc<Entry>> {
        self.entries.get(key)
    }

    pub fn is_known_missing(&self, key: &str) -> bool {
        self.is_complete && !self.entries.contains_key(key)
    }

    /// Returns a hash of the entries' resource versions, which changes when any entry does.
    pub fn version_hash(&self) -> u64 {
        let seed = self.entries.len() as u64;
        self.entries().fold(seed, |hash, entry| hash.wrapping_mul(31).wrapping_add(entry.version()))
    }
}
