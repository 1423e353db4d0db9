//! Decides whether a request follows a redirect, and which headers it keeps.
//!
//! A read follows any redirect except one from HTTPS to HTTP, and loses its credentials when the origin changes. The
//! pool then refuses a redirect back to the cluster. A write follows only a 307 or 308 to the same origin, so that a
//! change goes only to the server that previewed it.

use bytes::Bytes;
use http::{HeaderMap, HeaderName, Method, Request, Response, StatusCode, header};
use kubetend_common::{Error, ErrorCode, Result};
use url::{Position, Url};

pub const MAX_REDIRECTS: usize = 10;

pub fn error(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Server, format!("the server redirects {why}"))
}

/// Points `request` at the redirect's target and returns that URL, or `None` if `response` is not a redirect.
pub fn follow<B>(request: &mut Request<Bytes>, response: &Response<B>) -> Result<Option<Url>> {
    let keeps_method = match response.status() {
        StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT => true,
        StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND | StatusCode::SEE_OTHER => false,
        _ => return Ok(None),
    };
    let Some(location) = response.headers().get(header::LOCATION) else { return Ok(None) };
    let bad_location = || error("to something that is not an HTTP address");
    let from = Url::parse(&request.uri().to_string()).map_err(|_| bad_location())?;
    let to = from.join(&String::from_utf8_lossy(location.as_bytes())).ok();
    let to = to.filter(|to| matches!(to.scheme(), "http" | "https")).ok_or_else(bad_location)?;
    // Errors name only the origin, because a query may hold a token.
    let origin = to.origin().ascii_serialization();
    let is_same_origin = to.origin() == from.origin();
    if from.scheme() == "https" && to.scheme() == "http" {
        return Err(error(format!("to {origin}, which has no TLS; if you trust that, name it as the server")));
    }
    if request.method() != Method::GET && !(is_same_origin && keeps_method) {
        let status = response.status().as_u16();
        return Err(error(format!("a write to {origin} ({status}), so it was not sent on; name that as the server")));
    }
    if !is_same_origin {
        remove_credentials(request.headers_mut());
    }
    let path_and_query = &to[Position::BeforePath..Position::AfterQuery];
    *request.uri_mut() = format!("{origin}{path_and_query}").parse().map_err(|_| bad_location())?;
    Ok(Some(to))
}

fn remove_credentials(headers: &mut HeaderMap) {
    let is_credential = |name: &&HeaderName| {
        [header::AUTHORIZATION, header::COOKIE].contains(name) || name.as_str().starts_with("impersonate-")
    };
    let names: Vec<_> = headers.keys().filter(is_credential).cloned().collect();
    for name in names {
        headers.remove(name);
    }
}
