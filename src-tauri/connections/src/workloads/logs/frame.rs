//! The requests and queries that a merged log takes, and the frames that it returns.

use kubetend_common::Status;
use serde::{Deserialize, Serialize};

/// Which pods of one context to follow. It has a `target` or a `selector`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct LogSource {
    /// A context's id.
    pub context: String,
    /// The pods' namespace. With a selector it may be omitted, which means all namespaces.
    pub namespace: Option<String>,
    /// A target as kubectl takes it, such as `pod/x`, `deployment/x` or `service/x`.
    pub target: Option<String>,
    /// A label selector.
    pub selector: Option<String>,
    /// If set, the source does not start until it is resumed.
    #[serde(default, skip_serializing)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub stopped: bool,
}

impl LogSource {
    /// Selects a pod, or the pods of a workload or a Service.
    pub fn target(context: impl Into<String>, namespace: impl Into<String>, target: impl Into<String>) -> Self {
        let namespace = Some(namespace.into());
        let target = Some(target.into());
        Self { context: context.into(), namespace, target, selector: None, stopped: false }
    }

    /// Selects the pods that match a label selector.
    pub fn selector(context: impl Into<String>, namespace: Option<&str>, selector: impl Into<String>) -> Self {
        let namespace = namespace.map(str::to_owned);
        let selector = Some(selector.into());
        Self { context: context.into(), namespace, target: None, selector, stopped: false }
    }
}

/// Which logs to merge.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LogRequest {
    /// The sources to merge, of which there may be 100 at most.
    pub sources: Vec<LogSource>,
    /// The name of the only container to read. The default is every container.
    pub container: Option<String>,
    /// Read each container's previous run.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub previous: bool,
    /// Begin this long ago.
    pub since_seconds: Option<u32>,
}

impl LogRequest {
    /// Creates a request for every container of these sources.
    pub fn new(sources: impl IntoIterator<Item = LogSource>) -> Self {
        Self { sources: sources.into_iter().collect(), container: None, previous: false, since_seconds: None }
    }
}

/// Which lines a frame should contain.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct LogQuery {
    /// Words that must all occur in a line, in any case. `!word` must not, and `a|b` is either.
    pub filter: String,
    /// The name that the page shows for each source's context, in the order of the sources. If this is given, a word
    /// also matches that name and the pod's, unless it occurs in every source.
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<String>>", optional))]
    pub context_names: Vec<String>,
    /// How many lines of the same container to show before and after each match.
    pub around: usize,
    /// Hides the lines before this time, in milliseconds since the epoch. The hidden lines are still kept.
    pub from: Option<i64>,
    /// Hides the lines after this time, in the same way.
    #[cfg_attr(feature = "typescript", ts(optional = nullable))]
    pub to: Option<i64>,
    /// Shows only the JSON lines in which each of these fields has exactly this value.
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<(String, String)>>", optional))]
    pub fields: Vec<(String, String)>,
    /// The position of the window's first line, or null to follow the end. While it is set, lines keep their positions.
    pub offset: Option<usize>,
    /// How many lines the window shows, up to 500.
    pub limit: usize,
}

impl Default for LogQuery {
    fn default() -> Self {
        Self {
            filter: String::new(),
            context_names: Vec::new(),
            around: 0,
            from: None,
            to: None,
            fields: Vec::new(),
            offset: None,
            limit: 100,
        }
    }
}

/// The lines in and around the query's window, and the state of the whole log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LogFrame {
    /// The lines, in order of time.
    pub lines: Vec<LogLine>,
    /// The position of the first of `lines`.
    pub start: usize,
    /// How many lines pass the filter.
    pub total: usize,
    /// How many lines are kept.
    pub kept: usize,
    /// How many older lines have been dropped.
    pub dropped: usize,
    /// Whether some container's log has lines older than the tail that was read.
    pub is_tail: bool,
    /// How many newer lines show only once the end is followed again.
    pub unseen: usize,
    /// The status of each source, in the order of the request.
    pub sources: Vec<LogSourceStatus>,
    /// The containers that are being followed, or have been.
    pub containers: Vec<ContainerLog>,
    /// How many more containers are waiting because `limit` has been reached.
    pub left_out: usize,
    /// The largest number of containers that are followed at once.
    pub limit: usize,
}

/// The status of one source.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LogSourceStatus {
    /// The pods that the source follows.
    #[serde(flatten)]
    pub source: LogSource,
    /// The source is live if its pods are being watched and none of its logs has failed.
    pub status: Status,
    /// How many pods the source has.
    pub pods: usize,
}

/// One container's log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ContainerLog {
    /// The pod's namespace.
    pub namespace: String,
    /// The position of its source in the request.
    pub source: usize,
    /// Its pod's name.
    pub pod: String,
    /// The container's name.
    pub container: String,
    /// The state of the log.
    pub state: ContainerLogState,
    /// Why it is waiting, has ended or has failed.
    pub reason: String,
}

/// The state of a container's log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ContainerLogState {
    /// The log has been requested, and is not open yet.
    Opening,
    /// New lines come as they are printed.
    Following,
    /// The container has yet to start, or to start again.
    Waiting,
    /// The container, or its previous run, has been read to its end.
    Ended,
    /// The previous run was asked for, and there is none.
    NoEarlierRun,
    /// The log could not be read, and Kubetend is retrying.
    Failing,
}

/// One line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LogLine {
    /// An id that is unique within this merged log.
    pub id: u64,
    /// When it was printed, in milliseconds since the epoch.
    pub at: i64,
    /// The position of its source in the request.
    pub source: usize,
    /// Its pod's name.
    pub pod: String,
    /// Its container's name.
    pub container: String,
    /// A number for the line's container, counted from 0. A page can use it to choose a colour.
    pub origin: usize,
    /// The text as a terminal would show it, without escape sequences.
    pub text: String,
    /// The same text in parts, if it has colours or other styles.
    pub styled: Option<Vec<StyledText>>,
    /// The names and values, if the line is a JSON object.
    pub fields: Option<Vec<(String, String)>>,
    /// The level that the line states.
    pub level: Option<LogLevel>,
    /// Whether the line is a note from Kubetend, such as about a restart, and not the container's output.
    pub is_note: bool,
    /// Whether the line does not match the filter, and is shown only as context around a match.
    pub is_context: bool,
}

/// Text in one style.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct StyledText {
    /// The text.
    pub text: String,
    /// `black`, `red`, `green`, `yellow`, `blue`, `magenta`, `cyan`, `white` or `#rrggbb`.
    pub colour: Option<String>,
    /// The background colour, in the same form as `colour`.
    pub background: Option<String>,
    /// Whether it is bold.
    pub bold: bool,
    /// Whether it is faint.
    pub faint: bool,
    /// Whether it is italic.
    pub italic: bool,
    /// Whether it is underlined.
    pub underline: bool,
}

/// The severity that a line states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum LogLevel {
    /// Debug or trace.
    Debug,
    /// Info or notice.
    Info,
    /// A warning.
    Warning,
    /// An error, or worse.
    Error,
}

/// A log that has been written to a file.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct SavedLog {
    /// The file's path.
    pub path: String,
    /// How many lines it has.
    pub lines: usize,
    /// How many containers' logs could not be read again. For those, the file has only the lines that were kept.
    pub partial: usize,
}
