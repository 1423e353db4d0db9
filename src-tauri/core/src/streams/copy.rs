//! Copies a file or a folder to or from a container, through its `tar`, as kubectl does.

use std::{
    io::{self, Seek},
    path::PathBuf,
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
    archive,
    exec::{Heard, Input, Output, Process, names_a_missing_program},
    wire::CHUNK,
};
use crate::{
    disk::{drafts_in, move_beside},
    model::{ConnectionInfo, ConnectionKind, Error, ErrorCode, Result, Status, WatcherState, check_segment},
    registry::{Job, Leftovers, Reaction, Registry, Run, Tether, Upset, Vitals},
    util::{blocking, count},
};

const MAX_COMPLAINT: usize = 1000;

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
    /// A file or a folder.
    pub from: String,
    /// The folder that it goes into, which must exist.
    pub into: String,
}

impl CopyRequest {
    /// With a pod's only container.
    pub fn new(context: &str, namespace: &str, pod: &str, from: &str, into: &str) -> Self {
        let [context, namespace, pod, from, into] = [context, namespace, pod, from, into].map(str::to_owned);
        Self { context, namespace, pod, container: None, from, into }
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
pub async fn copy(registry: &Arc<Registry>, request: CopyRequest, direction: Direction) -> Result<Copied> {
    check_segment("namespace", &request.namespace)?;
    check_segment("pod", &request.pod)?;
    let ((answer, outcome), context) = (oneshot::channel(), request.context.clone());
    let make =
        |_| CopyJob { request, direction, vitals: Vitals::new(&registry.event_log), answer: Mutex::new(Some(answer)) };
    let ((), _hold) = registry.start(&context, make, |_| ())?;
    outcome.await.unwrap_or_else(|_| Err(Error::stopped("the copy was stopped before it was complete")))
}

struct CopyJob {
    request: CopyRequest,
    direction: Direction,
    vitals: Arc<Vitals>,
    answer: Mutex<Option<oneshot::Sender<Result<Copied>>>>,
}

impl CopyJob {
    async fn fetch(&self, tether: &Tether) -> Result<Copied> {
        let (from, folder) = (self.request.from.trim_end_matches('/'), PathBuf::from(&self.request.into));
        let (parent, name) = from.split_at(from.rfind('/').map_or(0, |at| at + 1));
        if matches!(name, "" | "." | "..") || name.contains(['\\', '\0']) || cfg!(windows) && name.contains(':') {
            return Err(Error::invalid(format!(
                "\"{}\" does not end in the name of a file or a folder",
                self.request.from
            )));
        }
        let drafts = drafts_in(&folder)?;
        let unwritable = |error: io::Error| Error::io("write in", &folder, &error);
        let mut archive = File::from_std(tempfile::tempfile_in(drafts.path()).map_err(unwritable)?);
        // With h, since the files of a mounted ConfigMap or Secret are links.
        let (_, output) = self.tar(tether, &["chf", "-", "-C", &in_container(parent), &format!("./{name}")]).await?;
        let complaint = self.listen(output, &mut archive).await?;
        archive.flush().await.map_err(unwritable)?;
        let (mut archive, name) = (archive.into_std().await, name.to_owned());
        blocking(move || {
            let unpacked = archive.rewind().and_then(|()| archive::unpack(archive, &name, drafts.path()));
            let skipped = unpacked.map_err(|error| Error::io("unpack the copy in", &folder, &error))?;
            let draft = drafts.path().join(&name);
            if !draft.exists() {
                let cause = complaint.unwrap_or_else(|| format!("{name} is not a file or a folder"));
                return Err(Error::new(ErrorCode::NotFound, cause));
            }
            let left_out = || format!("{} left out, being no plain file or folder within it", count(skipped, "item"));
            let path = move_beside(&draft, &folder, &name)?.display().to_string();
            Ok(Copied { path, warning: complaint.or((skipped > 0).then(left_out)) })
        })
        .await
    }

    async fn deliver(&self, tether: &Tether) -> Result<Copied> {
        let (source, folder) = (PathBuf::from(&self.request.from), in_container(&self.request.into));
        let name = source.file_name().filter(|_| source.is_absolute()).map(ToOwned::to_owned).ok_or_else(|| {
            Error::invalid(format!("\"{}\" is not the absolute path of a file or a folder", self.request.from))
        })?;
        let path = format!("{}/{}", folder.trim_end_matches('/'), name.display());
        let archive = blocking(move || {
            let packed = tempfile::tempfile().and_then(|file| archive::pack(&source, &name, file));
            packed.and_then(|mut file| file.rewind().map(|()| file)).map_err(|error| Error::io("read", &source, &error))
        });
        let archive = File::from_std(archive.await?);
        // With o, so that the files belong to the container's user.
        let (input, output) = self.tar(tether, &["xmof", "-", "-C", &folder]).await?;
        match join(self.send(archive, input), self.listen(output, &mut tokio::io::sink())).await {
            (_, Ok(Some(complaint))) => Err(Error::new(ErrorCode::Io, complaint)),
            (_, outcome) => outcome.map(|_| Copied { path, warning: None }),
        }
    }

    async fn tar(&self, tether: &Tether, arguments: &[&str]) -> Result<(Input, Output)> {
        let CopyRequest { namespace, pod, container, .. } = &self.request;
        let command: Vec<_> = ["tar"].iter().chain(arguments).map(|word| word.to_string()).collect();
        let (container, stdin) = (container.as_deref(), self.direction == Direction::ToPod);
        let process = Process { namespace, pod, container, command: Some(&command), stdin, tty: false };
        let ends = process.open(&tether.session(self.vitals.clone())?).await?;
        self.vitals.set(Status::new(WatcherState::Live));
        Ok(ends)
    }

    /// The input is ended whatever happens, so that tar does not wait for ever.
    async fn send(&self, mut archive: File, input: Input) {
        let mut chunk = vec![0; 8 * CHUNK];
        while let Ok(length @ 1..) = archive.read(&mut chunk).await
            && input.write(&chunk[..length]).await.is_ok()
        {
            self.vitals.sent(length);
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
                    self.vitals.received(chunk.len());
                    archive
                        .write_all(&chunk)
                        .await
                        .map_err(|error| Error::io("write in", self.request.into.as_ref(), &error))?;
                }
                Heard::Stderr(chunk) => said.extend(chunk.into_iter().take(MAX_COMPLAINT - said.len())),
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

impl Job for CopyJob {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Task
    }

    fn describe(&self) -> String {
        let way = if self.direction == Direction::ToPod { "to" } else { "from" };
        format!("copy {way} {} in {}", self.request.pod, self.request.namespace)
    }

    fn state(&self) -> WatcherState {
        self.vitals.state()
    }

    fn report(&self, info: &mut ConnectionInfo) {
        self.vitals.report(info);
    }

    fn react(&self, upset: Upset) -> Reaction {
        Reaction::of_a_stream(upset)
    }

    fn run(self: Arc<Self>, Run { tether, .. }: Run) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let Some(answer) = self.answer.lock().take() else { return };
            let is_to_pod = self.direction == Direction::ToPod;
            answer.send(if is_to_pod { self.deliver(&tether).await } else { self.fetch(&tether).await }).ok();
        })
    }

    fn stop(&self, status: Status) -> Leftovers {
        self.vitals.set(status);
        // If it never ran, this tells the asker.
        self.answer.lock().take();
        Leftovers::default()
    }
}
