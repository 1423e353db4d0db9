//! The texts that a user has typed and not committed. One that may hold a Secret is never stored.

use std::sync::{Arc, LazyLock};

use regex::RegexSet;
use serde_json::Value as Json;

use super::records::RecordStore;
use crate::model::{Error, ErrorCode, Result};

const MAX_BYTES: usize = 64 << 20;

/// A draft is often not valid YAML yet, so it is searched and not parsed.
static PATTERNS: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
    let secret = r"(?-u)\bkind\b[\x00-\x09\x0b-\x7f]{0,40}\s*\bSecret(List)?\b|(?i)\bstringData\b";
    let data = r#"(?im-u)^data\s*:|"data"\s*:"#;
    let config_map = r"(?-u)\bkind\b[\x00-\x09\x0b-\x7f]{0,40}\bConfigMap\b";
    let nested_data = r"(?im-u)^[ \t-]+data\s*:";
    let top_level_kind = r"(?m-u)^kind\s*:[ \t]*\w";
    let list = r"(?m-u)^items\s*:";
    RegexSet::new([secret, data, config_map, nested_data, top_level_kind, list]).ok()
});

pub async fn list(records: &Arc<RecordStore>) -> Result<Vec<Json>> {
    let texts = records.with_journal(|_, journal| journal.drafts()).await?;
    Ok(texts.iter().filter_map(|text| serde_json::from_str(text).ok()).collect())
}

/// Returns the positions of those that were left out.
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
            journal.erase_deleted_rows()?;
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

/// A document that has `data` counts until it says that it is a ConfigMap: its kind may be typed last.
fn may_be_secret(document: &str) -> bool {
    let Some(found) = PATTERNS.as_ref().map(|patterns| patterns.matches(document)) else { return true };
    let [is_secret, has_data, is_config_map, has_nested_data, has_kind, is_list] =
        std::array::from_fn(|pattern| found.matched(pattern));
    // In a list, or in a fragment without a kind, an indented `data` may be an object's own.
    let has_data = has_data || (has_nested_data && (is_list || !has_kind));
    is_secret || (has_data && !is_config_map)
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
        ] {
            assert!(!may_hold_secret(&json!({ "text": text })), "{text}");
        }
    }
}
