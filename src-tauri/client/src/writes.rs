//! Requests that change something. None is sent twice, and an error keeps the causes that the server lists.

use std::sync::LazyLock;

use bytes::Bytes;
use http::{HeaderValue, Method, Request, header};
use kubetend_common::{Error, ErrorCode, Remark, Result};
use regex::Regex;
use serde_json::Value as Json;

use super::{
    Session,
    net::ResponseTimeout,
    reply::{Reply, status_error},
    session::{JSON, invalid_request},
};

const MAX_REMARKS: usize = 50;

#[derive(Clone, Copy)]
pub enum Verb {
    Create,
    Delete,
    /// Holds the body's media type.
    Patch(&'static str),
}

impl Verb {
    pub const APPLY: Self = Self::Patch("application/apply-patch+yaml");
    pub const JSON_PATCH: Self = Self::Patch("application/json-patch+json");
    pub const MERGE_PATCH: Self = Self::Patch("application/merge-patch+json");
    pub const STRATEGIC_MERGE_PATCH: Self = Self::Patch("application/strategic-merge-patch+json");
}

pub struct WriteResponse {
    pub object: Json,
    pub warnings: Vec<String>,
}

impl Session {
    pub async fn write(&self, verb: Verb, path: &str, body: &Json) -> Result<WriteResponse> {
        let (method, media_type) = match verb {
            Verb::Create => (Method::POST, JSON),
            Verb::Delete => (Method::DELETE, JSON),
            Verb::Patch(media_type) => (Method::PATCH, media_type),
        };
        let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, media_type);
        let request =
            request.header(header::ACCEPT, JSON).body(Bytes::from(body.to_string())).map_err(invalid_request)?;
        let response = self.send(&request, ResponseTimeout::Standard).await?;
        let status = response.status();
        let warnings = response.headers().get_all(header::WARNING).iter().filter_map(parse_warning);
        let warnings = warnings.map(|text| self.cluster.auth.scrub(text)).collect();
        let reply = Reply::new(response, self.cluster.link_stats.clone());
        if status.is_success() {
            return Ok(WriteResponse { object: reply.json().await?, warnings });
        }
        let retry_after = reply.retry_after();
        let mut error = self.scrub(write_error(status.as_u16(), reply.error_body().await));
        error.retry_after = retry_after.or(error.retry_after);
        for remark in &mut error.remarks {
            remark.message = self.cluster.auth.scrub(std::mem::take(&mut remark.message));
        }
        Err(error)
    }
}

/// Returns the text of a `Warning` header, which has the form `299 - "text"`.
fn parse_warning(header: &HeaderValue) -> Option<String> {
    let header = String::from_utf8_lossy(header.as_bytes());
    let from_quote = &header[header.find('"')?..];
    serde_json::Deserializer::from_str(from_quote).into_iter().next()?.ok()
}

/// Converts the `Status` of a rejected write into an error, with a remark for each field that it names.
fn write_error(status: u16, mut body: Json) -> Error {
    let causes = body["details"]["causes"].as_array().cloned().unwrap_or_default();
    let text = |cause: &Json, key: &str| cause[key].as_str().unwrap_or_default().to_owned();
    let mut remarks = Vec::new();
    for cause in causes.iter().take(MAX_REMARKS) {
        if cause["field"] == "patch" {
            // The server quotes the whole object before it says what is wrong, and the object may be a Secret.
            let message = text(cause, "message");
            body["message"] = message.rsplit_once("}\": ").map_or("the object is malformed", |(_, why)| why).into();
        } else if cause["reason"] == "DisruptionBudget" {
            body["message"] = text(cause, "message").into();
        } else {
            remarks.push(Remark::new(text(cause, "field"), status_error(status, cause).message));
        }
    }
    let mut error = status_error(status, &body);
    if remarks.is_empty() {
        remarks = schema_violations(&error.message);
    }
    if causes.iter().any(|cause| cause["reason"] == "FieldManagerConflict") {
        error.code = ErrorCode::FieldOwned;
    } else if status == 409 {
        error.code = ErrorCode::Conflict;
    } else if status == 500 && !remarks.is_empty() {
        // The server answers 500 to an apply that does not fit the schema.
        error = Error::invalid(error.message);
    }
    error.with_remarks(remarks)
}

/// Finds the fields that do not fit the schema. The server names them only in its message.
fn schema_violations(message: &str) -> Vec<Remark> {
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let patterns = [
            r#"(?<why>unknown field|duplicate field) "(?<field>[^"]+)""#,
            r"(?<why>cannot unmarshal \S+(?: \S+)?) into Go struct field \w*\.(?<field>\S+)(?<more> of type \S+)",
            r"(?m)(?:: |^\s+)(?<field>\.\S+): (?<why>field not declared in schema|expected [^,]+|duplicate entries.*|element \d+:.*)",
        ];
        patterns.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
    });
    let matches = PATTERNS.iter().flat_map(|pattern| pattern.captures_iter(message));
    let to_remark = |captures: regex::Captures<'_>| {
        let more = captures.name("more").map(|more| format!(" into a field{}", more.as_str()));
        Remark::new(&captures["field"], format!("{}{}", &captures["why"], more.unwrap_or_default()))
    };
    matches.take(MAX_REMARKS).map(to_remark).collect()
}
