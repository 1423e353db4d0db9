//! The commands that list and stop connections of every kind, and those for watchers and their caches.

use kubetend_core::*;
use serde::Serialize;
use tauri::command;

use super::Core;
use crate::args::{Arg, Args};

#[derive(Serialize)]
pub struct Stopped {
    stopped: usize,
}

#[derive(Serialize)]
pub struct Restarted {
    restarted: usize,
}

#[command]
pub async fn list_connections(core: Core<'_>) -> Result<Vec<ConnectionInfo>> {
    Ok(core.list_connections())
}

#[command]
pub async fn list_logins(core: Core<'_>) -> Result<Vec<LoginInfo>> {
    Ok(core.list_logins())
}

#[command]
pub async fn history(core: Core<'_>) -> Result<Vec<HistoryEntry>> {
    Ok(core.history())
}

#[command]
pub async fn stop_connection(core: Core<'_>, id: Arg<String>) -> Result<Stopped> {
    Ok(Stopped { stopped: core.stop_connection(&id.0).await })
}

#[command]
pub async fn stop_context(core: Core<'_>, context: Arg<String>) -> Result<Stopped> {
    Ok(Stopped { stopped: core.stop_context(&context.0).await })
}

#[command]
pub async fn stop_all(core: Core<'_>) -> Result<Stopped> {
    Ok(Stopped { stopped: core.stop_all().await })
}

#[command]
pub async fn resume_context(core: Core<'_>, context: Arg<String>) -> Result<()> {
    core.resume_context(&context.0);
    Ok(())
}

#[command]
pub async fn list_watchers(core: Core<'_>) -> Result<Vec<WatcherInfo>> {
    Ok(core.list_watchers())
}

#[command]
pub async fn start_watcher(core: Core<'_>, request: Args<WatchRequest>) -> Result<WatcherInfo> {
    core.start_watcher(request.0)
}

#[command]
pub async fn stop_watcher(core: Core<'_>, id: Arg<String>) -> Result<Stopped> {
    Ok(Stopped { stopped: core.stop_watcher(&id.0).await })
}

#[command]
pub async fn restart_watcher(core: Core<'_>, id: Arg<String>) -> Result<Restarted> {
    Ok(Restarted { restarted: core.restart_watcher(&id.0) })
}

#[command]
pub async fn restart_context(core: Core<'_>, context: Arg<String>) -> Result<Restarted> {
    Ok(Restarted { restarted: core.restart_context(&context.0) })
}

#[command]
pub async fn restart_all(core: Core<'_>) -> Result<Restarted> {
    Ok(Restarted { restarted: core.restart_all() })
}

#[command]
pub async fn list_cached(core: Core<'_>, id: Arg<String>) -> Result<Vec<Item>> {
    core.list_cached(&id.0)
}

#[command]
pub async fn get_cached(core: Core<'_>, id: Arg<String>, key: Arg<String>) -> Result<Option<Item>> {
    core.get_cached(&id.0, &key.0)
}

#[command]
pub async fn show_cached(core: Core<'_>, id: Arg<String>, key: Arg<String>) -> Result<Option<Shown>> {
    core.show_cached(&id.0, &key.0)
}

#[command]
pub async fn find_cached(core: Core<'_>, text: Arg<String>, limit: Arg<Option<usize>>) -> Result<Vec<Found>> {
    Ok(core.find_cached(&text.0, limit.0.unwrap_or(usize::MAX)))
}
