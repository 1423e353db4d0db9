//! The commands: each hands its arguments to [`Kubetend`]. All are async, to stay off the main thread.

mod changes;
mod connections;
mod contexts;
mod insights;
mod reads;
mod streams;
mod subscriptions;

use kubetend_core::Kubetend;
use tauri::{Runtime, State, Webview, command, ipc::Invoke};

use crate::{NAME, args::Arg, names::COMMANDS};

type Core<'a> = State<'a, Kubetend>;

pub fn handler<R: Runtime>() -> impl Fn(Invoke<R>) -> bool {
    tauri::generate_handler![
        permitted_commands,
        connections::list_connections,
        connections::list_logins,
        connections::history,
        connections::stop_connection,
        connections::stop_context,
        connections::stop_all,
        connections::resume_context,
        connections::list_watchers,
        connections::start_watcher,
        connections::stop_watcher,
        connections::restart_watcher,
        connections::restart_context,
        connections::restart_all,
        connections::list_cached,
        connections::get_cached,
        connections::show_cached,
        connections::find_cached,
        contexts::list_contexts,
        contexts::list_defunct,
        contexts::set_mark,
        contexts::set_alias,
        contexts::set_production,
        contexts::edit,
        contexts::undo_edit,
        contexts::list_edits,
        contexts::preview_delete,
        contexts::preview_import,
        contexts::export_context,
        contexts::add_source,
        contexts::remove_source,
        reads::get,
        reads::list,
        reads::list_kinds,
        reads::list_namespaces,
        reads::check_connection,
        reads::probe_context,
        reads::reveal_secret,
        subscriptions::subscribe,
        subscriptions::open_view,
        subscriptions::query_view,
        subscriptions::read_view,
        subscriptions::resume_view,
        subscriptions::poll,
        subscriptions::unsubscribe,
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
        changes::commit_changes,
        changes::preview_debug_container,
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

/// This command is not async, because each permission look-up needs the main thread.
#[command]
fn permitted_commands<R: Runtime>(webview: Webview<R>) -> Vec<&'static str> {
    COMMANDS.iter().copied().filter(|command| is_permitted(&webview, command)).collect()
}

/// A handle that reveals Secrets only if the window may call `reveal_secret`.
fn for_window<R: Runtime>(core: &Kubetend, webview: &Webview<R>) -> Kubetend {
    if is_permitted(webview, "reveal_secret") { core.clone() } else { core.without_reveal() }
}

/// With `keep_stopped`, a handle that does not restart watchers that the user has stopped.
fn for_view(core: &Kubetend, keep_stopped: Arg<Option<bool>>) -> Kubetend {
    if keep_stopped.0 == Some(true) { core.keep_stopped() } else { core.clone() }
}

pub fn is_permitted<R: Runtime>(webview: &Webview<R>, command: &str) -> bool {
    matches!(webview.resolve_command_scope::<serde_json::Value>(NAME, command), Ok(Some(_)))
}
