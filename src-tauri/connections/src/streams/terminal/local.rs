//! Runs a program of this computer in a terminal, and reports the status of its loan.

use std::{convert::Infallible, sync::Arc};

use futures_util::future::BoxFuture;
use kubetend_common::{Result, Status, StopReason, WatcherState};
use portable_pty::CommandBuilder;
use tokio::sync::watch;

use super::{
    pty::Pty,
    state::{Pipes, TerminalState},
};
use crate::registry::JobGuard;

pub struct LocalProgram {
    /// A future, because finding the program may have to wait for the user's login shell.
    pub command: BoxFuture<'static, Result<CommandBuilder>>,
    pub loan_id: String,
    pub loan_status: watch::Receiver<Status>,
    /// The loan ends with the program.
    pub loan_guard: JobGuard,
}

impl LocalProgram {
    pub(super) async fn run(self, state: Arc<TerminalState>, pipes: Pipes) {
        let _stop_on_drop = StopOnDrop(&state);
        let run_program = async {
            let command = self.command.await?;
            let pty = Pty::spawn(command, *state.size.borrow())?;
            state.job_status.set(Status::new(WatcherState::Live));
            pty.relay(pipes, state.size.subscribe()).await
        };
        let outcome = tokio::select! {
            biased;
            never = report_loan(self.loan_status, &state) => match never {},
            outcome = run_program => outcome,
        };
        drop(self.loan_guard);
        let status = match &outcome {
            Ok(_) => Status::stopped(StopReason::Finished, None),
            Err(error) => Status::stopped(StopReason::Refused, Some(error.clone())),
        };
        state.process_info.lock().outcome = Some(outcome);
        state.job_status.set(status);
    }
}

async fn report_loan(mut status: watch::Receiver<Status>, state: &TerminalState) -> Infallible {
    loop {
        let current = status.borrow_and_update().clone();
        state.process_info.lock().loan = Some(current);
        state.job_status.notify_changed();
        if status.changed().await.is_err() {
            return std::future::pending().await;
        }
    }
}

/// Gives the terminal its last status if a shutdown cancels the run.
struct StopOnDrop<'a>(&'a TerminalState);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.job_status.set(Status::stopped(StopReason::Shutdown, None));
    }
}
