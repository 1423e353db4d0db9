//! A port-forward tunnel: one upgraded connection to a pod, which carries any number of TCP connections to its ports.
//!
//! The protocol has no flow control, so a client that reads nothing blocks the other connections on its tunnel
//! once its buffer is full. The tunnel is then retired, and new connections use a new tunnel.

use std::{collections::HashMap, sync::Arc, time::Duration};

use bytes::Bytes;
use kubetend_client::{Scope, Session, Subprotocols, pod_path};
use kubetend_common::{Error, Result};
use parking_lot::Mutex;
use tokio::{sync::mpsc, time::timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    spdy::{self, DataFrame, StreamId, StreamOpener},
    transport::{self, MAX_CHUNK_BYTES, Outgoing, connection_lost},
};

const SUBPROTOCOLS: Subprotocols =
    Subprotocols { websocket: &["SPDY/3.1+portforward.k8s.io"], spdy: "portforward.k8s.io" };
/// How many frames, of at most 32 KiB each, are buffered for each connection.
const BUFFERED_FRAMES: usize = 128;
/// The tunnel is retired if a connection's buffer stays full for this long.
const STALL_TIMEOUT: Duration = Duration::from_millis(250);
const MAX_NODE_ERROR_BYTES: usize = 1000;

/// The tunnel closes when its last `Arc` is dropped. Each of its connections holds one.
pub struct Tunnel {
    outgoing: Outgoing,
    opener: Mutex<StreamOpener>,
    demultiplexer: Arc<Demultiplexer>,
    _read_task: DropGuard,
}

/// Passes each incoming frame to the connection that owns its stream.
#[derive(Default)]
struct Demultiplexer {
    senders: Mutex<HashMap<StreamId, mpsc::Sender<DataFrame>>>,
    retired: CancellationToken,
    failure: Mutex<Option<Error>>,
}

/// One TCP connection through a tunnel. Dropping it closes that connection in the pod.
pub struct TunnelConnection {
    tunnel: Arc<Tunnel>,
    error_stream: StreamId,
    data_stream: StreamId,
    read_state: tokio::sync::Mutex<ReadState>,
    scope: Scope,
}

struct ReadState {
    frames: mpsc::Receiver<DataFrame>,
    error_stream_ended: bool,
    data_stream_ended: bool,
}

pub enum TunnelEvent {
    Data(Bytes),
    /// The node could not connect to the port, or lost its connection.
    NodeError(String),
    End,
}

impl Tunnel {
    pub async fn open(session: &Session, namespace: &str, pod: &str, scope: &Scope) -> Result<Arc<Self>> {
        let upgraded = session.upgrade(&format!("{}/portforward", pod_path(namespace, pod)), SUBPROTOCOLS).await?;
        let incoming = transport::open(upgraded, spdy::ping()).await;
        let outgoing = incoming.outgoing.clone();
        let demultiplexer = Arc::new(Demultiplexer::default());
        let read_scope = scope.child();
        read_scope.spawn(demultiplexer.clone().run(spdy::Reader::new(incoming)));
        let opener = Mutex::new(StreamOpener::new());
        Ok(Arc::new(Self { outgoing, opener, demultiplexer, _read_task: read_scope.cancel_on_drop() }))
    }

    pub fn is_retired(&self) -> bool {
        self.demultiplexer.retired.is_cancelled()
    }

    /// Marks the tunnel as unfit for new connections. Its existing connections continue.
    pub fn retire(&self) {
        self.demultiplexer.retired.cancel();
    }

    /// Waits until the tunnel is retired, and returns the error if it has failed.
    pub async fn retired(&self) -> Option<Error> {
        self.demultiplexer.retired.cancelled().await;
        self.demultiplexer.failure.lock().clone()
    }

