//! The caller's handle to a terminal, which runs a process in a container, a login plugin or a local program.

mod job;
mod local;
mod pty;
mod state;

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::FutureExt;
use kubetend_common::{Error, Result, Status, TerminalSize, WatcherState, check_path_segment};
use serde::{Deserialize, Serialize, Serializer};
use tokio::{
    io::{AsyncReadExt, DuplexStream, duplex},
    sync::{Mutex, mpsc, watch},
    task::unconstrained,
};
use tokio_util::task::AbortOnDropHandle;

pub use self::{job::DebugPod, local::LocalProgram};
use self::{
    job::{TerminalJob, TerminalTarget},
    state::{Pipes, TerminalState},
};
use super::transport::MAX_CHUNK_BYTES;
use crate::{registry::Registry, streams::ExecCheck};

/// How many chunks of input can be queued. When the queue is full, `write` waits.
const INPUT_QUEUE_CAPACITY: usize = 16;
/// How many bytes of output are buffered, however small the chunks that they arrive in. One update takes them all.
const OUTPUT_BUFFER_BYTES: usize = 64 << 10;
const MAX_COMMAND_BYTES: usize = 64 << 10;

/// What to open a terminal on.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct TerminalRequest {
    /// A context's id.
    pub context: String,
    /// The pod's namespace.
    pub namespace: String,
    /// The pod's name.
    pub pod: String,
    /// The container's name. The default is the container that kubectl would choose.
    pub container: Option<String>,
    /// The program and its arguments. The default is the best shell that the image has.
    pub command: Option<Vec<String>>,
    /// Attach to the container's main process, and run nothing.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub attach: bool,
    /// The initial size. The default is 80 columns by 24 rows.
    pub size: Option<TerminalSize>,
}

impl TerminalRequest {
    /// Creates a request for a shell in a pod's default container.
    pub fn new(context: impl Into<String>, namespace: impl Into<String>, pod: impl Into<String>) -> Self {
        Self {
            context: context.into(),
            namespace: namespace.into(),
            pod: pod.into(),
            container: None,
            command: None,
            attach: false,
            size: None,
        }
    }

    /// Chooses the container.
    pub fn container(self, name: impl Into<String>) -> Self {
        Self { container: Some(name.into()), ..self }
    }

    /// Runs this command in place of a shell.
    pub fn command(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { command: Some(words.into_iter().map(Into::into).collect()), ..self }
    }

    /// Attaches to the container's main process.
    pub fn attach(self) -> Self {
        Self { attach: true, ..self }
    }

    fn validated(mut self) -> Result<Self> {
        self.container.take_if(|name| name.is_empty());
        self.command.take_if(|words| words.is_empty());
        check_path_segment("namespace", &self.namespace)?;
        check_path_segment("pod", &self.pod)?;
        if let Some(name) = &self.container {
            check_path_segment("container", name)?;
        }
        if self.attach && self.command.is_some() {
            return Err(Error::invalid("an attachment runs no command"));
        }
        // In the URL, each word follows `&command=`, and each of its bytes may be percent-encoded.
        let max_encoded_bytes: usize = self.command.iter().flatten().map(|word| 3 * word.len() + 9).sum();
        if max_encoded_bytes > MAX_COMMAND_BYTES {
            return Err(Error::invalid("the command is too long for a request"));
        }
        Ok(self)
    }
}

/// What has happened since the last update.
#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TerminalUpdate {
    /// The terminal's id in the list of connections.
    pub connection: String,
    /// What the process has printed; in JSON as base64. It may end inside a character.
    #[serde(serialize_with = "base64")]
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub data: Vec<u8>,
    /// The terminal's status. An update whose state is `stopped` is the last one.
    pub status: Status,
    /// Set once the process has exited.
    pub exit_code: Option<i32>,
    /// False for an attachment to a container that has no terminal: its lines end in a bare line feed.
    pub tty: bool,
    /// False for an attachment to a container that takes no input.
    pub stdin: bool,
    /// Whether the context's credentials have changed since the terminal was opened.
    pub earlier_credentials: bool,
    /// The status of a local terminal's loan. The program goes on after its loan has stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub loan: Option<Status>,
}

fn base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

/// A process in a container, a login plugin or a local program. Dropping it hangs up.
pub struct Terminal {
    id: String,
    state: Arc<TerminalState>,
    input: mpsc::Sender<Bytes>,
    read_state: Mutex<ReadState>,
    /// Keeps the process running.
    _guard: Box<dyn Send + Sync>,
}

