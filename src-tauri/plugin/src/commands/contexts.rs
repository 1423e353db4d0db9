//! The commands that list contexts, mark them, and edit their files.

use std::path::PathBuf;

use kubetend_core::*;
use tauri::command;

use super::Core;
use crate::{
    args::Arg,
    scope::{WindowScope, scoped},
};

#[command]
pub async fn list_contexts(core: Core<'_>) -> Result<ContextList> {
    Ok(core.list_contexts())
}

#[command]
pub async fn list_defunct(core: Core<'_>) -> Result<Vec<Defunct>> {
    Ok(core.list_defunct())
}

#[command]
pub async fn set_mark(core: Core<'_>, context: Arg<String>, mark: Arg<Mark>) -> Result<()> {
    core.set_mark(&context.0, mark.0).await
}

#[command]
pub async fn set_alias(core: Core<'_>, context: Arg<String>, alias: Arg<Option<String>>) -> Result<()> {
    core.set_alias(&context.0, alias.0.as_deref()).await
}

#[command]
pub async fn set_production(
    core: Core<'_>,
    scope: WindowScope,
    context: Arg<String>,
    production: Arg<Production>,
) -> Result<()> {
    scoped(&core, scope).set_production(&context.0, production.0).await
}

#[command]
pub async fn edit(core: Core<'_>, edit: Arg<Edit>) -> Result<EditRecord> {
    core.edit(edit.0).await
}

#[command]
pub async fn undo_edit(core: Core<'_>, id: Arg<String>) -> Result<EditRecord> {
    core.undo_edit(&id.0).await
}

#[command]
pub async fn list_edits(core: Core<'_>) -> Result<Vec<EditRecord>> {
    core.list_edits().await
}

#[command]
pub async fn preview_delete(core: Core<'_>, contexts: Arg<Vec<String>>) -> Result<DeletePreview> {
    core.preview_delete(&contexts.0).await
}

#[command]
pub async fn preview_import(core: Core<'_>, source: Arg<ImportSource>) -> Result<ImportPreview> {
    core.preview_import(source.0).await
}

#[command]
pub async fn export_context(core: Core<'_>, context: Arg<String>, path: Arg<PathBuf>) -> Result<()> {
    core.export_context(&context.0, path.0).await
}

#[command]
pub async fn add_source(core: Core<'_>, path: Arg<PathBuf>) -> Result<()> {
    core.add_source(path.0).await
}

#[command]
pub async fn remove_source(core: Core<'_>, path: Arg<PathBuf>) -> Result<()> {
    core.remove_source(path.0).await
}
