//! Copies a file or a folder to or from a container, through its `tar`, as kubectl does.

use std::{
    io::{self, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::future::{BoxFuture, join};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncWrite, AsyncWriteExt},
    sync::oneshot,
};

use super::{
    archive::{self, Unpacked},
    exec::{Heard, Input, Output, Process, names_a_missing_program},
    wire::CHUNK,
};
use crate::{
    disk::{move_without_replacing, staging_dir_in},
    kubeconfig::absolute,
    model::{ConnectionInfo, ConnectionKind, Error, ErrorCode, Result, Status, WatcherState, check_segment},
    policy::Policy,
    registry::{ContextHandle, DeferredDrop, Disruption, Job, JobStatus, Reaction, Registry, Run},
    util::{blocking, count},
};

const MAX_STDERR: usize = 1000;
/// What tar says of a path that does not exist.
const MISSING: &str = "No such file or directory";

/// What to copy, and where to.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct CopyRequest {
    /// A context's id.
    pub context: String,
    /// The pod's namespace.
    pub namespace: String,
    /// The pod's name.
    pub pod: String,
    /// May be left out if the pod has only one.
    pub container: Option<String>,
    /// A file or a folder. Wildcards are not expanded. `~/` is expanded only in a path on this computer.
    pub from: String,
    /// The folder that it goes into, which must exist.
    pub into: String,
    /// Lets a copy to a container replace files of the same names.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub overwrite: bool,
}

impl CopyRequest {
    /// With a pod's only container.
    pub fn new(context: &str, namespace: &str, pod: &str, from: &str, into: &str) -> Self {
        let [context, namespace, pod, from, into] = [context, namespace, pod, from, into].map(str::to_owned);
        Self { context, namespace, pod, container: None, from, into, overwrite: false }
    }

    /// Lets a copy to a container replace files of the same names.
    pub fn overwrite(self) -> Self {
        Self { overwrite: true, ..self }
    }
}

/// A copy that has been made.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Copied {
    /// Where it is.
    pub path: String,
    /// What is missing from it, if anything is.
    pub warning: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    FromPod,
    ToPod,
}

/// It is listed as a task while it runs, and stops if the future is dropped.
pub async fn copy(
    registry: &Arc<Registry>,
    policy: Policy,
    request: CopyRequest,
    direction: Direction,
) -> Result<Copied> {
    check_segment("namespace", &request.namespace)?;
    check_segment("pod", &request.pod)?;
    let ((answer, outcome), context) = (oneshot::channel(), request.context.clone());
    let make = |_| CopyJob {
        request,
        direction,
        policy,
        job_status: JobStatus::new(&registry.event_log),
        answer: Mutex::new(Some(answer)),
    };
    let ((), _guard) = registry.start(&context, make, |_| ())?;
    outcome.await.unwrap_or_else(|_| Err(Error::stopped("the copy was stopped before it was complete")))
}

struct CopyJob {
    request: CopyRequest,
    direction: Direction,
    policy: Policy,
    job_status: Arc<JobStatus>,
    answer: Mutex<Option<oneshot::Sender<Result<Copied>>>>,
}

/// A copy from a container, in a temporary folder.
struct StagedDownload {
    /// It does not exist if tar sent no file and no folder.
    path: PathBuf,
    unpacked: Unpacked,
    /// What tar said, if it failed.
    tar_error: Option<String>,
    _folder: tempfile::TempDir,
}

impl CopyJob {
    async fn transfer(&self, context_handle: &ContextHandle) -> Result<Copied> {
        let CopyRequest { context, namespace, from, into, .. } = &self.request;
        let remote = if self.direction == Direction::ToPod { into } else { from };
        if remote.starts_with('~') {
            return Err(Error::invalid(format!("\"{remote}\": ~ is not expanded in a container; give the full path")));
        }
        self.policy.check_exec_on(&context_handle.session(self.job_status.clone())?, context, namespace).await?;
        let outcome = match self.direction {
            Direction::FromPod => self.fetch(context_handle).await,
            Direction::ToPod => self.deliver(context_handle).await,
        };
        outcome.map_err(|error| explain_wildcard(error, &self.request))
    }

