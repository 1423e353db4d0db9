//! Brings the contexts of another kubeconfig, with their clusters and users, into kubectl's files.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::{
    Clash, ImportEntry, ImportSource, Section,
    patch::Patch,
    plan::check_new_name,
    preview::{Candidate, references},
    workspace::Workspace,
};
use crate::model::{Error, Result};

/// What to do with one entry whose name is taken.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Choice {
    /// The entry's kind.
    pub section: Section,
    /// The entry's name in the import.
    pub name: String,
    /// What to do.
    pub resolution: Resolution,
}

impl Choice {
    /// Makes a choice.
    pub fn new(section: Section, name: impl Into<String>, resolution: Resolution) -> Self {
        Self { section, name: name.into(), resolution }
    }
}

/// The ways out of a name clash.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Resolution {
    /// Keep the existing entry, and leave this one out.
    Keep,
    /// Replace the existing entry.
    Replace,
    /// Import it under this name, less any space around it.
    Rename(String),
}

pub struct Import {
    pub source: ImportSource,
    pub digest: String,
    pub choices: Vec<Choice>,
}

impl Import {
    pub(super) fn plan(&self, workspace: &mut Workspace) -> Result<usize> {
        let (candidates, digest) = self.source.candidates(workspace)?;
        if digest != self.digest {
            return Err(Error::conflict("the content has changed since its preview; preview it again"));
        }
        let choices: HashMap<_, _> =
            self.choices.iter().map(|choice| ((choice.section, choice.name.clone()), &choice.resolution)).collect();
        let mut taken: HashSet<_> = candidates.iter().map(|it| (it.shown.section, it.shown.name.clone())).collect();
        let mut needed = HashSet::new();
        let (mut contexts, mut others) = (0, 0);
        for Candidate { shown: ImportEntry { section, name, clash, .. }, entry } in candidates {
            let key = (section, name.clone());
            let Some(mut entry) = entry.filter(|_| section == Section::Context || needed.contains(&key)) else {
                continue;
            };
            let choice = choices.get(&key);
            if section == Section::Context && !matches!(choice, Some(Resolution::Keep)) {
                for reference in references(&entry.clone()) {
                    if let Some(Resolution::Rename(new)) = choices.get(&reference) {
                        entry["context"][reference.0.key()] = new.trim().into();
                    }
                    needed.insert(reference);
                }
            }
            let mut file = workspace.default_file()?;
            match (choice, clash) {
                (Some(Resolution::Keep), _) | (None, Clash::Same) => continue,
                (None, Clash::Different) => {
                    return Err(Error::conflict(format!(
                        "a different {} named \"{name}\" exists; choose what to do with it",
                        section.key()
                    )));
                }
                (Some(Resolution::Rename(new)), _) => {
                    let new = new.trim();
                    check_new_name(workspace, section, new)?;
                    if !taken.insert((section, new.to_owned())) {
                        return Err(Error::conflict(format!(
                            "two imported {} would be named \"{new}\"",
                            section.list()
                        )));
                    }
                    entry["name"] = new.into();
                }
                _ => file = workspace.find(section, &name).map_or(file, |(file, _)| file),
            }
            if section == Section::Context {
                contexts += 1;
            } else {
                others += 1;
            }
            workspace.push(file, Patch::Put { section, entry });
        }
        if contexts + others == 0 {
            return Err(Error::conflict("there is nothing new to import"));
        }
        Ok(contexts)
    }
}
