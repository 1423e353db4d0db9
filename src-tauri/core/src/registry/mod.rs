//! Who is watching what: starts, shares, restarts, stops and reports watchers.
//!
//! Invariants:
//! - A watcher is in `slots` exactly while it runs. Whoever takes it out cancels its task under the
//!   same lock, so a start either joins a running watcher or makes a new one.
//! - Ids are never reused, and a cancelled task can write nothing, so it cannot touch a successor.
//! - Every watcher's context is in the current snapshot, which changes under the same lock.
//!
//! Lock order: the registry's state, a watcher's data, the journal. None is held across an await.

mod apply;
mod backoff;
mod cache;
pub mod cells;
mod decode;
mod entry;
mod feed;
mod info;
mod journal;
mod logs;
mod request;
mod subscription;
mod sync;
mod task;
mod watcher;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

pub use cells::{Cell, Column, Tone};
pub use entry::Entry;
pub use feed::{Delta, Feed};
pub use info::{Status, StopReason, WatcherInfo, WatcherState, WatcherStopped};
pub use journal::{Event, HistoryEntry, Journal};
use parking_lot::Mutex;
pub use request::{LogTarget, Shape, WatchRequest};
pub use subscription::{Batch, Item, Subscription};
use tokio::{runtime::Handle, sync::Notify};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use self::watcher::Watcher;
use crate::{
    Error, ErrorCode, Result,
    cluster::{Cluster, Logins, Scope},
    kubeconfig::Snapshot,
    memory,
    util::{count, now_ms},
};

const MAX_WATCHERS: usize = 500;
/// Freeing less than this is not worth a call to the system.
const WORTH_RELEASING: usize = 1 << 20;

pub struct Registry {
    state: Mutex<State>,
    pub journal: Arc<Journal>,
    pub runtime: Handle,
    logins: Logins,
    idle_period: Duration,
    /// The parent of every token here.
    root: CancellationToken,
    /// Stops that are under way.
    closing: TaskTracker,
}

struct State {
    snapshot: Arc<Snapshot>,
    /// Only contexts that someone has asked for have a client.
    clusters: HashMap<String, Arc<Cluster>>,
    slots: BTreeMap<u64, Slot>,
    ids: HashMap<WatchRequest, u64>,
    last_id: u64,
}

struct Slot {
    watcher: Arc<Watcher>,
    /// The present run. Waiting for it also waits for earlier ones.
    run: Scope,
    /// The parent of its runs.
    life: Scope,
    /// Dropping it calls off the idle stop.
    idle_timer: Option<DropGuard>,
}

/// Which watchers a command is for.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Watcher(&'a str),
    Context(&'a str),
    All,
}

/// What has been cancelled under the lock, and is to be waited for and freed outside it.
#[derive(Default)]
struct Closing {
    scopes: Vec<Scope>,
    caches: Vec<cache::Cache>,
}

impl Registry {
    pub fn new(
        snapshot: Snapshot,
        runtime: Handle,
        root: CancellationToken,
        idle_period: Duration,
        login_timeout: Duration,
    ) -> Arc<Self> {
        let state = State {
            snapshot: Arc::new(snapshot),
            clusters: HashMap::new(),
            slots: BTreeMap::new(),
            ids: HashMap::new(),
            last_id: 0,
        };
        let (journal, logins) = (Arc::new(Journal::new()), Logins::new(login_timeout));
        Arc::new(Self {
            state: Mutex::new(state),
            journal,
            runtime,
            logins,
            idle_period,
            root,
            closing: TaskTracker::new(),
        })
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.state.lock().snapshot.clone()
    }

    pub fn cluster(&self, context: &str) -> Result<Arc<Cluster>> {
        self.cluster_in(&mut self.state.lock(), context)
    }

    pub fn list(&self) -> Vec<WatcherInfo> {
        self.state.lock().slots.values().map(|slot| slot.watcher.info()).collect()
    }

    pub fn watcher(&self, id: &str) -> Result<Arc<Watcher>> {
        let state = self.state.lock();
        let slot = id.parse().ok().and_then(|id: u64| state.slots.get(&id));
        slot.map(|slot| slot.watcher.clone())
            .ok_or_else(|| Error::new(ErrorCode::NotFound, format!("there is no watcher \"{id}\"")))
    }

