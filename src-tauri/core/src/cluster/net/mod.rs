//! Opens connections: TCP, a proxy's tunnel, TLS, then HTTP/2 or HTTP/1.1.

mod proxy;
mod tls;
mod tunnel;

use std::{
    error::Error as StdError,
    io,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, Uri, header};
use http_body_util::Full;
use hyper::{body::Incoming, rt};
use hyper_util::{
    client::legacy::{
        Client,
        connect::{Connected, Connection, HttpConnector},
    },
    rt::{TokioIo, TokioTimer},
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::timeout,
};
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};
use url::{Host, Url};

use super::{SILENCE, Scope};
use crate::{
    Error, ErrorCode, Result,
    kubeconfig::{Endpoint, Identity},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A silent HTTP/2 connection is given up after the sum of these two.
const PING_INTERVAL: Duration = Duration::from_secs(20);
const PING_TIMEOUT: Duration = Duration::from_secs(15);

pub type HttpClient = Client<BoxCloneSyncService<Uri, Link, BoxError>, Full<Bytes>>;

trait Io: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

/// A client whose connections live in `scope`, and are counted in `dials`.
pub fn client(
    endpoint: &Arc<Endpoint>,
    identity: Option<&Identity>,
    http2: bool,
    scope: Scope,
    dials: Arc<AtomicU64>,
) -> Result<HttpClient> {
    let route = Arc::new(Route {
        tls: endpoint.is_tls().then(|| tls::Tls::for_server(endpoint, identity, http2)).transpose()?,
        proxy: proxy::choose(endpoint, |name| std::env::var(name).ok())?,
        endpoint: endpoint.clone(),
    });
    let connector = tower::service_fn(move |_: Uri| {
        let route = route.clone();
        dials.fetch_add(1, Ordering::Relaxed);
        async move {
            timeout(CONNECT_TIMEOUT, route.connect()).await.unwrap_or_else(|_| Err(silent(CONNECT_TIMEOUT).into()))
        }
    });
    Ok(Client::builder(scope)
        .timer(TokioTimer::new())
        .pool_timer(TokioTimer::new())
        .http2_keep_alive_interval(PING_INTERVAL)
        .http2_keep_alive_timeout(PING_TIMEOUT)
        .http2_max_frame_size(256 << 10)
        .build(BoxCloneSyncService::new(connector)))
}

/// With `impatient`, a server that does not begin to answer in time is given up.
pub async fn send(client: &HttpClient, mut request: Request<Bytes>, impatient: bool) -> Result<Response<Incoming>> {
    request
        .headers_mut()
        .entry(header::USER_AGENT)
        .or_insert(HeaderValue::from_static(concat!("kubetend/", env!("CARGO_PKG_VERSION"))));
    let doing =
        format!("cannot reach {}", request.uri().authority().map_or("the server", |authority| authority.as_str()));
    let response = client.request(request.map(Full::new));
    let response =
        if impatient { timeout(SILENCE, response).await.map_err(|_| silent(SILENCE))? } else { response.await };
    response.map_err(|error| failure(&doing, &error))
}

pub fn silent(after: Duration) -> Error {
    Error::new(ErrorCode::Timeout, format!("the server did not answer for {} s", after.as_secs()))
}

/// Names the innermost cause, which is the one that says something.
pub fn failure(doing: &str, error: &(dyn StdError + 'static)) -> Error {
    let chain = || std::iter::successors(Some(error), |error| (*error).source());
    if chain().any(|error| error.downcast_ref::<hyper::Error>().is_some_and(hyper::Error::is_timeout)) {
        return silent(PING_INTERVAL + PING_TIMEOUT);
    }
    let code =
        chain().find_map(|error| error.downcast_ref::<Error>()).map_or(ErrorCode::Unreachable, |error| error.code);
    let cause = chain().last().unwrap_or(error).to_string();
    // What rustls says of a cut, and h2 of an unanswered ping, would tell a user nothing.
    let is_cut = cause.contains("close_notify") || cause.contains("because of a broken pipe");
    let cause = if is_cut { "the server closed it, or stopped answering" } else { &cause };
    Error::new(code, format!("{doing}: {cause}"))
}

pub fn is_loopback(url: &Url) -> bool {
    let host = host_of(url);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// Without the brackets of an IPv6 address.
fn host_of(url: &Url) -> String {
    match url.host() {
        Some(Host::Ipv6(ip)) => ip.to_string(),
        host => host.map(|host| host.to_string()).unwrap_or_default(),
    }
}

fn port_of(url: &Url) -> u16 {
    url.port_or_known_default().unwrap_or(1080)
}

/// `host:port`
fn address_of(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), port_of(url))
}

struct Route {
    endpoint: Arc<Endpoint>,
    tls: Option<tls::Tls>,
    proxy: Option<Url>,
}

impl Route {
    async fn connect(&self) -> Result<Link, BoxError> {
        let stream = match &self.proxy {
            Some(proxy) => tunnel::open(proxy, &self.endpoint)
                .await
                .map_err(|error| failure(&format!("proxy {}", address_of(proxy)), &*error))?,
            None => tcp(&self.endpoint.server).await?,
        };
        let (stream, http2) = match &self.tls {
            Some(tls) => tls.connect(stream).await?,
            None => (stream, false),
        };
        Ok(Link { stream: TokioIo::new(stream), http2 })
    }
}

async fn tcp(url: &Url) -> Result<Box<dyn Io>, BoxError> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    connector.set_keepalive(Some(PING_INTERVAL));
    connector.set_keepalive_interval(Some(PING_TIMEOUT / 3));
    connector.set_keepalive_retries(Some(3));
    Ok(Box::new(connector.oneshot(format!("http://{}", address_of(url)).parse()?).await?.into_inner()))
}

/// An open connection, in the form that hyper wants.
pub struct Link {
    stream: TokioIo<Box<dyn Io>>,
    http2: bool,
}

impl Connection for Link {
    fn connected(&self) -> Connected {
        if self.http2 { Connected::new().negotiated_h2() } else { Connected::new() }
    }
}

impl rt::Read for Link {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: rt::ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl rt::Write for Link {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
