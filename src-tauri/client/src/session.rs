//! Authenticated requests to one cluster. A session keeps its connection pool open.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderName, HeaderValue, Request, Response, StatusCode, header};
use kubetend_common::{Error, Result};
use kubetend_kubeconfig::Access;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{
    Cluster,
    auth::{Credential, Requester},
    net::{Body, Pool, ResponseTimeout},
    reply::Reply,
};

/// As in client-go, a read is retried this many times if the server asks for a retry.
const MAX_RETRIES: usize = 10;
/// A longer delay is returned to the caller as an error, because the caller can show the wait to the user.
const MAX_RETRY_DELAY: Duration = Duration::from_secs(10);

pub(super) const JSON: &str = "application/json";

/// Fails if a request must not be sent.
pub type SendCheck<'a> = &'a (dyn Fn() -> Result<()> + Sync);

pub(super) struct GetRequest {
    /// The path, with its query.
    pub path: String,
    pub accept: &'static str,
    /// Whether the reply is read as a stream, in which case it must not be compressed.
    pub streamed: bool,
    pub etag: Option<HeaderValue>,
}

impl GetRequest {
    pub fn new(path: impl Into<String>, accept: &'static str) -> Self {
        Self { path: path.into(), accept, streamed: false, etag: None }
    }

    /// Takes the path from the result of one of kube's request builders.
    pub fn from_kube(
        request: Result<Request<Vec<u8>>, kube::core::request::Error>,
        accept: &'static str,
    ) -> Result<Self> {
        Ok(Self::new(request.map_err(invalid_request)?.uri().to_string(), accept))
    }
}

#[derive(Clone)]
pub struct Session {
    pub(super) cluster: Arc<Cluster>,
    pub(super) access: Access,
    pub(super) pool: Arc<Pool>,
    pub(super) requester: Arc<dyn Requester>,
}

impl Session {
    /// Sends a GET, retries it if the server asks for that, and turns a failing status into an error.
    pub(super) async fn get(&self, get: GetRequest) -> Result<Reply> {
        let link_stats = &self.cluster.link_stats;
        let mut request = Request::get(&get.path).header(header::ACCEPT, get.accept);
        if !get.streamed && !self.access.endpoint.disable_compression && link_stats.wants_gzip() {
            request = request.header(header::ACCEPT_ENCODING, "gzip");
        }
        if let Some(etag) = get.etag {
            request = request.header(header::IF_NONE_MATCH, etag);
        }
        let request = request.body(Bytes::new()).map_err(invalid_request)?;
        let mut retries = 0;
        loop {
            let response = self.send(&request, ResponseTimeout::Standard).await?;
            let error = match Reply::new(response, link_stats.clone()).error_for_status().await {
                Ok(reply) => return Ok(reply),
                Err(error) => self.scrub(error),
            };
            let delay = error.retry_after.or(error.has_status(429).then_some(Duration::from_secs(1)));
            match delay {
                Some(delay) if delay <= MAX_RETRY_DELAY && retries < MAX_RETRIES => sleep(delay).await,
                _ => return Err(error),
            }
            retries += 1;
        }
    }

    /// Returns a token that is cancelled when the context is removed or changed, which makes this session unusable.
    pub fn lifetime_token(&self) -> CancellationToken {
        self.cluster.lifetime_token()
    }

    /// Masks any credential that the server echoed in an error message.
    pub fn scrub(&self, error: Error) -> Error {
        error.map_message(|message| self.cluster.auth.scrub(message))
    }

    /// Sends a request with the context's credential. After a 401 it sends it again, if the credential can be renewed.
    pub(super) async fn send(&self, request: &Request<Bytes>, timeout: ResponseTimeout) -> Result<Response<Body>> {
        self.send_if_allowed(request, timeout, &|| Ok(())).await
    }

    /// `check` is called just before each attempt, so after any wait for a login.
    pub(super) async fn send_if_allowed(
        &self,
        request: &Request<Bytes>,
        timeout: ResponseTimeout,
        check: SendCheck<'_>,
    ) -> Result<Response<Body>> {
        let auth = &self.cluster.auth;
        loop {
            let credential = auth.credential(&*self.requester).await?;
            check()?;
            let identity = credential.identity.as_ref().or(self.access.credentials.identity.as_ref());
            let authorized = authorize(request, &self.access, &credential)?;
            let response = self.pool.send(identity, authorized, timeout).await?;
            let status = response.status();
            tracing::debug!(method = %request.method(), path = request.uri().path(), status = status.as_u16());
            if status != StatusCode::UNAUTHORIZED {
                auth.on_accepted(&credential);
                return Ok(response);
            }
            auth.on_rejected(&credential)?;
        }
    }
}

pub(super) fn invalid_request(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot form the request: {cause}"))
}

/// Copies a request, and adds the server's address, the credential and the impersonation headers.
pub(super) fn authorize(original: &Request<Bytes>, access: &Access, credential: &Credential) -> Result<Request<Bytes>> {
    let server = &access.endpoint.server;
    let origin = server.origin().ascii_serialization();
    let path = original.uri().path_and_query().map_or("/", |path| path.as_str());
    let mut request = original.clone();
    let uri = format!("{origin}{}{path}", server.path().trim_end_matches('/'));
    *request.uri_mut() = uri.parse().map_err(invalid_request)?;
    let headers = request.headers_mut();
    if let Some(authorization) = &credential.authorization {
        let mut value = HeaderValue::from_str(authorization)
            .map_err(|_| Error::invalid_config("the token holds a control character"))?;
        value.set_sensitive(true);
        headers.insert(header::AUTHORIZATION, value);
    }
    for (name, value) in &access.credentials.impersonation {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::from_str(value).ok());
        let appended = header.and_then(|(name, value)| headers.try_append(name, value).ok());
        appended.ok_or_else(|| {
            Error::invalid_config("an impersonation field (as, as-groups, ...) cannot be sent as a header")
        })?;
    }
    Ok(request)
}
