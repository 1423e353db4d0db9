//! The content of one watcher's cache, as a round sees it.

use std::{collections::BTreeMap, sync::Arc};

use kubetend_connections::watch::Entry;
use serde_json::Value as Json;

/// The key is `namespace/name`, or the name alone for a cluster-scoped object.
pub(super) type EntriesByKey = BTreeMap<Box<str>, Arc<Entry>>;

#[derive(Clone, Default)]
pub struct CacheSnapshot {
    pub(super) entries: Arc<EntriesByKey>,
    /// Whether the watcher is live. Only then does an object's absence prove that it does not exist.
    pub is_complete: bool,
}

/// Returns null for an entry that holds no object, such as a table row.
pub fn parse_entry(entry: &Entry) -> Json {
    entry.json().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

impl CacheSnapshot {
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.values()
    }

    pub fn objects(&self) -> impl Iterator<Item = Json> {
        self.entries().map(|entry| parse_entry(entry))
    }

    /// Returns the objects whose JSON has `text` as a whole string. This is a cheap first filter, because it does not
    /// parse the other objects.
    pub fn objects_containing(&self, text: &str) -> impl Iterator<Item = Json> {
        let quoted = Json::from(text).to_string();
        self.entries().filter_map(move |entry| {
            let json = entry.json().filter(|json| json.contains(&quoted))?;
            serde_json::from_str(&json).ok()
        })
    }

    pub fn in_namespace(&self, namespace: &str) -> Self {
        // `0` follows `/` in ASCII, so the range holds exactly the keys that begin with `namespace/`.
        let start: Box<str> = format!("{namespace}/").into();
        let end: Box<str> = format!("{namespace}0").into();
        let entries = self.entries.range(start..end).map(|(key, entry)| (key.clone(), entry.clone())).collect();
        Self { entries: Arc::new(entries), is_complete: self.is_complete }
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
