//! The log file: what Kubetend's own crates trace, in two files of bounded size.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Mutex,
};

use file_rotate::{ContentLimit, FileRotate, compression::Compression, suffix::AppendCount};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

const MAX_BYTES: usize = 2 << 20;
/// Other crates are left out: at some levels they trace headers and bodies.
const OWN_CRATE_PREFIXES: [&str; 2] = ["kubetend", "tauri_plugin_kubetend"];

pub fn path_in(state_dir: &Path) -> PathBuf {
    state_dir.join("logs").join("kubetend.log")
}

/// `KUBETEND_LOG` names the level.
pub fn start(path: &Path) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        options.mode(0o600);
    }
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    options.create(true).append(true).open(path)?;
    let file = FileRotate::new(
        path,
        AppendCount::new(1),
        ContentLimit::BytesSurpassed(MAX_BYTES),
        Compression::None,
        Some(options),
    );
    let level = std::env::var("KUBETEND_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Level::INFO);
    let ours = Targets::new().with_targets(OWN_CRATE_PREFIXES.map(|target| (target, level)));
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(Mutex::new(file)))
        .with(ours)
        .init();
    tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = std::process::id(), "started");
    Ok(())
}

/// Says where a panic happened, and its message only if that is fixed text: any other may quote a credential.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let text = panic.payload().downcast_ref::<&'static str>().copied().unwrap_or("the message is withheld");
        tracing::error!(place, "panic: {text}");
        eprintln!("kubetend: panic at {place}: {text}");
    }));
}
