//! The commands that read from a cluster once.

use std::collections::BTreeMap;

use kubetend_core::*;
use tauri::command;

use super::Core;
use crate::args::{Arg, Args};

#[command]
pub async fn get(core: Core<'_>, context: Arg<String>, object: Args<ObjectRef>) -> Result<Option<Item>> {
    core.get(&context.0, object.0).await
}

#[command]
pub async fn list(core: Core<'_>, request: Args<WatchRequest>) -> Result<Vec<Item>> {
    core.list(request.0).await
}

#[command]
pub async fn list_kinds(
    core: Core<'_>,
    context: Arg<String>,
    refresh: Arg<Option<bool>>,
    background: Arg<Option<bool>>,
) -> Result<KindList> {
    let refresh = refresh.0.unwrap_or_default();
    if background.0 == Some(true) {
        core.list_kinds_in_background(&context.0, refresh).await
    } else {
        core.list_kinds(&context.0, refresh).await
    }
}

#[command]
pub async fn list_namespaces(core: Core<'_>, context: Arg<String>) -> Result<Vec<String>> {
    core.list_namespaces(&context.0).await
}

#[command]
pub async fn check_connection(core: Core<'_>, context: Arg<String>) -> Result<Checkup> {
    core.check_connection(&context.0).await
}

#[command]
pub async fn probe_context(core: Core<'_>, context: Arg<String>) -> Result<Option<Defunct>> {
    core.probe_context(&context.0).await
}

#[command]
pub async fn reveal_secret(
    core: Core<'_>,
    context: Arg<String>,
    namespace: Arg<String>,
    name: Arg<String>,
) -> Result<BTreeMap<String, String>> {
    core.reveal_secret(&context.0, &namespace.0, &name.0).await
}
