//! kubectl's `oidc` auth provider: uses the stored ID token, and refreshes it when it has expired.

use std::{collections::VecDeque, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, header};
use kubetend_common::{
    Error, ErrorCode, Result,
    task::{blocking, interrupted},
};
use kubetend_kubeconfig::{Endpoint, Oidc, edit};
use parking_lot::Mutex;
use serde_json::Value as Json;
use tokio_util::task::TaskTracker;
use url::Url;

use super::{Credential, login::Issuer, scrub};
use crate::{
    net::{LinkStats, Pool, Protocols, ResponseTimeout},
    reply::Reply,
};

/// A token this close to its expiry counts as expired.
const EXPIRY_MARGIN_MS: i64 = 10_000;
const MAX_RESPONSE_BYTES: usize = 1 << 20;
/// Several writes are remembered, because the kubeconfig may still be reloading after one when the next happens.
const REMEMBERED_WRITES: usize = 4;

#[derive(Clone)]
pub struct OidcProvider {
    /// The settings as they were in the kubeconfig when this provider was created.
    oidc: Oidc,
    /// This stays locked for a whole refresh, because an issuer may accept each refresh token only once.
    refresh_token: Arc<tokio::sync::Mutex<String>>,
    /// The latest settings that this provider has written to the kubeconfig, newest first.
    written: Arc<Mutex<VecDeque<Oidc>>>,
    refreshes: TaskTracker,
}

impl Issuer for OidcProvider {
    fn name(&self) -> String {
        "the OIDC provider".into()
    }

    fn is_interactive(&self) -> bool {
        false
    }

    fn stored_credential(&self) -> Option<Credential> {
        self.oidc.expiry().map(|_| to_credential(&self.oidc))
    }

    fn has_written(&self, oidc: &Oidc) -> bool {
        self.written.lock().contains(oidc)
    }

    /// The refresh runs to completion even if its caller is dropped. The issuer may already have revoked the old
    /// refresh token by then, so the new one must be saved to the kubeconfig.
    fn issue<'a>(&'a self, _: &'a (dyn Fn(String) + Sync)) -> BoxFuture<'a, Result<Credential>> {
        let work = self.refreshes.spawn(self.clone().refresh());
        Box::pin(async { work.await.unwrap_or_else(|failure| Err(interrupted(&failure))) })
    }
}

impl OidcProvider {
    pub fn new(oidc: Oidc, refreshes: TaskTracker) -> Self {
        Self { refresh_token: Arc::new(oidc.refresh_token.clone().into()), oidc, written: Arc::default(), refreshes }
    }

    async fn refresh(self) -> Result<Credential> {
        let mut refresh_token = self.refresh_token.lock().await;
        let used_token = refresh_token.clone();
        let tokens = request_tokens(&Oidc { refresh_token: used_token.clone(), ..self.oidc.clone() }).await?;
        let id_token =
            tokens["id_token"].as_str().ok_or_else(|| refresh_error("its answer holds no id_token"))?.to_owned();
        if let Some(token) = tokens["refresh_token"].as_str().filter(|token| !token.is_empty()) {
            *refresh_token = token.to_owned();
        }
        let renewed = Oidc { id_token, refresh_token: refresh_token.clone(), ..self.oidc.clone() };
        self.remember_write(&renewed);
        let oidc = self.oidc.clone();
        let credential = to_credential(&renewed);
        let saved =
            blocking(move || edit::store_tokens(&oidc, &used_token, &renewed.id_token, &renewed.refresh_token)).await;
        saved.map_err(|error| refresh_error(&format!("the new tokens could not be saved: {error}")))?;
        Ok(credential)
    }

    fn remember_write(&self, renewed: &Oidc) {
        let mut written = self.written.lock();
        written.push_front(renewed.clone());
        written.truncate(REMEMBERED_WRITES);
    }
}

fn to_credential(oidc: &Oidc) -> Credential {
    Credential {
        expires_at: oidc.expiry().map(|at| at.saturating_sub(EXPIRY_MARGIN_MS)),
        ..Credential::bearer(&oidc.id_token)
    }
}

fn refresh_error(cause: &str) -> Error {
    Error::new(ErrorCode::LoginFailed, format!("the OIDC token could not be refreshed: {cause}"))
}

/// Finds the issuer's token endpoint, and exchanges the refresh token there for new tokens.
async fn request_tokens(oidc: &Oidc) -> Result<Json> {
    if oidc.refresh_token.is_empty() {
        return Err(refresh_error("there is no valid id-token and no refresh-token; log in again"));
    }
    let discovery_url = format!("{}/.well-known/openid-configuration", oidc.issuer.trim_end_matches('/'));
    let metadata = call_issuer(oidc, &discovery_url, Request::builder(), String::new()).await?.body;
    let token_url =
        metadata["token_endpoint"].as_str().ok_or_else(|| refresh_error("the issuer names no token_endpoint"))?;

    let escape = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    let post = || Request::builder().method("POST").header(header::CONTENT_TYPE, "application/x-www-form-urlencoded");
    let id = escape(&oidc.client_id);
    let secret = escape(&oidc.client_secret);
    let form = format!("grant_type=refresh_token&refresh_token={}", escape(&oidc.refresh_token));
    // As Go's client does, this sends the client's credentials in a header first, and in the form if that fails.
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")));
    let mut response = call_issuer(oidc, token_url, post().header(header::AUTHORIZATION, basic), form.clone()).await?;
    if !response.is_success {
        let secret = if secret.is_empty() { secret } else { format!("&client_secret={secret}") };
        response = call_issuer(oidc, token_url, post(), format!("{form}&client_id={id}{secret}")).await?;
    }
    if response.is_success {
        return Ok(response.body);
    }
    let reason = response.body["error"].as_str().unwrap_or("no reason given").to_owned();
    let reason = scrub(reason, [&*oidc.refresh_token, &*oidc.client_secret]);
    Err(refresh_error(&format!("the issuer refused ({}); log in again", reason.chars().take(100).collect::<String>())))
}

struct IssuerResponse {
    is_success: bool,
    /// Null if the body is not JSON.
    body: Json,
}

/// A 5xx or a 429 is the issuer's own failure, so it becomes an error that can be retried.
async fn call_issuer(
    oidc: &Oidc,
    address: &str,
    request: http::request::Builder,
    body: String,
) -> Result<IssuerResponse> {
    let bad_address = || refresh_error("the issuer's address is not an HTTP URL");
    let server =
        Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(bad_address)?;
    let uri = format!(
        "{}{}",
        server.origin().ascii_serialization(),
        &server[url::Position::BeforePath..url::Position::AfterQuery]
    );
    let request = request.uri(uri).body(Bytes::from(body)).map_err(|_| bad_address())?;
    let endpoint = Endpoint::plain(server, oidc.ca.clone());
    let link_stats = Arc::new(LinkStats::default());
    let response = Pool::new(Arc::new(endpoint), Protocols::Http1, link_stats.clone())
        .send(None, request, ResponseTimeout::Standard)
        .await?;
    let status = response.status();
    if status.is_server_error() || status == 429 {
        return Err(Error::new(ErrorCode::Server, format!("the OIDC issuer answered {status}")));
    }
    let body = match Reply::new(response, link_stats).json_with_limit(MAX_RESPONSE_BYTES).await {
        // This code means that the body is not JSON.
        Err(error) if error.code == ErrorCode::Server => Json::Null,
        body => body?,
    };
    Ok(IssuerResponse { is_success: status.is_success(), body })
}
