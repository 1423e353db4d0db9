//! A byte stream to the server through an HTTP or SOCKS5 proxy.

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
use tower::{BoxError, Service};
use url::Url;

use super::{
    address_of,
    route::{destination, tcp},
    socket::Io,
    tls::Tls,
};
use crate::kubeconfig::{Endpoint, Identity};

/// The user and the password in the proxy's URL.
type UserInfo = Option<(String, String)>;

pub async fn open(proxy: &Url, endpoint: &Endpoint, identity: Option<&Identity>) -> Result<Box<dyn Io>, BoxError> {
    let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let user_info = (!proxy.username().is_empty())
        .then(|| (decode(proxy.username()), decode(proxy.password().unwrap_or_default())));
    // Connected here, because the SOCKS connector would hide why the proxy cannot be reached.
    let stream = Box::new(tcp(proxy).await?);
    match proxy.scheme() {
        "http" => connect(stream, &endpoint.server, user_info).await,
        "https" => {
            let stream = Tls::for_proxy(proxy, endpoint, identity)?.connect(stream).await?;
            connect(Box::new(stream), &endpoint.server, user_info).await
        }
        _ => {
            let mut socks = SocksV5::new(destination(proxy)?, Connected(Some(stream)));
            if let Some((user, password)) = user_info {
                socks = socks.with_auth(user, password);
            }
            Ok(socks.call(destination(&endpoint.server)?).await?.into_inner())
        }
    }
}

/// hyper-util's own tunnel does not say what the proxy answered.
async fn connect(stream: Box<dyn Io>, server: &Url, user_info: UserInfo) -> Result<Box<dyn Io>, BoxError> {
    let address = address_of(server);
    let mut request = Request::connect(&address).header(header::HOST, &address);
    if let Some((user, password)) = user_info {
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        request = request.header(header::PROXY_AUTHORIZATION, format!("Basic {encoded}"));
    }
    let (mut sender, connection) =
        http1::Builder::new().title_case_headers(true).handshake(TokioIo::new(stream)).await?;
    let ask = async move {
        let response = sender.send_request(request.body(Empty::<Bytes>::new())?).await?;
        match response.status() {
            StatusCode::OK => Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await?)) as Box<dyn Io>),
            status @ StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
                Err(format!("it answered {status}; put the right user and password in its URL").into())
            }
            status => Err(format!("it answered {status} when asked for {address}").into()),
        }
    };
    // The connection's failure reaches the request.
    let drive = async { Ok::<_, BoxError>(connection.with_upgrades().await.ok()) };
    Ok(tokio::try_join!(ask, drive)?.0)
}

/// A connector that hands out the one stream that it has.
struct Connected(Option<Box<dyn Io>>);

impl Service<Uri> for Connected {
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
