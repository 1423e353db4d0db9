//! Copies a file or a folder to or from a container, through its `tar`, as kubectl does.

use std::{
    io::{self, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::future::join;
use kubetend_common::{
    Error, ErrorCode, Result,
    disk::{move_without_replacing, staging_dir_in},
    task::blocking,
    text::count,
};
use kubetend_kubeconfig::absolute;
use serde::{Deserialize, Serialize};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncWrite, AsyncWriteExt},
};

use super::{
    archive::{self, Unpacked},
    container_task::{self, Container, ContainerRef, MAX_STDERR_BYTES},
    exec::{Input, Output, ProcessEvent, is_missing_program_error},
    transport::MAX_CHUNK_BYTES,
};
use crate::{registry::Registry, streams::ExecCheck};

/// tar prints this for a path that does not exist.
const NO_SUCH_FILE: &str = "No such file or directory";

/// What to copy, and where to.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct CopyRequest {
    /// A context's id.
    pub context: String,
    /// The pod's namespace.
    pub namespace: String,
    /// The pod's name.
    pub pod: String,
    /// The container's name. It may be omitted if the pod has only one container.
    pub container: Option<String>,
    /// A file or a folder. Wildcards are not expanded. `~/` is expanded only in a path on this computer.
    pub from: String,
    /// The destination folder, which must exist.
    pub into: String,
    /// Lets a copy to a container replace files of the same names.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub overwrite: bool,
}

impl CopyRequest {
    /// Creates a request for a pod that has only one container.
    pub fn new(context: &str, namespace: &str, pod: &str, from: &str, into: &str) -> Self {
        Self {
            context: context.to_owned(),
            namespace: namespace.to_owned(),
            pod: pod.to_owned(),
            container: None,
            from: from.to_owned(),
            into: into.to_owned(),
            overwrite: false,
        }
    }

    /// Lets a copy to a container replace files of the same names.
    pub fn overwrite(self) -> Self {
        Self { overwrite: true, ..self }
    }

    pub(super) fn target(&self) -> ContainerRef {
        let Self { context, namespace, pod, container, .. } = self.clone();
        ContainerRef { context, namespace, pod, container }
    }
}

/// The result of a finished copy.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Copied {
    /// The path of the new file or folder.
    pub path: String,
    /// Says what is missing from the copy, if anything is.
    pub warning: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    FromPod,
    ToPod,
}

/// Runs a copy. The registry lists it as a task while it runs, and dropping the future stops it.
pub async fn copy(
    registry: &Arc<Registry>,
    exec_check: Box<dyn ExecCheck>,
    request: CopyRequest,
    direction: Direction,
) -> Result<Copied> {
    let what = if direction == Direction::ToPod { "copy to" } else { "copy from" };
    container_task::run(registry, exec_check, request.target(), what, move |container| async move {
        Transfer { request, container }.run(direction).await
    })
    .await
}

pub(super) struct Transfer {
    pub request: CopyRequest,
    pub container: Container,
}

/// A copy from a container, in a temporary folder.
struct StagedDownload {
    /// This path does not exist if tar sent no file and no folder.
    path: PathBuf,
    unpacked: Unpacked,
    /// tar's error message, if it failed.
    tar_error: Option<String>,
    _staging_dir: tempfile::TempDir,
}

impl Transfer {
    async fn run(&self, direction: Direction) -> Result<Copied> {
        check_remote_path(if direction == Direction::ToPod { &self.request.into } else { &self.request.from })?;
        let outcome = match direction {
            Direction::FromPod => self.copy_from_pod().await,
            Direction::ToPod => self.copy_to_pod().await,
        };
        outcome.map_err(|error| explain_wildcard(error, &self.request))
    }

