//! The kubectl command that a preview shows.

use kubetend_kubeconfig::ContextInfo;

use super::address::Address;

/// `verb` is kubectl's, and may be two words.
pub fn kubectl_arguments(address: &Address, verb: &str, flags: impl IntoIterator<Item = String>) -> Vec<String> {
    let namespace = address.namespace.iter().map(|namespace| format!("--namespace={namespace}"));
    namespace.chain(verb.split(' ').map(str::to_owned)).chain([address.argument()]).chain(flags).collect()
}

/// The command for a POSIX shell. `None` without arguments.
pub fn kubectl_command(context: &ContextInfo, arguments: &[String]) -> Option<String> {
    let quote = |text: &str| shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned();
    let quote_word = |word: &String| match word.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => format!("{}={}", quote(flag), quote(value)),
        _ => quote(word),
    };
    let mut words = vec!["kubectl".to_owned()];
    words.extend(context.standalone.then(|| format!("--kubeconfig={}", context.source)));
    words.push(format!("--context={}", context.name));
    (!arguments.is_empty()).then(|| words.iter().chain(arguments).map(quote_word).collect::<Vec<_>>().join(" "))
}
