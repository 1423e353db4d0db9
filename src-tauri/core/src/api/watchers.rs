//! The commands for watchers, their caches and their subscribers.

use std::sync::Arc;

use kubetend_common::{Error, ErrorCode, Result, WatchRequest};
use kubetend_connections::{
    model::WatcherInfo,
    registry::JobSelector,
    watch::{self, Found, Item, Subscription, Watcher},
};

use super::Kubetend;
use crate::{
    changes::Shown,
    insight,
    view::{View, ViewDependencies, ViewQuery, ViewSource},
};

impl Kubetend {
    /// Starts a watcher, or reuses the one that runs for an equal request. It returns without waiting for the server.
    ///
    /// The watcher runs until it is stopped, even if it has no subscribers.
    pub fn start_watcher(&self, request: WatchRequest) -> Result<WatcherInfo> {
        watch::pin(&self.registry, request)
    }

    /// Lists the watchers, oldest first.
    pub fn list_watchers(&self) -> Vec<WatcherInfo> {
        self.registry.inspect(JobSelector::All, |watcher: Arc<Watcher>| watcher.info())
    }

    /// Stops a watcher. Returns 1, or 0 if no watcher has this id.
    ///
    /// When it returns, the watcher's task has ended, the server has been notified and the cache is freed.
    pub async fn stop_watcher(&self, id: &str) -> usize {
        self.registry.stop(JobSelector::Watcher(id)).await
    }

    /// Makes a watcher list its objects again, and lets a failed login run once more. Returns 1, or 0 if no watcher has
    /// this id.
    ///
    /// The watcher gets a new connection, unless other watchers of its context are using the current one.
    pub fn restart_watcher(&self, id: &str) -> usize {
        self.registry.restart(JobSelector::Watcher(id))
    }

    /// Restarts all watchers of a context on a new connection, and returns how many it has restarted.
    pub fn restart_context(&self, context: &str) -> usize {
        self.registry.restart(JobSelector::Context(context))
    }

    /// Restarts every watcher, and returns how many it has restarted.
    pub fn restart_all(&self) -> usize {
        self.registry.restart(JobSelector::All)
    }

    /// Returns all items in the cache of the watcher `id`, sorted by key. It sends no request.
    pub fn list_cached(&self, id: &str) -> Result<Vec<Item>> {
        Ok(self.watcher(id)?.items())
    }

    /// Returns one item from the cache of the watcher `id`. It sends no request.
    ///
    /// `key` is `namespace/name`, or just `name` for a cluster-scoped object.
    pub fn get_cached(&self, id: &str, key: &str) -> Result<Option<Item>> {
        Ok(self.watcher(id)?.item(key))
    }

    /// Like [`get_cached`](Self::get_cached), but returns the object as YAML. It sends no request.
    ///
    /// kubectl reads that YAML back as the same object, except that a Secret's values are hidden.
    pub fn show_cached(&self, id: &str, key: &str) -> Result<Option<Shown>> {
        let object = self.watcher(id)?.item(key).and_then(|item| item.object);
        Ok(object.and_then(|object| serde_json::from_str(object.get()).ok()).map(Shown::of_cached))
    }

    /// Searches the caches of all watchers for objects whose names match `text`. It sends no request.
    ///
    /// The best matches come first. There are at most `limit` of them, and never more than 200.
    pub fn find_cached(&self, text: &str, limit: usize) -> Vec<Found> {
        let watchers = self.registry.inspect(JobSelector::All, |watcher| watcher);
        watch::find(&watchers, text, limit)
    }

    /// Subscribes to a watcher's content, and starts the watcher unless one runs for an equal request.
    ///
    /// `name` identifies the subscriber in [`WatcherInfo::subscriber_names`].
    pub fn subscribe(&self, request: WatchRequest, name: &str) -> Result<Subscription> {
        Subscription::open(&self.registry, self.policy.view_stops(), request, name)
    }

    /// Opens one table of `resource` across several contexts and namespaces. If one source fails, the others keep
    /// working.
    ///
    /// `name` identifies the view in [`WatcherInfo::subscriber_names`].
    pub fn open_view(&self, resource: &str, sources: Vec<ViewSource>, query: ViewQuery, name: &str) -> Result<View> {
        let stops = self.policy.view_stops();
        let joiner = insight::joiner(&self.registry, stops.clone(), name);
        let new_judge = insight::judge_factory(&self.registry, &self.insight_stores, stops.clone(), name);
        let extras = ViewDependencies { labels: self.context_labels.clone(), joiner, new_judge, stops };
        View::open(&self.registry, extras, resource, sources, query, name)
    }

    fn watcher(&self, id: &str) -> Result<Arc<Watcher>> {
        let found = self.registry.inspect(JobSelector::Watcher(id), |watcher| watcher).pop();
        found.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("there is no watcher \"{id}\"")))
    }
}
