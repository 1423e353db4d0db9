//! The commands that change a cluster.

use std::collections::BTreeMap;

use kubetend_core::*;
use serde::Serialize;

use crate::{args::Flatten, caller::Caller};

/// The actions that a role forbids, each with the reason.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "Partial<Record<Change['action'] | 'history', string>>"))]
pub struct ForbiddenActions(BTreeMap<String, String>);

/// Runs a change as a server-side dry run. Nothing changes until the preview's token is committed. A change to a Helm
/// release also needs `kubetend:helm`.
///
/// Permission: `kubetend:change`
pub async fn preview_change(caller: Caller, context: String, change: Change) -> Result<Preview> {
    if change.is_helm() {
        caller.check_may_run_helm(&context)?;
    }
    caller.core_for_secrets().preview_change(&context, change).await
}

/// The version of the user's `helm`. If there is none, the error says how to get it.
///
/// Permission: `kubetend:helm`
pub async fn helm_version(caller: Caller) -> Result<String> {
    caller.core.helm_version().await
}

/// Commits a previewed change, at most once. `confirm` is the name that the user typed, if the preview asks for one. A
/// rollout or a drain continues afterwards, and `listChanges` reports its progress.
///
/// Permission: `kubetend:change`
pub async fn commit_change(caller: Caller, token: String, confirm: Option<String>) -> Result<ChangeRecord> {
    caller.core.commit_change(&token, confirm.as_deref()).await
}

/// Commits several previews as one record, which holds the outcome of each. Rejects only if nothing was sent.
///
/// Permission: `kubetend:change`
pub async fn commit_changes(caller: Caller, previews: Vec<CommitRequest>) -> Result<ChangeRecord> {
    caller.core.commit_changes(&previews).await
}

/// Adds an ephemeral container as a dry run. Its commit needs `kubetend:change`.
///
/// Permission: `kubetend:debug`
pub async fn preview_debug_container(caller: Caller, Flatten(request): Flatten<DebugRequest>) -> Result<DebugPreview> {
    caller.core.preview_debug_container(request).await
}

/// Creates a node's debug pod as a dry run. Commit the preview, and then call `open_node_shell`.
///
/// Permission: `kubetend:node-shell`
pub async fn preview_node_shell(
    caller: Caller,
    Flatten(request): Flatten<NodeShellRequest>,
) -> Result<NodeShellPreview> {
    caller.core.preview_node_shell(request).await
}

/// Discards a preview, which frees its copies of the objects.
///
/// Permission: `kubetend:change`
pub async fn discard_change(caller: Caller, token: String) -> Result<()> {
    caller.core.discard_change(&token);
    Ok(())
}

/// Undoes a change, unless that would overwrite a later one. Resolves to the undo's own record.
///
/// Permission: `kubetend:change`
pub async fn undo_change(caller: Caller, id: String, confirm: Option<String>) -> Result<ChangeRecord> {
    caller.core.undo_change(&id, confirm.as_deref()).await
}

/// The changes in the journal, newest first.
///
/// Permission: `kubetend:change`
pub async fn list_changes(caller: Caller) -> Result<Vec<ChangeRecord>> {
    Ok(caller.core.list_changes())
}

/// What a recorded change did to each object of which the journal has copies.
///
/// Permission: `kubetend:change`
pub async fn list_change_diffs(caller: Caller, id: String) -> Result<Vec<ObjectDiff>> {
    caller.core.list_change_diffs(&id).await
}

/// Reads an object from the server for editing. `reveal` also needs `kubetend:reveal-secrets`.
///
/// Permission: `kubetend:change`
pub async fn read_object(caller: Caller, context: String, object: ObjectRef, reveal: Option<bool>) -> Result<Shown> {
    let reveal = reveal.unwrap_or_default();
    caller.core_for_secrets().read_object(&context, object, reveal).await
}

/// Reads an object as the manifest of a new one. `reveal` also needs `kubetend:reveal-secrets`.
///
/// Permission: `kubetend:change`
pub async fn read_copy(caller: Caller, context: String, object: ObjectRef, reveal: Option<bool>) -> Result<Shown> {
    caller.core_for_secrets().read_copy(&context, object, reveal.unwrap_or_default()).await
}

/// The revisions of a Deployment, a StatefulSet or a DaemonSet, newest first.
///
/// Permission: `kubetend:change`
pub async fn list_revisions(caller: Caller, context: String, object: ObjectRef) -> Result<Vec<Revision>> {
    caller.core.list_revisions(&context, object).await
}

/// The actions on an object that the user's role forbids, each with the reason.
///
/// Permission: `kubetend:change`
pub async fn check_changes(caller: Caller, context: String, object: ObjectRef) -> Result<ForbiddenActions> {
    caller.core.check_changes(&context, object).await.map(ForbiddenActions)
}

/// A kind's fields and their descriptions, from the cluster's OpenAPI.
///
/// Permission: `kubetend:change`
pub async fn get_schema(caller: Caller, context: String, api_version: String, kind: String) -> Result<Schema> {
    caller.core.get_schema(&context, &api_version, &kind).await
}

/// Locks a context against changes and new shells, or unlocks it. A production context stays unlocked for 15 minutes.
///
/// Permission: `kubetend:locks`
pub async fn set_lock(caller: Caller, context: String, locked: bool) -> Result<()> {
    caller.core.set_lock(&context, locked).await
}
