//! Where kubectl's files are, and when two names are one file.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
};

/// The files that kubectl reads: those in `KUBECONFIG`, or else `~/.kube/config`.
pub fn default_files() -> Vec<PathBuf> {
    match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => files_named_by(list),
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

/// Windows has three homes, and client-go tries them in one order for a file that exists, and in another for a new one.
#[cfg(windows)]
fn home() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let (home, profile) = (variable("HOME").map(PathBuf::from), variable("USERPROFILE").map(PathBuf::from));
    let drive = variable("HOMEDRIVE").zip(variable("HOMEPATH")).map(|(mut drive, path)| {
        drive.push(path);
        PathBuf::from(drive)
    });
    let in_use = [&home, &drive, &profile].into_iter().flatten().find(|it| config_in(it).exists());
    let others = || [&home, &profile, &drive].into_iter().flatten();
    let is_writable = |it: &&PathBuf| it.metadata().is_ok_and(|it| it.is_dir() && !it.permissions().readonly());
    let chosen = in_use.or_else(|| others().find(is_writable)).or_else(|| others().find(|it| it.exists()));
    chosen.or_else(|| others().next()).cloned()
}

/// The files in a value of `KUBECONFIG`.
pub fn files_named_by(list: impl AsRef<OsStr>) -> Vec<PathBuf> {
    env::split_paths(&list).collect()
}

/// A path as a person typed it, made absolute. Symlinks are kept.
pub fn absolute(path: &Path) -> PathBuf {
    let path = match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ if is_null_device(path) => return path.to_owned(),
        _ => path.to_owned(),
    };
    std::path::absolute(&path).unwrap_or(path).components().collect()
}

/// Whether it is how this system says "no file".
pub fn is_null_device(path: &Path) -> bool {
    if cfg!(windows) { path.as_os_str().eq_ignore_ascii_case("NUL") } else { path == Path::new("/dev/null") }
}

/// Equal for two spellings of one name. A symlink stays apart from its target, since relative paths start beside it.
pub fn identity(path: &Path) -> PathBuf {
    let folded = PathBuf::from(path.to_string_lossy().to_lowercase());
    // On macOS it depends on the volume.
    let ignores_case = || path.canonicalize().is_ok_and(|real| folded.canonicalize().is_ok_and(|other| other == real));
    if cfg!(windows) || cfg!(target_os = "macos") && ignores_case() { folded } else { path.to_owned() }
}
