//! The commands that make one-off reads from a cluster, without starting a watcher.

use std::{collections::BTreeMap, sync::Arc};

use kubetend_client::{Checkup, KindList, RequestOrigin, Session};
use kubetend_common::{Result, WatchRequest};
use kubetend_connections::watch::{Item, once};
use tokio::time::Instant;

use super::Kubetend;
use crate::changes::{Address, ObjectRef};

impl Kubetend {
    /// Lists the kinds that a cluster serves. Unless `refresh` is set, it may return a cached discovery result.
    pub async fn list_kinds(&self, context: &str, refresh: bool) -> Result<KindList> {
        self.discover_kinds(context, refresh, RequestOrigin::User).await
    }

    /// Like [`list_kinds`](Self::list_kinds), but for a read that the user has not asked for.
    ///
    /// It never starts a login plugin, and fails with [`LoginNeeded`](crate::ErrorCode::LoginNeeded) if a login is
    /// required.
    pub async fn list_kinds_in_background(&self, context: &str, refresh: bool) -> Result<KindList> {
        self.discover_kinds(context, refresh, RequestOrigin::Background).await
    }

    /// Fetches one object from the server. Returns `None` if the object does not exist.
    ///
    /// As in a watcher's cache, `managedFields` and a Secret's values are removed. The call needs only the RBAC verb
    /// `get`, and starts no watcher.
    pub async fn get(&self, context: &str, object: ObjectRef) -> Result<Option<Item>> {
        let default_namespace = self.registry.context(context)?.default_namespace().to_owned();
        let get = |session| async move {
            let address = Address::of(&session, &object, &default_namespace).await?;
            once::get(&session, address.kind.clone(), &address.path()).await
        };
        self.request(context, RequestOrigin::User, get).await
    }

    /// Fetches, once, the items that a watcher for this request would hold, sorted by key.
    ///
    /// The call needs only the RBAC verb `list`, and starts no watcher.
    pub async fn list(&self, request: WatchRequest) -> Result<Vec<Item>> {
        let request = request.validated()?;
        let context = request.context.clone();
        self.request(&context, RequestOrigin::User, |session| once::list(session, request)).await
    }

    /// Fetches the names of a cluster's namespaces.
    pub async fn list_namespaces(&self, context: &str) -> Result<Vec<String>> {
        self.request(context, RequestOrigin::User, |session| async move { session.namespaces().await }).await
    }

    /// Connects one step at a time, and reports the outcome of each step. A login that has failed before is run once
    /// more.
    ///
    /// A step that fails is reported in the [`Checkup`]. The call itself returns an error only if the context does not
    /// exist or the check is stopped.
    pub async fn check_connection(&self, context: &str) -> Result<Checkup> {
        let info = self.registry.context(context)?;
        let cluster = self.registry.cluster(context)?;
        let mut checkup = Checkup::of_a_file(format!("{} names the server {}", info.source, info.server));
        if let Err(error) = cluster.check_usable() {
            checkup.fail(error.map_message(|message| format!("{}: {message}", info.source)));
            return Ok(checkup);
        }
        cluster.auth.retry();
        let check = |session: Session| async move { Ok(session.run_checkup(&info, checkup).await) };
        self.request(context, RequestOrigin::User, check).await
    }

    /// Fetches a Secret from the server, and returns its decoded values by key. A value that is not text is returned as
    /// `base64:…`.
    pub async fn reveal_secret(&self, context: &str, namespace: &str, name: &str) -> Result<BTreeMap<String, String>> {
        self.policy.check_reveal()?;
        let namespace = namespace.to_owned();
        let name = name.to_owned();
        self.request(context, RequestOrigin::User, |session| async move { session.secret(&namespace, &name).await })
            .await
    }

    async fn discover_kinds(&self, context: &str, refresh: bool, origin: RequestOrigin) -> Result<KindList> {
        let not_before = refresh.then(Instant::now);
        let kinds = self.request(context, origin, |session| async move { session.kinds(not_before).await }).await?;
        Ok(Arc::unwrap_or_clone(kinds))
    }

    /// Runs `work` as a one-off request to the context's cluster. Stopping the context cancels it.
    pub(super) async fn request<T, F>(
        &self,
        context: &str,
        origin: RequestOrigin,
        work: impl FnOnce(Session) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.registry.cluster(context)?.request(&self.registry.runtime, origin, work).await
    }
}
