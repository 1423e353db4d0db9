//! A pool of connections to one server.
//!
//! Invariants:
//! - Over HTTP/2 the pool has one connection, and opens another only while all are at the server's stream limit.
//!   Over HTTP/1.1 it has one for each request in flight. It closes a spare connection after [`IDLE_TIMEOUT`].
//! - Sessions and response bodies own the pool. When the last of them is dropped, the sockets are closed
//!   before that drop returns.
//!
//! hyper-util's pool is not used, because it queues a request at the stream limit, and a watch never frees its stream.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{FutureExt, TryFutureExt, future::BoxFuture};
use http::{HeaderValue, Request, Response, StatusCode, header};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kubeconfig::{Endpoint, Identity};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{
    Body, LinkStats, STALL_TIMEOUT, address_of,
    connection::{Connection, SendError},
    connector::Connector,
    failure, redirect, stalled_error,
};
use crate::single_flight::SingleFlight;

const IDLE_TIMEOUT: Duration = Duration::from_secs(2);
/// A pooled connection may have died unnoticed, so a request that fails on it is retried if that is safe.
const MAX_ATTEMPTS: usize = 3;

/// The HTTP versions that are offered to the server.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocols {
    Any,
    /// Only HTTP/1.1 has upgrades, which exec and port-forward need.
    Http1,
}

/// How long a request waits for its response to begin.
#[derive(Clone, Copy)]
pub enum ResponseTimeout {
    /// The request fails after [`STALL_TIMEOUT`].
    Standard,
    Unlimited,
}

/// A response extension that says how long the server worked before it began to answer.
#[derive(Clone, Copy, Default)]
pub struct ServerTime(pub Duration);

pub struct Pool {
    endpoint: Arc<Endpoint>,
    protocols: Protocols,
    link_stats: Arc<LinkStats>,
    state: Mutex<State>,
    /// A one-time signal, not an abort: it is cancelled once the server has chosen HTTP/2.
    pub http2_negotiated: CancellationToken,
}

#[derive(Default)]
struct State {
    connector: Option<Arc<Connector>>,
    connections: Vec<Arc<Connection>>,
    /// All waiting requests share one dial, unless the server is known to speak only HTTP/1.1.
    shared_dial: SingleFlight<Result<Arc<Connection>>>,
    only_http1: bool,
    /// Once this is set, the pool is closed and every request fails with it.
    close_cause: Option<Error>,
    /// One pool for each other origin that the server has redirected to.
    redirect_pools: Vec<Arc<Pool>>,
}

/// What a request does when no connection has capacity for it.
enum PendingConnection {
    /// The request dials a connection for itself.
    Exclusive(Arc<Connector>),
    /// The request waits for this connection, and then competes for it with the others that waited.
    Shared(BoxFuture<'static, Result<Arc<Connection>>>),
}

/// A guard for one request's slot on a connection.
pub struct Lease {
    pub connection: Arc<Connection>,
    /// Whether the connection was open before this request asked for one.
    reused: bool,
    finished: bool,
    _pool: Arc<Pool>,
}

impl Pool {
    pub fn new(endpoint: Arc<Endpoint>, protocols: Protocols, link_stats: Arc<LinkStats>) -> Arc<Self> {
        let only_http1 = protocols == Protocols::Http1 || !endpoint.is_tls();
        let state = Mutex::new(State { only_http1, ..State::default() });
        Arc::new(Self { endpoint, protocols, link_stats, state, http2_negotiated: CancellationToken::new() })
    }

    pub async fn send(
        self: &Arc<Self>,
        identity: Option<&Identity>,
        mut request: Request<Bytes>,
        response_timeout: ResponseTimeout,
    ) -> Result<Response<Body>> {
        let agent = HeaderValue::from_static(concat!("kubetend/", env!("CARGO_PKG_VERSION")));
        request.headers_mut().entry(header::USER_AGENT).or_insert(agent);
        let response = self.send_following_redirects(identity, request);
        match response_timeout {
            ResponseTimeout::Standard => {
                timeout(STALL_TIMEOUT, response).await.map_err(|_| stalled_error(STALL_TIMEOUT))?
            }
            ResponseTimeout::Unlimited => response.await,
        }
    }

