//! One HTTP/2 connection: its stream limit, its pings, and the window that keeps streams fair.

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
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, mpsc, oneshot},
    time::{Instant, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;

use super::socket::{Socket, Valve};
use crate::{
    model::{Error, ErrorCode},
    util::answered,
};

/// A quiet connection is given up after the sum of these two. The first also bounds how long a watch
/// that nginx has broken off passes for open: while another stream is open, it tells only when spoken to.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(15);
/// While a reply is overdue, pings are sent sooner and have less time: every request of the context
/// would otherwise wait on a dead connection. They also make nginx send a head that it holds back.
const OVERDUE: Duration = Duration::from_millis(250);
const OVERDUE_TIMEOUT: Duration = Duration::from_secs(5);
/// Streams that may open before the server has stated its limit.
const EARLY_STREAMS: usize = 2;
const FIRST_WINDOW: usize = 256 << 10;
const WIDEST_WINDOW: usize = 4 << 20;
/// With a round trip, this is about how long a large reply can hold up a small one.
const QUEUE: Duration = Duration::from_millis(50);

pub struct Http2 {
    sender: SendRequest<Bytes>,
    signals: Arc<Signals>,
    flushes: mpsc::UnboundedSender<oneshot::Sender<()>>,
}

#[derive(Default)]
struct Signals {
    /// The first ping is answered, so the server's settings are in.
    settled: CancellationToken,
    overdue: Notify,
    round_trip: Mutex<Option<Duration>>,
}

impl Http2 {
    /// The future drives the connection, and ends with it.
    pub async fn open(socket: Socket) -> Result<(Self, impl Future<Output = ()> + Send + use<>), h2::Error> {
        let valve = socket.valve();
        let (sender, mut connection) = h2::client::Builder::new()
            .enable_push(false)
            .initial_max_send_streams(EARLY_STREAMS)
            .initial_window_size(FIRST_WINDOW as u32)
            // So that no number of unread streams can stall the rest.
            .initial_connection_window_size(1 << 30)
            .max_frame_size(64 << 10)
            // Hundreds of watchers may stop at once, each with events on their way.
            .max_concurrent_reset_streams(1000)
            .reset_stream_duration(PING_TIMEOUT)
            .handshake(socket)
            .await?;
        let (flushes, mut asked) = mpsc::unbounded_channel();
        let signals = Arc::new(Signals::default());
        let this = Self { sender, signals: signals.clone(), flushes };
        let drive = async move {
            let Some(pings) = connection.ping_pong() else { return };
            let mut window = Window { size: FIRST_WINDOW, since: Instant::now(), received: 0 };
            let pump = poll_fn(|cx| {
                // These are answered by being dropped, after the connection has been polled.
                let mut waiting = Vec::new();
                while let Poll::Ready(Some(flush)) = asked.poll_recv(cx) {
                    waiting.push(flush);
                }
                let outcome = Pin::new(&mut connection).poll(cx);
                if let Some(size) = window.outgrown(valve.received(), signals.round_trip())
                    && connection.set_initial_window_size(size as u32).is_ok()
                {
                    window.size = size;
                    cx.waker().wake_by_ref();
                }
                outcome
            });
            tokio::select! {
                outcome = pump => tracing::debug!(clean = outcome.is_ok(), "an HTTP/2 connection ended"),
                Some(silence) = keep_alive(pings, &valve, &signals) => valve.close(Some(silence)),
            }
        };
        Ok((this, drive))
    }

    pub fn stream_limit(&self) -> usize {
        self.sender.current_max_send_streams().max(1)
    }

    pub fn settled(&self) -> &CancellationToken {
        &self.signals.settled
    }

    /// An outer error means that nothing was sent.
    pub async fn send(&self, request: &Request<Bytes>) -> Result<Result<Response<RecvStream>, h2::Error>, h2::Error> {
        let (head, body) = request.clone().into_parts();
        let mut sender = self.sender.clone().ready().await?;
        let (mut response, mut stream) = sender.send_request(Request::from_parts(head, ()), body.is_empty())?;
        if !body.is_empty()
            && let Err(error) = stream.send_data(body, true)
        {
            return Ok(Err(error));
        }
        let mut patience = OVERDUE + 2 * self.signals.round_trip();
        loop {
            match timeout(patience, &mut response).await {
                Ok(outcome) => return Ok(outcome),
                Err(_) => self.signals.overdue.notify_one(),
            }
            patience = (2 * patience).min(OVERDUE_TIMEOUT);
        }
    }

    /// Returns once the resets of the streams dropped so far have been handed to the socket.
    pub async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        if self.flushes.send(done).is_ok() {
            answered(flushed, self.flushes.closed()).await;
        }
    }
}

impl Signals {
    fn round_trip(&self) -> Duration {
        self.round_trip.lock().unwrap_or_default()
    }
}

