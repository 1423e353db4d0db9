//! One connection to a pod, which carries any number of TCP connections to its ports.
//!
//! The protocol has no flow control, so a client that reads nothing holds up the others on its tunnel
//! once its buffer is full. The tunnel then counts as spent, and new connections get another.

use std::{collections::HashMap, sync::Arc, time::Duration};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::{sync::mpsc, time::timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    spdy::{self, Opener, StreamId},
    wire::{self, CHUNK, Outgoing, lost},
};
use crate::{
    cluster::{Scope, Session, Subprotocols, pod_path},
    model::{Error, Result},
};

const DIALECTS: Subprotocols = Subprotocols { websocket: &["SPDY/3.1+portforward.k8s.io"], spdy: "portforward.k8s.io" };
/// Frames of 32 KiB at most, for each connection.
const BUFFER: usize = 128;
const LONGEST_STALL: Duration = Duration::from_millis(250);
const MAX_COMPLAINT: usize = 1000;

/// It closes when the last of its users lets go.
pub struct Tunnel {
    outgoing: Outgoing,
    opener: Mutex<Opener>,
    shared: Arc<Shared>,
    _reading: DropGuard,
}

#[derive(Default)]
struct Shared {
    inboxes: Mutex<HashMap<StreamId, mpsc::Sender<spdy::Data>>>,
    spent: CancellationToken,
    failure: Mutex<Option<Error>>,
}

/// One TCP connection's way through a tunnel. Dropping it closes that connection in the pod.
pub struct Passage {
    tunnel: Arc<Tunnel>,
    /// For the node's complaints, and for the data.
    streams: [StreamId; 2],
    inbox: tokio::sync::Mutex<Inbox>,
    scope: Scope,
}

struct Inbox {
    frames: mpsc::Receiver<spdy::Data>,
    has_ended: [bool; 2],
}

pub enum Piece {
    Data(Bytes),
    /// The node could not connect, or lost its connection.
    Complaint(String),
    End,
}

impl Tunnel {
    pub async fn open(session: &Session, namespace: &str, pod: &str, scope: &Scope) -> Result<Arc<Self>> {
        let upgraded = session.upgrade(&format!("{}/portforward", pod_path(namespace, pod)), DIALECTS).await?;
        let incoming = wire::open(upgraded, spdy::ping()).await;
        let (outgoing, shared, scope) = (incoming.outgoing.clone(), Arc::<Shared>::default(), scope.child());
        scope.spawn(shared.clone().deliver(spdy::Reader::new(incoming)));
        Ok(Arc::new(Self { outgoing, opener: Mutex::new(Opener::new()), shared, _reading: scope.cancel_on_drop() }))
    }

    pub fn is_spent(&self) -> bool {
        self.shared.spent.is_cancelled()
    }

    /// Takes no more connections. Those that it has go on.
    pub fn retire(&self) {
        self.shared.spent.cancel();
    }

    /// Waits until it takes no more connections, and returns the cause if it has failed.
    pub async fn spent(&self) -> Option<Error> {
        self.shared.spent.cancelled().await;
        self.shared.failure.lock().clone()
    }

    pub async fn connect(self: &Arc<Self>, port: u16, scope: &Scope) -> Result<Passage> {
        let room = self.outgoing.room().await?;
        let ((sender, frames), mut opener) = (mpsc::channel(BUFFER), self.opener.lock());
        let (port, request) = (port.to_string(), opener.opened().to_string());
        let mut open = |kind| opener.open(&[("streamtype", kind), ("port", &port), ("requestid", &request)]);
        let ((complaints, first), (data, second)) = (open("error")?, open("data")?);
        let mut inboxes = self.shared.inboxes.lock();
        if let Some(failure) = self.shared.failure.lock().clone() {
            return Err(failure);
        }
        inboxes.extend([(complaints, sender.clone()), (data, sender)]);
        room.send([first, spdy::end(complaints), second].concat().into());
        let inbox = tokio::sync::Mutex::new(Inbox { frames, has_ended: [false; 2] });
        Ok(Passage { tunnel: self.clone(), streams: [complaints, data], inbox, scope: scope.clone() })
    }
}

impl Shared {
    async fn deliver(self: Arc<Self>, mut reader: spdy::Reader) {
        let failure = loop {
            let frame = match reader.next().await {
                Ok(frame) => frame,
                Err(error) => break error,
            };
            let Some(inbox) = self.inboxes.lock().get(&frame.stream).cloned() else { continue };
            if inbox.capacity() == 0 && timeout(LONGEST_STALL, inbox.reserve()).await.is_err() {
                self.spent.cancel();
            }
            inbox.send(frame).await.ok();
        };
        *self.failure.lock() = Some(failure);
        self.inboxes.lock().clear();
        self.spent.cancel();
    }
}

impl Passage {
    pub fn tunnel(&self) -> &Arc<Tunnel> {
        &self.tunnel
    }

    pub async fn write(&self, bytes: &[u8]) -> Result<()> {
        for chunk in bytes.chunks(CHUNK) {
            self.tunnel.outgoing.send(spdy::data(self.streams[1], chunk)).await?;
        }
        Ok(())
    }

    /// The client will send no more.
    pub async fn end(&self) -> Result<()> {
        self.tunnel.outgoing.send(spdy::end(self.streams[1])).await
    }

    /// `End` comes only once it is known that there is no complaint. Dropping the future loses nothing.
    pub async fn next(&self) -> Result<Piece> {
        let Inbox { frames, has_ended } = &mut *self.inbox.lock().await;
        while *has_ended != [true; 2] {
            let failure = || self.tunnel.shared.failure.lock().clone().unwrap_or_else(lost);
            let spdy::Data { stream, content, is_last } = frames.recv().await.ok_or_else(failure)?;
            let is_data = stream == self.streams[1];
            has_ended[usize::from(is_data)] |= is_last;
            match (content.is_empty(), is_data) {
                (true, _) => {}
                (false, true) => return Ok(Piece::Data(content)),
                (false, false) => {
                    let text = String::from_utf8_lossy(&content[content.len().saturating_sub(MAX_COMPLAINT)..]);
                    return Ok(Piece::Complaint(text.into_owned()));
                }
            }
        }
        Ok(Piece::End)
    }
}

impl Drop for Passage {
    fn drop(&mut self) {
        let mut inboxes = self.tunnel.shared.inboxes.lock();
        for stream in &self.streams {
            inboxes.remove(stream);
        }
        // It must not be left out when the queue is full, or the node would keep the connection.
        let (outgoing, resets) = (self.tunnel.outgoing.clone(), self.streams.map(spdy::reset).concat());
        if !self.scope.is_cancelled() {
            self.scope.spawn(async move { outgoing.send(resets.into()).await.unwrap_or_default() });
        }
    }
}
