//! kubectl's `oidc` auth provider: uses the stored ID token, and refreshes it when it has expired.

use std::{collections::VecDeque, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, header};
use parking_lot::Mutex;
use serde_json::Value as Json;
use tokio_util::task::TaskTracker;
use url::Url;

use super::{Credential, login::Issuer, scrub};
use crate::{
    cluster::{
        net::{Gauge, Pool, Protocols},
        reply::Reply,
    },
    kubeconfig::{Endpoint, Oidc, edit},
    model::{Error, ErrorCode, Result},
    util::{blocking, interrupted},
};

/// A token this close to its end counts as expired.
const MARGIN_MS: i64 = 10_000;
const MAX_ANSWER: usize = 1 << 20;
/// The reload of one write may still be under way during the next.
const REMEMBERED_WRITES: usize = 4;

#[derive(Clone)]
pub struct Provider {
    /// As the kubeconfig first had it.
    oidc: Oidc,
    /// Held for the whole of a refresh, because an issuer may accept each token only once.
    refresh_token: Arc<tokio::sync::Mutex<String>>,
    written: Arc<Mutex<VecDeque<Oidc>>>,
    refreshes: TaskTracker,
}

impl Issuer for Provider {
    fn name(&self) -> String {
        "the OIDC provider".into()
    }

    fn is_interactive(&self) -> bool {
        false
    }

    fn stored(&self) -> Option<Credential> {
        self.oidc.expiry().map(|_| credential(&self.oidc))
    }

    fn wrote(&self, oidc: &Oidc) -> bool {
        self.written.lock().contains(oidc)
    }

    /// Runs to its end even if nobody waits any more: the issuer may have retired the old refresh
    /// token by then, and the new one must reach the file.
    fn issue<'a>(&'a self, _: &'a (dyn Fn(String) + Sync)) -> BoxFuture<'a, Result<Credential>> {
        let work = self.refreshes.spawn(self.clone().refresh());
        Box::pin(async { work.await.unwrap_or_else(|failure| Err(interrupted(&failure))) })
    }
}

impl Provider {
    pub fn new(oidc: Oidc, refreshes: TaskTracker) -> Self {
        Self { refresh_token: Arc::new(oidc.refresh_token.clone().into()), oidc, written: Arc::default(), refreshes }
    }

    async fn refresh(self) -> Result<Credential> {
        let mut latest = self.refresh_token.lock().await;
        let spent = latest.clone();
        let answer = exchange(&Oidc { refresh_token: spent.clone(), ..self.oidc.clone() }).await?;
        let id_token = answer["id_token"].as_str().ok_or_else(|| failed("its answer holds no id_token"))?.to_owned();
        if let Some(token) = answer["refresh_token"].as_str().filter(|token| !token.is_empty()) {
            *latest = token.to_owned();
        }
        let renewed = Oidc { id_token, refresh_token: latest.clone(), ..self.oidc.clone() };
        {
            let mut written = self.written.lock();
            written.push_front(renewed.clone());
            written.truncate(REMEMBERED_WRITES);
        }
        let (oidc, credential) = (self.oidc.clone(), credential(&renewed));
        let saved =
            blocking(move || edit::store_tokens(&oidc, &spent, &renewed.id_token, &renewed.refresh_token)).await;
        saved.map_err(|error| failed(&format!("the new tokens could not be saved: {error}")))?;
        Ok(credential)
    }
}

fn credential(oidc: &Oidc) -> Credential {
    Credential {
        expires_at: oidc.expiry().map(|at| at.saturating_sub(MARGIN_MS)),
        ..Credential::bearer(&oidc.id_token)
    }
}

fn failed(cause: &str) -> Error {
    Error::new(ErrorCode::LoginFailed, format!("the OIDC token could not be refreshed: {cause}"))
}

async fn exchange(oidc: &Oidc) -> Result<Json> {
    if oidc.refresh_token.is_empty() {
        return Err(failed("there is no valid id-token and no refresh-token; log in again"));
    }
    let address = format!("{}/.well-known/openid-configuration", oidc.issuer.trim_end_matches('/'));
    let (_, metadata) = call(oidc, &address, Request::builder(), String::new()).await?;
    let address = metadata["token_endpoint"].as_str().ok_or_else(|| failed("the issuer names no token_endpoint"))?;

    let escape = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    let post = || Request::builder().method("POST").header(header::CONTENT_TYPE, "application/x-www-form-urlencoded");
    let (id, secret) = (escape(&oidc.client_id), escape(&oidc.client_secret));
    let form = format!("grant_type=refresh_token&refresh_token={}", escape(&oidc.refresh_token));
    // Like Go's client: the client's credentials in a header first, then in the form.
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")));
    let (mut ok, mut answer) = call(oidc, address, post().header(header::AUTHORIZATION, basic), form.clone()).await?;
    if !ok {
        let secret = if secret.is_empty() { secret } else { format!("&client_secret={secret}") };
        (ok, answer) = call(oidc, address, post(), format!("{form}&client_id={id}{secret}")).await?;
    }
    if ok {
        return Ok(answer);
    }
    let reason = scrub(
        answer["error"].as_str().unwrap_or("no reason given").to_owned(),
        [&*oidc.refresh_token, &*oidc.client_secret],
    );
    Err(failed(&format!("the issuer refused ({}); log in again", reason.chars().take(100).collect::<String>())))
}

/// Says whether the issuer agreed, with its answer. Its own failures are errors worth a retry.
async fn call(oidc: &Oidc, address: &str, request: http::request::Builder, body: String) -> Result<(bool, Json)> {
    let bad_address = || failed("the issuer's address is not an HTTP URL");
    let server =
        Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(bad_address)?;
    let uri = format!(
        "{}{}",
        server.origin().ascii_serialization(),
        &server[url::Position::BeforePath..url::Position::AfterQuery]
    );
    let request = request.uri(uri).body(Bytes::from(body)).map_err(|_| bad_address())?;
    let endpoint = Endpoint {
        server,
        ca: oidc.ca.clone(),
        insecure: false,
        tls_server_name: String::new(),
        proxy: None,
        disable_compression: true,
        exec_config: None,
    };
    let gauge = Arc::new(Gauge::default());
    let response = Pool::new(Arc::new(endpoint), Protocols::Http1, gauge.clone()).send(None, request, true).await?;
    let status = response.status();
    if status.is_server_error() || status == 429 {
        return Err(Error::new(ErrorCode::Server, format!("the OIDC issuer answered {status}")));
    }
    match Reply::new(response, gauge).json_within(MAX_ANSWER).await {
        // It is not JSON.
        Err(error) if error.code == ErrorCode::Server => Ok((status.is_success(), Json::Null)),
        answer => Ok((status.is_success(), answer?)),
    }
}
