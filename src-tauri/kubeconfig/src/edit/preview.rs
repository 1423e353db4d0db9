//! Reads a kubeconfig that is to be imported, and compares its entries with the existing ones.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    path::PathBuf,
};

use kubetend_common::{Error, Result, text::sha256};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{
    Section,
    paths::{file_fields, with_absolute_paths},
    workspace::{ConfigFile, Workspace},
};
use crate::{absolute, describe, document::Document, files};

/// Where to import from.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ImportPreview {
    /// A digest of the previewed content. Pass it to the import, which fails if the content has changed since.
    pub digest: String,
    /// The file that new entries go to.
    pub target: String,
    /// The contexts, then the clusters and users that they name.
    pub entries: Vec<ImportEntry>,
}

/// One entry of an import.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImportEntry {
    /// Which kind of entry it is.
    pub section: Section,
    /// Its name.
    pub name: String,
    /// How it relates to an existing entry of the same name.
    pub clash: Clash,
    /// A cluster's server.
    pub server: Option<String>,
    /// The program that a user entry would run: variables, command, arguments. Secrets are masked.
    pub command: Option<Vec<String>>,
    /// The local files that it would read.
    pub files: Vec<String>,
    /// If a different entry has the same name: a suggested name that neither your files nor the import uses.
    pub free_name: Option<String>,
    /// If a different cluster or user has the same name: your contexts that use the existing entry. Replacing the entry
    /// would change them.
    pub used_by: Vec<String>,
}

/// How an imported entry relates to the existing ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Clash {
    /// Its name is free.
    None,
    /// An equal entry exists.
    Same,
    /// A different entry has the same name, so the import needs a [`Choice`].
    Different,
    /// The import names it without defining it, so your existing entry would be used.
    Borrowed,
}

/// Identifies a context, a cluster or a user.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct EntryId {
    pub section: Section,
    pub name: String,
}

impl EntryId {
    pub fn new(section: Section, name: &str) -> Self {
        Self { section, name: name.to_owned() }
    }
}

impl ImportEntry {
    pub(super) fn id(&self) -> EntryId {
        EntryId::new(self.section, &self.name)
    }
}

/// An entry that an import may add.
pub(super) struct Candidate {
    pub preview: ImportEntry,
    /// The entry with absolute paths, or `None` for [`Clash::Borrowed`].
    pub entry: Option<Json>,
}

pub(super) struct ImportContent {
    /// The contexts, followed by the clusters and users that they refer to.
    pub candidates: Vec<Candidate>,
    /// The SHA-256 of the imported bytes.
    pub digest: String,
}

impl ImportSource {
    /// What importing this source into `files` would do.
    #[doc(hidden)]
    pub fn preview(&self, files: &[PathBuf]) -> Result<ImportPreview> {
        let workspace = Workspace::read(files)?;
        let ImportContent { candidates, digest } = self.read(&workspace)?;
        let target = workspace.file(workspace.default_file()?).path.display().to_string();
        let mut entries: Vec<_> = candidates.into_iter().map(|candidate| candidate.preview).collect();
        add_clash_details(&mut entries, &workspace);
        Ok(ImportPreview { digest, target, entries })
    }

    /// Reads the source, and compares its entries with those in `workspace`.
    pub(super) fn read(&self, workspace: &Workspace) -> Result<ImportContent> {
        let (path, bytes) = match self {
            Self::File(path) => {
                let absolute_path = absolute(path);
                let bytes = files::read(&absolute_path).map_err(|error| Error::io("read", path, &error))?;
                (absolute_path, bytes)
            }
            Self::Text(text) => (PathBuf::from("the pasted text"), text.clone().into_bytes()),
        };
        let digest = sha256(&bytes);
        let source = ConfigFile::parse(&path, Some(bytes))?;
        if source.document.contexts.is_empty() {
            return Err(Error::invalid_config(format!("{} holds no context", path.display())));
        }
        let mut candidates = Vec::new();
        for section in Section::ALL {
            candidates.extend(section_candidates(&source, section, workspace)?);
        }
        propagate_clashes_to_contexts(&mut candidates);
        Ok(ImportContent { candidates, digest })
    }
}

