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
        cluster::ClusterId,
        kubeconfig::Lock,
        model::{ErrorCode, Event},
    };

    #[tokio::test]
    async fn a_write_is_judged_by_the_identity_that_was_just_read() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config");
        let config = "
            clusters: [{name: a, cluster: {server: 'https://127.0.0.1:1'}}, {name: b, cluster: {server: 'https://127.0.0.1:2'}}]
            contexts: [{name: prod, context: {cluster: a, namespace: shop}}, {name: second, context: {cluster: b}}]";
        std::fs::write(&file, config).unwrap();
        let kubetend =
            Kubetend::new(Options::new(folder.path()).kubeconfigs([file]), tokio::runtime::Handle::current());
        let policy = &kubetend.policy;
        let identity = |context: &str, uid: &str| {
            let snapshot = kubetend.registry.snapshot();
            let access = snapshot.contexts[context].access.as_ref().ok().unwrap();
            ClusterId { uid: Some(uid.into()), ..ClusterId::from_config(access) }
        };
        let refusal = |context, namespace, uid| {
            policy.check_write(context, namespace, &identity(context, uid)).err().map(|error| error.code)
        };
        let locked = Some(ErrorCode::ContextLocked);
        assert_eq!(refusal("prod", Some("test"), "one"), locked);
        assert_eq!(refusal("second", Some("test"), "two"), None);
        assert_eq!(refusal("second", Some("test"), "one"), locked);
        assert_eq!(policy.check_unlocked("second").err().map(|error| error.code), locked);

        policy.locks.set_production("prod", Production::Namespace).await.unwrap();
        for context in ["prod", "second"] {
            assert_eq!(
                [Some("shop"), None, Some("test")].map(|it| refusal(context, it, "one")),
                [locked, locked, None]
            );
            assert_eq!(policy.check_unlocked(context), Ok(()));
        }
        let of_another_context = policy.check_write("second", Some("test"), &identity("prod", "one"));
        assert_eq!(of_another_context.unwrap_err().code, ErrorCode::Stopped);
    }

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
