//! A socket that a [`SocketHandle`] can close at once, whichever task owns it and whether or not that task polls it.
//!
//! Cancelling a task is not enough for that, because an upgraded socket outlives the task that opened it.

use std::{
    io,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll, Waker},
};

use kubetend_common::{Error, ErrorCode, ErrorDetail, Result};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

/// Sockets leave this many file descriptors for the window, for logins and for reading the kubeconfig.
const RESERVED_DESCRIPTORS: u64 = 100;

pub trait Io: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

static OPEN_SOCKETS: AtomicU64 = AtomicU64::new(0);

/// Counts one socket against the process's limit on open files, until it is dropped.
pub struct Permit(());

impl Permit {
    pub fn acquire() -> Result<Self> {
        #[cfg(unix)]
        let descriptors = rlimit::Resource::NOFILE.get_soft().unwrap_or(u64::MAX);
        #[cfg(not(unix))]
        let descriptors = u64::MAX;
        let limit = descriptors - RESERVED_DESCRIPTORS.min(descriptors / 2);
        let counted = OPEN_SOCKETS.fetch_update(Relaxed, Relaxed, |open| (open < limit).then_some(open + 1));
        if counted.is_err() {
            let message = format!("{limit} sockets are open, all that the limit on open files allows (ulimit -n)");
            return Err(Error::new(ErrorCode::Unreachable, message).with_detail(ErrorDetail::OutOfSockets));
        }
        Ok(Self(()))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        OPEN_SOCKETS.fetch_sub(1, Relaxed);
    }
}

/// The stream that a connection reads and writes. Dropping it closes the socket.
pub struct Socket(Arc<SocketHandle>);

/// Lets other tasks observe a [`Socket`] and close it.
pub struct SocketHandle {
    state: Mutex<State>,
    /// Cancelled when the socket is closed.
    pub closed: CancellationToken,
}

struct State {
    /// `None` once the socket is closed.
    stream: Option<(Box<dyn Io>, Permit)>,
    /// The wakers of a pending read and a pending write, indexed by [`READ`] and [`WRITE`].
    wakers: [Option<Waker>; 2],
    close_cause: Option<Error>,
    bytes_read: usize,
    last_read_at: Instant,
}

const READ: usize = 0;
const WRITE: usize = 1;

impl Socket {
    pub fn new(stream: Box<dyn Io>, permit: Permit) -> Self {
        let state = State {
            stream: Some((stream, permit)),
            wakers: [None, None],
            close_cause: None,
            bytes_read: 0,
            last_read_at: Instant::now(),
        };
        Self(Arc::new(SocketHandle { state: Mutex::new(state), closed: CancellationToken::new() }))
    }

    pub fn handle(&self) -> Arc<SocketHandle> {
        self.0.clone()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.0.close(None);
    }
}

impl SocketHandle {
    /// Drops the stream. If there is a `cause`, reads and writes fail with it.
    pub fn close(&self, cause: Option<Error>) {
        let wakers = {
            let mut state = self.state.lock();
            if state.stream.take().is_some() && cause.is_some() {
                state.close_cause = cause;
            }
            std::mem::take(&mut state.wakers)
        };
        wakers.into_iter().flatten().for_each(Waker::wake);
        self.closed.cancel();
    }

    pub fn close_cause(&self) -> Option<Error> {
        self.state.lock().close_cause.clone()
    }

    /// The counter wraps around on overflow.
    pub fn bytes_read(&self) -> usize {
        self.state.lock().bytes_read
    }

    pub fn last_read_at(&self) -> Instant {
        self.state.lock().last_read_at
    }
}

impl State {
    fn poll<T>(
        &mut self,
        direction: usize,
        cx: &mut Context<'_>,
        operation: impl FnOnce(Pin<&mut Box<dyn Io>>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let Some((stream, _)) = &mut self.stream else {
            let cause = self.close_cause.clone().unwrap_or_else(|| Error::stopped("the connection was closed"));
            return Poll::Ready(Err(io::Error::new(io::ErrorKind::ConnectionAborted, cause)));
        };
        let outcome = operation(Pin::new(stream), cx);
        if outcome.is_pending() {
            self.wakers[direction] = Some(cx.waker().clone());
        }
        // A server rejects a client certificate only after the handshake. h2 would lose that TLS error, so it is
        // saved here.
        outcome.map_err(|error| {
            let error = super::tls::explain_error(error);
            if error.kind() == io::ErrorKind::InvalidData {
                self.close_cause = Some(super::failure("the server ended the connection", &error));
            }
            error
        })
    }
}

impl AsyncRead for Socket {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let mut state = self.0.state.lock();
        let before = buffer.filled().len();
        let outcome = state.poll(READ, cx, |stream, cx| stream.poll_read(cx, buffer));
        let read = buffer.filled().len() - before;
        if read > 0 {
            state.bytes_read = state.bytes_read.wrapping_add(read);
            state.last_read_at = Instant::now();
        }
        outcome
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.0.state.lock().poll(WRITE, cx, |stream, cx| stream.poll_write(cx, bytes))
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.0.state.lock().poll(WRITE, cx, |stream, cx| stream.poll_flush(cx))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.0.state.lock().poll(WRITE, cx, |stream, cx| stream.poll_shutdown(cx))
    }
}
