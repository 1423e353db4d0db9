//! A commit or an undo, as a task of the registry: its steps, and then its rollouts or its drain.
//!
//! It does not depend on whoever asked for it, so a page that reloads leaves nothing half done.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, future::BoxFuture, stream};
use parking_lot::Mutex;
use tokio::{sync::oneshot, time::sleep};

use super::{
    ChangeState, Effect, ObjectResult, Progress, ProgressState,
    address::CRDS,
    drain::Drain,
    record::{Record, Undoing},
    rollout::{self, Rollout},
    step::{Deed, Step},
    wire::{Gate, Wire},
};
use crate::{
    cluster::Cluster,
    model::{ConnectionKind, Error, ErrorCode, Remark, Result, Status, StopReason, WatcherState},
    object::condition,
    registry::{Job, Leftovers, Reaction, Run, Upset, Vitals},
};

/// How often, 200 ms apart, a new CRD is looked at before its objects are sent regardless.
const CRD_LOOKS: usize = 75;

pub struct Work {
    /// The client that it was tried on. No other will do.
    pub cluster: Weak<Cluster>,
    pub steps: Vec<Step>,
    pub drain: Option<Drain>,
    pub undoing: Option<Undoing>,
}

pub struct Commit {
    record: Arc<Record>,
    summary: String,
    gate: Gate,
    vitals: Arc<Vitals>,
    in_doubt: Arc<AtomicBool>,
    /// Taken by its one run.
    work: Mutex<Option<Work>>,
    /// Taken by whatever ends the sending first: the run, or a stop.
    answer: Mutex<Option<oneshot::Sender<Result<()>>>>,
}

pub fn void(why: &str) -> Error {
    Error::new(ErrorCode::PreviewVoid, format!("{why}, so nothing was sent; preview the change again"))
}

pub const CONTEXT_CHANGED: &str = "the context was stopped, changed or removed after the preview";

impl Commit {
    pub fn new(
        record: Arc<Record>,
        work: Work,
        gate: Gate,
        vitals: Arc<Vitals>,
        answer: oneshot::Sender<Result<()>>,
    ) -> Self {
        let (summary, work, answer) = (record.info().summary, Mutex::new(Some(work)), Mutex::new(Some(answer)));
        Self { record, summary, gate, vitals, in_doubt: Arc::default(), work, answer }
    }

    async fn carry_out(&self, run: Run, work: Work) -> Result<()> {
        if !std::ptr::eq(work.cluster.as_ptr(), Arc::as_ptr(&run.cluster)) {
            return Err(void(CONTEXT_CHANGED));
        }
        let wire = Wire::live(run.tether, self.vitals.clone(), self.gate.clone(), self.in_doubt.clone())?;
        self.vitals.set(Status::new(WatcherState::Live));
        // So that one object that is not the previewed one keeps all from being changed.
        if work.steps.len() > 1 {
            let checks: Vec<_> = work.steps.iter().map(|step| step.check(&wire)).collect();
            stream::iter(checks).buffered(8).try_collect::<()>().await?;
        }
        let rollouts = self.send(&wire, work.steps).await?;
        if let Some(undoing) = work.undoing {
            undoing.0.undone();
        }
        let report = |progress| self.record.update(|info| info.progress = Some(progress));
        if work.drain.is_some() {
            report(Progress::new(ProgressState::Running, "Looking for its pods", 0, 0));
        } else if !rollouts.is_empty() {
            report(rollout::sum(&rollouts));
        }
        self.conclude(Ok(()));
        match work.drain {
            Some(drain) => drain.run(&wire, report).await,
            None => rollout::follow(&wire, rollouts, report).await,
        }
        if let Some(progress) = self.record.info().progress {
            self.record.tell(format!("{}: {}", self.summary, progress.message));
        }
        Ok(())
    }

