//! A `kube::Client` for the host app. It shares our logins, but has its own connections.

use std::sync::Arc;

use kubetend_common::{Error, Result, task::interrupted};
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;
use tower::BoxError;

use super::{
    Cluster, RequestOrigin, Scope, Session,
    net::{Protocols, ResponseTimeout},
};

/// The session behind a host's `kube::Client`. Its connections close when the cluster is retired, or on
/// [`close`](Self::close).
#[derive(Clone)]
pub struct HostClient(Session);

impl HostClient {
    pub fn new(cluster: &Arc<Cluster>) -> Result<Self> {
        let pool = cluster.new_pool(&mut cluster.pools.lock(), Protocols::Http1)?;
        cluster.session_on(pool, Arc::new(RequestOrigin::User)).map(Self)
    }

    pub fn belongs_to(&self, cluster: &Arc<Cluster>) -> bool {
        self.0.belongs_to(cluster)
    }

    pub fn close(&self) {
        self.0.pool.close(&stopped_error());
    }
}

fn stopped_error() -> Error {
    Error::stopped("it was stopped, or its context was removed or changed")
}

/// Builds a client that calls `host_client` for each request, and runs the request in `scope`.
pub fn kube_client(
    host_client: impl Fn() -> Result<HostClient> + Send + Sync + 'static,
    scope: Scope,
    runtime: &Handle,
    namespace: &str,
) -> kube::Client {
    let host_client = Arc::new(host_client);
    let spawner = runtime.clone();
    let service = tower::service_fn(move |request: http::Request<kube::client::Body>| {
        let host_client = host_client.clone();
        let response = scope.run(async move {
            let (parts, body) = request.into_parts();
            let request = http::Request::from_parts(parts, body.collect_bytes().await?);
            Ok::<_, BoxError>(host_client()?.0.send(&request, ResponseTimeout::Unlimited).await?)
        });
        let task = AbortOnDropHandle::new(spawner.spawn(response));
        async move {
            let outcome = task.await.map_err(|failure| interrupted(&failure))?;
            outcome.unwrap_or_else(|| Err(stopped_error().into()))
        }
    });
    let _runtime = runtime.enter();
    kube::Client::new(service, if namespace.is_empty() { "default" } else { namespace })
}