    pub async fn connect(self: &Arc<Self>, port: u16, scope: &Scope) -> Result<TunnelConnection> {
        let permit = self.outgoing.reserve().await?;
        let (sender, frames) = mpsc::channel(BUFFERED_FRAMES);
        // The opener stays locked until its frames are queued, because they must be sent in order.
        let mut opener = self.opener.lock();
        let port = port.to_string();
        let request_id = opener.opened_count().to_string();
        let mut open =
            |stream_type| opener.open(&[("streamtype", stream_type), ("port", &port), ("requestid", &request_id)]);
        let (error_stream, open_error_stream) = open("error")?;
        let (data_stream, open_data_stream) = open("data")?;
        let mut senders = self.demultiplexer.senders.lock();
        if let Some(failure) = self.demultiplexer.failure.lock().clone() {
            return Err(failure);
        }
        senders.extend([(error_stream, sender.clone()), (data_stream, sender)]);
        permit.send([open_error_stream, spdy::end(error_stream), open_data_stream].concat().into());
        let read_state =
            tokio::sync::Mutex::new(ReadState { frames, error_stream_ended: false, data_stream_ended: false });
        Ok(TunnelConnection { tunnel: self.clone(), error_stream, data_stream, read_state, scope: scope.clone() })
    }
}

impl Demultiplexer {
    async fn run(self: Arc<Self>, mut reader: spdy::Reader) {
        let failure = loop {
            let frame = match reader.next().await {
                Ok(frame) => frame,
                Err(error) => break error,
            };
            let Some(sender) = self.senders.lock().get(&frame.stream).cloned() else { continue };
            let is_stalled = sender.capacity() == 0 && timeout(STALL_TIMEOUT, sender.reserve()).await.is_err();
            if is_stalled {
                self.retired.cancel();
            }
            sender.send(frame).await.ok();
        };
        *self.failure.lock() = Some(failure);
        self.senders.lock().clear();
        self.retired.cancel();
    }
}

impl TunnelConnection {
    pub fn tunnel(&self) -> &Arc<Tunnel> {
        &self.tunnel
    }

    pub async fn write(&self, bytes: &[u8]) -> Result<()> {
        for chunk in bytes.chunks(MAX_CHUNK_BYTES) {
            self.tunnel.outgoing.send(spdy::data(self.data_stream, chunk)).await?;
        }
        Ok(())
    }

    /// Tells the pod that the client will send no more data.
    pub async fn shutdown_write(&self) -> Result<()> {
        self.tunnel.outgoing.send(spdy::end(self.data_stream)).await
    }

    /// Returns the next event. `End` comes only after both streams have ended, when no node error can follow.
    /// This method is cancel safe.
    pub async fn next(&self) -> Result<TunnelEvent> {
        let mut state = self.read_state.lock().await;
        while !(state.error_stream_ended && state.data_stream_ended) {
            let failure = || self.tunnel.demultiplexer.failure.lock().clone().unwrap_or_else(connection_lost);
            let DataFrame { stream, content, is_last } = state.frames.recv().await.ok_or_else(failure)?;
            let is_data = stream == self.data_stream;
            if is_data {
                state.data_stream_ended |= is_last;
            } else {
                state.error_stream_ended |= is_last;
            }
            if content.is_empty() {
                continue;
            }
            if is_data {
                return Ok(TunnelEvent::Data(content));
            }
            let tail = &content[content.len().saturating_sub(MAX_NODE_ERROR_BYTES)..];
            return Ok(TunnelEvent::NodeError(String::from_utf8_lossy(tail).into_owned()));
        }
        Ok(TunnelEvent::End)
    }
}

impl Drop for TunnelConnection {
    fn drop(&mut self) {
        let streams = [self.error_stream, self.data_stream];
        let mut senders = self.tunnel.demultiplexer.senders.lock();
        for stream in &streams {
            senders.remove(stream);
        }
        // A task sends the resets, so that a full queue does not discard them.
        // Without them the node would keep the connection.
        let outgoing = self.tunnel.outgoing.clone();
        let resets = streams.map(spdy::reset).concat();
        if !self.scope.is_cancelled() {
            self.scope.spawn(async move { outgoing.send(resets.into()).await.unwrap_or_default() });
        }
    }
}