    /// Closes every connection. The next request opens a new one.
    pub fn disconnect(&self, cause: &Error) {
        let mut state = self.state.lock();
        state.shared_dial = SingleFlight::default();
        for connection in state.connections.drain(..) {
            connection.socket.close(Some(cause.clone()));
        }
        for pool in state.redirect_pools.drain(..) {
            pool.close(cause);
        }
    }

    /// Closes every connection, upgraded ones too, and opens no more.
    pub fn close(&self, cause: &Error) {
        self.state.lock().close_cause = Some(cause.clone());
        self.disconnect(cause);
    }

    /// Returns once a reset has been sent for every stream that was dropped before the call.
    pub async fn flush(&self) {
        let connections = self.state.lock().connections.clone();
        for http2 in connections.iter().filter_map(|connection| connection.http2()) {
            http2.flush().await;
        }
    }

    async fn send_following_redirects(
        self: &Arc<Self>,
        identity: Option<&Identity>,
        mut request: Request<Bytes>,
    ) -> Result<Response<Body>> {
        let mut pool = self.clone();
        for _ in 0..=redirect::MAX_REDIRECTS {
            let is_own_origin = Arc::ptr_eq(&pool, self);
            let response = pool.send_with_retries(identity.filter(|_| is_own_origin), &request).await?;
            if !is_own_origin && matches!(response.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
                let origin = pool.endpoint.server.origin().ascii_serialization();
                let advice = "Credentials go only to the kubeconfig's server; if you trust that address, name it there";
                return Err(redirect::error(format!("to {origin}, which wants a login. {advice}")));
            }
            let Some(target) = redirect::follow(&mut request, &response)? else { return Ok(response) };
            // The request has lost its impersonation headers, so the client certificate would act as the real user.
            if !is_own_origin && target.origin() == self.endpoint.server.origin() {
                let origin = pool.endpoint.server.origin().ascii_serialization();
                return Err(redirect::error(format!("to {origin} and back again, which Kubetend does not follow")));
            }
            pool = self.pool_for_origin(target)?;
        }
        Err(redirect::error(format!("more than {} times", redirect::MAX_REDIRECTS)))
    }

    /// The pool for another origin uses the same TLS and proxy settings as this one.
    fn pool_for_origin(self: &Arc<Self>, server: Url) -> Result<Arc<Self>> {
        let mut state = self.state.lock();
        if let Some(cause) = &state.close_cause {
            return Err(cause.clone());
        }
        let has_same_origin = |pool: &&Arc<Self>| pool.endpoint.server.origin() == server.origin();
        if let Some(pool) = state.redirect_pools.iter().chain([self]).find(has_same_origin) {
            return Ok(pool.clone());
        }
        state.redirect_pools.retain(|pool| Arc::strong_count(pool) > 1);
        let endpoint = Endpoint { server, ..(*self.endpoint).clone() };
        let pool = Self::new(Arc::new(endpoint), self.protocols, Arc::default());
        state.redirect_pools.push(pool.clone());
        Ok(pool)
    }

    async fn send_with_retries(
        self: &Arc<Self>,
        identity: Option<&Identity>,
        request: &Request<Bytes>,
    ) -> Result<Response<Body>> {
        let mut attempts = 1;
        loop {
            let lease = self.lease(identity).await?;
            let sent_at = Instant::now();
            match lease.connection.send(request).await {
                Ok(mut response) => {
                    let server_time = self.link_stats.record_response_time(sent_at.elapsed());
                    response.extensions_mut().insert(ServerTime(server_time));
                    let lease = if response.status() == StatusCode::SWITCHING_PROTOCOLS {
                        // hyper has handed the socket over. Its lease is kept, so that the pool can still close it.
                        let socket_closed = lease.connection.socket.closed.clone().cancelled_owned();
                        tokio::spawn(socket_closed.map(|()| drop(lease)));
                        None
                    } else {
                        Some(lease)
                    };
                    return Ok(response.map(|stream| Body::new(stream, lease)));
                }
                Err(SendError { retryable: true, .. }) if lease.reused && attempts < MAX_ATTEMPTS => attempts += 1,
                Err(SendError { error, .. }) => return Err(lease.connection.explain(&self.error_prefix(), &*error)),
            }
        }
    }

