//! Authenticated requests to one cluster. A session is a user of its pool, and keeps that open.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderName, HeaderValue, Request, Response, StatusCode, header};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{
    Cluster,
    auth::{Credential, Requester},
    net::{Body, Pool},
    reply::Reply,
};
use crate::{
    kubeconfig::Access,
    model::{Error, Result},
};

/// As in client-go, a request is repeated this often if the server asks for that.
const REPEATS: usize = 10;
/// A longer wait is left to the caller, who can show it.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub(super) const JSON: &str = "application/json";

/// A read: a path with its query, and what to accept.
pub(super) struct Get {
    pub path: String,
    pub accept: &'static str,
    /// Whether the reply is read as it comes, and so cannot be compressed.
    pub streamed: bool,
    pub etag: Option<HeaderValue>,
}

impl Get {
    pub fn new(path: impl Into<String>, accept: &'static str) -> Self {
        Self { path: path.into(), accept, streamed: false, etag: None }
    }

    /// From one of kube's request builders.
    pub fn built(request: Result<Request<Vec<u8>>, kube::core::request::Error>, accept: &'static str) -> Result<Self> {
        Ok(Self::new(request.map_err(unformed)?.uri().to_string(), accept))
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
    /// Turns a failing status into an error.
    pub(super) async fn get(&self, get: Get) -> Result<Reply> {
        let gauge = &self.cluster.gauge;
        let mut request = Request::get(&get.path).header(header::ACCEPT, get.accept);
        if !get.streamed && !self.access.endpoint.disable_compression && gauge.wants_gzip() {
            request = request.header(header::ACCEPT_ENCODING, "gzip");
        }
        if let Some(etag) = get.etag {
            request = request.header(header::IF_NONE_MATCH, etag);
        }
        let request = request.body(Bytes::new()).map_err(unformed)?;
        let mut repeats = 0..REPEATS;
        loop {
            let response = self.exchange(&request, true).await?;
            let error = match Reply::new(response, gauge.clone()).checked().await {
                Ok(reply) => return Ok(reply),
                Err(error) => self.scrub(error),
            };
            let pause = error.retry_after.or(error.has_status(429).then_some(Duration::from_secs(1)));
            match pause.filter(|pause| *pause <= LONGEST_PAUSE && repeats.next().is_some()) {
                Some(pause) => sleep(pause).await,
                None => return Err(error),
            }
        }
    }

    /// Sends any request, and waits as long as the server takes.
    pub(super) async fn send(&self, request: &Request<Bytes>) -> Result<Response<Body>> {
        self.exchange(request, false).await
    }

    /// A token that is cancelled once the context is removed or changed, and this session is of no more use.
    pub fn replaced(&self) -> CancellationToken {
        self.cluster.life()
    }

    /// Takes out of an error any credential that the server echoed.
    pub fn scrub(&self, error: Error) -> Error {
        Error { message: self.cluster.auth.scrub(error.message), ..error }
    }

    pub(super) async fn exchange(&self, request: &Request<Bytes>, impatient: bool) -> Result<Response<Body>> {
        let auth = &self.cluster.auth;
        loop {
            let credential = auth.credential(&*self.requester).await?;
            let identity = credential.identity.as_ref().or(self.access.credentials.identity.as_ref());
            let response = self.pool.send(identity, authorize(request, &self.access, &credential)?, impatient).await?;
            let status = response.status();
            tracing::debug!(method = %request.method(), path = request.uri().path(), status = status.as_u16());
            if status != StatusCode::UNAUTHORIZED {
                auth.accepted(&credential);
                return Ok(response);
            }
            auth.refused(&credential)?;
        }
    }
}

pub(super) fn unformed(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot form the request: {cause}"))
}

fn authorize(original: &Request<Bytes>, access: &Access, credential: &Credential) -> Result<Request<Bytes>> {
    let server = &access.endpoint.server;
    let origin = server.origin().ascii_serialization();
    let path = original.uri().path_and_query().map_or("/", |path| path.as_str());
    let mut request = original.clone();
    let uri = format!("{origin}{}{path}", server.path().trim_end_matches('/'));
    *request.uri_mut() = uri.parse().map_err(unformed)?;
    let headers = request.headers_mut();
    if let Some(authorization) = &credential.authorization {
        let mut value =
            HeaderValue::from_str(authorization).map_err(|_| Error::config("the token holds a control character"))?;
        value.set_sensitive(true);
        headers.insert(header::AUTHORIZATION, value);
    }
    for (name, value) in &access.credentials.impersonation {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::from_str(value).ok());
        let appended = header.and_then(|(name, value)| headers.try_append(name, value).ok());
        appended
            .ok_or_else(|| Error::config("an impersonation field (as, as-groups, ...) cannot be sent as a header"))?;
    }
    Ok(request)
}
