//! Chooses how WebKitGTK draws and compiles.

type Switches = [(&'static str, &'static str)];

/// Without a GPU, WebKitGTK still composites through OpenGL, emulated on the CPU, which takes far
/// more memory and time than drawing directly.
const NO_OPENGL: &Switches = &[
    ("WEBKIT_DISABLE_DMABUF_RENDERER", "1"),
    ("WEBKIT_DISABLE_COMPOSITING_MODE", "1"),
    // WebKit's own search for a device must stay: without it, it never reads the desktop's theme and fonts.
    ("GDK_GL", "disable"),
];

/// JavaScriptCore's compilers take memory, and a core from the backend, and a table is no faster for them.
/// So they wait for code as busy as a terminal's.
const LATE_COMPILERS: &Switches =
    &[("JSC_thresholdForJITAfterWarmUp", "5000"), ("JSC_thresholdForOptimizeAfterWarmUp", "1000000")];

/// Must be called before any thread is started.
pub fn tune() {
    if !cfg!(target_os = "linux") {
        return;
    }
    if !["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|device| std::path::Path::new(device).exists()) {
        set_unless_chosen(NO_OPENGL);
    }
    set_unless_chosen(LATE_COMPILERS);
}

/// A user who has set one of them keeps the choice of all.
fn set_unless_chosen(switches: &Switches) {
    if switches.iter().any(|(name, _)| std::env::var_os(name).is_some()) {
        return;
    }
    for (name, value) in switches {
        #[allow(unsafe_code)]
        // SAFETY: there is no other thread that could read the environment.
        unsafe {
            std::env::set_var(name, value);
        }
    }
}

/// Asked to draw before it has a picture, WebKitGTK waits half a second for the page's process, which
/// may be waiting for this thread to go on with its start.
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
