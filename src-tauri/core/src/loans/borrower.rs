//! Decides whether a request comes from a program that was given the loan's kubeconfig.

use std::net::SocketAddr;

use hyper::{HeaderMap, header};
use kubetend_common::{Error, ErrorCode, Result, text::sha256};

const MAX_PROGRAM_CHARS: usize = 40;

pub struct BorrowerCheck {
    host: String,
    /// Hashes are compared, so that the time of a comparison says nothing about the token.
    authorization_hash: String,
}

impl BorrowerCheck {
    pub fn new(address: SocketAddr, token: &str) -> Self {
        Self { host: address.to_string(), authorization_hash: sha256(format!("Bearer {token}").as_bytes()) }
    }

    pub fn check(&self, headers: &HeaderMap) -> Result<()> {
        let refuse = |why: &str| Err(Error::new(ErrorCode::NotPermitted, why));
        if !headers.get_all(header::HOST).iter().eq([&self.host]) {
            return refuse(&format!("this loan answers only as {}", self.host));
        }
        // Some WebSocket libraries send the server's own address as the origin.
        let own_origin = format!("https://{}", self.host);
        let has_other_origin = headers.get_all(header::ORIGIN).iter().any(|origin| *origin != own_origin);
        if has_other_origin || headers.contains_key("sec-fetch-site") {
            return refuse("a loan does not answer a browser");
        }
        let hash = headers.get(header::AUTHORIZATION).map(|value| sha256(value.as_bytes()));
        if hash.as_ref() != Some(&self.authorization_hash) {
            return Err(Error::new(ErrorCode::Unauthorized, "the request lacks the token of this loan's kubeconfig"));
        }
        Ok(())
    }
}

/// Returns the program that a `User-Agent` such as `kubectl/v1.34.1 (linux/amd64)` names.
pub fn program_name(headers: &HeaderMap) -> String {
    let agent = headers.get(header::USER_AGENT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_name_char = |c: &char| c.is_ascii_alphanumeric() || "-_.".contains(*c);
    let name: String = agent.chars().take_while(is_name_char).take(MAX_PROGRAM_CHARS).collect();
    if name.is_empty() { "a program".into() } else { name }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
        pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    #[test]
    fn a_request_needs_the_token_and_the_host_and_must_not_be_a_browsers() {
        let check = BorrowerCheck::new("127.0.0.1:4000".parse().unwrap(), "secret");
        let refusal = |pairs: &[_]| check.check(&headers(pairs)).err().map(|error| error.code);
        let host = ("host", "127.0.0.1:4000");
        let token = ("authorization", "Bearer secret");
        assert_eq!(refusal(&[host, token]), None);
        assert_eq!(refusal(&[host, token, ("origin", "https://127.0.0.1:4000")]), None);
        for wrong in ["", "Bearer ", "Bearer secre", "Bearer secret2", "secret"] {
            assert_eq!(refusal(&[host, ("authorization", wrong)]), Some(ErrorCode::Unauthorized), "{wrong}");
        }
        assert_eq!(refusal(&[host]), Some(ErrorCode::Unauthorized));
        for pairs in [
            &[token][..],
            &[token, ("host", "rebound.example:4000")],
            &[token, ("host", "127.0.0.1:4001")],
            &[token, host, ("host", "other.example")],
            &[token, host, ("origin", "https://page.example")],
            &[token, host, ("origin", "null")],
            &[token, host, ("sec-fetch-site", "none")],
        ] {
            assert_eq!(refusal(pairs), Some(ErrorCode::NotPermitted), "{pairs:?}");
        }
    }

    #[test]
    fn a_program_is_named_by_the_start_of_its_user_agent() {
        let name = |agent| program_name(&headers(&[("user-agent", agent)]));
        assert_eq!(name("kubectl/v1.34.1 (linux/amd64) kubernetes/93248f9"), "kubectl");
        assert_eq!(name("Helm/4.0.1"), "Helm");
        assert_eq!(name("<b>"), "a program");
    }
}
