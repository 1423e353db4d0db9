//! Opens a socket to a server: TCP, then a tunnel if there is a proxy, then TLS.

use std::{sync::Arc, time::Duration};

use http::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use kubetend_common::Result;
use kubetend_kubeconfig::{Endpoint, Identity};
use tokio::{net::TcpStream, time::timeout};
use tower::{BoxError, ServiceExt};
use url::Url;

use super::{
    Protocols, address_of, failure, proxy,
    socket::{Io, Permit, Socket},
    timeout_error,
    tls::{self, Tls},
    tunnel,
};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// This is shorter than [`CONNECT_TIMEOUT`], so that the error names a proxy that does not answer.
const PROXY_TIMEOUT: Duration = Duration::from_secs(14);
const TCP_KEEPALIVE: Duration = Duration::from_secs(20);

/// The protocol that the server chose for a connection.
#[derive(Clone, Copy, PartialEq)]
pub enum HttpVersion {
    Http1,
    Http2,
}

pub struct Connector {
    pub endpoint: Arc<Endpoint>,
    /// The client certificate that its connections present.
    pub identity: Option<Identity>,
    pub tls: Option<Tls>,
}

impl Connector {
    pub fn new(endpoint: &Arc<Endpoint>, identity: Option<&Identity>, protocols: Protocols) -> Result<Self> {
        let tls = endpoint.is_tls().then(|| Tls::for_server(endpoint, identity, protocols)).transpose()?;
        Ok(Self { endpoint: endpoint.clone(), identity: identity.cloned(), tls })
    }

    pub async fn connect(&self) -> Result<(Socket, HttpVersion), BoxError> {
        let permit = Permit::acquire()?;
        let (stream, version) =
            timeout(CONNECT_TIMEOUT, self.open_stream()).await.map_err(|_| timeout_error(CONNECT_TIMEOUT))??;
        Ok((Socket::new(stream, permit), version))
    }

    async fn open_stream(&self) -> Result<(Box<dyn Io>, HttpVersion), BoxError> {
        let stream = match proxy::choose(&self.endpoint).await? {
            Some(proxy) => self.open_tunnel(&proxy).await?,
            None => Box::new(connect_tcp(&self.endpoint.server).await?),
        };
        let Some(tls) = &self.tls else { return Ok((stream, HttpVersion::Http1)) };
        let stream = tls.connect(stream).await?;
        let version = if tls::is_http2(&stream) { HttpVersion::Http2 } else { HttpVersion::Http1 };
        Ok((Box::new(stream), version))
    }

    pub async fn open_tunnel(&self, proxy: &Url) -> Result<Box<dyn Io>> {
        let tunnel = timeout(PROXY_TIMEOUT, tunnel::open(proxy, &self.endpoint, self.identity.as_ref())).await;
        let tunnel = tunnel.unwrap_or_else(|_| Err(timeout_error(PROXY_TIMEOUT).into()));
        tunnel.map_err(|error| failure(&format!("proxy {}", address_of(proxy)), &*error))
    }
}

/// Returns the URL's host and port in the form that hyper's connectors take.
pub fn destination(url: &Url) -> Result<Uri, BoxError> {
    Ok(format!("http://{}", address_of(url)).parse()?)
}

pub async fn connect_tcp(url: &Url) -> Result<TcpStream, BoxError> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    connector.set_keepalive(Some(TCP_KEEPALIVE));
    connector.set_keepalive_interval(Some(TCP_KEEPALIVE / 4));
    connector.set_keepalive_retries(Some(3));
    Ok(connector.oneshot(destination(url)?).await?.into_inner())
}
