//! The window, and its remembered size.

use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use tauri::{App, AppHandle, Manager, WebviewUrl, WebviewWindowBuilder, WindowEvent};
use tauri_plugin_kubetend::KubetendExt;

const SMALLEST: (f64, f64) = (900.0, 600.0);
const LARGEST: f64 = 8000.0;

/// In logical pixels. The size is the one that the window has when it is not maximized.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Size {
    width: f64,
    height: f64,
    maximized: bool,
}

pub fn open(app: &App) -> tauri::Result<()> {
    let stored = serde_json::from_value(app.kubetend().preference("window"));
    let size = stored.unwrap_or(Size { width: 1280.0, height: 800.0, maximized: false });
    app.manage(Mutex::new(size));
    let window = WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
        .title("Kubetend")
        .inner_size(size.width.clamp(SMALLEST.0, LARGEST), size.height.clamp(SMALLEST.1, LARGEST))
        .min_inner_size(SMALLEST.0, SMALLEST.1)
        .maximized(size.maximized)
        .prevent_overflow()
        // WebView2 would write the session storage to disk, and that holds the drafts of Secrets.
        .incognito(cfg!(windows))
        .build()?;
    #[cfg(target_os = "linux")]
    {
        crate::crash_recovery::watch(&window)?;
        crate::webkit::draw_once_loaded(&window)?;
    }
    let handle = app.handle().clone();
    window.on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event {
            api.prevent_close();
            crate::quit::request(&handle);
        }
    });
    window.clone().on_window_event(move |event| {
        let WindowEvent::Resized(physical) = event else { return };
        let logical = physical.to_logical::<f64>(window.scale_factor().unwrap_or(1.0));
        let maximized = window.is_maximized().unwrap_or_default();
        // A minimized window reports no size.
        if let Some(mut size) = window.state::<Mutex<Size>>().lock().ok().filter(|_| logical.width > 0.0) {
            *size = if maximized {
                Size { maximized, ..*size }
            } else {
                Size { width: logical.width, height: logical.height, maximized }
            };
        }
    });
    Ok(())
}

pub fn save_size(app: &AppHandle) {
    let size = app.try_state::<Mutex<Size>>().and_then(|size| serde_json::to_value(*size.lock().ok()?).ok());
    if let Some(size) = size
        && let Err(error) = tauri::async_runtime::block_on(app.kubetend().set_preference("window", size))
    {
        eprintln!("kubetend: the window's size was not saved: {error}");
    }
}
