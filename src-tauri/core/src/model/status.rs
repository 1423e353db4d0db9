//! What the API says about a watcher. Times are milliseconds since the epoch.

use serde::Serialize;

use super::{Error, ErrorCode, LoginPrompt, WatchRequest};

/// How a watcher's cache relates to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum WatcherState {
    /// It is listing, resuming, or waiting for a login. Rows that it had before are stale.
    Starting,
    /// The cache follows the server: a watch is open, or it is polled.
    Live,
    /// Cut off. The cache is kept, and is stale.
    Retrying,
    /// Needs a person: the login failed, access is forbidden, or there is no such resource.
    Blocked,
    /// It has left the registry. Only its subscribers see this.
    Stopped,
}

/// Why a watcher or another connection stopped.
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
    /// Its log, or its work, ended.
    Finished,
    /// It could not be started; the status holds the error.
    Refused,
    /// The app is exiting.
    Shutdown,
    /// Its context now points to another cluster.
    ContextChanged,
    /// It panicked.
    Failed,
    /// Its connection was lost, or the computer slept, and it is of a kind that cannot resume.
    Cut,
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
    /// Set if it is live without a watch: the milliseconds between one list and the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub poll_interval: Option<u64>,
    /// Its context's new id, if it stopped because of a rename.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub renamed_to: Option<String>,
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
            poll_interval: None,
            renamed_to: None,
        }
    }

    pub(crate) fn failed(state: WatcherState, error: Error) -> Self {
        Self { error: Some(error), ..Self::new(state) }
    }

    pub(crate) fn stopped(reason: StopReason, error: Option<Error>) -> Self {
        Self { stop_reason: Some(reason), error, ..Self::new(WatcherState::Stopped) }
    }

    /// Of a view's source that the registry would not start.
    pub(crate) fn not_started(error: Error) -> Self {
        match error.code {
            ErrorCode::UnknownContext => Self::stopped(StopReason::ContextRemoved, None),
            _ => Self::stopped(StopReason::Refused, Some(error)),
        }
    }
}

/// One watcher.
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
