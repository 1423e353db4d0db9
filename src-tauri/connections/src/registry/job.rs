//! The [`Job`] trait, which is all that the registry knows about the things that it runs.

use std::{
    any::Any,
    sync::{Arc, Weak},
};

use futures_util::future::BoxFuture;
use kubetend_client::Cluster;
use kubetend_common::{Status, StopReason, WatcherState};

use super::{ContextHandle, Registry};
use crate::model::{ConnectionInfo, ConnectionKind};

/// Every method is called under the registry's lock: it must be quick, and must not call back into the
/// registry, not even by dropping a [`JobGuard`]. Slow work belongs in the future of a run, or in [`DeferredDrop`].
pub trait Job: Any + Send + Sync {
    fn kind(&self) -> ConnectionKind;

    /// Says what the job does, in a few words.
    fn describe(&self) -> String;

    fn state(&self) -> WatcherState;

    /// Fills in the fields of the job's listing that are particular to its kind.
    fn report(&self, _info: &mut ConnectionInfo) {}

    fn is_watcher(&self) -> bool {
        false
    }

    /// If this is true, the registry does not record the job's start and end in the event log.
    fn logs_own_events(&self) -> bool {
        false
    }

    /// Callers that start jobs with equal keys share one job, which outlives its last guard by the idle period.
    /// A job without a key is never shared, so it stops as soon as its guard is dropped.
    fn share_key(&self) -> Option<String> {
        None
    }

    /// Identifies what the job follows within its context, if opening a view would start the job again.
    /// When the user stops the job, the stop is remembered under this key.
    fn stop_key(&self) -> Option<String> {
        None
    }

    /// Whether the job goes on when its context is renamed. It must then ask [`Registry::context_of`] for the id.
    fn follows_renames(&self) -> bool {
        false
    }

    fn react(&self, disruption: Disruption) -> Reaction;

    /// Begins a run. The previous run has been cancelled. If the future ends, the job has finished.
    fn run(self: Arc<Self>, run: Run) -> BoxFuture<'static, ()>;

    /// Tells the job that its last guard was dropped, and when it will stop. `None` means that it has a guard again.
    fn set_idle(&self, _stop_at: Option<i64>) {}

    /// Tells the job that it has been removed from the registry, and that its run is cancelled.
    fn stop(&self, status: Status) -> DeferredDrop;
}

impl dyn Job {
    pub(super) fn noun(&self) -> &'static str {
        if self.is_watcher() { "watcher" } else { self.kind().noun() }
    }
}

/// Something that happens to a running job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Disruption {
    /// The job's context has another server or CA, and so may be another cluster.
    Server,
    /// The job's context has other TLS or proxy settings, or has become usable or unusable.
    Connection,
    /// The job's context has other credentials.
    Credentials,
    /// The process did not run from this time until now, so its connections may be dead.
    Sleep { since: i64 },
    /// Someone asked for a restart.
    Restart,
    /// The job's run panicked.
    Panic,
}

/// What the registry should do with a job after a [`Disruption`].
#[derive(Clone, Copy, PartialEq)]
pub enum Reaction {
    /// Let the current run go on. It can learn of the disruption through its [`ContextHandle`].
    Keep,
    /// Cancel the current run, and begin a new one.
    Rerun,
    Stop(StopReason),
}

impl Reaction {
    /// The reaction of a job that makes each request on the context's current client.
    pub fn for_task(disruption: Disruption) -> Self {
        match disruption {
            Disruption::Sleep { .. } => Self::Keep,
            other => Self::for_stream(other),
        }
    }

    /// The reaction of a job that depends on one upgraded socket, and cannot continue on another.
    pub fn for_stream(disruption: Disruption) -> Self {
        match disruption {
            Disruption::Server => Self::Stop(StopReason::ContextChanged),
            Disruption::Sleep { .. } => Self::Stop(StopReason::Cut),
            Disruption::Panic => Self::Stop(StopReason::Failed),
            Disruption::Connection | Disruption::Credentials | Disruption::Restart => Self::Keep,
        }
    }
}

/// What a job is given for one run.
pub struct Run {
    pub cluster: Arc<Cluster>,
    /// The disruption that caused this run, or `None` for the first run.
    pub after: Option<Disruption>,
    pub context_handle: ContextHandle,
}

/// What a stopped job owned. It is dropped outside the registry's lock.
#[derive(Default)]
pub struct DeferredDrop {
    /// How much memory dropping it frees.
    pub bytes: usize,
    pub _owned: Option<Box<dyn Send>>,
}

/// Keeps a job running until it is dropped.
pub struct JobGuard {
    pub(super) registry: Weak<Registry>,
    pub(super) id: u64,
}

impl JobGuard {
    /// Gives up the guard without releasing the job, which then runs until it is stopped.
    pub fn detach(mut self) {
        self.registry = Weak::new();
    }
}

impl Drop for JobGuard {
    fn drop(&mut self) {
        if let Some(registry) = self.registry.upgrade() {
            registry.release(self.id);
        }
    }
}
