//! Reads a kubeconfig that is to be imported, and compares its entries with the existing ones.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{
    Section,
    paths::{file_fields, portable},
    workspace::{File, Workspace},
};
use crate::{
    kubeconfig::{absolute, describe, document::Document, files},
    model::{Error, Result},
    util::sha256,
};

/// Where to import from.
#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ImportSource {
    /// A kubeconfig file.
    File(PathBuf),
    /// A kubeconfig's text.
    Text(String),
}

impl fmt::Debug for ImportSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => f.debug_tuple("File").field(path).finish(),
            Self::Text(_) => f.write_str("Text(..)"),
        }
    }
}

/// What an import would do.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ImportPreview {
    /// Give this to the import, which refuses content other than what was previewed.
    pub digest: String,
    /// The file that new entries go to.
    pub target: String,
    /// The contexts, then the clusters and users that they name.
    pub entries: Vec<ImportEntry>,
}

/// One entry of an import.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImportEntry {
    /// Which kind of entry it is.
    pub section: Section,
    /// Its name.
    pub name: String,
    /// How it relates to what is there already.
    pub clash: Clash,
    /// A cluster's server.
    pub server: Option<String>,
    /// The program that a user entry would run: variables, command, arguments. Secrets are masked.
    pub command: Option<Vec<String>>,
    /// The local files that it would read.
    pub files: Vec<String>,
    /// If another entry has its name: a name that neither your files nor the import has.
    pub free_name: Option<String>,
    /// If another cluster or user has its name: your contexts that use that one, and would change if it were replaced.
    pub used_by: Vec<String>,
}

/// How an imported entry relates to the existing ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Clash {
    /// Its name is free.
    None,
    /// An equal entry exists.
    Same,
    /// Another entry has its name, so it needs a [`Choice`](crate::Choice).
    Different,
    /// The import names it without defining it, so your existing entry would be used.
    Borrowed,
}

pub(super) struct Candidate {
    pub shown: ImportEntry,
    /// `None` if it is borrowed.
    pub entry: Option<Json>,
}

impl ImportSource {
    /// What importing this into `files` would do.
    pub(crate) fn preview(&self, files: &[PathBuf]) -> Result<ImportPreview> {
        let workspace = Workspace::read(files)?;
        let (candidates, digest) = self.candidates(&workspace)?;
        let target = workspace.file(workspace.default_file()?).path.display().to_string();
        let mut entries: Vec<_> = candidates.into_iter().map(|candidate| candidate.shown).collect();
        explain_clashes(&mut entries, &workspace);
        Ok(ImportPreview { digest, target, entries })
    }

    pub(super) fn candidates(&self, workspace: &Workspace) -> Result<(Vec<Candidate>, String)> {
        let (path, bytes) = match self {
            Self::File(path) => {
                (absolute(path), files::read(&absolute(path)).map_err(|error| Error::io("read", path, &error))?)
            }
            Self::Text(text) => (PathBuf::from("the pasted text"), text.clone().into_bytes()),
        };
        let digest = sha256(&bytes);
        let source = File::parse(&path, Some(bytes))?;
        if source.document.contexts.is_empty() {
            return Err(Error::config(format!("{} holds no context", path.display())));
        }
        let mut candidates = Vec::new();
        for section in Section::ALL {
            let defined: HashMap<_, _> = source.entries(section).map(|entry| (entry["name"].as_str(), entry)).collect();
            let mut seen = HashSet::new();
            for context in source.entries(Section::Context) {
                let name =
                    if section == Section::Context { &context["name"] } else { &context["context"][section.key()] };
                let Some(name) = name.as_str().filter(|name| !name.is_empty() && seen.insert(*name)) else { continue };
                let entry = defined.get(&Some(name)).map(|entry| portable(&source, section, entry));
                let existing = workspace.find(section, name).map(|(index, entry)| (workspace.file(index), entry));
                let (clash, file) = match (&entry, existing) {
                    (None, None) => continue,
                    (None, Some((file, _))) => (Clash::Borrowed, file),
                    (Some(_), None) => (Clash::None, &source),
                    (Some(new), Some((file, old))) if *new == portable(file, section, old) => (Clash::Same, &source),
                    (Some(_), Some(_)) => (Clash::Different, &source),
                };
                candidates.push(Candidate { shown: show(&file.document, section, name, clash)?, entry });
            }
        }
        // A context that reads the same is another context if its cluster or user differs.
        let differing = candidates.iter().filter(|other| other.shown.clash == Clash::Different);
        let differing: HashSet<_> = differing.map(|other| (other.shown.section, other.shown.name.clone())).collect();
        for Candidate { shown, entry } in
            candidates.iter_mut().filter(|it| it.shown.section == Section::Context && it.shown.clash == Clash::Same)
        {
            if entry.iter().flat_map(references).any(|reference| differing.contains(&reference)) {
                shown.clash = Clash::Different;
            }
        }
        Ok((candidates, digest))
    }
}

fn explain_clashes(entries: &mut [ImportEntry], workspace: &Workspace) {
    let name_of = |entry: &Json| entry["name"].as_str().unwrap_or_default().to_owned();
    let mut taken: HashSet<_> = entries.iter().map(|entry| (entry.section, entry.name.clone())).collect();
    for section in [Section::Cluster, Section::User] {
        taken.extend(workspace.entries(section).map(|(_, entry)| (section, name_of(entry))));
    }
    let (mut users, mut seen) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
    for (_, context) in workspace.entries(Section::Context).filter(|(_, context)| seen.insert(name_of(context))) {
        taken.insert((Section::Context, name_of(context)));
        for reference in references(context) {
            // A name that a context dangles from is not free: taking it would attach that context to the import.
            taken.insert(reference.clone());
            users.entry(reference).or_default().push(name_of(context));
        }
    }
    for entry in entries.iter_mut().filter(|entry| entry.clash == Clash::Different) {
        let mut names = (2_u64..).map(|number| format!("{}-{number}", entry.name.trim()));
        entry.free_name = names.find(|name| taken.insert((entry.section, name.clone())));
        entry.used_by = users.remove(&(entry.section, entry.name.clone())).unwrap_or_default();
    }
}

pub(super) fn references(context: &Json) -> impl Iterator<Item = (Section, String)> {
    [Section::Cluster, Section::User]
        .into_iter()
        .filter_map(|section| Some((section, context["context"][section.key()].as_str()?.to_owned())))
}

fn show(document: &Document, section: Section, name: &str, clash: Clash) -> Result<ImportEntry> {
    let fields = file_fields(document, section, name);
    if let Some(field) = fields.iter().find(|field| !Path::is_absolute(&field.path)) {
        let message = format!(
            "the {} of {} \"{name}\" is a relative path; import the file it came from, or make it absolute",
            field.key,
            section.key()
        );
        return Err(Error::config(message));
    }
    let cluster =
        document.clusters.get(name).and_then(|entry| entry.as_ref().ok()).filter(|_| section == Section::Cluster);
    let user = document.users.get(name).and_then(|entry| entry.as_ref().ok()).filter(|_| section == Section::User);
    Ok(ImportEntry {
        section,
        name: name.to_owned(),
        clash,
        server: cluster.map(|cluster| describe::server(&cluster.server)),
        command: user.and_then(|user| user.exec.as_ref()).map(describe::command_line),
        files: fields
            .iter()
            .filter(|field| field.key != "command")
            .map(|field| field.path.display().to_string())
            .collect(),
        free_name: None,
        used_by: Vec::new(),
    })
}
