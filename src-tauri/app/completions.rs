//! Shell completions. The shell calls the app for them, so they know the contexts. They contact no cluster.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::{CompleteEnv, CompletionCandidate, env::Shells};
use tauri_plugin_kubetend::Options;

use crate::cli::Cli;

pub const SHELLS: [&str; 5] = ["bash", "elvish", "fish", "powershell", "zsh"];
const VARIABLE: &str = "KUBETEND_COMPLETE";
const KINDS: &str = "configmaps cronjobs daemonsets deployments events ingresses jobs namespaces nodes \
    persistentvolumeclaims pods replicasets secrets services statefulsets";

/// Exits if that is what the app was started for.
pub fn answer_the_shell() {
    CompleteEnv::with_factory(Cli::command).var(VARIABLE).complete();
}

pub fn print(shell: &str) -> ExitCode {
    let shells = Shells::builtins();
    let write = shells
        .completer(shell)
        .map(|shell| shell.write_registration(VARIABLE, "kubetend", "kubetend", "kubetend", &mut std::io::stdout()));
    if write.is_some_and(|outcome| outcome.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

pub fn contexts() -> Vec<CompletionCandidate> {
    let contexts = crate::default_state_dir().map(|folder| Options::new(folder).read_contexts().contexts);
    // A shell puts a candidate on its command line as it is.
    let is_a_word = |id: &String| id.chars().all(|c| c.is_alphanumeric() || "-_./:@#+=,%".contains(c));
    contexts.into_iter().flatten().map(|context| context.id).filter(is_a_word).map(CompletionCandidate::new).collect()
}

pub fn kinds() -> Vec<CompletionCandidate> {
    KINDS.split_whitespace().map(CompletionCandidate::new).collect()
}
