//! The commands that read from a cluster once.

use std::{collections::BTreeMap, sync::Arc};

use tokio::time::Instant;

use super::Kubetend;
use crate::{
    changes::{Address, ObjectRef},
    cluster::{KindList, RequestOrigin, Session},
    model::{Checkup, ConnectionTest, Error, Result, Shape, WatchRequest},
    watch::{Item, once},
};

impl Kubetend {
    /// The kinds that a cluster serves. Without `refresh`, an earlier answer will do.
    pub async fn list_kinds(&self, context: &str, refresh: bool) -> Result<KindList> {
        self.kinds(context, refresh, RequestOrigin::User).await
    }

    /// Like [`list_kinds`](Self::list_kinds), for a read that nobody waits for: it starts no login
    /// plugin, and fails with [`LoginNeeded`](crate::ErrorCode::LoginNeeded) if it would take one.
    pub async fn list_kinds_in_background(&self, context: &str, refresh: bool) -> Result<KindList> {
        self.kinds(context, refresh, RequestOrigin::Background).await
    }

    /// One object from the server, as a watcher would hold it: without `managedFields` or a Secret's values.
    /// `None` if it does not exist. It needs only the verb `get`, and starts no watcher.
    pub async fn get(&self, context: &str, object: ObjectRef) -> Result<Option<Item>> {
        let home = self.registry.context(context)?.home().to_owned();
        let get = |session| async move {
            let address = Address::of(&session, &object, &home).await?;
            once::get(&session, address.kind.clone(), &address.path()).await
        };
        self.read(context, RequestOrigin::User, get).await
    }

    /// What a watcher of this request would hold, in order of keys. It needs only the verb `list`, and
    /// starts no watcher.
    pub async fn list(&self, request: WatchRequest) -> Result<Vec<Item>> {
        let request = request.checked()?;
        if request.shape == Shape::Logs {
            return Err(Error::invalid("a log is not a list; subscribe to it"));
        }
        self.read(&request.context.clone(), RequestOrigin::User, |session| once::list(session, request)).await
    }

    /// The names of a cluster's namespaces.
    pub async fn list_namespaces(&self, context: &str) -> Result<Vec<String>> {
        self.read(context, RequestOrigin::User, |session| async move { session.namespaces().await }).await
    }

    /// Logs in and asks the server its version. A failed login is allowed one more run.
    pub async fn test_connection(&self, context: &str) -> Result<ConnectionTest> {
        self.registry.cluster(context)?.auth.retry();
        self.read(context, RequestOrigin::User, |session| async move { session.test().await }).await
    }

    /// Connects step by step, and says where that fails. A failed login is allowed one more run.
    ///
    /// It fails only if there is no such context, or if it is stopped.
    pub async fn check_connection(&self, context: &str) -> Result<Checkup> {
        let (info, cluster) = (self.registry.context(context)?, self.registry.cluster(context)?);
        let mut checkup = Checkup::of_a_file(format!("{} names the server {}", info.source, info.server));
        if let Err(error) = cluster.check() {
            checkup.fail(Error { message: format!("{}: {error}", info.source), ..error });
            return Ok(checkup);
        }
        cluster.auth.retry();
        self.read(context, RequestOrigin::User, |session| async move { Ok(session.check_up(&info, checkup).await) })
            .await
    }

    /// A Secret's values, read from the server. One that is not text is given as `base64:…`.
    pub async fn reveal_secret(&self, context: &str, namespace: &str, name: &str) -> Result<BTreeMap<String, String>> {
        self.policy.check_reveal()?;
        let (namespace, name) = (namespace.to_owned(), name.to_owned());
        self.read(context, RequestOrigin::User, |session| async move { session.secret(&namespace, &name).await }).await
    }

    async fn kinds(&self, context: &str, refresh: bool, origin: RequestOrigin) -> Result<KindList> {
        let since = refresh.then(Instant::now);
        self.read(context, origin, |session| async move { session.kinds(since).await }).await.map(Arc::unwrap_or_clone)
    }

    pub(super) async fn read<T, F>(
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
