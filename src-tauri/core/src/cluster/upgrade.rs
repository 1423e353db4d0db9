//! A connection that leaves HTTP, for an exec, an attachment or a forward.
//!
//! As kubectl does, it tries a WebSocket and then SPDY. The first needs the verb `get`, which many
//! roles lack, and the second does not pass every proxy.
//!
//! Its socket is its own, and is not closed by new credentials: it lives as long as its [`SocketGuard`].

use std::sync::{Arc, atomic::Ordering::Relaxed};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{Request, StatusCode, header};
use hyper_util::rt::TokioIo;

use super::{
    Io, Session,
    net::{Pool, Protocols, failure},
    reply::Reply,
    session::unformed,
};
use crate::model::{Detail, Error, ErrorCode, Result};

const SPDY_PROTOCOL: &str = "x-stream-protocol-version";

/// What may be spoken inside each kind of upgrade, the best first.
#[derive(Clone, Copy)]
pub struct Subprotocols {
    pub websocket: &'static [&'static str],
    pub spdy: &'static str,
}

pub struct Upgraded {
    pub io: Box<dyn Io>,
    pub is_websocket: bool,
    pub socket_guard: SocketGuard,
}

/// Dropping it closes the socket at once, whoever holds that.
pub struct SocketGuard(Arc<Pool>);

impl Drop for SocketGuard {
    fn drop(&mut self) {
        self.0.close(&Error::stopped("the connection was closed"));
    }
}

impl Session {
    pub async fn upgrade(&self, path: &str, subprotocols: Subprotocols) -> Result<Upgraded> {
        let pool = Pool::new(self.access.endpoint.clone(), Protocols::Http1, Arc::default());
        let (session, socket_guard) = (Self { pool: pool.clone(), ..self.clone() }, SocketGuard(pool));
        let mut is_websocket = !self.cluster.prefers_spdy.load(Relaxed);
        let io = match session.switch(path, subprotocols, is_websocket).await {
            Err(first) if matches!(first.detail, Some(Detail::Status(_))) => {
                is_websocket = !is_websocket;
                // SPDY's refusal is the one that kubectl shows, and names the verb that roles usually grant.
                let second = session.switch(path, subprotocols, is_websocket).await;
                second.map_err(|second| if is_websocket { first } else { second })?
            }
            outcome => outcome?,
        };
        self.cluster.prefers_spdy.store(!is_websocket, Relaxed);
        Ok(Upgraded { io, is_websocket, socket_guard })
    }

    async fn switch(&self, path: &str, subprotocols: Subprotocols, is_websocket: bool) -> Result<Box<dyn Io>> {
        let request = if is_websocket {
            Request::get(path)
                .header(header::UPGRADE, "websocket")
                .header(header::SEC_WEBSOCKET_VERSION, "13")
                .header(header::SEC_WEBSOCKET_KEY, BASE64_STANDARD.encode(fastrand::u128(..).to_ne_bytes()))
                .header(header::SEC_WEBSOCKET_PROTOCOL, subprotocols.websocket.join(", "))
        } else {
            Request::post(path).header(header::UPGRADE, "SPDY/3.1").header(SPDY_PROTOCOL, subprotocols.spdy)
        };
        let request = request.header(header::CONNECTION, "Upgrade").body(Bytes::new()).map_err(unformed)?;
        let response = self.exchange(&request, true).await?;
        let status = response.status();
        let refused = || {
            let message = "the server, or a proxy before it, did not upgrade the connection";
            Error::new(ErrorCode::Server, message).with(Detail::Status(status.as_u16()))
        };
        if status != StatusCode::SWITCHING_PROTOCOLS {
            let failure = Reply::new(response, Arc::default()).checked().await.err();
            return Err(failure.map_or_else(refused, |error| self.scrub(error)));
        }
        let chosen = response.headers().get(header::SEC_WEBSOCKET_PROTOCOL);
        let is_understood =
            !is_websocket || subprotocols.websocket.iter().any(|name| chosen.is_some_and(|it| it == name));
        let socket = hyper::upgrade::on(response).await.map_err(|error| failure("the upgrade failed", &error))?;
        if is_understood { Ok(Box::new(TokioIo::new(socket))) } else { Err(refused()) }
    }
}
