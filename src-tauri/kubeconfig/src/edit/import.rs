//! Imports the contexts of another kubeconfig, with their clusters and users, into kubectl's files.

use std::collections::{HashMap, HashSet};

use kubetend_common::{Error, Result};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{
    Clash, ImportEntry, ImportSource, Section,
    patch::Patch,
    plan::check_new_name,
    preview::{Candidate, EntryId, ImportContent, references},
    workspace::Workspace,
};

/// What to do with one entry whose name is taken.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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

/// How to resolve a name clash.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Resolution {
    /// Keep the existing entry, and do not import the new one.
    Keep,
    /// Replace the existing entry.
    Replace,
    /// Import the entry under this name. Whitespace around the name is trimmed.
    Rename(String),
}

pub struct Import {
    pub source: ImportSource,
    /// The digest of the content that the user previewed.
    pub digest: String,
    pub choices: Vec<Choice>,
}

impl Import {
    /// Adds the import's patches to `workspace`, and returns the number of contexts that it imports.
    pub(super) fn plan(&self, workspace: &mut Workspace) -> Result<usize> {
        let ImportContent { candidates, digest } = self.source.read(workspace)?;
        if digest != self.digest {
            return Err(Error::conflict("the content has changed since its preview; preview it again"));
        }
        let resolutions: HashMap<_, _> = self
            .choices
            .iter()
            .map(|choice| (EntryId::new(choice.section, &choice.name), &choice.resolution))
            .collect();
        self.check_renamed_entries_are_defined(&candidates)?;
        let mut imported_names: HashSet<_> = candidates.iter().map(|candidate| candidate.preview.id()).collect();
        // The clusters and users that the imported contexts use. Contexts come first, so the set is complete in time.
        let mut needed = HashSet::new();
        let mut imported_contexts = 0;
        let mut imported_anything = false;
        for Candidate { preview, entry } in candidates {
            let id = preview.id();
            let ImportEntry { section, name, clash, .. } = preview;
            let is_context = section == Section::Context;
            let Some(mut entry) = entry else { continue };
            if !is_context && !needed.contains(&id) {
                continue;
            }
            let resolution = resolutions.get(&id);
            if is_context && !matches!(resolution, Some(Resolution::Keep)) {
                let used: Vec<_> = references(&entry).collect();
                rename_references(&mut entry, &used, &resolutions);
                needed.extend(used);
            }
            let default_file = workspace.default_file()?;
            let file_index = match (resolution, clash) {
                (Some(Resolution::Keep), _) | (None, Clash::Same) => continue,
                (None, Clash::Different) => {
                    let message =
                        format!("a different {} named \"{name}\" exists; choose what to do with it", section.key());
                    return Err(Error::conflict(message));
                }
                (Some(Resolution::Rename(new_name)), _) => {
                    let new_name = new_name.trim();
                    check_new_name(workspace, section, new_name)?;
                    if !imported_names.insert(EntryId::new(section, new_name)) {
                        let message = format!("two imported {} would be named \"{new_name}\"", section.list());
                        return Err(Error::conflict(message));
                    }
                    entry["name"] = new_name.into();
                    default_file
                }
                // An existing entry is replaced in the file that defines it.
                _ => workspace.find(section, &name).map_or(default_file, |existing| existing.file_index),
            };
            if is_context {
                imported_contexts += 1;
            }
            imported_anything = true;
            workspace.add_patch(file_index, Patch::Put { section, entry });
        }
        if !imported_anything {
            return Err(Error::conflict("there is nothing new to import"));
        }
        Ok(imported_contexts)
    }

    /// Otherwise an imported context would point to a name that nothing has.
    fn check_renamed_entries_are_defined(&self, candidates: &[Candidate]) -> Result<()> {
        let defined = candidates.iter().filter(|candidate| candidate.entry.is_some());
        let defined: HashSet<_> = defined.map(|candidate| candidate.preview.id()).collect();
        for Choice { section, name, resolution } in &self.choices {
            if matches!(resolution, Resolution::Rename(_)) && !defined.contains(&EntryId::new(*section, name)) {
                return Err(Error::invalid(format!("the import defines no {} \"{name}\" to rename", section.key())));
            }
        }
        Ok(())
    }
}

/// Points `context` to the new names of its cluster and user, if the import renames them.
fn rename_references(context: &mut Json, references: &[EntryId], resolutions: &HashMap<EntryId, &Resolution>) {
    for reference in references {
        if let Some(Resolution::Rename(new_name)) = resolutions.get(reference) {
            context["context"][reference.section.key()] = new_name.trim().into();
        }
    }
}