    /// Starts or joins a watcher, and exempts it from the idle stop.
    pub fn pin(self: &Arc<Self>, request: WatchRequest) -> Result<WatcherInfo> {
        let mut state = self.state.lock();
        let watcher = self.join(&mut state, request)?;
        watcher.update(|data| (data.pinned, data.idle_stop_at) = (true, None));
        Ok(watcher.info())
    }

    /// Starts or joins a watcher, which runs at least as long as the feed lives.
    pub fn attach(self: &Arc<Self>, request: WatchRequest, subscriber: &str, wake: Arc<Notify>) -> Result<Feed> {
        let mut state = self.state.lock();
        Ok(Feed::new(self.join(&mut state, request)?, Arc::downgrade(self), subscriber, wake))
    }

    pub fn restart(self: &Arc<Self>, target: Target<'_>) -> usize {
        let mut state = self.state.lock();
        let ids = state.select(target);
        let contexts: Vec<_> =
            ids.iter().filter_map(|id| Some(&*state.slots.get(id)?.watcher.request.context)).collect();
        for (id, cluster) in &state.clusters {
            if target.covers_context(id) || contexts.contains(&id.as_str()) {
                cluster.auth.retry();
            }
        }
        self.record_command(&state, target, &ids, "restarted");
        ids.iter().for_each(|id| self.rerun(&mut state, *id, None));
        ids.len()
    }

    /// Returns once the tasks have ended, the sockets are closed and the caches are freed.
    pub async fn stop(&self, target: Target<'_>) -> usize {
        let mut closing = Closing::default();
        {
            let mut state = self.state.lock();
            let ids = state.select(target);
            self.record_command(&state, target, &ids, "stopped");
            ids.iter().for_each(|id| state.remove(*id, StopReason::User, &mut closing));
            let covered = state.clusters.iter().filter(|(id, _)| target.covers_context(id));
            closing.scopes.extend(covered.map(|(_, cluster)| cluster.cancel_requests()));
        }
        let stopped = closing.caches.len();
        self.close(closing).await;
        stopped
    }

    /// Stops everything, and refuses whatever is asked afterwards.
    pub async fn shutdown(&self) {
        let mut closing = Closing::default();
        {
            let mut state = self.state.lock();
            self.root.cancel();
            state.select(Target::All).iter().for_each(|id| state.remove(*id, StopReason::Shutdown, &mut closing));
            closing.scopes.extend(state.clusters.drain().map(|(_, cluster)| cluster.retire()));
        }
        self.close(closing).await;
        self.closing.close();
        self.closing.wait().await;
    }

    fn cluster_in(&self, state: &mut State, id: &str) -> Result<Arc<Cluster>> {
        if self.root.is_cancelled() {
            return Err(Error::new(ErrorCode::Stopped, "Kubetend has shut down"));
        }
        let context = state.snapshot.contexts.get(id).ok_or_else(|| Error::unknown_context(id))?;
        Ok(state
            .clusters
            .entry(id.to_owned())
            .or_insert_with(|| Cluster::new(context, &self.logins, self.root.child_token()))
            .clone())
    }

    fn join(self: &Arc<Self>, state: &mut State, request: WatchRequest) -> Result<Arc<Watcher>> {
        let request = request.checked()?;
        let cluster = self.cluster_in(state, &request.context)?;
        if let Some(slot) = state.ids.get(&request).and_then(|id| state.slots.get_mut(id)) {
            slot.idle_timer = None;
            return Ok(slot.watcher.clone());
        }
        if state.slots.len() >= MAX_WATCHERS {
            return Err(Error::new(
                ErrorCode::LimitExceeded,
                format!("{MAX_WATCHERS} watchers are running, which is the limit; stop some first"),
            ));
        }
        state.last_id += 1;
        let watcher = Arc::new(Watcher::new(state.last_id, request.clone(), self.journal.clone()));
        let life = Scope::new(self.root.child_token());
        let run = task::spawn(self, &watcher, cluster, &life);
        self.journal.record(Some(&request.context), format!("started watching {}", request.describe()));
        state.ids.insert(request, watcher.id);
        state.slots.insert(watcher.id, Slot { watcher: watcher.clone(), run, life, idle_timer: None });
        Ok(watcher)
    }

