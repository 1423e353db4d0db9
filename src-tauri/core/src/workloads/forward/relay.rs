//! One local connection, carried to a pod. Whatever befalls it ends it alone.
//!
//! If a pod refuses it just as the forward turns to another, it goes there: nothing has been delivered.

use std::{sync::Arc, time::Duration};

use bytes::BytesMut;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpStream,
        tcp::{ReadHalf, WriteHalf},
    },
};

use super::{Forward, keeper::Door};
use crate::{
    cluster::Scope,
    model::{Error, ErrorCode, Result},
    registry::JobStatus,
    streams::{Passage, Piece},
};

const READ: usize = 128 << 10;
/// A pod is told to stop at about the time at which we hear of it.
const NEWS_OF_A_STOP: Duration = Duration::from_millis(300);
const TRIES: usize = 3;
/// What nodes say if they could not connect: the port is closed, or the pod's network is gone.
const CLOSED_PORT: &str = "connection refused";
const LOST_POD: [&str; 3] = ["failed to find sandbox", "namespace for sandbox", "is not running"];

struct Counted(Arc<Forward>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.info.lock().connections -= 1;
    }
}

pub async fn serve(mut socket: TcpStream, forward: Arc<Forward>, door: Door, scope: Scope) {
    forward.info.lock().connections += 1;
    let _counted = Counted(forward.clone());
    socket.set_nodelay(true).ok();
    let failure = carry(&mut socket, &forward, door, &scope).await.err().map(|error| error.message);
    if failure.is_some() {
        // A reset, so that half an answer is not taken for a whole one.
        socket.set_zero_linger().ok();
    }
    if std::mem::replace(&mut forward.info.lock().last_failure, failure.clone()) != failure {
        forward.job_status.touch();
    }
}

async fn carry(socket: &mut TcpStream, forward: &Forward, mut door: Door, scope: &Scope) -> Result<()> {
    let ((mut reading, mut writing), job_status) = (socket.split(), &*forward.job_status);
    // All that the client has sent, for as long as that is little.
    let mut sent = Some(Vec::new());
    let mut tries = 1;
    loop {
        let route = door.route().await?;
        let passage = route.tunnel.connect(route.backend.port, scope).await?;
        let complaint = tokio::select! {
            outcome = download(&passage, &mut writing, job_status) => outcome?,
            () = upload(&passage, &mut reading, &mut sent, job_status) => None,
        };
        let Some(complaint) = complaint else { return Ok(()) };
        let is_lost = LOST_POD.iter().any(|words| complaint.contains(words));
        let is_refused = complaint.to_lowercase().contains(CLOSED_PORT);
        if is_lost {
            passage.tunnel().retire();
        }
        let may_repeat = (is_lost || is_refused) && sent.is_some() && tries < TRIES && !forward.target.is_pod();
        if !may_repeat || !door.leaves(&route.backend, NEWS_OF_A_STOP).await {
            let refusal = || format!("nothing listens on port {} of {}", route.backend.port, route.backend.pod);
            return Err(Error::new(ErrorCode::Unreachable, if is_refused { refusal() } else { complaint }));
        }
        tries += 1;
    }
}

/// Returns the node's complaint, if that came before any data.
async fn download(passage: &Passage, client: &mut WriteHalf<'_>, job_status: &JobStatus) -> Result<Option<String>> {
    let mut has_begun = false;
    loop {
        match passage.next().await? {
            Piece::Data(bytes) => {
                has_begun = true;
                job_status.received(bytes.len());
                if client.write_all(&bytes).await.is_err() {
                    return Ok(None);
                }
            }
            Piece::Complaint(text) if !has_begun => return Ok(Some(text)),
            // A server that closes with a reset after its answer has done nothing wrong.
            Piece::Complaint(_) | Piece::End => return Ok(None),
        }
    }
}

/// Returns only if the client is gone. What else goes wrong, the other direction finds out.
async fn upload(passage: &Passage, client: &mut ReadHalf<'_>, sent: &mut Option<Vec<u8>>, job_status: &JobStatus) {
    let mut outcome = passage.write(sent.as_deref().unwrap_or_default()).await;
    let mut buffer = BytesMut::with_capacity(READ);
    while outcome.is_ok() {
        buffer.clear();
        match client.read_buf(&mut buffer).await {
            Ok(0) => break,
            Ok(length) => job_status.sent(length),
            Err(_) => return,
        }
        sent.take_if(|sent| sent.len() + buffer.len() > READ);
        if let Some(sent) = sent {
            sent.extend_from_slice(&buffer);
        }
        outcome = passage.write(&buffer).await;
    }
    passage.end().await.ok();
    std::future::pending().await
}
