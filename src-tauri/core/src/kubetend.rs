//! The public face of the registry: contexts, watchers, subscriptions and single reads.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use tokio::{runtime::Handle, sync::broadcast, time::Instant};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    ConnectionTest, ContextList, Event, HistoryEntry, Item, KindList, Options, Result, Subscription, View, ViewQuery,
    ViewSource, WatchRequest, WatcherInfo,
    kubeconfig::edit::Backups,
    registry::{Registry, Target},
    reload::{self, Reloader},
    settings::Store,
};

/// A registry of watchers that follows kubeconfig files.
///
/// Clones share one registry. Dropping the last cancels everything; [`shutdown`](Self::shutdown)
/// also waits for that.
#[derive(Clone)]
pub struct Kubetend {
    pub(crate) registry: Arc<Registry>,
    pub(crate) store: Arc<Store>,
    pub(crate) files: Arc<Files>,
}

pub(crate) struct Files {
    /// kubectl's files.
    pub listed: Vec<PathBuf>,
    pub backups: Backups,
    pub reloader: Reloader,
    _cancel: DropGuard,
}

impl Kubetend {
    /// Reads the files, and follows them on `runtime`. Contacts no cluster.
    ///
    /// It cannot fail: whatever is wrong with the files is among the list's problems.
    pub fn new(options: Options, runtime: Handle) -> Self {
        crate::memory::keep_thresholds_fixed();
        let root = CancellationToken::new();
        let store = Arc::new(Store::open(&options.state_dir));
        let (registry, reloader, listed) = reload::start(&options, store.clone(), runtime, root.clone());
        let backups = Backups { folder: options.state_dir.join("backups") };
        Self { registry, store, files: Arc::new(Files { listed, backups, reloader, _cancel: root.drop_guard() }) }
    }

    /// The contexts as the files have them now.
    pub fn list_contexts(&self) -> ContextList {
        self.store.get(|settings| self.registry.snapshot().list(&settings.marks))
    }

    /// Events from now on. A receiver that lags should list again.
    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.registry.journal.listen()
    }

    /// The last thousand things that happened, oldest first.
    pub fn history(&self) -> Vec<HistoryEntry> {
        self.registry.journal.history()
    }

    /// Starts a watcher, or joins an equal one, and returns at once. It runs until it is stopped.
    pub fn start_watcher(&self, request: WatchRequest) -> Result<WatcherInfo> {
        self.registry.pin(request)
    }

    /// Every watcher, oldest first.
    pub fn list_watchers(&self) -> Vec<WatcherInfo> {
        self.registry.list()
    }

    /// Stops a watcher, and returns how many stopped: 0 for an unknown id.
    ///
    /// By then its task has ended, its socket is closed and its cache is freed.
    pub async fn stop_watcher(&self, id: &str) -> usize {
        self.registry.stop(Target::Watcher(id)).await
    }

    /// Stops a context's watchers, and any single read or login of its.
    pub async fn stop_context(&self, context: &str) -> usize {
        self.registry.stop(Target::Context(context)).await
    }

    /// Stops every watcher, single read and login.
    pub async fn stop_all(&self) -> usize {
        self.registry.stop(Target::All).await
    }

    /// Lists again on a new connection, and allows a failed login one more run. Returns how many restarted.
    pub fn restart_watcher(&self, id: &str) -> usize {
        self.registry.restart(Target::Watcher(id))
    }

    /// Restarts a context's watchers.
    pub fn restart_context(&self, context: &str) -> usize {
        self.registry.restart(Target::Context(context))
    }

    /// Restarts every watcher.
    pub fn restart_all(&self) -> usize {
        self.registry.restart(Target::All)
    }

    /// Everything in a watcher's cache, in order of keys. Sends no request.
    pub fn list_cached(&self, id: &str) -> Result<Vec<Item>> {
        Ok(self.registry.watcher(id)?.items())
    }

    /// One item of a watcher's cache, by `namespace/name` or `name`. Sends no request.
    pub fn get_cached(&self, id: &str, key: &str) -> Result<Option<Item>> {
        Ok(self.registry.watcher(id)?.item(key))
    }

    /// Starts or joins a watcher, and follows its content. `name` says in the inspector who is subscribed.
    pub fn subscribe(&self, request: WatchRequest, name: &str) -> Result<Subscription> {
        Subscription::open(&self.registry, request, name)
    }

    /// Opens one table over several contexts and namespaces. A source that fails leaves the rest working.
    pub fn open_view(&self, resource: &str, sources: Vec<ViewSource>, query: ViewQuery, name: &str) -> Result<View> {
        View::open(&self.registry, resource, sources, query, name)
    }

    /// The kinds that a cluster serves. Without `refresh`, an earlier answer will do.
    pub async fn list_kinds(&self, context: &str, refresh: bool) -> Result<KindList> {
        let since = refresh.then(Instant::now);
        self.registry
            .cluster(context)?
            .request(async |session| session.kinds(since).await)
            .await
            .map(Arc::unwrap_or_clone)
    }

    /// The names of a cluster's namespaces.
    pub async fn list_namespaces(&self, context: &str) -> Result<Vec<String>> {
        self.registry.cluster(context)?.request(async |session| session.namespaces().await).await
    }

    /// Logs in and asks the server its version. A failed login is allowed one more run.
    pub async fn test_connection(&self, context: &str) -> Result<ConnectionTest> {
        let cluster = self.registry.cluster(context)?;
        cluster.auth.retry();
        cluster.request(async |session| session.test().await).await
    }

    /// A Secret's values, read from the server. One that is not text is given as `base64:…`.
    pub async fn reveal_secret(&self, context: &str, namespace: &str, name: &str) -> Result<BTreeMap<String, String>> {
        self.registry.cluster(context)?.request(async |session| session.secret(namespace, name).await).await
    }

    /// A client for your own requests, which shares the context's login.
    ///
    /// The token is cancelled, and the client's connections are closed, when the context is removed
    /// or its server, TLS, proxy or credentials change. Ask again then.
    pub fn client(&self, context: &str) -> Result<(kube::Client, CancellationToken)> {
        let _runtime = self.registry.runtime.enter();
        let snapshot = self.registry.snapshot();
        self.registry
            .cluster(context)?
            .kube_client(snapshot.contexts.get(context).map_or("", |context| &context.info.namespace))
    }

    /// Stops everything for good, and returns when no socket or child process is left.
    pub async fn shutdown(&self) {
        self.registry.shutdown().await;
    }
}
