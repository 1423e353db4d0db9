//! Brings the contexts of another kubeconfig, with their clusters and users, into kubectl's files.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{
    Section,
    patch::Patch,
    plan::check_new_name,
    workspace::{File, Workspace},
};
use crate::{
    Error, ErrorCode, Result,
    kubeconfig::{absolute, describe, document::Document, files},
    util::{count, sha256},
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
    /// Another entry has its name, so it needs a [`Choice`].
    Different,
    /// The import names it without defining it, so your existing entry would be used.
    Borrowed,
}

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
    /// Import it under this name.
    Rename(String),
}

pub struct Import {
    pub source: ImportSource,
    pub digest: String,
    pub choices: Vec<Choice>,
}

/// A field that names a local file.
pub(super) struct FileField {
    /// A JSON pointer to the map that holds it.
    pub owner: &'static str,
    pub key: &'static str,
    pub path: PathBuf,
}

pub(super) fn file_fields(document: &Document, section: Section, name: &str) -> Vec<FileField> {
    let fields = match (section, document.clusters.get(name), document.users.get(name)) {
        (Section::Cluster, Some(Ok(cluster)), _) => {
            vec![("/cluster", "certificate-authority", cluster.ca.file.clone())]
        }
        (Section::User, _, Some(Ok(user))) => {
            let command = user
                .exec
                .as_ref()
                .map(|exec| &exec.command)
                .filter(|command| command.contains(std::path::is_separator));
            let issuer_ca =
                user.provider.as_ref().and_then(|provider| provider.config.get("idp-certificate-authority"));
            vec![
                ("/user", "client-certificate", user.certificate.file.clone()),
                ("/user", "client-key", user.key.file.clone()),
                ("/user", "tokenFile", user.token_file.clone()),
                ("/user/exec", "command", command.map(PathBuf::from)),
                (
                    "/user/auth-provider/config",
                    "idp-certificate-authority",
                    issuer_ca.filter(|path| !path.is_empty()).map(PathBuf::from),
                ),
            ]
        }
        _ => Vec::new(),
    };
    fields.into_iter().filter_map(|(owner, key, path)| Some(FileField { owner, key, path: path? })).collect()
}

/// An entry with its paths absolute, so that it means the same in any file.
fn portable(file: &File, section: Section, entry: &Json) -> Json {
    let mut entry = entry.clone();
    let name = entry["name"].as_str().unwrap_or_default().to_owned();
    for field in file_fields(&file.document, section, &name) {
        if let Some(owner) = entry.pointer_mut(field.owner).and_then(Json::as_object_mut) {
            owner.insert(field.key.into(), field.path.to_string_lossy().into());
        }
    }
    entry
}

struct Candidate {
    shown: ImportEntry,
    /// `None` if it is borrowed.
    entry: Option<Json>,
}

impl ImportSource {
    /// What importing this into `files` would do.
    pub(crate) fn preview(&self, files: &[PathBuf]) -> Result<ImportPreview> {
        let workspace = Workspace::read(files)?;
        let (candidates, digest) = self.candidates(&workspace)?;
        let target = workspace.file(workspace.default_file()?).path.display().to_string();
        Ok(ImportPreview { digest, target, entries: candidates.into_iter().map(|candidate| candidate.shown).collect() })
    }

    fn candidates(&self, workspace: &Workspace) -> Result<(Vec<Candidate>, String)> {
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
        for section in [Section::Context, Section::Cluster, Section::User] {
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

fn references(context: &Json) -> impl Iterator<Item = (Section, String)> {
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
    })
}

impl Import {
    pub(super) fn plan(&self, workspace: &mut Workspace) -> Result<String> {
        let conflict = |message: String| Error::new(ErrorCode::Conflict, message);
        let (candidates, digest) = self.source.candidates(workspace)?;
        if digest != self.digest {
            return Err(conflict("the content has changed since its preview; preview it again".into()));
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
                        entry["context"][reference.0.key()] = new.as_str().into();
                    }
                    needed.insert(reference);
                }
            }
            let mut file = workspace.default_file()?;
            match (choice, clash) {
                (Some(Resolution::Keep), _) | (None, Clash::Same) => continue,
                (None, Clash::Different) => {
                    return Err(conflict(format!(
                        "a different {} named \"{name}\" exists; choose what to do with it",
                        section.key()
                    )));
                }
                (Some(Resolution::Rename(new)), _) => {
                    check_new_name(workspace, section, new)?;
                    if !taken.insert((section, new.clone())) {
                        return Err(conflict(format!("two imported {} would be named \"{new}\"", section.list())));
                    }
                    entry["name"] = new.as_str().into();
                }
                _ => file = workspace.find(section, &name).map_or(file, |(file, _)| file),
            }
            *(if section == Section::Context { &mut contexts } else { &mut others }) += 1;
            workspace.push(file, Patch::Put { section, entry });
        }
        if contexts + others == 0 {
            return Err(conflict("there is nothing new to import".into()));
        }
        Ok(format!("Imported {}", count(contexts, "context")))
    }
}
