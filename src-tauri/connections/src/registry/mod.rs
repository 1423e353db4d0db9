//! The registry holds every connection to a cluster as a [`Job`]. It starts, shares, reruns, stops and lists jobs.
//!
//! Invariants:
//! - A job is in the job table exactly while it runs. The code that removes it cancels its task under the
//!   same lock, so a start either joins a running job or makes a new one.
//! - Ids are never reused, and a run is cancelled before the job's next run begins.
//! - Every job's context is in the current snapshot, which changes under the same lock.
//! - No job is dropped under the lock, because it may own the guards of other jobs.
//!
//! Lock order: the registry's state, a job's own data, the event log. None is held across an await.

mod apply;
mod context_handle;
mod event_log;
mod job;
mod job_status;
mod job_table;
mod observer;
mod sleep;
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
pub use job_table::JobSelector;
use kubetend_client::{Cluster, Logins, Scope};
use kubetend_common::{Error, ErrorCode, Result, Status, clock::now_ms};
use kubetend_kubeconfig::{ContextInfo, Snapshot};
pub use observer::StopObserver;
use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::Instrument;

use self::job_table::{Cleanup, JobEntry, JobTable};
use crate::{
    model::{ConnectionInfo, Event},
    watch::RuleSource,
};

const MAX_JOBS: usize = 500;
/// Jobs other than watchers may exceed the limit by this many, so that watchers never keep out a change or a shell.
const RESERVED_JOBS: usize = 50;

pub struct Registry {
    state: Mutex<State>,
    pub event_log: Arc<EventLog>,
    pub runtime: Handle,
    pub logins: Logins,
    /// Without it, tables judge custom kinds by their columns.
    pub rule_source: OnceLock<RuleSource>,
    idle_period: Duration,
    /// The parent of every cancellation token in the registry. Shutdown cancels it.
    pub shutdown_token: CancellationToken,
    /// The tasks that clean up after stopped jobs.
    pub cleanup_tasks: TaskTracker,
    observer: OnceLock<Arc<dyn StopObserver>>,
}

struct State {
    snapshot: Arc<Snapshot>,
    /// The client of each context, created on first use.
    clusters: HashMap<String, Arc<Cluster>>,
    /// The tokens of [`Registry::cluster_and_server_token`] by context, created on first use.
    server_tokens: HashMap<String, CancellationToken>,
    jobs: JobTable,
}

impl Registry {
    pub fn new(snapshot: Snapshot, runtime: Handle, idle_period: Duration, login_timeout: Duration) -> Arc<Self> {
        let state = State {
            snapshot: Arc::new(snapshot),
            clusters: HashMap::new(),
            server_tokens: HashMap::new(),
            jobs: JobTable::default(),
        };
        let event_log = Arc::new(EventLog::default());
        let listeners = event_log.clone();
        let logins = Logins::new(login_timeout, move || listeners.emit(Event::LoginsChanged));
        let registry = Arc::new(Self {
            state: Mutex::new(state),
            event_log,
            runtime,
            logins,
            rule_source: OnceLock::new(),
            idle_period,
            shutdown_token: CancellationToken::new(),
            cleanup_tasks: TaskTracker::new(),
            observer: OnceLock::new(),
        });
        registry.watch_for_sleep();
        registry
    }

    /// Only the first call has an effect.
    pub fn set_observer(&self, observer: Arc<dyn StopObserver>) {
        self.observer.get_or_init(|| observer);
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.state.lock().snapshot.clone()
    }

    pub fn context(&self, id: &str) -> Result<ContextInfo> {
        self.snapshot().contexts.get(id).map(|context| context.info.clone()).ok_or_else(|| Error::unknown_context(id))
    }

    pub fn cluster(&self, context: &str) -> Result<Arc<Cluster>> {
        self.get_or_create_cluster(&mut self.state.lock(), context)
    }

    /// Returns the context's client, and a token that is cancelled once the context's id no longer refers to
    /// that server. Unlike the client, the token stays valid when the credentials change.
    pub fn cluster_and_server_token(&self, context: &str) -> Result<(Arc<Cluster>, CancellationToken)> {
        let mut state = self.state.lock();
        let cluster = self.get_or_create_cluster(&mut state, context)?;
        let server_token =
            state.server_tokens.entry(context.to_owned()).or_insert_with(|| self.shutdown_token.child_token());
        Ok((cluster, server_token.child_token()))
    }

    /// Returns the id that a running job's context has now, and that context's client.
    pub fn context_of(&self, job: u64) -> Result<(String, Arc<Cluster>)> {
        let mut state = self.state.lock();
        let context = state.jobs.by_id.get(&job).ok_or_else(|| Error::stopped("it was stopped"))?.context.clone();
        let cluster = self.get_or_create_cluster(&mut state, &context)?;
        Ok((context, cluster))
    }

