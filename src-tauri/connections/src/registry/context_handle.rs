//! A run's access to its context's current client, for a job that keeps running when the credentials change.

use std::sync::{Arc, Weak};

use kubetend_client::{Cluster, Requester, Scope, Session};
use kubetend_common::{Error, Result};
use tokio::sync::watch;

use super::{Disruption, Registry};

#[derive(Clone)]
pub struct ContextHandle {
    pub context: String,
    /// The scope of the run.
    pub scope: Scope,
    pub registry: Weak<Registry>,
    pub(super) disruptions: watch::Receiver<Option<Disruption>>,
}

impl ContextHandle {
    /// Makes a handle that belongs to no registry.
    #[cfg(test)]
    pub fn detached(scope: Scope) -> Self {
        Self { context: String::new(), scope, registry: Weak::new(), disruptions: watch::channel(None).1 }
    }

    /// Returns the context's current client. If the context points to another server by now, this fails instead.
    pub fn cluster(&self) -> Result<Arc<Cluster>> {
        let stopped = || Error::stopped("it was stopped");
        let cluster = self.registry.upgrade().ok_or_else(stopped)?.cluster(&self.context)?;
        // The check must follow the lookup: the registry cancels a run before it hands out another server's client.
        if self.scope.is_cancelled() { Err(stopped()) } else { Ok(cluster) }
    }

    pub fn session(&self, requester: Arc<dyn Requester>) -> Result<Session> {
        self.cluster()?.session(requester)
    }

    /// Waits for a disruption to which the job reacted with [`Keep`](super::Reaction::Keep).
    pub async fn next_disruption(&mut self) -> Disruption {
        loop {
            if self.disruptions.changed().await.is_err() {
                return std::future::pending().await;
            }
            if let Some(disruption) = *self.disruptions.borrow_and_update() {
                return disruption;
            }
        }
    }

    /// Makes [`next_disruption`](Self::next_disruption) wait only for disruptions that come after this call.
    pub fn ignore_past_disruptions(&mut self) {
        self.disruptions.mark_unchanged();
    }
}
