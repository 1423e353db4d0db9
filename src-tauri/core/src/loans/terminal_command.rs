//! Builds the command of a local terminal: the user's shell or one of their actions, with a loan in its environment.

use std::collections::BTreeMap;

use kubetend_client::environment::for_plugin;
use kubetend_common::Result;
use portable_pty::CommandBuilder;

use super::{Loan, shell};

/// An app sets these for its own webview.
const WEBVIEW_VARIABLE_PREFIXES: [&str; 3] = ["GDK_GL", "JSC_", "WEBKIT_"];

/// `words` are the program and its arguments.
pub async fn for_program(words: &[String], variables: BTreeMap<&str, String>, loan: &Loan) -> Result<CommandBuilder> {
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
    let mut words = command.get_argv().clone();
    for (name, value) in
        shell::restore_kubeconfig_after_startup(loan, &mut words, |name| command.get_env(name).map(Into::into))?
    {
        command.env(name, value);
    }
    *command.get_argv_mut() = words;
    command.env("TERM", "xterm-256color");
    command.env("COLORTERM", "truecolor");
    Ok(command)
}

pub async fn for_shell(loan: &Loan) -> Result<CommandBuilder> {
    for_program(&[CommandBuilder::new_default_prog().get_shell()], BTreeMap::new(), loan).await
}
