//! A watcher that belongs to another job. It is not listed or shared, and ends with that job.

use std::sync::Arc;

use tokio::sync::Notify;
use tokio_util::sync::DropGuard;

use super::{Delta, Feed, Watcher};
use crate::{
    model::{WatchRequest, WatcherState},
    registry::{EventLog, Job, Run, Tether},
};

pub struct Lookout {
    feed: Feed,
    wake: Arc<Notify>,
    _running: DropGuard,
}

impl Lookout {
    pub fn start(tether: &Tether, request: WatchRequest) -> Self {
        let (watcher, wake) = (Arc::new(Watcher::new(0, request, Arc::new(EventLog::new()))), Arc::new(Notify::new()));
        let feed = Feed::new(watcher.clone(), watcher.add_inbox("", wake.clone()), None);
        let (scope, mut tether) = (tether.scope.child(), tether.clone());
        scope.spawn(async move {
            let mut after = None;
            tether.catch_up();
            while let Ok(cluster) = tether.cluster() {
                let mut own = tether.clone();
                own.scope = tether.scope.child();
                let _this_run = own.scope.cancel_on_drop();
                tokio::select! {
                    () = watcher.clone().run(Run { cluster, after, tether: own }) => return,
                    upset = tether.upset() => after = Some(upset),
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
