//! `kubetend run`: runs a program with a loan of one context, and ends as that program does.

use std::{
    ffi::OsString,
    io,
    process::{ExitCode, ExitStatus},
};

use clap::Args;
use clap_complete::ArgValueCandidates;
use tauri_plugin_kubetend::{Error, ErrorCode, Kubetend, Loan, LoanRequest, Options, Result};
use tokio::{process::Command, sync::broadcast::error::RecvError};

use crate::{completions, doctor::printable, login, signals};

/// These are the exit codes of `env`, which are unlikely to be the program's own.
const EXIT_OWN_FAILURE: u8 = 125;
const EXIT_CANNOT_RUN: u8 = 126;
const EXIT_NOT_FOUND: u8 = 127;

#[derive(Args)]
pub struct RunArgs {
    /// The context to lend
    #[arg(long, value_name = "NAME", add = ArgValueCandidates::new(completions::contexts))]
    context: String,

    /// The program's default namespace, in place of the context's
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,

    /// Pass only reads, even if the context is not locked
    #[arg(long)]
    read_only: bool,

    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(options: Options, args: RunArgs) -> ExitCode {
    let status = tauri::async_runtime::block_on(async {
        let kubetend = Kubetend::new(options, tokio::runtime::Handle::current());
        let outcome = tokio::select! {
            outcome = lend_and_run(&kubetend, args) => outcome,
            () = login::show_prompts(&kubetend) => Err(Error::new(ErrorCode::Stopped, "it was stopped")),
        };
        kubetend.shutdown().await;
        outcome
    });
    match status {
        Ok(status) => signals::exit_like(status),
        Err(error) => {
            eprintln!("kubetend: {}", printable(error.message.lines()));
            ExitCode::from(match error.code {
                ErrorCode::NoProgram => EXIT_NOT_FOUND,
                ErrorCode::NotPermitted => EXIT_CANNOT_RUN,
                _ => EXIT_OWN_FAILURE,
            })
        }
    }
}

async fn lend_and_run(kubetend: &Kubetend, args: RunArgs) -> Result<ExitStatus> {
    let program = args.command.first().cloned().unwrap_or_default();
    let failed = |code, error: io::Error| Error::new(code, format!("cannot run {}: {error}", program.display()));
    let io_error = |error| failed(ErrorCode::Io, error);
    let spawn_error = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => failed(ErrorCode::NoProgram, error),
        _ => failed(ErrorCode::NotPermitted, error),
    };
    // From here on, a signal no longer ends this process before it has cleaned up.
    let mut signals = signals::Signals::listen().map_err(io_error)?;
    tokio::select! {
        outcome = log_in_if_interactive(kubetend, &args.context) => outcome?,
        _ = signals.next() => return Err(Error::new(ErrorCode::Stopped, "the login was stopped")),
    }

    let mut request = LoanRequest::new(&args.context);
    request.namespace = args.namespace;
    request.read_only = Some(args.read_only);
    let loan = kubetend.lend_context(request).map_err(crate::doctor::with_context_hint)?;
    let mut child = Command::from(loan.command(args.command)?).spawn().map_err(spawn_error)?;
    let mut report = std::pin::pin!(warn_when_loan_ends(kubetend, &loan, &args.context));
    loop {
        tokio::select! {
            status = child.wait() => return status.map_err(io_error),
            signal = signals.next() => signal.pass_on(&child),
            () = &mut report => {}
        }
    }
}

/// A login that asks for a password needs the terminal, which the program will have later. Any other failure is left
/// for the program's own request to report.
async fn log_in_if_interactive(kubetend: &Kubetend, context: &str) -> Result<()> {
    if !login::can_use_terminal(kubetend, context) {
        return Ok(());
    }
    let outcome = kubetend.list_kinds(context, false).await;
    if outcome.is_err_and(|error| login::may_succeed_on_terminal(error.code)) {
        login::in_this_terminal(kubetend, context).await?;
    }
    Ok(())
}

/// Says when the loan has ended before the program. It never returns.
async fn warn_when_loan_ends(kubetend: &Kubetend, loan: &Loan, context: &str) {
    let mut events = kubetend.events();
    while kubetend.list_connections().iter().any(|connection| connection.id == loan.id) {
        if let Err(RecvError::Closed) = events.recv().await {
            break;
        }
    }
    let context = printable([context]);
    eprintln!("kubetend: {context} was removed or leads to another cluster, so the program can no longer use it");
    std::future::pending().await
}
