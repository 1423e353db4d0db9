//! One-time reads, for data that no watcher has.

use std::{
    any::Any,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, OnceLock},
    time::Duration,
};

use kubetend_client::{Cluster, RequestOrigin, Session};
use kubetend_common::{Error, ErrorCode, Result, Status, StopReason, WatchRequest, WatcherState, clock::now_ms};
use kubetend_connections::{
    registry,
    watch::{Watcher, once},
};
use tokio::{sync::Semaphore, time::Instant};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{CacheSnapshot, ClusterReader};

const FETCH_RETRY_DELAY: Duration = Duration::from_secs(15);
/// A role seldom changes, and each refusal is written to the audit log.
const FORBIDDEN_RETRY_DELAY: Duration = Duration::from_secs(300);
/// Each context has its own queue, so that a slow one holds up no other.
const MAX_CONCURRENT_FETCHES_PER_CONTEXT: usize = 4;

/// Identifies a fetch from round to round.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FetchKey {
    pub(super) context: String,
    /// The frame's sources show this name if the fetch fails.
    pub(super) resource: String,
    /// Tells apart the fetches of one resource.
    id: String,
    /// Whether the answer is complete without it.
    pub(super) is_optional: bool,
}

type FetchResult = Result<Arc<dyn Any + Send + Sync>>;

/// A one-time read, and its latest result.
pub(super) struct Fetch {
    version: u64,
    started_at: Instant,
    pub server_token: CancellationToken,
    pending: Option<PendingFetch>,
    pub last_result: Option<FetchResult>,
    /// Whether the current round has asked for it.
    pub is_used: bool,
}

struct PendingFetch {
    /// The task sets this when it finishes.
    result: Arc<OnceLock<FetchResult>>,
    _task: AbortOnDropHandle<()>,
}

impl FetchKey {
    pub fn new(context: &str, resource: &str, id: &str) -> Self {
        Self { context: context.to_owned(), resource: resource.to_owned(), id: id.to_owned(), is_optional: false }
    }

    /// The frame then neither waits for the fetch, nor reports its failure.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Returns a version that grows once in each interval. Each key has its own moment, so that the reads take turns.
    pub fn periodic_version(&self, interval_ms: u64) -> u64 {
        let offset = BuildHasherDefault::<DefaultHasher>::default().hash_one(self) % interval_ms;
        (now_ms() as u64 + offset) / interval_ms
    }
}

impl Fetch {
    /// Takes in the result of a read that has finished. Returns whether there was one.
    pub fn take_result(&mut self) -> bool {
        let Some(finished) = self.pending.take_if(|pending| pending.result.get().is_some()) else { return false };
        self.last_result = finished.result.get().cloned();
        true
    }

    fn should_restart(&self, version: u64) -> bool {
        if self.pending.is_some() {
            return false;
        }
        match &self.last_result {
            Some(Err(error)) if error.code == ErrorCode::Forbidden => self.started_at.elapsed() > FORBIDDEN_RETRY_DELAY,
            Some(Err(_)) if self.started_at.elapsed() > FETCH_RETRY_DELAY => true,
            _ => self.version != version,
        }
    }
}

impl ClusterReader {
    /// Lists the objects of a request once in each interval, in place of a watcher.
    pub fn list_periodically(&mut self, request: WatchRequest, interval_ms: u64) -> CacheSnapshot {
        // This starts nothing, and lets the frame offer Resume.
        if self.is_stopped_by_hand(&request) {
            return self.watch(request);
        }
        let key = FetchKey::new(&request.context, &request.resource, &request.describe());
        let version = key.periodic_version(interval_ms);
        let read = |session| async move {
            let listed_at = now_ms();
            Ok(CacheSnapshot::of_list(once::list_entries(session, request).await?, listed_at))
        };
        self.fetch(key, version, read).map(Arc::unwrap_or_clone).unwrap_or_default()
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
            let pending = Some(self.spawn_fetch(&key.context, cluster, read));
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

    fn spawn_fetch<T, F>(
        &mut self,
        context: &str,
        cluster: Arc<Cluster>,
        read: impl FnOnce(Session) -> F + Send + 'static,
    ) -> PendingFetch
    where
        T: Send + Sync + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let result = Arc::new(OnceLock::new());
        let task_result = result.clone();
        let wake = self.wake.clone();
        let new_queue = || Arc::new(Semaphore::new(MAX_CONCURRENT_FETCHES_PER_CONTEXT));
        let permits = self.fetch_permits.entry(context.to_owned()).or_insert_with(new_queue).clone();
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
}

pub(super) fn has_server_responded(status: &Status) -> bool {
    status.state == WatcherState::Live || status.error.as_ref().is_some_and(|error| error.has_status(403))
}
