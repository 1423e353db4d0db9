//! The few commands that the app needs beyond the plugin's.

use std::{io::Write, path::PathBuf};

use serde::Serialize;
use serde_json::{Map, Value as Json};
use tauri::{AppHandle, Manager, WebviewWindow, command};
use tauri_plugin_kubetend::{Error, ErrorCode, KubetendExt, Result};

use crate::{
    crash_recovery::CrashRecovery,
    launch::{InitialView, Launch},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchState {
    #[serde(flatten)]
    view: InitialView,
    is_kind_from_cli: bool,
    follow_current: bool,
    has_kubeconfig_flag: bool,
    /// The preferences that the page has asked for.
    stored: Map<String, Json>,
    notices: Vec<String>,
    log_file: Option<String>,
    downloads: Option<String>,
    version: &'static str,
}

#[command]
pub async fn launch_state(app: AppHandle, keys: Vec<String>) -> LaunchState {
    let kubetend = app.kubetend();
    let launch = app.state::<Launch>();
    let notices = [kubetend.settings_notice(), app.state::<CrashRecovery>().take_notice(), launch.notice()];
    let notices: Vec<_> = notices.into_iter().flatten().collect();
    tracing::info!(notices = notices.len(), "the page has started");
    LaunchState {
        view: launch.take_initial_view(kubetend),
        is_kind_from_cli: launch.is_kind_from_cli,
        follow_current: kubetend.preference("followCurrent") == true,
        notices,
        has_kubeconfig_flag: launch.has_kubeconfig_flag,
        stored: keys.into_iter().map(|key| (key.clone(), kubetend.preference(&key))).collect(),
        log_file: launch.log_file.as_ref().map(|path| path.display().to_string()),
        downloads: download_folder().map(|path| path.display().to_string()),
        version: env!("CARGO_PKG_VERSION"),
    }
}

#[command]
pub async fn read_preference(app: AppHandle, key: String) -> Json {
    app.kubetend().preference(&key)
}

#[command]
pub async fn write_preference(app: AppHandle, key: String, value: Json) -> Result<()> {
    app.kubetend().set_preference(&key, value).await
}

#[command]
pub fn set_title(window: WebviewWindow, title: String) -> tauri::Result<()> {
    window.set_title(&title.replace(char::is_control, " "))
}

#[command]
pub fn set_zoom(window: WebviewWindow, factor: f64) -> tauri::Result<()> {
    window.set_zoom(factor.clamp(0.5, 3.0))
}

/// Opens a running forward in the browser. It takes an id, so that the page cannot open any other URL.
#[command]
pub async fn open_forward(app: AppHandle, id: String, is_tls: bool) -> Result<()> {
    let forward = app.kubetend().list_connections().into_iter().find(|it| it.id == id).and_then(|it| it.forward);
    let forward = forward.ok_or_else(|| Error::new(ErrorCode::NotFound, "this forward has stopped"))?;
    let address = format!("http{}://localhost:{}/", if is_tls { "s" } else { "" }, forward.local_port);
    open::that_detached(&address).map_err(|error| Error::new(ErrorCode::Io, format!("cannot open {address}: {error}")))
}

/// It reads any folder, so the plugin does not offer it to pages.
#[command]
pub async fn read_manifests(app: AppHandle, folder: String) -> Result<String> {
    app.kubetend().read_manifests(&folder).await
}

#[command]
pub async fn hide_secret_values(
    app: AppHandle,
    context: String,
    namespace: String,
    texts: Vec<String>,
) -> Result<Vec<String>> {
    app.kubetend().hide_secret_values(&context, &namespace, texts).await
}

/// Writes a new file in the downloads folder, and returns its path.
#[command]
pub async fn save_handover(markdown: String) -> Result<String> {
    let folder = download_folder().ok_or_else(|| Error::new(ErrorCode::Io, "there is no downloads or home folder"))?;
    let write = || {
        let (mut file, path) =
            tempfile::Builder::new().prefix("handover-").suffix(".md").tempfile_in(&folder)?.keep()?;
        file.write_all(markdown.as_bytes())?;
        Ok(path.display().to_string())
    };
    write().map_err(|error| Error::io("write to", &folder, &error))
}

fn download_folder() -> Option<PathBuf> {
    dirs::download_dir().filter(|folder| folder.is_dir()).or_else(dirs::home_dir)
}

#[command]
pub async fn list_drafts(app: AppHandle) -> Result<Vec<Json>> {
    app.kubetend().list_drafts().await
}

/// Returns the positions of the drafts that were left out, since they may hold a Secret.
#[command]
pub async fn save_drafts(app: AppHandle, drafts: Vec<Json>) -> Result<Vec<usize>> {
    app.kubetend().save_drafts(drafts).await
}
