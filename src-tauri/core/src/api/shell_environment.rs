//! Takes `KUBECONFIG` and the proxy variables from the user's login shell, when the desktop has launched the app.
//!
//! On the very first start, connections and logins wait for the shell. A later start begins with the values that
//! were saved last time, and corrects them when the shell has answered.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use kubetend_client::environment::{self, Pause};
use kubetend_common::task::blocking;
use kubetend_connections::registry::{JobSelector, Registry};
use kubetend_kubeconfig::split_kubeconfig_var;

use super::{Kubetend, Options, reload::ReloadHandle};
use crate::settings::{ShellEnvironment, Store};

const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

impl Kubetend {
    /// Waits until the contexts reflect the `KUBECONFIG` of the user's login shell, for ten seconds at most.
    ///
    /// It waits only on the very first start with [`Options::shell_environment`], and otherwise returns at once.
    pub async fn wait_for_shell(&self) {
        environment::resumed().await;
    }
}

/// The state of a start of the app until the login shell has reported its variables.
pub struct PendingShellQuery {
    options: Options,
    /// What the shell reported on an earlier start. It is `None` on the very first start.
    saved: Option<ShellEnvironment>,
    /// On the very first start, this guard holds back all connections and logins.
    connection_pause: Option<Pause>,
}

impl PendingShellQuery {
    /// Returns `None` if the option is off, or if the desktop has not launched the process.
    pub fn prepare(options: &Options, settings_store: &Store) -> Option<Self> {
        if !options.shell_environment || !environment::is_desktop_launch() {
            return None;
        }
        let saved = settings_store.get().shell.clone();
        if saved.as_ref().is_some_and(|saved| saved.has_proxy) {
            environment::use_shell_proxies();
        }
        let connection_pause = if saved.is_none() { environment::pause() } else { None };
        Some(Self { options: options.clone(), saved, connection_pause })
    }

    /// Returns the kubeconfig files to use until the shell has answered.
    pub fn initial_kubectl_files(&self) -> Vec<PathBuf> {
        self.kubectl_files_for(self.saved.as_ref())
    }

    /// The shell's `KUBECONFIG` applies only if neither the host nor the process's own environment names the files.
    fn kubectl_files_for(&self, shell: Option<&ShellEnvironment>) -> Vec<PathBuf> {
        let shell_decides = !self.options.has_explicit_files && std::env::var_os("KUBECONFIG").is_none();
        match shell.and_then(|shell| shell.kubeconfig.as_ref()) {
            Some(kubeconfig) if shell_decides => split_kubeconfig_var(kubeconfig),
            _ => self.options.kubectl_files.clone(),
        }
    }

    /// Runs the shell. If its variables differ from the saved ones, applies them and saves them for the next start.
    pub async fn run(mut self, settings_store: Arc<Store>, reload_handle: ReloadHandle, registry: Arc<Registry>) {
        let variables = environment::shell_variables().await;
        let current = summarize(variables);
        // On the very first start even an empty answer is saved, so that only one start waits for a silent shell.
        if let Some(saved) = &self.saved
            && (variables.is_empty() || current == *saved)
        {
            return;
        }

        if current.has_proxy {
            environment::use_shell_proxies();
        }
        let files = self.kubectl_files_for(Some(&current));
        if files != self.initial_kubectl_files() {
            reload_handle.set_kubectl_files(&files);
            reload_handle.reload().await;
        }
        drop(self.connection_pause.take());

        let started_without_proxy = self.saved.is_some_and(|saved| !saved.has_proxy);
        if current.has_proxy && started_without_proxy {
            registry.restart_with_reason(JobSelector::All, "to use the shell's proxy");
        }
        save(settings_store, current).await;
    }
}

/// Picks out of the shell's variables what is saved for the next start. An empty variable counts as unset.
fn summarize(variables: &BTreeMap<String, String>) -> ShellEnvironment {
    let non_empty = |name: &str| variables.get(name).filter(|value| !value.is_empty());
    ShellEnvironment {
        kubeconfig: non_empty("KUBECONFIG").cloned(),
        has_proxy: PROXY_VARIABLES.into_iter().any(|name| non_empty(name).is_some()),
    }
}

async fn save(settings_store: Arc<Store>, shell: ShellEnvironment) {
    let update = move || {
        settings_store.update(|settings| {
            settings.shell = Some(shell);
            Ok(())
        })
    };
    if let Err(error) = blocking(update).await {
        tracing::warn!(cause = error.message, "the shell's answer is not kept for the next start");
    }
}
