//! The commands that lock a cluster, and say whether it is production.

use std::time::Duration;

use super::Kubetend;
use crate::{kubeconfig::Production, model::Result, policy};

/// How long a new lock waits to hear which cluster it is for.
const IDENTIFY_TIMEOUT: Duration = Duration::from_secs(2);

impl Kubetend {
    /// Locks or unlocks a context. A locked one takes no change, no preview, no new shell and no copy.
    ///
    /// Production unlocks for this context alone, for 15 minutes or until it is pointed elsewhere. Any other
    /// lock is its cluster's, and stays as it is set, through restarts and renames.
    pub async fn set_lock(&self, context: &str, locked: bool) -> Result<()> {
        self.policy.check_scope(context, None)?;
        self.policy.locks.set(context, locked).await?;
        if locked {
            self.identify(context).await;
        }
        Ok(())
    }

    /// Says what of a context's cluster is production. That holds for every context of the cluster.
    pub async fn set_production(&self, context: &str, production: Production) -> Result<()> {
        self.policy.check_scope(context, None)?;
        self.registry.context(context)?;
        self.policy.locks.set_production(context, production).await?;
        if production != Production::Off {
            self.identify(context).await;
        }
        Ok(())
    }

    /// Asks for the cluster's uid, by which a lock reaches its other addresses. Failing that, its next use asks.
    pub(super) async fn identify(&self, context: &str) {
        let identify = policy::identify(&self.registry, &self.policy.locks, context);
        if let Ok(Err(error)) = tokio::time::timeout(IDENTIFY_TIMEOUT, identify).await {
            tracing::debug!(context, cause = error.message, "the cluster's uid is not known yet");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        api::Options,
        kubeconfig::Lock,
        model::{ErrorCode, Event},
    };

    #[tokio::test(start_paused = true)]
    async fn production_locks_again_after_fifteen_minutes() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config");
        std::fs::write(&file, "contexts: [{name: shop-prod, context: {cluster: a}}]").unwrap();
        let kubetend =
            Kubetend::new(Options::new(folder.path()).kubeconfigs([file]), tokio::runtime::Handle::current());
        let lock = || kubetend.list_contexts().contexts[0].lock;
        assert_eq!(lock(), Some(Lock::Production));

        kubetend.set_lock("shop-prod", false).await.unwrap();
        tokio::time::advance(Duration::from_secs(15 * 60) - Duration::from_secs(1)).await;
        assert_eq!((lock(), kubetend.policy.check_unlocked("shop-prod")), (None, Ok(())));

        let mut events = kubetend.events();
        while !matches!(events.recv().await, Ok(Event::ConfigChanged)) {}
        assert_eq!(lock(), Some(Lock::Production));
        assert_eq!(kubetend.policy.check_unlocked("shop-prod").unwrap_err().code, ErrorCode::ContextLocked);
    }
}
