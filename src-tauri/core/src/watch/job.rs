//! A watcher as a job of the registry.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tokio::sync::Notify;

use super::{Feed, Watcher, attempts, follow::Follower, log::LogFollower, writer::Writer};
use crate::{
    cluster::Collection,
    model::{ConnectionInfo, ConnectionKind, Error, Result, Status, WatchRequest, WatcherInfo, WatcherState},
    registry::{Hold, Job, Leftovers, Reaction, Registry, Run, Tether, Upset},
};

/// So that a fault that recurs does not spin.
const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(5);

/// Starts or joins a watcher, and exempts it from the idle stop.
pub fn pin(registry: &Arc<Registry>, request: WatchRequest) -> Result<WatcherInfo> {
    let (watcher, hold) = start(registry, request, Arc::clone)?;
    hold.keep();
    watcher.update(|data| data.pinned = true);
    Ok(watcher.info())
}

/// Starts or joins a watcher, which runs at least as long as the feed lives.
pub fn attach(registry: &Arc<Registry>, request: WatchRequest, subscriber: &str, wake: Arc<Notify>) -> Result<Feed> {
    let ((watcher, inbox), hold) =
        start(registry, request, |watcher| (watcher.clone(), watcher.add_inbox(subscriber, wake)))?;
    Ok(Feed::new(watcher, inbox, Some(hold)))
}

fn start<T>(
    registry: &Arc<Registry>,
    request: WatchRequest,
    greet: impl FnOnce(&Arc<Watcher>) -> T,
) -> Result<(T, Hold)> {
    let request = request.checked()?;
    registry.start(&request.context.clone(), |id| Watcher::new(id, request, registry.event_log.clone()), greet)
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

    fn react(&self, upset: Upset) -> Reaction {
        let status = &self.data.lock().status;
        // These have no connection to lose, and a new run would open the login's page a second time.
        let only_waits = status.login.is_some() || status.state == WatcherState::Blocked;
        if matches!(upset, Upset::Sleep { .. }) && only_waits { Reaction::Keep } else { Reaction::Rerun }
    }

    fn run(
        self: Arc<Self>,
        Run { cluster, after, tether: Tether { scope, registry, .. } }: Run,
    ) -> BoxFuture<'static, ()> {
        let discarded = after.and_then(|upset| self.update(|data| data.begin_again(upset)));
        let writer = Arc::new(Writer::new(self, scope, cluster.recovered.clone()));
        Box::pin(async move {
            drop(discarded);
            if after == Some(Upset::Panic) {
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

    fn stop(&self, status: Status) -> Leftovers {
        let cache = self.close(status);
        Leftovers { bytes: cache.bytes(), _owned: Some(Box::new(cache)) }
    }
}
