//! ConfigMaps. Their values are not part of a summary.

use std::collections::BTreeMap;

use kubetend_common::text::count;
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    effects::{Loss, ObjectUpdate},
    health::Tone,
    rules::Rules,
    summary::SummaryBuilder,
};

/// The keys of a map, without its values.
pub type Keys = BTreeMap<String, IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConfigMap {
    immutable: Option<bool>,
    data: Keys,
    binary_data: Keys,
}

impl Rules for ConfigMap {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.add_text("Immutable", &self.immutable);
        summarize_keys_and_users(summary, self.data.len() + self.binary_data.len());
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        immutability_loss(update, update.parse_before::<Self>().immutable, self.immutable)
    }
}

/// Lists the objects that use a ConfigMap or a Secret, and sets the summary's sentence on health.
pub fn summarize_keys_and_users(summary: &mut SummaryBuilder<'_>, key_count: usize) {
    let keys = count(key_count, "key");
    let sentence = match summary.add_users() {
        Some(0) => format!("{keys}; no workload or pod refers to it"),
        Some(users) => format!("{keys}, used by {}", count(users, "object")),
        None => keys,
    };
    summary.set_description(Tone::Plain, sentence);
}

/// Returns the loss if a ConfigMap or a Secret becomes immutable. `before` and `after` are its field `immutable`.
pub fn immutability_loss(update: &ObjectUpdate<'_>, before: Option<bool>, after: Option<bool>) -> Vec<Loss> {
    if before == Some(true) || after != Some(true) {
        return Vec::new();
    }
    let message = format!("{} becomes immutable: it can be deleted, but never changed again.", update.subject.title);
    vec![Loss::new(message).preventing_undo()]
}
