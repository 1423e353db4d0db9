//! `kubetend doctor --connect`: how far a connection gets.

use std::process::ExitCode;

use tauri_plugin_kubetend::{Checkup, Error, ErrorCode, Kubetend, Options, Result, Stage, StepOutcome};

use super::{finish, printable, with_context_hint};
use crate::login;

pub fn connect(options: Options, context: &str, json: bool) -> ExitCode {
    let outcome = tauri::async_runtime::block_on(async {
        let kubetend = Kubetend::new(options, tokio::runtime::Handle::current());
        let outcome = tokio::select! {
            outcome = login::with_prompts(&kubetend, context, check(&kubetend, context)) => outcome,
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
            eprintln!("kubetend: {}", printable([with_context_hint(error).message]));
            ExitCode::FAILURE
        }
    }
}

async fn check(kubetend: &Kubetend, context: &str) -> Result<Checkup> {
    let checkup = kubetend.check_connection(context).await?;
    let code = checkup.steps.last().and_then(|step| step.code);
    let may_help = login::can_use_terminal(kubetend, context) && code.is_some_and(login::may_succeed_on_terminal);
    if may_help && login::in_this_terminal(kubetend, context).await? {
        return kubetend.check_connection(context).await;
    }
    Ok(checkup)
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