/// The contexts of `source`, or the clusters or users that those contexts refer to.
fn section_candidates(source: &ConfigFile, section: Section, workspace: &Workspace) -> Result<Vec<Candidate>> {
    let defined: HashMap<_, _> = source.entries(section).map(|entry| (entry["name"].as_str(), entry)).collect();
    let mut seen = HashSet::new();
    let mut candidates = Vec::new();
    for context in source.entries(Section::Context) {
        let name = if section == Section::Context { &context["name"] } else { &context["context"][section.key()] };
        let name = name.as_str().unwrap_or_default();
        if name.is_empty() || !seen.insert(name) {
            continue;
        }
        let entry = defined.get(&Some(name)).map(|entry| with_absolute_paths(source, section, entry));
        let (clash, defining_file) = match (&entry, workspace.find(section, name)) {
            (None, None) => continue,
            (None, Some(existing)) => (Clash::Borrowed, workspace.file(existing.file_index)),
            (Some(_), None) => (Clash::None, source),
            (Some(imported), Some(existing)) => {
                let existing = with_absolute_paths(workspace.file(existing.file_index), section, existing.entry);
                let clash = if *imported == existing { Clash::Same } else { Clash::Different };
                (clash, source)
            }
        };
        candidates.push(Candidate { preview: preview_entry(&defining_file.document, section, name, clash)?, entry });
    }
    Ok(candidates)
}

/// A context whose own entry equals the existing one is still a different context if its cluster or user differs.
fn propagate_clashes_to_contexts(candidates: &mut [Candidate]) {
    let previews = candidates.iter().map(|candidate| &candidate.preview);
    let different: HashSet<_> =
        previews.filter(|preview| preview.clash == Clash::Different).map(ImportEntry::id).collect();
    for Candidate { preview, entry } in candidates {
        let is_equal_context = preview.section == Section::Context && preview.clash == Clash::Same;
        if is_equal_context && entry.iter().flat_map(references).any(|reference| different.contains(&reference)) {
            preview.clash = Clash::Different;
        }
    }
}

/// Fills in `free_name` and `used_by` for each entry that clashes with a different one.
fn add_clash_details(entries: &mut [ImportEntry], workspace: &Workspace) {
    fn name_of(entry: &Json) -> &str {
        entry["name"].as_str().unwrap_or_default()
    }
    let mut taken: HashSet<_> = entries.iter().map(ImportEntry::id).collect();
    for section in [Section::Cluster, Section::User] {
        taken.extend(workspace.entries(section).map(|entry| EntryId::new(section, name_of(entry))));
    }
    let mut contexts_using: HashMap<EntryId, Vec<String>> = HashMap::new();
    let mut seen = HashSet::new();
    for context in workspace.entries(Section::Context) {
        let name = name_of(context);
        let is_shadowed = !seen.insert(name);
        if is_shadowed {
            continue;
        }
        taken.insert(EntryId::new(Section::Context, name));
        for reference in references(context) {
            // A name that a context refers to is taken even if no entry has it. Importing an entry under that name
            // would attach the context to it.
            taken.insert(reference.clone());
            contexts_using.entry(reference).or_default().push(name.to_owned());
        }
    }
    for entry in entries.iter_mut().filter(|entry| entry.clash == Clash::Different) {
        let mut numbered_names = (2_u64..).map(|number| format!("{}-{number}", entry.name.trim()));
        entry.free_name = numbered_names.find(|name| taken.insert(EntryId::new(entry.section, name)));
        entry.used_by = contexts_using.remove(&entry.id()).unwrap_or_default();
    }
}

/// The cluster and the user that a context entry refers to.
pub(super) fn references(context: &Json) -> impl Iterator<Item = EntryId> {
    [Section::Cluster, Section::User]
        .into_iter()
        .filter_map(|section| Some(EntryId::new(section, context["context"][section.key()].as_str()?)))
}

/// Describes an entry of `document` for the preview. Fails if the entry still has a relative path.
fn preview_entry(document: &Document, section: Section, name: &str, clash: Clash) -> Result<ImportEntry> {
    let fields = file_fields(document, section, name);
    if let Some(field) = fields.iter().find(|field| !field.path.is_absolute()) {
        let message = format!(
            "the {} of {} \"{name}\" is a relative path; import the file it came from, or make it absolute",
            field.key,
            section.key()
        );
        return Err(Error::invalid_config(message));
    }
    let server = match (section, document.clusters.get(name)) {
        (Section::Cluster, Some(Ok(cluster))) => Some(describe::redacted_server(&cluster.server)),
        _ => None,
    };
    let command = match (section, document.users.get(name)) {
        (Section::User, Some(Ok(user))) => user.exec.as_ref().map(describe::command_line),
        _ => None,
    };
    let files =
        fields.iter().filter(|field| field.key != "command").map(|field| field.path.display().to_string()).collect();
    Ok(ImportEntry {
        section,
        name: name.to_owned(),
        clash,
        server,
        command,
        files,
        free_name: None,
        used_by: Vec::new(),
    })
}
