//! The commands: each hands its arguments to [`Kubetend`]. All are async, to stay off the main thread.

mod changes;
mod insights;
mod streams;

use std::{collections::BTreeMap, path::PathBuf};

use kubetend_core::*;
use serde::Serialize;
use tauri::{Runtime, State, Webview, command, ipc::Invoke};

use crate::{
    Leases, NAME,
    args::{Arg, Args},
    leases::Page,
    names::COMMANDS,
    stream::{Stream, Update},
};

type Core<'a> = State<'a, Kubetend>;

pub fn handler<R: Runtime>() -> impl Fn(Invoke<R>) -> bool {
    tauri::generate_handler![
        permitted_commands,
        list_contexts,
        list_watchers,
        list_connections,
        list_logins,
        stop_connection,
        history,
        start_watcher,
        stop_watcher,
        stop_context,
        stop_all,
        restart_watcher,
        restart_context,
        restart_all,
        list_cached,
        get_cached,
        show_cached,
        find_cached,
        get,
        list,
        list_kinds,
        list_namespaces,
        test_connection,
        check_connection,
        list_defunct,
        probe_context,
        subscribe,
        open_view,
        query_view,
        read_view,
        resume_view,
        poll,
        unsubscribe,
        set_mark,
        set_alias,
        edit,
        undo_edit,
        list_edits,
        preview_delete,
        preview_import,
        export_context,
        add_source,
        remove_source,
        reveal_secret,
        streams::open_logs,
        streams::query_logs,
        streams::rename_logs,
        streams::save_logs,
        streams::open_terminal,
        streams::open_login,
        streams::write_terminal,
        streams::resize_terminal,
        streams::add_debug_container,
        streams::copy_from_pod,
        streams::copy_to_pod,
        streams::start_forward,
        streams::free_port,
        changes::preview_change,
        changes::commit_change,
        changes::discard_change,
        changes::undo_change,
        changes::list_changes,
        changes::read_object,
        changes::list_revisions,
        changes::check_changes,
        changes::get_schema,
        changes::set_lock,
        insights::open_insight,
    ]
}

#[derive(Serialize)]
struct Stopped {
    stopped: usize,
}

#[derive(Serialize)]
struct Restarted {
    restarted: usize,
}

/// The one that is not async: each look-up needs the main thread.
#[command]
fn permitted_commands<R: Runtime>(webview: Webview<R>) -> Vec<&'static str> {
    COMMANDS.iter().copied().filter(|command| is_permitted(&webview, command)).collect()
}

fn check_reveal<R: Runtime>(webview: &Webview<R>, reveal: Option<bool>) -> Result<()> {
    if reveal == Some(true) && !is_permitted(webview, "reveal_secret") {
        return Err(Error::new(ErrorCode::NotPermitted, "this window may not read the values of Secrets"));
    }
    Ok(())
}

fn is_permitted<R: Runtime>(webview: &Webview<R>, command: &str) -> bool {
    matches!(webview.resolve_command_scope::<serde_json::Value>(NAME, command), Ok(Some(_)))
}

#[command]
async fn list_contexts(core: Core<'_>) -> Result<ContextList> {
    Ok(core.list_contexts())
}

#[command]
async fn list_watchers(core: Core<'_>) -> Result<Vec<WatcherInfo>> {
    Ok(core.list_watchers())
}

#[command]
async fn list_connections(core: Core<'_>) -> Result<Vec<ConnectionInfo>> {
    Ok(core.list_connections())
}

#[command]
async fn list_logins(core: Core<'_>) -> Result<Vec<LoginInfo>> {
    Ok(core.list_logins())
}

#[command]
async fn stop_connection(core: Core<'_>, id: Arg<String>) -> Result<Stopped> {
    Ok(Stopped { stopped: core.stop_connection(&id.0).await })
}

#[command]
async fn history(core: Core<'_>) -> Result<Vec<HistoryEntry>> {
    Ok(core.history())
}

#[command]
async fn start_watcher(core: Core<'_>, request: Args<WatchRequest>) -> Result<WatcherInfo> {
    core.start_watcher(request.0)
}

#[command]
async fn stop_watcher(core: Core<'_>, id: Arg<String>) -> Result<Stopped> {
    Ok(Stopped { stopped: core.stop_watcher(&id.0).await })
}

#[command]
async fn stop_context(core: Core<'_>, context: Arg<String>) -> Result<Stopped> {
    Ok(Stopped { stopped: core.stop_context(&context.0).await })
}

#[command]
async fn stop_all(core: Core<'_>) -> Result<Stopped> {
    Ok(Stopped { stopped: core.stop_all().await })
}

#[command]
async fn restart_watcher(core: Core<'_>, id: Arg<String>) -> Result<Restarted> {
    Ok(Restarted { restarted: core.restart_watcher(&id.0) })
}

#[command]
async fn restart_context(core: Core<'_>, context: Arg<String>) -> Result<Restarted> {
    Ok(Restarted { restarted: core.restart_context(&context.0) })
}

#[command]
async fn restart_all(core: Core<'_>) -> Result<Restarted> {
    Ok(Restarted { restarted: core.restart_all() })
}

#[command]
async fn list_cached(core: Core<'_>, id: Arg<String>) -> Result<Vec<Item>> {
    core.list_cached(&id.0)
}

#[command]
async fn get_cached(core: Core<'_>, id: Arg<String>, key: Arg<String>) -> Result<Option<Item>> {
    core.get_cached(&id.0, &key.0)
}

#[command]
async fn show_cached(core: Core<'_>, id: Arg<String>, key: Arg<String>) -> Result<Option<Shown>> {
    core.show_cached(&id.0, &key.0)
}

