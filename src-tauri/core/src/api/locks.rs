//! The command that locks and unlocks a context.

use super::Kubetend;
use crate::model::Result;

impl Kubetend {
    /// Locks or unlocks a context. A locked one takes no change, no preview and no new shell.
    ///
    /// Production unlocks for 15 minutes, or until it is pointed elsewhere. Any other context stays as it is
    /// set, through restarts and renames.
    pub async fn set_lock(&self, context: &str, locked: bool) -> Result<()> {
        self.policy.check_scope(context, None)?;
        self.policy.locks.set(context, locked).await
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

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
