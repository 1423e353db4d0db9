//! The way to a server: TCP, a proxy's tunnel, then TLS.

use std::{sync::Arc, time::Duration};

use http::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use tokio::{net::TcpStream, time::timeout};
use tower::{BoxError, ServiceExt};
use url::Url;

use super::{
    address_of, failure, proxy, silent,
    socket::{Io, Permit, Socket},
    tls::{self, Tls},
    tunnel,
};
use crate::{
    kubeconfig::{Endpoint, Identity},
    model::Result,
};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Shorter, so that a silent proxy is named.
const PROXY_TIMEOUT: Duration = Duration::from_secs(14);
const KEEPALIVE: Duration = Duration::from_secs(20);

pub struct Route {
    pub endpoint: Arc<Endpoint>,
    /// The certificate that it presents.
    pub identity: Option<Identity>,
    pub tls: Option<Tls>,
}

impl Route {
    pub fn new(endpoint: &Arc<Endpoint>, identity: Option<&Identity>, offer_http2: bool) -> Result<Self> {
        Ok(Self {
            tls: endpoint.is_tls().then(|| Tls::for_server(endpoint, identity, offer_http2)).transpose()?,
            identity: identity.cloned(),
            endpoint: endpoint.clone(),
        })
    }

    /// Also says whether the server chose HTTP/2.
    pub async fn open(&self) -> Result<(Socket, bool), BoxError> {
        let permit = Permit::take()?;
        let (stream, http2) = timeout(CONNECT_TIMEOUT, self.connect()).await.map_err(|_| silent(CONNECT_TIMEOUT))??;
        Ok((Socket::new(stream, permit), http2))
    }

    async fn connect(&self) -> Result<(Box<dyn Io>, bool), BoxError> {
        let stream = match proxy::choose(&self.endpoint).await? {
            Some(proxy) => self.through(&proxy).await?,
            None => Box::new(tcp(&self.endpoint.server).await?),
        };
        let Some(tls) = &self.tls else { return Ok((stream, false)) };
        let stream = tls.connect(stream).await?;
        let http2 = tls::is_http2(&stream);
        Ok((Box::new(stream), http2))
    }

    pub async fn through(&self, proxy: &Url) -> Result<Box<dyn Io>> {
        let tunnel = timeout(PROXY_TIMEOUT, tunnel::open(proxy, &self.endpoint, self.identity.as_ref())).await;
        let tunnel = tunnel.unwrap_or_else(|_| Err(silent(PROXY_TIMEOUT).into()));
        tunnel.map_err(|error| failure(&format!("proxy {}", address_of(proxy)), &*error))
    }
}

/// A host and port, in the form that hyper's connectors take.
pub fn destination(url: &Url) -> Result<Uri, BoxError> {
    Ok(format!("http://{}", address_of(url)).parse()?)
}

pub async fn tcp(url: &Url) -> Result<TcpStream, BoxError> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    connector.set_keepalive(Some(KEEPALIVE));
    connector.set_keepalive_interval(Some(KEEPALIVE / 4));
    connector.set_keepalive_retries(Some(3));
    Ok(connector.oneshot(destination(url)?).await?.into_inner())
}
