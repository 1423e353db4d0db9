//! An upgraded connection as chunks of bytes in each direction, with pings that tell when it has died.
//!
//! Writing has a task of its own, so that a key still goes out while nobody takes what comes in.

use std::{io, pin::Pin, time::Duration};

use bytes::{Bytes, BytesMut};
use futures_util::{Sink, SinkExt, StreamExt, TryStreamExt, future::ready, stream::BoxStream};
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

use crate::{
    cluster::{SocketGuard, Upgraded, failure},
    model::{Error, ErrorCode, Result},
};

/// As kubectl's. They also keep a load balancer from closing an idle connection.
const PING_PERIOD: Duration = Duration::from_secs(5);
const SILENCE: Duration = Duration::from_secs(20);
const QUEUE: usize = 16;
/// The most that goes into one frame or message.
pub const CHUNK: usize = 32 << 10;

type Outlet = Pin<Box<dyn Sink<Bytes, Error = io::Error> + Send>>;

#[derive(Clone)]
pub struct Outgoing(mpsc::Sender<Bytes>);

/// Dropping it closes the socket, and sends no close frame: after one, the server would keep an exec open.
pub struct Incoming {
    chunks: BoxStream<'static, io::Result<Bytes>>,
    pub outgoing: Outgoing,
    _writing: AbortOnDropHandle<io::Result<()>>,
    _socket_guard: SocketGuard,
}

pub fn lost() -> Error {
    Error::new(ErrorCode::Unreachable, "the connection was lost")
}

/// `ping` is what the far end answers. An empty one is a WebSocket's own.
pub async fn open(Upgraded { io, is_websocket, socket_guard }: Upgraded, ping: Bytes) -> Incoming {
    let (outlet, chunks): (Outlet, _) = if is_websocket {
        let socket = WebSocketStream::from_raw_socket(io, Role::Client, None).await;
        let (sink, stream) = socket.sink_map_err(io::Error::other).split();
        let message = |bytes: Bytes| if bytes.is_empty() { Message::Ping(bytes) } else { Message::Binary(bytes) };
        let content = |message| if let Message::Binary(bytes) = message { bytes } else { Bytes::new() };
        let stream = stream.try_take_while(|message| ready(Ok(!message.is_close())));
        (
            Box::pin(sink.with(move |bytes| ready(Ok(message(bytes))))),
            stream.map_ok(content).map_err(io::Error::other).boxed(),
        )
    } else {
        let (sink, stream) = Framed::with_capacity(io, BytesCodec::new(), 4 * CHUNK).split::<Bytes>();
        (Box::pin(sink), stream.map_ok(BytesMut::freeze).boxed())
    };
    let (sender, queue) = mpsc::channel(QUEUE);
    let _writing = AbortOnDropHandle::new(tokio::spawn(write(outlet, queue, ping)));
    Incoming { chunks, outgoing: Outgoing(sender), _writing, _socket_guard: socket_guard }
}

async fn write(mut outlet: Outlet, mut queue: mpsc::Receiver<Bytes>, ping: Bytes) -> io::Result<()> {
    let mut pings = interval_at(Instant::now() + PING_PERIOD, PING_PERIOD);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let bytes = tokio::select! {
            Some(bytes) = queue.recv() => bytes,
            _ = pings.tick() => ping.clone(),
        };
        outlet.feed(bytes).await?;
        if queue.is_empty() {
            outlet.flush().await?;
        }
    }
}

impl Outgoing {
    pub async fn send(&self, bytes: Bytes) -> Result<()> {
        self.0.send(bytes).await.map_err(|_| lost())
    }

    pub async fn room(&self) -> Result<mpsc::Permit<'_, Bytes>> {
        self.0.reserve().await.map_err(|_| lost())
    }

    /// For what may be left out if there is no room.
    pub fn offer(&self, bytes: Bytes) {
        self.0.try_send(bytes).ok();
    }
}

impl Incoming {
    /// The answer to a ping may be an empty chunk. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Bytes> {
        loop {
            match timeout(SILENCE, self.chunks.next()).await {
                Ok(chunk) => return chunk.ok_or_else(lost)?.map_err(|error| failure(&lost().message, &error)),
                // Our pings are stuck behind what the far end has yet to take.
                Err(_) if self.outgoing.0.capacity() == 0 => {}
                Err(_) => {
                    let message = format!("the server did not answer for {} s", SILENCE.as_secs());
                    return Err(Error::new(ErrorCode::Timeout, message));
                }
            }
        }
    }
}
