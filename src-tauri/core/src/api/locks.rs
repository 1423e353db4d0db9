//! The commands that lock a cluster against changes, and mark it as production.

use std::time::Duration;

use kubetend_common::Result;
use kubetend_kubeconfig::Production;

use super::Kubetend;
use crate::policy;

/// How long a command that sets a lock waits for the cluster's uid.
const IDENTIFY_TIMEOUT: Duration = Duration::from_secs(2);

impl Kubetend {
    /// Locks or unlocks a context. A locked context refuses changes, previews, new shells and file copies.
    ///
    /// Unlocking production affects only this context, and lasts for 15 minutes or until the context is pointed at
    /// another cluster. Any other lock belongs to the context's cluster, and keeps its state across restarts and
    /// renames.
    pub async fn set_lock(&self, context: &str, locked: bool) -> Result<()> {
        self.policy.check_scope(context, None)?;
        self.policy.locks.set(context, locked).await?;
        if locked {
            self.identify_cluster(context).await;
        }
        Ok(())
    }

    /// Sets which part of a context's cluster is production, and therefore locked by default.
    ///
    /// The setting applies to every context that points at the same cluster.
    pub async fn set_production(&self, context: &str, production: Production) -> Result<()> {
        self.policy.check_scope(context, None)?;
        self.registry.context(context)?;
        self.policy.locks.set_production(context, production).await?;
        if production != Production::Off {
            self.identify_cluster(context).await;
        }
        Ok(())
    }

    /// Fetches the cluster's uid, which lets a lock also cover the contexts that reach the cluster at another address.
    ///
    /// If this fails, the uid is fetched the next time that the context is used.
    pub(super) async fn identify_cluster(&self, context: &str) {
        let identify = policy::identify(&self.registry, &self.policy.locks, context);
        if let Ok(Err(error)) = tokio::time::timeout(IDENTIFY_TIMEOUT, identify).await {
            tracing::debug!(context, cause = error.message, "the cluster's uid is not known yet");
        }
    }
}

#[cfg(test)]
mod tests {
    use kubetend_client::ClusterId;
    use kubetend_common::ErrorCode;
    use kubetend_connections::model::Event;
    use kubetend_kubeconfig::Lock;

    use super::*;
    use crate::api::Options;

    #[tokio::test]
    async fn a_write_is_checked_against_the_cluster_uid_that_was_just_read() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config");
        let config = "
            clusters: [{name: a, cluster: {server: 'https://127.0.0.1:1'}}, {name: b, cluster: {server: 'https://127.0.0.1:2'}}]
            contexts: [{name: prod, context: {cluster: a, namespace: shop}}, {name: second, context: {cluster: b}}]";
        std::fs::write(&file, config).unwrap();
        let kubetend =
            Kubetend::new(Options::new(folder.path()).kubeconfigs([file]), tokio::runtime::Handle::current());
        let policy = &kubetend.policy;
        let cluster_id = |context: &str, uid: &str| {
            let snapshot = kubetend.registry.snapshot();
            let access = snapshot.contexts[context].access.as_ref().ok().unwrap();
            ClusterId { uid: Some(uid.into()), ..ClusterId::from_config(access) }
        };
        let write_error = |context, namespace, uid| {
            policy.check_write(context, namespace, &cluster_id(context, uid)).err().map(|error| error.code)
        };
        let locked = Some(ErrorCode::ContextLocked);
        assert_eq!(write_error("prod", Some("test"), "one"), locked);
        assert_eq!(write_error("second", Some("test"), "two"), None);
        assert_eq!(write_error("second", Some("test"), "one"), locked);
        assert_eq!(policy.check_unlocked("second").err().map(|error| error.code), locked);

        policy.locks.set_production("prod", Production::Namespace).await.unwrap();
        for context in ["prod", "second"] {
            assert_eq!(write_error(context, Some("shop"), "one"), locked);
            assert_eq!(write_error(context, None, "one"), locked);
            assert_eq!(write_error(context, Some("test"), "one"), None);
            assert_eq!(policy.check_unlocked(context), Ok(()));
        }
        let with_id_of_another_context = policy.check_write("second", Some("test"), &cluster_id("prod", "one"));
        assert_eq!(with_id_of_another_context.unwrap_err().code, ErrorCode::Stopped);
    }

    #[tokio::test(start_paused = true)]
    async fn production_locks_again_after_fifteen_minutes() {
        kubetend_common::clock::follow_tokio();
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config");
        std::fs::write(&file, "contexts: [{name: shop-prod, context: {cluster: a}}]").unwrap();
        let kubetend =
            Kubetend::new(Options::new(folder.path()).kubeconfigs([file]), tokio::runtime::Handle::current());
        let lock = || kubetend.list_contexts().contexts[0].lock;
        assert_eq!(lock(), Some(Lock::Production));

        kubetend.set_lock("shop-prod", false).await.unwrap();
        tokio::time::advance(Duration::from_secs(15 * 60) - Duration::from_secs(1)).await;
        assert_eq!(lock(), None);
        assert_eq!(kubetend.policy.check_unlocked("shop-prod"), Ok(()));

        let mut events = kubetend.events();
        while !matches!(events.recv().await, Ok(Event::ConfigChanged)) {}
        assert_eq!(lock(), Some(Lock::Production));
        assert_eq!(kubetend.policy.check_unlocked("shop-prod").unwrap_err().code, ErrorCode::ContextLocked);
    }
}