/// Returns the error if the server goes silent, and `None` if the connection ends otherwise.
async fn keep_alive(mut pings: PingPong, valve: &Valve, signals: &Signals) -> Option<Error> {
    let hurried = || OVERDUE_TIMEOUT.max(10 * signals.round_trip()).min(PING_TIMEOUT);
    let mut patience = PING_TIMEOUT;
    loop {
        let sent = Instant::now();
        let mut pong = pin!(pings.ping(Ping::opaque()));
        // The answer may queue behind a large reply, so any byte counts as a sign of life.
        loop {
            let deadline = valve.heard().max(sent) + patience;
            if deadline <= Instant::now() {
                return Some(Error::new(ErrorCode::Timeout, "the server stopped answering"));
            }
            tokio::select! {
                pong = &mut pong => if pong.is_ok() { break } else { return None },
                () = sleep_until(deadline) => {}
                () = signals.overdue.notified(), if signals.settled.is_cancelled() => patience = hurried(),
            }
        }
        let quickest = signals.round_trip.lock().unwrap_or(Duration::MAX).min(sent.elapsed());
        *signals.round_trip.lock() = Some(quickest);
        signals.settled.cancel();
        patience = loop {
            if valve.heard().elapsed() >= PING_INTERVAL {
                break PING_TIMEOUT;
            }
            tokio::select! {
                () = sleep_until(valve.heard() + PING_INTERVAL) => {}
                () = signals.overdue.notified() => break hurried(),
            }
        };
    }
}

/// How much one stream may have on its way. All of it is ahead of a reply that is asked for later,
/// so it grows only to what the link has been seen to carry in two round trips and a little.
struct Window {
    size: usize,
    since: Instant,
    received: usize,
}

impl Window {
    fn outgrown(&mut self, received: usize, round_trip: Duration) -> Option<usize> {
        if self.since.elapsed() > 2 * round_trip + QUEUE {
            (self.since, self.received) = (Instant::now(), received);
        }
        let carried = received.wrapping_sub(self.received).min(WIDEST_WINDOW);
        (carried > self.size + self.size / 4).then_some(carried)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::time::sleep;

    use super::*;
    use crate::cluster::net::socket::Permit;

    /// A connection to a server that answers pings, and no request, until the token is cancelled.
    async fn connect() -> (Http2, Arc<Valve>, CancellationToken) {
        let ((near, far), silence) = (tokio::io::duplex(1 << 16), CancellationToken::new());
        let silenced = silence.clone();
        tokio::spawn(async move {
            let mut server =
                h2::server::Builder::new().max_concurrent_streams(7).handshake::<_, Bytes>(far).await.unwrap();
            let mut unanswered = Vec::new();
            while let Some(Some(request)) = silenced.run_until_cancelled(server.accept()).await {
                unanswered.push(request);
            }
            std::future::pending::<()>().await;
        });
        let socket = Socket::new(Box::new(near), Permit::take().unwrap());
        let valve = socket.valve();
        let (link, drive) = Http2::open(socket).await.unwrap();
        tokio::spawn(drive);
        link.settled().cancelled().await;
        (link, valve, silence)
    }

    #[tokio::test(start_paused = true)]
    async fn a_quiet_connection_is_pinged_every_5_seconds_and_a_silent_one_closed_after_20() {
        let (link, valve, silence) = connect().await;
        for _ in 0..3601 {
            sleep(Duration::from_secs(1)).await;
            assert!(valve.heard().elapsed().as_secs() <= 5);
        }
        assert_eq!((link.stream_limit(), valve.closed.is_cancelled()), (7, false));
        silence.cancel();
        valve.closed.cancelled().await;
        assert_eq!((valve.heard().elapsed().as_secs(), valve.cause().unwrap().code), (20, ErrorCode::Timeout));
    }

    #[tokio::test(start_paused = true)]
    async fn a_request_finds_a_dead_connection_in_five_seconds_and_waits_on_a_slow_server() {
        let (link, _valve, silence) = connect().await;
        let request = Request::get("https://cluster.invalid/").body(Bytes::new()).unwrap();
        assert!(timeout(Duration::from_secs(600), link.send(&request)).await.is_err());
        silence.cancel();
        let start = Instant::now();
        link.send(&request).await.unwrap().unwrap_err();
        assert_eq!(start.elapsed().as_secs(), 5);
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn a_flush_returns_though_the_connection_ends_at_that_moment() {
        for round in 0..5000 {
            let (near, _far) = tokio::io::duplex(1 << 10);
            let (link, drive) = Http2::open(Socket::new(Box::new(near), Permit::take().unwrap())).await.unwrap();
            let ending = tokio::spawn(async { drop(drive) });
            let mut flushes = Vec::new();
            while !ending.is_finished() && flushes.len() < 100 {
                let mut flush = Box::pin(link.flush());
                flushes.extend((&mut flush).now_or_never().is_none().then_some(flush));
            }
            ending.await.unwrap();
            let waits = |flush| tokio::task::unconstrained(flush).now_or_never().is_none();
            assert!(!flushes.into_iter().any(waits), "in round {round}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn the_window_grows_to_what_the_link_carries_and_no_further() {
        let round_trip = Duration::from_millis(100);
        for (bytes_a_second, least, most) in [(500_000, FIRST_WINDOW, FIRST_WINDOW), (8_000_000, 1_500_000, 2_100_000)]
        {
            let mut window = Window { size: FIRST_WINDOW, since: Instant::now(), received: 0 };
            let mut received = 0;
            for _ in 0..500 {
                sleep(round_trip / 10).await;
                received += (bytes_a_second / 100).min(window.size / 10);
                window.size = window.outgrown(received, round_trip).unwrap_or(window.size);
            }
            assert!((least..=most).contains(&window.size), "{} at {bytes_a_second}", window.size);
        }
    }
}
