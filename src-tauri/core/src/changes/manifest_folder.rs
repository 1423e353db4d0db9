//! Reads the manifests of a local folder, as `kubectl apply -f` and `-k` do.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use kubetend_client::{environment::for_plugin, run_captured};
use kubetend_common::{Error, ErrorCode, Result, task::blocking};
use kubetend_kubeconfig::decode;
use tokio::{process::Command, time::timeout};
use tokio_util::task::TaskTracker;

use super::actions::MAX_TEXT;

const KUSTOMIZATION_FILES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
/// A kustomization may fetch its bases from other repositories.
const BUILD_TIMEOUT: Duration = Duration::from_secs(120);

pub async fn read_folder(folder: PathBuf, cleanup_tasks: &TaskTracker) -> Result<String> {
    let folder = std::path::absolute(&folder).map_err(|error| Error::io("read", &folder, &error))?;
    if KUSTOMIZATION_FILES.iter().any(|name| folder.join(name).is_file()) {
        kustomize(&folder, cleanup_tasks).await
    } else {
        blocking(move || join_files(&folder)).await
    }
}

async fn kustomize(folder: &Path, cleanup_tasks: &TaskTracker) -> Result<String> {
    let environment = for_plugin("kubectl").await;
    let mut command = Command::new("kubectl");
    command.arg("kustomize").arg(folder).envs(environment.variables).env("PATH", environment.path);
    let too_slow = |_| Error::new(ErrorCode::Timeout, "kubectl kustomize did not finish in 2 minutes");
    let output = timeout(BUILD_TIMEOUT, run_captured(command, &[], MAX_TEXT, cleanup_tasks)).await.map_err(too_slow)?;
    let output = output.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Error::new(ErrorCode::NoProgram, "a kustomization needs kubectl on your PATH"),
        _ => Error::new(ErrorCode::Io, format!("cannot run kubectl kustomize: {error}")),
    })?;
    if !output.status.success() {
        return Err(Error::invalid(format!("kubectl kustomize failed: {}", output.stderr.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Joins the files in the order of their names. Subfolders and hidden files are left out.
fn join_files(folder: &Path) -> Result<String> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(|error| Error::io("read", folder, &error))?;
    let mut paths: Vec<_> = entries.iter().map(fs::DirEntry::path).filter(|path| is_manifest(path)).collect();
    if paths.is_empty() {
        return Err(Error::invalid(format!("{} has no YAML or JSON file, and no kustomization", folder.display())));
    }
    paths.sort();
    let size: u64 = paths.iter().filter_map(|path| path.metadata().ok()).map(|metadata| metadata.len()).sum();
    if size > MAX_TEXT as u64 {
        let message = format!("the files of {} are larger than {} MiB", folder.display(), MAX_TEXT >> 20);
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    let documents: Result<Vec<_>> = paths.iter().map(|path| read_with_heading(path)).collect();
    Ok(documents?.join("---\n"))
}

fn is_manifest(path: &Path) -> bool {
    let has_extension =
        path.extension().is_some_and(|found| EXTENSIONS.iter().any(|it| found.eq_ignore_ascii_case(it)));
    has_extension && !file_name(path).starts_with('.') && path.is_file()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
}

fn read_with_heading(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| Error::io("read", path, &error))?;
    let text = decode(&bytes).map_err(|cause| Error::invalid(format!("{}: {cause}", path.display())))?;
    let line_break = if text.ends_with('\n') { "" } else { "\n" };
    Ok(format!("# {}\n---\n{text}{line_break}", file_name(path)))
}
