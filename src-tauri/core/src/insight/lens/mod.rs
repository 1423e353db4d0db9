//! What an answer sees of clusters. Asking for something starts watching it, and what one round has not
//! asked for is let go, so nothing is watched that is not shown.

mod memo;
mod sight;

use std::{
    any::Any,
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
    time::Duration,
};

use serde::Serialize;
use serde_json::Value as Json;
use tokio::{
    sync::{Notify, Semaphore},
    time::Instant,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use self::sight::Entries;
pub use self::{
    memo::Memo,
    sight::{Sight, parse},
};
use super::Target;
use crate::{
    cluster::{KindList, RequestOrigin, Session, escape, name_selector},
    model::{Error, Result, Shape, Status, StopReason, WatchRequest, WatcherState},
    policy::{ResumeListener, ViewStops},
    registry::{self, Registry},
    util::now_ms,
    view::ViewSource,
    watch::{self, Feed, Watcher, attach},
};

const RETRY: Duration = Duration::from_secs(15);
const READS_AT_ONCE: usize = 8;

/// One thing that an insight looks at.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InsightSource {
    /// A context's id.
    pub context: String,
    /// What is looked at.
    pub resource: String,
    /// Null for all namespaces.
    pub namespace: Option<String>,
    /// Its watcher's id, if it has had one.
    pub watcher: Option<String>,
    /// Whether it is seen, and if not, why.
    pub status: Status,
}

struct Tap {
    feed: Option<Feed>,
    watcher: Option<String>,
    status: Status,
    entries: Arc<Entries>,
    is_used: bool,
}

type Fetched = Result<Arc<dyn Any + Send + Sync>>;

struct Fetch {
    version: u64,
    began: Instant,
    server_token: CancellationToken,
    pending: Option<(Arc<OnceLock<Fetched>>, AbortOnDropHandle<()>)>,
    last: Option<Fetched>,
    is_used: bool,
}

pub struct Lens {
    registry: Arc<Registry>,
    name: String,
    wake: Arc<Notify>,
    taps: HashMap<WatchRequest, Tap>,
    /// By context, resource and a key of the caller's.
    fetches: HashMap<[String; 3], Fetch>,
    turns: Arc<Semaphore>,
    stops: ViewStops,
    resumed: Arc<ResumeListener>,
    /// The contexts that the caller has opened as stopped.
    opened_stopped: HashSet<String>,
}

pub fn all(source: &ViewSource, resource: &str) -> WatchRequest {
    WatchRequest { namespace: source.namespace.clone(), ..WatchRequest::new(&source.context, resource) }
}

/// Enough to know which objects exist, and shared with a table of them.
pub fn names(source: &ViewSource, resource: &str) -> WatchRequest {
    all(source, resource).shape(Shape::Table)
}

pub fn one(target: &Target) -> WatchRequest {
    all(&target.source(), &target.resource).field_selector(name_selector(&target.name))
}

/// For a [`Lens::fetch`], since no cache holds a Secret's values.
pub fn secret_path(namespace: &str, name: &str) -> String {
    format!("/api/v1/namespaces/{}/secrets/{}", escape(namespace), escape(name))
}

impl Tap {
    /// Returns whether anything has changed.
    fn catch_up(&mut self) -> bool {
        let Some(delta) = self.feed.as_ref().map(|feed| feed.take(false)) else { return false };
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
}

impl Lens {
    pub fn new(registry: &Arc<Registry>, stops: ViewStops, name: &str, wake: Arc<Notify>, stopped: &[String]) -> Self {
        Self {
            registry: registry.clone(),
            name: name.to_owned(),
            resumed: stops.listen(wake.clone()),
            wake,
            taps: HashMap::new(),
            fetches: HashMap::new(),
            turns: Arc::new(Semaphore::new(READS_AT_ONCE)),
            stops,
            opened_stopped: stopped.iter().cloned().collect(),
        }
    }

