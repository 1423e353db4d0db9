//! Finds the user's `helm`, and runs it with a loan of the context.

use std::{io, path::PathBuf, process::Command, sync::Arc};

use kubetend_client::{CapturedOutput, environment::for_plugin, run_captured};
use kubetend_common::{Error, ErrorCode, Result, task::blocking};
use kubetend_connections::registry::Registry;
use tokio_util::task::TaskTracker;

use super::{chart::ChartFiles, storage::History};
use crate::{
    changes::client::ChangeClient,
    loans::{LoanRequest, Loans, WriteJournal},
};

/// A rendered release is printed with all its chart's files.
const MAX_OUTPUT_BYTES: usize = 128 << 20;
const MAX_MESSAGE_CHARS: usize = 2000;
const HOW_TO_INSTALL: &str = "install Helm 3 or 4 from https://helm.sh/docs/intro/install, and put it on your PATH";

pub struct HelmProgram {
    path: PathBuf,
    loans: Arc<Loans>,
    cleanup_tasks: TaskTracker,
}

/// The arguments and the input of one run.
#[derive(Clone, Default)]
pub struct Invocation {
    /// The subcommand, and then its flags.
    pub options: Vec<String>,
    pub operands: Vec<String>,
    /// Is written to a private folder, whose path becomes the last operand.
    pub chart: Option<Arc<ChartFiles>>,
    pub stdin: String,
}

impl HelmProgram {
    pub fn new(path: PathBuf, loans: Arc<Loans>, registry: &Registry) -> Arc<Self> {
        Arc::new(Self { path, loans, cleanup_tasks: registry.cleanup_tasks.clone() })
    }

    /// Returns a version such as `v3.19.0`, and refuses Helm 2.
    pub async fn version(&self) -> Result<String> {
        let mut command = Command::new(&self.path);
        command.args(["version", "--template={{.Version}}"]);
        let version = String::from_utf8_lossy(&self.output(command, "").await?.stdout).trim().to_owned();
        if major_and_minor(&version) < [3, 0] {
            let message = format!("{} is not Helm 3 or later; {HOW_TO_INSTALL}", self.path.display());
            return Err(Error::new(ErrorCode::NoProgram, message));
        }
        Ok(version)
    }

    /// Returns whether this Helm keeps applying server-side a release that was applied that way.
    pub(super) async fn can_apply_server_side(&self) -> Result<bool> {
        Ok(major_and_minor(&self.version().await?) >= [4, 0])
    }

    /// Helm 4.2 is the oldest version that is known to take over an existing object in a rollback.
    pub(super) async fn can_adopt_in_rollback(&self) -> Result<bool> {
        Ok(major_and_minor(&self.version().await?) >= [4, 2])
    }

    /// Returns Helm's stdout. An error has Helm's own message, which may quote the release's values.
    pub(super) async fn run(
        &self,
        client: &ChangeClient,
        history: &History,
        invocation: &Invocation,
        journal: Arc<dyn WriteJournal>,
    ) -> Result<Vec<u8>> {
        let subcommand = invocation.options.first().map_or("", String::as_str);
        let request = LoanRequest {
            namespace: Some(history.namespace.clone()),
            purpose: Some(format!("helm {subcommand} {}", history.name)),
            ..LoanRequest::new(&client.context)
        };
        let handle = self.loans.lend(request, &client.policy, journal)?;
        let mut command = handle.loan.command(vec![self.path.clone().into()])?;
        command.env("HELM_DRIVER", history.driver()).args(&invocation.options).arg("--").args(&invocation.operands);
        if let Some(chart) = invocation.chart.clone() {
            let folder = handle.loan.folder().join("chart");
            command.arg(&folder);
            blocking(move || chart.write_to(&folder)).await?;
        }
        let output = self.output(command, &invocation.stdin).await?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(&output)) }
    }

    async fn output(&self, mut command: Command, stdin: &str) -> Result<CapturedOutput> {
        let environment = for_plugin(&self.path.to_string_lossy()).await;
        // What the loan has set or removed takes precedence over the login shell.
        let decided: Vec<_> = command.get_envs().map(|(name, _)| name.to_owned()).collect();
        command.envs(environment.variables.iter().filter(|(name, _)| !decided.iter().any(|it| it == name.as_str())));
        command.env("PATH", environment.path);
        let output = run_captured(command.into(), stdin.as_bytes(), MAX_OUTPUT_BYTES, &self.cleanup_tasks).await;
        output.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                Error::new(ErrorCode::NoProgram, format!("{} was not found; {HOW_TO_INSTALL}", self.path.display()))
            }
            _ => Error::io("run", &self.path, &error),
        })
    }
}

fn major_and_minor(version: &str) -> [u32; 2] {
    let mut numbers =
        version.trim_start_matches('v').split(['.', '+', '-']).map(|part| part.parse().unwrap_or_default());
    [numbers.next(), numbers.next()].map(Option::unwrap_or_default)
}

fn failure(output: &CapturedOutput) -> Error {
    let stderr = format!("\n{}", output.stderr);
    let Some((_, message)) = stderr.rsplit_once("\nError: ") else {
        return Error::stopped(format!("helm ended unexpectedly ({})", output.status));
    };
    Error::invalid(format!("helm: {}", without_quoted_objects(message.trim())))
}

/// The server's refusal of a patch quotes the whole object, with the values that the chart has generated.
fn without_quoted_objects(message: &str) -> String {
    let quoted = message.find("{\\\"").zip(message.rfind('}')).filter(|(start, end)| start < end);
    match quoted {
        Some((start, end)) => format!("{}…{}", &message[..start], &message[end + 1..]),
        None => message.into(),
    }
}

/// Shortens a message. Call it after the values are hidden, or part of one could remain.
pub fn shorten(message: &str) -> String {
    message.chars().take(MAX_MESSAGE_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_that_the_server_quotes_is_left_out() {
        let message = r#"cannot patch "db": Invalid value: "{\"data\":{\"key\":\"c2VjcmV0\"}}": illegal base64"#;
        assert_eq!(without_quoted_objects(message), r#"cannot patch "db": Invalid value: "…": illegal base64"#);
    }
}
