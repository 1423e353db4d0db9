//! A `kube::Client` for a host, on our logins and on connections of its own.

use std::sync::Arc;

use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;
use tower::BoxError;

use super::{Cluster, RequestOrigin, Scope, Session, net::Protocols};
use crate::{
    model::{Error, Result},
    util::interrupted,
};

/// A host's use of a cluster. Its connections close with the cluster's, or when it is closed.
#[derive(Clone)]
pub struct HostClient(Session);

impl HostClient {
    pub fn new(cluster: &Arc<Cluster>) -> Result<Self> {
        let pool = cluster.new_pool(&mut cluster.pools.lock(), Protocols::Http1)?;
        cluster.session_on(pool, Arc::new(RequestOrigin::User)).map(Self)
    }

    pub fn is_of(&self, cluster: &Arc<Cluster>) -> bool {
        Arc::ptr_eq(&self.0.cluster, cluster)
    }

    pub fn close(&self) {
        self.0.pool.close(&ended());
    }
}

fn ended() -> Error {
    Error::stopped("it was stopped, or its context was removed or changed")
}

/// Each request goes to what `host_client` gives at the time, and runs in `scope`.
pub fn kube_client(
    host_client: impl Fn() -> Result<HostClient> + Send + Sync + 'static,
    scope: Scope,
    runtime: &Handle,
    namespace: &str,
) -> kube::Client {
    let (host_client, spawner) = (Arc::new(host_client), runtime.clone());
    let service = tower::service_fn(move |request: http::Request<kube::client::Body>| {
        let host_client = host_client.clone();
        let exchange = scope.run(async move {
            let (parts, body) = request.into_parts();
            let request = http::Request::from_parts(parts, body.collect_bytes().await?);
            Ok::<_, BoxError>(host_client()?.0.send(&request).await?)
        });
        let task = AbortOnDropHandle::new(spawner.spawn(exchange));
        async move { task.await.map_err(|failure| interrupted(&failure))?.unwrap_or_else(|| Err(ended().into())) }
    });
    let _runtime = runtime.enter();
    kube::Client::new(service, if namespace.is_empty() { "default" } else { namespace })
}
