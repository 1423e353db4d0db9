//! Opens a byte stream to the server through an HTTP or SOCKS5 proxy.

use std::{
    future::{Ready, ready},
    io,
    task::{Context, Poll},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{Request, StatusCode, Uri, header};
use http_body_util::Empty;
use hyper::client::conn::http1;
use hyper_util::{client::legacy::connect::proxy::SocksV5, rt::TokioIo};
use kubetend_kubeconfig::{Endpoint, Identity};
use tower::{BoxError, Service};
use url::Url;

use super::{
    address_of,
    connector::{connect_tcp, destination},
    socket::Io,
    tls::Tls,
};

/// The user and the password in the proxy's URL.
struct ProxyAuth {
    user: String,
    password: String,
}

impl ProxyAuth {
    fn from_url(proxy: &Url) -> Option<Self> {
        if proxy.username().is_empty() {
            return None;
        }
        let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some(Self { user: decode(proxy.username()), password: decode(proxy.password().unwrap_or_default()) })
    }
}

pub async fn open(proxy: &Url, endpoint: &Endpoint, identity: Option<&Identity>) -> Result<Box<dyn Io>, BoxError> {
    let auth = ProxyAuth::from_url(proxy);
    // TCP is connected here, because the SOCKS connector would hide why the proxy cannot be reached.
    let stream = Box::new(connect_tcp(proxy).await?);
    match proxy.scheme() {
        "http" => http_connect(stream, &endpoint.server, auth).await,
        "https" => {
            let stream = Tls::for_proxy(proxy, endpoint, identity)?.connect(stream).await?;
            http_connect(Box::new(stream), &endpoint.server, auth).await
        }
        _ => {
            let mut socks = SocksV5::new(destination(proxy)?, ExistingStream(Some(stream)));
            if let Some(ProxyAuth { user, password }) = auth {
                socks = socks.with_auth(user, password);
            }
            Ok(socks.call(destination(&endpoint.server)?).await?.into_inner())
        }
    }
}

/// Sends a `CONNECT` request. hyper-util's own tunnel is not used, because it does not say what the proxy answered.
async fn http_connect(stream: Box<dyn Io>, server: &Url, auth: Option<ProxyAuth>) -> Result<Box<dyn Io>, BoxError> {
    let address = address_of(server);
    let mut request = Request::connect(&address).header(header::HOST, &address);
    if let Some(ProxyAuth { user, password }) = auth {
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        request = request.header(header::PROXY_AUTHORIZATION, format!("Basic {encoded}"));
    }
    let (mut sender, connection) =
        http1::Builder::new().title_case_headers(true).handshake(TokioIo::new(stream)).await?;
    let open_tunnel = async move {
        let response = sender.send_request(request.body(Empty::<Bytes>::new())?).await?;
        match response.status() {
            StatusCode::OK => Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await?)) as Box<dyn Io>),
            status @ StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
                Err(format!("it answered {status}; put the right user and password in its URL").into())
            }
            status => Err(format!("it answered {status} when asked for {address}").into()),
        }
    };
    // The driver's error can be dropped, because hyper also reports it to the request.
    let driver = async { Ok::<_, BoxError>(connection.with_upgrades().await.ok()) };
    let (tunnel, _) = tokio::try_join!(open_tunnel, driver)?;
    Ok(tunnel)
}

/// A connector that returns a stream which is already connected. It can be called only once.
struct ExistingStream(Option<Box<dyn Io>>);

impl Service<Uri> for ExistingStream {
    type Response = TokioIo<Box<dyn Io>>;
    type Error = io::Error;
    type Future = Ready<io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        ready(self.0.take().map(TokioIo::new).ok_or(io::ErrorKind::NotConnected.into()))
    }
}
