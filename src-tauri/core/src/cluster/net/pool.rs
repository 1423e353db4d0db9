//! The connections that the users of one server share.
//!
//! Invariants:
//! - Over HTTP/2 there is one, and another only while those open are at the server's stream limit.
//!   Over HTTP/1.1 there is one for each request under way. A spare one lingers for a moment.
//! - Sessions and replies own the pool. When the last of them is dropped, its sockets are closed
//!   before that drop returns.
//!
//! hyper-util's pool is not used: at the stream limit it queues, and a watch never gives way.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{FutureExt, TryFutureExt, future::BoxFuture};
use http::{HeaderValue, Request, Response, StatusCode, header};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{
    Body, Gauge, SILENCE, address_of, failure,
    link::{Link, Unanswered},
    redirect,
    route::Route,
    stalled,
};
use crate::{
    cluster::flight::Flight,
    kubeconfig::{Endpoint, Identity},
    model::{Error, ErrorCode, Result},
};

const LINGER: Duration = Duration::from_secs(2);
/// A connection may have died unnoticed, so a request that it fails is sent on another.
const TRIES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Protocols {
    Any,
    /// Upgrades, which exec and port-forward need, exist only there.
    Http1,
}

/// Among a response's extensions: how long the server worked before it began to answer.
#[derive(Clone, Copy, Default)]
pub struct ServerTime(pub Duration);

pub struct Pool {
    endpoint: Arc<Endpoint>,
    protocols: Protocols,
    gauge: Arc<Gauge>,
    state: Mutex<State>,
    /// Cancelled once the server has chosen HTTP/2.
    pub multiplexed: CancellationToken,
}

#[derive(Default)]
struct State {
    route: Option<Arc<Route>>,
    links: Vec<Arc<Link>>,
    /// One dial serves all who wait, unless the server is known to speak only HTTP/1.1.
    dial: Flight<Result<Arc<Link>>>,
    only_http1: bool,
    closed: Option<Error>,
    /// For the other origins that the server has redirected to.
    elsewhere: Vec<Arc<Pool>>,
}

/// How a request that finds no room gets some.
enum Opening {
    Own(Arc<Route>),
    /// It tries again afterwards, with all the others who have waited.
    Shared(BoxFuture<'static, Result<Arc<Link>>>),
}

/// One request's place on a connection.
pub struct Lease {
    pub link: Arc<Link>,
    /// Whether the connection was open before this request asked for one.
    reused: bool,
    finished: bool,
    _pool: Arc<Pool>,
}

impl Pool {
    pub fn new(endpoint: Arc<Endpoint>, protocols: Protocols, gauge: Arc<Gauge>) -> Arc<Self> {
        let state = State { only_http1: protocols == Protocols::Http1 || !endpoint.is_tls(), ..State::default() };
        Arc::new(Self { endpoint, protocols, gauge, state: Mutex::new(state), multiplexed: CancellationToken::new() })
    }

    /// With `impatient`, a server that does not begin to answer in time is given up.
    pub async fn send(
        self: &Arc<Self>,
        identity: Option<&Identity>,
        mut request: Request<Bytes>,
        impatient: bool,
    ) -> Result<Response<Body>> {
        let agent = HeaderValue::from_static(concat!("kubetend/", env!("CARGO_PKG_VERSION")));
        request.headers_mut().entry(header::USER_AGENT).or_insert(agent);
        let exchange = self.follow(identity, request);
        if impatient { timeout(SILENCE, exchange).await.map_err(|_| stalled(SILENCE))? } else { exchange.await }
    }

    /// Closes every connection. The next request opens a new one.
    pub fn cut(&self, cause: &Error) {
        let mut state = self.state.lock();
        state.dial = Flight::default();
        for link in state.links.drain(..) {
            link.valve.close(Some(cause.clone()));
        }
        for pool in state.elsewhere.drain(..) {
            pool.close(cause);
        }
    }

    /// Closes every connection, upgraded ones too, and opens no more.
    pub fn close(&self, cause: &Error) {
        self.state.lock().closed = Some(cause.clone());
        self.cut(cause);
    }

    /// Returns once the server has been told of every stream that was dropped before the call.
    pub async fn flush(&self) {
        let links = self.state.lock().links.clone();
        for http2 in links.iter().filter_map(|link| link.http2()) {
            http2.flush().await;
        }
    }

