//! One context's connections, login, discovery and requests.
//!
//! kube's own HTTP stack and `watcher()` are not used. They block on exec plugins and cannot kill them, take minutes
//! to notice a silent connection, cannot close a socket on demand, and do not support Tables. Host apps still get a
//! `kube::Client`, which is built on the stack in this crate.

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

mod aggregated;
mod auth;
mod checkup;
mod checkup_report;
mod collection;
mod discovery;
pub mod environment;
mod forward;
mod host_client;
mod identity;
mod kinds;
mod net;
mod other_servers;
mod pods;
mod process;
mod reads;
mod reply;
mod scope;
mod session;
mod single_flight;
mod upgrade;
mod writes;

use std::sync::{Arc, Weak, atomic::AtomicBool};

pub use auth::{LoginInfo, Logins, RequestOrigin, Requester};
pub use checkup_report::{Checkup, ConnectionTest, Stage, Step, StepOutcome};
pub use collection::{Collection, MetadataList, MetadataQuery, RawPage, name_selector};
pub use host_client::{HostClient, kube_client};
pub use identity::ClusterId;
pub use kinds::{Kind, KindList, escape};
use kubetend_common::{Error, Result, task::interrupted};
use kubetend_kubeconfig::{Access, Context};
pub use net::{Io, TLS_PROVIDER, failure, is_loopback, unsupported};
pub use other_servers::{HttpClient, WholeResponse, get_over};
use parking_lot::Mutex;
pub use pods::{ContainerStatus, LogRange, LogTarget, Pod, pod_path};
pub use process::{CapturedOutput, Console, run_captured};
pub use reply::{Lines, status_error};
pub use scope::Scope;
pub use session::Session;
use tokio::{runtime::Handle, sync::watch};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tracing::Instrument;
pub use upgrade::{SocketGuard, Subprotocols, Upgraded};
pub use writes::{Verb, WriteResponse};

use self::net::{LinkStats, Pool, Protocols};

/// The state that all jobs and requests of one context share. The registry replaces it when the context changes.
pub struct Cluster {
    access: Result<Access>,
    pub auth: auth::Auth,
    discovery: discovery::Discovery,
    link_stats: Arc<LinkStats>,
    pools: Mutex<Pools>,
    /// Cancelled when the context is removed or changed.
    lifetime: CancellationToken,
    /// The scope for requests that belong to no job.
    requests: Mutex<Scope>,
    /// A watcher that is live again after a failure notifies this, to wake the jobs that could not reach the server.
    pub recovered: watch::Sender<()>,
    /// Whether the last successful upgrade used SPDY. The next upgrade then tries SPDY first.
    prefers_spdy: AtomicBool,
}

/// Sessions own the pools and these references are weak, so an unused context has no open socket.
#[derive(Default)]
struct Pools {
    shared: Weak<Pool>,
    /// The shared pool and the pools of host clients.
    all: Vec<Weak<Pool>>,
}

fn context_changed_error() -> Error {
    Error::stopped("the context was removed or changed")
}

impl Cluster {
    /// This opens no connection and runs no plugin.
    pub fn new(context: &Context, logins: &Logins, lifetime: CancellationToken) -> Arc<Self> {
        let unusable =
            |cause| Error::invalid_config(format!("context \"{}\" cannot be used: {cause}", context.info.name));
        let access = context.access.clone().map_err(unusable);
        let auth = auth::Auth::new(&context.info.id, access.as_ref().ok(), logins);
        let requests = Mutex::new(Scope::new(lifetime.child_token()));
        Arc::new(Self {
            access,
            auth,
            discovery: discovery::Discovery::default(),
            link_stats: Arc::default(),
            pools: Mutex::default(),
            lifetime,
            requests,
            recovered: watch::Sender::default(),
            prefers_spdy: AtomicBool::new(false),
        })
    }

    /// Returns a session on the context's shared connection pool.
    pub fn session(self: &Arc<Self>, requester: Arc<dyn Requester>) -> Result<Session> {
        let mut pools = self.pools.lock();
        let pool = match pools.shared.upgrade() {
            Some(pool) => pool,
            None => {
                self.link_stats.reset_bandwidth();
                self.new_pool(&mut pools, Protocols::Any)?
            }
        };
        pools.shared = Arc::downgrade(&pool);
        self.session_on(pool, requester)
    }

