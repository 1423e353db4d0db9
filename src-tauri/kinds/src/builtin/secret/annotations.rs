//! Which annotations of a Secret give its values away.

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::meta::LAST_APPLIED;

/// The annotations in which tools are known to keep a value or a manifest.
const SENSITIVE_KEYS: [&str; 4] = [
    LAST_APPLIED,
    "openshift.io/token-secret.value",
    "banzaicloud.com/last-applied",
    "objectset.rio.cattle.io/applied",
];
/// A shorter value, such as `admin`, occurs in annotations by chance.
const MIN_VALUE_LENGTH: usize = 8;

/// Judges the annotations of one Secret.
pub struct SecretAnnotations {
    /// Its values, as they are given and decoded.
    values: Vec<String>,
}

impl SecretAnnotations {
    pub fn new<'a>(given: impl Iterator<Item = &'a str>) -> Self {
        let mut values = Vec::new();
        for value in given {
            let decoded = BASE64_STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            let plain = decoded.as_deref().unwrap_or(value).trim();
            if plain.len() >= MIN_VALUE_LENGTH {
                values.extend([plain.to_owned(), value.to_owned()]);
            }
        }
        Self { values }
    }

    pub fn is_sensitive(&self, key: &str, annotation: &str) -> bool {
        SENSITIVE_KEYS.contains(&key)
            || holds_manifest(annotation)
            || self.values.iter().any(|it| annotation.contains(it))
    }
}

/// Whether a text has the key `data` or `stringData`, as JSON or YAML.
fn holds_manifest(annotation: &str) -> bool {
    let is_a_key = |word: &str| {
        let follows = |rest: &str| rest.starts_with(['"', '\'', '\\']) || rest.trim_start().starts_with(':');
        // `\ndata:` in quoted YAML has a letter before it too.
        let begins = |before: &str| before.ends_with("\\n") || !before.ends_with(char::is_alphanumeric);
        annotation
            .match_indices(word)
            .any(|(at, _)| begins(&annotation[..at]) && follows(&annotation[at + word.len()..]))
    };
    is_a_key("data") || is_a_key("stringData")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_a_known_key_and_a_copied_value_are_sensitive() {
        let encoded = BASE64_STANDARD.encode("long-password\n");
        let annotations = SecretAnnotations::new([encoded.as_str(), "YWRtaW4="].into_iter());
        for (key, annotation, expected) in [
            ("copy", "{\"stringData\": {}}", true),
            ("openshift.io/token-secret.value", "anything", true),
            ("url", "postgres://admin:long-password@db", true),
            ("encoded", encoded.as_str(), true),
            ("owner", "admin", false),
            ("note", "metadata: plain", false),
        ] {
            assert_eq!(annotations.is_sensitive(key, annotation), expected, "{key}");
        }
    }
}