struct ReadState {
    output: DuplexStream,
    status_changes: watch::Receiver<Status>,
    has_ended: bool,
}

impl Terminal {
    #[doc(hidden)]
    pub fn open(registry: &Arc<Registry>, exec_check: Box<dyn ExecCheck>, request: TerminalRequest) -> Result<Self> {
        let context = request.context.clone();
        let size = request.size;
        Self::start_job(registry, &context, TerminalTarget::Container(request.validated()?, exec_check), size)
    }

    #[doc(hidden)]
    pub fn open_on_node(
        registry: &Arc<Registry>,
        exec_check: Box<dyn ExecCheck>,
        request: TerminalRequest,
        pod: DebugPod,
    ) -> Result<Self> {
        let context = request.context.clone();
        let size = request.size;
        Self::start_job(registry, &context, TerminalTarget::Node(request.validated()?, exec_check, pod), size)
    }

    #[doc(hidden)]
    pub fn open_login(registry: &Arc<Registry>, context: &str, size: Option<TerminalSize>) -> Result<Self> {
        Self::start_job(registry, context, TerminalTarget::Login, size)
    }

    /// The program is not a job of the registry, since it outlives its context. Only its loan is.
    #[doc(hidden)]
    pub fn open_local(registry: &Arc<Registry>, program: LocalProgram, size: Option<TerminalSize>) -> Result<Self> {
        Self::start(registry, size, |state, pipes| {
            let id = program.loan_id.clone();
            let work = registry.shutdown_token.clone().run_until_cancelled_owned(program.run(state, pipes));
            Ok((id, AbortOnDropHandle::new(registry.runtime.spawn(work))))
        })
    }

    fn start_job(
        registry: &Arc<Registry>,
        context: &str,
        target: TerminalTarget,
        size: Option<TerminalSize>,
    ) -> Result<Self> {
        Self::start(registry, size, |state, pipes| {
            registry.start(context, |id| TerminalJob::new(id, target, state, pipes), |job| job.id.to_string())
        })
    }

    /// `start_process` returns the connection's id, and a guard that keeps the process running.
    fn start<G: Send + Sync + 'static>(
        registry: &Registry,
        size: Option<TerminalSize>,
        start_process: impl FnOnce(Arc<TerminalState>, Pipes) -> Result<(String, G)>,
    ) -> Result<Self> {
        let (input, keystrokes) = mpsc::channel(INPUT_QUEUE_CAPACITY);
        let (screen, output) = duplex(OUTPUT_BUFFER_BYTES);
        let state = TerminalState::new(&registry.event_log, size);
        let (id, guard) = start_process(state.clone(), Pipes { keystrokes, screen })?;
        let mut status_changes = state.job_status.subscribe();
        status_changes.mark_changed();
        let read_state = Mutex::new(ReadState { output, status_changes, has_ended: false });
        Ok(Self { id, state, input, read_state, _guard: Box::new(guard) })
    }

    /// Returns the terminal's id in the list of connections. For a local terminal, that is its loan's id.
    pub fn id(&self) -> String {
        self.id.clone()
    }

    /// Sends input to the process. It waits while the process is not reading, and fails once the terminal has stopped.
    pub async fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        for chunk in bytes.as_ref().chunks(MAX_CHUNK_BYTES) {
            self.input
                .send(Bytes::copy_from_slice(chunk))
                .await
                .map_err(|_| Error::stopped("the terminal has ended"))?;
        }
        Ok(())
    }

    /// Tells the process how large its screen is.
    pub fn resize(&self, size: TerminalSize) {
        self.state.size.send_replace(size);
    }

    /// Waits for output or a change of status. Returns `None` after the update that says why the terminal stopped.
    ///
    /// The process is blocked on its output while the caller does not call this. This method is cancel safe.
    pub async fn next(&self) -> Option<TerminalUpdate> {
        let ReadState { output, status_changes, has_ended } = &mut *self.read_state.lock().await;
        if *has_ended {
            return None;
        }
        let mut data = Vec::with_capacity(OUTPUT_BUFFER_BYTES);
        tokio::select! {
            Ok(1..) = output.read_buf(&mut data) => {}
            _ = status_changes.changed() => {}
        }
        let status = status_changes.borrow_and_update().clone();
        *has_ended = status.state == WatcherState::Stopped;
        if *has_ended {
            // The last update takes all the output that is still buffered.
            unconstrained(output.read_to_end(&mut data)).now_or_never();
        }
        data.shrink_to_fit();
        Some(self.state.make_update(self.id(), data, status))
    }
}
