//! A group of merged kubeconfig files as they were read for one edit, and the patches that are planned for each file.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    str::FromStr,
};

use kubetend_common::{Error, Result};
use serde_json::Value as Json;
use yaml_edit::YamlFile;

use super::{Section, patch::Patch, replace::FileRewrite, splice};
use crate::{document::Document, encoding, files::read_optional, yaml};

const EMPTY_CONFIG: &str = "apiVersion: v1\nkind: Config\n";

pub struct Workspace {
    files: Vec<ConfigFile>,
}

pub struct ConfigFile {
    pub path: PathBuf,
    /// The whole file as JSON, including the fields that `document` does not know.
    pub model: Json,
    pub document: Document,
    /// The index of each entry in its list, by section and name.
    positions: HashMap<(Section, String), usize>,
    /// The content on disk, or `None` if the file does not exist.
    bytes: Option<Vec<u8>>,
    text: String,
    patches: Vec<Patch>,
}

pub struct FoundEntry<'a> {
    /// The index in the workspace of the file that defines the entry.
    pub file_index: usize,
    pub entry: &'a Json,
}

impl Workspace {
    /// Like kubectl, this fails if any file is malformed, because that file may hold the entry that the user means.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let read = |path: &PathBuf| {
            let bytes = read_optional(path).map_err(|error| Error::io("read", path, &error))?;
            ConfigFile::parse(path, bytes)
        };
        Ok(Self { files: paths.iter().map(read).collect::<Result<_>>()? })
    }

    #[cfg(feature = "test-util")]
    pub fn with_file(file: ConfigFile) -> Self {
        Self { files: vec![file] }
    }

    pub fn file(&self, index: usize) -> &ConfigFile {
        &self.files[index]
    }

    /// Every entry of a section in all files, including the entries that an earlier file shadows.
    pub fn entries(&self, section: Section) -> impl Iterator<Item = &Json> {
        self.files.iter().flat_map(move |file| file.entries(section))
    }

    /// The entry that kubectl would use, which is the one in the first file that defines the name.
    pub fn find(&self, section: Section, name: &str) -> Option<FoundEntry<'_>> {
        let key = (section, name.to_owned());
        self.files.iter().enumerate().find_map(|(file_index, file)| {
            let position = *file.positions.get(&key)?;
            Some(FoundEntry { file_index, entry: &file.model[section.list()][position] })
        })
    }

    /// Like [`Self::find`], but a missing entry is an error.
    pub fn require(&self, section: Section, name: &str) -> Result<FoundEntry<'_>> {
        self.find(section, name).ok_or_else(|| match section {
            Section::Context => Error::unknown_context(name),
            _ => Error::invalid_config(format!("{} \"{name}\" is not defined", section.key())),
        })
    }

    pub fn current_context(&self) -> Option<&str> {
        self.files.iter().map(|file| file.document.current_context.as_str()).find(|name| !name.is_empty())
    }

    /// The index of the file where kubectl puts new entries and `current-context`: the first that exists, or else the
    /// last.
    pub fn default_file(&self) -> Result<usize> {
        let existing = self.files.iter().position(|file| file.bytes.is_some());
        existing
            .or(self.files.len().checked_sub(1))
            .ok_or_else(|| Error::invalid_config("no kubeconfig file is listed"))
    }

    pub fn add_patch(&mut self, file_index: usize, patch: Patch) {
        self.files[file_index].patches.push(patch);
    }

    /// Applies the patches in memory, and returns the old and new content of each patched file.
    pub fn into_rewrites(self) -> Result<Vec<FileRewrite>> {
        self.files.into_iter().filter(|file| !file.patches.is_empty()).map(ConfigFile::rewrite).collect()
    }
}

impl ConfigFile {
    pub fn parse(path: &Path, bytes: Option<Vec<u8>>) -> Result<Self> {
        let malformed = |cause: String| Error::invalid_config(format!("{}: {cause}", path.display()));
        let text = encoding::decode(bytes.as_deref().unwrap_or_default()).map_err(malformed)?;
        let tree = yaml::parse(&text).map_err(malformed)?;
        let document = Document::from_tree(&tree, path.parent().unwrap_or(path)).map_err(malformed)?;
        if let Some(problem) = document.problems.first() {
            return Err(malformed(problem.clone()));
        }
        let model = tree.to_json();
        let mut positions = HashMap::new();
        for section in Section::ALL {
            for (position, entry) in entries_of(&model, section).iter().enumerate() {
                if let Some(name) = entry["name"].as_str() {
                    positions.insert((section, name.to_owned()), position);
                }
            }
        }
        Ok(Self { path: path.to_owned(), model, document, positions, bytes, text, patches: Vec::new() })
    }

