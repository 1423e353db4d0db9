//! A watcher as a job of the registry.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tokio::sync::Notify;

use super::{Feed, Watcher, attempts, follow::Follower, log::LogFollower, writer::Writer};
use crate::{
    cluster::Collection,
    model::{ConnectionInfo, ConnectionKind, Error, Result, Status, WatchRequest, WatcherInfo, WatcherState},
    policy::ViewStops,
    registry::{ContextHandle, DeferredDrop, Disruption, Job, Reaction, Registry, Run},
};

/// So that a fault that recurs does not spin.
const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(5);

/// Starts or joins a watcher, and exempts it from the idle stop.
pub fn pin(registry: &Arc<Registry>, request: WatchRequest) -> Result<WatcherInfo> {
    let request = request.checked()?;
    let make = |id| Watcher::new(id, request.clone(), registry.event_log.clone());
    let (watcher, guard) = registry.start(&request.context, make, Arc::clone)?;
    guard.detach();
    watcher.update(|data| data.pinned = true);
    Ok(watcher.info())
}

/// Starts or joins a watcher, which runs at least as long as the feed lives. `None` if it is stopped by hand.
pub fn attach(
    registry: &Arc<Registry>,
    stops: &ViewStops,
    request: WatchRequest,
    subscriber: &str,
    wake: Arc<Notify>,
) -> Result<Option<Feed>> {
    let request = request.checked()?;
    let started = registry.start_unless(
        &request.context,
        |key| stops.blocks(&request.context, key),
        |id| Watcher::new(id, request.clone(), registry.event_log.clone()),
        |watcher| (watcher.clone(), watcher.add_inbox(subscriber, wake)),
    )?;
    Ok(started.map(|((watcher, inbox), guard)| Feed::new(watcher, inbox, Some(guard))))
}

/// Ends the stop by hand that keeps [`attach`] from starting this watcher.
pub fn resume(stops: &ViewStops, request: &WatchRequest) {
    if let Ok(request) = request.clone().checked() {
        stops.resume(&request.context, &stop_key(&request));
    }
}

/// It leaves the context out, so that it is the same after a rename.
fn stop_key(request: &WatchRequest) -> String {
    format!("{:?}", WatchRequest { context: String::new(), ..request.clone() })
}

impl Job for Watcher {
    fn kind(&self) -> ConnectionKind {
        if self.request.log.is_some() { ConnectionKind::Log } else { ConnectionKind::Watch }
    }

    fn describe(&self) -> String {
        self.request.describe()
    }

    fn state(&self) -> WatcherState {
        self.data.lock().status.state
    }

    fn report(&self, info: &mut ConnectionInfo) {
        info.error = self.data.lock().status.error.clone();
    }

    fn is_watcher(&self) -> bool {
        true
    }

    fn share_key(&self) -> Option<String> {
        Some(format!("{:?}", self.request))
    }

    fn stop_key(&self) -> Option<String> {
        Some(stop_key(&self.request))
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        let status = &self.data.lock().status;
        // These have no connection to lose, and a new run would open the login's page a second time.
        let only_waits = status.login.is_some() || status.state == WatcherState::Blocked;
        if matches!(disruption, Disruption::Sleep { .. }) && only_waits { Reaction::Keep } else { Reaction::Rerun }
    }

    fn run(
        self: Arc<Self>,
        Run { cluster, after, context_handle: ContextHandle { scope, registry, .. } }: Run,
    ) -> BoxFuture<'static, ()> {
        let discarded = after.and_then(|disruption| self.update(|data| data.begin_again(disruption)));
        let writer = Arc::new(Writer::new(self, scope, cluster.recovered.clone()));
        Box::pin(async move {
            drop(discarded);
            if after == Some(Disruption::Panic) {
                writer.fail(WatcherState::Retrying, Error::internal("following the cluster"), Some(PAUSE_AFTER_PANIC));
                tokio::time::sleep(PAUSE_AFTER_PANIC).await;
            }
            let retried = cluster.auth.retries();
            let (request, connect) = (writer.request(), || cluster.session(writer.clone()));
            match &request.log {
                Some(target) => {
                    attempts::repeat(LogFollower { writer: &writer, target, connect }, &writer, retried, registry).await
                }
                None => {
                    let follower = Follower::new(&writer, || Ok(Collection::new(connect()?, request)));
                    attempts::repeat(follower, &writer, retried, registry).await;
                }
            }
        })
    }

    fn set_idle(&self, stop_at: Option<i64>) {
        self.update(|data| data.idle_stop_at = stop_at);
        if stop_at.is_none() {
            self.wanted.notify_one();
        }
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        let cache = self.close(status);
        DeferredDrop { bytes: cache.bytes(), _owned: Some(Box::new(cache)) }
    }
}
