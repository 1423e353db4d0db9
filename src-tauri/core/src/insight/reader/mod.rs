//! An answer's access to clusters.
//!
//! Asking the reader for objects starts watching them. At the end of a round, the reader releases every watcher and
//! fetch that the round did not ask for. So an answer watches nothing that it does not show.

mod memo;
mod requests;
mod snapshot;

use std::{
    any::Any,
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
    time::Duration,
};

use kubetend_client::{Cluster, KindList, RequestOrigin, Session};
use kubetend_common::{Error, ErrorCode, Result, Status, StopReason, WatchRequest, WatcherState, clock::now_ms};
use kubetend_connections::{
    registry::{self, Registry},
    stops::{ResumeListener, ViewStops},
    watch::{self, Feed, Watcher, attach},
};
use serde::Serialize;
use serde_json::Value as Json;
use tokio::{
    sync::{Notify, Semaphore},
    time::Instant,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use self::snapshot::EntriesByKey;
pub use self::{
    memo::Memo,
    requests::{all_objects, secret_path, single_object, source_of, table_rows},
    snapshot::{CacheSnapshot, parse_entry},
};
use super::Target;

const FETCH_RETRY_DELAY: Duration = Duration::from_secs(15);
/// A role seldom changes, and each refusal is written to the audit log.
const FORBIDDEN_RETRY_DELAY: Duration = Duration::from_secs(300);
const MAX_CONCURRENT_FETCHES: usize = 8;
const KINDS_REFRESH_MS: u64 = 30_000;

/// One watcher or failed read that an insight depends on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InsightSource {
    /// A context's id.
    pub context: String,
    /// The resource that is watched or read.
    pub resource: String,
    /// Null for all namespaces.
    pub namespace: Option<String>,
    /// Its watcher's id, if it has had one.
    pub watcher: Option<String>,
    /// Whether the source is live, and if not, why.
    pub status: Status,
}

/// The reader's subscription to one watcher, with its own copy of that watcher's cache.
struct WatchedCache {
    /// `None` if the watcher has stopped or never started.
    feed: Option<Feed>,
    watcher_id: Option<String>,
    status: Status,
    entries: Arc<EntriesByKey>,
    /// Whether the current round has asked for it.
    is_used: bool,
}

/// Identifies a fetch from round to round.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FetchKey {
    context: String,
    /// The frame's sources show this name if the fetch fails.
    resource: String,
    /// Tells apart the fetches of one resource.
    id: String,
}

type FetchResult = Result<Arc<dyn Any + Send + Sync>>;

/// A one-time read, and its latest result.
struct Fetch {
    version: u64,
    started_at: Instant,
    server_token: CancellationToken,
    pending: Option<PendingFetch>,
    last_result: Option<FetchResult>,
    /// Whether the current round has asked for it.
    is_used: bool,
}

struct PendingFetch {
    /// The task sets this when it finishes.
    result: Arc<OnceLock<FetchResult>>,
    _task: AbortOnDropHandle<()>,
}

pub struct ClusterReader {
    registry: Arc<Registry>,
    /// The name under which the inspector lists this reader's subscriptions.
    subscriber: String,
    wake: Arc<Notify>,
    caches: HashMap<WatchRequest, WatchedCache>,
    fetches: HashMap<FetchKey, Fetch>,
    fetch_permits: Arc<Semaphore>,
    stops: ViewStops,
    resume_listener: Arc<ResumeListener>,
    /// The contexts that the caller named as stopped when it opened the insight, and has not resumed since.
    opened_stopped: HashSet<String>,
}

impl WatchedCache {
    /// `attached` is `Ok(None)` if a stop by hand kept the watcher from starting.
    fn new(attached: Result<Option<Feed>>) -> Self {
        let (feed, status) = match attached {
            Ok(Some(feed)) => (Some(feed), Status::new(WatcherState::Starting)),
            Ok(None) => (None, Status::stopped(StopReason::User, None)),
            Err(error) => (None, Status::not_started(error)),
        };
        let watcher_id = feed.as_ref().map(Feed::watcher_id);
        let mut cache = Self { feed, watcher_id, status, entries: Arc::default(), is_used: true };
        cache.apply_changes();
        cache
    }

    /// Applies what the watcher has reported since the last call. Returns whether anything has changed.
    fn apply_changes(&mut self) -> bool {
        let Some(feed) = &self.feed else { return false };
        let delta = feed.take_delta(false);
        let has_changed = delta.reset || !delta.changes.is_empty() || delta.status != self.status;
        let entries = Arc::make_mut(&mut self.entries);
        if delta.reset {
            entries.clear();
        }
        for change in delta.changes {
            if let Some(new) = change.new {
                entries.insert(new.key().into(), new);
            } else if let Some(old) = change.old {
                entries.remove(old.key());
            }
        }
        self.status = delta.status;
        if self.status.state == WatcherState::Stopped {
            self.feed = None;
        }
        has_changed
    }

