//! Puts an object's names into an action's command, so that none is ever read as shell text.
//!
//! - The script of `sh -c` is left as it is. The shell reads the names from its environment.
//! - In any other word, a variable is replaced by its value.
//! - A value that a shell would interpret, as some RBAC names are, is passed only as a whole argument, also within
//!   a script. It is never passed to a command that evaluates its arguments as shell code.

use std::{collections::BTreeMap, ops::Range};

use kubetend_common::{Error, Result};

use super::quoting::is_in_double_quotes;
use crate::loans::shell::{SHELLS, program_name, script_position};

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
/// These evaluate their arguments as shell code too.
const OTHER_INTERPRETERS: [&str; 13] = [
    "$SHELL",
    "${SHELL}",
    "cmd",
    "eval",
    "osascript",
    "parallel",
    "powershell",
    "pwsh",
    "screen",
    "ssh",
    "su",
    "tmux",
    "watch",
];

pub type Variables = BTreeMap<&'static str, String>;

/// A `$NAME` or `${NAME}` in a text.
pub struct Reference<'a> {
    pub name: &'a str,
    pub range: Range<usize>,
    /// Whether the braces hold more than the name, as in `${NAME:-none}`. The range then ends after the name.
    has_modifier: bool,
}

/// Finds the references to variables of any name.
pub fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    text.match_indices('$').filter_map(|(start, _)| {
        let has_braces = text[start + 1..].starts_with('{');
        let name_start = start + 1 + usize::from(has_braces);
        let name = text[name_start..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        let name_end = name_start + name.len();
        let is_closed = has_braces && text[name_end..].starts_with('}');
        let range = start..name_end + usize::from(is_closed);
        (!name.is_empty()).then_some(Reference { name, range, has_modifier: has_braces && !is_closed })
    })
}

/// Replaces each reference for which `replacement` returns a text.
pub fn replace_references(text: &str, mut replacement: impl FnMut(&Reference<'_>) -> Option<String>) -> String {
    let mut result = String::new();
    let mut copied_until = 0;
    for reference in references(text).filter(|reference| !reference.has_modifier) {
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

/// Returns the words to run. `variables` must also be set in the program's environment.
pub fn expand(command: &[String], variables: &Variables) -> Result<Vec<String>> {
    let script = script_position(command);
    let interpreter = other_interpreter(command, script.is_some());
    let mut words = Vec::new();
    for (position, word) in command.iter().enumerate() {
        let is_script = script == Some(position);
        let word = &if is_script { word.clone() } else { expand_home(word) };
        for Reference { name, range, .. } in references(word) {
            // The path of the kubeconfig is Kubetend's own, and has a space on macOS.
            let Some(value) = variables.get(name).filter(|_| name != "KUBECONFIG") else { continue };
            let is_whole_argument = if is_script { is_quoted_word(word, range) } else { range.len() == word.len() };
            check_value(name, value, is_whole_argument, interpreter)?;
        }
        words.push(if is_script {
            word.clone()
        } else {
            replace_references(word, |reference| variables.get(reference.name).cloned())
        });
    }
    Ok(words)
}

fn expand_home(word: &str) -> String {
    crate::home_path::expand(word).display().to_string()
}

/// Whether that part of a script is alone in double quotes, and those are a word of their own.
fn is_quoted_word(script: &str, range: Range<usize>) -> bool {
    let before = script[..range.start].strip_suffix('"');
    let after = script[range.end..].strip_prefix('"');
    let ends_word = |c: char| c.is_whitespace() || ";|&)".contains(c);
    is_in_double_quotes(script, range.start)
        && before.is_some_and(|text| text.ends_with(char::is_whitespace))
        && after.is_some_and(|text| text.chars().next().is_none_or(ends_word))
}

fn check_value(name: &str, value: &str, is_whole_argument: bool, interpreter: Option<&str>) -> Result<()> {
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@+,".contains(c));
    let why = match interpreter {
        _ if value.starts_with('-') => "a program would take it for an option".into(),
        _ if is_plain => return Ok(()),
        Some(program) => format!("{program} would run it as shell text"),
        None if is_whole_argument => return Ok(()),
        None => format!("it has special characters, so \"${name}\" must be an argument of its own"),
    };
    Err(Error::invalid(format!("the action was not run for \"{value}\": {why}")))
}

/// Finds a program that evaluates shell code, anywhere in the command. The shell of its own script does not count.
fn other_interpreter(command: &[String], has_script: bool) -> Option<&str> {
    let texts = command.iter().skip(usize::from(has_script));
    let words = texts.flat_map(|text| text.split(|c: char| c.is_whitespace() || "|;&()`'\"".contains(c)));
    words.map(program_name).find(|name| SHELLS.contains(name) || OTHER_INTERPRETERS.contains(name))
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
    fn a_word_may_start_with_the_home_folder() {
        let tool = std::env::home_dir().unwrap().join("bin/tool").display().to_string();
        assert_eq!(expanded(&["~/bin/tool", "$NAME"], "~/x").unwrap(), [&tool, "~/x"]);
    }

    #[test]
    fn a_script_is_never_changed() {
        for name in ["web", HOSTILE] {
            let words = expanded(&["/bin/bash", "-o", "pipefail", "-ec", "echo \"$NAME\"", "$NAME"], name).unwrap();
            assert_eq!(words[4..], ["echo \"$NAME\"", name]);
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
            &["sh", "-c", "kubectl delete role $NAME"],
            &["sh", "-c", "echo \"a \"$NAME\" b\""],
            &["sh", "-c", "$SHELL -c \"$NAME\""],
            &["sh", "-c", "$SHELL -c \"get ${NAME:?}\""],
            &["sh", "-c", "awk '$1==\"'\"$NAME\"'\"'"],
        ] {
            assert!(expanded(command, HOSTILE).is_err(), "{command:?}");
        }
        assert!(expanded(&["kubectl", "delete", "role", "$NAME"], "--all").is_err());
    }
}
