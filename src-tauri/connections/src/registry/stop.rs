//! The ways in which a job ends: the user stops it, it stays idle, it finishes, or Kubetend shuts down.
//!
//! Jobs are removed and cancelled under the lock. A cleanup task then waits for them, and frees their memory.

use std::sync::Arc;

use kubetend_client::Scope;
use kubetend_common::{Error, Status, StopReason, clock::from_now, memory};
use tokio::{task::JoinHandle, time::Instant};

use super::{Cleanup, Disruption, JobSelector, Registry, State, event_log_label, job_table::Idle};

/// Freeing fewer bytes than this is not worth a thread or a system call.
const MIN_BYTES_TO_RELEASE: usize = 1 << 20;

impl Registry {
    /// Stops jobs for the user, and returns how many. It waits until their tasks have ended, their HTTP
    /// streams have been reset, and the memory is freed.
    pub async fn stop(&self, target: JobSelector<'_>) -> usize {
        let mut cleanup = Cleanup::default();
        {
            let mut state = self.state.lock();
            let ids = state.jobs.select(target);
            self.record_command(&state, target, &ids, "stopped by hand");
            for id in ids {
                let Some(entry) = state.jobs.by_id.get(&id) else { continue };
                let context = entry.context.clone();
                let key = entry.job.stop_key();
                state.remove(id, Status::stopped(StopReason::User, None), &mut cleanup);
                self.report_stop(target, &context, key);
            }
            // The stop of a context is reported even if the context had no job.
            if let JobSelector::Context(context) = target
                && state.snapshot.contexts.contains_key(context)
            {
                self.report_stop(target, context, None);
            }
            for (_, cluster) in state.clusters.iter().filter(|(id, _)| target.covers_context(id)) {
                cleanup.scopes.push(cluster.cancel_requests());
            }
        }
        let stopped = cleanup.jobs.len();
        self.spawn_cleanup(cleanup).await.ok();
        stopped
    }

    /// Tells the observer, which remembers the stop so that views do not restart the job.
    fn report_stop(&self, target: JobSelector<'_>, context: &str, key: Option<String>) {
        let Some(observer) = self.observer.get() else { return };
        if target.covers_context(context) {
            observer.context_stopped(context);
        } else if let Some(key) = key {
            observer.job_stopped(context, key);
        }
    }

    /// Stops a job that the caller started and does not want after all, and waits as [`stop`](Self::stop) does.
    pub async fn abandon(&self, id: &str, why: &str) {
        let cleanup =
            id.parse().ok().map(|id| self.remove_and_record(&mut self.state.lock(), id, StopReason::Refused, why));
        self.spawn_cleanup(cleanup.unwrap_or_default()).await.ok();
    }

    /// Stops every idle job, to free sockets for a job that is in use and cannot get one.
    pub fn stop_idle(&self) {
        let mut state = self.state.lock();
        for id in state.jobs.idle_ids() {
            self.evict(&mut state, id);
        }
    }

    /// Stops everything without waiting. The registry refuses to start anything afterwards.
    pub fn begin_shutdown(&self) {
        let mut cleanup = Cleanup::default();
        let mut state = self.state.lock();
        self.shutdown_token.cancel();
        for id in state.jobs.select(JobSelector::All) {
            state.remove(id, Status::stopped(StopReason::Shutdown, None), &mut cleanup);
        }
        cleanup.scopes.extend(state.clusters.drain().map(|(_, cluster)| cluster.retire()));
        // The lock is released first, because a runtime that has shut down drops the cleanup, and its jobs, at once.
        drop(state);
        self.spawn_cleanup(cleanup);
    }

    pub async fn shutdown(&self) {
        self.begin_shutdown();
        self.cleanup_tasks.close();
        self.cleanup_tasks.wait().await;
        self.logins.wait_for_cleanup().await;
    }

