//! Removes a Secret's values from texts that may quote them: the server's errors, events and log lines.

use std::cmp::Reverse;

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_client::{Session, escape};
use kubetend_common::{Error, Result, check_path_segment};
use kubetend_kinds::untyped::list;
use serde_json::Value as Json;

use super::{DATA, HIDDEN, STRING_DATA, decoded, entries, is_secret};
use crate::changes::address::Address;

/// Hiding a shorter value wherever it occurs would leave no message readable.
const MIN_VALUE_LENGTH: usize = 4;

/// Returns `texts` without the values of the namespace's Secrets. Helm's records are not read, because they are large.
pub async fn hide_values_of_namespace(session: &Session, namespace: &str, texts: Vec<String>) -> Result<Vec<String>> {
    check_path_segment("namespace", namespace)?;
    let selector = "fieldSelector=type!%3Dhelm.sh/release.v1";
    let secrets: Json =
        session.get_json(&format!("/api/v1/namespaces/{}/secrets?{selector}", escape(namespace))).await?;
    let values = list(&secrets["items"]).iter().flat_map(|secret| entries(secret, DATA)).map(|(_, value)| value);
    let redactor = Redactor::of_values(namespace, values);
    Ok(texts.iter().map(|text| redactor.text(text)).collect())
}

pub struct Redactor {
    /// Longest first.
    values: Vec<String>,
}

impl Redactor {
    /// Collects the values of `versions`, which are versions of the object at `address`. For any kind but a Secret,
    /// there are none.
    pub fn new<'a>(address: &Address, versions: impl Iterator<Item = &'a Json>) -> Self {
        let secrets = versions.filter(|_| is_secret(address));
        let entries = secrets.flat_map(|secret| entries(secret, DATA).chain(entries(secret, STRING_DATA)));
        Self::of_values(&address.title(), entries.map(|(_, value)| value))
    }

    /// Collects every string and number in `trees`, such as the values of a Helm release.
    pub fn of_all_strings(address: &Address, trees: &[Json]) -> Self {
        let mut leaves = Vec::new();
        let mut pending: Vec<_> = trees.iter().collect();
        while let Some(value) = pending.pop() {
            match value {
                Json::Object(fields) => pending.extend(fields.values()),
                Json::Array(items) => pending.extend(items),
                Json::String(_) | Json::Number(_) => leaves.push(value),
                Json::Null | Json::Bool(_) => {}
            }
        }
        Self::of_values(&address.title(), leaves.into_iter())
    }

    /// `title` names the Secret or its namespace.
    fn of_values<'a>(title: &str, secret_values: impl Iterator<Item = &'a Json>) -> Self {
        let mut values = Vec::new();
        for value in secret_values {
            let plain = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            values.extend([BASE64_STANDARD.encode(&plain), plain].into_iter().chain(decoded(value)));
        }
        // Go's `%q` escapes quotes and backslashes.
        let escaped: Vec<_> = values.iter().map(|value| value.replace('\\', "\\\\").replace('"', "\\\"")).collect();
        values.extend(escaped);
        let lines: Vec<_> = values.iter().flat_map(|value| value.lines()).map(|line| line.trim().to_owned()).collect();
        values.extend(lines);
        // The reader knows the Secret's name and namespace. To hide one would tell that a value equals it.
        values.retain(|value| value.len() >= MIN_VALUE_LENGTH && !title.contains(value));
        values.sort_by_key(|value| Reverse(value.len()));
        Self { values }
    }

    pub fn text(&self, text: &str) -> String {
        self.values.iter().fold(text.to_owned(), |text, value| text.replace(value, HIDDEN))
    }

    pub fn error(&self, mut error: Error) -> Error {
        if !may_quote_the_object(&error) {
            return error;
        }
        error.message = self.text(&error.message);
        for remark in &mut error.remarks {
            remark.message = self.text(&remark.message);
        }
        error
    }
}

/// Returns false for the API server's own messages for "not found" and for an RBAC denial, which quote no value.
fn may_quote_the_object(error: &Error) -> bool {
    let message = &error.message;
    let is_not_found = error.has_status(404) && message.ends_with("\" not found");
    let is_rbac = error.has_status(403) && message.contains(" is forbidden: User \"");
    message.contains("denied") || !(is_not_found || is_rbac)
}

#[cfg(test)]
mod tests {
    use kubetend_common::{ErrorCode, ErrorDetail};
    use serde_json::json;

    use super::*;
    use crate::changes::address::tests::address;

    #[test]
    fn a_value_is_also_hidden_as_go_quotes_it() {
        let redactor = Redactor::of_all_strings(&address("helm"), &[json!({ "db": [r#"pa"ss\word"#] })]);
        assert_eq!(redactor.text(r#"bad: "pa\"ss\\word""#), format!("bad: \"{HIDDEN}\""));
    }

    #[test]
    fn a_value_is_hidden_only_where_it_can_be_a_quotation() {
        let secret = json!({ "stringData": { "namespace": "shop", "user": "admin" } });
        let redactor = Redactor::new(&address("secrets"), [&secret].into_iter());
        for (status, message, hides) in [
            (404, "namespaces \"shop\" not found", false),
            (403, "secrets \"web\" is forbidden: User \"admin\" cannot patch resource \"secrets\"", false),
            (403, "secrets \"web\" is forbidden: namespace shop is being terminated", false),
            (404, "admission webhook \"a\" denied the request: user \"admin\" not found", true),
            (422, "Invalid value: \"admin\"", true),
        ] {
            let error = Error::new(ErrorCode::Server, message).with_detail(ErrorDetail::HttpStatus(status));
            let expected = if hides { message.replace("admin", HIDDEN) } else { message.to_owned() };
            assert_eq!(redactor.error(error).message, expected);
        }
    }
}
