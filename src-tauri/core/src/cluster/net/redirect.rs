//! Where a redirect leads, and what may go along.
//!
//! A read follows any, and leaves its credentials behind when the origin changes. A write follows only
//! one that repeats it at the same origin: a change goes where it was previewed, or nowhere.

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, header};
use url::{Position, Url};

use crate::model::{Error, ErrorCode, Result};

pub const MOST: usize = 10;

pub fn refusal(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Server, format!("the server redirects {why}"))
}

/// Points `request` at the new place, and returns that. `None` if `response` is no redirect.
pub fn follow<B>(request: &mut Request<Bytes>, response: &Response<B>) -> Result<Option<Url>> {
    let repeats = match response.status() {
        StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT => true,
        StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND | StatusCode::SEE_OTHER => false,
        _ => return Ok(None),
    };
    let Some(location) = response.headers().get(header::LOCATION) else { return Ok(None) };
    let nowhere = || refusal("to something that is not an HTTP address");
    let from = Url::parse(&request.uri().to_string()).map_err(|_| nowhere())?;
    let to = from.join(&String::from_utf8_lossy(location.as_bytes())).ok();
    let to = to.filter(|to| matches!(to.scheme(), "http" | "https")).ok_or_else(nowhere)?;
    // Only the origin is ever named, since a query may hold a token.
    let (origin, stays) = (to.origin().ascii_serialization(), to.origin() == from.origin());
    if from.scheme() == "https" && to.scheme() == "http" {
        return Err(refusal(format!("to {origin}, which has no TLS; if you trust that, name it as the server")));
    }
    if request.method() != Method::GET && !(stays && repeats) {
        let status = response.status().as_u16();
        return Err(refusal(format!("a write to {origin} ({status}), so it was not sent on; name that as the server")));
    }
    if !stays {
        let is_personal = |name: &&header::HeaderName| {
            [header::AUTHORIZATION, header::COOKIE].contains(name) || name.as_str().starts_with("impersonate-")
        };
        for name in request.headers().keys().filter(is_personal).cloned().collect::<Vec<_>>() {
            request.headers_mut().remove(name);
        }
    }
    *request.uri_mut() =
        format!("{origin}{}", &to[Position::BeforePath..Position::AfterQuery]).parse().map_err(|_| nowhere())?;
    Ok(Some(to))
}
