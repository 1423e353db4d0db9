//! Copies a file or a folder to or from a container, through its `tar`, as kubectl does.

use std::{
    io::{self, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::future::{BoxFuture, join};
use kubetend_common::{
    Error, ErrorCode, Result, Status, WatcherState, check_path_segment,
    disk::{move_without_replacing, staging_dir_in},
    task::blocking,
    text::count,
};
use kubetend_kubeconfig::absolute;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncWrite, AsyncWriteExt},
    sync::oneshot,
};

use super::{
    archive::{self, Unpacked},
    exec::{Input, Output, Process, ProcessEvent, is_missing_program_error},
    transport::MAX_CHUNK_BYTES,
};
use crate::{
    model::{ConnectionInfo, ConnectionKind},
    registry::{ContextHandle, DeferredDrop, Disruption, Job, JobStatus, Reaction, Registry, Run},
    streams::ExecCheck,
};

const MAX_STDERR_BYTES: usize = 1000;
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
    check_path_segment("namespace", &request.namespace)?;
    check_path_segment("pod", &request.pod)?;
    let (result_sender, result_receiver) = oneshot::channel();
    let context = request.context.clone();
    let make_job = |_| CopyJob {
        request,
        direction,
        exec_check,
        job_status: JobStatus::new(&registry.event_log),
        result_sender: Mutex::new(Some(result_sender)),
    };
    let ((), _guard) = registry.start(&context, make_job, |_| ())?;
    result_receiver.await.unwrap_or_else(|_| Err(Error::stopped("the copy was stopped before it was complete")))
}

struct CopyJob {
    request: CopyRequest,
    direction: Direction,
    exec_check: Box<dyn ExecCheck>,
    job_status: Arc<JobStatus>,
    result_sender: Mutex<Option<oneshot::Sender<Result<Copied>>>>,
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

impl CopyJob {
    async fn transfer(&self, context_handle: &ContextHandle) -> Result<Copied> {
        let CopyRequest { context, namespace, from, into, .. } = &self.request;
        let remote = if self.direction == Direction::ToPod { into } else { from };
        if remote.starts_with('~') {
            return Err(Error::invalid(format!("\"{remote}\": ~ is not expanded in a container; give the full path")));
        }
        self.exec_check.check(&context_handle.session(self.job_status.clone())?, context, namespace).await?;
        let outcome = match self.direction {
            Direction::FromPod => self.copy_from_pod(context_handle).await,
            Direction::ToPod => self.copy_to_pod(context_handle).await,
        };
        outcome.map_err(|error| explain_wildcard(error, &self.request))
    }

