//! Finds kubectl's kubeconfig files, and normalizes paths.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
};

/// The files that kubectl reads: those in `KUBECONFIG`, or else `~/.kube/config`.
pub fn default_files() -> Vec<PathBuf> {
    match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => split_kubeconfig_var(list),
        None => home().map(|home| config_in(&home)).into_iter().collect(),
    }
}

fn config_in(home: &Path) -> PathBuf {
    home.join(".kube").join("config")
}

#[cfg(not(windows))]
fn home() -> Option<PathBuf> {
    env::home_dir()
}

/// Windows has three candidates for the home folder. client-go tries them in one order to find an existing kubeconfig,
/// and in another order to place a new one.
#[cfg(windows)]
fn home() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let home = variable("HOME").map(PathBuf::from);
    let profile = variable("USERPROFILE").map(PathBuf::from);
    let drive = variable("HOMEDRIVE").zip(variable("HOMEPATH")).map(|(mut drive, path)| {
        drive.push(path);
        PathBuf::from(drive)
    });
    let with_config = [&home, &drive, &profile].into_iter().flatten().find(|folder| config_in(folder).exists());
    let candidates = || [&home, &profile, &drive].into_iter().flatten();
    let is_writable = |folder: &&PathBuf| {
        folder.metadata().is_ok_and(|metadata| metadata.is_dir() && !metadata.permissions().readonly())
    };
    with_config
        .or_else(|| candidates().find(is_writable))
        .or_else(|| candidates().find(|folder| folder.exists()))
        .or_else(|| candidates().next())
        .cloned()
}

/// Splits a value of `KUBECONFIG` into its paths.
pub fn split_kubeconfig_var(list: impl AsRef<OsStr>) -> Vec<PathBuf> {
    env::split_paths(&list).collect()
}

/// Makes a path that a user typed absolute, and expands a leading `~`. Symlinks are not resolved.
pub fn absolute(path: &Path) -> PathBuf {
    let path = match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ if is_null_device(path) => return path.to_owned(),
        _ => path.to_owned(),
    };
    std::path::absolute(&path).unwrap_or(path).components().collect()
}

/// Whether `path` is `/dev/null`, or `NUL` on Windows.
pub fn is_null_device(path: &Path) -> bool {
    if cfg!(windows) { path.as_os_str().eq_ignore_ascii_case("NUL") } else { path == Path::new("/dev/null") }
}

/// A key that is equal for two spellings of one path on a case-insensitive file system. A symlink and its target have
/// different keys, because the relative paths in a kubeconfig resolve against the symlink's folder.
pub fn comparison_key(path: &Path) -> PathBuf {
    let lowercase = PathBuf::from(path.to_string_lossy().to_lowercase());
    // On macOS, each volume may or may not be case-sensitive.
    let volume_ignores_case =
        || path.canonicalize().is_ok_and(|real| lowercase.canonicalize().is_ok_and(|other| other == real));
    let ignores_case = cfg!(windows) || (cfg!(target_os = "macos") && volume_ignores_case());
    if ignores_case { lowercase } else { path.to_owned() }
}
