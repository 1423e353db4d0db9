#[path = "src/names.rs"]
mod names;

fn main() {
    tauri_plugin::Builder::new(names::COMMANDS).build();
}
