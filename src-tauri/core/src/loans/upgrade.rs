//! Relays the stream of an exec, an attach or a port forward, once the server has upgraded its connection.

use std::sync::Arc;

use hyper::{Request, body::Incoming, header, upgrade::OnUpgrade};
use hyper_util::rt::TokioIo;
use kubetend_client::SocketGuard;
use kubetend_connections::registry::JobStatus;
use tokio::{
    io::{AsyncWriteExt, copy, sink, split},
    sync::OwnedSemaphorePermit,
};
use tokio_util::io::InspectReader;

/// Counts a connection against the loan's limit for as long as a clone of it lives.
pub type ConnectionPermit = Arc<OwnedSemaphorePermit>;

/// The borrower's side of an upgrade.
pub struct Upgrade {
    borrower: OnUpgrade,
    permit: ConnectionPermit,
}

impl Upgrade {
    /// Returns `None` if the request asks for no upgrade.
    pub fn of(request: &mut Request<Incoming>, permit: ConnectionPermit) -> Option<Self> {
        request.headers().contains_key(header::UPGRADE).then(|| Self { borrower: hyper::upgrade::on(request), permit })
    }

    pub async fn relay(self, server: OnUpgrade, _socket_guard: SocketGuard, job_status: Arc<JobStatus>) {
        let Self { borrower, permit: _permit } = self;
        let Ok((borrower, server)) = tokio::try_join!(borrower, server) else { return };
        let (from_borrower, mut to_borrower) = split(TokioIo::new(borrower));
        let (from_server, mut to_server) = split(TokioIo::new(server));
        let mut from_borrower = InspectReader::new(from_borrower, |bytes| job_status.add_sent(bytes.len()));
        let mut from_server = InspectReader::new(from_server, |bytes| job_status.add_received(bytes.len()));
        let upload = async {
            // If the server has closed, its last bytes, which hold the exit code, must still reach the borrower.
            if copy(&mut from_borrower, &mut to_server).await.is_err() {
                copy(&mut from_borrower, &mut sink()).await.ok();
            }
        };
        tokio::select! {
            () = upload => {}
            _ = copy(&mut from_server, &mut to_borrower) => {}
        }
        to_borrower.shutdown().await.ok();
    }
}
