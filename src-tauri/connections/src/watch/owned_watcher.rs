//! A watcher that belongs to another job. The registry does not list or share it, and it ends with that job.

use std::sync::Arc;

use kubetend_common::{WatchRequest, WatcherState};
use tokio::sync::Notify;
use tokio_util::sync::DropGuard;

use super::{Delta, Feed, Watcher};
use crate::registry::{ContextHandle, EventLog, Job, Run};

pub struct OwnedWatcher {
    feed: Feed,
    wake: Arc<Notify>,
    _cancel_on_drop: DropGuard,
}

impl OwnedWatcher {
    pub fn start(context_handle: &ContextHandle, request: WatchRequest) -> Self {
        let watcher = Arc::new(Watcher::new(0, request, Arc::new(EventLog::default())));
        let wake = Arc::new(Notify::new());
        let inbox_id = watcher.add_inbox("", wake.clone());
        let feed = Feed::new(watcher.clone(), inbox_id, None);
        let scope = context_handle.scope.child();
        scope.spawn(rerun_on_disruptions(watcher, context_handle.clone()));
        Self { feed, wake, _cancel_on_drop: scope.cancel_on_drop() }
    }

    /// Waits for the next changes. It is cancel safe.
    pub async fn next(&self) -> Delta {
        self.wake.notified().await;
        self.feed.take_delta(false)
    }

    /// Waits until the watcher is live, discarding the changes until then, and returns the whole cache.
    pub async fn snapshot_when_live(&self) -> Delta {
        loop {
            self.wake.notified().await;
            let delta = self.feed.take_delta(true);
            if delta.status.state == WatcherState::Live {
                return delta;
            }
        }
    }
}

/// Runs the watcher, and gives it a new run after each disruption of its owner, as the registry would.
async fn rerun_on_disruptions(watcher: Arc<Watcher>, mut owner: ContextHandle) {
    let mut after = None;
    owner.ignore_past_disruptions();
    while let Ok(cluster) = owner.cluster() {
        let mut context_handle = owner.clone();
        context_handle.scope = owner.scope.child();
        let _cancel_run = context_handle.scope.cancel_on_drop();
        tokio::select! {
            () = watcher.clone().run(Run { cluster, after, context_handle }) => return,
            disruption = owner.next_disruption() => after = Some(disruption),
        }
    }
}
