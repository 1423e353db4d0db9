//! The commands that list contexts, mark them, and edit their files.

use std::path::PathBuf;

use kubetend_core::*;

use crate::{args::Nullable, caller::Caller};

/// The contexts, their sources and their problems. Contacts no cluster.
///
/// Permission: `kubetend:default`
pub async fn list_contexts(caller: Caller) -> Result<ContextList> {
    Ok(caller.core.list_contexts())
}

/// The contexts that are expired or dangling, judged by the kubeconfig files alone. Contacts no cluster.
///
/// Permission: `kubetend:default`
pub async fn list_defunct(caller: Caller) -> Result<Vec<Defunct>> {
    Ok(caller.core.list_defunct())
}

/// Sets a context's favourite flag and colour. Turning it red also makes it production.
///
/// Permission: `kubetend:marks`
pub async fn set_mark(caller: Caller, context: String, mark: Mark) -> Result<()> {
    caller.core.set_mark(&context, mark).await
}

/// Sets a context's display name. Null or a blank string clears it.
///
/// Permission: `kubetend:aliases`
pub async fn set_alias(caller: Caller, context: String, alias: Nullable<String>) -> Result<()> {
    caller.core.set_alias(&context, alias.as_deref()).await
}

/// Sets which part of a context's cluster is production, for all its contexts.
///
/// Permission: `kubetend:production`
pub async fn set_production(caller: Caller, context: String, production: Production) -> Result<()> {
    caller.core.set_production(&context, production).await
}

/// Edits the kubeconfig, completely or not at all.
///
/// Permission: `kubetend:edit`
pub async fn edit(caller: Caller, edit: Edit) -> Result<EditRecord> {
    caller.core.edit(edit).await
}

/// Undoes an edit, unless the file has changed since.
///
/// Permission: `kubetend:edit`
pub async fn undo_edit(caller: Caller, id: String) -> Result<EditRecord> {
    caller.core.undo_edit(&id).await
}

/// The edits that have a backup, newest first.
///
/// Permission: `kubetend:edit`
pub async fn list_edits(caller: Caller) -> Result<Vec<EditRecord>> {
    caller.core.list_edits().await
}

/// Previews the deletion of these contexts.
///
/// Permission: `kubetend:edit`
pub async fn preview_delete(caller: Caller, contexts: Vec<String>) -> Result<DeletePreview> {
    caller.core.preview_delete(&contexts).await
}

/// Previews an import.
///
/// Permission: `kubetend:edit`
pub async fn preview_import(caller: Caller, source: ImportSource) -> Result<ImportPreview> {
    caller.core.preview_import(source).await
}

/// Writes a context to a new, self-contained kubeconfig file.
///
/// Permission: `kubetend:edit`
pub async fn export_context(caller: Caller, context: String, path: PathBuf) -> Result<()> {
    caller.core.export_context(&context, path).await
}

/// Loads and watches a kubeconfig file, or each file of a folder.
///
/// Permission: `kubetend:sources`
pub async fn add_source(caller: Caller, path: PathBuf) -> Result<()> {
    caller.core.add_source(path).await
}

/// Removes a source that `addSource` added.
///
/// Permission: `kubetend:sources`
pub async fn remove_source(caller: Caller, path: PathBuf) -> Result<()> {
    caller.core.remove_source(path).await
}
