//! A terminal on a container or on a login, as its user holds it.

mod job;

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::FutureExt;
use serde::{Deserialize, Serialize, Serializer};
use tokio::{
    io::{AsyncReadExt, DuplexStream, duplex},
    sync::{Mutex, mpsc, watch},
    task::unconstrained,
};

use self::job::{Subject, TerminalJob};
use super::wire::CHUNK;
use crate::{
    model::{Error, Result, Status, TerminalSize, WatcherState, check_segment},
    policy::Policy,
    registry::{JobGuard, Registry},
};

/// Chunks of keys that may wait. Past that, the writer waits.
const QUEUE: usize = 16;
/// Bytes of output that may wait, however small the pieces in which they come. An update takes them all.
const OUTPUT: usize = 64 << 10;
const MAX_COMMAND: usize = 64 << 10;

/// What to open a terminal on.
#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
#[non_exhaustive]
pub struct TerminalRequest {
    /// A context's id.
    pub context: String,
    /// The pod's namespace.
    pub namespace: String,
    /// The pod's name.
    pub pod: String,
    /// Absent: the one that kubectl would choose.
    pub container: Option<String>,
    /// The program and its arguments. Absent: the best shell that the image has.
    pub command: Option<Vec<String>>,
    /// Attach to the container's main process, and run nothing.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub attach: bool,
    /// Absent: 80 by 24.
    pub size: Option<TerminalSize>,
}

impl TerminalRequest {
    /// A shell in a pod's default container.
    pub fn new(context: impl Into<String>, namespace: impl Into<String>, pod: impl Into<String>) -> Self {
        let (context, namespace, pod) = (context.into(), namespace.into(), pod.into());
        Self { context, namespace, pod, container: None, command: None, attach: false, size: None }
    }

    /// Chooses the container.
    pub fn container(self, name: impl Into<String>) -> Self {
        Self { container: Some(name.into()), ..self }
    }

    /// Runs this in place of a shell.
    pub fn command(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { command: Some(words.into_iter().map(Into::into).collect()), ..self }
    }

    /// Attaches to the container's main process.
    pub fn attach(self) -> Self {
        Self { attach: true, ..self }
    }

    fn checked(mut self) -> Result<Self> {
        self.container.take_if(|name| name.is_empty());
        self.command.take_if(|words| words.is_empty());
        check_segment("namespace", &self.namespace)?;
        check_segment("pod", &self.pod)?;
        if let Some(name) = &self.container {
            check_segment("container", name)?;
        }
        if self.attach && self.command.is_some() {
            return Err(Error::invalid("an attachment runs no command"));
        }
        if self.command.iter().flatten().map(|word| 3 * word.len() + 9).sum::<usize>() > MAX_COMMAND {
            return Err(Error::invalid("the command is too long for a request"));
        }
        Ok(self)
    }
}

/// What has happened since the last update.
#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TerminalUpdate {
    /// Its id among the connections.
    pub connection: String,
    /// What the process has printed; in JSON as base64. It may end inside a character.
    #[serde(serialize_with = "base64")]
    #[cfg_attr(test, ts(type = "string"))]
    pub data: Vec<u8>,
    /// `stopped` is the last.
    pub status: Status,
    /// Set once the process has exited.
    pub exit_code: Option<i32>,
    /// False for an attachment to a container that has no terminal: its lines end in a bare line feed.
    pub tty: bool,
    /// False for an attachment to a container that takes no input.
    pub stdin: bool,
    /// Whether the context's credentials have changed since it was opened.
    pub earlier_credentials: bool,
}

fn base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

/// A process in a container, or a login plugin. Dropping it hangs up.
pub struct Terminal {
    job: Arc<TerminalJob>,
    keys: mpsc::Sender<Bytes>,
    reading: Mutex<Reading>,
    _guard: JobGuard,
}

struct Reading {
    screen: DuplexStream,
    changes: watch::Receiver<Status>,
    has_ended: bool,
}

impl Terminal {
    pub(crate) fn open(registry: &Arc<Registry>, policy: Policy, request: TerminalRequest) -> Result<Self> {
        let (context, size) = (request.context.clone(), request.size);
        Self::start(registry, &context, Subject::Container(request.checked()?, policy), size)
    }

    pub(crate) fn on_a_login(registry: &Arc<Registry>, context: &str, size: Option<TerminalSize>) -> Result<Self> {
        Self::start(registry, context, Subject::Login, size)
    }

    fn start(registry: &Arc<Registry>, context: &str, subject: Subject, size: Option<TerminalSize>) -> Result<Self> {
        let ((keys, typed), (printed, screen)) = (mpsc::channel(QUEUE), duplex(OUTPUT));
        let make = |id| TerminalJob::new(id, subject, size, &registry.event_log, typed, printed);
        let (job, _guard) = registry.start(context, make, Arc::clone)?;
        let mut changes = job.job_status.follow();
        changes.mark_changed();
        Ok(Self { job, keys, reading: Mutex::new(Reading { screen, changes, has_ended: false }), _guard })
    }

    /// Its id among the connections.
    pub fn id(&self) -> String {
        self.job.id.to_string()
    }

    /// Types into it. It waits while the process takes nothing, and fails once the terminal has stopped.
    pub async fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        for chunk in bytes.as_ref().chunks(CHUNK) {
            self.keys
                .send(Bytes::copy_from_slice(chunk))
                .await
                .map_err(|_| Error::stopped("the terminal has ended"))?;
        }
        Ok(())
    }

    /// Tells the process how large its screen is.
    pub fn resize(&self, size: TerminalSize) {
        self.job.size.send_replace(size);
    }

    /// Waits for output or a change of status. `None` follows the update that says why it stopped.
    ///
    /// The process is held up while nobody calls this. Dropping the future loses nothing.
    pub async fn next(&self) -> Option<TerminalUpdate> {
        let Reading { screen, changes, has_ended } = &mut *self.reading.lock().await;
        if *has_ended {
            return None;
        }
        let mut data = Vec::with_capacity(OUTPUT);
        tokio::select! {
            Ok(1..) = screen.read_buf(&mut data) => {}
            _ = changes.changed() => {}
        }
        let status = changes.borrow_and_update().clone();
        *has_ended = status.state == WatcherState::Stopped;
        if *has_ended {
            unconstrained(screen.read_to_end(&mut data)).now_or_never();
        }
        data.shrink_to_fit();
        Some(self.job.update(data, status))
    }
}
