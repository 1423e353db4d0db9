//! All that the registry knows of what it runs.

use std::{
    any::Any,
    sync::{Arc, Weak},
};

use futures_util::future::BoxFuture;

use super::{ContextHandle, Registry};
use crate::{
    cluster::Cluster,
    model::{ConnectionInfo, ConnectionKind, Status, StopReason, WatcherState},
};

/// Every method is called under the registry's lock: it must be quick, and must not call back, not
/// even by dropping a [`JobGuard`]. What takes time belongs in the future of a run, or in [`DeferredDrop`].
pub trait Job: Any + Send + Sync {
    fn kind(&self) -> ConnectionKind;

    /// What it does, in a few words.
    fn describe(&self) -> String;

    fn state(&self) -> WatcherState;

    /// Adds what is particular to its kind.
    fn report(&self, _info: &mut ConnectionInfo) {}

    fn is_watcher(&self) -> bool {
        false
    }

    /// Whether its start and its end are left out of the timeline.
    fn records_own_history(&self) -> bool {
        false
    }

    /// Jobs with equal keys are one job, which outlives its last guard by the idle period. One with
    /// `None` is never shared, and so stops with its guard.
    fn share_key(&self) -> Option<String> {
        None
    }

    /// What it follows in its context, if a view would start it again when it is opened. A stop by hand is kept under this.
    fn stop_key(&self) -> Option<String> {
        None
    }

    fn react(&self, disruption: Disruption) -> Reaction;

    /// Begins a run. The one before has been cancelled. If the future ends, the job has finished.
    fn run(self: Arc<Self>, run: Run) -> BoxFuture<'static, ()>;

    /// Its last guard was dropped, so it stops at this time. With `None`, it has a guard again.
    fn set_idle(&self, _stop_at: Option<i64>) {}

    /// It has left the registry, and its run is cancelled.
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
    /// Its context has another server or CA, and so may be another cluster.
    Server,
    /// Its context has other TLS or proxy settings, or has become usable or unusable.
    Connection,
    Credentials,
    /// The process did not run from this time until now, so its connections may be dead.
    Sleep {
        since: i64,
    },
    /// Someone asked for a restart.
    Restart,
    /// Its run panicked.
    Panic,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reaction {
    Keep,
    Rerun,
    Stop(StopReason),
}

impl Reaction {
    /// For a job that makes each request on the context's present client.
    pub fn for_task(disruption: Disruption) -> Self {
        match disruption {
            Disruption::Sleep { .. } => Self::Keep,
            other => Self::for_stream(other),
        }
    }

    /// For a job that lives on one upgraded socket, and cannot take up its work on another.
    pub fn for_stream(disruption: Disruption) -> Self {
        match disruption {
            Disruption::Server => Self::Stop(StopReason::ContextChanged),
            Disruption::Sleep { .. } => Self::Stop(StopReason::Cut),
            Disruption::Panic => Self::Stop(StopReason::Failed),
            Disruption::Connection | Disruption::Credentials | Disruption::Restart => Self::Keep,
        }
    }
}

pub struct Run {
    pub cluster: Arc<Cluster>,
    /// `None` for the first run.
    pub after: Option<Disruption>,
    pub context_handle: ContextHandle,
}

/// What a stopped job owned. It is dropped outside the registry's lock.
#[derive(Default)]
pub struct DeferredDrop {
    pub bytes: usize,
    pub _owned: Option<Box<dyn Send>>,
}

/// Keeps a job running until it is dropped.
pub struct JobGuard {
    pub(super) registry: Weak<Registry>,
    pub(super) id: u64,
}

impl JobGuard {
    /// The job then runs until it is stopped.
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
