//! Sends and receives chunks of bytes over an upgraded connection, and pings the server to detect a dead one.
//!
//! Writing runs in its own task, so a keystroke is still sent while the caller is not reading.

use std::{io, pin::Pin, time::Duration};

use bytes::{Bytes, BytesMut};
use futures_util::{Sink, SinkExt, StreamExt, TryStreamExt, future::ready, stream::BoxStream};
use kubetend_client::{SocketGuard, Upgraded, failure};
use kubetend_common::{Error, ErrorCode, Result};
use tokio::{
    sync::mpsc,
    time::{Instant, MissedTickBehavior, interval_at, timeout},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, protocol::Role},
};
use tokio_util::{
    codec::{BytesCodec, Framed},
    task::AbortOnDropHandle,
};

/// This is kubectl's ping period. The pings also keep a load balancer from closing an idle connection.
const PING_PERIOD: Duration = Duration::from_secs(5);
const READ_TIMEOUT: Duration = Duration::from_secs(20);
const WRITE_QUEUE_CAPACITY: usize = 16;
/// The largest payload that is sent in one SPDY frame or WebSocket message.
pub const MAX_CHUNK_BYTES: usize = 32 << 10;

type ChunkSink = Pin<Box<dyn Sink<Bytes, Error = io::Error> + Send>>;
type ChunkStream = BoxStream<'static, io::Result<Bytes>>;

/// The sending half of a connection. It queues chunks for the write task.
#[derive(Clone)]
pub struct Outgoing(mpsc::Sender<Bytes>);

/// The receiving half of a connection, which owns the socket.
///
/// Dropping it closes the socket without a WebSocket close frame.
/// After such a frame, the server would keep an exec open.
pub struct Incoming {
    chunks: ChunkStream,
    pub outgoing: Outgoing,
    _write_task: AbortOnDropHandle<io::Result<()>>,
    _socket_guard: SocketGuard,
}

pub fn connection_lost() -> Error {
    Error::new(ErrorCode::Unreachable, "the connection was lost")
}

/// Starts the write task, which sends `ping` periodically. An empty `ping` is sent as a WebSocket ping frame.
pub async fn open(Upgraded { io, is_websocket, socket_guard }: Upgraded, ping: Bytes) -> Incoming {
    let (sink, chunks): (ChunkSink, ChunkStream) = if is_websocket {
        let socket = WebSocketStream::from_raw_socket(io, Role::Client, None).await;
        let (sink, stream) = socket.sink_map_err(io::Error::other).split();
        let sink = sink.with(|bytes| ready(Ok(to_message(bytes))));
        let until_close = stream.try_take_while(|message| ready(Ok(!message.is_close())));
        let chunks = until_close.map_ok(binary_payload).map_err(io::Error::other);
        (Box::pin(sink), chunks.boxed())
    } else {
        let (sink, stream) = Framed::with_capacity(io, BytesCodec::new(), 4 * MAX_CHUNK_BYTES).split::<Bytes>();
        (Box::pin(sink), stream.map_ok(BytesMut::freeze).boxed())
    };
    let (sender, queue) = mpsc::channel(WRITE_QUEUE_CAPACITY);
    let _write_task = AbortOnDropHandle::new(tokio::spawn(write_loop(sink, queue, ping)));
    Incoming { chunks, outgoing: Outgoing(sender), _write_task, _socket_guard: socket_guard }
}

fn to_message(bytes: Bytes) -> Message {
    if bytes.is_empty() { Message::Ping(bytes) } else { Message::Binary(bytes) }
}

/// Returns an empty chunk for a message that is not binary, such as a pong.
fn binary_payload(message: Message) -> Bytes {
    if let Message::Binary(bytes) = message { bytes } else { Bytes::new() }
}

async fn write_loop(mut sink: ChunkSink, mut queue: mpsc::Receiver<Bytes>, ping: Bytes) -> io::Result<()> {
    let mut pings = interval_at(Instant::now() + PING_PERIOD, PING_PERIOD);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let bytes = tokio::select! {
            Some(bytes) = queue.recv() => bytes,
            _ = pings.tick() => ping.clone(),
        };
        sink.feed(bytes).await?;
        if queue.is_empty() {
            sink.flush().await?;
        }
    }
}

impl Outgoing {
    pub async fn send(&self, bytes: Bytes) -> Result<()> {
        self.0.send(bytes).await.map_err(|_| connection_lost())
    }

    /// Waits for a free slot in the queue, so that the caller can then send without awaiting.
    pub async fn reserve(&self) -> Result<mpsc::Permit<'_, Bytes>> {
        self.0.reserve().await.map_err(|_| connection_lost())
    }

    /// Queues the chunk, or discards it if the queue is full.
    pub fn send_or_discard(&self, bytes: Bytes) {
        self.0.try_send(bytes).ok();
    }
}

impl Incoming {
    /// Returns the next chunk, which may be empty if it is the reply to a ping. This method is cancel safe.
    pub async fn next(&mut self) -> Result<Bytes> {
        loop {
            match timeout(READ_TIMEOUT, self.chunks.next()).await {
                Ok(Some(chunk)) => return chunk.map_err(|error| failure(&connection_lost().message, &error)),
                Ok(None) => return Err(connection_lost()),
                // The write queue is full, so the pings are stuck behind data that the server has not read yet.
                Err(_) if self.outgoing.0.capacity() == 0 => {}
                Err(_) => {
                    let message = format!("the server did not answer for {} s", READ_TIMEOUT.as_secs());
                    return Err(Error::new(ErrorCode::Timeout, message));
                }
            }
        }
    }
}
