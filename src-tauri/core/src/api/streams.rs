//! The commands for terminals, copies, forwards and merged logs.

use super::Kubetend;
use crate::{
    model::{ForwardRequest, Result, TerminalSize},
    streams::{self, Copied, CopyRequest, Direction, Terminal, TerminalRequest},
    view::selector,
    workloads::{self, Forwarding, LogQuery, LogRequest, Logs},
};

impl Kubetend {
    /// Opens a terminal, and returns at once. If the server refuses, its last update says so.
    pub fn open_terminal(&self, request: TerminalRequest) -> Result<Terminal> {
        self.policy.check_exec(&request.context, &request.namespace)?;
        Terminal::open(&self.registry, self.policy.clone(), request)
    }

    /// Runs a context's login plugin once on a terminal, for a password or a code, and returns at once.
    ///
    /// The plugin's stdout, which holds the credential, is not on the terminal. The exit code 0 means that
    /// it has given one that the server does not refuse; the watchers that waited for it then go on. A locked context may log in.
    pub fn open_login(&self, context: &str, size: Option<TerminalSize>) -> Result<Terminal> {
        self.policy.check_scope(context, None)?;
        Terminal::on_a_login(&self.registry, context, size)
    }

    /// Copies a file or a folder of a container into a local folder. It replaces nothing there.
    pub async fn copy_from_pod(&self, request: CopyRequest) -> Result<Copied> {
        self.policy.check_exec(&request.context, &request.namespace)?;
        streams::copy(&self.registry, self.policy.clone(), request, Direction::FromPod).await
    }

    /// Copies a local file or folder into a folder of a container.
    ///
    /// If that folder has something of the same name, it fails with [`Conflict`](crate::ErrorCode::Conflict),
    /// unless the request says [`overwrite`](CopyRequest::overwrite).
    pub async fn copy_to_pod(&self, request: CopyRequest) -> Result<Copied> {
        self.policy.check_exec(&request.context, &request.namespace)?;
        streams::copy(&self.registry, self.policy.clone(), request, Direction::ToPod).await
    }

    /// Binds a port on loopback, and leads it to the target's pods until it is stopped.
    ///
    /// It fails if the port is taken, or if the server says within 3 s that the target or its port does
    /// not exist or is forbidden.
    pub async fn start_forward(&self, request: ForwardRequest) -> Result<Forwarding> {
        self.policy.check_scope(&request.context, Some(&request.namespace))?;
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
        Logs::open(&self.registry, self.policy.view_stops(), request, query)
    }
}
