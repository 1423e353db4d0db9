fn main() {
    tauri::Builder::default()
        .plugin(tauri_plugin_kubetend::init())
        .run(tauri::generate_context!())
        .expect("the app could not start");
}
