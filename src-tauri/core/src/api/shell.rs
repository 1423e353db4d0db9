//! Takes `KUBECONFIG` and the proxies from the user's shell, in an app that the desktop has started.
//!
//! At the very first start, connections and logins wait for the shell. A later start goes by the last
//! answer, and is corrected by the next.

use std::{path::PathBuf, sync::Arc};

use super::{Kubetend, Options, reload::Reloader};
use crate::{
    cluster::environment::{self, Pause},
    kubeconfig::files_named_by,
    registry::{Registry, Target},
    settings::{ShellAnswer, Store},
    util::blocking,
};

impl Kubetend {
    /// At the very first start with [`Options::shell_environment`], waits until the contexts are those of
    /// the shell's `KUBECONFIG`: ten seconds at most. Otherwise it returns at once.
    pub async fn wait_for_shell(&self) {
        environment::resumed().await;
    }
}

/// A start that has not yet heard from the shell.
pub struct Startup {
    options: Options,
    last: Option<ShellAnswer>,
    /// Held at the very first start.
    pause: Option<Pause>,
}

impl Startup {
    /// `None` if the shell is not to be asked.
    pub fn begin(options: &Options, store: &Store) -> Option<Self> {
        if !options.shell_environment || !environment::is_from_the_desktop() {
            return None;
        }
        let last = store.get().shell.clone();
        if last.as_ref().is_some_and(|last| last.has_proxy) {
            environment::await_proxies();
        }
        let pause = last.is_none().then(environment::pause).flatten();
        Some(Self { options: options.clone(), last, pause })
    }

    /// kubectl's files, by the last answer.
    pub fn files(&self) -> Vec<PathBuf> {
        self.files_by(self.last.as_ref())
    }

    fn files_by(&self, answer: Option<&ShellAnswer>) -> Vec<PathBuf> {
        let is_open = !self.options.has_own_files && std::env::var_os("KUBECONFIG").is_none();
        let list = answer.and_then(|answer| answer.kubeconfig.as_ref()).filter(|_| is_open);
        list.map_or_else(|| self.options.files.clone(), files_named_by)
    }

    pub async fn ask(mut self, store: Arc<Store>, reloader: Reloader, registry: Arc<Registry>) {
        let variables = environment::of_the_shell().await;
        let given = |name: &str| variables.get(name).filter(|value| !value.is_empty());
        let has_proxy =
            ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"].into_iter().any(|it| given(it).is_some());
        let answer = ShellAnswer { kubeconfig: given("KUBECONFIG").cloned(), has_proxy };
        // A shell that is silent at the first start counts as an answer, so that only one start waits for it.
        if self.last.as_ref().is_some_and(|last| variables.is_empty() || answer == *last) {
            return;
        }
        if has_proxy {
            environment::await_proxies();
        }
        let files = self.files_by(Some(&answer));
        if files != self.files() {
            reloader.list(&files);
            reloader.reload().await;
        }
        drop(self.pause.take());
        if has_proxy && self.last.is_some_and(|last| !last.has_proxy) {
            registry.restart(Target::All);
        }
        let keep = move || {
            store.update(|settings| {
                settings.shell = Some(answer);
                Ok(())
            })
        };
        if let Err(error) = blocking(keep).await {
            tracing::warn!(cause = error.message, "the shell's answer is not kept for the next start");
        }
    }
}
