//! Relays one local connection to a pod. A failure ends only that connection, not the forward.
//!
//! If a pod refuses the connection just as the forward switches to another pod, the connection is retried there.
//! That is safe because nothing has been delivered.

use std::{sync::Arc, time::Duration};

use bytes::BytesMut;
use kubetend_client::Scope;
use kubetend_common::{Error, ErrorCode, Result};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpStream,
        tcp::{ReadHalf, WriteHalf},
    },
};

use super::{ForwardJob, router::RouterHandle};
use crate::{
    registry::JobStatus,
    streams::{TunnelConnection, TunnelEvent},
};

const BUFFER_BYTES: usize = 128 << 10;
/// How long a refused connection waits for the forward to switch pods. A pod is told to stop at about the time
/// that the watch reports it.
const POD_CHANGE_TIMEOUT: Duration = Duration::from_millis(300);
const MAX_ATTEMPTS: usize = 3;
/// A node that cannot connect reports either that the port is closed or that the pod's network is gone.
const PORT_CLOSED_MESSAGE: &str = "connection refused";
const POD_GONE_MESSAGES: [&str; 3] = ["failed to find sandbox", "namespace for sandbox", "is not running"];

/// Decrements the forward's count of connections when dropped.
struct ConnectionCountGuard(Arc<ForwardJob>);

impl Drop for ConnectionCountGuard {
    fn drop(&mut self) {
        self.0.info.lock().connections -= 1;
    }
}

pub async fn serve(mut socket: TcpStream, forward: Arc<ForwardJob>, router: RouterHandle, scope: Scope) {
    forward.info.lock().connections += 1;
    let _count_guard = ConnectionCountGuard(forward.clone());
    socket.set_nodelay(true).ok();
    let failure = relay(&mut socket, &forward, router, &scope).await.err().map(|error| error.message);
    if failure.is_some() {
        // Close with a TCP reset, so that the client does not take a partial response for a complete one.
        socket.set_zero_linger().ok();
    }
    let previous_failure = std::mem::replace(&mut forward.info.lock().last_failure, failure.clone());
    if previous_failure != failure {
        forward.job_status.notify_changed();
    }
}

async fn relay(socket: &mut TcpStream, forward: &ForwardJob, mut router: RouterHandle, scope: &Scope) -> Result<()> {
    let (mut client_reader, mut client_writer) = socket.split();
    let job_status = &*forward.job_status;
    // A retry replays everything that the client has sent. This becomes `None` once that exceeds `BUFFER_BYTES`.
    let mut replay = Some(Vec::new());
    let mut attempts = 1;
    loop {
        let route = router.route().await?;
        let connection = route.tunnel.connect(route.backend.port, scope).await?;
        let node_error = tokio::select! {
            outcome = download(&connection, &mut client_writer, job_status) => outcome?,
            () = upload(&connection, &mut client_reader, &mut replay, job_status) => None,
        };
        let Some(node_error) = node_error else { return Ok(()) };
        let is_pod_gone = POD_GONE_MESSAGES.iter().any(|message| node_error.contains(message));
        let is_refused = node_error.to_lowercase().contains(PORT_CLOSED_MESSAGE);
        if is_pod_gone {
            connection.tunnel().retire();
        }
        let can_replay = (is_pod_gone || is_refused) && replay.is_some();
        let may_retry = can_replay && attempts < MAX_ATTEMPTS && !forward.target.is_pod();
        if !may_retry || !router.switches_away_from(&route.backend, POD_CHANGE_TIMEOUT).await {
            let refusal = || format!("nothing listens on port {} of {}", route.backend.port, route.backend.pod);
            return Err(Error::new(ErrorCode::Unreachable, if is_refused { refusal() } else { node_error }));
        }
        attempts += 1;
    }
}

/// Copies from the pod to the client. Returns the node's error message, if that came before any data.
async fn download(
    connection: &TunnelConnection,
    client: &mut WriteHalf<'_>,
    job_status: &JobStatus,
) -> Result<Option<String>> {
    let mut has_data = false;
    loop {
        match connection.next().await? {
            TunnelEvent::Data(bytes) => {
                has_data = true;
                job_status.add_received(bytes.len());
                if client.write_all(&bytes).await.is_err() {
                    return Ok(None);
                }
            }
            TunnelEvent::NodeError(text) if !has_data => return Ok(Some(text)),
            // A server may close with a reset after its response, so an error that follows data is not a failure.
            TunnelEvent::NodeError(_) | TunnelEvent::End => return Ok(None),
        }
    }
}

/// Copies from the client to the pod. It returns only if the client is gone, and leaves other failures to `download`.
async fn upload(
    connection: &TunnelConnection,
    client: &mut ReadHalf<'_>,
    replay: &mut Option<Vec<u8>>,
    job_status: &JobStatus,
) {
    let mut outcome = connection.write(replay.as_deref().unwrap_or_default()).await;
    let mut buffer = BytesMut::with_capacity(BUFFER_BYTES);
    while outcome.is_ok() {
        buffer.clear();
        match client.read_buf(&mut buffer).await {
            Ok(0) => break,
            Ok(length) => job_status.add_sent(length),
            Err(_) => return,
        }
        replay.take_if(|replay| replay.len() + buffer.len() > BUFFER_BYTES);
        if let Some(replay) = replay {
            replay.extend_from_slice(&buffer);
        }
        outcome = connection.write(&buffer).await;
    }
    connection.shutdown_write().await.ok();
    std::future::pending().await
}
