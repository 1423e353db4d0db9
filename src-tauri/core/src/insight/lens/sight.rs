//! What a lens shows of one watcher.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value as Json;

use crate::watch::Entry;

pub(super) type Entries = BTreeMap<Box<str>, Arc<Entry>>;

/// The entries of one watcher, as of this round.
#[derive(Clone, Default)]
pub struct Sight {
    pub(super) entries: Arc<Entries>,
    /// Whether what is not among them does not exist.
    pub is_whole: bool,
}

pub fn parse(entry: &Entry) -> Json {
    entry.json().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

impl Sight {
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.values()
    }

    pub fn objects(&self) -> impl Iterator<Item = Json> {
        self.entries().map(|entry| parse(entry))
    }

    /// Those that have this as one of their texts. The others are not parsed.
    pub fn mentioning(&self, text: &str) -> impl Iterator<Item = Json> {
        let quoted = Json::from(text).to_string();
        self.entries()
            .filter_map(move |entry| serde_json::from_str(&entry.json().filter(|json| json.contains(&quoted))?).ok())
    }

    pub fn within(&self, namespace: &str) -> Self {
        // The next character after the slash is 0.
        let entries =
            self.entries.range::<Box<str>, _>(Box::from(format!("{namespace}/"))..Box::from(format!("{namespace}0")));
        Self { entries: Arc::new(entries.map(|(key, entry)| (key.clone(), entry.clone())).collect()), ..*self }
    }

    pub fn get(&self, key: &str) -> Option<&Arc<Entry>> {
        self.entries.get(key)
    }

    pub fn lacks(&self, key: &str) -> bool {
        self.is_whole && !self.entries.contains_key(key)
    }

    /// Differs once any entry does.
    pub fn version(&self) -> u64 {
        self.entries().fold(self.entries.len() as u64, |sum, entry| sum.wrapping_mul(31).wrapping_add(entry.version()))
    }
}