    async fn follow(
        self: &Arc<Self>,
        identity: Option<&Identity>,
        mut request: Request<Bytes>,
    ) -> Result<Response<Body>> {
        let mut pool = self.clone();
        for _ in 0..=redirect::MOST {
            let is_home = Arc::ptr_eq(&pool, self);
            let response = pool.exchange(identity.filter(|_| is_home), &request).await?;
            if !is_home && matches!(response.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
                let origin = pool.endpoint.server.origin().ascii_serialization();
                let advice = "Credentials go only to the kubeconfig's server; if you trust that address, name it there";
                return Err(redirect::refusal(format!("to {origin}, which wants a login. {advice}")));
            }
            match redirect::follow(&mut request, &response)? {
                Some(to) => pool = self.for_origin(to)?,
                None => return Ok(response),
            }
        }
        Err(redirect::refusal(format!("more than {} times", redirect::MOST)))
    }

    /// Another origin is trusted as the server is, and reached by the same proxy.
    fn for_origin(self: &Arc<Self>, server: Url) -> Result<Arc<Self>> {
        let mut state = self.state.lock();
        let serves = |pool: &&Arc<Self>| pool.endpoint.server.origin() == server.origin();
        if let Some(cause) = &state.closed {
            return Err(cause.clone());
        }
        if let Some(pool) = state.elsewhere.iter().chain([self]).find(serves) {
            return Ok(pool.clone());
        }
        state.elsewhere.retain(|pool| Arc::strong_count(pool) > 1);
        let pool = Self::new(Arc::new(Endpoint { server, ..(*self.endpoint).clone() }), self.protocols, Arc::default());
        state.elsewhere.push(pool.clone());
        Ok(pool)
    }

    async fn exchange(
        self: &Arc<Self>,
        identity: Option<&Identity>,
        request: &Request<Bytes>,
    ) -> Result<Response<Body>> {
        let mut tries = 1;
        loop {
            let lease = self.lease(identity).await?;
            let sent = Instant::now();
            match lease.link.send(request).await {
                Ok(mut response) => {
                    response.extensions_mut().insert(ServerTime(self.gauge.answered(sent.elapsed())));
                    let lease = if response.status() == StatusCode::SWITCHING_PROTOCOLS {
                        // The socket has left hyper. It keeps its place, so that it can still be closed.
                        tokio::spawn(lease.link.valve.closed.clone().cancelled_owned().map(|()| drop(lease)));
                        None
                    } else {
                        Some(lease)
                    };
                    return Ok(response.map(|stream| Body::new(stream, lease)));
                }
                Err(Unanswered { repeatable: true, .. }) if lease.reused && tries < TRIES => tries += 1,
                Err(Unanswered { error, .. }) => return Err(lease.link.explain(&self.unreachable(), &*error)),
            }
        }
    }

    async fn lease(self: &Arc<Self>, identity: Option<&Identity>) -> Result<Lease> {
        let mut reused = true;
        loop {
            let opening = {
                let mut state = self.state.lock();
                let route = self.route(&mut state, identity)?;
                state.links.retain(|link| !link.valve.closed.is_cancelled());
                // One that is settling is not passed over, or a watch would keep a second open for minutes.
                match state.links.iter().find(|link| link.is_settling() || link.has_room()) {
                    Some(link) if link.has_room() => return Ok(Lease::new(self, link, reused)),
                    Some(link) => Opening::Shared(settle(link.clone()).boxed()),
                    None if state.only_http1 => Opening::Own(route),
                    None => Opening::Shared(state.dial.join(|| self.clone().dial(route).map_ok(Lease::finish)).boxed()),
                }
            };
            let wait = match opening {
                Opening::Own(route) => return self.clone().dial(route).await,
                Opening::Shared(wait) => wait,
            };
            let link = wait.await?;
            if link.valve.closed.is_cancelled() && link.http2().is_some() {
                return Err(link.explain(
                    &self.unreachable(),
                    &Error::new(ErrorCode::Unreachable, "the server closed the connection"),
                ));
            }
            reused = false;
        }
    }

