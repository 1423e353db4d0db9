//! A loan's session with its cluster. It follows the context's credentials, and makes sure that they still lead to the
//! cluster that was lent.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use kubetend_client::{ClusterId, Session};
use kubetend_common::{Error, Result};
use kubetend_connections::registry::{JobStatus, Registry};
use tokio::{sync::Mutex, time::Instant};
use tokio_util::sync::CancellationToken;

/// A login plugin may lead to another cluster with no change to the kubeconfig. So the cluster's uid is read again
/// before a request, if it is older than this.
const UID_TTL_FOR_WRITES: Duration = Duration::from_secs(2);
const UID_TTL_FOR_READS: Duration = Duration::from_secs(30);

pub struct Upstream {
    registry: Weak<Registry>,
    job_id: u64,
    job_status: Arc<JobStatus>,
    state: Mutex<State>,
    pub found_another_cluster: CancellationToken,
}

#[derive(Default)]
struct State {
    /// The cluster that the loan's first request went to.
    original: Option<ClusterId>,
    current: Option<Route>,
}

/// Where the next request goes.
#[derive(Clone)]
pub struct Route {
    /// The context's id, which a rename changes.
    pub context: String,
    pub session: Session,
    pub cluster: ClusterId,
    identified_at: Instant,
}

impl Upstream {
    pub fn new(registry: Weak<Registry>, job_id: u64, job_status: Arc<JobStatus>) -> Self {
        let found_another_cluster = CancellationToken::new();
        Self { registry, job_id, job_status, state: Mutex::default(), found_another_cluster }
    }

    pub async fn route(&self, is_read: bool) -> Result<Route> {
        let mut state = self.state.lock().await;
        let registry = self.registry.upgrade().ok_or_else(|| Error::stopped("Kubetend has shut down"))?;
        let (context, client) = registry.context_of(self.job_id)?;
        state.current.take_if(|route| !route.session.belongs_to(&client));
        // If RBAC has always hidden the uid, it is not asked for again.
        let has_read_uid = state.original.as_ref().is_some_and(|cluster| cluster.uid.is_some());
        let ttl = if is_read { UID_TTL_FOR_READS } else { UID_TTL_FOR_WRITES };
        let session = match &state.current {
            Some(route) if !has_read_uid || route.identified_at.elapsed() <= ttl => return Ok(route.clone()),
            Some(route) => route.session.clone(),
            None => client.detached_session(self.job_status.clone())?,
        };
        let cluster = session.cluster_id().await?;
        let original = state.original.get_or_insert_with(|| cluster.clone());
        if !may_be_same(original, &cluster) {
            self.found_another_cluster.cancel();
            return Err(Error::stopped(format!("{context} now leads to another cluster, so this loan has ended")));
        }
        original.uid = original.uid.take().or(cluster.uid.clone());
        Ok(state.current.insert(Route { context, session, cluster, identified_at: Instant::now() }).clone())
    }

    /// Requests that are open keep the session, and its connection closes with the last of them.
    pub async fn drop_session(&self) {
        self.state.lock().await.current = None;
    }
}

/// A new token may have a role that cannot read the uid. The server and the login's settings then decide.
fn may_be_same(original: &ClusterId, found: &ClusterId) -> bool {
    match (&original.uid, &found.uid) {
        (Some(original), Some(found)) => original == found,
        _ => original.has_same_config(found),
    }
}
