//! What the API says about any entry of the registry, and about a login.

use serde::Serialize;

use super::{Error, ForwardInfo, WatcherState};

/// What an entry of the registry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ConnectionKind {
    /// A watcher of objects or table rows.
    Watch,
    /// A watcher of one container's log, or one source of a merged log.
    Log,
    /// A Rust host's own task, or a copy to or from a container.
    Task,
    /// A shell, another command or an attachment.
    Terminal,
    /// A local port that leads to a pod.
    Forward,
}

impl ConnectionKind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Watch => "watcher",
            Self::Log => "log",
            Self::Task => "task",
            Self::Terminal => "terminal",
            Self::Forward => "forward",
        }
    }
}

/// One entry of the registry, of any kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConnectionInfo {
    /// Never reused. A watcher has the same id in the list of watchers.
    pub id: String,
    /// What it is.
    pub kind: ConnectionKind,
    /// Its context's id.
    pub context: String,
    /// How it is doing. A task is `live` for as long as it runs.
    pub state: WatcherState,
    /// What it follows, in words, or a task's name.
    pub description: String,
    /// When it was started, in milliseconds since the epoch.
    pub started_at: i64,
    /// Whether it is in the list of watchers too, which says more of it.
    pub is_watcher: bool,
    /// Why it is retrying or blocked.
    pub error: Option<Error>,
    /// What it has carried. A watcher and a host's task do not count that.
    pub traffic: Option<Traffic>,
    /// Whether the context's credentials have changed since this terminal was opened.
    pub earlier_credentials: bool,
    /// Where a forward leads.
    pub forward: Option<ForwardInfo>,
    /// How many containers a log is reading. With none, it only watches for its pods.
    pub following: Option<usize>,
}

/// Bytes of content, without those of the protocols around it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Traffic {
    /// To the cluster.
    pub sent: u64,
    /// From the cluster.
    pub received: u64,
}

/// A login that is under way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LoginPrompt {
    /// The plugin's name.
    pub command: String,
    /// What it has written to stderr so far, such as an address to open and a code to enter.
    pub output: String,
}

/// A login plugin that is running, whoever asked for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LoginInfo {
    /// The ids of the contexts that wait for it. Stopping them all ends it.
    pub contexts: Vec<String>,
    /// What it shows.
    #[serde(flatten)]
    pub prompt: LoginPrompt,
}
