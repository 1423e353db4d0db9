//! A group of files as read for one edit, and the patches planned for each.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    str::FromStr,
};

use serde_json::Value as Json;
use yaml_edit::YamlFile;

use super::{Section, lists, patch::Patch, replace::FileRewrite};
use crate::{
    kubeconfig::{document::Document, files::read_optional, text},
    model::{Error, Result},
    object::list,
    yaml,
};

const SKELETON: &str = "apiVersion: v1\nkind: Config\n";

pub struct Workspace {
    files: Vec<File>,
}

pub struct File {
    pub path: PathBuf,
    pub model: Json,
    pub document: Document,
    /// Of each entry in its list.
    positions: HashMap<(Section, String), usize>,
    bytes: Option<Vec<u8>>,
    text: String,
    patches: Vec<Patch>,
}

impl Workspace {
    /// Fails if any file is malformed, as kubectl does: it may hold the entry that is meant.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let read =
            |path: &PathBuf| File::parse(path, read_optional(path).map_err(|error| Error::io("read", path, &error))?);
        Ok(Self { files: paths.iter().map(read).collect::<Result<_>>()? })
    }

    #[cfg(any(test, fuzzing))]
    pub fn of(file: File) -> Self {
        Self { files: vec![file] }
    }

    pub fn file(&self, index: usize) -> &File {
        &self.files[index]
    }

    /// Every entry of a section with the index of its file, shadowed ones included.
    pub fn entries(&self, section: Section) -> impl Iterator<Item = (usize, &Json)> {
        self.files
            .iter()
            .enumerate()
            .flat_map(move |(index, file)| file.entries(section).map(move |entry| (index, entry)))
    }

    pub fn find(&self, section: Section, name: &str) -> Option<(usize, &Json)> {
        let key = (section, name.to_owned());
        let mut files = self.files.iter().enumerate();
        files.find_map(|(index, file)| Some((index, &file.model[section.list()][*file.positions.get(&key)?])))
    }

    pub fn require(&self, section: Section, name: &str) -> Result<(usize, &Json)> {
        self.find(section, name).ok_or_else(|| match section {
            Section::Context => Error::unknown_context(name),
            _ => Error::config(format!("{} \"{name}\" is not defined", section.key())),
        })
    }

    pub fn current_context(&self) -> Option<&str> {
        self.files.iter().map(|file| file.document.current_context.as_str()).find(|name| !name.is_empty())
    }

    /// Where kubectl puts new entries and `current-context`: the first file that exists, else the last.
    pub fn default_file(&self) -> Result<usize> {
        let existing = self.files.iter().position(|file| file.bytes.is_some());
        existing.or(self.files.len().checked_sub(1)).ok_or_else(|| Error::config("no kubeconfig file is listed"))
    }

    pub fn push(&mut self, file: usize, patch: Patch) {
        self.files[file].patches.push(patch);
    }

    pub fn finish(self) -> Result<Vec<FileRewrite>> {
        self.files.into_iter().filter(|file| !file.patches.is_empty()).map(File::rewrite).collect()
    }
}

impl File {
    pub fn parse(path: &Path, bytes: Option<Vec<u8>>) -> Result<Self> {
        let malformed = |cause: String| Error::config(format!("{}: {cause}", path.display()));
        let text = text::decode(bytes.as_deref().unwrap_or_default()).map_err(malformed)?;
        let tree = yaml::parse(&text).map_err(malformed)?;
        let document = Document::from_tree(&tree, path.parent().unwrap_or(path)).map_err(malformed)?;
        if let Some(problem) = document.problems.first() {
            return Err(malformed(problem.clone()));
        }
        let (model, mut positions) = (tree.to_json(), HashMap::new());
        for section in Section::ALL {
            let entries = list(&model[section.list()]).iter().zip(0..);
            positions
                .extend(entries.filter_map(|(entry, at)| Some(((section, entry["name"].as_str()?.to_owned()), at))));
        }
        Ok(Self { path: path.to_owned(), model, document, positions, bytes, text, patches: Vec::new() })
    }

    pub fn entries(&self, section: Section) -> impl Iterator<Item = &Json> {
        list(&self.model[section.list()]).iter()
    }

    fn rewrite(self) -> Result<FileRewrite> {
        let Some(text) = self.patched() else {
            let message = format!(
                "{} is untouched: this edit cannot be made in place without changing something else, as when entries share a YAML anchor",
                self.path.display()
            );
            return Err(Error::conflict(message));
        };
        let after = text::encode_like(self.bytes.as_deref().unwrap_or_default(), &text);
        Ok(FileRewrite { path: self.path, before: self.bytes, after: Some(after) })
    }

    fn patched(&self) -> Option<String> {
        let meaning = |text: &str| yaml::parse(text).ok().map(|tree| tree.to_json());
        let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        let crlf = self.text.contains("\r\n") && self.text.matches('\n').count() == self.text.matches("\r\n").count();
        let mut text = if crlf { self.text.replace("\r\n", "\n") } else { self.text.clone() };
        let mut model = self.model.clone();
        if model.is_null() {
            text = format!("{text}{}{SKELETON}", if text.is_empty() || text.ends_with('\n') { "" } else { "\n" });
            model = meaning(&text)?;
        }
        let json = is_json(&text);
        // A list that is empty has no entry to go by, so yaml-edit makes its first.
        let (mut patches, mut filled): (Vec<_>, HashSet<_>) = (self.patches.iter().collect(), HashSet::new());
        let is_empty = |section: &Section| model[section.list()].as_array().is_none_or(Vec::is_empty);
        let is_first = |patch: &mut &Patch| matches!(patch, Patch::Put { section, .. } if is_empty(section) && filled.insert(*section));
        let firsts: Vec<_> = patches.extract_if(.., is_first).collect();
        let text = one_by_one(text, &mut model, &firsts, json)?;
        let (text, rest) = lists::splice(&text, &tree(&text)?, &mut model, &patches)?;
        let text = one_by_one(text, &mut model, &rest, json)?;
        let faithful =
            meaning(&text).map(without_empty_lists) == Some(without_empty_lists(model)) && (!json || is_json(&text));
        faithful.then(|| if crlf { text.replace('\n', "\r\n") } else { text })
    }
}

fn tree(text: &str) -> Option<YamlFile> {
    YamlFile::from_str(text).ok().filter(|file| file.to_string() == text)
}

fn one_by_one(text: String, model: &mut Json, patches: &[&Patch], json: bool) -> Option<String> {
    if patches.is_empty() {
        return Some(text);
    }
    let file = tree(&text)?;
    patches.iter().try_for_each(|patch| patch.apply(model, &file, json))?;
    Some(file.to_string())
}

/// To kubectl an empty list, a null and no list are the same.
fn without_empty_lists(mut model: Json) -> Json {
    if let Some(map) = model.as_object_mut() {
        map.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    model
}
