//! The commands that change a cluster, each within the window's scope.

use std::collections::BTreeMap;

use kubetend_core::*;
use tauri::{Runtime, Webview, command};

use super::{Core, for_window};
use crate::{
    args::{Arg, Args},
    scope::{Places, scoped},
};

#[command]
pub async fn preview_change<R: Runtime>(
    webview: Webview<R>,
    core: Core<'_>,
    places: Places,
    context: Arg<String>,
    change: Arg<Change>,
) -> Result<Preview> {
    scoped(&for_window(&core, &webview), places).preview_change(&context.0, change.0).await
}

#[command]
pub async fn commit_change(
    core: Core<'_>,
    places: Places,
    token: Arg<String>,
    confirm: Arg<Option<String>>,
) -> Result<ChangeRecord> {
    scoped(&core, places).commit_change(&token.0, confirm.0.as_deref()).await
}

#[command]
pub async fn commit_changes(core: Core<'_>, places: Places, previews: Arg<Vec<CommitRequest>>) -> Result<ChangeRecord> {
    scoped(&core, places).commit_changes(&previews.0).await
}

#[command]
pub async fn preview_debug_container(
    core: Core<'_>,
    places: Places,
    request: Args<DebugRequest>,
) -> Result<DebugPreview> {
    scoped(&core, places).preview_debug_container(request.0).await
}

#[command]
pub async fn discard_change(core: Core<'_>, token: Arg<String>) -> Result<()> {
    core.discard_change(&token.0);
    Ok(())
}

#[command]
pub async fn undo_change(
    core: Core<'_>,
    places: Places,
    id: Arg<String>,
    confirm: Arg<Option<String>>,
) -> Result<ChangeRecord> {
    scoped(&core, places).undo_change(&id.0, confirm.0.as_deref()).await
}

#[command]
pub async fn list_changes(core: Core<'_>, places: Places) -> Result<Vec<ChangeRecord>> {
    Ok(scoped(&core, places).list_changes())
}

#[command]
pub async fn read_object<R: Runtime>(
    webview: Webview<R>,
    core: Core<'_>,
    places: Places,
    context: Arg<String>,
    object: Arg<ObjectRef>,
    reveal: Arg<Option<bool>>,
) -> Result<Shown> {
    let reveal = reveal.0.unwrap_or_default();
    scoped(&for_window(&core, &webview), places).read_object(&context.0, object.0, reveal).await
}

#[command]
pub async fn list_revisions(
    core: Core<'_>,
    places: Places,
    context: Arg<String>,
    object: Arg<ObjectRef>,
) -> Result<Vec<Revision>> {
    scoped(&core, places).list_revisions(&context.0, object.0).await
}

#[command]
pub async fn check_changes(
    core: Core<'_>,
    places: Places,
    context: Arg<String>,
    object: Arg<ObjectRef>,
) -> Result<BTreeMap<String, String>> {
    scoped(&core, places).check_changes(&context.0, object.0).await
}

#[command]
pub async fn get_schema(
    core: Core<'_>,
    context: Arg<String>,
    api_version: Arg<String>,
    kind: Arg<String>,
) -> Result<Schema> {
    core.get_schema(&context.0, &api_version.0, &kind.0).await
}

#[command]
pub async fn set_lock(core: Core<'_>, places: Places, context: Arg<String>, locked: Arg<bool>) -> Result<()> {
    scoped(&core, places).set_lock(&context.0, locked.0).await
}
