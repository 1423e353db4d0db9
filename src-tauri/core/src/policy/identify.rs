//! Asks clusters for their uids, so that a second context of a locked cluster shows its lock before
//! anyone tries a change. It starts no login, and asks nothing while no cluster is locked.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};
use kubetend_client::{RequestOrigin, Session};
use kubetend_common::{Result, WatcherState};
use kubetend_connections::{model::Event, registry::Registry};
use tokio::{
    sync::broadcast::{Receiver, error::RecvError},
    time::Instant,
};

use super::Locks;

/// A context that has not changed is asked no more often than this.
const INTERVAL: Duration = Duration::from_secs(10 * 60);

pub async fn identify(registry: &Registry, locks: &Locks, context: &str) -> Result<()> {
    let ask = |session: Session| async move { session.cluster_id().await };
    let found = registry.cluster(context)?.request(&registry.runtime, RequestOrigin::Background, ask).await?;
    locks.note_identity(context, &found)
}

/// Identifies each context that has a live watcher. It runs until it is cancelled.
pub async fn identify_live_contexts(registry: Arc<Registry>, locks: Arc<Locks>, mut events: Receiver<Event>) {
    let mut asked: HashMap<String, Instant> = HashMap::new();
    let mut requests = FuturesUnordered::new();
    loop {
        let event = tokio::select! {
            event = events.recv() => event,
            // A failure needs no report: each change and each shell asks for itself.
            Some(_) = requests.next() => continue,
        };
        match event {
            Ok(Event::ContextsChanged(change)) => {
                for id in change.changed.iter().chain(&change.removed) {
                    asked.remove(id);
                }
            }
            Ok(Event::WatcherChanged(watcher))
                if watcher.status.state == WatcherState::Live
                    && asked.get(&watcher.request.context).is_none_or(|at| at.elapsed() >= INTERVAL) => {}
            Ok(Event::ConfigChanged) | Err(RecvError::Lagged(_)) => {}
            Ok(_) => continue,
            Err(RecvError::Closed) => return,
        }
        if !locks.settings.protects_any() {
            continue;
        }
        asked.retain(|_, at| at.elapsed() < INTERVAL);
        for connection in registry.list() {
            if connection.is_watcher
                && connection.state == WatcherState::Live
                && !asked.contains_key(&connection.context)
            {
                asked.insert(connection.context.clone(), Instant::now());
                let registry = &registry;
                let locks = &locks;
                requests.push(async move { identify(registry, locks, &connection.context).await });
            }
        }
    }
}
