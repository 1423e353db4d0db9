//! Small helpers that several modules share.

use std::fmt::Write;

use crate::model::{Error, Result};

/// The current time in milliseconds since the Unix epoch. Every time in the API has this form.
#[cfg(not(test))]
pub fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// In unit tests, the current time follows tokio's clock, so that a test can pause and advance it.
#[cfg(test)]
pub fn now_ms() -> i64 {
    use std::time::{Duration, Instant};

    /// One moment, as the wall clock and the monotonic clock give it.
    struct Origin {
        epoch_ms: i64,
        instant: Instant,
    }
    static ORIGIN: std::sync::LazyLock<Origin> = std::sync::LazyLock::new(|| {
        let margin = Duration::from_secs(1);
        Origin {
            epoch_ms: jiff::Timestamp::now().as_millisecond() - margin.as_millis() as i64,
            instant: Instant::now() - margin,
        }
    });
    ORIGIN.epoch_ms + (tokio::time::Instant::now().into_std() - ORIGIN.instant).as_millis() as i64
}

/// The time at which `wait` will have passed, in milliseconds since the epoch.
pub fn from_now(wait: std::time::Duration) -> i64 {
    now_ms().saturating_add(wait.as_millis().try_into().unwrap_or(i64::MAX))
}

/// Formats a number with a noun in the singular or plural: "1 watcher", "4 watchers".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The SHA-256 digest of `bytes`, in lowercase hex.
pub fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// Runs blocking work on tokio's blocking thread pool. A panic or a cancellation becomes an error.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|failure| Err(interrupted(&failure)))
}

/// Waits until a background loop has handled a request, or until the loop's channel has closed.
///
/// The loop acknowledges a request by dropping the sender of `request`. That alone is not enough to wait for, because a
/// channel that is closing may keep a queued request for as long as the channel has a sender.
pub async fn answered(request: tokio::sync::oneshot::Receiver<()>, closed: impl Future<Output = ()>) {
    tokio::select! {
        _ = request => {}
        () = closed => {}
    }
}

/// The error for a task that panicked or was cancelled.
pub fn interrupted(failure: &tokio::task::JoinError) -> Error {
    if failure.is_panic() { Error::internal("working on a request") } else { Error::stopped("the request was stopped") }
}

/// Removes duplicates, and keeps the strings in the order of their first appearance.
pub fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
