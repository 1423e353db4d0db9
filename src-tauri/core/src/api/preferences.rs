//! The commands that let a host keep values of its own in the settings file.

use kubetend_common::Result;
use serde_json::Value as Json;

use super::Kubetend;

impl Kubetend {
    /// Returns the value that [`set_preference`](Self::set_preference) has stored under `key`, or JSON null if there is
    /// none.
    pub fn preference(&self, key: &str) -> Json {
        self.settings_store.get().preferences.get(key).cloned().unwrap_or_default()
    }

    /// Stores any JSON value under `key` in the settings file.
    pub async fn set_preference(&self, key: &str, value: Json) -> Result<()> {
        let key = key.to_owned();
        self.update_settings(move |settings| {
            settings.preferences.insert(key, value);
            Ok(())
        })
        .await
    }

    /// Returns a message for the user if the settings file could not be used at startup, for example because it was
    /// damaged or written by a later release.
    pub fn settings_notice(&self) -> Option<String> {
        self.settings_store.notice.clone()
    }
}