    async fn lease(self: &Arc<Self>, identity: Option<&Identity>) -> Result<Lease> {
        let mut reused = true;
        loop {
            let pending = {
                let mut state = self.state.lock();
                let connector = self.connector_for(&mut state, identity)?;
                state.connections.retain(|connection| !connection.is_closed());
                // Wait for a new connection's SETTINGS frame, which may raise its stream limit. Otherwise a watch
                // could go to a second connection, and keep that open for minutes.
                let is_candidate =
                    |connection: &&Arc<Connection>| connection.awaits_settings() || connection.has_capacity();
                match state.connections.iter().find(is_candidate) {
                    Some(connection) if connection.has_capacity() => return Ok(Lease::new(self, connection, reused)),
                    Some(connection) => PendingConnection::Shared(wait_for_settings(connection.clone()).boxed()),
                    None if state.only_http1 => PendingConnection::Exclusive(connector),
                    None => {
                        // The dial gives up its own slot. Each waiter takes one on its next pass.
                        let dial = state.shared_dial.join(|| self.clone().dial(connector).map_ok(Lease::finish));
                        PendingConnection::Shared(dial.boxed())
                    }
                }
            };
            let shared = match pending {
                PendingConnection::Exclusive(connector) => return self.clone().dial(connector).await,
                PendingConnection::Shared(shared) => shared,
            };
            let connection = shared.await?;
            // Another pass would dial for ever, if the server closes each new HTTP/2 connection.
            if connection.is_closed() && connection.http2().is_some() {
                let closed = Error::new(ErrorCode::Unreachable, "the server closed the connection");
                return Err(connection.explain(&self.error_prefix(), &closed));
            }
            reused = false;
        }
    }

    /// A new client certificate needs new connections, so this drains the old ones. Their requests continue.
    fn connector_for(&self, state: &mut State, identity: Option<&Identity>) -> Result<Arc<Connector>> {
        if let Some(cause) = &state.close_cause {
            return Err(cause.clone());
        }
        if let Some(connector) = &state.connector
            && connector.identity.as_ref() == identity
        {
            return Ok(connector.clone());
        }
        let connector = Arc::new(Connector::new(&self.endpoint, identity, self.protocols)?);
        for connection in &state.connections {
            connection.drain();
        }
        state.shared_dial = SingleFlight::default();
        Ok(state.connector.insert(connector).clone())
    }

    async fn dial(self: Arc<Self>, connector: Arc<Connector>) -> Result<Lease> {
        let (connection, driver) =
            Connection::open(&connector).await.map_err(|error| failure(&self.error_prefix(), &*error))?;
        let connection = Arc::new(connection);
        let mut state = self.state.lock();
        if let Some(cause) = &state.close_cause {
            return Err(cause.clone());
        }
        let is_current = state.connector.as_ref().is_some_and(|current| Arc::ptr_eq(current, &connector));
        if !is_current {
            connection.drain();
        }
        state.only_http1 = connection.http2().is_none();
        if !state.only_http1 {
            self.http2_negotiated.cancel();
        }
        state.connections.push(connection.clone());
        let idle_timer = close_when_spare(Arc::downgrade(&self), connection.clone());
        let background = futures_util::future::join(driver, idle_timer);
        tokio::spawn(connection.socket.closed.clone().run_until_cancelled_owned(background));
        Ok(Lease::new(&self, &connection, false))
    }

