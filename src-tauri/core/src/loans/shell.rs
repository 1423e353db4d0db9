//! Keeps a shell on its loan.
//!
//! Many users export `KUBECONFIG` in their shell's start-up files. kubectl would then bypass the loan, so the shell
//! is made to set it again afterwards.

use std::ffi::OsString;

use kubetend_common::{Error, Result, disk::write_private};

use super::{HELM_OVERRIDES, Loan};

pub const SHELLS: [&str; 8] = ["ash", "bash", "dash", "fish", "ksh", "mksh", "sh", "zsh"];

/// These make a shell that is started at the prompt set `KUBECONFIG` again too. The syntax suits sh, bash, zsh and fish.
const SHELL_ALIASES: &str = r#"alias bash='bash --rcfile "$KUBETEND_LOAN/bashrc"'
alias zsh='env KUBETEND_ZDOTDIR="$ZDOTDIR" ZDOTDIR="$KUBETEND_LOAN" zsh'
alias fish='fish --init-command "$KUBETEND_RESTORE"'"#;
/// After an alias that ends in a space, the next word may be an alias too, as in `exec zsh`.
const RESTORE: &str = r#"eval "$KUBETEND_RESTORE"; alias exec='exec '"#;

const BASH_START: &str =
    "if [ -r ~/.bashrc ]; then . ~/.bashrc; elif [ -r ~/.bash_profile ]; then . ~/.bash_profile; fi";
const POSIX_START: &str = "ENV=$KUBETEND_ENV; unset KUBETEND_ENV; if [ -r \"$ENV\" ]; then . \"$ENV\"; fi";
/// zsh reads its other files from the restored `ZDOTDIR`. `sched` runs a command just before the first prompt.
const ZSH_START: &str = r#"if [[ -n $KUBETEND_ZDOTDIR ]]; then ZDOTDIR=$KUBETEND_ZDOTDIR; else unset ZDOTDIR; fi
unset KUBETEND_ZDOTDIR
if [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then source ${ZDOTDIR:-$HOME}/.zshenv; fi
sched +0 'eval "$KUBETEND_RESTORE"'"#;

/// If `words` start a shell, changes them so that it keeps the loan, and returns the variables that it needs for that.
///
/// `variable` gives the value that a variable would otherwise have in the shell's environment.
pub fn keep_loan(
    loan: &Loan,
    words: &mut Vec<OsString>,
    variable: impl Fn(&str) -> Option<OsString>,
) -> Result<Vec<(&'static str, OsString)>> {
    let texts: Vec<_> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let Some(shell) = texts.first().map(|path| program_name(path)).filter(|name| SHELLS.contains(name)) else {
        return Ok(Vec::new());
    };
    let emptied: String = HELM_OVERRIDES.map(|name| format!(" {name}=")).concat();
    let export = format!("export KUBECONFIG=\"$KUBETEND_KUBECONFIG\"{emptied}");
    let mut variables = vec![("KUBETEND_KUBECONFIG", loan.kubeconfig.clone().into())];
    if let Some(position) = script_position(&texts) {
        let script = std::mem::replace(&mut words[position], format!("{export}; ").into());
        words[position].push(script);
        return Ok(variables);
    }

    let folder = loan.folder();
    for (name, start) in [("bashrc", BASH_START), (".zshenv", ZSH_START), ("shrc", POSIX_START)] {
        let path = folder.join(name);
        let text = format!("{start}\n{RESTORE}\n");
        write_private(&path, text.as_bytes()).map_err(|error| Error::io("write", &path, &error))?;
    }
    let restore = OsString::from(format!("{export}\n{SHELL_ALIASES}"));
    variables.extend([("KUBETEND_LOAN", folder.into()), ("KUBETEND_RESTORE", restore.clone())]);
    // A start-up script gives a replaced variable its own value again.
    let own_value = |name| variable(name).unwrap_or_default();
    match shell {
        "bash" => drop(words.splice(1..1, ["--rcfile".into(), folder.join("bashrc").into()])),
        "fish" => drop(words.splice(1..1, ["--init-command".into(), restore])),
        "zsh" => variables.extend([("KUBETEND_ZDOTDIR", own_value("ZDOTDIR")), ("ZDOTDIR", folder.into())]),
        _ => variables.extend([("KUBETEND_ENV", own_value("ENV")), ("ENV", folder.join("shrc").into())]),
    }
    Ok(variables)
}

/// Returns the position of the script in a command such as `bash -ec SCRIPT`. It is the first word after the options.
pub fn script_position(command: &[String]) -> Option<usize> {
    command.first().filter(|program| SHELLS.contains(&program_name(program)))?;
    let mut has_script_flag = false;
    let mut words = command.iter().enumerate().skip(1);
    while let Some((position, word)) = words.next() {
        if !word.starts_with(['-', '+']) {
            return has_script_flag.then_some(position);
        }
        let is_short = !word.starts_with("--");
        has_script_flag |= word == "--command" || (is_short && word.contains('c'));
        let takes_value = (is_short && word.ends_with(['o', 'O'])) || word == "--rcfile" || word == "--init-file";
        if takes_value {
            words.next();
        }
    }
    None
}

pub fn program_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".exe")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_script_is_the_first_word_after_the_shells_options() {
        for (line, position) in [
            ("bash -ci x", Some(2)),
            ("sh -c -e x", Some(3)),
            ("bash -eo pipefail -c x y", Some(4)),
            ("bash tail.sh -c x", None),
            ("kubectl -c x", None),
            ("sh -c", None),
        ] {
            assert_eq!(script_position(&line.split(' ').map(String::from).collect::<Vec<_>>()), position, "{line}");
        }
    }
}
