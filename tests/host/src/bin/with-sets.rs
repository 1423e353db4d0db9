//! A host for the tests of the package and of the permissions.
//!
//! An argument `label=permission` grants a permission to the window with that label. With `--folder=PATH`, the plugin
//! is set up through its builder, in that folder.

use std::{env, path::Path, time::Duration};

use tauri::{Manager, WebviewUrl, Wry, ipc::CapabilityBuilder, plugin::TauriPlugin};

fn set_up_in(folder: &Path) -> TauriPlugin<Wry> {
    tauri_plugin_kubetend::Builder::new()
        .kubeconfigs([folder.join("first"), folder.join("second")])
        .source(folder.join("source"))
        .idle_period(Duration::from_millis(100))
        .login_timeout(Duration::from_millis(500))
        .state_dir(folder.join("state"))
        .build()
}

fn main() {
    let plugin = match env::args().find_map(|arg| arg.strip_prefix("--folder=").map(String::from)) {
        Some(folder) => set_up_in(Path::new(&folder)),
        None => tauri_plugin_kubetend::init(),
    };
    let mut context = tauri::generate_context!();
    context.config_mut().app.windows[0].url = WebviewUrl::App("checks.html".into());
    tauri::Builder::default()
        .plugin(plugin)
        .setup(|app| {
            for grant in env::args().filter(|arg| !arg.starts_with("--")) {
                let Some((label, permission)) = grant.split_once('=') else { continue };
                app.add_capability(CapabilityBuilder::new(&grant).window(label).permission(permission))?;
            }
            Ok(())
        })
        .run(context)
        .expect("the app could not start");
}