    /// Lists the jobs, oldest first.
    pub fn list(&self) -> Vec<ConnectionInfo> {
        self.state.lock().jobs.by_id.iter().map(|(id, entry)| entry.info(*id)).collect()
    }

    /// Calls `visit` on each targeted job of type `J`. It holds the lock, so no job can stop meanwhile.
    pub fn inspect<J: Job, T>(&self, target: JobSelector<'_>, visit: impl FnMut(Arc<J>) -> T) -> Vec<T> {
        let state = self.state.lock();
        let ids = state.jobs.select(target);
        ids.iter().filter_map(|id| downcast(&state.jobs.by_id.get(id)?.job)).map(visit).collect()
    }

    /// Starts the job that `make` builds from a new id, or joins a running job that has the same share key.
    /// `on_started` is called with the job that runs, before that job can stop.
    pub fn start<J: Job, T>(
        self: &Arc<Self>,
        context: &str,
        make: impl FnOnce(u64) -> J,
        on_started: impl FnOnce(&Arc<J>) -> T,
    ) -> Result<(T, JobGuard)> {
        self.start_unless(context, |_| false, make, on_started)?.ok_or_else(|| Error::internal("starting a connection"))
    }

    /// Like [`start`](Self::start), but returns `None` if `is_blocked` is true for the job's stop key.
    pub fn start_unless<J: Job, T>(
        self: &Arc<Self>,
        context: &str,
        is_blocked: impl FnOnce(&str) -> bool,
        make: impl FnOnce(u64) -> J,
        on_started: impl FnOnce(&Arc<J>) -> T,
    ) -> Result<Option<(T, JobGuard)>> {
        // This is declared before the lock's guard, so that a job that is not needed is dropped outside the lock.
        let new_job;
        let mut state = self.state.lock();
        let cluster = self.get_or_create_cluster(&mut state, context)?;
        let new_id = state.jobs.last_id + 1;
        new_job = Arc::new(make(new_id));
        if new_job.stop_key().is_some_and(|key| is_blocked(&key)) {
            return Ok(None);
        }
        let running_id = new_job.share_key().and_then(|key| state.jobs.by_share_key.get(&key).copied());
        let id = running_id.unwrap_or(new_id);
        if id == new_id {
            self.make_room(&mut state, new_job.as_ref())?;
            self.insert_job(&mut state, id, context, new_job.clone(), cluster);
        }
        let internal_error = || Error::internal("starting a connection");
        let entry = state.jobs.by_id.get_mut(&id).ok_or_else(internal_error)?;
        let output = on_started(&downcast(&entry.job).ok_or_else(internal_error)?);
        entry.guards += 1;
        if entry.idle.take().is_some() {
            entry.job.set_idle(None);
        }
        Ok(Some((output, JobGuard { registry: Arc::downgrade(self), id })))
    }

    /// Returns how many jobs were restarted. A context also gets a new connection if all its watchers are restarted.
    pub fn restart(self: &Arc<Self>, target: JobSelector<'_>) -> usize {
        self.restart_with_reason(target, "by hand")
    }

    /// Like [`restart`](Self::restart). The history says "restarted", followed by `reason`.
    pub fn restart_with_reason(self: &Arc<Self>, target: JobSelector<'_>, reason: &str) -> usize {
        let mut state = self.state.lock();
        let mut ids = state.jobs.select(target);
        ids.retain(|id| {
            state.jobs.by_id.get(id).is_some_and(|entry| entry.job.react(Disruption::Restart) == Reaction::Rerun)
        });
        self.record_command(&state, target, &ids, &format!("restarted {reason}"));
        let mut restarted_contexts = HashSet::new();
        let mut contexts_with_other_watchers = HashSet::new();
        for (id, entry) in &state.jobs.by_id {
            if ids.contains(id) {
                entry.run_scope.cancel();
                restarted_contexts.insert(&entry.context);
            } else if entry.job.is_watcher() {
                contexts_with_other_watchers.insert(&entry.context);
            }
        }
        for (context, cluster) in &state.clusters {
            let has_restarted_job = restarted_contexts.contains(context);
            if has_restarted_job || target.covers_context(context) {
                cluster.auth.retry();
            }
            if has_restarted_job && !contexts_with_other_watchers.contains(context) {
                cluster.reconnect(&Error::stopped("the connection was restarted"));
            }
        }
        for id in &ids {
            self.rerun(&mut state, *id, Disruption::Restart);
        }
        ids.len()
    }

    fn get_or_create_cluster(&self, state: &mut State, id: &str) -> Result<Arc<Cluster>> {
        if self.shutdown_token.is_cancelled() {
            return Err(Error::stopped("Kubetend has shut down"));
        }
        let context = state.snapshot.contexts.get(id).ok_or_else(|| Error::unknown_context(id))?;
        let create = || Cluster::new(context, &self.logins, self.shutdown_token.child_token());
        Ok(state.clusters.entry(id.to_owned()).or_insert_with(create).clone())
    }

