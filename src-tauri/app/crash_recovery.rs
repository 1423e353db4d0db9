//! Reloads the page when its web process crashes. Otherwise the window would freeze with stale rows marked Live.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use tauri::{Manager, Webview};

/// The delay before the reload of a page that has crashed twice in quick succession.
const PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct CrashRecovery(Mutex<Crashes>);

#[derive(Default)]
struct Crashes {
    last: Option<Instant>,
    needs_notice: bool,
}

impl CrashRecovery {
    /// What to tell the user, once.
    pub fn take_notice(&self) -> Option<String> {
        let was_reloaded = std::mem::take(&mut self.0.lock().ok()?.needs_notice);
        was_reloaded.then(|| "The page stopped unexpectedly, and has been loaded again.".into())
    }
}

#[cfg(target_os = "linux")]
pub fn watch(window: &tauri::WebviewWindow) -> tauri::Result<()> {
    use webkit2gtk::WebViewExt;
    let webview: Webview = window.as_ref().clone();
    window.with_webview(move |native| {
        native.inner().connect_web_process_terminated(move |_, _| reload_page(&webview));
    })
}

#[cfg_attr(windows, allow(dead_code, reason = "Tauri has no hook for it there"))]
pub fn reload_page(webview: &Webview) {
    tracing::warn!("the page's process has died");
    let recovery = webview.state::<CrashRecovery>();
    let Ok(mut crashes) = recovery.0.lock() else { return };
    let is_repeated = crashes.last.replace(Instant::now()).is_some_and(|last| last.elapsed() < 2 * PAUSE);
    crashes.needs_notice = true;
    let webview = webview.clone();
    tauri::async_runtime::spawn(async move {
        if is_repeated {
            tokio::time::sleep(PAUSE).await;
        }
        if let Err(error) = webview.reload() {
            tracing::error!(%error, "the page could not be loaded again");
        }
    });
}
