//! The result of a connection check, which connects to a cluster one step at a time.

use kubetend_common::{Error, ErrorCode};
use serde::Serialize;

/// The result of a connection test that succeeded.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ConnectionTest {
    /// The server's version.
    pub version: String,
    /// How long one request took on the open connection, in milliseconds.
    pub latency: u64,
}

/// The result of a connection check: its steps, up to and including the first that failed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Checkup {
    /// The steps, in the order of their stages.
    pub steps: Vec<Step>,
    /// The server's version and latency, if no step failed.
    pub connected: Option<ConnectionTest>,
    /// The message for the `File` step. It waits here until the context's certificates and keys have been loaded.
    #[serde(skip)]
    file_step_message: String,
}

/// The result of one stage of a connection check.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Step {
    /// The stage that was checked.
    pub stage: Stage,
    /// Whether the stage passed.
    pub outcome: StepOutcome,
    /// What the check found, or what is wrong and how to fix it. It may have several lines.
    pub message: String,
    /// The error's code, if the stage failed.
    pub code: Option<ErrorCode>,
}

/// A stage of connecting to a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Stage {
    /// Reading the context's kubeconfig entries, certificates and keys.
    File,
    /// Opening a tunnel through a proxy.
    Proxy,
    /// Resolving the server's host name.
    Name,
    /// Opening a TCP connection.
    Tcp,
    /// Performing the TLS handshake, and verifying the server's certificate.
    Tls,
    /// Getting a credential, and having the server accept it.
    Login,
    /// Asking the server which user and groups it sees.
    Identity,
    /// Asking the server which resources the user may list.
    Access,
}

/// The outcome of one stage of a connection check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StepOutcome {
    /// The stage succeeded.
    Passed,
    /// The stage does not apply to this context.
    Skipped,
    /// The check continues, but it has found something that the user should know.
    Warning,
    /// The stage failed, and the check ends here.
    Failed,
}

impl Checkup {
    /// Starts a check with no steps. `file_step_message` is reported if the `File` stage passes.
    #[doc(hidden)]
    pub fn of_a_file(file_step_message: String) -> Self {
        Self { steps: Vec::new(), connected: None, file_step_message }
    }

    /// Records that the `File` stage has passed.
    #[doc(hidden)]
    pub fn pass_file_stage(&mut self) {
        let message = std::mem::take(&mut self.file_step_message);
        self.pass(Stage::File, message);
    }

    #[doc(hidden)]
    pub fn pass(&mut self, stage: Stage, message: impl Into<String>) {
        self.push_step(stage, StepOutcome::Passed, message.into(), None);
    }

    #[doc(hidden)]
    pub fn skip(&mut self, stage: Stage, message: impl Into<String>) {
        self.push_step(stage, StepOutcome::Skipped, message.into(), None);
    }

    #[doc(hidden)]
    pub fn warn(&mut self, stage: Stage, message: impl Into<String>) {
        self.push_step(stage, StepOutcome::Warning, message.into(), None);
    }

    /// Records a failure for the stage that follows the last recorded step.
    #[doc(hidden)]
    pub fn fail(&mut self, error: Error) {
        use Stage::*;
        let stages_in_order = [File, Proxy, Name, Tcp, Tls, Login, Identity];
        let stage = stages_in_order.get(self.steps.len()).copied().unwrap_or(Access);
        self.push_step(stage, StepOutcome::Failed, error.message, Some(error.code));
    }

    fn push_step(&mut self, stage: Stage, outcome: StepOutcome, message: String, code: Option<ErrorCode>) {
        self.steps.push(Step { stage, outcome, message, code });
    }
}