    /// As with kubectl, an object that is refused does not keep the others from their turn.
    async fn send(&self, wire: &Wire, steps: Vec<Step>) -> Result<Vec<Rollout>> {
        let steps: Vec<_> = steps.into_iter().filter(|step| !matches!(step.deed, Deed::Check)).collect();
        let (mut rollouts, mut failures, mut made) = (Vec::new(), Vec::new(), 0);
        for (index, step) in steps.iter().enumerate() {
            let outcome = step.run(wire).await;
            let (effect, error) = (outcome.as_ref().ok().map(|done| done.effect()), outcome.as_ref().err().cloned());
            self.record.update(|info| info.objects.push(ObjectResult { title: step.address.title(), effect, error }));
            match outcome {
                Ok(done) => {
                    made += 1;
                    if let Some(inverse) = step.inverse(&done) {
                        self.record.keep_for_undo(inverse);
                    }
                    rollouts.extend(Rollout::of(&step.address, &done));
                    if step.address.is(&[CRDS]) && effect == Some(Effect::Created) && index + 1 < steps.len() {
                        established(wire, step).await;
                    }
                }
                Err(error) => {
                    let is_its_own = error.detail.is_some() || error.code == ErrorCode::Conflict;
                    failures.push((step, error));
                    if !is_its_own {
                        break;
                    }
                }
            }
        }
        if failures.is_empty() { Ok(rollouts) } else { Err(failure(failures, made, steps.len())) }
    }

    fn conclude(&self, outcome: Result<()>) {
        let Some(answer) = self.answer.lock().take() else { return };
        let error = outcome.clone().err();
        let (state, lead) = match &error {
            None => (ChangeState::Made, "change made"),
            Some(error) if error.code == ErrorCode::OutcomeUnknown => (ChangeState::Unknown, "outcome unknown"),
            Some(_) => (ChangeState::Failed, "change failed"),
        };
        // Only the first line is logged, and the others may quote an object.
        let details = self.record.info().command.into_iter().chain(error.iter().map(|error| error.message.clone()));
        self.record
            .tell([format!("{lead}: {}", self.summary)].into_iter().chain(details).collect::<Vec<_>>().join("\n"));
        self.record.update(|info| (info.state, info.error) = (state, error));
        answer.send(outcome).ok();
    }
}

fn failure(mut failures: Vec<(&Step, Error)>, made: usize, all: usize) -> Error {
    failures.sort_by_key(|(_, error)| error.code != ErrorCode::OutcomeUnknown);
    let first = failures[0].1.clone();
    if all == 1 {
        return first;
    }
    let remark = |(step, error): (&Step, Error)| Remark {
        line: error.remarks.first().and_then(|it| it.line).or(step.source.as_ref().map(|source| source.line())),
        ..Remark::new("", format!("{}: {error}", step.address.title()))
    };
    let message = format!("only {made} of {all} objects went through: {first}");
    Error::new(first.code, message).remarked(failures.into_iter().map(remark).collect())
}

async fn established(wire: &Wire, crd: &Step) {
    for _ in 0..CRD_LOOKS {
        let Ok(Some(crd)) = wire.find(&crd.address).await else { return };
        if condition(&crd, "Established")["status"] == "True" {
            return;
        }
        sleep(Duration::from_millis(200)).await;
    }
}

impl Job for Commit {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Task
    }

    fn describe(&self) -> String {
        self.summary.clone()
    }

    fn state(&self) -> WatcherState {
        self.vitals.state()
    }

    fn writes_its_own_history(&self) -> bool {
        true
    }

    fn react(&self, upset: Upset) -> Reaction {
        Reaction::of_a_task(upset)
    }

    fn run(self: Arc<Self>, run: Run) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let Some(work) = self.work.lock().take() else { return };
            self.conclude(self.carry_out(run, work).await);
        })
    }

    fn stop(&self, status: Status) -> Leftovers {
        let why = match status.stop_reason {
            Some(StopReason::User) => "it was stopped by hand",
            Some(StopReason::ContextChanged) => "its context was pointed at another cluster",
            Some(StopReason::ContextRemoved) => "its context was removed or renamed",
            _ => "it was stopped",
        };
        self.conclude(Err(match self.in_doubt.load(Relaxed) {
            true => Error::new(
                ErrorCode::OutcomeUnknown,
                format!("{why} with a request under way, which may have had its effect"),
            ),
            false => Error::stopped(format!("{why} before it was complete")),
        }));
        self.record.update(|info| {
            info.task = None;
            if let Some(progress) = info.progress.as_mut().filter(|progress| progress.state.goes_on()) {
                (progress.state, progress.message) =
                    (ProgressState::Stopped, format!("Not followed to its end: {why}"));
            }
            let evictions = info.progress.iter_mut().flat_map(|progress| &mut progress.evictions);
            for eviction in evictions.filter(|eviction| eviction.state.goes_on()) {
                eviction.state = ProgressState::Stopped;
            }
        });
        self.vitals.set(status);
        Leftovers::default()
    }
}