    /// Begins a round, and returns whether anything has changed since the last.
    pub fn catch_up(&mut self) -> bool {
        let resumed = self.resumed.take();
        let mut has_changed = !resumed.is_empty();
        for tap in self.taps.values_mut() {
            has_changed |= tap.catch_up();
        }
        // The round asks for them anew, which starts those that are no longer stopped.
        self.taps.retain(|request, tap| tap.feed.is_some() || !resumed.contains(&request.context));
        self.fetches.retain(|_, fetch| !fetch.server_token.is_cancelled());
        for fetch in self.fetches.values_mut() {
            if let Some((slot, _)) = fetch.pending.take_if(|(slot, _)| slot.get().is_some()) {
                (fetch.last, has_changed) = (slot.get().cloned(), true);
            }
        }
        has_changed
    }

    pub fn see(&mut self, request: WatchRequest) -> Sight {
        let open = |request: &WatchRequest| {
            let attached = if self.opened_stopped.contains(&request.context) {
                Ok(None)
            } else {
                attach(&self.registry, &self.stops, request.clone(), &self.name, self.wake.clone())
            };
            let (feed, status) = match attached {
                Ok(Some(feed)) => (Some(feed), Status::new(WatcherState::Starting)),
                Ok(None) => (None, Status::stopped(StopReason::User, None)),
                Err(error) => (None, Status::not_started(error)),
            };
            let mut tap = Tap {
                watcher: feed.as_ref().map(Feed::watcher_id),
                feed,
                status,
                entries: Arc::default(),
                is_used: true,
            };
            tap.catch_up();
            tap
        };
        let tap = self.taps.entry(request).or_insert_with_key(open);
        tap.is_used = true;
        Sight { entries: tap.entries.clone(), is_whole: tap.status.state == WatcherState::Live }
    }

    /// Nothing, and no watcher, unless the cluster serves the kind.
    pub fn see_if_served(&mut self, request: WatchRequest) -> Sight {
        if self.serves(&request.context, &request.resource) == Some(true) {
            self.see(request)
        } else {
            Sight::default()
        }
    }

    pub fn object(&mut self, target: &Target) -> Option<Json> {
        self.see(one(target)).get(&target.key()).map(|entry| parse(entry))
    }

    pub fn serves(&mut self, context: &str, resource: &str) -> Option<bool> {
        Some(self.kinds(context)?.find(resource).is_some())
    }

    /// What the context's other users have discovered, looked at again now and then.
    pub fn kinds(&mut self, context: &str) -> Option<Arc<KindList>> {
        let read = |session: Session| async move { session.kinds(None).await };
        self.fetch([context, "its kinds", ""], now_ms() as u64 / 30_000, read).map(|kinds| (*kinds).clone())
    }

    /// Cancelled once the context no longer stands for the cluster that it does now.
    pub fn server_token(&self, context: &str) -> Option<CancellationToken> {
        self.registry.cluster_and_server_token(context).ok().map(|(_, server_token)| server_token)
    }