    fn is_on_first_list(&self) -> bool {
        self.status.state == WatcherState::Starting && self.status.stale_since.is_none()
    }
}

impl FetchKey {
    pub fn new(context: &str, resource: &str, id: &str) -> Self {
        Self { context: context.to_owned(), resource: resource.to_owned(), id: id.to_owned() }
    }
}

impl Fetch {
    fn should_restart(&self, version: u64) -> bool {
        if self.pending.is_some() {
            return false;
        }
        let retry_delay = match &self.last_result {
            Some(Err(error)) if error.code == ErrorCode::Forbidden => FORBIDDEN_RETRY_DELAY,
            Some(Err(_)) => FETCH_RETRY_DELAY,
            _ => Duration::MAX,
        };
        self.version != version || self.started_at.elapsed() > retry_delay
    }
}

impl ClusterReader {
    pub fn new(
        registry: &Arc<Registry>,
        stops: ViewStops,
        subscriber: &str,
        wake: Arc<Notify>,
        stopped: &[String],
    ) -> Self {
        Self {
            registry: registry.clone(),
            subscriber: subscriber.to_owned(),
            resume_listener: stops.listen(wake.clone()),
            wake,
            caches: HashMap::new(),
            fetches: HashMap::new(),
            fetch_permits: Arc::new(Semaphore::new(MAX_CONCURRENT_FETCHES)),
            stops,
            opened_stopped: stopped.iter().cloned().collect(),
        }
    }

    /// Takes in the watchers' changes and the finished fetches. Returns whether anything has changed since the last
    /// round.
    pub fn begin_round(&mut self) -> bool {
        let resumed_contexts = self.resume_listener.take();
        let mut has_changed = !resumed_contexts.is_empty();
        for cache in self.caches.values_mut() {
            has_changed |= cache.apply_changes();
        }
        // Forget the stopped watchers of resumed contexts. The round asks for them again, which starts each one that
        // is no longer stopped.
        self.caches.retain(|request, cache| cache.feed.is_some() || !resumed_contexts.contains(&request.context));
        self.fetches.retain(|_, fetch| !fetch.server_token.is_cancelled());
        for fetch in self.fetches.values_mut() {
            if let Some(finished) = fetch.pending.take_if(|pending| pending.result.get().is_some()) {
                fetch.last_result = finished.result.get().cloned();
                has_changed = true;
            }
        }
        has_changed
    }

    /// Returns the cached objects of a request. The first call starts or joins the watcher.
    pub fn watch(&mut self, request: WatchRequest) -> CacheSnapshot {
        let cache = self.caches.entry(request).or_insert_with_key(|request| {
            let attached = if self.opened_stopped.contains(&request.context) {
                Ok(None)
            } else {
                attach(&self.registry, &self.stops, request.clone(), &self.subscriber, self.wake.clone())
            };
            WatchedCache::new(attached)
        });
        cache.is_used = true;
        CacheSnapshot { entries: cache.entries.clone(), is_complete: cache.status.state == WatcherState::Live }
    }

    /// Returns an empty snapshot, and starts no watcher, unless the cluster is known to serve the resource.
    pub fn watch_if_served(&mut self, request: WatchRequest) -> CacheSnapshot {
        if self.is_served(&request.context, &request.resource) { self.watch(request) } else { CacheSnapshot::default() }
    }

    pub fn watch_object(&mut self, target: &Target) -> Option<Json> {
        self.watch(single_object(target)).get(&target.key()).map(|entry| parse_entry(entry))
    }

    /// Also returns false while the context's kinds are not known.
    pub fn is_served(&mut self, context: &str, resource: &str) -> bool {
        self.kinds(context).is_some_and(|kinds| kinds.find(resource).is_some())
    }

    /// Returns the result of the discovery that all users of the context share. The reader asks for it again
    /// periodically.
    pub fn kinds(&mut self, context: &str) -> Option<Arc<KindList>> {
        let read = |session: Session| async move { session.kinds(None).await };
        let period = now_ms() as u64 / KINDS_REFRESH_MS;
        self.fetch(FetchKey::new(context, "its kinds", ""), period, read).map(Arc::unwrap_or_clone)
    }

    /// Returns a token that is cancelled once the context stops referring to its current cluster.
    pub fn server_token(&self, context: &str) -> Option<CancellationToken> {
        self.registry.cluster_and_server_token(context).ok().map(|(_, server_token)| server_token)
    }

