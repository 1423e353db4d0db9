//! The current time in milliseconds since the Unix epoch. Every time in the API has this form.

use std::time::Duration;

/// The current time.
pub fn now_ms() -> i64 {
    #[cfg(feature = "test-util")]
    if let Some(now) = paused::now_ms() {
        return now;
    }
    jiff::Timestamp::now().as_millisecond()
}

/// The time at which `wait` will have passed.
pub fn from_now(wait: Duration) -> i64 {
    now_ms().saturating_add(wait.as_millis().try_into().unwrap_or(i64::MAX))
}

#[cfg(feature = "test-util")]
pub use paused::follow_tokio;

#[cfg(feature = "test-util")]
mod paused {
    use std::cell::OnceCell;

    use tokio::time::Instant;

    /// One moment, as the wall clock and tokio's clock give it.
    struct Origin {
        epoch_ms: i64,
        instant: Instant,
    }

    thread_local! {
        static ORIGIN: OnceCell<Origin> = const { OnceCell::new() };
    }

    /// Makes the current time follow tokio's clock on this thread, so that a test can pause and advance it.
    pub fn follow_tokio() {
        let epoch_ms = super::now_ms();
        ORIGIN.with(|origin| {
            origin.get_or_init(|| Origin { epoch_ms, instant: Instant::now() });
        });
    }

    pub fn now_ms() -> Option<i64> {
        ORIGIN.with(|origin| origin.get().map(|origin| origin.epoch_ms + origin.instant.elapsed().as_millis() as i64))
    }
}
