//! Puts an object's names into an action's command, so that none is ever read as shell text.
//!
//! - The script of `sh -c` is left as it is. The shell reads the names from its environment.
//! - In any other word, a variable is replaced by its value.
//! - A value that a shell would interpret, as some RBAC names are, is passed only as a whole argument or as a variable,
//!   and never to a command that hands text to another shell.

use std::{collections::BTreeMap, ops::Range};

use kubetend_common::{Error, Result};

use crate::loans::shell::RESTORE_KUBECONFIG;

pub const VARIABLES: [&str; 10] = [
    "CLUSTER",
    "CONTAINER",
    "CONTEXT",
    "KUBECONFIG",
    "NAME",
    "NAMESPACE",
    "RESOURCE",
    "RESOURCE_GROUP",
    "RESOURCE_NAME",
    "RESOURCE_VERSION",
];
const SHELLS: [&str; 7] = ["ash", "bash", "dash", "fish", "ksh", "sh", "zsh"];
/// These run their arguments as shell text too.
const OTHER_INTERPRETERS: [&str; 11] =
    ["cmd", "eval", "osascript", "parallel", "powershell", "pwsh", "screen", "ssh", "su", "tmux", "watch"];

pub type Variables = BTreeMap<&'static str, String>;

/// A `$NAME` or `${NAME}` in a text.
pub struct Reference<'a> {
    pub name: &'a str,
    pub range: Range<usize>,
}

/// Finds the references to variables of any name.
pub fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    text.match_indices('$').filter_map(|(start, _)| {
        let after = &text[start + 1..];
        let has_braces = after.starts_with('{');
        let from_name = after.strip_prefix('{').unwrap_or(after);
        let name = from_name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        let is_complete = !name.is_empty() && (!has_braces || from_name[name.len()..].starts_with('}'));
        let length = 1 + name.len() + if has_braces { 2 } else { 0 };
        is_complete.then_some(Reference { name, range: start..start + length })
    })
}

/// Replaces each reference for which `replacement` returns a text.
pub fn replace_references(text: &str, mut replacement: impl FnMut(&Reference<'_>) -> Option<String>) -> String {
    let mut result = String::new();
    let mut copied_until = 0;
    for reference in references(text) {
        if let Some(new) = replacement(&reference) {
            result += &text[copied_until..reference.range.start];
            result += &new;
            copied_until = reference.range.end;
        }
    }
    result + &text[copied_until..]
}

pub fn uses(command: &[String], variable: &str) -> bool {
    command.iter().any(|word| references(word).any(|reference| reference.name == variable))
}

pub fn check(command: &[String]) -> Result<(), String> {
    match command.first() {
        Some(program) if references(program).any(|it| VARIABLES.contains(&it.name)) => {
            Err("the program cannot be a variable".into())
        }
        Some(program) if !program.is_empty() => Ok(()),
        _ => Err("a command needs a program".into()),
    }
}

/// Returns the position of the script in a command such as `bash -ec SCRIPT`.
pub fn script_position(command: &[String]) -> Option<usize> {
    let is_script_flag = |word: &String| word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
    command.first().filter(|program| SHELLS.contains(&program_name(program)))?;
    let position = command.iter().position(is_script_flag)? + 1;
    (position < command.len()).then_some(position)
}

/// Returns the words to run. `variables` must also be set in the program's environment.
pub fn expand(command: &[String], variables: &Variables) -> Result<Vec<String>> {
    let script = script_position(command);
    let interpreter = other_interpreter(command, script.is_some());
    let mut words = Vec::new();
    for (position, word) in command.iter().enumerate() {
        let is_script = script == Some(position);
        for Reference { name, range } in references(word) {
            // The path of the kubeconfig is Kubetend's own, and has a space on macOS.
            let Some(value) = variables.get(name).filter(|_| name != "KUBECONFIG") else { continue };
            let is_inside_word = !is_script && range.len() < word.len();
            check_value(name, value, is_inside_word, interpreter)?;
        }
        words.push(if is_script {
            format!("{RESTORE_KUBECONFIG}; {word}")
        } else {
            replace_references(word, |reference| variables.get(reference.name).cloned())
        });
    }
    Ok(words)
}

fn check_value(name: &str, value: &str, is_inside_word: bool, interpreter: Option<&str>) -> Result<()> {
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@+,".contains(c));
    let why = match interpreter {
        _ if value.starts_with('-') => "a program would take it for an option".into(),
        _ if is_plain => return Ok(()),
        Some(program) => format!("{program} would run it as shell text"),
        None if is_inside_word => format!("it has special characters, so ${name} must be an argument of its own"),
        None => return Ok(()),
    };
    Err(Error::invalid(format!("the action was not run for \"{value}\": {why}")))
}

/// Finds a program that runs text, anywhere in the command but for the shell of its own script.
fn other_interpreter(command: &[String], has_script: bool) -> Option<&str> {
    let texts = command.iter().skip(usize::from(has_script));
    let words = texts.flat_map(|text| text.split(|c: char| c.is_whitespace() || "|;&()`'\"".contains(c)));
    words.map(program_name).find(|name| SHELLS.contains(name) || OTHER_INTERPRETERS.contains(name))
}

fn program_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".exe")
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "$(touch x); $NAMESPACE 'y";

    fn expanded(command: &[&str], name: &str) -> Result<Vec<String>> {
        let variables = Variables::from([("NAME", name.into()), ("NAMESPACE", "shop".into())]);
        expand(&command.iter().map(|word| word.to_string()).collect::<Vec<_>>(), &variables)
    }

    #[test]
    fn a_plain_name_goes_anywhere_and_other_variables_stay() {
        let words =
            expanded(&["watch", "pod/${NAME}_1", "-n=$NAMESPACE", "$NAMES", "$HOME", "${NAME", "$"], "system:web");
        assert_eq!(words.unwrap(), ["watch", "pod/system:web_1", "-n=shop", "$NAMES", "$HOME", "${NAME", "$"]);
    }

    #[test]
    fn a_script_is_never_changed() {
        for name in ["web", HOSTILE] {
            let words = expanded(&["/bin/bash", "-o", "pipefail", "-ec", "echo \"$NAME\"", "$NAME"], name).unwrap();
            assert_eq!(words[4..], [format!("{RESTORE_KUBECONFIG}; echo \"$NAME\""), name.into()]);
        }
    }

    #[test]
    fn any_other_name_is_a_whole_argument_or_is_refused() {
        assert_eq!(expanded(&["echo", "$NAME"], HOSTILE).unwrap(), ["echo", HOSTILE]);
        for command in [
            &["python3", "-c", "print('$NAME')"][..],
            &["watch", "echo", "$NAME"],
            &["env", "bash", "-c", "$NAME"],
            &["kubectl", "exec", "p", "--", "sh", "-c", "$NAME"],
            &["sh", "-c", "true;eval echo \"$NAME\""],
            &["cmd.exe", "/c", "$NAME"],
        ] {
            assert!(expanded(command, HOSTILE).is_err(), "{command:?}");
        }
        assert!(expanded(&["kubectl", "delete", "role", "$NAME"], "--all").is_err());
    }
}
