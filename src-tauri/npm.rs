//! Runs npm from a build script, so that `cargo run` and `cargo install` need no other step.

use std::{fs, path::Path, process::Command};

/// Installs the packages of the workspace at `root` if they are stale, then runs npm with `args`.
pub fn run(root: &Path, args: &[&str]) {
    let manifest = root.join("package-lock.json");
    println!("cargo:rerun-if-changed={}", manifest.display());
    // Two build scripts may run at once.
    let turn = fs::File::create(root.join(".npm.lock")).expect("cannot write to the source folder");
    turn.lock().expect("cannot take .npm.lock");
    let installed = root.join("node_modules/.installed-lock.json");
    if fs::read(&installed).ok() != fs::read(&manifest).ok() {
        npm(root, &["ci", "--include=dev"]);
        fs::copy(&manifest, &installed).expect("cannot write to node_modules");
    }
    npm(root, args);
}

/// Reruns the build script if this output is deleted. Its time is set back, or cargo would take
/// the script's own writing of it for a change.
pub fn expect_output(file: &Path) {
    let handle = fs::File::options().write(true).open(file).expect("the UI build made no output");
    handle
        .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000))
        .expect("cannot set a file's time");
    println!("cargo:rerun-if-changed={}", file.display());
}

fn npm(root: &Path, args: &[&str]) {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }).args(args).current_dir(root).status();
    let status = status.expect("cannot run npm; the UI needs Node.js 20.19 or later");
    assert!(status.success(), "npm {} failed", args.join(" "));
}