    async fn copy_from_pod(&self, context_handle: &ContextHandle) -> Result<Copied> {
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
        let mut staged = self.download(context_handle, &["cf", "-", "-C", &parent, &member], name).await?;
        // If `from` is a link, as each file of a mounted ConfigMap is, its target is copied.
        // It is tried as a folder first, because tar's flag h would also follow the links inside a folder.
        if staged.unpacked.root_is_symlink {
            staged = self.download(context_handle, &["cf", "-", "-C", &parent, &format!("{member}/.")], name).await?;
            if !staged.path.exists() {
                staged = self.download(context_handle, &["chf", "-", "-C", &parent, &member], name).await?;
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
    async fn download(&self, context_handle: &ContextHandle, arguments: &[&str], name: &str) -> Result<StagedDownload> {
        let folder = local_path(&self.request.into);
        let staging = staging_dir_in(&folder)?;
        let unwritable = |error: io::Error| Error::io("write in", &folder, &error);
        let mut archive = File::from_std(tempfile::tempfile_in(staging.path()).map_err(unwritable)?);
        let (_, output) = self.start_tar(context_handle, arguments, false).await?;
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

    async fn copy_to_pod(&self, context_handle: &ContextHandle) -> Result<Copied> {
        let source = local_path(&self.request.from);
        let folder = remote_folder(&self.request.into);
        let Some(name) = source.file_name().filter(|_| source.is_absolute()).map(ToOwned::to_owned) else {
            let message = format!("\"{}\" is not the absolute path of a file or a folder", self.request.from);
            return Err(Error::invalid(message));
        };
        source.metadata().map_err(|error| Error::io("read", &source, &error))?;
        let path = format!("{}/{}", folder.trim_end_matches('/'), name.display());
        if !self.request.overwrite {
            self.check_does_not_exist(context_handle, &path).await?;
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
        let (input, output) = self.start_tar(context_handle, &[flags, "-", "-C", &folder], true).await?;
        let mut discard = tokio::io::sink();
        let (uploaded, tar_error) = join(self.upload(archive, input), self.read_tar_output(output, &mut discard)).await;
        uploaded.map_err(|error| Error::io("read the archive of", self.request.from.as_ref(), &error))?;
        match tar_error? {
            Some(tar_error) => Err(Error::new(ErrorCode::Io, tar_error)),
            None => Ok(Copied { path, warning: None }),
        }
    }

    /// The check uses tar, because that is the only program that a copy requires of the container.
    async fn check_does_not_exist(&self, context_handle: &ContextHandle, path: &str) -> Result<()> {
        let (_, output) = self.start_tar(context_handle, &["cf", "/dev/null", "--no-recursion", path], false).await?;
        match self.read_tar_output(output, &mut tokio::io::sink()).await? {
            None => Err(Error::conflict(format!("{path} already exists in the container"))),
            Some(tar_error) if tar_error.contains(NO_SUCH_FILE) => Ok(()),
            Some(tar_error) => Err(Error::conflict(format!("{path} may already exist in the container: {tar_error}"))),
        }
    }

    async fn start_tar(
        &self,
        context_handle: &ContextHandle,
        arguments: &[&str],
        stdin: bool,
    ) -> Result<(Input, Output)> {
        let CopyRequest { namespace, pod, container, .. } = &self.request;
        let command: Vec<_> = ["tar"].iter().chain(arguments).map(|word| word.to_string()).collect();
        let container = container.as_deref();
        let process = Process { namespace, pod, container, command: Some(&command), stdin, tty: false };
        let (input, output) = process.open(&context_handle.session(self.job_status.clone())?).await?;
        self.job_status.set(Status::new(WatcherState::Live));
        Ok((input, output))
    }

    /// Writes the archive to tar's stdin. It closes stdin even after a failure, so that tar does not wait for ever.
    /// Only a failure to read the archive is returned, since tar's output explains a failure to write.
    async fn upload(&self, mut archive: File, input: Input) -> io::Result<()> {
        let mut chunk = vec![0; 8 * MAX_CHUNK_BYTES];
        let outcome = loop {
            match archive.read(&mut chunk).await {
                Err(error) => break Err(error),
                Ok(0) => break Ok(()),
                Ok(length) if input.write(&chunk[..length]).await.is_ok() => self.job_status.add_sent(length),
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
                    self.job_status.add_received(chunk.len());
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

/// Prefixes a relative path with `./`, so that tar cannot take it for an option.
fn remote_folder(folder: &str) -> String {
    if folder.starts_with('/') { folder.to_owned() } else { format!("./{folder}") }
}

fn local_path(path: &str) -> PathBuf {
    let path = Path::new(path);
    if path.starts_with("~") { absolute(path) } else { path.to_owned() }
}

/// `*` and `?` are valid in a file name, so they are taken for wildcards only if no file has that name.
fn explain_wildcard(error: Error, request: &CopyRequest) -> Error {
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

impl Job for CopyJob {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Task
    }

    fn describe(&self) -> String {
        let preposition = if self.direction == Direction::ToPod { "to" } else { "from" };
        format!("copy {preposition} {} in {}", self.request.pod, self.request.namespace)
    }

    fn state(&self) -> WatcherState {
        self.job_status.state()
    }

    fn report(&self, info: &mut ConnectionInfo) {
        self.job_status.report(info);
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        Reaction::for_stream(disruption)
    }

    fn run(self: Arc<Self>, Run { context_handle, .. }: Run) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let Some(result_sender) = self.result_sender.lock().take() else { return };
            result_sender.send(self.transfer(&context_handle).await).ok();
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        self.job_status.set(status);
        // If the job never ran, dropping the sender tells the caller that the copy was stopped.
        self.result_sender.lock().take();
        DeferredDrop::default()
    }
}
