//! The status of a watcher, as the API reports it. All times are in milliseconds since the epoch.

use serde::Serialize;

use super::{Error, ErrorCode, LoginPrompt, WatchRequest};

/// Whether a watcher's cache is in sync with the server. Other kinds of connection report the same states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum WatcherState {
    /// The watcher is listing, resuming, or waiting for a login. Any rows from before are stale.
    Starting,
    /// The cache is in sync with the server, through an open watch or through polling.
    Live,
    /// The watcher has lost contact with the server and will try again. Its cache is kept, but is stale.
    Retrying,
    /// The user has to act: the login failed, access is forbidden, or the resource does not exist.
    Blocked,
    /// The watcher has been removed from the registry. Only its subscribers see this state.
    Stopped,
}

/// Why a watcher or another connection stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StopReason {
    /// The user or the host stopped it with a command.
    User,
    /// Its context no longer exists.
    ContextRemoved,
    /// It had no subscriber for the whole idle period.
    Idle,
    /// Its log or its work came to an end.
    Finished,
    /// It could not be started. The status holds the error.
    Refused,
    /// The app is exiting.
    Shutdown,
    /// Its context now points to another cluster.
    ContextChanged,
    /// It panicked.
    Failed,
    /// Its connection was lost or the computer slept, and this kind of connection cannot resume.
    Cut,
}

/// Whether a watcher or another connection is live, and if not, why.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Status {
    /// The current state.
    pub state: WatcherState,
    /// Why the connection is retrying or blocked, or the error that stopped it.
    pub error: Option<Error>,
    /// When the cache fell out of sync with the server. It is set only while the cache holds stale rows.
    pub stale_since: Option<i64>,
    /// When the connection will next retry on its own.
    pub next_retry_at: Option<i64>,
    /// The login that the connection is waiting for.
    pub login: Option<LoginPrompt>,
    /// The total number of objects that the list in progress will return, if the server reports it.
    pub expected: Option<usize>,
    /// Why the connection stopped.
    pub stop_reason: Option<StopReason>,
    /// The milliseconds between one list and the next. It is set only if the watcher polls instead of watching.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub poll_interval: Option<u64>,
    /// The context's new id, if the connection stopped because its context was renamed.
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

    /// Returns the status of a view's source whose watcher the registry refused to start.
    pub(crate) fn not_started(error: Error) -> Self {
        match error.code {
            ErrorCode::UnknownContext => Self::stopped(StopReason::ContextRemoved, None),
            _ => Self::stopped(StopReason::Refused, Some(error)),
        }
    }
}

/// The state and the statistics of one watcher.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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
    /// How many objects, rows or log lines the cache holds.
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
#[cfg_attr(test, derive(ts_rs::TS))]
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