    async fn fetch(&self, context_handle: &ContextHandle) -> Result<Copied> {
        let from = self.request.from.trim_end_matches('/');
        let (parent, name) = from.split_at(from.rfind('/').map_or(0, |at| at + 1));
        if matches!(name, "" | "." | "..") || name.contains(['\\', '\0']) || cfg!(windows) && name.contains(':') {
            return Err(Error::invalid(format!(
                "\"{}\" does not end in the name of a file or a folder",
                self.request.from
            )));
        }
        let parent = in_container(parent);
        let member = format!("./{name}");
        let mut staged = self.download(context_handle, &["cf", "-", "-C", &parent, &member], name).await?;
        // If `from` is a link, as each file of a mounted ConfigMap is, its target is copied.
        // It is tried as a folder first, because tar's flag h would also follow the links inside a folder.
        if staged.unpacked.is_link {
            staged = self.download(context_handle, &["cf", "-", "-C", &parent, &format!("{member}/.")], name).await?;
            if !staged.path.exists() {
                staged = self.download(context_handle, &["chf", "-", "-C", &parent, &member], name).await?;
            }
        }
        if !staged.path.exists() {
            let cause = staged.tar_error.unwrap_or_else(|| format!("{name} is not a file or a folder"));
            return Err(Error::new(ErrorCode::NotFound, cause));
        }
        let folder = on_this_computer(&self.request.into);
        let name = name.to_owned();
        blocking(move || {
            let StagedDownload { path, unpacked, tar_error, _folder } = staged;
            let path = move_without_replacing(&path, &folder, &name)?.display().to_string();
            let warnings: Vec<_> = tar_error.into_iter().chain(describe_left_out(&unpacked.left_out)).collect();
            Ok(Copied { path, warning: (!warnings.is_empty()).then(|| warnings.join("; ")) })
        })
        .await
    }

    /// Unpacks what tar sends of `name`.
    async fn download(&self, context_handle: &ContextHandle, arguments: &[&str], name: &str) -> Result<StagedDownload> {
        let folder = on_this_computer(&self.request.into);
        let staging = staging_dir_in(&folder)?;
        let unwritable = |error: io::Error| Error::io("write in", &folder, &error);
        let mut archive = File::from_std(tempfile::tempfile_in(staging.path()).map_err(unwritable)?);
        let (_, output) = self.tar(context_handle, arguments, false).await?;
        let tar_error = self.listen(output, &mut archive).await?;
        archive.flush().await.map_err(unwritable)?;
        let mut archive = archive.into_std().await;
        let name = name.to_owned();
        let origin = PathBuf::from(&self.request.from);
        blocking(move || {
            let unpacked = archive.rewind().and_then(|()| archive::unpack(archive, &name, &origin, staging.path()));
            let unpacked = unpacked.map_err(|error| Error::io("unpack the copy in", &folder, &error))?;
            Ok(StagedDownload { path: staging.path().join(name), unpacked, tar_error, _folder: staging })
        })
        .await
    }

    async fn deliver(&self, context_handle: &ContextHandle) -> Result<Copied> {
        let source = on_this_computer(&self.request.from);
        let folder = in_container(&self.request.into);
        let name = source.file_name().filter(|_| source.is_absolute()).map(ToOwned::to_owned).ok_or_else(|| {
            Error::invalid(format!("\"{}\" is not the absolute path of a file or a folder", self.request.from))
        })?;
        source.metadata().map_err(|error| Error::io("read", &source, &error))?;
        let path = format!("{}/{}", folder.trim_end_matches('/'), name.display());
        if !self.request.overwrite {
            self.check_is_free(context_handle, &path).await?;
        }
        let archive = blocking(move || {
            let packed = tempfile::tempfile().and_then(|file| archive::pack(&source, &name, file));
            packed.and_then(|mut file| file.rewind().map(|()| file)).map_err(|error| Error::io("read", &source, &error))
        });
        let archive = File::from_std(archive.await?);
        // Flag o gives the files to the container's user. Flag k keeps a file that was created after the check.
        let flags = if self.request.overwrite { "xmof" } else { "xkmof" };
        let (input, output) = self.tar(context_handle, &[flags, "-", "-C", &folder], true).await?;
        match join(self.send(archive, input), self.listen(output, &mut tokio::io::sink())).await {
            (_, Ok(Some(tar_error))) => Err(Error::new(ErrorCode::Io, tar_error)),
            (_, outcome) => outcome.map(|_| Copied { path, warning: None }),
        }
    }

