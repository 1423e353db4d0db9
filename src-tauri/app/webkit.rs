//! Chooses how WebKitGTK draws and compiles.

type Variables = [(&'static str, &'static str)];

/// Without a GPU, WebKitGTK still composites through OpenGL, emulated on the CPU, which takes far
/// more memory and time than drawing directly.
const NO_OPENGL: &Variables = &[
    ("WEBKIT_DISABLE_DMABUF_RENDERER", "1"),
    ("WEBKIT_DISABLE_COMPOSITING_MODE", "1"),
    // WebKit's own search for a device must stay: without it, it never reads the desktop's theme and fonts.
    ("GDK_GL", "disable"),
];

/// JavaScriptCore's JIT compilers take memory and CPU from the backend, and do not make tables faster.
/// With these thresholds they compile only very hot code, such as the terminal's.
const LATE_COMPILERS: &Variables =
    &[("JSC_thresholdForJITAfterWarmUp", "5000"), ("JSC_thresholdForOptimizeAfterWarmUp", "1000000")];

/// Must be called before any thread is started.
pub fn tune() {
    if !cfg!(target_os = "linux") {
        return;
    }
    if !["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|device| std::path::Path::new(device).exists()) {
        set_defaults(NO_OPENGL);
    }
    set_defaults(LATE_COMPILERS);
}

/// Sets none of the variables if the user has set any of them.
fn set_defaults(variables: &Variables) {
    if variables.iter().any(|(name, _)| std::env::var_os(name).is_some()) {
        return;
    }
    for (name, value) in variables {
        #[allow(unsafe_code)]
        // SAFETY: there is no other thread that could read the environment.
        unsafe {
            std::env::set_var(name, value);
        }
    }
}

/// Skips drawing until the page has loaded. A draw before the first frame blocks this thread for half a second
/// while WebKitGTK waits for the web process, whose startup may itself be waiting for this thread.
#[cfg(target_os = "linux")]
pub fn draw_once_loaded(window: &tauri::WebviewWindow) -> tauri::Result<()> {
    use gtk::{glib::Propagation, prelude::WidgetExt};
    use webkit2gtk::WebViewExt;
    window.with_webview(|native| {
        let view = native.inner();
        view.connect_draw(|view, _| if view.is_loading() { Propagation::Stop } else { Propagation::Proceed });
        view.connect_is_loading_notify(WidgetExt::queue_draw);
    })
}
