//! The descriptions of the registry's connections, whatever their kind.

use kubetend_common::{Error, WatcherState};
use serde::Serialize;

use super::ForwardInfo;

/// The kind of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ConnectionKind {
    /// A watcher of objects or table rows.
    Watch,
    /// A watcher of one container's log, or one source of a merged log.
    Log,
    /// A Rust host's own task, or a copy to or from a container.
    Task,
    /// A shell or another command in a container, or an attachment to a container.
    Terminal,
    /// A local port that is forwarded to a pod.
    Forward,
    /// A context that is lent to other programs.
    Loan,
    /// The queries to a Prometheus behind one object's usage charts.
    Query,
}

impl ConnectionKind {
    /// Returns the word for this kind in messages to the user.
    #[doc(hidden)]
    pub fn noun(self) -> &'static str {
        match self {
            Self::Watch => "watcher",
            Self::Log => "log",
            Self::Task => "task",
            Self::Terminal => "terminal",
            Self::Forward => "forward",
            Self::Loan => "loan",
            Self::Query => "query",
        }
    }
}

/// The state of one connection, of any kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConnectionInfo {
    /// The connection's id, which is never reused. A watcher has the same id in the list of watchers.
    pub id: String,
    /// The kind of connection.
    pub kind: ConnectionKind,
    /// The context's id.
    pub context: String,
    /// The connection's state. A task is `live` for as long as it runs.
    pub state: WatcherState,
    /// A description of what the connection is for, or a task's name.
    pub description: String,
    /// When the connection was started, in milliseconds since the epoch.
    pub started_at: i64,
    /// Whether the connection is also in the list of watchers, which has more detail.
    pub is_watcher: bool,
    /// Why the connection is retrying or blocked.
    pub error: Option<Error>,
    /// How many bytes the connection has carried. Watchers and a host's tasks do not count them.
    pub traffic: Option<Traffic>,
    /// Whether the context's credentials have changed since this terminal was opened.
    pub earlier_credentials: bool,
    /// The details of a port forward.
    pub forward: Option<ForwardInfo>,
    /// How many containers a log is reading. At 0, the log is only watching for its pods.
    pub following: Option<usize>,
    /// The details of a loan.
    pub loan: Option<LoanInfo>,
}

/// Who uses a loan, and for what.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LoanInfo {
    /// The program that sent the latest request, as its `User-Agent` names it: `kubectl`, `Helm`.
    pub program: Option<String>,
    /// Whether the loan passes only reads, even while its context is not locked.
    pub read_only: bool,
    /// How many requests it has refused because of a lock or `read_only`.
    pub refused: u64,
}

/// Counts of payload bytes, without protocol overhead.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Traffic {
    /// The bytes sent to the cluster.
    pub sent: u64,
    /// The bytes received from the cluster.
    pub received: u64,
}