    /// If the job limit is reached, stops the job that has been idle longest, or fails if none is idle and the reserve
    /// has no room for `job`.
    fn make_room(&self, state: &mut State, job: &dyn Job) -> Result<()> {
        if state.jobs.by_id.len() < MAX_JOBS {
            return Ok(());
        }
        let Some(oldest) = state.jobs.idle_ids().first().copied() else {
            if !job.is_watcher() && state.jobs.by_id.len() < MAX_JOBS + RESERVED_JOBS {
                return Ok(());
            }
            let message = format!("{MAX_JOBS} connections are in use, which is the limit; stop some first");
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        };
        self.evict(state, oldest);
        Ok(())
    }

    fn insert_job(
        self: &Arc<Self>,
        state: &mut State,
        id: u64,
        context: &str,
        job: Arc<dyn Job>,
        cluster: Arc<Cluster>,
    ) {
        let all_runs = Scope::new(self.shutdown_token.child_token());
        if !job.logs_own_events() {
            self.event_log.record(Some(context), format!("started {}", event_log_label(&*job)));
        }
        let mut entry = JobEntry {
            job,
            context: context.to_owned(),
            started_at: now_ms(),
            run_scope: all_runs.child(),
            all_runs,
            guards: 0,
            idle: None,
            disruptions: watch::Sender::new(None),
        };
        self.spawn_run(id, &mut entry, cluster, None);
        state.jobs.last_id = id;
        if let Some(key) = entry.job.share_key() {
            state.jobs.by_share_key.insert(key, id);
        }
        if !entry.job.is_watcher() {
            self.event_log.emit(Event::ConnectionsChanged);
        }
        state.jobs.by_id.insert(id, entry);
    }

    /// Asks a job how it reacts to a disruption, and carries that out.
    fn disrupt(self: &Arc<Self>, state: &mut State, id: u64, disruption: Disruption, cleanup: &mut Cleanup) {
        let Some(entry) = state.jobs.by_id.get(&id) else { return };
        match entry.job.react(disruption) {
            Reaction::Rerun => self.rerun(state, id, disruption),
            Reaction::Stop(reason) => state.remove(id, Status::stopped(reason, None), cleanup),
            Reaction::Keep => {
                entry.disruptions.send_replace(Some(disruption));
            }
        }
    }

    /// Gives a job a new run on its context's current client.
    fn rerun(self: &Arc<Self>, state: &mut State, id: u64, after: Disruption) {
        let Some(context) = state.jobs.by_id.get(&id).map(|entry| entry.context.clone()) else { return };
        let Ok(cluster) = self.get_or_create_cluster(state, &context) else { return };
        if let Some(entry) = state.jobs.by_id.get_mut(&id) {
            self.spawn_run(id, entry, cluster, Some(after));
        }
    }

    /// Cancels the job's current run, and spawns the next.
    fn spawn_run(self: &Arc<Self>, id: u64, entry: &mut JobEntry, cluster: Arc<Cluster>, after: Option<Disruption>) {
        entry.run_scope.cancel();
        entry.run_scope = entry.all_runs.child();
        let scope = entry.run_scope.clone();
        let registry = Arc::downgrade(self);
        let context_handle = ContextHandle {
            context: entry.context.clone(),
            scope: scope.clone(),
            registry: registry.clone(),
            disruptions: entry.disruptions.subscribe(),
        };
        let work = entry.job.clone().run(Run { cluster, after, context_handle });
        let span = tracing::info_span!("run", id, context = entry.context);
        let supervised = async move {
            let panicked = AssertUnwindSafe(work).catch_unwind().await.is_err();
            if let Some(registry) = registry.upgrade() {
                registry.run_ended(id, &scope, panicked);
            }
        };
        self.runtime.spawn(entry.run_scope.run(supervised).instrument(span));
    }

    /// Records in the event log that the user has stopped or restarted these jobs.
    fn record_command(&self, state: &State, target: JobSelector<'_>, ids: &[u64], action: &str) {
        let Some(first) = ids.first().and_then(|id| state.jobs.by_id.get(id)) else { return };
        let what = if ids.len() == 1 { first.job.describe() } else { state.jobs.count_by_kind(ids) };
        let context = (ids.len() == 1 || !matches!(target, JobSelector::All)).then_some(&*first.context);
        self.event_log.record(context, format!("{what} {action}"));
    }
}

fn downcast<J: Job>(job: &Arc<dyn Job>) -> Option<Arc<J>> {
    (job.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()
}

/// Describes a job for the event log, as in "watching pods" or "the task sync".
fn event_log_label(job: &dyn Job) -> String {
    if job.is_watcher() {
        format!("watching {}", job.describe())
    } else {
        format!("the {} {}", job.noun(), job.describe())
    }
}
