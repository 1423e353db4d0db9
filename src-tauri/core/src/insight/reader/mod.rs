//! An answer's access to clusters.
//!
//! Asking the reader for objects starts watching them. At the end of a round, the reader releases every watcher and
//! fetch that the round did not ask for. So an answer watches nothing that it does not show.

mod fetch;
mod memo;
mod objects;
mod requests;
mod snapshot;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use kubetend_client::{KindList, Session};
use kubetend_common::{ErrorCode, Result, Status, StopReason, WatchRequest, WatcherState, clock::now_ms};
use kubetend_connections::{
    registry::Registry,
    stops::{ResumeListener, ViewStops},
    watch::{self, Feed, attach},
};
use serde::Serialize;
use serde_json::Value as Json;
use tokio::sync::{Notify, Semaphore};
use tokio_util::sync::CancellationToken;

pub use self::{
    fetch::FetchKey,
    memo::Memo,
    objects::WatchedObjects,
    requests::{all_objects, object_path, secret_path, single_object, source_of, table_rows, warning_events},
    snapshot::{CacheSnapshot, mentioning, parse_entry},
};
use self::{
    fetch::{Fetch, has_server_responded},
    snapshot::EntriesByKey,
};
use super::Target;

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
    /// Set while the watcher is not live, also after a stop.
    stale_since: Option<i64>,
    /// Whether the current round has asked for it.
    is_used: bool,
}

pub struct ClusterReader {
    registry: Arc<Registry>,
    /// The name under which the inspector lists this reader's subscriptions.
    subscriber: String,
    wake: Arc<Notify>,
    caches: HashMap<WatchRequest, WatchedCache>,
    fetches: HashMap<FetchKey, Fetch>,
    /// The key is the context.
    fetch_permits: HashMap<String, Arc<Semaphore>>,
    stops: ViewStops,
    resume_listener: Arc<ResumeListener>,
    /// The contexts that the caller named as stopped when it opened the insight, and has not resumed since.
    opened_stopped: HashSet<String>,
    /// Counts the calls of [`Self::watch`] whose watcher was still loading, or was stopped.
    pub incomplete_read_count: u64,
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
        let mut cache = Self { feed, watcher_id, status, entries: Arc::default(), stale_since: None, is_used: true };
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
        self.stale_since = match self.status.state {
            WatcherState::Live => None,
            _ => self.stale_since.or(self.status.stale_since).or(Some(now_ms())),
        };
        if self.status.state == WatcherState::Stopped {
            self.feed = None;
        }
        has_changed
    }

    fn is_on_first_list(&self) -> bool {
        self.status.state == WatcherState::Starting && self.status.stale_since.is_none()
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
            fetch_permits: HashMap::new(),
            stops,
            opened_stopped: stopped.iter().cloned().collect(),
            incomplete_read_count: 0,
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
            has_changed |= fetch.take_result();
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
        self.incomplete_read_count += u64::from(cache.is_on_first_list() || cache.feed.is_none());
        let is_complete = cache.status.state == WatcherState::Live;
        CacheSnapshot { entries: cache.entries.clone(), is_complete, listed_at: None, stale_since: cache.stale_since }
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

    /// Returns whether anything that this round has asked for is still waiting for its first result.
    pub fn is_loading(&self) -> bool {
        self.caches.values().any(|cache| cache.is_used && cache.is_on_first_list())
            || self.fetches.iter().any(|(key, fetch)| !key.is_optional && fetch.is_used && fetch.last_result.is_none())
    }

    /// Returns whether the context has answered, and has delivered all that this round has asked for.
    pub fn has_loaded(&self, context: &str) -> bool {
        let mut caches = self.caches.iter().filter(|(request, _)| request.context == context).map(|(_, cache)| cache);
        let mut fetches = self.required_fetches_in(context);
        caches.clone().any(|cache| has_server_responded(&cache.status))
            && !caches.any(WatchedCache::is_on_first_list)
            && fetches.all(|(_, fetch)| fetch.last_result.is_some())
    }

    /// Returns the resources of the context for which this round has asked, and has no current data.
    pub fn unread_resources(&self, context: &str) -> BTreeSet<String> {
        let caches = self.caches.iter().filter(|(request, cache)| request.context == context && cache.is_used);
        let not_live = caches.filter(|(_, cache)| cache.status.state != WatcherState::Live);
        let not_read = self.required_fetches_in(context).filter(|(_, fetch)| !matches!(fetch.last_result, Some(Ok(_))));
        not_live.map(|(request, _)| &request.resource).chain(not_read.map(|(key, _)| &key.resource)).cloned().collect()
    }

    fn required_fetches_in(&self, context: &str) -> impl Iterator<Item = (&FetchKey, &Fetch)> {
        self.fetches.iter().filter(move |(key, fetch)| key.context == context && !key.is_optional && fetch.is_used)
    }

    /// Returns whether the server has refused the watcher of a request.
    pub fn is_forbidden(&self, request: &WatchRequest) -> bool {
        let error = self.caches.get(request).and_then(|cache| cache.status.error.as_ref());
        error.is_some_and(|error| error.code == ErrorCode::Forbidden)
    }

    /// Returns the server that a context leads to.
    pub fn server_of(&self, context: &str) -> Option<String> {
        self.registry.context(context).ok().map(|info| info.server.clone())
    }

    /// Returns whether the user has stopped this one watcher, and not its whole context.
    pub fn is_stopped_by_hand(&self, request: &WatchRequest) -> bool {
        watch::is_stopped(&self.stops, request) && !self.stops.blocks_context(&request.context)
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
        let failed_fetches = self.fetches.iter().filter(|(key, _)| !key.is_optional).filter_map(|(key, fetch)| {
            let error = fetch.last_result.clone()?.err()?;
            let status = match error.code {
                ErrorCode::Stopped => Status::stopped(StopReason::User, None),
                _ => Status::failed(WatcherState::Blocked, error),
            };
            Some(InsightSource {
                context: key.context.clone(),
                resource: key.resource.clone(),
                namespace: None,
                watcher: None,
                status,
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
