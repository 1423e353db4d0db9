//! What ties a run to its context, for a job that goes on through new credentials.

use std::sync::{Arc, Weak};

use tokio::sync::watch;

use super::{Disruption, Registry};
use crate::{
    cluster::{Cluster, Requester, Scope, Session},
    model::{Error, Result},
};

#[derive(Clone)]
pub struct ContextHandle {
    pub context: String,
    /// The run's.
    pub scope: Scope,
    pub registry: Weak<Registry>,
    pub(super) disruptions: watch::Receiver<Option<Disruption>>,
}

impl ContextHandle {
    /// To no registry.
    #[cfg(test)]
    pub fn detached(scope: Scope) -> Self {
        Self { context: String::new(), scope, registry: Weak::new(), disruptions: watch::channel(None).1 }
    }

    /// The context's client as it is now. It is never that of another server.
    pub fn cluster(&self) -> Result<Arc<Cluster>> {
        let stopped = || Error::stopped("it was stopped");
        let cluster = self.registry.upgrade().ok_or_else(stopped)?.cluster(&self.context)?;
        // Checked after the look-up: the registry cancels a run before it hands out another server's client.
        if self.scope.is_cancelled() { Err(stopped()) } else { Ok(cluster) }
    }

    pub fn session(&self, requester: Arc<dyn Requester>) -> Result<Session> {
        self.cluster()?.session(requester)
    }

    /// Waits for a disruption that the job has chosen to go on through.
    pub async fn disruption(&mut self) -> Disruption {
        loop {
            if self.disruptions.changed().await.is_err() {
                return std::future::pending().await;
            }
            if let Some(disruption) = *self.disruptions.borrow_and_update() {
                return disruption;
            }
        }
    }

    /// So that only later disruptions are waited for.
    pub fn ignore_past_disruptions(&mut self) {
        self.disruptions.mark_unchanged();
    }
}
