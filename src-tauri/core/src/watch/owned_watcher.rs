//! A watcher that belongs to another job. It is not listed or shared, and ends with that job.

use std::sync::Arc;

use tokio::sync::Notify;
use tokio_util::sync::DropGuard;

use super::{Delta, Feed, Watcher};
use crate::{
    model::{WatchRequest, WatcherState},
    registry::{ContextHandle, EventLog, Job, Run},
};

pub struct OwnedWatcher {
    feed: Feed,
    wake: Arc<Notify>,
    _running: DropGuard,
}

impl OwnedWatcher {
    pub fn start(context_handle: &ContextHandle, request: WatchRequest) -> Self {
        let (watcher, wake) = (Arc::new(Watcher::new(0, request, Arc::new(EventLog::new()))), Arc::new(Notify::new()));
        let feed = Feed::new(watcher.clone(), watcher.add_inbox("", wake.clone()), None);
        let (scope, mut context_handle) = (context_handle.scope.child(), context_handle.clone());
        scope.spawn(async move {
            let mut after = None;
            context_handle.ignore_past_disruptions();
            while let Ok(cluster) = context_handle.cluster() {
                let mut own = context_handle.clone();
                own.scope = context_handle.scope.child();
                let _this_run = own.scope.cancel_on_drop();
                tokio::select! {
                    () = watcher.clone().run(Run { cluster, after, context_handle: own }) => return,
                    disruption = context_handle.disruption() => after = Some(disruption),
                }
            }
        });
        Self { feed, wake, _running: scope.cancel_on_drop() }
    }

    /// Dropping the future loses nothing.
    pub async fn next(&self) -> Delta {
        self.wake.notified().await;
        self.feed.take(false)
    }

    /// Passes over all that comes before it is live, and then gives everything.
    pub async fn when_live(&self) -> Delta {
        loop {
            self.wake.notified().await;
            let delta = self.feed.take(true);
            if delta.status.state == WatcherState::Live {
                return delta;
            }
        }
    }
}
