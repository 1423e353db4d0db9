//! How far a connection gets, step by step.

use serde::Serialize;

use super::{Error, ErrorCode};

/// The result of a connection test that succeeded.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ConnectionTest {
    /// The server's version.
    pub version: String,
    /// How long one request took on the open connection, in milliseconds.
    pub latency: u64,
}

/// The steps of connecting, up to the first that failed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Checkup {
    /// In the order of their stages.
    pub steps: Vec<Step>,
    /// Set if no step failed.
    pub connected: Option<ConnectionTest>,
    /// What the file says, until its keys have been read.
    #[serde(skip)]
    file: String,
}

/// How one stage went.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Step {
    /// Which one.
    pub stage: Stage,
    /// How it went.
    pub outcome: StepOutcome,
    /// What was found, or what is wrong and what to do. It may have several lines.
    pub message: String,
    /// Set if it failed.
    pub code: Option<ErrorCode>,
}

/// A part of connecting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Stage {
    /// The context's entries, certificates and keys.
    File,
    /// The tunnel through a proxy.
    Proxy,
    /// Looking the server's name up.
    Name,
    /// Opening a socket.
    Tcp,
    /// The handshake, and the server's certificate.
    Tls,
    /// Getting a credential, and having it accepted.
    Login,
    /// Who the server takes the user for.
    Identity,
    /// What the user may list.
    Access,
}

/// How a stage went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StepOutcome {
    /// It worked.
    Passed,
    /// It does not apply.
    Skipped,
    /// It goes on, and the user should know.
    Warning,
    /// It ends here.
    Failed,
}

impl Checkup {
    pub(crate) fn of_a_file(file: String) -> Self {
        Self { steps: Vec::new(), connected: None, file }
    }

    pub(crate) fn confirm_the_file(&mut self) {
        let file = std::mem::take(&mut self.file);
        self.pass(Stage::File, file);
    }

    pub(crate) fn pass(&mut self, stage: Stage, message: impl Into<String>) {
        self.note(stage, StepOutcome::Passed, message.into(), None);
    }

    pub(crate) fn skip(&mut self, stage: Stage, message: impl Into<String>) {
        self.note(stage, StepOutcome::Skipped, message.into(), None);
    }

    pub(crate) fn warn(&mut self, stage: Stage, message: impl Into<String>) {
        self.note(stage, StepOutcome::Warning, message.into(), None);
    }

    /// At the stage after the last that was noted.
    pub(crate) fn fail(&mut self, error: Error) {
        use Stage::*;
        let stage = [File, Proxy, Name, Tcp, Tls, Login, Identity].get(self.steps.len()).copied().unwrap_or(Access);
        self.note(stage, StepOutcome::Failed, error.message, Some(error.code));
    }

    fn note(&mut self, stage: Stage, outcome: StepOutcome, message: String, code: Option<ErrorCode>) {
        self.steps.push(Step { stage, outcome, message, code });
    }
}
