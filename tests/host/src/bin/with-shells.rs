//! The same host, whose window may open shells and run logins.

use tauri::{Manager, ipc::CapabilityBuilder};

fn main() {
    tauri::Builder::default()
        .plugin(tauri_plugin_kubetend::init())
        .setup(|app| {
            let shells = CapabilityBuilder::new("shells").window("main");
            Ok(app.add_capability(shells.permission("kubetend:terminal").permission("kubetend:login"))?)
        })
        .run(tauri::generate_context!())
        .expect("the app could not start");
}
