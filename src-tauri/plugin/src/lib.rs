//! Kubernetes watchers for Tauri apps that start, restart and stop with the kubeconfig.
//!
//! ```no_run
//! use tauri_plugin_kubetend::KubetendExt;
//!
//! fn register<R: tauri::Runtime>(builder: tauri::Builder<R>) -> tauri::Builder<R> {
//!     builder.plugin(tauri_plugin_kubetend::init()).setup(|app| {
//!         println!("{} contexts", app.kubetend().list_contexts().contexts.len());
//!         Ok(())
//!     })
//! }
//! ```

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

#[cfg(test)]
mod api_tests;
mod args;
mod caller;
mod commands;
mod events;
mod leases;
mod scope;
mod stream;

use std::{path::PathBuf, time::Duration};

pub use kubetend_core::*;
use tauri::{Manager, RunEvent, Runtime, WindowEvent, ipc::Invoke, plugin::TauriPlugin, webview::PageLoadEvent};

use crate::events::Recipients;

type Leases = leases::Leases<stream::Stream>;

const NAME: &str = "kubetend";
/// How long an exit waits for a refreshed OIDC token to be saved. All else ends at once.
const EXIT_TIMEOUT: Duration = Duration::from_secs(20);

/// Gives an app, a window or a webview the API that JavaScript has.
pub trait KubetendExt<R: Runtime> {
    /// The plugin's registry.
    ///
    /// # Panics
    ///
    /// If the plugin is not registered.
    fn kubetend(&self) -> &Kubetend;
}

impl<R: Runtime, M: Manager<R>> KubetendExt<R> for M {
    fn kubetend(&self) -> &Kubetend {
        self.state::<Kubetend>().inner()
    }
}

/// The plugin with its defaults.
pub fn init<R: Runtime>() -> TauriPlugin<R> {
    Builder::new().build()
}

/// Sets the plugin up.
#[derive(Debug)]
pub struct Builder {
    options: Options,
    state_dir: Option<PathBuf>,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Builder {
    /// Follows what kubectl reads: `KUBECONFIG`, or else `~/.kube/config`.
    pub fn new() -> Self {
        Self { options: Options::new(""), state_dir: None }
    }

    /// See [`Options::kubeconfigs`].
    pub fn kubeconfigs(self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { options: self.options.kubeconfigs(files), ..self }
    }

    /// See [`Options::source`].
    pub fn source(self, path: impl Into<PathBuf>) -> Self {
        Self { options: self.options.source(path), ..self }
    }

    /// See [`Options::idle_period`].
    pub fn idle_period(self, period: Duration) -> Self {
        Self { options: self.options.idle_period(period), ..self }
    }

    /// See [`Options::login_timeout`].
    pub fn login_timeout(self, timeout: Duration) -> Self {
        Self { options: self.options.login_timeout(timeout), ..self }
    }

    /// See [`Options::tune_allocator`].
    pub fn tune_allocator(self, tune: bool) -> Self {
        Self { options: self.options.tune_allocator(tune), ..self }
    }

    /// See [`Options::helm_program`].
    pub fn helm_program(self, path: impl Into<PathBuf>) -> Self {
        Self { options: self.options.helm_program(path), ..self }
    }

    /// See [`Options::read_only`].
    pub fn read_only(self, read_only: bool) -> Self {
        Self { options: self.options.read_only(read_only), ..self }
    }

    /// If the app was not started from a terminal, takes `KUBECONFIG` and the proxy variables from the
    /// user's login shell, where it lacks them. At the very first start, connections wait for that. Off by default.
    pub fn shell_environment(self, take: bool) -> Self {
        Self { options: self.options.shell_environment(take), ..self }
    }

    /// Where settings and backups are kept. The default is `kubetend` in the app's config folder.
    pub fn state_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { state_dir: Some(folder.into()), ..self }
    }

    /// Makes the plugin.
    pub fn build<R: Runtime>(self) -> TauriPlugin<R> {
        tauri::plugin::Builder::new(NAME)
            .invoke_handler(|invoke: Invoke<R>| {
                let webview = invoke.message.webview_ref();
                webview.state::<Recipients<R>>().on_command(webview, invoke.message.command());
                commands::handle(invoke);
                true
            })
            .setup(move |app, _| {
                let state_dir =
                    self.state_dir.map_or_else(|| app.path().app_config_dir().map(|folder| folder.join(NAME)), Ok)?;
                let kubetend =
                    Kubetend::new(self.options.state_dir(state_dir), tauri::async_runtime::handle().inner().clone());
                app.manage(Recipients::new(app));
                tauri::async_runtime::spawn(events::forward(kubetend.events(), app.clone()));
                app.manage(kubetend);
                app.manage(Leases::default());
                Ok(())
            })
            .on_page_load(|webview, page| {
                webview.state::<Recipients<R>>().update(webview);
                if page.event() == PageLoadEvent::Started {
                    webview.state::<Leases>().end_webview(webview.label());
                }
            })
            .on_event(|app, event| match event {
                RunEvent::WindowEvent { label, event: WindowEvent::Destroyed, .. } => {
                    app.state::<Recipients<R>>().remove_window(label);
                    app.state::<Leases>().end_window(label)
                }
                RunEvent::Exit => shut_down(app.kubetend().clone()),
                _ => {}
            })
            .build()
    }
}

/// Waits without `block_on`, which panics in a host whose `main` is async.
fn shut_down(kubetend: Kubetend) {
    let (done, finished) = std::sync::mpsc::channel();
    tauri::async_runtime::spawn(async move {
        kubetend.shutdown().await;
        done.send(())
    });
    if finished.recv_timeout(EXIT_TIMEOUT).is_err() {
        tracing::warn!("exiting before everything has stopped");
    }
}
