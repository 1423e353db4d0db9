//! The commands that add a debug container.

use kubetend_common::Result;

use super::Kubetend;
use crate::changes::{DebugPreview, DebugRequest};

impl Kubetend {
    /// Adds an ephemeral container to a pod as a dry run, and reports what that would do.
    ///
    /// The container gets a security profile that the pod's namespace admits. To add it, pass the preview's `token` to
    /// [`commit_change`](Self::commit_change).
    pub async fn preview_debug_container(&self, request: DebugRequest) -> Result<DebugPreview> {
        self.policy.check_change_scope(&request.context, Some(&request.namespace))?;
        self.changes.preview_debug_container(request, &self.policy).await
    }

    /// Previews and commits an ephemeral container in one call, and returns the container's name.
    ///
    /// To use the container, attach to it with [`open_terminal`](Self::open_terminal).
    pub async fn add_debug_container(&self, request: DebugRequest) -> Result<String> {
        let DebugPreview { preview, container } = self.preview_debug_container(request).await?;
        self.commit_change(&preview.token, None).await?;
        Ok(container)
    }
}
