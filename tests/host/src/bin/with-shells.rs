//! The same host, whose window may open shells.

use tauri::{Manager, ipc::CapabilityBuilder};

fn main() {
    tauri::Builder::default()
        .plugin(tauri_plugin_kubetend::init())
        .setup(|app| {
            Ok(app.add_capability(CapabilityBuilder::new("shells").window("main").permission("kubetend:terminal"))?)
        })
        .run(tauri::generate_context!())
        .expect("the app could not start");
}
