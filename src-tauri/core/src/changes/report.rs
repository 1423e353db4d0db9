//! What is said of a change, before it is made and after.

use serde::Serialize;

use crate::model::Error;

/// What a change would do, as the server's dry run has it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Preview {
    /// Commits it, once, within 15 minutes.
    pub token: String,
    /// The context's id.
    pub context: String,
    /// The address of the server that it goes to.
    pub server: String,
    /// What it does: `scale Deployment shop/web from 2 to 3`.
    pub summary: String,
    /// The same, for kubectl in a POSIX shell. An undo has `""`.
    pub command: String,
    /// Each object that it is about.
    pub objects: Vec<ObjectPreview>,
    /// The server's warnings, and who will put the values back.
    pub warnings: Vec<String>,
    /// What cannot be undone.
    pub irreversible: Vec<String>,
    /// The name that the user should type first, since data will be lost.
    pub confirm: Option<String>,
    /// Whether there will be anything to undo.
    pub undoable: bool,
}

/// What a change would do to one object.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ObjectPreview {
    /// `Deployment shop/web`.
    pub title: String,
    /// What becomes of it.
    pub effect: Effect,
    /// The hunks of a unified diff of its YAML.
    pub diff: String,
}

/// What a change does to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Effect {
    /// It is made.
    Created,
    /// It is changed.
    Changed,
    /// It stays as it is.
    Unchanged,
    /// It is deleted.
    Deleted,
    /// The pod is evicted.
    Evicted,
    /// It is to be made, but the server cannot try that before its namespace or its CRD exists.
    Unchecked,
}

/// A change that was committed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ChangeRecord {
    /// Undoes it.
    pub id: String,
    /// The context's id.
    pub context: String,
    /// When it was committed, in milliseconds since the epoch.
    pub at: i64,
    /// As in its preview.
    pub summary: String,
    /// As in its preview. An undo has none.
    pub command: Option<String>,
    /// How it went.
    pub state: ChangeState,
    /// Why it failed, or why that is not known.
    pub error: Option<Error>,
    /// The objects that have had their turn.
    pub objects: Vec<ObjectResult>,
    /// Whether there is a copy to undo it from.
    pub undoable: bool,
    /// How its rollout or its drain is doing.
    pub progress: Option<Progress>,
    /// Its id among the connections, for as long as it runs.
    pub task: Option<String>,
}

/// How a change went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ChangeState {
    /// Its requests are under way.
    Sending,
    /// The server has taken all of it.
    Made,
    /// Some or all of it was not made.
    Failed,
    /// It could not be found out whether it was made.
    Unknown,
    /// It was made, and then undone.
    Undone,
}

/// What a change did to one object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ObjectResult {
    /// `Deployment shop/web`.
    pub title: String,
    /// What became of it, unless it failed.
    pub effect: Option<Effect>,
    /// Why it failed.
    pub error: Option<Error>,
}

/// How far a rollout or a drain has come.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Progress {
    /// Whether it goes on.
    pub state: ProgressState,
    /// What it waits for, or how it ended.
    pub message: String,
    /// The pods that are done.
    pub done: u64,
    /// All the pods.
    pub total: u64,
    /// For a drain, each pod.
    pub evictions: Vec<Eviction>,
}

/// Whether something goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ProgressState {
    /// It is under way.
    Running,
    /// It waits for a disruption budget, a lock or the connection.
    Held,
    /// It is complete.
    Settled,
    /// It will not be complete.
    Failed,
    /// It is not followed any more.
    Stopped,
}

/// One pod of a drain.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Eviction {
    /// `shop/web-0`.
    pub pod: String,
    /// How it is doing.
    pub state: ProgressState,
    /// What it waits for, or how it ended.
    pub message: String,
}

impl Progress {
    pub(super) fn new(state: ProgressState, message: impl Into<String>, done: u64, total: u64) -> Self {
        Self { state, message: message.into(), done, total, evictions: Vec::new() }
    }
}

impl ProgressState {
    pub(super) fn goes_on(self) -> bool {
        matches!(self, Self::Running | Self::Held)
    }
}
