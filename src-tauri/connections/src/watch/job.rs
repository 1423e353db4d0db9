//! A watcher as a job of the registry.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use kubetend_client::Collection;
use kubetend_common::{Error, Result, Status, WatchRequest, WatcherState};
use tokio::sync::Notify;

use super::{Feed, Watcher, follow::ResourceFollower, retry::run_with_retries, writer::Writer};
use crate::{
    model::{ConnectionInfo, ConnectionKind, WatcherInfo},
    registry::{ContextHandle, DeferredDrop, Disruption, Job, Reaction, Registry, Run},
    stops::ViewStops,
};

/// The pause keeps a panic that recurs from becoming a busy loop.
const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(5);

/// Starts or joins a watcher, and exempts it from the idle stop.
pub fn pin(registry: &Arc<Registry>, request: WatchRequest) -> Result<WatcherInfo> {
    let request = request.validated()?;
    let make = |id| Watcher::new(id, request.clone(), registry.event_log.clone());
    let (watcher, guard) = registry.start(&request.context, make, Arc::clone)?;
    guard.detach();
    watcher.update(|data| data.pinned = true);
    Ok(watcher.info())
}

/// Starts or joins a watcher, which runs at least as long as the feed lives.
/// Returns `None` if the user has stopped that watcher.
pub fn attach(
    registry: &Arc<Registry>,
    stops: &ViewStops,
    request: WatchRequest,
    subscriber: &str,
    wake: Arc<Notify>,
) -> Result<Option<Feed>> {
    let request = request.validated()?;
    let started = registry.start_unless(
        &request.context,
        |key| stops.blocks(&request.context, key),
        |id| Watcher::new(id, request.clone(), registry.event_log.clone()),
        |watcher| (watcher.clone(), watcher.add_inbox(subscriber, wake)),
    )?;
    Ok(started.map(|((watcher, inbox), guard)| Feed::new(watcher, inbox, Some(guard))))
}

/// Returns whether a stop by hand keeps [`attach`] from starting this watcher.
pub fn is_stopped(stops: &ViewStops, request: &WatchRequest) -> bool {
    request.clone().validated().is_ok_and(|request| stops.blocks(&request.context, &stop_key(&request)))
}

/// Lifts the user's stop that keeps [`attach`] from starting this watcher.
pub fn resume(stops: &ViewStops, request: &WatchRequest) {
    if let Ok(request) = request.clone().validated() {
        stops.resume(&request.context, &stop_key(&request));
    }
}

/// The key leaves the context out, so that it stays the same when the context is renamed.
fn stop_key(request: &WatchRequest) -> String {
    let mut request = request.clone();
    request.context.clear();
    format!("{request:?}")
}

impl Job for Watcher {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Watch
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
        // A watcher that is blocked or waits for a login has no connection to lose, and a new run would
        // open the login page a second time.
        let is_waiting = status.login.is_some() || status.state == WatcherState::Blocked;
        if matches!(disruption, Disruption::Sleep { .. }) && is_waiting { Reaction::Keep } else { Reaction::Rerun }
    }

    fn run(self: Arc<Self>, run: Run) -> BoxFuture<'static, ()> {
        let Run { cluster, after, context_handle: ContextHandle { scope, registry, .. } } = run;
        let old_cache = after.and_then(|disruption| self.update(|data| data.prepare_rerun(disruption)));
        let mut writer = Writer::new(self, scope, cluster.recovered.clone());
        writer.rule_source = registry.upgrade().and_then(|registry| registry.rule_source.get().cloned());
        let writer = Arc::new(writer);
        Box::pin(async move {
            // The cache is freed here, outside the registry's lock.
            drop(old_cache);
            if after == Some(Disruption::Panic) {
                let error = Error::internal("following the cluster");
                writer.set_failed(WatcherState::Retrying, error, Some(PAUSE_AFTER_PANIC));
                tokio::time::sleep(PAUSE_AFTER_PANIC).await;
            }
            let login_retried = cluster.auth.subscribe_to_retries();
            let request = writer.request();
            let connect = || Ok(Collection::new(cluster.session(writer.clone())?, request));
            run_with_retries(ResourceFollower::new(&writer, connect), &writer, login_retried, registry).await;
        })
    }

    fn set_idle(&self, stop_at: Option<i64>) {
        self.update(|data| data.idle_stop_at = stop_at);
        if stop_at.is_none() {
            self.no_longer_idle.notify_one();
        }
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        let cache = self.close(status);
        DeferredDrop { bytes: cache.bytes(), _owned: Some(Box::new(cache)) }
    }
}