    /// It asks tar, which is the only program that the container must have.
    async fn check_is_free(&self, context_handle: &ContextHandle, path: &str) -> Result<()> {
        let (_, output) = self.tar(context_handle, &["cf", "/dev/null", "--no-recursion", path], false).await?;
        match self.listen(output, &mut tokio::io::sink()).await? {
            None => Err(Error::conflict(format!("{path} already exists in the container"))),
            Some(tar_error) if tar_error.contains(MISSING) => Ok(()),
            Some(tar_error) => Err(Error::conflict(format!("{path} may already exist in the container: {tar_error}"))),
        }
    }

    async fn tar(&self, context_handle: &ContextHandle, arguments: &[&str], stdin: bool) -> Result<(Input, Output)> {
        let CopyRequest { namespace, pod, container, .. } = &self.request;
        let command: Vec<_> = ["tar"].iter().chain(arguments).map(|word| word.to_string()).collect();
        let container = container.as_deref();
        let process = Process { namespace, pod, container, command: Some(&command), stdin, tty: false };
        let ends = process.open(&context_handle.session(self.job_status.clone())?).await?;
        self.job_status.set(Status::new(WatcherState::Live));
        Ok(ends)
    }

    /// The input is ended whatever happens, so that tar does not wait for ever.
    async fn send(&self, mut archive: File, input: Input) {
        let mut chunk = vec![0; 8 * CHUNK];
        while let Ok(length @ 1..) = archive.read(&mut chunk).await
            && input.write(&chunk[..length]).await.is_ok()
        {
            self.job_status.sent(length);
        }
        input.end().await.ok();
    }

    /// Returns what tar has said, if it failed.
    async fn listen(&self, mut output: Output, archive: &mut (impl AsyncWrite + Unpin)) -> Result<Option<String>> {
        let no_tar = || Error::new(ErrorCode::NoProgram, "the container has no tar, which a copy needs");
        let mut said = Vec::new();
        loop {
            let heard = match output.next().await {
                Err(error) if error.code == ErrorCode::NoProgram => return Err(no_tar()),
                heard => heard?,
            };
            match heard {
                Heard::Stdout(chunk) => {
                    self.job_status.received(chunk.len());
                    archive
                        .write_all(&chunk)
                        .await
                        .map_err(|error| Error::io("write in", self.request.into.as_ref(), &error))?;
                }
                Heard::Stderr(chunk) => said.extend(chunk.into_iter().take(MAX_STDERR - said.len())),
                Heard::Exit(0) => return Ok(None),
                Heard::Exit(code) => {
                    return match String::from_utf8_lossy(&said).trim() {
                        "" => Ok(Some(format!("tar ended with exit code {code}"))),
                        text if names_a_missing_program(text) => Err(no_tar()),
                        text => Ok(Some(text.to_owned())),
                    };
                }
            }
        }
    }
}

/// So that it cannot be taken for an option.
fn in_container(folder: &str) -> String {
    if folder.starts_with('/') { folder.to_owned() } else { format!("./{folder}") }
}

fn on_this_computer(path: &str) -> PathBuf {
    let path = Path::new(path);
    if path.starts_with("~") { absolute(path) } else { path.to_owned() }
}

/// `*` and `?` are valid in a file name, so they are taken for wildcards only if no file has that name.
fn explain_wildcard(error: Error, request: &CopyRequest) -> Error {
    let is_missing = error.message.contains(MISSING) || error.message.contains("not found");
    let pattern = [&request.from, &request.into].into_iter().find(|path| path.contains(['*', '?']));
    match pattern.filter(|_| is_missing) {
        Some(path) => Error::invalid(format!(
            "\"{path}\": wildcards are not expanded; name one file or folder ({})",
            error.message
        )),
        None => error,
    }
}

fn describe_left_out(paths: &[PathBuf]) -> Option<String> {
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
        let way = if self.direction == Direction::ToPod { "to" } else { "from" };
        format!("copy {way} {} in {}", self.request.pod, self.request.namespace)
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
            let Some(answer) = self.answer.lock().take() else { return };
            answer.send(self.transfer(&context_handle).await).ok();
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        self.job_status.set(status);
        // If it never ran, this tells the requester.
        self.answer.lock().take();
        DeferredDrop::default()
    }
}
