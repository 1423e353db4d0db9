//! Takes `KUBECONFIG` and the proxies from the user's shell, in an app that the desktop has started.
//!
//! The start does not wait for the shell. It goes by the last answer, and is corrected by the next.

use std::{path::PathBuf, sync::Arc};

use super::{Options, reload::Reloader};
use crate::{
    cluster::environment,
    kubeconfig::files_named_by,
    registry::{Registry, Target},
    settings::{ShellAnswer, Store},
    util::blocking,
};

impl ShellAnswer {
    /// Acts on it, and returns kubectl's files.
    pub fn adopt(&self, options: &Options) -> Vec<PathBuf> {
        if self.has_proxy {
            environment::await_proxies();
        }
        let is_open = !options.has_own_files && std::env::var_os("KUBECONFIG").is_none();
        self.kubeconfig.as_ref().filter(|_| is_open).map_or_else(|| options.files.clone(), files_named_by)
    }
}

pub fn is_wanted(options: &Options) -> bool {
    options.shell_environment && environment::is_from_the_desktop()
}

pub async fn ask(options: Options, store: Arc<Store>, reloader: Reloader, registry: Arc<Registry>) {
    let (last, variables) = (store.get().shell.clone(), environment::of_the_shell().await);
    let given = |name: &str| variables.get(name).filter(|value| !value.is_empty());
    let has_proxy =
        ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"].into_iter().any(|it| given(it).is_some());
    let answer = ShellAnswer { kubeconfig: given("KUBECONFIG").cloned(), has_proxy };
    if variables.is_empty() || answer == last {
        return;
    }
    reloader.list(&answer.adopt(&options));
    reloader.reload().await;
    if has_proxy && !last.has_proxy {
        registry.restart(Target::All);
    }
    let keep = move || {
        store.update(|settings| {
            settings.shell = answer;
            Ok(())
        })
    };
    if let Err(error) = blocking(keep).await {
        tracing::warn!(cause = error.message, "the shell's answer is not kept for the next start");
    }
}
