//! The commands for terminals, file copies, port forwards and merged logs.

use kubetend_common::{Result, TerminalSize};
use kubetend_connections::{
    model::ForwardRequest,
    streams::{
        self, Copied, CopyRequest, Direction, PathContent, PathRequest, Terminal, TerminalRequest, UploadPreview,
    },
    workloads::{self, Forwarding, LogQuery, LogRequest, Logs},
};

use super::Kubetend;
use crate::view::selector;

impl Kubetend {
    /// Opens a terminal in a container, and returns without waiting for the server.
    ///
    /// If the server refuses, the terminal's last update holds the error.
    pub fn open_terminal(&self, request: TerminalRequest) -> Result<Terminal> {
        self.policy.check_exec(&request.context, &request.namespace)?;
        Terminal::open(&self.registry, Box::new(self.policy.clone()), request)
    }

    /// Runs a context's login plugin once on a terminal, so that the user can type a password or a code. It returns
    /// without waiting for the plugin, and works for a locked context too.
    ///
    /// The terminal does not show the plugin's stdout, because that holds the credential. Exit code 0 means that the
    /// plugin has returned a credential which the server does not reject. The watchers that were waiting for the login
    /// then continue.
    pub fn open_login(&self, context: &str, size: Option<TerminalSize>) -> Result<Terminal> {
        self.policy.check_scope(context, None)?;
        Terminal::open_login(&self.registry, context, size)
    }

    /// Copies a file or a folder from a container into a local folder. It never overwrites anything there.
    pub async fn copy_from_pod(&self, request: CopyRequest) -> Result<Copied> {
        self.policy.check_exec(&request.context, &request.namespace)?;
        streams::copy(&self.registry, Box::new(self.policy.clone()), request, Direction::FromPod).await
    }

    /// Copies a local file or folder into a folder of a container.
    ///
    /// If that folder already has an entry of the same name, the call fails with
    /// [`Conflict`](crate::ErrorCode::Conflict), unless the request sets [`overwrite`](CopyRequest::overwrite).
    pub async fn copy_to_pod(&self, request: CopyRequest) -> Result<Copied> {
        self.policy.check_exec(&request.context, &request.namespace)?;
        streams::copy(&self.registry, Box::new(self.policy.clone()), request, Direction::ToPod).await
    }

    /// Says what [`copy_to_pod`](Self::copy_to_pod) would add and replace. It writes nothing.
    pub async fn preview_upload(&self, request: CopyRequest) -> Result<UploadPreview> {
        self.policy.check_exec(&request.context, &request.namespace)?;
        streams::preview_upload(&self.registry, Box::new(self.policy.clone()), request).await
    }

    /// Lists a folder of a container, or reads the start of a file.
    ///
    /// It fails with [`NoProgram`](crate::ErrorCode::NoProgram) if the image has no shell. Then add a debug container
    /// with [`needs_file_access`](crate::DebugRequest::needs_file_access), and name it in the request.
    pub async fn read_path(&self, request: PathRequest) -> Result<PathContent> {
        self.policy.check_exec(&request.context, &request.namespace)?;
        streams::read_path(&self.registry, Box::new(self.policy.clone()), request).await
    }

    /// Listens on a loopback port, and forwards its connections to the target's pods until the forward is stopped.
    ///
    /// The call fails if the local port is in use. It also fails if the server reports within 3 s that the target or
    /// its port does not exist, or that access is forbidden.
    pub async fn start_forward(&self, request: ForwardRequest) -> Result<Forwarding> {
        self.policy.check_scope(&request.context, Some(&request.namespace))?;
        workloads::start_forward(&self.registry, request).await
    }

    /// Returns a local port that is currently free: `preferred` if possible, else one shortly after it, else any.
    pub fn free_port(&self, preferred: u16) -> Result<u16> {
        workloads::free_port(preferred)
    }

    /// Opens one log that merges the lines of pods, workloads and label selectors from any contexts.
    ///
    /// If one source fails, the others keep working.
    pub fn open_logs(&self, request: LogRequest, query: LogQuery) -> Result<Logs> {
        for selector in request.sources.iter().filter_map(|source| source.selector.as_deref()) {
            selector::parse(selector)?;
        }
        Logs::open(&self.registry, self.policy.view_stops(), request, query)
    }
}
