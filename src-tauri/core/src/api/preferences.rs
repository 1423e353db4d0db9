//! A host's own values in the settings file.

use serde_json::Value as Json;

use super::Kubetend;
use crate::model::Result;

impl Kubetend {
    /// A value that the host has stored in the settings file, or null.
    pub fn preference(&self, key: &str) -> Json {
        self.store.get().preferences.get(key).cloned().unwrap_or_default()
    }

    /// Stores a value of the host's in the settings file.
    pub async fn set_preference(&self, key: &str, value: Json) -> Result<()> {
        let key = key.to_owned();
        self.save(move |settings| {
            settings.preferences.insert(key, value);
            Ok(())
        })
        .await
    }

    /// What to tell the user if the settings file could not be used at start.
    pub fn settings_notice(&self) -> Option<String> {
        self.store.notice.clone()
    }
}