#[command]
async fn get(core: Core<'_>, context: Arg<String>, object: Args<ObjectRef>) -> Result<Option<Item>> {
    core.get(&context.0, object.0).await
}

#[command]
async fn list(core: Core<'_>, request: Args<WatchRequest>) -> Result<Vec<Item>> {
    core.list(request.0).await
}

#[command]
async fn find_cached(core: Core<'_>, text: Arg<String>, limit: Arg<Option<usize>>) -> Result<Vec<Found>> {
    Ok(core.find_cached(&text.0, limit.0.unwrap_or(usize::MAX)))
}

#[command]
async fn list_kinds(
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
async fn list_namespaces(core: Core<'_>, context: Arg<String>) -> Result<Vec<String>> {
    core.list_namespaces(&context.0).await
}

#[command]
async fn test_connection(core: Core<'_>, context: Arg<String>) -> Result<ConnectionTest> {
    core.test_connection(&context.0).await
}

#[command]
async fn check_connection(core: Core<'_>, context: Arg<String>) -> Result<Checkup> {
    core.check_connection(&context.0).await
}

#[command]
async fn list_defunct(core: Core<'_>) -> Result<Vec<Defunct>> {
    Ok(core.list_defunct())
}

#[command]
async fn probe_context(core: Core<'_>, context: Arg<String>) -> Result<Option<Defunct>> {
    core.probe_context(&context.0).await
}

#[command]
async fn subscribe<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    core: Core<'_>,
    id: Arg<String>,
    request: Arg<WatchRequest>,
    name: Arg<Option<String>>,
) -> Result<()> {
    let name = name.0.unwrap_or_else(|| webview.label().to_owned());
    leases.open(Page::from(&webview), id.0, || Ok(Stream::Items(Box::new(core.subscribe(request.0, &name)?.into()))))
}

#[derive(serde::Deserialize)]
struct OpenView {
    id: String,
    resource: String,
    sources: Vec<ViewSource>,
    #[serde(default)]
    query: ViewQuery,
    name: Option<String>,
}

#[command]
async fn open_view<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    core: Core<'_>,
    view: Args<OpenView>,
) -> Result<()> {
    let OpenView { id, resource, sources, query, name } = view.0;
    let name = name.unwrap_or_else(|| webview.label().to_owned());
    leases.open(Page::from(&webview), id, || Ok(Stream::View(core.open_view(&resource, sources, query, &name)?.into())))
}

#[command]
async fn query_view<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    query: Arg<ViewQuery>,
) -> Result<()> {
    leases.get(Page::from(&webview), id.0)?.held.view().map(|view| view.set_query(query.0))
}

#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "{start, count} or a list of rows")]
enum Rows {
    At { start: usize, count: usize },
    Of(Vec<RowId>),
}

#[command]
async fn read_view<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    rows: Arg<Rows>,
) -> Result<Vec<Row>> {
    let lease = leases.get(Page::from(&webview), id.0)?;
    match rows.0 {
        Rows::At { start, count } => lease.held.view()?.rows_at(start, count),
        Rows::Of(ids) => lease.held.view()?.rows_of(&ids),
    }
}

#[command]
async fn resume_view<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    context: Arg<Option<String>>,
) -> Result<()> {
    leases.get(Page::from(&webview), id.0)?.held.resume(context.0.as_deref())
}

#[command]
async fn poll<R: Runtime>(webview: Webview<R>, leases: State<'_, Leases>, id: Arg<String>) -> Result<Option<Update>> {
    let lease = leases.get(Page::from(&webview), id.0)?;
    lease.poll(lease.held.next()).await
}

#[command]
async fn unsubscribe<R: Runtime>(webview: Webview<R>, leases: State<'_, Leases>, id: Arg<String>) -> Result<()> {
    leases.end(Page::from(&webview), id.0);
    Ok(())
}

#[command]
async fn set_mark(core: Core<'_>, context: Arg<String>, mark: Arg<Mark>) -> Result<()> {
    core.set_mark(&context.0, mark.0).await
}

#[command]
async fn set_alias(core: Core<'_>, context: Arg<String>, alias: Arg<Option<String>>) -> Result<()> {
    core.set_alias(&context.0, alias.0.as_deref()).await
}

#[command]
async fn edit(core: Core<'_>, edit: Arg<Edit>) -> Result<EditRecord> {
    core.edit(edit.0).await
}

#[command]
async fn undo_edit(core: Core<'_>, id: Arg<String>) -> Result<EditRecord> {
    core.undo_edit(&id.0).await
}

#[command]
async fn list_edits(core: Core<'_>) -> Result<Vec<EditRecord>> {
    core.list_edits().await
}

#[command]
async fn preview_delete(core: Core<'_>, contexts: Arg<Vec<String>>) -> Result<DeletePreview> {
    core.preview_delete(&contexts.0).await
}

#[command]
async fn preview_import(core: Core<'_>, source: Arg<ImportSource>) -> Result<ImportPreview> {
    core.preview_import(source.0).await
}

#[command]
async fn export_context(core: Core<'_>, context: Arg<String>, path: Arg<PathBuf>) -> Result<()> {
    core.export_context(&context.0, path.0).await
}

#[command]
async fn add_source(core: Core<'_>, path: Arg<PathBuf>) -> Result<()> {
    core.add_source(path.0).await
}

#[command]
async fn remove_source(core: Core<'_>, path: Arg<PathBuf>) -> Result<()> {
    core.remove_source(path.0).await
}

#[command]
async fn reveal_secret(
    core: Core<'_>,
    context: Arg<String>,
    namespace: Arg<String>,
    name: Arg<String>,
) -> Result<BTreeMap<String, String>> {
    core.reveal_secret(&context.0, &namespace.0, &name.0).await
}