    /// Runs `read` in the background, for data that no cache holds, and returns its latest result if that succeeded.
    /// When `version` changes, `read` runs again, and the previous result is returned until it finishes.
    ///
    /// A read starts only after the server has responded to a watcher of the context. So it never starts a login or
    /// ends a stop.
    pub fn fetch<T, F>(
        &mut self,
        key: FetchKey,
        version: u64,
        read: impl FnOnce(Session) -> F + Send + 'static,
    ) -> Option<Arc<T>>
    where
        T: Send + Sync + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let is_due = self.fetches.get(&key).is_none_or(|fetch| fetch.should_restart(version));
        if is_due && self.may_fetch(&key.context) {
            let (cluster, server_token) = self.registry.cluster_and_server_token(&key.context).ok()?;
            let pending = Some(self.spawn_fetch(cluster, read));
            let last_result = self.fetches.remove(&key).and_then(|previous| previous.last_result);
            let fetch =
                Fetch { version, started_at: Instant::now(), server_token, pending, last_result, is_used: true };
            self.fetches.insert(key.clone(), fetch);
        }
        let fetch = self.fetches.get_mut(&key)?;
        fetch.is_used = true;
        let value = fetch.last_result.clone()?.ok()?;
        value.downcast().ok()
    }

    fn spawn_fetch<T, F>(&self, cluster: Arc<Cluster>, read: impl FnOnce(Session) -> F + Send + 'static) -> PendingFetch
    where
        T: Send + Sync + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let result = Arc::new(OnceLock::new());
        let task_result = result.clone();
        let wake = self.wake.clone();
        let permits = self.fetch_permits.clone();
        let runtime = self.registry.runtime.clone();
        let stop_token = cluster.stop_token();
        let task = self.registry.runtime.spawn(async move {
            let _permit = permits.acquire().await;
            let outcome =
                stop_token.run_until_cancelled(cluster.request(&runtime, RequestOrigin::Background, read)).await;
            let outcome = outcome.unwrap_or_else(|| Err(Error::stopped("the read was stopped")));
            task_result.get_or_init(|| outcome.map(|value| Arc::new(value) as _));
            wake.notify_one();
        });
        PendingFetch { result, _task: AbortOnDropHandle::new(task) }
    }

    fn may_fetch(&self, context: &str) -> bool {
        if self.opened_stopped.contains(context) || self.stops.blocks_context(context) {
            return false;
        }
        if self.statuses_in(context).any(has_server_responded) {
            return true;
        }
        // The rest of the answer must not wait for a watcher that was stopped by hand. In that case, a response to
        // any other watcher of the context is enough.
        if !self.statuses_in(context).any(|status| status.stop_reason == Some(StopReason::User)) {
            return false;
        }
        let has_response = |watcher: Arc<Watcher>| has_server_responded(&watcher.info().status);
        self.registry.inspect(registry::JobSelector::Context(context), has_response).contains(&true)
    }

    fn statuses_in(&self, context: &str) -> impl Iterator<Item = &Status> {
        self.caches.iter().filter(move |(request, _)| request.context == context).map(|(_, cache)| &cache.status)
    }

    /// Returns whether anything that this round has asked for is still waiting for its first result.
    pub fn is_loading(&self) -> bool {
        self.caches.values().any(|cache| cache.is_used && cache.is_on_first_list())
            || self.fetches.values().any(|fetch| fetch.is_used && fetch.last_result.is_none())
    }

    /// Releases what the round did not ask for. Returns the status of each remaining watcher and failed fetch.
    pub fn end_round(&mut self) -> Vec<InsightSource> {
        self.caches.retain(|_, cache| std::mem::take(&mut cache.is_used));
        self.fetches.retain(|_, fetch| std::mem::take(&mut fetch.is_used));
        let watchers = self.caches.iter().map(|(request, cache)| InsightSource {
            context: request.context.clone(),
            resource: request.resource.clone(),
            namespace: request.namespace.clone(),
            watcher: cache.watcher_id.clone(),
            status: cache.status.clone().with_expected(None),
        });
        let failed_fetches = self.fetches.iter().filter_map(|(key, fetch)| {
            let error = fetch.last_result.clone()?.err()?;
            Some(InsightSource {
                context: key.context.clone(),
                resource: key.resource.clone(),
                namespace: None,
                watcher: None,
                status: Status::failed(WatcherState::Blocked, error),
            })
        });
        let mut sources: Vec<_> = watchers.chain(failed_fetches).collect();
        sources.sort_by_cached_key(|it| {
            format!("{:?}", (&it.context, &it.resource, &it.namespace, &it.watcher, &it.status.error))
        });
        sources.dedup();
        sources
    }

    /// Lets the next round restart the stopped watchers of one context, or of all.
    pub fn resume(&mut self, only_context: Option<&str>) {
        let is_resumed = |context: &str| only_context.is_none_or(|only| only == context);
        let should_restart =
            |request: &WatchRequest, cache: &WatchedCache| cache.feed.is_none() && is_resumed(&request.context);
        self.begin_round();
        self.opened_stopped.retain(|context| !is_resumed(context));
        for (request, cache) in &self.caches {
            if should_restart(request, cache) {
                watch::resume(&self.stops, request);
            }
        }
        self.caches.retain(|request, cache| !should_restart(request, cache));
    }
}

fn has_server_responded(status: &Status) -> bool {
    status.state == WatcherState::Live || status.error.as_ref().is_some_and(|error| error.has_status(403))
}
