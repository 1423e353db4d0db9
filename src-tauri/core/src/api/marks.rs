//! The commands that set a context's mark and alias. Both are stored in the settings file, never in a kubeconfig.

use kubetend_common::Result;
use kubetend_kubeconfig::{Mark, clean_alias};

use super::Kubetend;

impl Kubetend {
    /// Sets a context's favourite flag and colour. The context keeps them when it is renamed.
    ///
    /// Turning a context red also makes it [production](Self::set_production). Changing or removing the colour later
    /// does not undo that.
    pub async fn set_mark(&self, context: &str, mark: Mark) -> Result<()> {
        self.registry.context(context)?;
        let settings = &self.policy.locks.settings;
        let became_production = settings.update(context, move |editor| Ok(editor.set_mark(mark))).await?;
        if became_production {
            self.identify_cluster(context).await;
        }
        Ok(())
    }

    /// Sets the name under which a context is displayed. `None` or a blank string clears it. The context keeps its
    /// alias when it is renamed.
    ///
    /// The call fails with [`Conflict`](crate::ErrorCode::Conflict) if another context already goes by that name. The
    /// comparison ignores case.
    pub async fn set_alias(&self, context: &str, alias: Option<&str>) -> Result<()> {
        self.registry.context(context)?;
        let alias = clean_alias(alias.unwrap_or_default())?;
        self.policy.locks.settings.update(context, move |editor| editor.set_alias(alias)).await
    }
}
