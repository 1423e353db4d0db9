//! The status of a watcher, as the API reports it. All times are in milliseconds since the epoch.

use serde::Serialize;

use super::{Error, ErrorCode};

/// Whether a watcher's cache is in sync with the server. Logs, port-forwards and terminals report the same states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StopReason {
    /// The user or the embedding app stopped it with a command.
    User,
    /// Its context no longer exists.
    ContextRemoved,
    /// It had no subscriber for the whole idle period.
    Idle,
    /// It ended normally, for example at the end of a log.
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
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub poll_interval: Option<u64>,
    /// The context's new id, if the connection stopped because its context was renamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub renamed_to: Option<String>,
}

impl Status {
    #[doc(hidden)]
    pub fn new(state: WatcherState) -> Self {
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

    #[doc(hidden)]
    pub fn failed(state: WatcherState, error: Error) -> Self {
        Self { error: Some(error), ..Self::new(state) }
    }

    #[doc(hidden)]
    pub fn stopped(reason: StopReason, error: Option<Error>) -> Self {
        Self { stop_reason: Some(reason), error, ..Self::new(WatcherState::Stopped) }
    }

    #[doc(hidden)]
    pub fn with_login(self, login: Option<LoginPrompt>) -> Self {
        Self { login, ..self }
    }

    #[doc(hidden)]
    pub fn with_stale_since(self, stale_since: Option<i64>) -> Self {
        Self { stale_since, ..self }
    }

    #[doc(hidden)]
    pub fn with_expected(self, expected: Option<usize>) -> Self {
        Self { expected, ..self }
    }

    #[doc(hidden)]
    pub fn with_poll_interval(self, poll_interval: Option<u64>) -> Self {
        Self { poll_interval, ..self }
    }

    /// The status of a watcher or a log that could not be started.
    #[doc(hidden)]
    pub fn not_started(error: Error) -> Self {
        match error.code {
            ErrorCode::UnknownContext => Self::stopped(StopReason::ContextRemoved, None),
            _ => Self::stopped(StopReason::Refused, Some(error)),
        }
    }
}

/// What a running login plugin shows to the user.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LoginPrompt {
    /// The plugin's name.
    pub command: String,
    /// What the plugin has written to stderr so far, such as a URL to open and a code to enter.
    pub output: String,
}

impl LoginPrompt {
    #[doc(hidden)]
    pub fn new(command: String, output: String) -> Self {
        Self { command, output }
    }
}