    fn error_prefix(&self) -> String {
        format!("cannot reach {}", address_of(&self.endpoint.server))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for connection in &self.state.get_mut().connections {
            connection.socket.close(None);
        }
    }
}

/// Waits until the server has stated its stream limit, or the connection has ended.
async fn wait_for_settings(connection: Arc<Connection>) -> Result<Arc<Connection>> {
    if let Some(http2) = connection.http2() {
        connection.socket.closed.run_until_cancelled(http2.settings_received().cancelled()).await;
    }
    Ok(connection)
}

/// Closes a connection that has been idle for [`IDLE_TIMEOUT`], if it is draining or another can replace it.
async fn close_when_spare(pool: Weak<Pool>, connection: Arc<Connection>) {
    let can_replace = |other: &Arc<Connection>| {
        if Arc::ptr_eq(other, &connection) {
            return false;
        }
        if connection.http2().is_some() { other.has_capacity() } else { other.is_usable() }
    };
    let mut in_flight = connection.in_flight.subscribe();
    while in_flight.wait_for(|count| *count == 0).await.is_ok() {
        let was_used = timeout(IDLE_TIMEOUT, in_flight.changed()).await.is_ok();
        if was_used {
            continue;
        }
        let Some(pool) = pool.upgrade() else { return };
        let state = pool.state.lock();
        let is_idle = *connection.in_flight.borrow() == 0;
        if is_idle && (!connection.is_usable() || state.connections.iter().any(can_replace)) {
            connection.socket.close(None);
            return;
        }
    }
}

impl Lease {
    /// The caller must hold the pool's lock, so that two requests cannot both take the last slot.
    fn new(pool: &Arc<Pool>, connection: &Arc<Connection>, reused: bool) -> Self {
        connection.in_flight.send_modify(|count| *count += 1);
        Self { connection: connection.clone(), reused, finished: false, _pool: pool.clone() }
    }

    /// Releases the slot, and leaves the connection open for another request.
    pub fn finish(mut self) -> Arc<Connection> {
        self.finished = true;
        self.connection.clone()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // Closing the socket is the only way to cancel an HTTP/1.1 request.
        if !self.finished && self.connection.http2().is_none() {
            self.connection.socket.close(None);
        }
        self.connection.in_flight.send_modify(|count| *count -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::{
            connector::HttpVersion,
            socket::{Permit, Socket},
        },
        *,
    };

    /// Two connections can open together, because `disconnect` lets a running dial continue beside the next one.
    #[tokio::test]
    async fn of_two_new_connections_the_first_takes_every_request() {
        let endpoint = Endpoint {
            server: "http://127.0.0.1:1".parse().unwrap(),
            ca: None,
            insecure: false,
            tls_server_name: String::new(),
            proxy: None,
            disable_compression: false,
            exec_config: None,
        };
        let pool = Pool::new(Arc::new(endpoint), Protocols::Any, Arc::default());
        pool.connector_for(&mut pool.state.lock(), None).unwrap();
        let mut servers = Vec::new();
        for _ in 0..2 {
            let (client_io, server_io) = tokio::io::duplex(1 << 10);
            let socket = Socket::new(Box::new(client_io), Permit::acquire().unwrap());
            let (connection, driver) = Connection::handshake(socket, HttpVersion::Http2).await.unwrap();
            pool.state.lock().connections.push(Arc::new(connection));
            tokio::spawn(driver);
            servers.push(async { h2::server::handshake(server_io).await.unwrap().accept().await.map(drop) });
        }
        let mut leases = std::pin::pin!(futures_util::future::try_join_all((0..5).map(|_| pool.lease(None))));
        assert!((&mut leases).now_or_never().is_none(), "neither server has stated its limit");
        tokio::spawn(futures_util::future::join_all(servers));
        let _held = leases.await.unwrap();
        let state = pool.state.lock();
        let in_flight: Vec<_> = state.connections.iter().map(|connection| *connection.in_flight.borrow()).collect();
        assert_eq!(in_flight, [5, 0]);
    }
}
