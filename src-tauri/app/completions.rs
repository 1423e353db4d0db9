//! Shell completions. The shell calls the app for them, so they know the contexts. They contact no cluster.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::CommandFactory;
use clap_complete::{CompleteEnv, CompletionCandidate, env::Shells};

use crate::cli::Cli;

pub const SHELLS: [&str; 5] = ["bash", "elvish", "fish", "powershell", "zsh"];
const VARIABLE: &str = "KUBETEND_COMPLETE";
const KINDS: &str = "configmaps cronjobs daemonsets deployments events ingresses jobs namespaces nodes \
    persistentvolumeclaims pods replicasets secrets services statefulsets";

/// Bash splits words at `=` and `:`, which `--context=` and the names of EKS have. This joins them again.
const WHOLE_WORDS: &str = r#"_kubetend() {
    local line=${COMP_LINE:0:COMP_POINT} COMP_WORDS COMP_CWORD word
    read -ra COMP_WORDS <<<"$line"
    [[ $line != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    word=${COMP_WORDS[COMP_CWORD]}
    _clap_complete_kubetend "$1" "$word"
    COMPREPLY=("${COMPREPLY[@]#"${word%"$2"}"}")
}
complete -o nospace -o bashdefault -F _kubetend kubetend
"#;

/// Exits if that is what the app was started for.
pub fn handle_completion_request() {
    CompleteEnv::with_factory(Cli::command).var(VARIABLE).complete();
}

pub fn print(shell: &str) -> ExitCode {
    let shells = Shells::builtins();
    let out = &mut io::stdout();
    let Some(completer) = shells.completer(shell) else { return ExitCode::FAILURE };
    let more = if shell == "bash" { WHOLE_WORDS } else { "" };
    let written = completer.write_registration(VARIABLE, "kubetend", "kubetend", "kubetend", out);
    if written.and_then(|()| out.write_all(more.as_bytes())).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The values of a flag on the line that is being completed. The shell has not expanded `~` in them.
fn typed(flag: &str) -> Vec<PathBuf> {
    let words: Vec<_> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let values = words.windows(2).filter_map(|pair| match pair[0].strip_prefix(flag)? {
        "" => Some(pair[1].as_str()),
        rest => rest.strip_prefix('='),
    });
    let expanded = |path: &str| Some(dirs::home_dir()?.join(path.strip_prefix("~/")?));
    values.map(|path| expanded(path).unwrap_or_else(|| path.into())).collect()
}

pub fn contexts() -> Vec<CompletionCandidate> {
    let files = typed("--kubeconfig");
    let folder = typed("--state-dir").pop().or_else(crate::default_state_dir);
    let contexts = folder.map(|folder| crate::options(folder, files).read_contexts().contexts);
    // A shell puts a candidate on its command line as it is.
    let is_a_word = |id: &String| id.chars().all(|c| c.is_alphanumeric() || "-_./:@#+=,%".contains(c));
    contexts.into_iter().flatten().map(|context| context.id).filter(is_a_word).map(CompletionCandidate::new).collect()
}

pub fn kinds() -> Vec<CompletionCandidate> {
    KINDS.split_whitespace().map(CompletionCandidate::new).collect()
}
