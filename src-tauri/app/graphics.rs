//! Chooses how WebKitGTK draws.

/// Without a GPU, WebKitGTK still composites through OpenGL, emulated on the CPU, which takes far
/// more memory and time than drawing directly. Must be called before any thread is started.
pub fn avoid_emulated_gpu() {
    const SWITCH: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    let has_gpu = ["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|device| std::path::Path::new(device).exists());
    if cfg!(target_os = "linux") && !has_gpu && std::env::var_os(SWITCH).is_none() {
        #[allow(unsafe_code)]
        // SAFETY: there is no other thread that could read the environment.
        unsafe {
            std::env::set_var(SWITCH, "1");
        }
    }
}
