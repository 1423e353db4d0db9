//! The record of one commit, of its previews, and of their objects.
//!
//! The serialized form of these types is the journal's format.

use std::time::Duration;

use kubetend_client::ClusterId;
use kubetend_common::{
    Error, ErrorCode,
    clock::{from_now, now_ms},
};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::changes::{
    Effect, Outcome, Progress, address::Address, client::WRITE_TIMEOUT, command_line::Tool, drain::DrainOptions,
};

/// How long after it was sent a write can still be applied.
/// The server counts its timeout from when the request reached it, and its storage needs a moment more.
pub const WRITE_LIFETIME: Duration = WRITE_TIMEOUT.saturating_add(Duration::from_secs(3));

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CommitRecord {
    pub id: String,
    pub at: i64,
    pub summary: String,
    /// The program that made the change through a loan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    pub previews: Vec<PreviewRecord>,
    pub object_count: usize,
    /// The objects are in the order of the previews. Each has its own row in the journal.
    #[serde(skip)]
    pub objects: Vec<ObjectRecord>,
    /// The other Kubetend process that updates this record. `None` if this process does.
    #[serde(skip)]
    pub other_instance: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PreviewRecord {
    /// The context's id at the time.
    pub context: String,
    pub cluster: ClusterId,
    pub summary: String,
    #[serde(default, skip_serializing_if = "Tool::is_kubectl")]
    pub tool: Tool,
    /// The tool's arguments, without those that choose the context. An undo has none.
    pub arguments: Vec<String>,
    /// The whole command at the time of the commit, for the history.
    #[serde(skip)]
    pub command: Option<String>,
    pub is_running: bool,
    pub progress: Option<Progress>,
    /// The options of its drain. They are removed once the drain has finished or failed.
    pub drain: Option<DrainOptions>,
    #[serde(skip)]
    pub task: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRecord {
    /// The position of its preview.
    pub preview: usize,
    pub address: Address,
    /// Its line in an applied text.
    pub line: Option<usize>,
    pub effect: Effect,
    pub outcome: Outcome,
    pub error: Option<Error>,
    pub warning: Option<String>,
    pub undoable: bool,
    /// For an undo: the object's record in the change that is undone.
    pub undoes: Option<ObjectKey>,
    /// The time after which the write can no longer be applied. Set only while an unknown outcome is being checked.
    pub deadline: Option<i64>,
    /// Whether the fields that were written are still to be given back to their earlier managers.
    pub must_restore_managers: bool,
    /// For another program's write: its verb and its object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// Set for a node's debug pod, until that is known to be deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub debug_pod: Option<DebugPodRecord>,
    /// The diff of `error`. It is dropped once the commit has returned.
    #[serde(skip)]
    pub diff: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DebugPodRecord {
    pub node: String,
    /// It is not stored, so a pod that a crash has left counts as released.
    #[serde(skip)]
    pub usage: DebugPodUsage,
}

#[derive(Clone, Copy, Default)]
pub enum DebugPodUsage {
    /// No terminal has been opened yet. After this time, the pod is deleted.
    Unclaimed {
        until: i64,
    },
    InUse,
    #[default]
    Released,
}

impl DebugPodRecord {
    pub fn should_be_deleted(&self) -> bool {
        match self.usage {
            DebugPodUsage::Unclaimed { until } => until < now_ms(),
            DebugPodUsage::InUse => false,
            DebugPodUsage::Released => true,
        }
    }
}

/// Identifies an [`ObjectRecord`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectKey {
    pub record: String,
    pub position: usize,
}

/// An object before and after its write. Without an answer from the server, `after` comes from the dry run.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UndoCopies {
    pub before: Option<Json>,
    pub after: Option<Json>,
    /// The `managedFields` entries that get their fields back.
    pub managers: Json,
    /// For a scale: the generation of the scaled object before the write, if the role may read it.
    pub scaled_generation: Option<u64>,
}

impl ObjectRecord {
    /// Creates the record of a write that has not been sent yet.
    pub fn new(preview: usize, address: Address, effect: Effect) -> Self {
        Self {
            preview,
            address,
            line: None,
            effect,
            outcome: Outcome::Waiting,
            error: None,
            warning: None,
            undoable: false,
            undoes: None,
            deadline: None,
            must_restore_managers: false,
            request: None,
            debug_pod: None,
            diff: None,
        }
    }

    pub fn title(&self) -> String {
        self.request.clone().unwrap_or_else(|| self.address.title())
    }

    pub fn is_pending(&self) -> bool {
        matches!(self.outcome, Outcome::Waiting | Outcome::Sending)
    }

    pub fn needs_follow_up(&self) -> bool {
        self.deadline.is_some() || self.must_restore_managers || self.existing_debug_pod().is_some()
    }

    /// Returns the record of a debug pod that exists, or may.
    pub fn existing_debug_pod(&self) -> Option<&DebugPodRecord> {
        self.debug_pod.as_ref().filter(|_| matches!(self.outcome, Outcome::Made | Outcome::Unknown))
    }

    /// Names the object in a sentence about its outcome.
    fn subject(&self) -> String {
        if self.request.is_some() { "the object".into() } else { self.address.title() }
    }

    pub fn can_be_undone(&self) -> bool {
        self.outcome == Outcome::Made && self.undoable
    }

    pub fn needs_copies(&self) -> bool {
        self.outcome == Outcome::Sending || self.needs_follow_up() || self.can_be_undone()
    }

    pub fn set_made(&mut self, effect: Effect) {
        self.outcome = Outcome::Made;
        self.effect = effect;
        self.error = None;
        self.deadline = None;
        self.undoable &= effect != Effect::Unchanged;
    }

    /// Records that the write was not applied. `error` is `None` if it was not sent because another step failed.
    pub fn set_not_made(&mut self, mut error: Option<Error>) {
        self.outcome = Outcome::NotMade;
        self.diff = error.as_mut().and_then(|error| error.diff.take());
        self.error = error;
        self.deadline = None;
    }

    pub fn set_unknown(&mut self, cause: &str) {
        let message = format!("{cause}{UNKNOWN}{} was changed", self.subject());
        self.outcome = Outcome::Unknown;
        self.error = Some(Error::new(ErrorCode::OutcomeUnknown, message));
        self.deadline = Some(from_now(WRITE_LIFETIME));
    }

    /// Records that another program's write got no answer.
    pub fn set_unknown_and_unchecked(&mut self, cause: &str) {
        self.set_unknown(cause);
        self.set_unknown_for_good("Kubetend does not verify the outcome of other programs' writes");
    }

    /// Records that Helm was ended before it could store the result in the release.
    fn set_helm_interrupted(&mut self, why: &str) {
        let message = format!(
            "{why} while helm was running. {} may be left pending, with only some of its objects changed",
            self.address.title()
        );
        self.outcome = Outcome::Unknown;
        self.error = Some(Error::new(ErrorCode::OutcomeUnknown, message));
    }

    /// Stops checking an unknown outcome. `why` says why no read can tell.
    pub fn set_unknown_for_good(&mut self, why: &str) {
        let message = format!("{}. Could not find out whether {} was changed: {why}", self.cause(), self.subject());
        self.error = Some(Error::new(ErrorCode::OutcomeUnknown, message));
        self.deadline = None;
    }

    /// Returns why the answer was lost, which is the first part of the error's message.
    pub fn cause(&self) -> &str {
        self.error.as_ref().and_then(|error| error.message.split(UNKNOWN).next()).unwrap_or_default()
    }
}

const UNKNOWN: &str = ". It is not known whether ";

impl CommitRecord {
    pub fn key(&self, position: usize) -> ObjectKey {
        ObjectKey { record: self.id.clone(), position }
    }

    pub fn is_running(&self) -> bool {
        self.previews.iter().any(|preview| preview.is_running)
    }

    /// Whether the record must be kept as it is in memory: it is running, or has a debug pod to delete.
    pub fn is_in_use(&self) -> bool {
        self.is_running() || self.objects.iter().any(|object| object.existing_debug_pod().is_some())
    }

    pub fn is_finished(&self) -> bool {
        !self.is_running() && !self.objects.iter().any(ObjectRecord::needs_follow_up)
    }

    pub fn objects_of(&self, preview: usize) -> impl Iterator<Item = &ObjectRecord> + Clone {
        self.objects.iter().filter(move |object| object.preview == preview)
    }

    /// Records that nothing more is sent or followed for a preview. Returns the positions of the objects that this
    /// changes.
    pub fn end_preview(&mut self, index: usize, why: &str) -> Vec<usize> {
        let mut changed = Vec::new();
        let mut error = Some(Error::stopped(format!("{why} before it was complete")));
        let is_by_program = self.program.is_some() || self.previews.get(index).is_some_and(|it| it.tool == Tool::Helm);
        let in_flight = format!("{why} while a request was in flight");
        for (position, object) in self.objects.iter_mut().enumerate().filter(|(_, object)| object.preview == index) {
            match object.outcome {
                Outcome::Waiting => object.set_not_made(error.take()),
                Outcome::Sending if is_by_program && object.address.is_helm_release() => {
                    object.set_helm_interrupted(why)
                }
                Outcome::Sending if is_by_program => object.set_unknown_and_unchecked(&in_flight),
                Outcome::Sending => object.set_unknown(&in_flight),
                _ => continue,
            }
            changed.push(position);
        }
        if let Some(preview) = self.previews.get_mut(index) {
            preview.is_running = false;
            preview.task = None;
            match &mut preview.progress {
                Some(progress) => progress.stop(&format!("Not followed to its end: {why}")),
                None => preview.progress = preview.drain.map(|_| Progress::no_evictions()),
            }
        }
        changed
    }
}
