//! Edits kubeconfig files without losing anything in them.
//!
//! A plan is made of [`patch::Patch`]es on content read under kubectl's lock. The patched text must
//! parse to exactly what was planned before it replaces anything. Everything here blocks.

mod backup;
mod export;
mod import;
mod lists;
mod lock;
mod patch;
mod paths;
mod plan;
mod preview;
mod replace;
mod system;
mod workspace;

use std::path::PathBuf;

pub use backup::{Backups, EditRecord};
pub use export::export;
pub use import::{Choice, Import, Resolution};
pub use patch::Section;
pub use plan::{Action, orphans};
pub use preview::{Clash, ImportEntry, ImportPreview, ImportSource};

use self::{lock::FileLocks, patch::Patch, replace::FileRewrite, workspace::Workspace};
use super::Oidc;
use crate::model::Result;

/// Does each action to its group of merged files, all or none, and leaves one backup.
/// `summary` is given the number of contexts that change.
pub fn apply(
    actions: &[(Vec<PathBuf>, Action)],
    summary: impl FnOnce(usize) -> String,
    backups: &Backups,
) -> Result<EditRecord> {
    let locks = FileLocks::take(&actions.iter().flat_map(|(files, _)| files).cloned().collect::<Vec<_>>())?;
    let (mut contexts, mut rewrites) = (0, Vec::new());
    for (files, action) in actions {
        let mut workspace = Workspace::read(files)?;
        contexts += action.plan(&mut workspace)?;
        rewrites.extend(workspace.finish()?);
    }
    let record = backups.save(summary(contexts), &rewrites)?;
    commit(locks, &rewrites).inspect_err(|_| backups.discard(&record.id))?;
    backups.prune();
    Ok(record)
}

/// Puts back what an edit changed, unless its files have changed since.
pub fn undo(id: &str, backups: &Backups) -> Result<EditRecord> {
    let saved = backups.load(id)?;
    let locks = FileLocks::take(&saved.files())?;
    commit(locks, &saved.reversal()?)?;
    backups.discard(id);
    Ok(saved.record())
}

/// Writes refreshed tokens back as kubectl does: an issuer may accept each refresh token only once.
/// `spent` is the refresh token that bought them.
pub fn store_tokens(oidc: &Oidc, spent: &str, id_token: &str, refresh_token: &str) -> Result<()> {
    let files = std::slice::from_ref(&oidc.file);
    let locks = FileLocks::take(files)?;
    let mut workspace = Workspace::read(files)?;
    let (file, entry) = workspace.require(Section::User, &oidc.user)?;
    let stored = &entry["user"]["auth-provider"]["config"]["refresh-token"];
    if *stored != oidc.refresh_token && stored != spent {
        // Someone has logged in again meanwhile.
        return Ok(());
    }
    for (key, value) in [("id-token", id_token), ("refresh-token", refresh_token)] {
        workspace.push(file, Patch::set(Section::User, &oidc.user, &["user", "auth-provider", "config", key], value));
    }
    commit(locks, &workspace.finish()?)
}

fn commit(locks: FileLocks, rewrites: &[FileRewrite]) -> Result<()> {
    rewrites.iter().try_for_each(|rewrite| locks.check(&rewrite.path))?;
    replace::all(rewrites)?;
    locks.linger();
    Ok(())
}

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(any(test, fuzzing))]
pub use fuzz::exercise;