    /// Runs `work` as a separate task, so that stopping the context ends it even if the caller is not being polled.
    pub async fn request<T, F>(
        self: &Arc<Self>,
        runtime: &Handle,
        origin: RequestOrigin,
        work: impl FnOnce(Session) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let span = tracing::info_span!("read", context = self.auth.context);
        let work = work(self.session(Arc::new(origin))?).instrument(span);
        let task = AbortOnDropHandle::new(runtime.spawn(self.requests.lock().run(work)));
        task.await
            .map_err(|failure| interrupted(&failure))?
            .unwrap_or_else(|| Err(Error::stopped("the request was stopped")))
    }

    /// Fails if the context cannot be used.
    pub fn check_usable(&self) -> Result<()> {
        self.access.as_ref().map(drop).map_err(Error::clone)
    }

    /// Returns a token that is cancelled when the context is removed or changed.
    pub fn lifetime_token(&self) -> CancellationToken {
        self.lifetime.child_token()
    }

    /// Like [`lifetime_token`](Self::lifetime_token), but the token is also cancelled when the user stops the context.
    pub fn stop_token(&self) -> CancellationToken {
        self.requests.lock().token()
    }

    /// Whether this cluster's own OIDC refresh caused the change: `context` differs from the original context only
    /// in tokens that the login wrote to the kubeconfig.
    pub fn is_own_token_refresh(&self, context: &Context) -> bool {
        let (Ok(old), Ok(new)) = (&self.access, &context.access) else { return false };
        let mut with_old_oidc = (*new.credentials).clone();
        let new_oidc = std::mem::replace(&mut with_old_oidc.oidc, old.credentials.oidc.clone());
        let is_otherwise_equal = old.endpoint == new.endpoint && with_old_oidc == *old.credentials;
        is_otherwise_equal && new_oidc.is_some_and(|oidc| self.auth.has_written(&oidc))
    }

    /// Closes every socket, and cancels everything that uses this cluster. Returns the scope to wait for.
    pub fn retire(&self) -> Scope {
        self.lifetime.cancel();
        let pools = std::mem::take(&mut self.pools.lock().all);
        for pool in pools.iter().filter_map(Weak::upgrade) {
            pool.close(&context_changed_error());
        }
        self.cancel_requests()
    }

    /// Cancels the requests that belong to no job, and every wait for a login. Returns the scope to wait for.
    pub fn cancel_requests(&self) -> Scope {
        let old = std::mem::replace(&mut *self.requests.lock(), Scope::new(self.lifetime.child_token()));
        old.cancel();
        self.auth.cancel_waits();
        old
    }

    /// Closes the shared connection, so that its users open a new one.
    pub fn reconnect(&self, cause: &Error) {
        if let Some(pool) = self.shared_pool() {
            pool.disconnect(cause);
        }
    }

    /// Returns once a reset has been sent for every stream that has been dropped.
    pub async fn flush(&self) {
        if let Some(pool) = self.shared_pool() {
            pool.flush().await;
        }
    }

    fn shared_pool(&self) -> Option<Arc<Pool>> {
        self.pools.lock().shared.upgrade()
    }

    fn new_pool(&self, pools: &mut Pools, protocols: Protocols) -> Result<Arc<Pool>> {
        if self.lifetime.is_cancelled() {
            return Err(context_changed_error());
        }
        let pool = Pool::new(self.access.clone()?.endpoint, protocols, self.link_stats.clone());
        pools.all.retain(|pool| pool.strong_count() > 0);
        pools.all.push(Arc::downgrade(&pool));
        Ok(pool)
    }

    fn session_on(self: &Arc<Self>, pool: Arc<Pool>, requester: Arc<dyn Requester>) -> Result<Session> {
        Ok(Session { cluster: self.clone(), access: self.access.clone()?, pool, requester })
    }
}

#[cfg(feature = "test-util")]
mod fuzz;
#[cfg(feature = "test-util")]
pub use fuzz::fuzz;