    async fn copy_from_pod(&self) -> Result<Copied> {
        let from = self.request.from.trim_end_matches('/');
        let (parent, name) = from.split_at(from.rfind('/').map_or(0, |at| at + 1));
        let has_forbidden_character = name.contains(['\\', '\0']) || (cfg!(windows) && name.contains(':'));
        if matches!(name, "" | "." | "..") || has_forbidden_character {
            return Err(Error::invalid(format!(
                "\"{}\" does not end in the name of a file or a folder",
                self.request.from
            )));
        }
        let parent = remote_folder(parent);
        let member = format!("./{name}");
        let mut staged = self.download(&["cf", "-", "-C", &parent, &member], name).await?;
        // If `from` is a link, as each file of a mounted ConfigMap is, its target is copied.
        // It is tried as a folder first, because tar's flag h would also follow the links inside a folder.
        if staged.unpacked.root_is_symlink {
            staged = self.download(&["cf", "-", "-C", &parent, &format!("{member}/.")], name).await?;
            if !staged.path.exists() {
                staged = self.download(&["chf", "-", "-C", &parent, &member], name).await?;
            }
        }
        if !staged.path.exists() {
            return Err(match staged.tar_error {
                Some(cause) if cause.contains(NO_SUCH_FILE) => Error::new(ErrorCode::NotFound, cause),
                Some(cause) => Error::new(ErrorCode::Io, cause),
                None => Error::new(ErrorCode::NotFound, format!("{name} is not a file or a folder")),
            });
        }
        let folder = local_path(&self.request.into);
        let name = name.to_owned();
        blocking(move || {
            let StagedDownload { path, unpacked, tar_error, _staging_dir } = staged;
            let path = move_without_replacing(&path, &folder, &name)?.display().to_string();
            let warnings: Vec<_> = tar_error.into_iter().chain(describe_skipped(&unpacked.skipped)).collect();
            Ok(Copied { path, warning: (!warnings.is_empty()).then(|| warnings.join("; ")) })
        })
        .await
    }

    /// Runs tar in the container, and unpacks the entry `name` of its output into a temporary folder.
    async fn download(&self, arguments: &[&str], name: &str) -> Result<StagedDownload> {
        let folder = local_path(&self.request.into);
        let staging = staging_dir_in(&folder)?;
        let unwritable = |error: io::Error| Error::io("write in", &folder, &error);
        let mut archive = File::from_std(tempfile::tempfile_in(staging.path()).map_err(unwritable)?);
        let (_, output) = self.start_tar(arguments, false).await?;
        let tar_error = self.read_tar_output(output, &mut archive).await?;
        archive.flush().await.map_err(unwritable)?;
        let mut archive = archive.into_std().await;
        let name = name.to_owned();
        let remote_root = PathBuf::from(&self.request.from);
        blocking(move || {
            let unpacked =
                archive.rewind().and_then(|()| archive::unpack(archive, &name, &remote_root, staging.path()));
            let unpacked = unpacked.map_err(|error| Error::io("unpack the copy in", &folder, &error))?;
            Ok(StagedDownload { path: staging.path().join(name), unpacked, tar_error, _staging_dir: staging })
        })
        .await
    }

    /// Returns the local file or folder, and the path that it will have in the container.
    pub fn upload_paths(&self) -> Result<(PathBuf, String)> {
        let source = local_path(&self.request.from);
        let Some(name) = source.file_name().filter(|_| source.is_absolute()) else {
            let message = format!("\"{}\" is not the absolute path of a file or a folder", self.request.from);
            return Err(Error::invalid(message));
        };
        source.metadata().map_err(|error| Error::io("read", &source, &error))?;
        let path = format!("{}/{}", remote_folder(&self.request.into).trim_end_matches('/'), name.display());
        Ok((source, path))
    }

    async fn copy_to_pod(&self) -> Result<Copied> {
        let (source, path) = self.upload_paths()?;
        let name = source.file_name().unwrap_or_default().to_owned();
        let folder = remote_folder(&self.request.into);
        if !self.request.overwrite {
            self.check_does_not_exist(&path).await?;
        }
        let archive = blocking(move || {
            let unreadable = |error: io::Error| Error::io("read", &source, &error);
            let empty = tempfile::tempfile().map_err(unreadable)?;
            let mut packed = archive::pack(&source, &name, empty).map_err(unreadable)?;
            packed.rewind().map_err(unreadable)?;
            Ok(packed)
        });
        let archive = File::from_std(archive.await?);
        // -o makes the container's user the owner, and -m sets the modification time to now.
        // -k does not overwrite a file that was created since the check.
        let flags = if self.request.overwrite { "xmof" } else { "xkmof" };
        let (input, output) = self.start_tar(&[flags, "-", "-C", &folder], true).await?;
        let mut discard = tokio::io::sink();
        let (uploaded, tar_error) = join(self.upload(archive, input), self.read_tar_output(output, &mut discard)).await;
        uploaded.map_err(|error| Error::io("read the archive of", self.request.from.as_ref(), &error))?;
        match tar_error? {
            Some(tar_error) => Err(Error::new(ErrorCode::Io, tar_error)),
            None => Ok(Copied { path, warning: None }),
        }
    }

