//! Waits for tokio tasks, and turns their failures into errors.

use crate::{Error, Result};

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
