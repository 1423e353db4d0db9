//! The command that adds a debug container.

use super::Kubetend;
use crate::{
    cluster::Occasion,
    model::Result,
    streams::{self, DebugRequest},
};

impl Kubetend {
    /// Adds an ephemeral container to a pod, and returns its name. Attach a terminal to it.
    pub async fn add_debug_container(&self, request: DebugRequest) -> Result<String> {
        self.policy.check_exec(&request.context, &request.namespace)?;
        let (context, pod) = (request.context.clone(), request.pod.clone());
        let add = |session| streams::add_debug_container(session, request);
        let name = self.read(&context, Occasion::Asked, add).await?;
        self.registry.event_log.record(Some(&context), format!("added the container {name} to {pod}"));
        Ok(name)
    }
}
