//! One context's client: credentials, connections, discovery, list and watch.
//!
//! kube's own stack and `watcher()` are not used for this. They run exec plugins blocking and
//! unkillable, notice a silent connection after minutes, cannot wait until a socket is closed, and
//! know no Tables. Hosts still get a `kube::Client`, built on the stack here.

mod auth;
mod discovery;
mod net;
mod reads;
mod reply;
mod resource;
mod scope;
mod session;

use std::sync::Arc;

pub use auth::{LoginPrompt, Logins};
pub use discovery::{Kind, KindList};
use parking_lot::Mutex;
pub use reads::ConnectionTest;
pub use reply::{Lines, status_error};
pub use resource::{Collection, SILENCE, check_segment};
pub use scope::Scope;
pub use session::Session;
use tokio_util::sync::CancellationToken;

use crate::{
    Error, ErrorCode, Result,
    kubeconfig::{Access, Context},
};

/// What the users of one context share. It holds no socket, and is replaced when the context changes.
pub struct Cluster {
    access: Result<Access>,
    pub auth: auth::Auth,
    discovery: discovery::Discovery,
    /// Cancelled when the context is removed or changed.
    life: CancellationToken,
    /// Where requests that belong to no watcher run.
    requests: Mutex<Scope>,
}

impl Cluster {
    /// Makes no connection, and runs no plugin.
    pub fn new(context: &Context, logins: &Logins, life: CancellationToken) -> Arc<Self> {
        let unusable = |cause| Error::config(format!("context \"{}\" cannot be used: {cause}", context.info.name));
        let access = context.access.clone().map_err(unusable);
        let auth = auth::Auth::new(access.as_ref().ok(), logins);
        let requests = Mutex::new(Scope::new(life.child_token()));
        Arc::new(Self { access, auth, discovery: Default::default(), life, requests })
    }

    /// Cancels everything that uses this client. Returns the scope to wait for.
    pub fn retire(&self) -> Scope {
        self.life.cancel();
        self.cancel_requests()
    }

    /// Cancels the requests that belong to no watcher. Returns the scope to wait for.
    pub fn cancel_requests(&self) -> Scope {
        let old = std::mem::replace(&mut *self.requests.lock(), Scope::new(self.life.child_token()));
        old.cancel();
        old
    }

    /// Runs `work` on a connection of its own, which is closed when it ends.
    pub async fn request<T>(self: &Arc<Self>, work: impl AsyncFnOnce(&Session) -> Result<T>) -> Result<T> {
        let scope = self.requests.lock().clone();
        let session = Session::new(self.clone(), &scope);
        let stopped = || Err(Error::new(ErrorCode::Stopped, "the request was stopped"));
        scope.run(work(&session)).await.unwrap_or_else(stopped)
    }

    /// A client for a host's own use, and a token that is cancelled when the client stops working.
    pub fn kube_client(self: &Arc<Self>, namespace: &str) -> Result<(kube::Client, CancellationToken)> {
        self.access.as_ref().map_err(Error::clone)?;
        let scope = Scope::new(self.life.child_token());
        let session = Arc::new(Session::new(self.clone(), &scope).http1_only());
        let service = tower::service_fn(move |request: http::Request<kube::client::Body>| {
            let (session, scope) = (session.clone(), scope.clone());
            async move {
                let (parts, body) = request.into_parts();
                let request = http::Request::from_parts(parts, body.collect_bytes().await?);
                let ended = || Err(Error::new(ErrorCode::Stopped, "the context was removed or changed"));
                Ok::<_, tower::BoxError>(scope.run(session.send(request)).await.unwrap_or_else(ended)?)
            }
        });
        let namespace = if namespace.is_empty() { "default" } else { namespace };
        Ok((kube::Client::new(service, namespace), self.life.child_token()))
    }
}
