//! Sends another program's requests with the context's credential, and hands back the responses unread.

use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response};
use kubetend_common::Result;

use super::{
    Cluster, Requester, Session, SocketGuard,
    net::{Body, Pool, Protocols, ResponseTimeout},
    session::SendCheck,
};

impl Cluster {
    /// Returns a session with its own connections. They stay open when the context is changed or removed, and close
    /// when the session and its responses are dropped.
    pub fn detached_session(self: &Arc<Self>, requester: Arc<dyn Requester>) -> Result<Session> {
        let pool = Pool::new(self.access.clone()?.endpoint, Protocols::Any, Arc::default());
        self.session_on(pool, requester)
    }
}

impl Session {
    pub fn belongs_to(&self, cluster: &Arc<Cluster>) -> bool {
        Arc::ptr_eq(&self.cluster, cluster)
    }

    /// Whether the kubeconfig makes this context act as another user.
    pub fn impersonates(&self) -> bool {
        !self.access.credentials.impersonation.is_empty()
    }

    /// The request's URI is a path with its query. A failing status is a response, except for 401.
    /// `check` is called after any wait for a login, since a lock may have been set meanwhile.
    pub async fn forward(&self, request: &Request<Bytes>, check: SendCheck<'_>) -> Result<Response<Body>> {
        self.send_if_allowed(request, ResponseTimeout::Unlimited, check).await
    }

    /// Like [`forward`](Self::forward), on a socket of its own, which the server may upgrade.
    pub async fn forward_upgrade(
        &self,
        request: &Request<Bytes>,
        check: SendCheck<'_>,
    ) -> Result<(Response<Body>, SocketGuard)> {
        let (session, socket_guard) = self.on_own_socket();
        Ok((session.forward(request, check).await?, socket_guard))
    }
}
