//! The caller of a command: its permissions, its scoped core and its open streams.

use std::{path::PathBuf, sync::Arc};

use kubetend_core::{Error, ErrorCode, Kubetend, Result};
use tauri::{Manager, Runtime, Webview, ipc::Invoke};

use crate::{
    Leases, NAME,
    args::StreamId,
    leases::{Lease, PageId},
    scope,
    stream::Stream,
};

/// The first parameter of every command.
pub struct Caller {
    /// The core, limited to the scope that the host has given this command in this window.
    pub core: Kubetend,
    webview: Box<dyn AnyWebview>,
    leases: Leases,
}

impl Caller {
    pub fn of<R: Runtime>(invoke: &Invoke<R>) -> Self {
        let webview = invoke.message.webview();
        Self {
            core: scope::limit(&webview.state::<Kubetend>(), invoke),
            leases: webview.state::<Leases>().inner().clone(),
            webview: Box::new(webview),
        }
    }

    /// The core for a command that can show a Secret's values. It shows them only if the window may call
    /// `reveal_secret`. Finding that out waits for the main thread, so [`core`](Self::core) does not do it.
    pub fn core_for_secrets(&self) -> Kubetend {
        if self.may_call("reveal_secret") { self.core.clone() } else { self.core.without_reveal() }
    }

    pub fn may_call(&self, command: &str) -> bool {
        self.webview.may_call(command)
    }

    /// Tauri grants commands, not sets. So this checks `helm_version`, the only command of `kubetend:helm`.
    pub fn check_may_run_helm(&self, context: &str) -> Result<()> {
        let missing = || Err(Error::new(ErrorCode::NotPermitted, "this window may not change Helm releases"));
        self.webview.check_context_scope("helm_version", context).unwrap_or_else(missing)
    }

    /// The name to show in the watcher list: the one that the page chose, or else its webview's label.
    pub fn subscriber_name(&self, chosen: Option<String>) -> String {
        chosen.unwrap_or_else(|| self.webview.label().to_owned())
    }

    /// The user's downloads folder, or else the home folder.
    pub fn download_folder(&self) -> Result<PathBuf> {
        let missing = || Error::new(ErrorCode::Io, "there is no downloads or home folder to save in");
        self.webview.download_folder().ok_or_else(missing)
    }

    /// Does nothing if the page has a stream with this id.
    pub fn open_stream(&self, id: StreamId, open: impl FnOnce() -> Result<Stream>) -> Result<()> {
        self.leases.open(self.webview.page_id(), id, open)
    }

    pub fn lease(&self, id: StreamId) -> Result<Arc<Lease<Stream>>> {
        self.leases.get(self.webview.page_id(), id)
    }

    pub fn end_stream(&self, id: StreamId) {
        self.leases.end(self.webview.page_id(), id);
    }
}

/// A webview of any Tauri runtime. With it, no command has to be generic.
pub trait AnyWebview: Send + Sync {
    fn label(&self) -> &str;
    fn page_id(&self) -> PageId;
    fn may_call(&self, command: &str) -> bool;
    /// Returns `None` if the webview may not call the command, or its scope cannot be read.
    fn check_context_scope(&self, command: &str, context: &str) -> Option<Result<()>>;
    fn download_folder(&self) -> Option<PathBuf>;
}

impl<R: Runtime> AnyWebview for Webview<R> {
    fn label(&self) -> &str {
        Webview::label(self)
    }

    fn page_id(&self) -> PageId {
        PageId::from(self)
    }

    fn may_call(&self, command: &str) -> bool {
        matches!(self.resolve_command_scope::<serde_json::Value>(NAME, command), Ok(Some(_)))
    }

    fn check_context_scope(&self, command: &str, context: &str) -> Option<Result<()>> {
        let resolved = self.resolve_command_scope(NAME, command).ok()??;
        Some(scope::check_all_namespaces(resolved.command_scope(), context))
    }

    fn download_folder(&self) -> Option<PathBuf> {
        let downloads = self.path().download_dir().ok().filter(|folder| folder.is_dir());
        downloads.or_else(|| self.path().home_dir().ok())
    }
}
