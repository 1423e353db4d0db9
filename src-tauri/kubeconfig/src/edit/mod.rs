//! Edits kubeconfig files without losing anything else in them.
//!
//! An edit takes kubectl's lock, reads the files, and plans a list of [`patch::Patch`]es. A file is replaced only if
//! its patched text parses to exactly the planned content. Every function here blocks.

mod backup;
mod export;
mod import;
mod lock;
mod patch;
mod paths;
mod plan;
mod platform;
mod preview;
mod replace;
mod splice;
mod workspace;

use std::path::PathBuf;

pub use backup::{Backups, EditRecord};
pub use export::export;
pub use import::{Choice, Import, Resolution};
use kubetend_common::Result;
pub use patch::Section;
pub use plan::{Action, orphans};
pub use preview::{Clash, ImportEntry, ImportPreview, ImportSource};

use self::{
    lock::FileLocks,
    patch::Patch,
    replace::FileRewrite,
    workspace::{FoundEntry, Workspace},
};
use super::Oidc;

/// Applies each action to its group of merged files, and saves one backup. Either all actions take effect or none
/// does. `summary` receives the number of contexts that change, and returns the sentence that describes the edit.
pub fn apply(
    actions: &[(Vec<PathBuf>, Action)],
    summary: impl FnOnce(usize) -> String,
    backups: &Backups,
) -> Result<EditRecord> {
    let all_files: Vec<_> = actions.iter().flat_map(|(files, _)| files).cloned().collect();
    let locks = FileLocks::acquire(&all_files)?;
    let mut contexts = 0;
    let mut rewrites = Vec::new();
    for (files, action) in actions {
        let mut workspace = Workspace::read(files)?;
        contexts += action.plan(&mut workspace)?;
        rewrites.extend(workspace.into_rewrites()?);
    }
    let record = backups.save(summary(contexts), &rewrites)?;
    commit(locks, &rewrites).inspect_err(|_| backups.discard(&record.id))?;
    backups.prune();
    Ok(record)
}

/// Restores the files that an edit changed. Fails if one of them has changed again since the edit.
pub fn undo(id: &str, backups: &Backups) -> Result<EditRecord> {
    let backup = backups.load(id)?;
    let locks = FileLocks::acquire(&backup.files())?;
    commit(locks, &backup.undo_rewrites()?)?;
    backups.discard(id);
    Ok(backup.record())
}

/// Writes refreshed OIDC tokens back to the kubeconfig as kubectl does, because an issuer may accept each refresh token
/// only once. `used_refresh_token` is the one that was exchanged for the new tokens.
pub fn store_tokens(oidc: &Oidc, used_refresh_token: &str, id_token: &str, refresh_token: &str) -> Result<()> {
    let files = std::slice::from_ref(&oidc.file);
    let locks = FileLocks::acquire(files)?;
    let mut workspace = Workspace::read(files)?;
    let FoundEntry { file_index, entry } = workspace.require(Section::User, &oidc.user)?;
    let stored = &entry["user"]["auth-provider"]["config"]["refresh-token"];
    if *stored != oidc.refresh_token && stored != used_refresh_token {
        // The user has logged in again in the meantime, so the file holds the tokens of that login.
        return Ok(());
    }
    for (key, value) in [("id-token", id_token), ("refresh-token", refresh_token)] {
        workspace.add_patch(
            file_index,
            Patch::set(Section::User, &oidc.user, &["user", "auth-provider", "config", key], value),
        );
    }
    commit(locks, &workspace.into_rewrites()?)
}

fn commit(locks: FileLocks, rewrites: &[FileRewrite]) -> Result<()> {
    rewrites.iter().try_for_each(|rewrite| locks.check_held(&rewrite.path))?;
    replace::replace_all(rewrites)?;
    locks.release_after_delay();
    Ok(())
}

#[cfg(feature = "test-util")]
mod fuzz;
#[cfg(feature = "test-util")]
pub use fuzz::fuzz;
