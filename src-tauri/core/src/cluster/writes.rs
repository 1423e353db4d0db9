//! Requests that change something. None is sent twice, and a refusal keeps its causes.

use std::sync::LazyLock;

use bytes::Bytes;
use http::{HeaderValue, Method, Request, header};
use regex::Regex;
use serde_json::Value as Json;

use super::{
    Session,
    reply::{Reply, status_error},
    session::{JSON, unformed},
};
use crate::model::{Error, ErrorCode, Remark, Result};

const MAX_REMARKS: usize = 50;

#[derive(Clone, Copy)]
pub enum Verb {
    Create,
    Delete,
    /// With the body's media type.
    Patch(&'static str),
}

impl Verb {
    pub const APPLY: Self = Self::Patch("application/apply-patch+yaml");
    pub const JSON_PATCH: Self = Self::Patch("application/json-patch+json");
    pub const MERGE_PATCH: Self = Self::Patch("application/merge-patch+json");
}

pub struct Written {
    pub object: Json,
    pub warnings: Vec<String>,
}

impl Session {
    pub async fn write(&self, verb: Verb, path: &str, body: &Json) -> Result<Written> {
        let (method, media) = match verb {
            Verb::Create => (Method::POST, JSON),
            Verb::Delete => (Method::DELETE, JSON),
            Verb::Patch(media) => (Method::PATCH, media),
        };
        let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, media);
        let request = request.header(header::ACCEPT, JSON).body(Bytes::from(body.to_string())).map_err(unformed)?;
        let response = self.exchange(&request, true).await?;
        let (status, warnings) = (response.status(), response.headers().get_all(header::WARNING));
        let warnings = warnings.iter().filter_map(warning).map(|text| self.cluster.auth.scrub(text)).collect();
        let reply = Reply::new(response, self.cluster.gauge.clone());
        if status.is_success() {
            return Ok(Written { object: reply.json().await?, warnings });
        }
        let retry_after = reply.retry_after();
        let mut error = self.scrub(refusal(status.as_u16(), reply.refusal().await));
        error.retry_after = retry_after.or(error.retry_after);
        for remark in &mut error.remarks {
            remark.message = self.cluster.auth.scrub(std::mem::take(&mut remark.message));
        }
        Err(error)
    }
}

/// `299 - "text"`.
fn warning(header: &HeaderValue) -> Option<String> {
    let header = String::from_utf8_lossy(header.as_bytes());
    serde_json::Deserializer::from_str(&header[header.find('"')?..]).into_iter().next()?.ok()
}

fn refusal(status: u16, mut body: Json) -> Error {
    let causes = body["details"]["causes"].as_array().cloned().unwrap_or_default();
    let text = |cause: &Json, key: &str| cause[key].as_str().unwrap_or_default().to_owned();
    let mut remarks = Vec::new();
    for cause in causes.iter().take(MAX_REMARKS) {
        if cause["field"] == "patch" {
            // It quotes the whole object before it says what is wrong, and that may be a Secret.
            let message = text(cause, "message");
            body["message"] = message.rsplit_once("}\": ").map_or("the object is malformed", |(_, why)| why).into();
        } else if cause["reason"] != "DisruptionBudget" {
            remarks.push(Remark::new(text(cause, "field"), status_error(status, cause).message));
        } else {
            body["message"] = text(cause, "message").into();
        }
    }
    let mut error = status_error(status, &body);
    if remarks.is_empty() {
        remarks = misfits(&error.message);
    }
    if causes.iter().any(|cause| cause["reason"] == "FieldManagerConflict") {
        error.code = ErrorCode::FieldOwned;
    } else if status == 409 {
        error.code = ErrorCode::Conflict;
    } else if status == 500 && !remarks.is_empty() {
        // That is the server's answer to an apply that does not fit the schema.
        error = Error::invalid(error.message);
    }
    error.remarked(remarks)
}

/// The fields that do not fit the schema. The server names them only in its message.
fn misfits(message: &str) -> Vec<Remark> {
    static FORMS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let forms = [
            r#"(?<why>unknown field|duplicate field) "(?<field>[^"]+)""#,
            r"(?<why>cannot unmarshal \S+(?: \S+)?) into Go struct field \w*\.(?<field>\S+)(?<more> of type \S+)",
            r"(?m)(?:: |^\s+)(?<field>\.\S+): (?<why>field not declared in schema|expected [^,]+|duplicate entries.*|element \d+:.*)",
        ];
        forms.iter().filter_map(|form| Regex::new(form).ok()).collect()
    });
    let found = FORMS.iter().flat_map(|form| form.captures_iter(message));
    let remark = |found: regex::Captures<'_>| {
        let more = found.name("more").map(|more| format!(" into a field{}", more.as_str()));
        Remark::new(&found["field"], format!("{}{}", &found["why"], more.unwrap_or_default()))
    };
    found.take(MAX_REMARKS).map(remark).collect()
}