    pub fn entries(&self, section: Section) -> impl Iterator<Item = &Json> {
        entries_of(&self.model, section).iter()
    }

    fn rewrite(self) -> Result<FileRewrite> {
        let Some(text) = self.patched_text() else {
            let message = format!(
                "{} is untouched: this edit cannot be made in place without changing something else, as when entries share a YAML anchor",
                self.path.display()
            );
            return Err(Error::conflict(message));
        };
        let after = encoding::encode_like(self.bytes.as_deref().unwrap_or_default(), &text);
        Ok(FileRewrite { path: self.path, before: self.bytes, after: Some(after) })
    }

    /// The text with all patches applied, or `None` if they cannot be applied without changing something else.
    fn patched_text(&self) -> Option<String> {
        let uses_crlf = has_only_crlf_line_endings(&self.text);
        let mut text = if uses_crlf { self.text.replace("\r\n", "\n") } else { self.text.clone() };
        let mut model = self.model.clone();
        if model.is_null() {
            let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            text = format!("{text}{line_break}{EMPTY_CONFIG}");
            model = parse_model(&text)?;
        }
        let is_json = is_valid_json(&text);

        // Splicing takes its style from an existing entry, so yaml-edit adds the first entry of an empty list.
        let mut patches: Vec<_> = self.patches.iter().collect();
        let first_entries = take_first_entries_of_empty_lists(&mut patches, &model);
        let text = apply_with_yaml_edit(text, &mut model, &first_entries, is_json)?;
        let (text, remaining) = splice::apply_patches(&text, &syntax_tree(&text)?, &mut model, &patches)?;
        let text = apply_with_yaml_edit(text, &mut model, &remaining, is_json)?;

        if without_empty_lists(parse_model(&text)?) != without_empty_lists(model) {
            return None;
        }
        if is_json && !is_valid_json(&text) {
            return None;
        }
        Some(if uses_crlf { text.replace('\n', "\r\n") } else { text })
    }
}

fn has_only_crlf_line_endings(text: &str) -> bool {
    text.contains("\r\n") && text.matches('\n').count() == text.matches("\r\n").count()
}

fn is_valid_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

fn parse_model(text: &str) -> Option<Json> {
    yaml::parse(text).ok().map(|tree| tree.to_json())
}

/// yaml-edit's syntax tree of `text`, provided that the tree prints back as exactly that text.
fn syntax_tree(text: &str) -> Option<YamlFile> {
    YamlFile::from_str(text).ok().filter(|file| file.to_string() == text)
}

/// Removes and returns the first [`Patch::Put`] for each list that is empty or absent in `model`.
fn take_first_entries_of_empty_lists<'a>(patches: &mut Vec<&'a Patch>, model: &Json) -> Vec<&'a Patch> {
    let mut filled_sections = HashSet::new();
    let is_first_entry = |patch: &mut &Patch| match patch {
        Patch::Put { section, .. } => entries_of(model, *section).is_empty() && filled_sections.insert(*section),
        _ => false,
    };
    patches.extract_if(.., is_first_entry).collect()
}

/// Applies the patches one at a time, to `model` and to the syntax tree of `text`.
fn apply_with_yaml_edit(text: String, model: &mut Json, patches: &[&Patch], is_json: bool) -> Option<String> {
    if patches.is_empty() {
        return Some(text);
    }
    let file = syntax_tree(&text)?;
    patches.iter().try_for_each(|patch| patch.apply(model, &file, is_json))?;
    Some(file.to_string())
}

/// Removes the top-level fields that are null or empty lists, because kubectl treats those like absent fields.
fn without_empty_lists(mut model: Json) -> Json {
    if let Some(map) = model.as_object_mut() {
        map.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    model
}

/// The contexts, clusters or users of one file.
fn entries_of(model: &Json, section: Section) -> &[Json] {
    model[section.list()].as_array().map_or(&[], Vec::as_slice)
}
