//! One HTTP/2 connection: its stream limit, its keep-alive pings, and the flow-control window that keeps streams fair.

use std::{
    future::poll_fn,
    pin::{Pin, pin},
    sync::Arc,
    task::Poll,
    time::Duration,
};

use bytes::Bytes;
use h2::{Ping, PingPong, RecvStream, client::SendRequest};
use http::{Request, Response};
use kubetend_common::{Error, ErrorCode, task::answered};
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, mpsc, oneshot},
    time::{Instant, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;

use super::socket::{Socket, SocketHandle};

/// A connection that receives nothing is pinged after this long, and closed after a further [`PING_TIMEOUT`].
///
/// The interval also bounds how long a watch that nginx has reset still looks open: while another stream is open,
/// nginx holds the reset back until it receives something.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(15);
/// A response is overdue after this long plus two round trips. A ping is then sent early, with a shorter timeout,
/// because every request of the context would otherwise wait on a dead connection. The ping also makes nginx send
/// response headers that it is holding back.
const OVERDUE_AFTER: Duration = Duration::from_millis(250);
const OVERDUE_PING_TIMEOUT: Duration = Duration::from_secs(5);
/// How many streams may open before the server has stated its limit.
const INITIAL_STREAM_LIMIT: usize = 2;
const INITIAL_WINDOW: usize = 256 << 10;
const MAX_WINDOW: usize = 4 << 20;
/// A large response can delay a small one by about this long plus a round trip.
const MAX_QUEUE_DELAY: Duration = Duration::from_millis(50);

pub struct Http2 {
    sender: SendRequest<Bytes>,
    ping_state: Arc<PingState>,
    flush_requests: mpsc::UnboundedSender<oneshot::Sender<()>>,
}

/// What requests share with the [`keep_alive`] loop.
#[derive(Default)]
struct PingState {
    /// Cancelled when the first ping is answered, by which time the server's settings have arrived.
    settings_received: CancellationToken,
    response_overdue: Notify,
    min_round_trip: Mutex<Option<Duration>>,
}

impl Http2 {
    /// The returned future drives the connection, and completes when the connection ends.
    pub async fn handshake(socket: Socket) -> Result<(Self, impl Future<Output = ()> + Send + use<>), h2::Error> {
        let handle = socket.handle();
        let (sender, mut connection) = h2::client::Builder::new()
            .enable_push(false)
            .initial_max_send_streams(INITIAL_STREAM_LIMIT)
            .initial_window_size(INITIAL_WINDOW as u32)
            // The connection's window is huge, so that unread streams cannot stall the others.
            .initial_connection_window_size(1 << 30)
            .max_frame_size(64 << 10)
            // Hundreds of watchers may stop at once, each with events still in transit.
            .max_concurrent_reset_streams(1000)
            .reset_stream_duration(PING_TIMEOUT)
            .handshake(socket)
            .await?;
        let (flush_requests, mut flush_receiver) = mpsc::unbounded_channel();
        let ping_state = Arc::new(PingState::default());
        let this = Self { sender, ping_state: ping_state.clone(), flush_requests };
        let driver = async move {
            let Some(pings) = connection.ping_pong() else { return };
            let mut window = StreamWindow::new();
            let poll_connection = poll_fn(|cx| {
                // Dropping a flush request answers it, so these are held until the connection has been polled.
                let mut pending_flushes = Vec::new();
                while let Poll::Ready(Some(flush)) = flush_receiver.poll_recv(cx) {
                    pending_flushes.push(flush);
                }
                let outcome = Pin::new(&mut connection).poll(cx);
                if let Some(size) = window.larger_size(handle.bytes_read(), ping_state.round_trip())
                    && connection.set_initial_window_size(size as u32).is_ok()
                {
                    window.size = size;
                    cx.waker().wake_by_ref();
                }
                outcome
            });
            tokio::select! {
                outcome = poll_connection => tracing::debug!(clean = outcome.is_ok(), "an HTTP/2 connection ended"),
                Some(error) = keep_alive(pings, &handle, &ping_state) => handle.close(Some(error)),
            }
        };
        Ok((this, driver))
    }

    pub fn stream_limit(&self) -> usize {
        self.sender.current_max_send_streams().max(1)
    }

    pub fn settings_received(&self) -> &CancellationToken {
        &self.ping_state.settings_received
    }

    /// The outer error means that nothing was sent. After the inner one, the server may have seen the request.
    pub async fn send(&self, request: &Request<Bytes>) -> Result<Result<Response<RecvStream>, h2::Error>, h2::Error> {
        let (head, body) = request.clone().into_parts();
        let mut sender = self.sender.clone().ready().await?;
        let (mut response, mut stream) = sender.send_request(Request::from_parts(head, ()), body.is_empty())?;
        if !body.is_empty()
            && let Err(error) = stream.send_data(body, true)
        {
            return Ok(Err(error));
        }
        let mut overdue_after = OVERDUE_AFTER + 2 * self.ping_state.round_trip();
        loop {
            match timeout(overdue_after, &mut response).await {
                Ok(outcome) => return Ok(outcome),
                Err(_) => self.ping_state.response_overdue.notify_one(),
            }
            overdue_after = (2 * overdue_after).min(OVERDUE_PING_TIMEOUT);
        }
    }

    /// Returns once the resets of the streams dropped so far have been handed to the socket.
    pub async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        if self.flush_requests.send(done).is_ok() {
            answered(flushed, self.flush_requests.closed()).await;
        }
    }
}

