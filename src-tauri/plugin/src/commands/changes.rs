//! The commands that change a cluster, each within the window's scope.

use std::collections::BTreeMap;

use kubetend_core::*;
use tauri::{Runtime, Webview, command};

use super::{Core, for_window};
use crate::{
    args::{Arg, Args},
    scope::{WindowScope, scoped},
};

#[command]
pub async fn preview_change<R: Runtime>(
    webview: Webview<R>,
    core: Core<'_>,
    scope: WindowScope,
    context: Arg<String>,
    change: Arg<Change>,
) -> Result<Preview> {
    scoped(&for_window(&core, &webview), scope).preview_change(&context.0, change.0).await
}

#[command]
pub async fn commit_change(
    core: Core<'_>,
    scope: WindowScope,
    token: Arg<String>,
    confirm: Arg<Option<String>>,
) -> Result<ChangeRecord> {
    scoped(&core, scope).commit_change(&token.0, confirm.0.as_deref()).await
}

#[command]
pub async fn commit_changes(
    core: Core<'_>,
    scope: WindowScope,
    previews: Arg<Vec<CommitRequest>>,
) -> Result<ChangeRecord> {
    scoped(&core, scope).commit_changes(&previews.0).await
}

#[command]
pub async fn preview_debug_container(
    core: Core<'_>,
    scope: WindowScope,
    request: Args<DebugRequest>,
) -> Result<DebugPreview> {
    scoped(&core, scope).preview_debug_container(request.0).await
}

#[command]
pub async fn discard_change(core: Core<'_>, token: Arg<String>) -> Result<()> {
    core.discard_change(&token.0);
    Ok(())
}

#[command]
pub async fn undo_change(
    core: Core<'_>,
    scope: WindowScope,
    id: Arg<String>,
    confirm: Arg<Option<String>>,
) -> Result<ChangeRecord> {
    scoped(&core, scope).undo_change(&id.0, confirm.0.as_deref()).await
}

#[command]
pub async fn list_changes(core: Core<'_>, scope: WindowScope) -> Result<Vec<ChangeRecord>> {
    Ok(scoped(&core, scope).list_changes())
}

#[command]
pub async fn read_object<R: Runtime>(
    webview: Webview<R>,
    core: Core<'_>,
    scope: WindowScope,
    context: Arg<String>,
    object: Arg<ObjectRef>,
    reveal: Arg<Option<bool>>,
) -> Result<Shown> {
    let reveal = reveal.0.unwrap_or_default();
    scoped(&for_window(&core, &webview), scope).read_object(&context.0, object.0, reveal).await
}

#[command]
pub async fn list_revisions(
    core: Core<'_>,
    scope: WindowScope,
    context: Arg<String>,
    object: Arg<ObjectRef>,
) -> Result<Vec<Revision>> {
    scoped(&core, scope).list_revisions(&context.0, object.0).await
}

#[command]
pub async fn check_changes(
    core: Core<'_>,
    scope: WindowScope,
    context: Arg<String>,
    object: Arg<ObjectRef>,
) -> Result<BTreeMap<String, String>> {
    scoped(&core, scope).check_changes(&context.0, object.0).await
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
pub async fn set_lock(core: Core<'_>, scope: WindowScope, context: Arg<String>, locked: Arg<bool>) -> Result<()> {
    scoped(&core, scope).set_lock(&context.0, locked.0).await
}
