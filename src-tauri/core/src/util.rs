//! Small helpers that several modules share.

use std::fmt::Write;

use crate::model::{Error, Result};

/// Milliseconds since the Unix epoch: the form of every time in the API.
#[cfg(not(test))]
pub fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// In unit tests it moves with tokio's clock, which they pause.
#[cfg(test)]
pub fn now_ms() -> i64 {
    use std::time::{Duration, Instant};
    static ORIGIN: std::sync::LazyLock<(i64, Instant)> = std::sync::LazyLock::new(|| {
        let margin = Duration::from_secs(1);
        (jiff::Timestamp::now().as_millisecond() - margin.as_millis() as i64, Instant::now() - margin)
    });
    ORIGIN.0 + (tokio::time::Instant::now().into_std() - ORIGIN.1).as_millis() as i64
}

/// The time that is `wait` from now.
pub fn from_now(wait: std::time::Duration) -> i64 {
    now_ms().saturating_add(wait.as_millis().try_into().unwrap_or(i64::MAX))
}

/// "1 watcher", "4 watchers".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

pub fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// Runs slow work off the async threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|failure| Err(interrupted(&failure)))
}

/// Waits for a loop to drop the request that it was sent, which is its answer, or for its channel to close.
/// A channel that is closing may keep a request for as long as it has a sender.
pub async fn answered(request: tokio::sync::oneshot::Receiver<()>, closed: impl Future<Output = ()>) {
    tokio::select! {
        _ = request => {}
        () = closed => {}
    }
}

/// The error for a task that did not run to its end.
pub fn interrupted(failure: &tokio::task::JoinError) -> Error {
    if failure.is_panic() { Error::internal("working on a request") } else { Error::stopped("the request was stopped") }
}

/// Without duplicates, in the order of first appearance.
pub fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
