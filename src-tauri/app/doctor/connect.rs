//! `kubetend doctor --connect`: how far a connection gets.

use std::process::ExitCode;

use tauri_plugin_kubetend::{Checkup, Error, ErrorCode, Event, Kubetend, Options, Result, Stage, StepOutcome};
use tokio::sync::broadcast::error::RecvError;

use super::{finish, login, printable};

pub fn connect(options: Options, context: &str, json: bool) -> ExitCode {
    let outcome = tauri::async_runtime::block_on(async {
        let kubetend = Kubetend::new(options, tokio::runtime::Handle::current());
        let outcome = tokio::select! {
            outcome = check(&kubetend, context) => outcome,
            () = show_logins(&kubetend) => Err(Error::new(ErrorCode::Stopped, "it was stopped")),
            Ok(()) = crate::signalled() => Err(Error::new(ErrorCode::Stopped, "it was stopped")),
        };
        kubetend.shutdown().await;
        outcome
    });
    match outcome {
        Ok(checkup) if json => {
            finish(&serde_json::to_string_pretty(&checkup).unwrap_or_default(), checkup.connected.is_some())
        }
        Ok(checkup) => finish(&text(&checkup), checkup.connected.is_some()),
        Err(error) => {
            let hint = if error.code == ErrorCode::UnknownContext {
                "; `kubetend doctor` lists them, and their files' problems"
            } else {
                ""
            };
            eprintln!("kubetend: {}{hint}", printable([error.message]));
            ExitCode::FAILURE
        }
    }
}

async fn check(kubetend: &Kubetend, context: &str) -> Result<Checkup> {
    let checkup = kubetend.check_connection(context).await?;
    let code = checkup.steps.last().and_then(|step| step.code);
    let can_ask = kubetend.list_contexts().contexts.iter().any(|it| it.id == context && it.terminal_login);
    let may_help = can_ask && matches!(code, Some(ErrorCode::TerminalNeeded | ErrorCode::LoginFailed));
    if may_help && login::in_this_terminal(kubetend, context).await? {
        return kubetend.check_connection(context).await;
    }
    Ok(checkup)
}

/// Passes on what a waiting plugin says, such as a device code.
async fn show_logins(kubetend: &Kubetend) {
    let mut events = kubetend.events();
    let mut shown = String::new();
    loop {
        match events.recv().await {
            Ok(Event::LoginsChanged) | Err(RecvError::Lagged(_)) => {}
            Ok(_) => continue,
            Err(RecvError::Closed) => return,
        }
        for output in kubetend.list_logins().into_iter().map(|login| login.prompt.output) {
            let new_output = output.strip_prefix(&shown).unwrap_or(&output).trim();
            if !new_output.is_empty() {
                eprintln!("{}", printable(new_output.lines()));
            }
            shown = output;
        }
    }
}

fn text(checkup: &Checkup) -> String {
    let mut lines = Vec::new();
    for step in &checkup.steps {
        let stage = match step.stage {
            Stage::File => "File",
            Stage::Proxy => "Proxy",
            Stage::Name => "Name",
            Stage::Tcp => "TCP",
            Stage::Tls => "TLS",
            Stage::Login => "Login",
            Stage::Identity => "You are",
            _ => "May list",
        };
        let outcome = match step.outcome {
            StepOutcome::Passed => "ok",
            StepOutcome::Skipped => "skipped",
            StepOutcome::Warning => "note",
            _ => "FAILED",
        };
        let heads = [format!("{stage:9} {outcome}")].into_iter().chain(std::iter::repeat(String::new()));
        lines.extend(heads.zip(step.message.lines()).map(|(head, line)| format!("{head:19}{line}")));
    }
    lines.push(match &checkup.connected {
        Some(test) => format!("Connected: Kubernetes {}, {} ms", test.version, test.latency),
        None if checkup.steps.iter().any(|step| step.code == Some(ErrorCode::TerminalNeeded)) => {
            "Not connected. Run this in a terminal to log in.".into()
        }
        None => "Not connected".into(),
    });
    printable(lines)
}
