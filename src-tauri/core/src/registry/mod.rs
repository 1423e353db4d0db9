//! Every connection to a cluster, as a [`Job`]: starts, shares, reruns, stops and lists them.
//!
//! Invariants:
//! - A job is in `slots` exactly while it runs. Whoever takes it out cancels its task under the
//!   same lock, so a start either joins a running job or makes a new one.
//! - Ids are never reused, and a run is cancelled before its successor begins.
//! - Every job's context is in the current snapshot, which changes under the same lock.
//! - No job is dropped under the lock, because it may own the guards of others.
//!
//! Lock order: the registry's state, a job's own data, the event log. None is held across an await.

mod apply;
mod context_handle;
mod event_log;
mod job;
mod job_status;
mod observer;
mod sleep;
mod slots;
mod stop;
#[cfg(test)]
pub mod tests;

use std::{
    any::Any,
    collections::{HashMap, HashSet},
    panic::AssertUnwindSafe,
    sync::{Arc, OnceLock},
    time::Duration,
};

pub use context_handle::ContextHandle;
pub use event_log::EventLog;
use futures_util::FutureExt;
pub use job::{DeferredDrop, Disruption, Job, JobGuard, Reaction, Run};
pub use job_status::JobStatus;
pub use observer::Observer;
use parking_lot::Mutex;
pub use slots::Target;
use tokio::{runtime::Handle, sync::watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::Instrument;

use self::slots::{Closing, Slot, Slots};
use crate::{
    cluster::{Cluster, Logins, Scope},
    kubeconfig::{ContextInfo, Snapshot},
    model::{ConnectionInfo, Error, ErrorCode, Event, Result, Status},
    util::now_ms,
};

const MAX_JOBS: usize = 500;

pub struct Registry {
    state: Mutex<State>,
    pub event_log: Arc<EventLog>,
    pub runtime: Handle,
    pub logins: Logins,
    idle_period: Duration,
    /// The parent of every token here.
    pub root: CancellationToken,
    /// Stops that are under way.
    closing: TaskTracker,
    observer: OnceLock<Arc<dyn Observer>>,
}

struct State {
    snapshot: Arc<Snapshot>,
    /// Only contexts that someone has asked for have a client.
    clusters: HashMap<String, Arc<Cluster>>,
    /// Only contexts that someone has asked for have one.
    server_tokens: HashMap<String, CancellationToken>,
    slots: Slots,
}

impl Registry {
    pub fn new(snapshot: Snapshot, runtime: Handle, idle_period: Duration, login_timeout: Duration) -> Arc<Self> {
        let (clusters, server_tokens, slots) = Default::default();
        let state = State { snapshot: Arc::new(snapshot), clusters, server_tokens, slots };
        let event_log = Arc::new(EventLog::new());
        let listeners = event_log.clone();
        let logins = Logins::new(login_timeout, move || listeners.emit(Event::LoginsChanged));
        let (root, closing) = Default::default();
        let registry = Arc::new(Self {
            state: Mutex::new(state),
            event_log,
            runtime,
            logins,
            idle_period,
            root,
            closing,
            observer: OnceLock::new(),
        });
        registry.watch_for_sleep();
        registry
    }

    /// Only the first call has an effect.
    pub fn set_observer(&self, observer: Arc<dyn Observer>) {
        self.observer.get_or_init(|| observer);
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.state.lock().snapshot.clone()
    }

    pub fn context(&self, id: &str) -> Result<ContextInfo> {
        self.snapshot().contexts.get(id).map(|it| it.info.clone()).ok_or_else(|| Error::unknown_context(id))
    }

    pub fn cluster(&self, context: &str) -> Result<Arc<Cluster>> {
        self.cluster_in(&mut self.state.lock(), context)
    }

    /// The context's client, and a token that is cancelled once its id no longer stands for that server.
    /// Unlike the client, the token outlives new credentials.
    pub fn cluster_and_server_token(&self, context: &str) -> Result<(Arc<Cluster>, CancellationToken)> {
        let mut state = self.state.lock();
        let cluster = self.cluster_in(&mut state, context)?;
        Ok((
            cluster,
            state.server_tokens.entry(context.to_owned()).or_insert_with(|| self.root.child_token()).child_token(),
        ))
    }

    /// Oldest first.
    pub fn list(&self) -> Vec<ConnectionInfo> {
        self.state.lock().slots.by_id.iter().map(|(id, slot)| slot.info(*id)).collect()
    }

    /// Looks at the chosen jobs that are of one type, while none can stop.
    pub fn inspect<J: Job, T>(&self, target: Target<'_>, look: impl FnMut(Arc<J>) -> T) -> Vec<T> {
        let slots = &self.state.lock().slots;
        slots.select(target).iter().filter_map(|id| downcast(&slots.by_id.get(id)?.job)).map(look).collect()
    }

    /// Starts the job that `make` gives for a new id, or joins an equal one.
    /// `on_started` is called with the one that runs, before that can stop.
    pub fn start<J: Job, T>(
        self: &Arc<Self>,
        context: &str,
        make: impl FnOnce(u64) -> J,
        on_started: impl FnOnce(&Arc<J>) -> T,
    ) -> Result<(T, JobGuard)> {
        self.start_unless(context, |_| false, make, on_started)?.ok_or_else(|| Error::internal("starting a connection"))
    }

    /// As [`start`](Self::start), but gives `None` if `is_blocked` says so of the job's stop key.
    pub fn start_unless<J: Job, T>(
        self: &Arc<Self>,
        context: &str,
        is_blocked: impl FnOnce(&str) -> bool,
        make: impl FnOnce(u64) -> J,
        on_started: impl FnOnce(&Arc<J>) -> T,
    ) -> Result<Option<(T, JobGuard)>> {
        let made;
        // Declared later, so that a job that is not needed is dropped after the guard.
        let mut state = self.state.lock();
        let cluster = self.cluster_in(&mut state, context)?;
        let new_id = state.slots.last_id + 1;
        made = Arc::new(make(new_id));
        if made.stop_key().is_some_and(|key| is_blocked(&key)) {
            return Ok(None);
        }
        let id = made.share_key().and_then(|key| state.slots.shared.get(&key).copied()).unwrap_or(new_id);
        if id == new_id {
            self.make_room(&mut state)?;
            self.admit(&mut state, id, context, made.clone(), cluster);
        }
        let lost = || Error::internal("starting a connection");
        let slot = state.slots.by_id.get_mut(&id).ok_or_else(lost)?;
        let output = on_started(&downcast(&slot.job).ok_or_else(lost)?);
        slot.guards += 1;
        if slot.idle.take().is_some() {
            slot.job.set_idle(None);
        }
        Ok(Some((output, JobGuard { registry: Arc::downgrade(self), id })))
    }

    /// Returns how many jobs run again. A context gets a new connection if all its watchers do.
    pub fn restart(self: &Arc<Self>, target: Target<'_>) -> usize {
        let mut state = self.state.lock();
        let mut ids = state.slots.select(target);
        ids.retain(|id| {
            state.slots.by_id.get(id).is_some_and(|slot| slot.job.react(Disruption::Restart) == Reaction::Rerun)
        });
        self.record_command(&state, target, &ids, "restarted");
        let (mut restarted, mut spared) = (HashSet::new(), HashSet::new());
        for (id, slot) in &state.slots.by_id {
            if ids.contains(id) {
                slot.run.cancel();
                restarted.insert(&slot.context);
            } else if slot.job.is_watcher() {
                spared.insert(&slot.context);
            }
        }
        for (context, cluster) in &state.clusters {
            if restarted.contains(context) || target.covers_context(context) {
                cluster.auth.retry();
            }
            if restarted.contains(context) && !spared.contains(context) {
                cluster.reconnect(&Error::stopped("the connection was restarted"));
            }
        }
        for id in &ids {
            self.rerun(&mut state, *id, Disruption::Restart);
        }
        ids.len()
    }

    fn cluster_in(&self, state: &mut State, id: &str) -> Result<Arc<Cluster>> {
        if self.root.is_cancelled() {
            return Err(Error::stopped("Kubetend has shut down"));
        }
        let context = state.snapshot.contexts.get(id).ok_or_else(|| Error::unknown_context(id))?;
        let new = || Cluster::new(context, &self.logins, self.root.child_token());
        Ok(state.clusters.entry(id.to_owned()).or_insert_with(new).clone())
    }

    fn make_room(&self, state: &mut State) -> Result<()> {
        if state.slots.by_id.len() < MAX_JOBS {
            return Ok(());
        }
        let Some(oldest) = state.slots.idle().first().copied() else {
            let message = format!("{MAX_JOBS} connections are in use, which is the limit; stop some first");
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        };
        self.evict(state, oldest);
        Ok(())
    }

    fn admit(self: &Arc<Self>, state: &mut State, id: u64, context: &str, job: Arc<dyn Job>, cluster: Arc<Cluster>) {
        let life = Scope::new(self.root.child_token());
        if !job.records_own_history() {
            self.event_log.record(Some(context), format!("started {}", activity(&*job)));
        }
        let mut slot = Slot {
            job,
            context: context.to_owned(),
            started_at: now_ms(),
            run: life.child(),
            life,
            guards: 0,
            idle: None,
            disruptions: watch::Sender::new(None),
        };
        self.spawn(id, &mut slot, cluster, None);
        state.slots.last_id = id;
        state.slots.shared.extend(slot.job.share_key().map(|key| (key, id)));
        if !slot.job.is_watcher() {
            self.event_log.emit(Event::ConnectionsChanged);
        }
        state.slots.by_id.insert(id, slot);
    }

    /// Does what a job wants done about a disruption.
    fn disruption(self: &Arc<Self>, state: &mut State, id: u64, disruption: Disruption, closing: &mut Closing) {
        let Some(slot) = state.slots.by_id.get(&id) else { return };
        match slot.job.react(disruption) {
            Reaction::Rerun => self.rerun(state, id, disruption),
            Reaction::Stop(reason) => state.remove(id, Status::stopped(reason, None), closing),
            Reaction::Keep => {
                slot.disruptions.send_replace(Some(disruption));
            }
        }
    }

    /// Gives a job a new run on its context's present client.
    fn rerun(self: &Arc<Self>, state: &mut State, id: u64, after: Disruption) {
        let Some(context) = state.slots.by_id.get(&id).map(|slot| slot.context.clone()) else { return };
        if let (Ok(cluster), Some(slot)) = (self.cluster_in(state, &context), state.slots.by_id.get_mut(&id)) {
            self.spawn(id, slot, cluster, Some(after));
        }
    }

    fn spawn(self: &Arc<Self>, id: u64, slot: &mut Slot, cluster: Arc<Cluster>, after: Option<Disruption>) {
        slot.run.cancel();
        slot.run = slot.life.child();
        let (scope, registry) = (slot.run.clone(), Arc::downgrade(self));
        let (context, disruptions) = (slot.context.clone(), slot.disruptions.subscribe());
        let context_handle = ContextHandle { context, scope: scope.clone(), registry: registry.clone(), disruptions };
        let work = slot.job.clone().run(Run { cluster, after, context_handle });
        let span = tracing::info_span!("run", id, context = slot.context);
        let supervised = async move {
            let panicked = AssertUnwindSafe(work).catch_unwind().await.is_err();
            if let Some(registry) = registry.upgrade() {
                registry.run_ended(id, &scope, panicked);
            }
        };
        self.runtime.spawn(slot.run.run(supervised).instrument(span));
    }

    fn record_command(&self, state: &State, target: Target<'_>, ids: &[u64], verb: &str) {
        let Some(first) = ids.first().and_then(|id| state.slots.by_id.get(id)) else { return };
        let what = if ids.len() == 1 { first.job.describe() } else { state.slots.tally(ids) };
        let context = (ids.len() == 1 || !matches!(target, Target::All)).then_some(&*first.context);
        self.event_log.record(context, format!("{what} {verb} by hand"));
    }
}

fn downcast<J: Job>(job: &Arc<dyn Job>) -> Option<Arc<J>> {
    (job.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()
}

/// "watching pods", "the task sync".
fn activity(job: &dyn Job) -> String {
    if job.is_watcher() {
        format!("watching {}", job.describe())
    } else {
        format!("the {} {}", job.noun(), job.describe())
    }
}
