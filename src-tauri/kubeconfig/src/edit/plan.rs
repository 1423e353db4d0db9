//! Turns an edit that the user asked for into patches on the files that kubectl would edit.

use std::{
    collections::{BTreeSet, HashSet},
    path::PathBuf,
};

use kubetend_common::{Error, Result};

use super::{Import, Section, patch::Patch, workspace::Workspace};

/// An edit of one group of merged files. It refers to contexts by their name in that group, not by their id.
pub enum Action {
    Rename { from: String, to: String },
    Delete { names: Vec<String>, prune: bool },
    SetNamespace { context: String, namespace: String },
    MakeCurrent(String),
    Import(Import),
}

impl Action {
    /// Adds the action's patches to `workspace`, and returns the number of contexts that it changes.
    pub(super) fn plan(&self, workspace: &mut Workspace) -> Result<usize> {
        match self {
            Self::Rename { from, to } => {
                let file = workspace.require(Section::Context, from)?.file_index;
                check_new_name(workspace, Section::Context, to)?;
                workspace.add_patch(file, Patch::set(Section::Context, from, &["name"], to));
                if workspace.current_context() == Some(from) {
                    workspace.add_patch(workspace.default_file()?, Patch::SetCurrentContext(to.clone()));
                }
                Ok(1)
            }
            Self::Delete { names, prune } => {
                let mut to_delete: Vec<_> = names.iter().map(|name| (Section::Context, name.clone())).collect();
                if *prune {
                    for section in [Section::Cluster, Section::User] {
                        to_delete
                            .extend(used_only_by(workspace, section, names).into_iter().map(|name| (section, name)));
                    }
                }
                for (section, name) in to_delete {
                    let file = workspace.require(section, &name)?.file_index;
                    workspace.add_patch(file, Patch::Remove { section, name });
                }
                Ok(names.len())
            }
            Self::SetNamespace { context, namespace } => {
                let file = workspace.require(Section::Context, context)?.file_index;
                workspace.add_patch(file, Patch::set(Section::Context, context, &["context", "namespace"], namespace));
                Ok(1)
            }
            Self::MakeCurrent(name) => {
                workspace.require(Section::Context, name)?;
                workspace.add_patch(workspace.default_file()?, Patch::SetCurrentContext(name.clone()));
                Ok(1)
            }
            Self::Import(import) => import.plan(workspace),
        }
    }
}

pub(super) fn check_new_name(workspace: &Workspace, section: Section, name: &str) -> Result<()> {
    if name.trim().is_empty() || name.chars().any(char::is_control) {
        return Err(Error::invalid("a name must not be empty or hold control characters"));
    }
    let Some(existing) = workspace.find(section, name) else { return Ok(()) };
    let path = &workspace.file(existing.file_index).path;
    Err(Error::conflict(format!("{} already has a {} named \"{name}\"", path.display(), section.key())))
}

/// The names of the clusters, and then of the users, that only `contexts` use.
pub fn orphans(files: &[PathBuf], contexts: &[String]) -> Result<[Vec<String>; 2]> {
    let workspace = Workspace::read(files)?;
    Ok([Section::Cluster, Section::User].map(|section| used_only_by(&workspace, section, contexts)))
}

/// The existing entries of `section` that `contexts` use and that no other context uses.
fn used_only_by(workspace: &Workspace, section: Section, contexts: &[String]) -> Vec<String> {
    let mut to_delete: HashSet<_> = contexts.iter().map(String::as_str).collect();
    let mut used_by_deleted = BTreeSet::new();
    let mut used_by_kept = BTreeSet::new();
    for context in workspace.entries(Section::Context) {
        // Only the first context with a name is deleted. A context that it shadowed still needs its cluster and user.
        let is_deleted = to_delete.remove(context["name"].as_str().unwrap_or_default());
        let used = if is_deleted { &mut used_by_deleted } else { &mut used_by_kept };
        used.extend(context["context"][section.key()].as_str());
    }
    used_by_deleted
        .difference(&used_by_kept)
        .filter(|name| workspace.find(section, name).is_some())
        .map(|name| (*name).to_owned())
        .collect()
}