    /// A read of what no cache holds. It is made again for another `version`, and the last result stands meanwhile.
    ///
    /// It waits until a watcher of the context has been answered, and so never starts a login or ends a stop.
    pub fn fetch<T, F>(
        &mut self,
        key: [&str; 3],
        version: u64,
        read: impl FnOnce(Session) -> F + Send + 'static,
    ) -> Option<Arc<T>>
    where
        T: Send + Sync + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let key = key.map(str::to_owned);
        let is_due = |it: &Fetch| {
            it.pending.is_none()
                && (it.version != version || matches!(it.last, Some(Err(_))) && it.began.elapsed() > RETRY)
        };
        if self.fetches.get(&key).is_none_or(is_due) && self.may_fetch(&key[0]) {
            let (cluster, server_token) = self.registry.cluster_and_server_token(&key[0]).ok()?;
            let (slot, wake, turns) = (Arc::new(OnceLock::new()), self.wake.clone(), self.turns.clone());
            let (result, runtime) = (slot.clone(), self.registry.runtime.clone());
            let stop = cluster.until_stopped();
            let task = self.registry.runtime.spawn(async move {
                let _turn = turns.acquire().await;
                let outcome =
                    stop.run_until_cancelled(cluster.request(&runtime, RequestOrigin::Background, read)).await;
                let outcome = outcome.unwrap_or_else(|| Err(Error::stopped("the read was stopped")));
                result.get_or_init(|| outcome.map(|value| Arc::new(value) as _));
                wake.notify_one();
            });
            let (last, pending) =
                (self.fetches.remove(&key).and_then(|it| it.last), Some((slot, AbortOnDropHandle::new(task))));
            self.fetches.insert(
                key.clone(),
                Fetch { version, began: Instant::now(), server_token, pending, last, is_used: true },
            );
        }
        let fetch = self.fetches.get_mut(&key)?;
        fetch.is_used = true;
        fetch.last.clone()?.ok()?.downcast().ok()
    }

    fn may_fetch(&self, context: &str) -> bool {
        if self.opened_stopped.contains(context) || self.stops.blocks_context(context) {
            return false;
        }
        let is_answered = |status: &Status| {
            status.state == WatcherState::Live || status.error.as_ref().is_some_and(|it| it.has_status(403))
        };
        let own = || self.taps.iter().filter(|(request, _)| request.context == context).map(|(_, tap)| &tap.status);
        if own().any(is_answered) {
            return true;
        }
        // The rest of the answer must not wait for a watcher that was stopped by hand.
        let look = |watcher: Arc<Watcher>| is_answered(&watcher.info().status);
        own().any(|status| status.stop_reason == Some(StopReason::User))
            && self.registry.inspect(registry::Target::Context(context), look).contains(&true)
    }

    pub fn is_loading(&self) -> bool {
        let is_first = |status: &Status| status.state == WatcherState::Starting && status.stale_since.is_none();
        self.taps.values().any(|tap| tap.is_used && is_first(&tap.status))
            || self.fetches.values().any(|it| it.is_used && it.last.is_none())
    }

    /// Ends a round: lets go of what it did not ask for, and says how the rest is doing.
    pub fn sweep(&mut self) -> Vec<InsightSource> {
        self.taps.retain(|_, tap| std::mem::take(&mut tap.is_used));
        self.fetches.retain(|_, fetch| std::mem::take(&mut fetch.is_used));
        let watched = self.taps.iter().map(|(WatchRequest { context, resource, namespace, .. }, tap)| InsightSource {
            context: context.clone(),
            resource: resource.clone(),
            namespace: namespace.clone(),
            watcher: tap.watcher.clone(),
            status: Status { expected: None, ..tap.status.clone() },
        });
        let failed = self.fetches.iter().filter_map(|([context, resource, _], fetch)| {
            let status = Status::failed(WatcherState::Blocked, fetch.last.clone()?.err()?);
            Some(InsightSource {
                context: context.clone(),
                resource: resource.clone(),
                namespace: None,
                watcher: None,
                status,
            })
        });
        let mut sources: Vec<_> = watched.chain(failed).collect();
        sources.sort_by_cached_key(|it| {
            format!("{:?}", (&it.context, &it.resource, &it.namespace, &it.watcher, &it.status.error))
        });
        sources.dedup();
        sources
    }

    pub fn resume(&mut self, only: Option<&str>) {
        let is_meant = |context: &str| only.is_none_or(|only| only == context);
        self.catch_up();
        self.opened_stopped.retain(|context| !is_meant(context));
        for (request, _) in self.taps.iter().filter(|(request, tap)| tap.feed.is_none() && is_meant(&request.context)) {
            watch::resume(&self.stops, request);
        }
        self.taps.retain(|request, tap| tap.feed.is_some() || !is_meant(&request.context));
    }
}
