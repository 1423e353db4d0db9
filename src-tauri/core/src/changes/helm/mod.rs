//! Changes to a Helm release, which the user's own `helm` makes through a loan.
//!
//! 1. `storage` reads the release's revisions, and `upgrade` has Helm render the next one.
//! 2. `predict` works out how Helm would patch each object, and has the server dry-run that.
//! 3. `commit` predicts again, and runs Helm only if the result is unchanged.
//! 4. `journal` matches each of Helm's writes with its previewed object, and refuses any other.

mod chart;
mod commit;
mod journal;
mod manifest;
mod plan;
mod predict;
mod program;
mod request;
pub(super) mod storage;
mod upgrade;

use std::sync::Arc;

pub use self::{
    commit::HelmCommit,
    plan::{plan_mark_failed, plan_rollback, plan_uninstall},
    program::HelmProgram,
    request::{HelmRollback, HelmUpgrade, ReleaseRef},
    upgrade::plan_upgrade,
};
use self::{manifest::Hook, predict::ManifestChange, program::Invocation, storage::History, upgrade::Rendering};
use super::secret::Redactor;

/// What the commit of a previewed Helm change does.
pub struct HelmOperation {
    /// The release's revisions at the time of the preview.
    history: History,
    action: HelmAction,
}

enum HelmAction {
    Run(Box<HelmRun>),
    MarkFailed,
}

struct HelmRun {
    program: Arc<HelmProgram>,
    invocation: Invocation,
    change: ManifestChange,
    hooks: Vec<Hook>,
    /// Set for an upgrade, whose chart is rendered again by the commit.
    rendering: Option<Rendering>,
    /// Hides the release's values in Helm's messages.
    redactor: Redactor,
}
