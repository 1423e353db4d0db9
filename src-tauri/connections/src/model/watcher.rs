//! The descriptions of running and stopped watchers. All times are in milliseconds since the epoch.

use kubetend_common::{Error, Status, StopReason, WatchRequest};
use serde::Serialize;

/// The state and the statistics of one watcher.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WatcherInfo {
    /// The watcher's id. It stays the same across restarts, and is never reused.
    pub id: String,
    /// What the watcher watches.
    #[serde(flatten)]
    pub request: WatchRequest,
    /// Whether the watcher's data is live, and if not, why.
    #[serde(flatten)]
    pub status: Status,
    /// How many objects or rows the cache holds.
    pub objects: usize,
    /// How many bytes of memory the cached items take.
    pub bytes: usize,
    /// How many subscriptions and views use the watcher.
    pub subscribers: usize,
    /// The names that those subscribers have given.
    pub subscriber_names: Vec<String>,
    /// Whether the watcher keeps running without subscribers.
    pub pinned: bool,
    /// When the watcher was started.
    pub started_at: i64,
    /// When the watcher will stop, unless someone subscribes before then.
    pub idle_stop_at: Option<i64>,
    /// How many times the watcher has reconnected after a failure.
    pub reconnects: u32,
    /// The latest error, even if the watcher has recovered since.
    pub last_error: Option<Error>,
    /// The number of events in each two-second interval of the last minute, oldest first.
    pub activity: Vec<u32>,
}

/// A watcher that has stopped and has been removed from the registry.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct WatcherStopped {
    /// The id that the watcher had.
    pub id: String,
    /// What the watcher was watching.
    #[serde(flatten)]
    pub request: WatchRequest,
    /// Why the watcher stopped.
    pub reason: StopReason,
}
