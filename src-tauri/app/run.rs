//! `kubetend run`: runs a program with a loan of one context, and ends as that program does.

use std::{
    ffi::{OsStr, OsString},
    io,
    path::Path,
    process::{ExitCode, ExitStatus},
};

use clap::Args;
use clap_complete::ArgValueCandidates;
use tauri_plugin_kubetend::{Error, ErrorCode, Kubetend, Loan, LoanRequest, Options, Result, StopReason};
use tokio::process::Command;

use crate::{
    completions,
    doctor::{printable, with_context_hint},
    login,
    signals::{self, Signals},
};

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

    /// Do not use the running app: log in from this terminal's environment, and go on if the app quits
    #[arg(long)]
    without_app: bool,

    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl RunArgs {
    fn program(&self) -> &Path {
        Path::new(self.command.first().map_or(OsStr::new(""), OsString::as_os_str))
    }

    fn loan_request(&self) -> LoanRequest {
        let mut request = LoanRequest::new(&self.context);
        request.namespace = self.namespace.clone();
        request.read_only = Some(self.read_only);
        // The arguments are left out, since they may hold a secret.
        request.purpose = Some(format!("kubetend run {}", self.program().file_name().unwrap_or_default().display()));
        request
    }
}

pub fn run(state_dir: &Path, options: Options, args: RunArgs) -> ExitCode {
    match tauri::async_runtime::block_on(borrow_and_run(state_dir, options, &args)) {
        Ok(status) => signals::exit_like(status),
        Err(error) => {
            let error = with_context_hint(error);
            eprintln!("kubetend: {}", printable(error.message.lines()));
            ExitCode::from(match error.code {
                ErrorCode::NoProgram => EXIT_NOT_FOUND,
                ErrorCode::NotPermitted => EXIT_CANNOT_RUN,
                _ => EXIT_OWN_FAILURE,
            })
        }
    }
}

/// Uses a loan of the running app if there is one, and else a registry of its own.
#[cfg_attr(not(unix), expect(unused_variables))]
async fn borrow_and_run(state_dir: &Path, options: Options, args: &RunArgs) -> Result<ExitStatus> {
    // From here on, a signal no longer ends this process before it has cleaned up.
    let mut signals = Signals::listen().map_err(|error| cannot_run(args, ErrorCode::Io, &error))?;
    #[cfg(unix)]
    if !args.without_app {
        let request = args.loan_request();
        let app_loan = crate::socket::client::AppLoan::request(state_dir, &options, &request);
        if let Some(mut app_loan) = until_signal(&mut signals, app_loan).await? {
            return run_program(args, &app_loan.loan.clone(), app_loan.ended(), &mut signals).await;
        }
    }
    let kubetend = Kubetend::new(options, tokio::runtime::Handle::current());
    let outcome = login::with_prompts(&kubetend, &args.context, run_with_own_loan(&kubetend, args, &mut signals)).await;
    kubetend.shutdown().await;
    outcome
}

async fn run_with_own_loan(kubetend: &Kubetend, args: &RunArgs, signals: &mut Signals) -> Result<ExitStatus> {
    // A login that asks for a password needs the terminal, which the program will have later. Any other failure is left
    // for the program's own request to report.
    let log_in = async {
        if login::needs_terminal(kubetend, &args.context).await {
            login::in_this_terminal(kubetend, &args.context).await?;
        }
        Ok(())
    };
    until_signal(signals, log_in).await?;
    let handle = kubetend.open_loan(args.loan_request())?;
    let loan_ended = async { describe_end(&args.context, handle.ended().await) };
    run_program(args, &handle.loan, loan_ended, signals).await
}

async fn until_signal<T>(signals: &mut Signals, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        outcome = work => outcome,
        _ = signals.next() => Err(Error::new(ErrorCode::Stopped, "the login was stopped")),
    }
}

/// If the loan ends before the program, this says why, and the program goes on.
async fn run_program(
    args: &RunArgs,
    loan: &Loan,
    loan_ended: impl Future<Output = String>,
    signals: &mut Signals,
) -> Result<ExitStatus> {
    let mut child = Command::from(loan.command(args.command.clone())?).spawn().map_err(|error| {
        let is_missing = error.kind() == io::ErrorKind::NotFound;
        cannot_run(args, if is_missing { ErrorCode::NoProgram } else { ErrorCode::NotPermitted }, &error)
    })?;
    let mut loan_ended = std::pin::pin!(loan_ended);
    let mut is_lent = true;
    loop {
        tokio::select! {
            status = child.wait() => return status.map_err(|error| cannot_run(args, ErrorCode::Io, &error)),
            signal = signals.next() => signal.pass_on(&child),
            why = &mut loan_ended, if is_lent => {
                eprintln!("kubetend: {}", printable([why]));
                is_lent = false;
            }
        }
    }
}

fn cannot_run(args: &RunArgs, code: ErrorCode, error: &io::Error) -> Error {
    Error::new(code, format!("cannot run {}: {error}", args.program().display()))
}

pub fn describe_end(context: &str, reason: StopReason) -> String {
    let cause = match reason {
        StopReason::ContextRemoved => "the context was removed",
        StopReason::ContextChanged => "the context now points to another cluster",
        StopReason::User => "its loan was stopped in the app",
        StopReason::Shutdown => "the app has quit",
        _ => "its loan has ended",
    };
    format!("the program can no longer use {context}, because {cause}")
}