    /// The check uses tar, because that is the only program that a copy requires of the container.
    pub async fn check_does_not_exist(&self, path: &str) -> Result<()> {
        let (_, output) = self.start_tar(&["cf", "/dev/null", "--no-recursion", path], false).await?;
        match self.read_tar_output(output, &mut tokio::io::sink()).await? {
            None => Err(Error::conflict(format!("{path} already exists in the container"))),
            Some(tar_error) if tar_error.contains(NO_SUCH_FILE) => Ok(()),
            Some(tar_error) => Err(Error::conflict(format!("{path} may already exist in the container: {tar_error}"))),
        }
    }

    async fn start_tar(&self, arguments: &[&str], stdin: bool) -> Result<(Input, Output)> {
        self.container.start(&[&["tar"], arguments].concat(), stdin).await
    }

    /// Writes the archive to tar's stdin. It closes stdin even after a failure, so that tar does not wait for ever.
    /// Only a failure to read the archive is returned, since tar's output explains a failure to write.
    async fn upload(&self, mut archive: File, input: Input) -> io::Result<()> {
        let mut chunk = vec![0; 8 * MAX_CHUNK_BYTES];
        let outcome = loop {
            match archive.read(&mut chunk).await {
                Err(error) => break Err(error),
                Ok(0) => break Ok(()),
                Ok(length) if input.write(&chunk[..length]).await.is_ok() => self.container.job_status.add_sent(length),
                Ok(_) => break Ok(()),
            }
        };
        input.close_stdin().await.ok();
        outcome
    }

    /// Writes tar's stdout to `archive` until tar exits. Returns tar's error message, if it failed.
    async fn read_tar_output(
        &self,
        mut output: Output,
        archive: &mut (impl AsyncWrite + Unpin),
    ) -> Result<Option<String>> {
        let no_tar = || Error::new(ErrorCode::NoProgram, "the container has no tar, which a copy needs");
        let mut stderr = Vec::new();
        loop {
            let event = match output.next().await {
                Err(error) if error.code == ErrorCode::NoProgram => return Err(no_tar()),
                event => event?,
            };
            match event {
                ProcessEvent::Stdout(chunk) => {
                    self.container.job_status.add_received(chunk.len());
                    archive
                        .write_all(&chunk)
                        .await
                        .map_err(|error| Error::io("write in", self.request.into.as_ref(), &error))?;
                }
                ProcessEvent::Stderr(chunk) => stderr.extend(chunk.into_iter().take(MAX_STDERR_BYTES - stderr.len())),
                ProcessEvent::Exit(0) => return Ok(None),
                ProcessEvent::Exit(code) => {
                    return match String::from_utf8_lossy(&stderr).trim() {
                        "" => Ok(Some(format!("tar ended with exit code {code}"))),
                        text if is_missing_program_error(text) => Err(no_tar()),
                        text => Ok(Some(text.to_owned())),
                    };
                }
            }
        }
    }
}

pub(super) fn check_remote_path(path: &str) -> Result<()> {
    if path.starts_with('~') {
        return Err(Error::invalid(format!("\"{path}\": ~ is not expanded in a container; give the full path")));
    }
    Ok(())
}

/// Prefixes a relative path with `./`, so that tar cannot take it for an option.
fn remote_folder(folder: &str) -> String {
    if folder.starts_with('/') { folder.to_owned() } else { format!("./{folder}") }
}

fn local_path(path: &str) -> PathBuf {
    let path = Path::new(path);
    if path.starts_with("~") { absolute(path) } else { path.to_owned() }
}

/// `*` and `?` are valid in a file name, so they are taken for wildcards only if no file has that name.
pub(super) fn explain_wildcard(error: Error, request: &CopyRequest) -> Error {
    // The API server also says "not found" of a missing pod.
    let is_from_tar = error.message.starts_with("tar:");
    let is_missing = error.message.contains(NO_SUCH_FILE) || (is_from_tar && error.message.contains("not found"));
    let pattern = [&request.from, &request.into].into_iter().find(|path| path.contains(['*', '?']));
    match pattern.filter(|_| is_missing) {
        Some(path) => Error::invalid(format!(
            "\"{path}\": wildcards are not expanded; name one file or folder ({})",
            error.message
        )),
        None => error,
    }
}

fn describe_skipped(paths: &[PathBuf]) -> Option<String> {
    let first = paths.first()?.display();
    let more = if paths.len() > 1 { ", …" } else { "" };
    let amount = count(paths.len(), "item");
    Some(format!("{amount} left out ({first}{more}): only files, folders and links within the copy are written"))
}
