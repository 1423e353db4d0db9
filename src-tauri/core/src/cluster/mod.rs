//! One context's connections, login, discovery and requests.
//!
//! kube's own stack and `watcher()` are not used for this. They run exec plugins blocking and
//! unkillable, notice a silent connection after minutes, cannot close a socket on demand, and know
//! no Tables. Hosts still get a `kube::Client`, built on the stack here.

mod aggregated;
mod auth;
mod checkup;
mod collection;
mod discovery;
pub mod environment;
mod flight;
mod host_client;
mod identity;
mod kinds;
mod net;
mod pods;
mod process;
mod reads;
mod reply;
mod scope;
mod session;
mod upgrade;
mod writes;

use std::sync::{Arc, Weak, atomic::AtomicBool};

pub use auth::{Logins, RequestOrigin, Requester};
pub use collection::{Collection, MetadataList, MetadataQuery, RawPage, name_selector};
pub use host_client::{HostClient, kube_client};
pub use identity::ClusterId;
pub use kinds::{Kind, KindList, escape};
pub use net::{Io, failure, unsupported};
use parking_lot::Mutex;
pub use pods::{ContainerStatus, LogSpan, Pod, pod_path};
pub use process::Console;
pub use reply::{Lines, status_error};
pub use scope::Scope;
pub use session::Session;
use tokio::{runtime::Handle, sync::watch};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tracing::Instrument;
pub use upgrade::{SocketGuard, Subprotocols, Upgraded};
pub use writes::{Verb, Written};

use self::net::{Gauge, Pool, Protocols};
use crate::{
    kubeconfig::{Access, Context},
    model::{Error, Result},
    util::interrupted,
};

/// What the users of one context share. It is replaced when the context changes.
pub struct Cluster {
    access: Result<Access>,
    pub auth: auth::Auth,
    discovery: discovery::Discovery,
    gauge: Arc<Gauge>,
    pools: Mutex<Pools>,
    /// Cancelled when the context is removed or changed.
    life: CancellationToken,
    /// Where requests that belong to no job run.
    requests: Mutex<Scope>,
    /// Tells those who could not get through that someone has.
    pub recovered: watch::Sender<()>,
    /// The last upgrade got through as SPDY, so the next tries that first.
    prefers_spdy: AtomicBool,
}

/// Their users own them, so a context that nobody uses has no socket.
#[derive(Default)]
struct Pools {
    shared: Weak<Pool>,
    /// The shared one, and those of hosts.
    all: Vec<Weak<Pool>>,
}

fn retired() -> Error {
    Error::stopped("the context was removed or changed")
}

impl Cluster {
    /// Makes no connection, and runs no plugin.
    pub fn new(context: &Context, logins: &Logins, life: CancellationToken) -> Arc<Self> {
        let unusable = |cause| Error::config(format!("context \"{}\" cannot be used: {cause}", context.info.name));
        let access = context.access.clone().map_err(unusable);
        let auth = auth::Auth::new(&context.info.id, access.as_ref().ok(), logins);
        let requests = Mutex::new(Scope::new(life.child_token()));
        let (discovery, gauge, pools, recovered, prefers_spdy) = Default::default();
        Arc::new(Self { access, auth, discovery, gauge, pools, life, requests, recovered, prefers_spdy })
    }

    /// A session on the connection that the context's users share.
    pub fn session(self: &Arc<Self>, requester: Arc<dyn Requester>) -> Result<Session> {
        let mut pools = self.pools.lock();
        let pool = match pools.shared.upgrade() {
            Some(pool) => pool,
            None => {
                self.gauge.forget_width();
                self.new_pool(&mut pools, Protocols::Any)?
            }
        };
        pools.shared = Arc::downgrade(&pool);
        self.session_on(pool, requester)
    }

    /// Runs `work` as a task of its own, so that a stop can end it even while nobody polls the caller.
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
    pub fn check(&self) -> Result<()> {
        self.access.as_ref().map(drop).map_err(Error::clone)
    }

    /// A token that is cancelled when the context is removed or changed.
    pub fn life(&self) -> CancellationToken {
        self.life.child_token()
    }

    /// Like [`life`](Self::life), and cancelled too when the context is stopped by hand.
    pub fn until_stopped(&self) -> CancellationToken {
        self.requests.lock().token()
    }

    /// Whether the context differs from the one that this was made of only in tokens that it wrote itself.
    pub fn caused(&self, context: &Context) -> bool {
        let (Ok(old), Ok(new)) = (&self.access, &context.access) else { return false };
        let mut rest = (*new.credentials).clone();
        let oidc = std::mem::replace(&mut rest.oidc, old.credentials.oidc.clone());
        old.endpoint == new.endpoint && rest == *old.credentials && oidc.is_some_and(|oidc| self.auth.wrote(&oidc))
    }

    /// Closes every socket, and cancels everything that uses this client. Returns the scope to wait for.
    pub fn retire(&self) -> Scope {
        self.life.cancel();
        let pools = std::mem::take(&mut self.pools.lock().all);
        for pool in pools.iter().filter_map(Weak::upgrade) {
            pool.close(&retired());
        }
        self.cancel_requests()
    }

    /// Cancels the requests that belong to no job, and every wait for a login. Returns the scope to wait for.
    pub fn cancel_requests(&self) -> Scope {
        let old = std::mem::replace(&mut *self.requests.lock(), Scope::new(self.life.child_token()));
        old.cancel();
        self.auth.cancel_waits();
        old
    }

    /// Closes the shared connection, so that its users open a new one.
    pub fn reconnect(&self, cause: &Error) {
        if let Some(pool) = self.shared_pool() {
            pool.cut(cause);
        }
    }

    /// Returns once the server has been told of every stream that has been dropped.
    pub async fn flush(&self) {
        if let Some(pool) = self.shared_pool() {
            pool.flush().await;
        }
    }

    fn shared_pool(&self) -> Option<Arc<Pool>> {
        self.pools.lock().shared.upgrade()
    }

    fn new_pool(&self, pools: &mut Pools, protocols: Protocols) -> Result<Arc<Pool>> {
        if self.life.is_cancelled() {
            return Err(retired());
        }
        let pool = Pool::new(self.access.clone()?.endpoint, protocols, self.gauge.clone());
        pools.all.retain(|pool| pool.strong_count() > 0);
        pools.all.push(Arc::downgrade(&pool));
        Ok(pool)
    }

    fn session_on(self: &Arc<Self>, pool: Arc<Pool>, requester: Arc<dyn Requester>) -> Result<Session> {
        Ok(Session { cluster: self.clone(), access: self.access.clone()?, pool, requester })
    }
}

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(any(test, fuzzing))]
pub use fuzz::exercise;
