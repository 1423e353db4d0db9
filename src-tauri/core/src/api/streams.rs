//! The commands for terminals, copies, forwards and merged logs.

use super::Kubetend;
use crate::{
    cluster::Occasion,
    model::{ForwardRequest, Result, TerminalSize},
    streams::{self, Copied, CopyRequest, DebugRequest, Direction, Terminal, TerminalRequest},
    view::selector,
    workloads::{self, Forwarding, LogQuery, LogRequest, Logs},
};

impl Kubetend {
    /// Opens a terminal, and returns at once. If the server refuses, its last update says so.
    pub fn open_terminal(&self, request: TerminalRequest) -> Result<Terminal> {
        self.locks.check(&request.context)?;
        Terminal::open(&self.registry, request)
    }

    /// Runs a context's login plugin once on a terminal, for a password or a code, and returns at once.
    ///
    /// The plugin's stdout, which holds the credential, is not on the terminal. The exit code 0 means that
    /// it has given one that the server does not refuse; the watchers that waited for it then go on. A locked context may log in.
    pub fn open_login(&self, context: &str, size: Option<TerminalSize>) -> Result<Terminal> {
        Terminal::on_a_login(&self.registry, context, size)
    }

    /// Adds an ephemeral container to a pod, and returns its name. Attach a terminal to it.
    pub async fn add_debug_container(&self, request: DebugRequest) -> Result<String> {
        self.locks.check(&request.context)?;
        let (context, pod) = (request.context.clone(), request.pod.clone());
        let add = |session| streams::add_debug_container(session, request);
        let name = self.read(&context, Occasion::Asked, add).await?;
        self.registry.journal.record(Some(&context), format!("added the container {name} to {pod}"));
        Ok(name)
    }

    /// Copies a file or a folder of a container into a local folder. It replaces nothing there.
    pub async fn copy_from_pod(&self, request: CopyRequest) -> Result<Copied> {
        self.locks.check(&request.context)?;
        streams::copy(&self.registry, request, Direction::FromPod).await
    }

    /// Copies a local file or folder into a folder of a container. It replaces files of the same names.
    pub async fn copy_to_pod(&self, request: CopyRequest) -> Result<Copied> {
        self.locks.check(&request.context)?;
        streams::copy(&self.registry, request, Direction::ToPod).await
    }

    /// Binds a port on loopback, and leads it to the target's pods until it is stopped.
    ///
    /// It fails if the port is taken, or if the server says within 3 s that the target or its port does
    /// not exist or is forbidden.
    pub async fn start_forward(&self, request: ForwardRequest) -> Result<Forwarding> {
        workloads::start_forward(&self.registry, request).await
    }

    /// A local port that is free now: `preferred`, or one near it, or any.
    pub fn free_port(&self, preferred: u16) -> Result<u16> {
        workloads::free_port(preferred)
    }

    /// Opens one log over pods, workloads and selectors of any contexts. A source that fails leaves the rest working.
    pub fn open_logs(&self, request: LogRequest, query: LogQuery) -> Result<Logs> {
        for selector in request.sources.iter().filter_map(|source| source.selector.as_deref()) {
            selector::parse(selector)?;
        }
        Logs::open(&self.registry, request, query)
    }
}
