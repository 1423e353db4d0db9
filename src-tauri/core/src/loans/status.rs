//! Turns one of Kubetend's own errors into a Kubernetes `Status`, which kubectl and Helm print.

use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::{
    Response, StatusCode,
    body::Bytes,
    header::{CONTENT_TYPE, HeaderValue},
};
use kubetend_common::{Error, ErrorCode};
use serde_json::json;

pub type ProxyResponse = Response<BoxBody<Bytes, Error>>;

pub fn response_for(error: &Error, program: &str) -> ProxyResponse {
    let (status, reason) = match error.code {
        ErrorCode::ContextLocked | ErrorCode::NotPermitted => (StatusCode::FORBIDDEN, "Forbidden"),
        ErrorCode::Unauthorized => (StatusCode::UNAUTHORIZED, "Unauthorized"),
        ErrorCode::InvalidArgument => (StatusCode::BAD_REQUEST, "BadRequest"),
        ErrorCode::LimitExceeded => (StatusCode::PAYLOAD_TOO_LARGE, "RequestEntityTooLarge"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "ServiceUnavailable"),
    };
    let body = json!({
        "apiVersion": "v1",
        "kind": "Status",
        "status": "Failure",
        "message": format!("Kubetend: {}", error.message),
        "reason": reason,
        "code": status.as_u16(),
    });
    let mut response = Response::new(Full::from(body.to_string()).map_err(|never| match never {}).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    // kubectl drops the message of a failed discovery, and Helm that of a refused delete. Both print a warning.
    let prints_message = program == "kubectl" && status == StatusCode::FORBIDDEN;
    let warning = format!("299 - {}", json!(format!("Kubetend: {}", error.message.replace(char::is_control, " "))));
    if !prints_message && let Ok(warning) = warning.parse() {
        response.headers_mut().insert(hyper::header::WARNING, warning);
    }
    response
}
