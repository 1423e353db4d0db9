//! The previews and the records of changes, as callers see them.

use kubetend_common::Error;
use serde::{Deserialize, Serialize};

use super::Progress;

/// What a change would do, as the server's dry run has it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
    /// The same, for kubectl or helm in a POSIX shell. It is `""` if no one command does the same.
    pub command: String,
    /// Each object that it is about.
    pub objects: Vec<ObjectPreview>,
    /// What a controller or Helm then does to other objects.
    pub consequences: Vec<Consequence>,
    /// The objects whose change a GitOps controller would put back. `pauseOwners` keeps it from doing so.
    pub managed: Vec<ManagedChange>,
    /// The server's warnings, and who will put the values back.
    pub warnings: Vec<String>,
    /// What cannot be undone.
    pub irreversible: Vec<String>,
    /// The name that the user must type first, since something is lost for good. The commit needs it.
    pub confirm: Option<String>,
    /// Whether there will be anything to undo.
    pub undoable: bool,
}

/// Something that follows from a change, and has no diff.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Consequence {
    /// What happens.
    pub kind: ConsequenceKind,
    /// The object that it happens to: `Job shop/migrate`.
    pub title: String,
    /// A phrase with more detail, or `""`.
    pub note: String,
}

/// What happens to the object of a [`Consequence`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ConsequenceKind {
    /// Helm or Argo CD runs it as a hook.
    Hook,
    /// It is set to what its source says.
    Synced,
    /// It is deleted, since its source no longer has it.
    Pruned,
    /// It stays, although its source or its release no longer has it.
    Kept,
    /// Its pods use the changed ConfigMap or Secret, and are not restarted.
    NotRestarted,
}

impl Consequence {
    pub(super) fn new(kind: ConsequenceKind, title: String, note: impl Into<String>) -> Self {
        Self { kind, title, note: note.into() }
    }
}

/// What a recorded change did to one object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ObjectDiff {
    /// `Deployment shop/web`.
    pub title: String,
    /// The context's id.
    pub context: String,
    /// `""` if it is cluster-scoped.
    pub namespace: String,
    /// The hunks of a unified diff. A Secret's values are hidden.
    pub diff: String,
}

/// A change to an object that Argo CD or Flux deploys.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ManagedChange {
    /// The object's resource.
    pub resource: String,
    /// `""` if it is cluster-scoped.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The change as a patch for Kustomize, in YAML. It is `""` for a Secret, and for what Helm changes.
    pub patch: String,
}

/// The preview of a debug container.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DebugPreview {
    /// It is committed as any other.
    pub preview: Preview,
    /// The name that the container will have.
    pub container: String,
}

/// The preview of a node's debug pod.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct NodeShellPreview {
    /// It is committed as any other.
    pub preview: Preview,
    /// The name that the pod will have.
    pub pod: String,
}

/// What a change would do to one object.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ObjectPreview {
    /// `Deployment shop/web`.
    pub title: String,
    /// `None` if it is cluster-scoped.
    pub namespace: Option<String>,
    /// Whether it exists before the change.
    pub exists: bool,
    /// Whether it is namespaced, and its manifest names no namespace.
    pub omits_namespace: bool,
    /// What becomes of it.
    pub effect: Effect,
    /// The hunks of a unified diff of its YAML.
    pub diff: String,
}

/// What a change does to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Effect {
    /// It is created.
    Created,
    /// It is changed.
    Changed,
    /// It stays as it is.
    Unchanged,
    /// It is deleted.
    Deleted,
    /// The pod is evicted.
    Evicted,
    /// It is to be applied, but the server cannot try that before other objects of the text are.
    Unchecked,
}

/// A change that was committed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChangeRecord {
    /// Undoes it.
    pub id: String,
    /// The first of `contexts`.
    pub context: String,
    /// The ids of the contexts that lead to its clusters now, or else those that it was made in.
    pub contexts: Vec<String>,
    /// When it was committed, in milliseconds since the epoch.
    pub at: i64,
    /// As in its preview.
    pub summary: String,
    /// The program that made it through a loan, such as `kubectl`. Such a change has no command and no undo.
    pub program: Option<String>,
    /// One kubectl command for each preview whose cluster a context leads to now. An edit has `kubectl edit`, and an
    /// undo has none.
    pub command: Option<String>,
    /// How it went.
    pub state: ChangeState,
    /// Why it failed, or why that is not known.
    pub error: Option<Error>,
    /// Each object that it is about.
    pub objects: Vec<ObjectResult>,
    /// Whether there is a copy to undo it from.
    pub undoable: bool,
    /// How its rollout or its drain is doing.
    pub progress: Option<Progress>,
    /// The first of `tasks`.
    pub task: Option<String>,
    /// Its ids among the connections, one for each context, for as long as it runs.
    pub tasks: Vec<String>,
    /// Its drains that were stopped, or cut short by a quit. A new drain of the node finishes one.
    pub unfinished_drains: Vec<UnfinishedDrain>,
}

/// A drain that ended before its node was empty, with the options that it had.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UnfinishedDrain {
    /// The context's id.
    pub context: String,
    /// The node's name.
    pub node: String,
    /// Whether it evicted pods that have no controller.
    pub force: bool,
    /// Whether it evicted pods that have an `emptyDir`.
    pub delete_empty_dir_data: bool,
    /// In seconds.
    pub grace_period: Option<u32>,
}

/// How a change went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ChangeState {
    /// Its requests are in flight.
    Sending,
    /// The server has taken all of it.
    Made,
    /// Some or all of it was not made.
    Failed,
    /// It is not known, or not yet, whether some of it was made.
    Unknown,
    /// It was made, and then undone.
    Undone,
}

/// What a change did to one object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ObjectResult {
    /// `Deployment shop/web`.
    pub title: String,
    /// The context's id.
    pub context: String,
    /// The position of its preview among those that were committed together.
    pub preview: usize,
    /// Whether it was made.
    pub outcome: Outcome,
    /// Whether an unknown outcome is still being checked. If not, it stays unknown.
    pub checking: bool,
    /// What became of it, if it was made.
    pub effect: Option<Effect>,
    /// Why it was not made, or why that is not known. One that was not sent since another failed has none.
    pub error: Option<Error>,
    /// What else the user should know of it.
    pub warning: Option<String>,
}

/// Whether the change of one object was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Outcome {
    /// It has not been sent yet.
    Waiting,
    /// Its request is in flight.
    Sending,
    /// The server has taken it.
    Made,
    /// The server has not taken it, and will not.
    NotMade,
    /// The answer was lost. Kubetend reads the object until that shows what became of it.
    Unknown,
    /// It was made, and then undone.
    Undone,
}
