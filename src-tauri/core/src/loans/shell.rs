//! Builds the command of a local terminal: the user's shell or one of their actions, with a loan in its environment.
//!
//! Many users export `KUBECONFIG` in their shell's start-up files. That would send kubectl past the loan, so the shell
//! is made to set it again afterwards, from [`LOAN_VARIABLE`].

use std::{collections::BTreeMap, path::Path};

use kubetend_client::environment::for_plugin;
use kubetend_common::{Error, Result, disk::write_private};
use portable_pty::CommandBuilder;

use super::Loan;

const LOAN_VARIABLE: &str = "KUBETEND_KUBECONFIG";
/// This works in sh, bash, zsh and fish.
pub const RESTORE_KUBECONFIG: &str = "export KUBECONFIG=\"$KUBETEND_KUBECONFIG\"";
/// An app sets these for its own webview.
const WEBVIEW_VARIABLE_PREFIXES: [&str; 3] = ["GDK_GL", "JSC_", "WEBKIT_"];

const BASH_START: &str =
    "if [ -r ~/.bashrc ]; then . ~/.bashrc; elif [ -r ~/.bash_profile ]; then . ~/.bash_profile; fi";
const POSIX_START: &str = "ENV=$KUBETEND_ENV; unset KUBETEND_ENV; if [ -r \"$ENV\" ]; then . \"$ENV\"; fi";
/// zsh reads its other files from the restored `ZDOTDIR`. `sched` runs a command just before the first prompt.
const ZSH_START: &str = r#"if [[ -n $KUBETEND_ZDOTDIR ]]; then ZDOTDIR=$KUBETEND_ZDOTDIR; else unset ZDOTDIR; fi
unset KUBETEND_ZDOTDIR
if [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then source ${ZDOTDIR:-$HOME}/.zshenv; fi
sched +0"#;

/// `words` are the program and its arguments.
pub async fn program_command(words: &[String], variables: BTreeMap<&str, String>, loan: &Loan) -> CommandBuilder {
    let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
    let login_shell = for_plugin(words.first().map_or("", String::as_str)).await;
    for (name, value) in login_shell.variables {
        command.env(name, value);
    }
    command.env("PATH", login_shell.path);
    for (name, value) in variables {
        command.env(name, value);
    }

    let names = command.iter_full_env_as_str().map(|(name, _)| name.to_owned());
    let is_for_webview = |name: &String| WEBVIEW_VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    for name in names.filter(is_for_webview).collect::<Vec<_>>() {
        command.env_remove(name);
    }
    for (name, value) in loan.environment() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        }
    }
    command.env(LOAN_VARIABLE, &loan.kubeconfig);
    command.env("TERM", "xterm-256color");
    command.env("COLORTERM", "truecolor");
    command
}

pub async fn shell_command(loan: &Loan) -> Result<CommandBuilder> {
    let shell = CommandBuilder::new_default_prog().get_shell();
    let mut command = program_command(std::slice::from_ref(&shell), BTreeMap::new(), loan).await;
    let write_script = |name: &str, text: String| {
        let path = loan.folder().join(name);
        write_private(&path, text.as_bytes()).map_err(|error| Error::io("write", &path, &error))?;
        Ok::<_, Error>(path)
    };
    match Path::new(&shell).file_name().and_then(|name| name.to_str()) {
        Some("bash") => {
            command.arg("--rcfile");
            command.arg(write_script("bashrc", format!("{BASH_START}\n{RESTORE_KUBECONFIG}\n"))?);
        }
        Some("zsh") => {
            write_script(".zshenv", format!("{ZSH_START} '{RESTORE_KUBECONFIG}'\n"))?;
            replace_variable(&mut command, "ZDOTDIR", loan.folder());
        }
        Some("fish") => command.args(["--init-command", RESTORE_KUBECONFIG]),
        Some("sh" | "ash" | "dash" | "ksh" | "mksh") => {
            let script = write_script("shrc", format!("{POSIX_START}\n{RESTORE_KUBECONFIG}\n"))?;
            replace_variable(&mut command, "ENV", &script);
        }
        _ => {}
    }
    Ok(command)
}

/// Keeps the user's own value in `KUBETEND_<name>`, from where the start-up script restores it.
fn replace_variable(command: &mut CommandBuilder, name: &str, value: &Path) {
    let original = command.get_env(name).unwrap_or_default().to_owned();
    command.env(format!("KUBETEND_{name}"), original);
    command.env(name, value);
}
