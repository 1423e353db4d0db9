//! Authenticated requests to one cluster, over connections that end with the session.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use bytes::Bytes;
use http::{HeaderName, HeaderValue, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use parking_lot::Mutex;
use tokio_util::sync::DropGuard;

use super::{
    Cluster, Scope,
    auth::Credential,
    net::{self, HttpClient},
    reply::Reply,
};
use crate::{
    Error, Result,
    kubeconfig::{Access, Identity},
};

pub struct Session {
    pub(super) cluster: Arc<Cluster>,
    scope: Scope,
    /// The client, with the certificate that it presents.
    client: Mutex<Option<(Option<Identity>, HttpClient)>>,
    dials: Arc<AtomicU64>,
    http2: bool,
    _close: DropGuard,
}

impl Session {
    pub fn new(cluster: Arc<Cluster>, parent: &Scope) -> Self {
        let scope = parent.child();
        Self {
            cluster,
            _close: scope.cancel_on_drop(),
            scope,
            client: Mutex::default(),
            dials: Arc::default(),
            http2: true,
        }
    }

    /// Upgrades, which exec and port-forward need, exist only in HTTP/1.1.
    pub fn http1_only(self) -> Self {
        Self { http2: false, ..self }
    }

    /// How many connections it has opened so far.
    pub fn dials(&self) -> u64 {
        self.dials.load(Ordering::Relaxed)
    }

    /// Sends a GET for a path with its query, and turns a failing status into an error.
    pub(super) async fn get(&self, path: &str, accept: &'static str, compress: bool) -> Result<Reply> {
        let endpoint = &self.access()?.endpoint;
        let mut request = Request::get(path).header(header::ACCEPT, accept);
        // On loopback, compressing takes longer than sending.
        if compress && !endpoint.disable_compression && !net::is_loopback(&endpoint.server) {
            request = request.header(header::ACCEPT_ENCODING, "gzip");
        }
        let request =
            request.body(Bytes::new()).map_err(|cause| Error::invalid(format!("cannot form the request: {cause}")))?;
        let response = self.exchange(&request, true).await?;
        Reply::checked(response).await.map_err(|error| self.scrub(error))
    }

    /// Sends any request, and waits as long as the server takes.
    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Incoming>> {
        self.exchange(&request, false).await
    }

    /// Takes out of an error any credential that the server echoed.
    pub fn scrub(&self, error: Error) -> Error {
        Error { message: self.cluster.auth.scrub(error.message), ..error }
    }

    async fn exchange(&self, request: &Request<Bytes>, impatient: bool) -> Result<Response<Incoming>> {
        let access = self.access()?;
        let auth = &self.cluster.auth;
        loop {
            let credential = auth.credential().await?;
            let client = self.client(access, credential.identity.as_ref().or(access.credentials.identity.as_ref()))?;
            let response = net::send(&client, authorize(request, access, &credential)?, impatient).await?;
            if response.status() != StatusCode::UNAUTHORIZED {
                auth.accepted(&credential);
                return Ok(response);
            }
            auth.refused(&credential)?;
        }
    }

    fn access(&self) -> Result<&Access> {
        self.cluster.access.as_ref().map_err(Error::clone)
    }

    fn client(&self, access: &Access, identity: Option<&Identity>) -> Result<HttpClient> {
        let mut slot = self.client.lock();
        if let Some((presented, client)) = &*slot
            && presented.as_ref() == identity
        {
            return Ok(client.clone());
        }
        let client = net::client(&access.endpoint, identity, self.http2, self.scope.clone(), self.dials.clone())?;
        *slot = Some((identity.cloned(), client.clone()));
        Ok(client)
    }
}

fn authorize(original: &Request<Bytes>, access: &Access, credential: &Credential) -> Result<Request<Bytes>> {
    let server = &access.endpoint.server;
    let origin = server.origin().ascii_serialization();
    let path = original.uri().path_and_query().map_or("/", |path| path.as_str());
    let mut request = original.clone();
    let uri = format!("{origin}{}{path}", server.path().trim_end_matches('/'));
    *request.uri_mut() = uri.parse().map_err(|cause| Error::invalid(format!("cannot form the request: {cause}")))?;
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
