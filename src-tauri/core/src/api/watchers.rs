//! The commands for watchers, their caches and their subscribers.

use std::sync::Arc;

use super::Kubetend;
use crate::{
    changes::Shown,
    insight,
    model::{Error, ErrorCode, Result, WatchRequest, WatcherInfo},
    registry::Target,
    view::{Extras, View, ViewQuery, ViewSource},
    watch::{self, Found, Item, Subscription, Watcher},
};

impl Kubetend {
    /// Starts a watcher, or joins an equal one, and returns at once. It runs until it is stopped.
    pub fn start_watcher(&self, request: WatchRequest) -> Result<WatcherInfo> {
        watch::pin(&self.registry, request)
    }

    /// Every watcher, oldest first.
    pub fn list_watchers(&self) -> Vec<WatcherInfo> {
        self.registry.inspect(Target::All, |watcher: Arc<Watcher>| watcher.info())
    }

    /// Stops a watcher, and returns how many stopped: 0 for an unknown id.
    ///
    /// By then its task has ended, the server has been told and its cache is freed.
    pub async fn stop_watcher(&self, id: &str) -> usize {
        self.registry.stop(Target::Watcher(id)).await
    }

    /// Lists again, and allows a failed login one more run. Returns how many restarted.
    ///
    /// It gets a new connection, unless other watchers of its context are using the present one.
    pub fn restart_watcher(&self, id: &str) -> usize {
        self.registry.restart(Target::Watcher(id))
    }

    /// Restarts a context's watchers, on a new connection.
    pub fn restart_context(&self, context: &str) -> usize {
        self.registry.restart(Target::Context(context))
    }

    /// Restarts every watcher.
    pub fn restart_all(&self) -> usize {
        self.registry.restart(Target::All)
    }

    /// Everything in a watcher's cache, in order of keys. Sends no request.
    pub fn list_cached(&self, id: &str) -> Result<Vec<Item>> {
        Ok(self.watcher(id)?.items())
    }

    /// One item of a watcher's cache, by `namespace/name` or `name`. Sends no request.
    pub fn get_cached(&self, id: &str, key: &str) -> Result<Option<Item>> {
        Ok(self.watcher(id)?.item(key))
    }

    /// A cached object as YAML that kubectl reads back unchanged, but for a Secret's values. Sends no request.
    pub fn show_cached(&self, id: &str, key: &str) -> Result<Option<Shown>> {
        let object = self.watcher(id)?.item(key).and_then(|item| item.object);
        Ok(object.and_then(|object| serde_json::from_str(object.get()).ok()).map(Shown::of_cached))
    }

    /// The cached objects whose names fit `text`, best first, 200 at most. Sends no request.
    pub fn find_cached(&self, text: &str, limit: usize) -> Vec<Found> {
        watch::find(&self.registry.inspect(Target::All, |watcher| watcher), text, limit)
    }

    /// Starts or joins a watcher, and follows its content. `name` says in the inspector who is subscribed.
    pub fn subscribe(&self, request: WatchRequest, name: &str) -> Result<Subscription> {
        Subscription::open(&self.registry, self.policy.view_stops(), request, name)
    }

    /// Opens one table over several contexts and namespaces. A source that fails leaves the rest working.
    pub fn open_view(&self, resource: &str, sources: Vec<ViewSource>, query: ViewQuery, name: &str) -> Result<View> {
        let stops = self.policy.view_stops();
        let joiner = insight::joiner(&self.registry, stops.clone(), name);
        View::open(
            &self.registry,
            Extras { labels: self.labels.clone(), joiner, stops },
            resource,
            sources,
            query,
            name,
        )
    }

    fn watcher(&self, id: &str) -> Result<Arc<Watcher>> {
        let found = self.registry.inspect(Target::Watcher(id), |watcher| watcher).pop();
        found.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("there is no watcher \"{id}\"")))
    }
}