    /// Called when a guard is dropped. Without its last guard, a shared job becomes idle, and any other job stops.
    pub(super) fn release(self: &Arc<Self>, id: u64) {
        let mut state = self.state.lock();
        let Some(entry) = state.jobs.by_id.get_mut(&id) else { return };
        entry.guards -= 1;
        if entry.guards > 0 {
            return;
        }
        if entry.job.share_key().is_none() {
            let cleanup = self.remove_and_record(&mut state, id, StopReason::Idle, "it was closed");
            // A guard can outlive the runtime, which then drops the cleanup, and with it the job, at once.
            drop(state);
            self.spawn_cleanup(cleanup);
            return;
        }
        let timer = Scope::new(self.shutdown_token.child_token());
        let period = self.idle_period;
        entry.idle = Some(Idle { since: Instant::now(), _stop_timer: timer.cancel_on_drop() });
        entry.job.set_idle(Some(from_now(period)));
        let registry = self.clone();
        self.runtime.spawn(timer.clone().run(async move {
            tokio::time::sleep(period).await;
            let mut state = registry.state.lock();
            if !timer.is_cancelled() {
                registry.stop_in_background(&mut state, id, StopReason::Idle, "nobody was subscribed");
            }
        }));
    }

    pub(super) fn run_ended(self: &Arc<Self>, id: u64, run: &Scope, panicked: bool) {
        let mut state = self.state.lock();
        let Some(entry) = state.jobs.by_id.get(&id).filter(|_| !run.is_cancelled()) else { return };
        if !panicked {
            return self.stop_in_background(&mut state, id, StopReason::Finished, "it has ended");
        }
        let error = Error::internal(&format!("running {}", entry.job.describe()));
        tracing::error!("a job panicked");
        self.event_log.record(Some(&entry.context), error.message);
        let mut cleanup = Cleanup::default();
        self.disrupt(&mut state, id, Disruption::Panic, &mut cleanup);
        self.spawn_cleanup(cleanup);
    }

    pub(super) fn evict(&self, state: &mut State, id: u64) {
        self.stop_in_background(state, id, StopReason::Idle, "it was idle, and another connection needed its slot");
    }

    fn stop_in_background(&self, state: &mut State, id: u64, reason: StopReason, why: &str) {
        self.spawn_cleanup(self.remove_and_record(state, id, reason, why));
    }

    /// Removes a job, and records `why` in the event log.
    fn remove_and_record(&self, state: &mut State, id: u64, reason: StopReason, why: &str) -> Cleanup {
        let mut cleanup = Cleanup::default();
        if let Some(entry) = state.jobs.by_id.get(&id) {
            if !entry.job.logs_own_events() {
                self.event_log.record(Some(&entry.context), format!("stopped {}: {why}", event_log_label(&*entry.job)));
            }
            state.remove(id, Status::stopped(reason, None), &mut cleanup);
        }
        cleanup
    }

    /// The cleanup is a task of its own, so it goes on whether or not the caller awaits the handle.
    /// A caller that may outlive the runtime must release the lock first, since the jobs are then dropped at once.
    pub(super) fn spawn_cleanup(&self, cleanup: Cleanup) -> JoinHandle<()> {
        let Cleanup { scopes, jobs, clusters } = cleanup;
        let work = async move {
            for scope in &scopes {
                scope.wait().await;
            }
            for cluster in &clusters {
                cluster.flush().await;
            }
            let bytes: usize = jobs.iter().map(|job| job.deferred_drop.bytes).sum();
            if bytes > MIN_BYTES_TO_RELEASE {
                let free = move || {
                    drop(jobs);
                    Ok(())
                };
                memory::on_own_thread(free).await.ok();
                memory::release_soon();
            }
        };
        self.cleanup_tasks.spawn_on(work, &self.runtime)
    }
}

impl State {
    pub(super) fn remove(&mut self, id: u64, status: Status, cleanup: &mut Cleanup) {
        let Some(context) = self.jobs.remove(id, status, cleanup) else { return };
        let Some(cluster) = self.clusters.get(&context) else { return };
        if !cleanup.clusters.iter().any(|known| Arc::ptr_eq(known, cluster)) {
            cleanup.clusters.push(cluster.clone());
        }
    }
}
