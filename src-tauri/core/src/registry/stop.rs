//! The ways in which a job ends: by hand, by idling, by itself, and at shutdown.

use std::sync::Arc;

use tokio::{task::JoinHandle, time::Instant};

use super::{Closing, Disruption, Registry, State, Target, activity};
use crate::{
    cluster::Scope,
    memory,
    model::{Error, Status, StopReason},
    util::from_now,
};

/// Freeing less than this is not worth a thread, or a call to the system.
const WORTH_RELEASING: usize = 1 << 20;

impl Registry {
    /// Returns once the tasks have ended, the server has been told and the memory is freed.
    pub async fn stop(&self, target: Target<'_>) -> usize {
        let mut closing = Closing::default();
        {
            let mut state = self.state.lock();
            let ids = state.slots.select(target);
            self.record_command(&state, target, &ids, "stopped");
            for id in ids {
                let Some(slot) = state.slots.by_id.get(&id) else { continue };
                let context = slot.context.clone();
                let key = slot.job.stop_key();
                state.remove(id, Status::stopped(StopReason::User, None), &mut closing);
                self.report_stop(target, &context, key);
            }
            // It may have had no job.
            if let Target::Context(context) = target
                && state.snapshot.contexts.contains_key(context)
            {
                self.report_stop(target, context, None);
            }
            for (_, cluster) in state.clusters.iter().filter(|(id, _)| target.covers_context(id)) {
                closing.scopes.push(cluster.cancel_requests());
            }
        }
        let stopped = closing.jobs.len();
        self.close(closing).await.ok();
        stopped
    }

    fn report_stop(&self, target: Target<'_>, context: &str, key: Option<String>) {
        let Some(observer) = self.observer.get() else { return };
        if target.covers_context(context) {
            observer.context_stopped(context);
        } else if let Some(key) = key {
            observer.job_stopped(context, key);
        }
    }

    /// Stops a job that its starter does not want after all, and waits as [`stop`](Self::stop) does.
    pub async fn abandon(&self, id: &str, why: &str) {
        let closing = id.parse().ok().map(|id| self.take_out(&mut self.state.lock(), id, StopReason::Refused, why));
        self.close(closing.unwrap_or_default()).await.ok();
    }

    /// Stops every idle job, for one that is wanted and can get no socket.
    pub fn stop_idle(&self) {
        let mut state = self.state.lock();
        for id in state.slots.idle() {
            self.evict(&mut state, id);
        }
    }

    /// Stops everything, and refuses whatever is asked afterwards. Does not wait.
    pub fn shut(&self) {
        let mut closing = Closing::default();
        let mut state = self.state.lock();
        self.root.cancel();
        for id in state.slots.select(Target::All) {
            state.remove(id, Status::stopped(StopReason::Shutdown, None), &mut closing);
        }
        closing.scopes.extend(state.clusters.drain().map(|(_, cluster)| cluster.retire()));
        // A runtime that has shut down drops the work on the spot.
        drop(state);
        self.close(closing);
    }

    pub async fn shutdown(&self) {
        self.shut();
        self.closing.close();
        self.closing.wait().await;
        self.logins.finish().await;
    }

    /// The last guard to go starts the idle period of a job that can be shared, and stops any other.
    pub(super) fn release(self: &Arc<Self>, id: u64) {
        let mut state = self.state.lock();
        let Some(slot) = state.slots.by_id.get_mut(&id) else { return };
        slot.guards -= 1;
        if slot.guards > 0 {
            return;
        }
        if slot.job.share_key().is_none() {
            return self.expire(&mut state, id, StopReason::Idle, "it was closed");
        }
        let (timer, period) = (Scope::new(self.root.child_token()), self.idle_period);
        slot.idle = Some((Instant::now(), timer.cancel_on_drop()));
        slot.job.set_idle(Some(from_now(period)));
        let registry = self.clone();
        self.runtime.spawn(timer.clone().run(async move {
            tokio::time::sleep(period).await;
            let mut state = registry.state.lock();
            if !timer.is_cancelled() {
                registry.expire(&mut state, id, StopReason::Idle, "nobody was subscribed");
            }
        }));
    }

    pub(super) fn run_ended(self: &Arc<Self>, id: u64, run: &Scope, panicked: bool) {
        let mut state = self.state.lock();
        let Some(slot) = state.slots.by_id.get(&id).filter(|_| !run.is_cancelled()) else { return };
        if !panicked {
            return self.expire(&mut state, id, StopReason::Finished, "it has ended");
        }
        let error = Error::internal(&format!("running {}", slot.job.describe()));
        tracing::error!("a job panicked");
        self.event_log.record(Some(&slot.context), error.message);
        let mut closing = Closing::default();
        self.disruption(&mut state, id, Disruption::Panic, &mut closing);
        self.close(closing);
    }

    pub(super) fn evict(&self, state: &mut State, id: u64) {
        self.expire(state, id, StopReason::Idle, "it was idle, and another needed its place");
    }

    fn expire(&self, state: &mut State, id: u64, reason: StopReason, why: &str) {
        self.close(self.take_out(state, id, reason, why));
    }

    fn take_out(&self, state: &mut State, id: u64, reason: StopReason, why: &str) -> Closing {
        let mut closing = Closing::default();
        if let Some(slot) = state.slots.by_id.get(&id) {
            if !slot.job.records_own_history() {
                self.event_log.record(Some(&slot.context), format!("stopped {}: {why}", activity(&*slot.job)));
            }
            state.remove(id, Status::stopped(reason, None), &mut closing);
        }
        closing
    }

    /// The work is a task of its own, so it goes on whether or not anyone waits for it.
    pub(super) fn close(&self, closing: Closing) -> JoinHandle<()> {
        let Closing { scopes, jobs, clusters } = closing;
        let work = async move {
            for scope in &scopes {
                scope.ended().await;
            }
            for cluster in &clusters {
                cluster.flush().await;
            }
            if jobs.iter().map(|(_, deferred_drop)| deferred_drop.bytes).sum::<usize>() > WORTH_RELEASING {
                let free = move || {
                    drop(jobs);
                    Ok(())
                };
                memory::on_own_thread(free).await.ok();
                memory::release_soon();
            }
        };
        self.closing.spawn_on(work, &self.runtime)
    }
}

impl State {
    pub(super) fn remove(&mut self, id: u64, status: Status, closing: &mut Closing) {
        let cluster = self.slots.remove(id, status, closing).and_then(|context| self.clusters.get(&context));
        if let Some(cluster) =
            cluster.filter(|cluster| !closing.clusters.iter().any(|known| Arc::ptr_eq(known, cluster)))
        {
            closing.clusters.push(cluster.clone());
        }
    }
}
