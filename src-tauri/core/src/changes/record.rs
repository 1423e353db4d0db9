//! What is known of one committed change, and the copies that would undo it.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{ChangeRecord, ChangeState, step::Step};
use crate::{
    model::{Error, ErrorCode, Event, Result},
    registry::{EventLog, Registry},
};

pub struct Record {
    pub id: String,
    pub context: String,
    /// The namespaces of its objects.
    pub places: Vec<Option<String>>,
    /// Cancelled once the context no longer stands for the cluster that was changed.
    pub tenure: CancellationToken,
    event_log: Arc<EventLog>,
    state: Arc<Mutex<State>>,
    _forgetter: AbortOnDropHandle<()>,
}

struct State {
    info: ChangeRecord,
    /// In the order in which they are to run.
    undo: Vec<Step>,
    is_being_undone: bool,
}

impl State {
    fn info(&self) -> ChangeRecord {
        let undoable = !self.undo.is_empty() && self.info.state != ChangeState::Sending;
        ChangeRecord { undoable, ..self.info.clone() }
    }
}

/// Keeps a second undo from starting until it is dropped.
pub struct Undoing(pub Arc<Record>);

impl Drop for Undoing {
    fn drop(&mut self) {
        self.0.state.lock().is_being_undone = false;
    }
}

impl Record {
    pub fn new(
        registry: &Registry,
        info: ChangeRecord,
        places: Vec<Option<String>>,
        tenure: CancellationToken,
    ) -> Arc<Self> {
        let (id, context, event_log) = (info.id.clone(), info.context.clone(), registry.event_log.clone());
        let state = Arc::new(Mutex::new(State { info, undo: Vec::new(), is_being_undone: false }));
        let (ended, copies, listeners) = (tenure.clone(), state.clone(), event_log.clone());
        let forgetter = registry.runtime.spawn(async move {
            ended.cancelled().await;
            copies.lock().undo.clear();
            listeners.emit(Event::ChangesChanged);
        });
        Arc::new(Self { id, context, places, tenure, event_log, state, _forgetter: AbortOnDropHandle::new(forgetter) })
    }

    pub fn info(&self) -> ChangeRecord {
        self.state.lock().info()
    }

    pub fn update(&self, change: impl FnOnce(&mut ChangeRecord)) {
        let mut state = self.state.lock();
        let before = state.info.clone();
        change(&mut state.info);
        if state.info != before {
            self.event_log.emit(Event::ChangesChanged);
        }
    }

    pub fn tell(&self, message: String) {
        self.event_log.record(Some(&self.context), message);
    }

    pub fn keep_for_undo(&self, step: Step) {
        let mut state = self.state.lock();
        if !self.tenure.is_cancelled() {
            state.undo.insert(0, step);
        }
    }

    /// The steps that would undo it, if `context` still is the cluster that it was made in.
    pub fn steps_back(&self, context: &str) -> Result<Vec<Step>> {
        let state = self.state.lock();
        self.check(&state, context).map(|()| state.undo.clone())
    }

    pub fn begin_undo(self: &Arc<Self>) -> Result<Undoing> {
        let mut state = self.state.lock();
        self.check(&state, &self.context)?;
        state.is_being_undone = true;
        Ok(Undoing(self.clone()))
    }

    fn check(&self, state: &State, context: &str) -> Result<()> {
        if self.tenure.is_cancelled() || context != self.context {
            let message = format!("{context} is not, or no longer, the cluster that the change was made in");
            Err(Error::new(ErrorCode::PreviewVoid, message))
        } else if state.is_being_undone || state.info.state == ChangeState::Undone {
            Err(Error::conflict("the change has been undone already"))
        } else if !state.info().undoable {
            Err(Error::invalid("this change has nothing that can be undone"))
        } else {
            Ok(())
        }
    }

    pub fn undone(&self) {
        self.state.lock().undo.clear();
        self.update(|info| info.state = ChangeState::Undone);
    }
}
