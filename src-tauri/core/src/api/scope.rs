//! The methods that create restricted handles to the same registry.

use std::sync::Arc;

use kubetend_common::Result;

use super::Kubetend;

impl Kubetend {
    /// Returns a handle that is restricted to certain contexts and namespaces.
    ///
    /// The new handle calls `allows` before it makes a change, opens a shell, copies files, forwards a port, logs in on
    /// a terminal, lends a context, queries Prometheus or sets a lock. If `allows` returns an error, the operation fails with that error. Watching and
    /// listing objects is not restricted. The scope also applies to `read_object`, `list_revisions` and `check_changes`,
    /// and `list_changes` leaves out the changes that reach outside it.
    ///
    /// `allows` receives the context's id and the namespace. The namespace is `None` for a cluster-scoped object, a
    /// login, a loan and a lock. Any restrictions of `self` apply to the new handle too.
    pub fn with_scope(&self, allows: impl Fn(&str, Option<&str>) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { policy: self.policy.clone().with_scope(Arc::new(allows)), ..self.clone() }
    }

    /// Like [`with_scope`](Self::with_scope), but does not restrict shells, copies, forwards, logins or locks.
    pub fn limit_changes(&self, allows: impl Fn(&str, Option<&str>) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { policy: self.policy.clone().with_change_scope(Arc::new(allows)), ..self.clone() }
    }

    /// Returns a handle that refuses to reveal the values of Secrets, with
    /// [`NotPermitted`](crate::ErrorCode::NotPermitted).
    pub fn without_reveal(&self) -> Self {
        Self { policy: self.policy.clone().without_reveal(), ..self.clone() }
    }
}
