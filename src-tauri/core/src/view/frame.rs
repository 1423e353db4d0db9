//! The query that the UI sends to a view, and the frames that it gets back.

use kubetend_common::{Error, Status};
use kubetend_connections::watch::{Cell, Column};
use kubetend_kinds::health::{Tone, Verdict};
use serde::{Deserialize, Serialize};

/// One context and namespace of a view.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct ViewSource {
    /// A context's id.
    pub context: String,
    /// The namespace. If it is absent, the source covers all namespaces.
    pub namespace: Option<String>,
    /// Opens the source as if the user had stopped it, so nothing is contacted until it is resumed.
    #[serde(default, skip_serializing)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub stopped: bool,
}

impl ViewSource {
    /// Makes a source.
    pub fn new(context: impl Into<String>, namespace: Option<&str>) -> Self {
        Self { context: context.into(), namespace: namespace.map(str::to_owned), stopped: false }
    }
}

/// Which rows to show, and in what order. Start from the default, and set fields.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ViewQuery {
    /// Words that must all occur in a row, in any case. `!word` must not, `a|b` is either, and
    /// `column:word` looks in that column alone.
    pub filter: String,
    /// A label selector.
    pub selector: String,
    /// Whether to show only rows whose tone is `warning` or `bad`.
    pub problems_only: bool,
    /// Whether the filter looks in the wide columns too.
    pub wide: bool,
    /// Labels to add as columns, with the ids `@label:<key>`; 20 at most.
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<String>>", optional))]
    pub labels: Vec<String>,
    /// Columns as in kubectl's `custom-columns`, such as `NODE:.spec.nodeName`, with the ids `@custom:<text>`; 20 at most.
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<String>>", optional))]
    pub custom_columns: Vec<String>,
    /// For pods and nodes: whether to add columns of CPU and memory, with the ids `@usage:<name>`.
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub usage: bool,
    /// Whether rows get a `verdict`. Up to 20 failing rows in the window then start the watchers that decide theirs.
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub verdicts: bool,
    /// The order of the rows. If it is absent, they are sorted by context, namespace and name.
    pub sort: Option<Sort>,
    /// The position of the first visible row.
    pub offset: usize,
    /// How many rows are visible, 500 at most. A frame adds a margin on both sides.
    pub limit: usize,
    /// The selected row. Each frame reports its position.
    pub selected: Option<RowId>,
    /// A number that is returned in the frames that answer this query.
    pub serial: u64,
}

impl Default for ViewQuery {
    fn default() -> Self {
        Self {
            filter: String::new(),
            selector: String::new(),
            problems_only: false,
            wide: false,
            labels: Vec::new(),
            custom_columns: Vec::new(),
            usage: false,
            verdicts: false,
            sort: None,
            offset: 0,
            limit: 50,
            selected: None,
            serial: 0,
        }
    }
}

/// An order of rows.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Sort {
    /// A column's id, or `@context` or `@namespace`.
    pub column: String,
    /// Whether the largest or oldest comes first.
    pub descending: bool,
}

/// What identifies a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RowId {
    /// Its context's id.
    pub context: String,
    /// `""` if the kind has no namespaces.
    pub namespace: String,
    /// The object's name.
    pub name: String,
}

/// One row of a view.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Row {
    /// Which object it shows.
    #[serde(flatten)]
    pub id: RowId,
    /// Distinguishes the object from an earlier one of the same name. It is `""` if the server gives none.
    pub uid: String,
    /// One cell for each of the frame's columns.
    pub cells: Vec<Cell>,
    /// How healthy it looks.
    pub tone: Tone,
    /// The verdict of its summary, if the query asks for `verdicts` and the view has the evidence for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub verdict: Option<Verdict>,
    /// Whether its watcher has stopped following the server.
    pub stale: bool,
}

/// How one source of a view is doing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct SourceStatus {
    /// The source.
    #[serde(flatten)]
    pub source: ViewSource,
    /// Its watcher's id, unless it never had one.
    pub watcher: Option<String>,
    /// Its watcher's status.
    pub status: Status,
    /// How many rows it has, before filtering.
    pub objects: usize,
    /// Why custom columns, or those of CPU and memory, are missing or empty.
    #[serde(rename = "usageNote", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub usage_note: Option<String>,
    /// Whether a watcher behind those columns has stopped. Resuming the view starts it again.
    #[serde(rename = "usageStopped", skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub usage_stopped: bool,
}

/// Everything needed to draw a view.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Frame {
    /// The `serial` of the query that it answers.
    pub serial: u64,
    /// The columns of all sources.
    pub columns: Vec<Column>,
    /// Whether anything shows the rows' health. If not, `problemsOnly` finds nothing, whatever is wrong.
    pub is_judged: bool,
    /// The rows in and near the window.
    pub rows: Vec<Row>,
    /// The position of the first of `rows`.
    pub start: usize,
    /// How many rows pass the filter.
    pub total: usize,
    /// By how many rows changes above the window have moved it. Scroll by this to keep the same rows visible.
    pub shift: i64,
    /// The position of the query's selected row, if it passes the filter.
    pub selected_index: Option<usize>,
    /// Each source's state.
    pub sources: Vec<SourceStatus>,
    /// Why the query's filter, selector or custom columns are not applied.
    pub query_error: Option<Error>,
}