    /// Gives a watcher a new run on its context's present client. `discard` takes its rows at once.
    fn rerun(self: &Arc<Self>, state: &mut State, id: u64, discard: Option<&mut Closing>) {
        let Some(watcher) = state.slots.get(&id).map(|slot| slot.watcher.clone()) else { return };
        let (Ok(cluster), Some(slot)) = (self.cluster_in(state, &watcher.request.context), state.slots.get_mut(&id))
        else {
            return;
        };
        slot.run.cancel();
        watcher.update(|data| {
            if let Some(closing) = discard {
                closing.caches.push(data.discard());
            }
            data.status = Status { stale_since: data.stale_since(), ..Status::new(WatcherState::Starting) };
        });
        slot.run = task::spawn(self, &watcher, cluster, &slot.life);
    }

    /// Called when a feed has left: the last one to go starts the idle period.
    fn left(self: &Arc<Self>, id: u64) {
        let mut state = self.state.lock();
        let Some(slot) = state.slots.get_mut(&id).filter(|slot| slot.watcher.is_unwanted()) else { return };
        let period = self.idle_period;
        slot.watcher.update(|data| {
            data.idle_stop_at = Some(now_ms().saturating_add(period.as_millis().try_into().unwrap_or(i64::MAX)))
        });
        let timer = Scope::new(self.root.child_token());
        slot.idle_timer = Some(timer.cancel_on_drop());
        let registry = self.clone();
        self.runtime.spawn(async move {
            if timer.run(tokio::time::sleep(period)).await.is_some() {
                registry.expire(id, &timer, StopReason::Idle);
            }
        });
    }

    /// Stops a watcher on behalf of `cause`, unless that has been called off meanwhile.
    fn expire(&self, id: u64, cause: &Scope, reason: StopReason) {
        let mut closing = Closing::default();
        let mut state = self.state.lock();
        if let Some(slot) = state.slots.get(&id).filter(|_| !cause.is_cancelled()) {
            let request = &slot.watcher.request;
            let why = if reason == StopReason::Idle { "nobody was subscribed" } else { "the log ended" };
            self.journal.record(Some(&request.context), format!("stopped watching {}: {why}", request.describe()));
            state.remove(id, reason, &mut closing);
            drop(self.close(closing));
        }
    }

    /// The work goes on even if the returned future is dropped.
    fn close(&self, closing: Closing) -> impl Future<Output = ()> + use<> {
        let work = async move {
            for scope in &closing.scopes {
                scope.ended().await;
            }
            if closing.caches.iter().map(cache::Cache::bytes).sum::<usize>() > WORTH_RELEASING {
                let _ = tokio::task::spawn_blocking(move || drop(closing)).await;
                memory::release_soon();
            }
        };
        let task = self.closing.spawn_on(work, &self.runtime);
        async move { drop(task.await) }
    }

    fn record_command(&self, state: &State, target: Target<'_>, ids: &[u64], verb: &str) {
        let Some(request) = ids.first().and_then(|id| state.slots.get(id)).map(|slot| &slot.watcher.request) else {
            return;
        };
        let what = if ids.len() == 1 { request.describe() } else { count(ids.len(), "watcher") };
        let context = (ids.len() == 1 || !matches!(target, Target::All)).then_some(&*request.context);
        self.journal.record(context, format!("{what} {verb} by hand"));
    }
}

impl Target<'_> {
    fn covers_context(self, id: &str) -> bool {
        matches!(self, Self::All) || matches!(self, Self::Context(context) if context == id)
    }
}

impl State {
    fn select(&self, target: Target<'_>) -> Vec<u64> {
        match target {
            Target::Watcher(id) => id.parse().ok().filter(|id| self.slots.contains_key(id)).into_iter().collect(),
            _ => self
                .slots
                .iter()
                .filter(|(_, slot)| target.covers_context(&slot.watcher.request.context))
                .map(|(id, _)| *id)
                .collect(),
        }
    }

    fn remove(&mut self, id: u64, reason: StopReason, closing: &mut Closing) {
        let Some(slot) = self.slots.remove(&id) else { return };
        self.ids.remove(&slot.watcher.request);
        slot.life.cancel();
        closing.caches.push(slot.watcher.close(reason));
        closing.scopes.push(slot.life);
    }
}
