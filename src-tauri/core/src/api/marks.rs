//! What a user notes on contexts: marks and aliases. They are settings, and never touch a kubeconfig.

use super::Kubetend;
use crate::{
    kubeconfig::{Mark, clean_alias},
    model::Result,
};

impl Kubetend {
    /// Sets a context's favourite flag and colour. They follow a rename.
    ///
    /// Turning it red also makes it [production](Self::set_production). No colour undoes that.
    pub async fn set_mark(&self, context: &str, mark: Mark) -> Result<()> {
        self.registry.context(context)?;
        let is_now_production = self.policy.locks.settings.update(context, move |it| Ok(it.set_mark(mark))).await?;
        if is_now_production {
            self.identify(context).await;
        }
        Ok(())
    }

    /// Sets what a context is called on screen. It follows a rename. `None` or a blank text clears it.
    ///
    /// Fails with [`Conflict`](crate::ErrorCode::Conflict) if another context goes by that, in any case.
    pub async fn set_alias(&self, context: &str, alias: Option<&str>) -> Result<()> {
        self.registry.context(context)?;
        let alias = clean_alias(alias.unwrap_or_default())?;
        self.policy.locks.settings.update(context, move |entry| entry.set_alias(alias)).await
    }
}
