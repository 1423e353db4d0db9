//! The commands that list and stop connections of every kind, and those for watchers and their caches.

use kubetend_core::*;
use serde::Serialize;

use crate::{args::Flatten, caller::Caller};

/// The result of a stop.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Stopped {
    /// How many connections were stopped.
    stopped: usize,
}

/// The result of a restart.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Restarted {
    /// How many connections were restarted.
    restarted: usize,
}

/// Every connection, of every kind, oldest first.
///
/// Permission: `kubetend:default`
pub async fn list_connections(caller: Caller) -> Result<Vec<ConnectionInfo>> {
    Ok(caller.core.list_connections())
}

/// Every login plugin that is running.
///
/// Permission: `kubetend:default`
pub async fn list_logins(caller: Caller) -> Result<Vec<LoginInfo>> {
    Ok(caller.core.list_logins())
}

/// The last 1,000 entries of the history, oldest first.
///
/// Permission: `kubetend:default`
pub async fn history(caller: Caller) -> Result<Vec<HistoryEntry>> {
    Ok(caller.core.history())
}

/// Stops a connection of any kind. An unknown id stops nothing.
///
/// Permission: `kubetend:default`
pub async fn stop_connection(caller: Caller, id: String) -> Result<Stopped> {
    Ok(Stopped { stopped: caller.core.stop_connection(&id).await })
}

/// Stops a context's connections, one-off reads and logins.
///
/// Permission: `kubetend:default`
pub async fn stop_context(caller: Caller, context: String) -> Result<Stopped> {
    Ok(Stopped { stopped: caller.core.stop_context(&context).await })
}

/// Stops every connection, one-off read and login.
///
/// Permission: `kubetend:default`
pub async fn stop_all(caller: Caller) -> Result<Stopped> {
    Ok(Stopped { stopped: caller.core.stop_all().await })
}

/// Lifts every manual stop in a context. Streams that were opened with `keepStopped` start again.
///
/// Permission: `kubetend:default`
pub async fn resume_context(caller: Caller, context: String) -> Result<()> {
    caller.core.resume_context(&context);
    Ok(())
}

/// Every watcher, oldest first.
///
/// Permission: `kubetend:default`
pub async fn list_watchers(caller: Caller) -> Result<Vec<WatcherInfo>> {
    Ok(caller.core.list_watchers())
}

/// Starts a watcher, or joins an equal one, and resolves at once. It runs until it is stopped.
///
/// Permission: `kubetend:default`
pub async fn start_watcher(caller: Caller, Flatten(request): Flatten<WatchRequest>) -> Result<WatcherInfo> {
    caller.core.start_watcher(request)
}

/// Stops a watcher. Resolves once the server has been told and the cache is freed. An unknown id stops nothing.
///
/// Permission: `kubetend:default`
pub async fn stop_watcher(caller: Caller, id: String) -> Result<Stopped> {
    Ok(Stopped { stopped: caller.core.stop_watcher(&id).await })
}

/// Makes a watcher list again, and lets a login plugin that has failed run once more.
///
/// Permission: `kubetend:default`
pub async fn restart_watcher(caller: Caller, id: String) -> Result<Restarted> {
    Ok(Restarted { restarted: caller.core.restart_watcher(&id) })
}

/// Restarts a context's watchers, on a new connection.
///
/// Permission: `kubetend:default`
pub async fn restart_context(caller: Caller, context: String) -> Result<Restarted> {
    Ok(Restarted { restarted: caller.core.restart_context(&context) })
}

/// Restarts every watcher.
///
/// Permission: `kubetend:default`
pub async fn restart_all(caller: Caller) -> Result<Restarted> {
    Ok(Restarted { restarted: caller.core.restart_all() })
}

/// Everything in a watcher's cache. Sends no request.
///
/// Permission: `kubetend:default`
pub async fn list_cached(caller: Caller, id: String) -> Result<Vec<Item>> {
    caller.core.list_cached(&id)
}

/// One item of a watcher's cache, by `namespace/name` or `name`. Sends no request.
///
/// Permission: `kubetend:default`
pub async fn get_cached(caller: Caller, id: String, key: String) -> Result<Option<Item>> {
    caller.core.get_cached(&id, &key)
}

/// A cached object as exact YAML, without a Secret's values. Sends no request.
///
/// Permission: `kubetend:default`
pub async fn show_cached(caller: Caller, id: String, key: String) -> Result<Option<Shown>> {
    caller.core.show_cached(&id, &key)
}

/// The cached objects whose names match `text`, best first, 200 at most. Sends no request.
///
/// Permission: `kubetend:default`
pub async fn find_cached(caller: Caller, text: String, limit: Option<usize>) -> Result<Vec<Found>> {
    Ok(caller.core.find_cached(&text, limit.unwrap_or(usize::MAX)))
}
