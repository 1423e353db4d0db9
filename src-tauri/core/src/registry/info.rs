//! What the API says about a watcher. Times are milliseconds since the epoch.

use serde::Serialize;

use super::WatchRequest;
use crate::{Error, LoginPrompt};

/// How a watcher's cache relates to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum WatcherState {
    /// The first list is under way.
    Starting,
    /// The cache follows the server.
    Live,
    /// Cut off. The cache is kept, and is stale.
    Retrying,
    /// Needs a person: the login failed, access is forbidden, or there is no such resource.
    Blocked,
    /// It has left the registry. Only its subscribers see this.
    Stopped,
}

/// Why a watcher stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StopReason {
    /// Someone stopped it.
    User,
    /// Its context is gone.
    ContextRemoved,
    /// Nobody was subscribed for the idle period.
    Idle,
    /// Its log ended.
    Finished,
    /// It could not be started; the status holds the error.
    Refused,
    /// The app is exiting.
    Shutdown,
}

/// Whether data is live, and if not, why.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Status {
    /// The state.
    pub state: WatcherState,
    /// Why it is retrying or blocked.
    pub error: Option<Error>,
    /// Set while the cache holds rows that no longer follow the server.
    pub stale_since: Option<i64>,
    /// When it tries again by itself.
    pub next_retry_at: Option<i64>,
    /// The login that it waits for.
    pub login: Option<LoginPrompt>,
    /// How many objects the list under way will bring in all, if the server says.
    pub expected: Option<usize>,
    /// Why it stopped.
    pub stop_reason: Option<StopReason>,
}

impl Status {
    pub(crate) fn new(state: WatcherState) -> Self {
        Self {
            state,
            error: None,
            stale_since: None,
            next_retry_at: None,
            login: None,
            expected: None,
            stop_reason: None,
        }
    }

    pub(crate) fn stopped(reason: StopReason, error: Option<Error>) -> Self {
        Self { stop_reason: Some(reason), error, ..Self::new(WatcherState::Stopped) }
    }
}

/// One entry of the registry.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WatcherInfo {
    /// Stays the same across restarts, and is never reused.
    pub id: String,
    /// What it follows.
    #[serde(flatten)]
    pub request: WatchRequest,
    /// How it is doing.
    #[serde(flatten)]
    pub status: Status,
    /// How many objects, rows or lines it holds.
    pub objects: usize,
    /// The memory that they take.
    pub bytes: usize,
    /// How many subscriptions and views use it.
    pub subscribers: usize,
    /// Their names.
    pub subscriber_names: Vec<String>,
    /// Whether it runs without subscribers.
    pub pinned: bool,
    /// When it was started.
    pub started_at: i64,
    /// When it stops unless someone subscribes.
    pub idle_stop_at: Option<i64>,
    /// How often it has connected again after a failure.
    pub reconnects: u32,
    /// The latest failure, even if it has recovered since.
    pub last_error: Option<Error>,
    /// Events in each two seconds of the last minute, oldest first.
    pub activity: Vec<u32>,
}

/// A watcher that has left the registry.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct WatcherStopped {
    /// The id that it had.
    pub id: String,
    /// What it followed.
    #[serde(flatten)]
    pub request: WatchRequest,
    /// Why it stopped.
    pub reason: StopReason,
}
