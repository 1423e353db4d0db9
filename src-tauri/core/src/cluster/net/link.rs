//! One open connection, of either protocol, and a request's place on it.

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
use tokio::sync::{Mutex, watch};
use tower::BoxError;

use super::{
    body::Stream,
    failure,
    http2::Http2,
    route::Route,
    socket::{Socket, Valve},
};
use crate::model::Error;

pub struct Link {
    pub valve: Arc<Valve>,
    sender: Sender,
    /// How many requests are on it.
    pub load: watch::Sender<usize>,
    /// It takes no new request: the server has said so, or its certificate has been replaced.
    draining: AtomicBool,
}

enum Sender {
    Http1(Mutex<http1::SendRequest<Full<Bytes>>>),
    Http2(Http2),
}

/// A request that got no answer.
pub struct Unanswered {
    pub error: BoxError,
    /// Whether sending it again can do no harm.
    pub repeatable: bool,
}

impl Link {
    /// The future drives the connection.
    pub async fn open(route: &Route) -> Result<(Self, BoxFuture<'static, ()>), BoxError> {
        let (socket, http2) = route.open().await?;
        Self::over(socket, http2).await
    }

    pub async fn over(socket: Socket, http2: bool) -> Result<(Self, BoxFuture<'static, ()>), BoxError> {
        let valve = socket.valve();
        let (sender, drive) = if http2 {
            let (sender, drive) = Http2::open(socket).await?;
            (Sender::Http2(sender), drive.boxed())
        } else {
            let (sender, connection) = http1::handshake(TokioIo::new(socket)).await?;
            // Its failure reaches the request that is on it.
            (Sender::Http1(Mutex::new(sender)), connection.with_upgrades().map(drop).boxed())
        };
        tracing::debug!(http2, "a connection is open");
        Ok((Self { valve, sender, load: watch::Sender::new(0), draining: AtomicBool::new(false) }, drive))
    }

    pub fn http2(&self) -> Option<&Http2> {
        match &self.sender {
            Sender::Http1(_) => None,
            Sender::Http2(http2) => Some(http2),
        }
    }

    pub fn is_usable(&self) -> bool {
        !self.valve.closed.is_cancelled() && !self.draining.load(Relaxed)
    }

    pub fn has_room(&self) -> bool {
        self.is_usable() && *self.load.borrow() < self.http2().map_or(1, Http2::stream_limit)
    }

    /// It may have more room once the server has stated its stream limit.
    pub fn is_settling(&self) -> bool {
        self.is_usable() && self.http2().is_some_and(|http2| !http2.settled().is_cancelled())
    }

    pub fn drain(&self) {
        self.draining.store(true, Relaxed);
    }

    /// Why a request or a reply on it failed.
    pub fn explain(&self, doing: &str, error: &(dyn StdError + 'static)) -> Error {
        self.valve.cause().unwrap_or_else(|| failure(doing, error))
    }

    /// `request` has an absolute URI.
    pub async fn send(&self, request: &Request<Bytes>) -> Result<Response<Stream>, Unanswered> {
        let unsent = |error: BoxError| {
            self.drain();
            Unanswered { error, repeatable: true }
        };
        let is_read = request.method() == Method::GET;
        match &self.sender {
            Sender::Http2(http2) => match http2.send(request).await.map_err(|error| unsent(error.into()))? {
                Ok(response) => Ok(response.map(Stream::Http2)),
                Err(error) if error.is_reset() => {
                    let repeatable = error.reason() == Some(h2::Reason::REFUSED_STREAM);
                    Err(Unanswered { error: error.into(), repeatable })
                }
                Err(error) => Err(Unanswered { repeatable: is_read, ..unsent(error.into()) }),
            },
            Sender::Http1(sender) => {
                let mut sender = sender.lock().await;
                sender.ready().await.map_err(|error| unsent(error.into()))?;
                let response = sender.send_request(in_origin_form(request)).await;
                let response = response.map_err(|error| Unanswered { repeatable: is_read, ..unsent(error.into()) })?;
                Ok(response.map(Stream::Http1))
            }
        }
    }
}

fn in_origin_form(original: &Request<Bytes>) -> Request<Full<Bytes>> {
    let mut request = original.clone().map(Full::new);
    let uri = original.uri();
    if let Some(host) = uri.authority().and_then(|authority| HeaderValue::from_str(authority.as_str()).ok()) {
        request.headers_mut().entry(header::HOST).or_insert(host);
    }
    *request.uri_mut() = uri.path_and_query().cloned().map(Into::into).unwrap_or_default();
    request
}
