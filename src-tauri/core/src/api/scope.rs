//! Handles on the same registry that may do less.

use std::sync::Arc;

use super::Kubetend;
use crate::model::Result;

impl Kubetend {
    /// A handle that makes changes, opens shells, copies files, forwards ports, logs in on a terminal and
    /// sets locks only where `allows` lets it.
    ///
    /// That is asked with a context's id and a namespace, or `None` for what has no namespace.
    pub fn with_scope(&self, allows: impl Fn(&str, Option<&str>) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { policy: self.policy.clone().with_scope(Arc::new(allows)), ..self.clone() }
    }

    /// Like [`with_scope`](Self::with_scope), for changes alone.
    pub fn limit_changes(&self, allows: impl Fn(&str, Option<&str>) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { policy: self.policy.clone().with_change_scope(Arc::new(allows)), ..self.clone() }
    }

    /// A handle that gives no value of a Secret.
    pub fn without_reveal(&self) -> Self {
        Self { policy: self.policy.clone().without_reveal(), ..self.clone() }
    }
}