    /// A new certificate needs new connections. Requests on the old ones go on.
    fn route(&self, state: &mut State, identity: Option<&Identity>) -> Result<Arc<Route>> {
        if let Some(cause) = &state.closed {
            return Err(cause.clone());
        }
        if let Some(route) = state.route.as_ref().filter(|route| route.identity.as_ref() == identity) {
            return Ok(route.clone());
        }
        let route = Arc::new(Route::new(&self.endpoint, identity, self.protocols == Protocols::Any)?);
        for link in &state.links {
            link.drain();
        }
        state.dial = Flight::default();
        Ok(state.route.insert(route).clone())
    }

    async fn dial(self: Arc<Self>, route: Arc<Route>) -> Result<Lease> {
        let (link, drive) = Link::open(&route).await.map_err(|error| failure(&self.unreachable(), &*error))?;
        let link = Arc::new(link);
        let mut state = self.state.lock();
        if let Some(cause) = &state.closed {
            return Err(cause.clone());
        }
        if !state.route.as_ref().is_some_and(|current| Arc::ptr_eq(current, &route)) {
            link.drain();
        }
        state.only_http1 = link.http2().is_none();
        if !state.only_http1 {
            self.multiplexed.cancel();
        }
        state.links.push(link.clone());
        let upkeep = futures_util::future::join(drive, close_when_spare(Arc::downgrade(&self), link.clone()));
        tokio::spawn(link.valve.closed.clone().run_until_cancelled_owned(upkeep));
        Ok(Lease::new(&self, &link, false))
    }

    fn unreachable(&self) -> String {
        format!("cannot reach {}", address_of(&self.endpoint.server))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for link in &self.state.get_mut().links {
            link.valve.close(None);
        }
    }
}

/// Waits until the server has stated its stream limit, or the connection has ended.
async fn settle(link: Arc<Link>) -> Result<Arc<Link>> {
    if let Some(http2) = link.http2() {
        link.valve.closed.run_until_cancelled(http2.settled().cancelled()).await;
    }
    Ok(link)
}

async fn close_when_spare(pool: Weak<Pool>, link: Arc<Link>) {
    let mut load = link.load.subscribe();
    while load.wait_for(|load| *load == 0).await.is_ok() {
        if timeout(LINGER, load.changed()).await.is_ok() {
            continue;
        }
        let Some(pool) = pool.upgrade() else { return };
        let state = pool.state.lock();
        let can_stand_in = |other: &Arc<Link>| {
            !Arc::ptr_eq(other, &link) && if link.http2().is_some() { other.has_room() } else { other.is_usable() }
        };
        if *link.load.borrow() == 0 && (!link.is_usable() || state.links.iter().any(can_stand_in)) {
            return link.valve.close(None);
        }
    }
}

impl Lease {
    /// Made under the pool's lock, so that no two requests take the last place.
    fn new(pool: &Arc<Pool>, link: &Arc<Link>, reused: bool) -> Self {
        link.load.send_modify(|load| *load += 1);
        Self { link: link.clone(), reused, finished: false, _pool: pool.clone() }
    }

    /// Gives the place back with the connection fit for another request.
    pub fn finish(mut self) -> Arc<Link> {
        self.finished = true;
        self.link.clone()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // HTTP/1.1 has no other way to call a request off.
        if !self.finished && self.link.http2().is_none() {
            self.link.valve.close(None);
        }
        self.link.load.send_modify(|load| *load -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::socket::{Permit, Socket},
        *,
    };

    /// A cut lets a dial that is under way go on beside the next.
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
        pool.route(&mut pool.state.lock(), None).unwrap();
        let mut servers = Vec::new();
        for _ in 0..2 {
            let (near, far) = tokio::io::duplex(1 << 10);
            let (link, drive) = Link::over(Socket::new(Box::new(near), Permit::take().unwrap()), true).await.unwrap();
            pool.state.lock().links.push(Arc::new(link));
            tokio::spawn(drive);
            servers.push(async { h2::server::handshake(far).await.unwrap().accept().await.map(drop) });
        }
        let mut leases = std::pin::pin!(futures_util::future::try_join_all((0..5).map(|_| pool.lease(None))));
        assert!((&mut leases).now_or_never().is_none(), "neither server has stated its limit");
        tokio::spawn(futures_util::future::join_all(servers));
        let _held = leases.await.unwrap();
        assert_eq!(pool.state.lock().links.iter().map(|link| *link.load.borrow()).collect::<Vec<_>>(), [5, 0]);
    }
}
