//! The kubectl or helm command that a preview shows.

use kubetend_kubeconfig::ContextInfo;

use serde::{Deserialize, Serialize};

use super::address::Address;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Tool {
    #[default]
    Kubectl,
    Helm,
}

impl Tool {
    pub fn is_kubectl(&self) -> bool {
        *self == Self::Kubectl
    }
}

/// Returns kubectl's arguments for one object. `verb` may be two words, such as `rollout restart`.
pub fn kubectl_arguments(address: &Address, verb: &str, flags: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut arguments = Vec::new();
    if let Some(namespace) = &address.namespace {
        arguments.push(format!("--namespace={namespace}"));
    }
    arguments.extend(verb.split(' ').map(str::to_owned));
    arguments.push(address.argument());
    arguments.extend(flags);
    arguments
}

/// Returns the command, quoted for a POSIX shell, or `None` if there are no arguments.
pub fn command_line(tool: Tool, context: &ContextInfo, arguments: &[String]) -> Option<String> {
    if arguments.is_empty() {
        return None;
    }
    let quote = |text: &str| shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned();
    let quote_word = |word: &String| match word.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => format!("{}={}", quote(flag), quote(value)),
        _ => quote(word),
    };
    let (program, context_flag) = match tool {
        Tool::Kubectl => ("kubectl", "--context"),
        Tool::Helm => ("helm", "--kube-context"),
    };
    let mut words = vec![program.to_owned()];
    words.extend(context.standalone.then(|| format!("--kubeconfig={}", context.source)));
    words.push(format!("{context_flag}={}", context.name));
    let quoted: Vec<_> = words.iter().chain(arguments).map(quote_word).collect();
    Some(quoted.join(" "))
}
