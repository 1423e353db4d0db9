//! The commands that add a debug container, and open a shell on a node.

use kubetend_common::{Result, TerminalSize};
use kubetend_connections::streams::{Terminal, TerminalRequest};

use super::Kubetend;
use crate::changes::{DebugPreview, DebugRequest, NodeShellPreview, NodeShellRequest, node_shell_command};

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

    /// Creates a privileged pod on a node as a dry run, and reports what that would do.
    ///
    /// Pass the preview's `token` to [`commit_change`](Self::commit_change), and then call
    /// [`open_node_shell`](Self::open_node_shell). A pod that has no shell a minute after its commit is deleted.
    pub async fn preview_node_shell(&self, request: NodeShellRequest) -> Result<NodeShellPreview> {
        self.policy.check_change_scope(&request.context, None)?;
        self.changes.preview_node_shell(request, &self.policy).await
    }

    /// Opens a root shell on a node, through the pod of a committed [`preview_node_shell`](Self::preview_node_shell).
    ///
    /// The pod is deleted when the terminal ends. If that fails or the process dies, it is deleted once its cluster
    /// can be reached again.
    pub fn open_node_shell(
        &self,
        context: &str,
        namespace: &str,
        pod: &str,
        size: Option<TerminalSize>,
    ) -> Result<Terminal> {
        self.policy.check_scope(context, None)?;
        let debug_pod = self.changes.claim_debug_pod(context, namespace, pod)?;
        self.policy.locks.check_namespace(context, None)?;
        let mut request = TerminalRequest::new(context, namespace, pod).command(node_shell_command());
        request.size = size;
        Terminal::open_on_node(&self.registry, Box::new(self.policy.clone()), request, debug_pod)
    }
}
