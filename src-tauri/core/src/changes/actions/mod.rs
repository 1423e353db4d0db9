//! Turns each variant of [`Change`] into a [`Plan`].

mod apply;
pub mod debug;
mod delete;
mod edit;
mod gitops;
mod job;
mod keys;
mod node;
pub mod node_shell;
pub mod promote;
mod rule_action;
mod workload;

use kubetend_common::{Error, ErrorCode, Remark, Result, task::blocking};
use kubetend_kinds::{
    gitops::is_gitops,
    resources::{CRON_JOBS, DEPLOYMENTS, JOBS},
};
use kubetend_kubeconfig::yaml::{Document, documents};

pub use self::{
    apply::awaits_other_step,
    gitops::add_controller_consequences,
    keys::{KeyChanges, KeyValue},
    promote::Promotion,
};
use super::{Change, ObjectRef, helm, plan::Plan, planner::Planner};

pub const MAX_TEXT: usize = 32 << 20;

pub async fn plan(planner: &Planner, change: Change) -> Result<Plan> {
    let mut plan = plan_steps(planner, change).await?;
    add_controller_consequences(planner, &mut plan).await;
    Ok(plan)
}

async fn plan_steps(planner: &Planner, change: Change) -> Result<Plan> {
    match change {
        Change::Suspend(ref object) if is_gitops_object(planner, object).await? => {
            gitops::suspend(planner, object).await
        }
        Change::Resume(ref object) if is_gitops_object(planner, object).await? => gitops::resume(planner, object).await,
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
        Change::SetRequests { object, requests } => workload::set_requests(planner, &object, &requests).await,
        Change::SetKeys(changes) => keys::plan(planner, changes).await,
        Change::Cordon(object) => node::cordon(planner, &object, true).await,
        Change::Uncordon(object) => node::cordon(planner, &object, false).await,
        Change::Drain(draining) => node::drain(planner, draining).await,
        Change::Undo { .. } | Change::Promote(_) => Err(Error::internal("planning a change across contexts")),
        Change::Run(object) => job::run(planner, &object).await,
        Change::Sync { object, prune } => gitops::sync(planner, &object, prune == Some(true)).await,
        Change::Refresh(object) => gitops::refresh(planner, &object).await,
        Change::PauseOwners(object) => gitops::pause_owners(planner, &object).await,
        Change::RuleAction { object, action_name } => rule_action::plan(planner, &object, &action_name).await,
        Change::HelmRollback(rollback) => helm::plan_rollback(planner, rollback).await,
        Change::HelmUpgrade(upgrade) => helm::plan_upgrade(planner, upgrade).await,
        Change::HelmUninstall(release) => helm::plan_uninstall(planner, &release).await,
        Change::HelmMarkFailed(release) => helm::plan_mark_failed(planner, &release).await,
    }
}

async fn is_gitops_object(planner: &Planner, object: &ObjectRef) -> Result<bool> {
    Ok(is_gitops(&planner.locate(object).await?.kind.resource))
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

pub async fn parse(text: String) -> Result<Vec<Document>> {
    if text.len() > MAX_TEXT {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("the text is larger than {} MiB", MAX_TEXT >> 20)));
    }
    blocking(move || documents(&text).map_err(|(line, cause)| at_line(line, "", cause))).await
}
