//! Accepts a loan's connections, and serves HTTP/1.1 on them.
//!
//! Each request has a connection to itself, so a borrower that reads slowly holds up only that request.

use std::{convert::Infallible, sync::Arc, time::Duration};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;

use super::{proxy::Proxy, upgrade::ConnectionPermit};

/// Further connections wait until one has closed.
const MAX_CONNECTIONS: usize = 500;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than client-go keeps an idle connection, so that we never close one just as it sends a write.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// `accept` fails while the process is out of file descriptors. Without this delay, the loop would spin.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

pub async fn serve(listener: std::net::TcpListener, tls: TlsAcceptor, proxy: Arc<Proxy>) {
    let Ok(listener) = TcpListener::from_std(listener) else { return };
    let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(permit) = permits.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((socket, _)) => proxy.scope.spawn(serve_connection(socket, tls.clone(), proxy.clone(), permit.into())),
            Err(_) => sleep(ACCEPT_RETRY_DELAY).await,
        }
    }
}

async fn serve_connection(socket: TcpStream, tls: TlsAcceptor, proxy: Arc<Proxy>, permit: ConnectionPermit) {
    socket.set_nodelay(true).ok();
    let Ok(Ok(stream)) = timeout(HANDSHAKE_TIMEOUT, tls.accept(socket)).await else { return };
    let service = service_fn(|request| {
        let proxy = proxy.clone();
        let permit = permit.clone();
        async move { Ok::<_, Infallible>(proxy.handle(request, permit).await) }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
    // A borrower may hang up at any time, so an error is not worth reporting.
    builder.serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok();
}
