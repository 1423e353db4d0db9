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

/// A login plugin may lead to another cluster with no change to the kubeconfig. So the server is asked again which
/// cluster it is, before a write that comes this long after its last answer.
const IDENTITY_LIFETIME: Duration = Duration::from_secs(2);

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
    lent: Option<ClusterId>,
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
        let session = match &state.current {
            Some(route) if is_read || !route.needs_new_identity() => return Ok(route.clone()),
            Some(route) => route.session.clone(),
            None => client.detached_session(self.job_status.clone())?,
        };
        let cluster = session.cluster_id().await?;
        let lent = state.lent.get_or_insert_with(|| cluster.clone());
        if !may_be_same(lent, &cluster) {
            self.found_another_cluster.cancel();
            return Err(Error::stopped(format!("{context} now leads to another cluster, so this loan has ended")));
        }
        lent.uid = lent.uid.take().or(cluster.uid.clone());
        Ok(state.current.insert(Route { context, session, cluster, identified_at: Instant::now() }).clone())
    }

    /// Requests that are open keep the session, and its connection closes with the last of them.
    pub async fn drop_session(&self) {
        self.state.lock().await.current = None;
    }
}

impl Route {
    /// A role that may not read the uid would only be refused again.
    fn needs_new_identity(&self) -> bool {
        self.cluster.uid.is_some() && self.identified_at.elapsed() > IDENTITY_LIFETIME
    }
}

/// A new token may have a role that cannot read the uid. The server and the login's settings then decide.
fn may_be_same(lent: &ClusterId, found: &ClusterId) -> bool {
    match (&lent.uid, &found.uid) {
        (Some(lent), Some(found)) => lent == found,
        _ => lent.has_same_config(found),
    }
}