impl PingState {
    fn round_trip(&self) -> Duration {
        self.min_round_trip.lock().unwrap_or_default()
    }

    /// The timeout of a ping while a response is overdue.
    fn overdue_ping_timeout(&self) -> Duration {
        OVERDUE_PING_TIMEOUT.max(10 * self.round_trip()).min(PING_TIMEOUT)
    }
}

/// Pings the server. Returns an error if it stops answering, and `None` if the connection ends for another reason.
async fn keep_alive(mut pings: PingPong, socket: &SocketHandle, state: &PingState) -> Option<Error> {
    let mut ping_timeout = PING_TIMEOUT;
    loop {
        let sent_at = Instant::now();
        let mut pong = pin!(pings.ping(Ping::opaque()));
        // The pong may queue behind a large response, so any byte that arrives extends the deadline.
        loop {
            let deadline = socket.last_read_at().max(sent_at) + ping_timeout;
            if deadline <= Instant::now() {
                return Some(Error::new(ErrorCode::Timeout, "the server stopped answering"));
            }
            tokio::select! {
                pong = &mut pong => if pong.is_ok() { break } else { return None },
                () = sleep_until(deadline) => {}
                () = state.response_overdue.notified(), if state.settings_received.is_cancelled() => {
                    ping_timeout = state.overdue_ping_timeout();
                }
            }
        }
        let min_round_trip = state.min_round_trip.lock().unwrap_or(Duration::MAX).min(sent_at.elapsed());
        *state.min_round_trip.lock() = Some(min_round_trip);
        state.settings_received.cancel();
        ping_timeout = wait_until_ping_is_due(socket, state).await;
    }
}

/// Waits until the connection has been quiet for [`PING_INTERVAL`], or a response is overdue.
/// Returns the timeout for the next ping.
async fn wait_until_ping_is_due(socket: &SocketHandle, state: &PingState) -> Duration {
    while socket.last_read_at().elapsed() < PING_INTERVAL {
        tokio::select! {
            () = sleep_until(socket.last_read_at() + PING_INTERVAL) => {}
            () = state.response_overdue.notified() => return state.overdue_ping_timeout(),
        }
    }
    PING_TIMEOUT
}

/// The flow-control window of each stream: how many bytes it may have in transit.
///
/// All of those bytes are queued ahead of a response that is requested later. So the window grows only to what the
/// link has been seen to carry in one sample, which lasts two round trips plus [`MAX_QUEUE_DELAY`].
struct StreamWindow {
    size: usize,
    sample_started_at: Instant,
    bytes_read_before_sample: usize,
}

impl StreamWindow {
    fn new() -> Self {
        Self { size: INITIAL_WINDOW, sample_started_at: Instant::now(), bytes_read_before_sample: 0 }
    }

