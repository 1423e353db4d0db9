//! Turns what the user asked for into patches on the files that kubectl would edit.

use std::{
    collections::{BTreeSet, HashSet},
    path::PathBuf,
};

use super::{Import, Section, patch::Patch, workspace::Workspace};
use crate::model::{Error, Result};

/// An edit, with contexts given by their name in the group of files.
pub enum Action {
    Rename { from: String, to: String },
    Delete { names: Vec<String>, prune: bool },
    SetNamespace { context: String, namespace: String },
    MakeCurrent(String),
    Import(Import),
}

impl Action {
    /// Returns how many contexts it changes.
    pub(super) fn plan(&self, workspace: &mut Workspace) -> Result<usize> {
        match self {
            Self::Rename { from, to } => {
                let (file, _) = workspace.require(Section::Context, from)?;
                check_new_name(workspace, Section::Context, to)?;
                workspace.push(file, Patch::set(Section::Context, from, &["name"], to));
                if workspace.current_context() == Some(from) {
                    workspace.push(workspace.default_file()?, Patch::SetCurrent(to.clone()));
                }
                Ok(1)
            }
            Self::Delete { names, prune } => {
                let mut doomed: Vec<_> = names.iter().map(|name| (Section::Context, name.clone())).collect();
                if *prune {
                    for section in [Section::Cluster, Section::User] {
                        doomed.extend(unused(workspace, section, names).into_iter().map(|name| (section, name)));
                    }
                }
                for (section, name) in doomed {
                    let (file, _) = workspace.require(section, &name)?;
                    workspace.push(file, Patch::Remove { section, name });
                }
                Ok(names.len())
            }
            Self::SetNamespace { context, namespace } => {
                let (file, _) = workspace.require(Section::Context, context)?;
                workspace.push(file, Patch::set(Section::Context, context, &["context", "namespace"], namespace));
                Ok(1)
            }
            Self::MakeCurrent(name) => {
                workspace.require(Section::Context, name)?;
                workspace.push(workspace.default_file()?, Patch::SetCurrent(name.clone()));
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
    match workspace.find(section, name) {
        Some((file, _)) => {
            let message =
                format!("{} already has a {} named \"{name}\"", workspace.file(file).path.display(), section.key());
            Err(Error::conflict(message))
        }
        None => Ok(()),
    }
}

/// The clusters and the users that only these contexts use.
pub fn orphans(files: &[PathBuf], contexts: &[String]) -> Result<[Vec<String>; 2]> {
    let workspace = Workspace::read(files)?;
    Ok([Section::Cluster, Section::User].map(|section| unused(&workspace, section, contexts)))
}

fn unused(workspace: &Workspace, section: Section, contexts: &[String]) -> Vec<String> {
    let mut doomed: HashSet<_> = contexts.iter().map(String::as_str).collect();
    let (mut freed, mut kept) = (BTreeSet::new(), BTreeSet::new());
    for (_, entry) in workspace.entries(Section::Context) {
        // Only the first of a name is deleted. One that it hid still needs its cluster and user.
        let set = if doomed.remove(entry["name"].as_str().unwrap_or_default()) { &mut freed } else { &mut kept };
        set.extend(entry["context"][section.key()].as_str());
    }
    freed
        .difference(&kept)
        .filter(|name| workspace.find(section, name).is_some())
        .map(|name| (*name).to_owned())
        .collect()
}
