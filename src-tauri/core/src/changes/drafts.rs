//! Stores the texts that a user has typed and not committed. A text that may hold a Secret is never stored.

use std::sync::{Arc, LazyLock};

use kubetend_common::{Error, ErrorCode, Result};
use regex::Regex;
use serde_json::Value as Json;

use super::records::RecordStore;

const MAX_BYTES: usize = 64 << 20;

/// A draft is often not valid YAML yet, so it is searched and not parsed.
static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| Patterns::new().ok());

struct Patterns {
    secret: Regex,
    config_map: Regex,
    top_level_data: Regex,
    any_data: Regex,
    top_level_kind: Regex,
    list: Regex,
}

impl Patterns {
    fn new() -> Result<Self, regex::Error> {
        Ok(Self {
            secret: Regex::new(r"(?-u)\bkind\b[\x00-\x09\x0b-\x7f]{0,40}\s*\bSecret(List)?\b|(?i)\bstringData\b")?,
            config_map: Regex::new(r"(?-u)\bkind\b[\x00-\x09\x0b-\x7f]{0,40}?\bConfigMap\b")?,
            top_level_data: Regex::new(r#"(?im-u)^"?data"?\s*:"#)?,
            any_data: Regex::new(r#"(?i-u)(^|[\s{,"])data"?\s*:"#)?,
            top_level_kind: Regex::new(r"(?m-u)^kind\s*:[ \t]*\w")?,
            list: Regex::new(r"(?m-u)^items\s*:")?,
        })
    }
}

pub async fn list(records: &Arc<RecordStore>) -> Result<Vec<Json>> {
    let texts = records.with_journal(|_, journal| journal.drafts()).await?;
    Ok(texts.iter().filter_map(|text| serde_json::from_str(text).ok()).collect())
}

/// Replaces the stored drafts. Returns the positions of those that were left out because they may hold a Secret.
pub async fn save(records: &Arc<RecordStore>, drafts: Vec<Json>) -> Result<Vec<usize>> {
    let save = move |_: &RecordStore, journal: &mut crate::journal::Journal| {
        let (secret, safe): (Vec<_>, Vec<_>) = (0..drafts.len()).partition(|at| may_hold_secret(&drafts[*at]));
        let texts: Vec<_> = safe.into_iter().map(|at| drafts[at].to_string()).collect();
        if texts.iter().map(String::len).sum::<usize>() > MAX_BYTES {
            let message = format!("the drafts are larger than {} MiB together, so they are not saved", MAX_BYTES >> 20);
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        journal.save_drafts(&texts)?;
        if !secret.is_empty() {
            // The draft may have been saved before it could be recognised.
            journal.truncate_wal()?;
        }
        Ok(secret)
    };
    records.with_journal(save).await
}

fn may_hold_secret(draft: &Json) -> bool {
    match draft {
        Json::String(text) => text.split("\n---").any(may_be_secret),
        Json::Array(items) => items.iter().any(may_hold_secret),
        Json::Object(fields) => draft["kind"] == "Secret" || fields.values().any(may_hold_secret),
        _ => false,
    }
}

/// Treats any object with `data` as a Secret until it says that it is a ConfigMap, since its kind may be typed last.
fn may_be_secret(document: &str) -> bool {
    let Some(patterns) = PATTERNS.as_ref() else { return true };
    // In a list, in JSON, or in a fragment without a kind, an indented `data` may be an object's own.
    let is_one_object = patterns.top_level_kind.is_match(document) && !patterns.list.is_match(document);
    let data = if is_one_object { &patterns.top_level_data } else { &patterns.any_data };
    let config_maps = patterns.config_map.find_iter(document).count();
    patterns.secret.is_match(document) || data.find_iter(document).count() > config_maps
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_is_found_however_it_is_written_and_a_reference_to_one_is_not() {
        for text in [
            "kind: Secret\ndata: {a: [",
            "kind: 'Secret' # x",
            "{\"kind\":\"Secret\"}",
            "kind:\r\n  Secret",
            "kind: &k !!str Secret",
            "kind: SecretList",
            "{data: {password: eA==}}",
            "kind: List\nitems:\n- kind: ConfigMap\n  data: {a: b}\n- data: {password: eA==}",
            "kind: secret\nstringdata: {a: b}",
            "  data:\n    password: dHlwZWQ=",
            "kind: List\nitems:\n- data: {a: b}",
            "data:\n  password: dHlwZWQ=\nkin",
            "kind: secret\ndata: {a: b}",
            "kind: ConfigMap\n---\ndata: {a: b}",
            "kind: Secr\nstringData:\n  password: typed",
        ] {
            assert!(may_hold_secret(&json!({ "text": text })), "{text}");
        }
        for text in [
            "kind: Pod\nenvFrom: [{secretRef: {name: a}}]",
            "kind: Pod\nsecret: {}",
            "kind: ExternalSecret\nspec:\n  data: []",
            "data: {a: b}\nkind: ConfigMap",
            "{\"kind\": \"ConfigMap\", \"metadata\": {}, \"data\": {}}",
        ] {
            assert!(!may_hold_secret(&json!({ "text": text })), "{text}");
        }
    }
}
