//! One open HTTP/1.1 or HTTP/2 connection.

use std::{
    error::Error as StdError,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http::{HeaderValue, Method, Request, Response, header};
use http_body_util::Full;
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use kubetend_common::Error;
use tokio::sync::{Mutex, watch};
use tower::BoxError;

use super::{
    body::BodyStream,
    connector::{Connector, HttpVersion},
    failure,
    http2::Http2,
    socket::{Socket, SocketHandle},
};

pub struct Connection {
    pub socket: Arc<SocketHandle>,
    sender: Sender,
    /// The number of requests that hold a lease on this connection.
    pub in_flight: watch::Sender<usize>,
    /// A draining connection takes no new request, because the server has said so or the client certificate has
    /// been replaced.
    draining: AtomicBool,
}

enum Sender {
    Http1(Mutex<http1::SendRequest<Full<Bytes>>>),
    Http2(Http2),
}

/// Why a request got no response.
pub struct SendError {
    pub error: BoxError,
    /// Whether it is safe to send the request again.
    pub retryable: bool,
}

/// The future that does a connection's I/O. Requests make progress only while it is polled.
type Driver = BoxFuture<'static, ()>;

impl Connection {
    pub async fn open(connector: &Connector) -> Result<(Self, Driver), BoxError> {
        let (socket, version) = connector.connect().await?;
        Self::handshake(socket, version).await
    }

    pub async fn handshake(socket: Socket, version: HttpVersion) -> Result<(Self, Driver), BoxError> {
        let handle = socket.handle();
        let http2 = version == HttpVersion::Http2;
        let (sender, driver) = if http2 {
            let (sender, driver) = Http2::handshake(socket).await?;
            (Sender::Http2(sender), driver.boxed())
        } else {
            let (sender, connection) = http1::handshake(TokioIo::new(socket)).await?;
            // The driver's result can be dropped, because hyper also reports a failure to the request in flight.
            (Sender::Http1(Mutex::new(sender)), connection.with_upgrades().map(drop).boxed())
        };
        tracing::debug!(http2, "a connection is open");
        let connection =
            Self { socket: handle, sender, in_flight: watch::Sender::new(0), draining: AtomicBool::new(false) };
        Ok((connection, driver))
    }

    pub fn http2(&self) -> Option<&Http2> {
        match &self.sender {
            Sender::Http1(_) => None,
            Sender::Http2(http2) => Some(http2),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.socket.closed.is_cancelled()
    }

    pub fn is_usable(&self) -> bool {
        !self.is_closed() && !self.draining.load(Relaxed)
    }

    pub fn has_capacity(&self) -> bool {
        self.is_usable() && *self.in_flight.borrow() < self.http2().map_or(1, Http2::stream_limit)
    }

    /// Whether the server has yet to state its stream limit, which may give the connection more capacity.
    pub fn awaits_settings(&self) -> bool {
        self.is_usable() && self.http2().is_some_and(|http2| !http2.settings_received().is_cancelled())
    }

    pub fn drain(&self) {
        self.draining.store(true, Relaxed);
    }

    /// Returns the error to report for a failed request or body: why the socket was closed if that is known,
    /// and otherwise `error`.
    pub fn explain(&self, prefix: &str, error: &(dyn StdError + 'static)) -> Error {
        self.socket.close_cause().unwrap_or_else(|| failure(prefix, error))
    }

    /// `request` must have an absolute URI.
    pub async fn send(&self, request: &Request<Bytes>) -> Result<Response<BodyStream>, SendError> {
        let drain_and_fail = |error: BoxError, retryable: bool| {
            self.drain();
            SendError { error, retryable }
        };
        let not_sent = |error: BoxError| drain_and_fail(error, true);
        // The server may have acted on the request, so only a read is safe to retry.
        let maybe_sent = |error: BoxError| drain_and_fail(error, request.method() == Method::GET);
        match &self.sender {
            Sender::Http2(http2) => match http2.send(request).await.map_err(|error| not_sent(error.into()))? {
                Ok(response) => Ok(response.map(BodyStream::Http2)),
                Err(error) if error.is_reset() => {
                    let retryable = error.reason() == Some(h2::Reason::REFUSED_STREAM);
                    Err(SendError { error: error.into(), retryable })
                }
                Err(error) => Err(maybe_sent(error.into())),
            },
            Sender::Http1(sender) => {
                let mut sender = sender.lock().await;
                sender.ready().await.map_err(|error| not_sent(error.into()))?;
                let response = sender.send_request(in_origin_form(request)).await;
                let response = response.map_err(|error| maybe_sent(error.into()))?;
                Ok(response.map(BodyStream::Http1))
            }
        }
    }
}

/// Moves the URI's authority into the `Host` header, as HTTP/1.1 expects.
fn in_origin_form(original: &Request<Bytes>) -> Request<Full<Bytes>> {
    let mut request = original.clone().map(Full::new);
    let uri = original.uri();
    if let Some(host) = uri.authority().and_then(|authority| HeaderValue::from_str(authority.as_str()).ok()) {
        request.headers_mut().entry(header::HOST).or_insert(host);
    }
    *request.uri_mut() = uri.path_and_query().cloned().map(Into::into).unwrap_or_default();
    request
}
