//! Upgrades an HTTP connection for an exec, an attach or a port forward.
//!
//! Like kubectl, it tries a WebSocket and then SPDY. A WebSocket needs the verb `get`, which many roles lack, and
//! SPDY does not pass every proxy.
//!
//! Each upgrade has its own socket, which new credentials do not close. It lives as long as its [`SocketGuard`].

use std::sync::{Arc, atomic::Ordering::Relaxed};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{Request, StatusCode, header};
use hyper_util::rt::TokioIo;
use kubetend_common::{Error, ErrorCode, ErrorDetail, Result};

use super::{
    Io, Session,
    net::{Pool, Protocols, ResponseTimeout, failure},
    reply::Reply,
    session::invalid_request,
};

const SPDY_PROTOCOL_HEADER: &str = "x-stream-protocol-version";

/// The subprotocols to offer for each kind of upgrade, in order of preference.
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

/// Dropping this closes the socket at once, whichever task owns the socket.
pub struct SocketGuard(Arc<Pool>);

impl Drop for SocketGuard {
    fn drop(&mut self) {
        self.0.close(&Error::stopped("the connection was closed"));
    }
}

impl Session {
    pub(super) fn on_own_socket(&self) -> (Self, SocketGuard) {
        let pool = Pool::new(self.access.endpoint.clone(), Protocols::Http1, Arc::default());
        (Self { pool: pool.clone(), ..self.clone() }, SocketGuard(pool))
    }

    pub async fn upgrade(&self, path: &str, subprotocols: Subprotocols) -> Result<Upgraded> {
        let (session, socket_guard) = self.on_own_socket();
        let mut is_websocket = !self.cluster.prefers_spdy.load(Relaxed);
        let io = match session.try_upgrade(path, subprotocols, is_websocket).await {
            Err(first_error) if matches!(first_error.detail, Some(ErrorDetail::HttpStatus(_))) => {
                is_websocket = !is_websocket;
                // If both fail, SPDY's error is returned. kubectl shows that one, and it names the verb that roles
                // usually grant.
                let second = session.try_upgrade(path, subprotocols, is_websocket).await;
                second.map_err(|second_error| if is_websocket { first_error } else { second_error })?
            }
            outcome => outcome?,
        };
        self.cluster.prefers_spdy.store(!is_websocket, Relaxed);
        Ok(Upgraded { io, is_websocket, socket_guard })
    }

    async fn try_upgrade(&self, path: &str, subprotocols: Subprotocols, is_websocket: bool) -> Result<Box<dyn Io>> {
        let request = if is_websocket {
            Request::get(path)
                .header(header::UPGRADE, "websocket")
                .header(header::SEC_WEBSOCKET_VERSION, "13")
                .header(header::SEC_WEBSOCKET_KEY, BASE64_STANDARD.encode(fastrand::u128(..).to_ne_bytes()))
                .header(header::SEC_WEBSOCKET_PROTOCOL, subprotocols.websocket.join(", "))
        } else {
            Request::post(path).header(header::UPGRADE, "SPDY/3.1").header(SPDY_PROTOCOL_HEADER, subprotocols.spdy)
        };
        let request = request.header(header::CONNECTION, "Upgrade").body(Bytes::new()).map_err(invalid_request)?;
        let response = self.send(&request, ResponseTimeout::Standard).await?;
        let status = response.status();
        let not_upgraded = || {
            let message = "the server, or a proxy before it, did not upgrade the connection";
            Error::new(ErrorCode::Server, message).with_detail(ErrorDetail::HttpStatus(status.as_u16()))
        };
        if status != StatusCode::SWITCHING_PROTOCOLS {
            let status_error = Reply::new(response, Arc::default()).error_for_status().await.err();
            return Err(status_error.map_or_else(not_upgraded, |error| self.scrub(error)));
        }
        let chosen = response.headers().get(header::SEC_WEBSOCKET_PROTOCOL);
        let is_supported =
            !is_websocket || subprotocols.websocket.iter().any(|name| chosen.is_some_and(|chosen| chosen == name));
        let socket = hyper::upgrade::on(response).await.map_err(|error| failure("the upgrade failed", &error))?;
        if is_supported { Ok(Box::new(TokioIo::new(socket))) } else { Err(not_upgraded()) }
    }
}