    /// Returns a new size if the current sample exceeds the window by more than a quarter.
    fn larger_size(&mut self, bytes_read: usize, round_trip: Duration) -> Option<usize> {
        if self.sample_started_at.elapsed() > 2 * round_trip + MAX_QUEUE_DELAY {
            self.sample_started_at = Instant::now();
            self.bytes_read_before_sample = bytes_read;
        }
        let sampled = bytes_read.wrapping_sub(self.bytes_read_before_sample).min(MAX_WINDOW);
        (sampled > self.size + self.size / 4).then_some(sampled)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::time::sleep;

    use super::*;
    use crate::net::socket::Permit;

    /// Connects to a server that never answers a request, and answers pings until the returned token is cancelled.
    async fn connect() -> (Http2, Arc<SocketHandle>, CancellationToken) {
        let (client_io, server_io) = tokio::io::duplex(1 << 16);
        let stop_pongs = CancellationToken::new();
        let pongs_stopped = stop_pongs.clone();
        tokio::spawn(async move {
            let mut server =
                h2::server::Builder::new().max_concurrent_streams(7).handshake::<_, Bytes>(server_io).await.unwrap();
            let mut unanswered = Vec::new();
            while let Some(Some(request)) = pongs_stopped.run_until_cancelled(server.accept()).await {
                unanswered.push(request);
            }
            std::future::pending::<()>().await;
        });
        let socket = Socket::new(Box::new(client_io), Permit::acquire().unwrap());
        let handle = socket.handle();
        let (http2, driver) = Http2::handshake(socket).await.unwrap();
        tokio::spawn(driver);
        http2.settings_received().cancelled().await;
        (http2, handle, stop_pongs)
    }

    #[tokio::test(start_paused = true)]
    async fn a_quiet_connection_is_pinged_every_5_seconds_and_a_silent_one_closed_after_20() {
        let (http2, handle, stop_pongs) = connect().await;
        for _ in 0..3601 {
            sleep(Duration::from_secs(1)).await;
            assert!(handle.last_read_at().elapsed().as_secs() <= 5);
        }
        assert_eq!(http2.stream_limit(), 7);
        assert!(!handle.closed.is_cancelled());
        stop_pongs.cancel();
        handle.closed.cancelled().await;
        assert_eq!(handle.last_read_at().elapsed().as_secs(), 20);
        assert_eq!(handle.close_cause().unwrap().code, ErrorCode::Timeout);
    }

    #[tokio::test(start_paused = true)]
    async fn a_request_finds_a_dead_connection_in_five_seconds_and_waits_on_a_slow_server() {
        let (http2, _handle, stop_pongs) = connect().await;
        let request = Request::get("https://cluster.invalid/").body(Bytes::new()).unwrap();
        assert!(timeout(Duration::from_secs(600), http2.send(&request)).await.is_err());
        stop_pongs.cancel();
        let start = Instant::now();
        http2.send(&request).await.unwrap().unwrap_err();
        assert_eq!(start.elapsed().as_secs(), 5);
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn a_flush_returns_though_the_connection_ends_at_that_moment() {
        for round in 0..5000 {
            let (client_io, _server_io) = tokio::io::duplex(1 << 10);
            let socket = Socket::new(Box::new(client_io), Permit::acquire().unwrap());
            let (http2, driver) = Http2::handshake(socket).await.unwrap();
            let drop_task = tokio::spawn(async { drop(driver) });
            let mut flushes = Vec::new();
            while !drop_task.is_finished() && flushes.len() < 100 {
                let mut flush = Box::pin(http2.flush());
                if (&mut flush).now_or_never().is_none() {
                    flushes.push(flush);
                }
            }
            drop_task.await.unwrap();
            let is_pending = |flush| tokio::task::unconstrained(flush).now_or_never().is_none();
            assert!(!flushes.into_iter().any(is_pending), "in round {round}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn the_window_grows_to_what_the_link_carries_and_no_further() {
        let round_trip = Duration::from_millis(100);
        for (bytes_per_second, min_size, max_size) in
            [(500_000, INITIAL_WINDOW, INITIAL_WINDOW), (8_000_000, 1_500_000, 2_100_000)]
        {
            let mut window = StreamWindow::new();
            let mut bytes_read = 0;
            for _ in 0..500 {
                sleep(round_trip / 10).await;
                bytes_read += (bytes_per_second / 100).min(window.size / 10);
                window.size = window.larger_size(bytes_read, round_trip).unwrap_or(window.size);
            }
            assert!((min_size..=max_size).contains(&window.size), "{} at {bytes_per_second}", window.size);
        }
    }
}
