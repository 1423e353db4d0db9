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
const RC_FOOTER: &str = r#"eval "$KUBETEND_RESTORE"; alias exec='exec '"#;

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
pub fn restore_kubeconfig_after_startup(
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

    if cannot_restore(shell, &texts[1..]) {
        let why = "its start-up files could set KUBECONFIG, and so bypass the loan";
        return Err(Error::invalid(format!("`{}` was not run: {why}; use -c, or no options", texts.join(" "))));
    }

    let folder = loan.folder();
    for (name, start) in [("bashrc", BASH_START), (".zshenv", ZSH_START), ("shrc", POSIX_START)] {
        let path = folder.join(name);
        let text = format!("{start}\n{RC_FOOTER}\n");
        write_private(&path, text.as_bytes()).map_err(|error| Error::io("write", &path, &error))?;
    }
    let restore = OsString::from(format!("{export}\n{SHELL_ALIASES}"));
    variables.extend([("KUBETEND_LOAN", folder.into()), ("KUBETEND_RESTORE", restore.clone())]);
    // Our start-up script restores the user's ZDOTDIR or ENV.
    let original = |name| variable(name).unwrap_or_default();
    match shell {
        "bash" => drop(words.splice(1..1, ["--rcfile".into(), folder.join("bashrc").into()])),
        "fish" => drop(words.splice(1..1, ["--init-command".into(), restore])),
        "zsh" => variables.extend([("KUBETEND_ZDOTDIR", original("ZDOTDIR")), ("ZDOTDIR", folder.into())]),
        _ => variables.extend([("KUBETEND_ENV", original("ENV")), ("ENV", folder.join("shrc").into())]),
    }
    Ok(variables)
}

/// Whether a shell with these arguments, and without `-c`, runs none of our commands after the user's files.
fn cannot_restore(shell: &str, arguments: &[String]) -> bool {
    let options: Vec<_> = arguments.iter().take_while(|word| word.starts_with('-')).collect();
    let has_short = |letter| options.iter().any(|option| !option.starts_with("--") && option.contains(letter));
    let is_login = has_short('l') || options.iter().any(|option| *option == "--login");
    let has_script_file = options.len() < arguments.len();
    match shell {
        "fish" => false,
        "zsh" => has_script_file && (is_login || has_short('i')),
        _ => is_login,
    }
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
    fn a_shell_that_would_skip_our_start_up_script_is_recognised() {
        let skips = |line: &&str| {
            let words: Vec<_> = line.split(' ').map(String::from).collect();
            cannot_restore(&words[0], &words[1..])
        };
        assert!(["bash -l", "bash --login job", "sh -el job", "zsh -i job", "zsh -l job"].iter().all(skips));
        assert!(!["bash", "bash -i job", "bash job -l", "zsh -l", "zsh job", "fish -l job"].iter().any(skips));
    }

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
