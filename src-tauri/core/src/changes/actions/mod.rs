//! Turns each variant of [`Change`] into a [`Plan`].

mod apply;
pub mod debug;
mod delete;
mod edit;
mod job;
mod node;
pub mod node_shell;
mod workload;

use kubetend_common::{Error, ErrorCode, Remark, Result, task::blocking};
use kubetend_kinds::resources::{CRON_JOBS, DEPLOYMENTS, JOBS};
use kubetend_kubeconfig::yaml::{Document, documents};

use super::{Change, plan::Plan, planner::Planner};

const MAX_TEXT: usize = 32 << 20;

pub async fn plan(planner: &Planner, change: Change) -> Result<Plan> {
    match change {
        Change::Apply(manifests) => apply::plan(planner, manifests).await,
        Change::Edit(rewrite) => edit::plan(planner, rewrite).await,
        Change::Delete(deletion) => delete::plan(planner, deletion).await,
        Change::Scale { object, replicas } => workload::scale(planner, &object, replicas).await,
        Change::Restart(object) => workload::restart(planner, &object).await,
        Change::Pause(object) => workload::set_paused(planner, &object, &[DEPLOYMENTS], true).await,
        Change::Suspend(object) => workload::set_paused(planner, &object, &[CRON_JOBS, JOBS], true).await,
        Change::Resume(object) => workload::set_paused(planner, &object, &[DEPLOYMENTS, CRON_JOBS, JOBS], false).await,
        Change::Rollback { object, revision } => workload::roll_back(planner, &object, revision).await,
        Change::SetImage { object, images } => workload::set_images(planner, &object, &images).await,
        Change::Cordon(object) => node::cordon(planner, &object, true).await,
        Change::Uncordon(object) => node::cordon(planner, &object, false).await,
        Change::Drain(draining) => node::drain(planner, draining).await,
        Change::Undo { .. } => Err(Error::internal("planning an undo")),
        Change::Run(object) => job::run(planner, &object).await,
    }
}

/// Returns five random letters for the name of a new object, like those of `generateName`.
fn random_suffix() -> String {
    std::iter::repeat_with(fastrand::lowercase).take(5).collect()
}

/// Returns the error for a mistake on one line of the user's text.
fn at_line(line: usize, field: &str, cause: impl Into<String>) -> Error {
    let remark = Remark::new(field, cause).at_line(line);
    Error::invalid(format!("line {line}: {}", remark.message)).with_remarks(vec![remark])
}

async fn parse(text: String) -> Result<Vec<Document>> {
    if text.len() > MAX_TEXT {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("the text is larger than {} MiB", MAX_TEXT >> 20)));
    }
    blocking(move || documents(&text).map_err(|(line, cause)| at_line(line, "", cause))).await
}
