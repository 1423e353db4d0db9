mod npm;

use std::path::Path;

fn main() {
    npm::run(Path::new("."), &["run", "build"]);
    npm::expect_output(Path::new("ui/dist/index.html"));
    for input in ["ui/app", "ui/plugin/src", "ui/vite.config.ts", "src-tauri/capabilities"] {
        println!("cargo:rerun-if-changed={input}");
    }
    // By default Tauri looks beside tauri.conf.json, and says nothing if it finds none.
    let attributes = tauri_build::Attributes::new().capabilities_path_pattern("./src-tauri/capabilities/**/*");
    tauri_build::try_build(attributes).expect("the Tauri build step failed");
}
