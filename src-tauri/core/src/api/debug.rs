//! The commands that add a debug container.

use super::Kubetend;
use crate::{
    changes::{DebugPreview, DebugRequest},
    model::Result,
};

impl Kubetend {
    /// Has the server try an ephemeral container, with a security profile that the pod's namespace admits.
    pub async fn preview_debug_container(&self, request: DebugRequest) -> Result<DebugPreview> {
        self.policy.check_change_scope(&request.context, Some(&request.namespace))?;
        self.changes.preview_debug_container(request, &self.policy).await
    }

    /// Previews and commits an ephemeral container in one, and returns its name. Attach a terminal to it.
    pub async fn add_debug_container(&self, request: DebugRequest) -> Result<String> {
        let DebugPreview { preview, container } = self.preview_debug_container(request).await?;
        self.commit_change(&preview.token, None).await?;
        Ok(container)
    }
}
