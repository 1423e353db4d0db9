//! `kubetend doctor`: what the app would find, as text or JSON.

mod connect;

use std::{
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

pub use connect::connect;
use tauri_plugin_kubetend::{ContextList, Error, ErrorCode, Options};

pub fn run(options: &Options, log_file: &Path, json: bool) -> ExitCode {
    let list = options.read_contexts();
    let report = if json { serde_json::to_string_pretty(&list).unwrap_or_default() } else { text(&list, log_file) };
    finish(&report, list.problems.is_empty())
}

fn finish(report: &str, succeeded: bool) -> ExitCode {
    // A reader such as `head` may have gone already.
    let _ = writeln!(io::stdout(), "{report}");
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

pub fn with_context_hint(mut error: Error) -> Error {
    if error.code == ErrorCode::UnknownContext {
        error.message += "; `kubetend doctor` lists them, and their files' problems";
    }
    error
}

/// Text from a file or a server must not reach the terminal as a control sequence.
pub fn printable(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| line.as_ref().replace(char::is_control, "\u{FFFD}")).collect::<Vec<_>>().join("\n")
}

fn text(list: &ContextList, log_file: &Path) -> String {
    let mut lines = vec!["Sources".to_owned()];
    lines.extend(
        list.sources
            .iter()
            .map(|source| format!("  {}{}", source.path, if source.exists { "" } else { " (not found)" })),
    );
    lines.push(format!("Contexts ({})", list.contexts.len()));
    let width = list.contexts.iter().map(|context| context.id.chars().count()).max().unwrap_or(0).min(60);
    for context in &list.contexts {
        let current = if context.id == list.current_context { '*' } else { ' ' };
        let login = format!("{:?}", context.login).to_lowercase();
        let label = if context.label == context.name { String::new() } else { format!("  ({})", context.label) };
        lines.push(format!("{current} {:width$}  {login:11}  {}{label}", context.id, context.server));
    }
    lines.push(if list.problems.is_empty() {
        "No problems".into()
    } else {
        format!("Problems ({})", list.problems.len())
    });
    lines.extend(list.problems.iter().map(|problem| format!("  {}: {}", problem.source, problem.message)));
    lines.extend(["Log".into(), format!("  {}", log_file.display())]);
    printable(lines)
}
