//! A socket that can be closed from outside, at once, whoever holds it and whether or not they poll it.
//!
//! Cancelling a task is not enough for that: an upgraded socket leaves the task that opened it.

use std::{
    io,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll, Waker},
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use crate::model::{Detail, Error, ErrorCode, Result};

/// Descriptors that are left for the window, for logins and for reading the kubeconfig.
const RESERVE: u64 = 100;

pub trait Io: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

static OPEN: AtomicU64 = AtomicU64::new(0);

/// One socket's share of the process's descriptors.
pub struct Permit(());

impl Permit {
    pub fn take() -> Result<Self> {
        #[cfg(unix)]
        let descriptors = rlimit::Resource::NOFILE.get_soft().unwrap_or(u64::MAX);
        #[cfg(not(unix))]
        let descriptors = u64::MAX;
        let most = descriptors - RESERVE.min(descriptors / 2);
        OPEN.fetch_update(Relaxed, Relaxed, |open| (open < most).then_some(open + 1)).map(|_| Self(())).map_err(|_| {
            let message = format!("{most} sockets are open, all that the limit on open files allows (ulimit -n)");
            Error::new(ErrorCode::Unreachable, message).with(Detail::OutOfSockets)
        })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        OPEN.fetch_sub(1, Relaxed);
    }
}

/// The end that is read and written. Dropping it closes the socket.
pub struct Socket(Arc<Valve>);

/// The end that watches and closes.
pub struct Valve {
    state: Mutex<State>,
    pub closed: CancellationToken,
}

struct State {
    stream: Option<(Box<dyn Io>, Permit)>,
    /// Of a read and of a write that are waiting.
    wakers: [Option<Waker>; 2],
    cause: Option<Error>,
    received: usize,
    heard: Instant,
}

const READ: usize = 0;
const WRITE: usize = 1;

impl Socket {
    pub fn new(stream: Box<dyn Io>, permit: Permit) -> Self {
        let state = State {
            stream: Some((stream, permit)),
            wakers: [None, None],
            cause: None,
            received: 0,
            heard: Instant::now(),
        };
        Self(Arc::new(Valve { state: Mutex::new(state), closed: CancellationToken::new() }))
    }

    pub fn valve(&self) -> Arc<Valve> {
        self.0.clone()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.0.close(None);
    }
}

impl Valve {
    /// With a `cause`, that is what the socket's users are told.
    pub fn close(&self, cause: Option<Error>) {
        let wakers = {
            let mut state = self.state.lock();
            if state.stream.take().is_some() && cause.is_some() {
                state.cause = cause;
            }
            std::mem::take(&mut state.wakers)
        };
        wakers.into_iter().flatten().for_each(Waker::wake);
        self.closed.cancel();
    }

    pub fn cause(&self) -> Option<Error> {
        self.state.lock().cause.clone()
    }

    /// How many bytes have been read. It wraps around.
    pub fn received(&self) -> usize {
        self.state.lock().received
    }

    /// When something was last read.
    pub fn heard(&self) -> Instant {
        self.state.lock().heard
    }
}

impl State {
    fn poll<T>(
        &mut self,
        side: usize,
        cx: &mut Context<'_>,
        work: impl FnOnce(Pin<&mut Box<dyn Io>>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let Some((stream, _)) = &mut self.stream else {
            let cause = self.cause.clone().unwrap_or_else(|| Error::stopped("the connection was closed"));
            return Poll::Ready(Err(io::Error::new(io::ErrorKind::ConnectionAborted, cause)));
        };
        let outcome = work(Pin::new(stream), cx);
        if outcome.is_pending() {
            self.wakers[side] = Some(cx.waker().clone());
        }
        // A server judges a client's certificate only after the handshake, and h2 would lose its verdict.
        outcome.map_err(|error| {
            let error = super::tls::in_words(error);
            if error.kind() == io::ErrorKind::InvalidData {
                self.cause = Some(super::failure("the server ended the connection", &error));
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
        if let read @ 1.. = buffer.filled().len() - before {
            (state.received, state.heard) = (state.received.wrapping_add(read), Instant::now());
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
