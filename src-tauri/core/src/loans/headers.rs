//! Chooses the headers that pass through a loan, in each direction.

use hyper::{
    HeaderMap,
    header::{self, HeaderName, HeaderValue},
};

/// These describe one connection, and not the message.
const HOP_BY_HOP: [&str; 7] =
    ["connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade"];
/// The client sets these again for the cluster's server.
const SET_AGAIN: [&str; 3] = ["content-length", "expect", "host"];
/// With these, the borrower would log in as itself.
const CREDENTIAL_PREFIXES: [&str; 4] = ["authorization", "cookie", "proxy-authorization", "x-remote-"];
/// With these, a reverse proxy in front of the API server could turn a read into another request.
const OVERRIDE_PREFIXES: [&str; 4] = ["x-http-method", "x-method-override", "x-original-url", "x-rewrite-url"];
/// The API server also takes a token from a WebSocket subprotocol that starts with this.
const TOKEN_SUBPROTOCOL: &str = "base64url.bearer.authorization.k8s.io.";

pub fn for_server(original: &HeaderMap) -> HeaderMap {
    let mut headers = filter(original, |name| {
        let mut prefixes = CREDENTIAL_PREFIXES.iter().chain(&OVERRIDE_PREFIXES);
        SET_AGAIN.contains(&name) || prefixes.any(|prefix| name.starts_with(prefix))
    });
    let offered = original.get_all(header::SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|value| value.to_str().ok());
    let subprotocols = offered.flat_map(|list| list.split(',')).map(str::trim);
    let subprotocols: Vec<_> = subprotocols.filter(|name| !name.starts_with(TOKEN_SUBPROTOCOL)).collect();
    headers.remove(header::SEC_WEBSOCKET_PROTOCOL);
    if !subprotocols.is_empty()
        && let Ok(list) = subprotocols.join(", ").parse()
    {
        headers.insert(header::SEC_WEBSOCKET_PROTOCOL, list);
    }
    headers
}

/// A cookie from a reverse proxy in front of the API server may be a credential.
pub fn for_borrower(original: &HeaderMap) -> HeaderMap {
    filter(original, |name| name == "set-cookie")
}

pub fn has_impersonation(headers: &HeaderMap) -> bool {
    headers.keys().any(|name| name.as_str().starts_with("impersonate-"))
}

/// Copies the headers that are neither unwanted nor hop-by-hop. An upgrade is passed on.
fn filter(original: &HeaderMap, is_unwanted: impl Fn(&str) -> bool) -> HeaderMap {
    let passes = |name: &HeaderName| !HOP_BY_HOP.contains(&name.as_str()) && !is_unwanted(name.as_str());
    let passing = original.iter().filter(|(name, _)| passes(name));
    let mut headers: HeaderMap = passing.map(|(name, value)| (name.clone(), value.clone())).collect();
    if let Some(protocol) = original.get(header::UPGRADE) {
        headers.insert(header::UPGRADE, protocol.clone());
        headers.insert(header::CONNECTION, HeaderValue::from_static("Upgrade"));
    }
    headers
}

#[cfg(test)]
mod tests {
    use super::{super::borrower::tests::headers, *};

    #[test]
    fn no_credential_of_the_borrower_reaches_the_server() {
        let sent = for_server(&headers(&[
            ("authorization", "Bearer loan"),
            ("proxy-authorization", "Basic eA=="),
            ("cookie", "session=1"),
            ("x-remote-user", "root"),
            ("x-http-method-override", "DELETE"),
            ("host", "127.0.0.1:1"),
            ("connection", "keep-alive, upgrade"),
            ("upgrade", "websocket"),
            ("sec-websocket-protocol", "v5.channel.k8s.io, base64url.bearer.authorization.k8s.io.eA"),
            ("sec-websocket-protocol", "v4.channel.k8s.io"),
            ("x-stream-protocol-version", "v4"),
            ("x-stream-protocol-version", "v3"),
        ]));
        let expected = headers(&[
            ("connection", "Upgrade"),
            ("upgrade", "websocket"),
            ("sec-websocket-protocol", "v5.channel.k8s.io, v4.channel.k8s.io"),
            ("x-stream-protocol-version", "v4"),
            ("x-stream-protocol-version", "v3"),
        ]);
        assert_eq!(sent, expected);
    }

    #[test]
    fn no_cookie_reaches_the_borrower() {
        let warning = ("warning", "299 - \"old\"");
        assert_eq!(for_borrower(&headers(&[("set-cookie", "session=1"), warning])), headers(&[warning]));
    }
}
