//! Gives a Rust host a `kube::Client` for requests of its own.

use kubetend_client::{HostClient, Scope, kube_client};
use kubetend_common::Result;
use tokio_util::sync::CancellationToken;

use super::Kubetend;

impl Kubetend {
    /// Returns a client for your own requests, and a token that is cancelled when that client stops working.
    ///
    /// The client shares the context's login. When the context is removed, or its server, TLS settings, proxy or
    /// credentials change, Kubetend cancels the token and closes the client's connections, including upgraded ones.
    /// Call this method again to get a new client.
    pub fn client(&self, context: &str) -> Result<(kube::Client, CancellationToken)> {
        let cluster = self.registry.cluster(context)?;
        let host_client = HostClient::new(&cluster)?;
        let scope = Scope::new(cluster.lifetime_token());
        let namespace = self.configured_namespace(context);
        let client = kube_client(move || Ok(host_client.clone()), scope, &self.registry.runtime, &namespace);
        Ok((client, cluster.lifetime_token()))
    }

    /// Returns the namespace that the kubeconfig sets for a context, or `""` if it sets none.
    pub(super) fn configured_namespace(&self, context: &str) -> String {
        self.registry.snapshot().contexts.get(context).map(|context| context.info.namespace.clone()).unwrap_or_default()
    }
}
