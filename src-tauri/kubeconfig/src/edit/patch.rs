//! The elementary changes to one kubeconfig file. Each patch is applied twice: to the file's syntax tree, which keeps
//! its formatting, and to a JSON model, which says what the patched text must parse to.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use yaml_edit::{Document, Mapping, YamlFile, YamlNode};

use crate::yaml;

/// One of a kubeconfig's three lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Section {
    /// `contexts`
    Context,
    /// `clusters`
    Cluster,
    /// `users`
    User,
}

impl Section {
    /// Contexts come first, because they refer to clusters and users.
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Context, Self::Cluster, Self::User];

    /// The key of an entry's body: `context`, `cluster` or `user`.
    #[doc(hidden)]
    pub fn key(self) -> &'static str {
        self.list().trim_end_matches('s')
    }

    /// The key of the list: `contexts`, `clusters` or `users`.
    #[doc(hidden)]
    pub fn list(self) -> &'static str {
        match self {
            Self::Context => "contexts",
            Self::Cluster => "clusters",
            Self::User => "users",
        }
    }
}

pub enum Patch {
    SetCurrentContext(String),
    /// Sets a text field of a named entry. `None` removes the field.
    Set {
        section: Section,
        name: String,
        path: Vec<&'static str>,
        value: Option<String>,
    },
    Remove {
        section: Section,
        name: String,
    },
    /// Replaces the body of the entry with the same name, or appends the entry if there is none.
    Put {
        section: Section,
        entry: Json,
    },
}

impl Patch {
    /// A patch that sets a field. An empty value removes the field, as it does in kubectl.
    pub fn set(section: Section, name: &str, path: &[&'static str], value: &str) -> Self {
        Self::Set {
            section,
            name: name.to_owned(),
            path: path.to_vec(),
            value: (!value.is_empty()).then(|| value.to_owned()),
        }
    }

    /// Makes the same change to `model` and to the syntax tree `file`. `is_json` says that the file must stay valid
    /// JSON. Returns `None` if the file does not have the structure that the patch needs.
    pub fn apply(&self, model: &mut Json, file: &YamlFile, is_json: bool) -> Option<()> {
        let mut patcher = Patcher { model, root: file.document()?.as_mapping()?, is_json };
        match self {
            Self::SetCurrentContext(name) => patcher.set_current_context(name),
            Self::Remove { section, name } => patcher.remove_entry(*section, name),
            Self::Set { section, name, path, value } => patcher.set_field(*section, name, path, value.as_deref()),
            Self::Put { section, entry } => patcher.put_entry(*section, entry),
        }
    }
}

/// Changes a file's model and its syntax tree together.
struct Patcher<'a> {
    model: &'a mut Json,
    root: Mapping,
    is_json: bool,
}

impl Patcher<'_> {
    fn index_of(&self, section: Section, name: &str) -> Option<usize> {
        self.model[section.list()].as_array()?.iter().position(|entry| entry["name"] == name)
    }

    fn set_current_context(&mut self, name: &str) -> Option<()> {
        self.model.as_object_mut()?.insert("current-context".into(), name.into());
        set_key(&self.root, "current-context", &name.into(), self.is_json)
    }

    fn remove_entry(&mut self, section: Section, name: &str) -> Option<()> {
        let index = self.index_of(section, name)?;
        self.model[section.list()].as_array_mut()?.remove(index);
        self.root.get_sequence(section.list())?.remove(index).map(drop)
    }

    fn set_field(&mut self, section: Section, name: &str, path: &[&str], value: Option<&str>) -> Option<()> {
        let index = self.index_of(section, name)?;
        let (key, parent_keys) = path.split_last()?;

        let entry = &mut self.model[section.list()][index];
        let parent = parent_keys.iter().try_fold(&mut *entry, |node, key| {
            let child = node.as_object_mut()?.entry(*key).or_insert(Json::Null);
            if child.is_null() {
                *child = Json::Object(Default::default());
            }
            Some(child)
        })?;
        match value {
            Some(value) => parent.as_object_mut()?.insert((*key).into(), value.into()),
            None => parent.as_object_mut()?.remove(*key),
        };

        let entry_node = self.root.get_sequence(section.list())?.get(index)?.as_mapping()?.clone();
        let parent_node = parent_keys.iter().try_fold(entry_node.clone(), |node, key| node.get_mapping(*key));
        match (parent_node, value) {
            (Some(parent), Some(value)) => set_key(&parent, key, &value.into(), self.is_json),
            (Some(parent), None) if parent.len() > 1 && !parent.contains_key("<<") => {
                parent.remove(*key);
                Some(())
            }
            // The body is an alias, has a merge key, is absent or would become empty, so it is written out in full.
            _ => set_key(&entry_node, section.key(), &entry[section.key()], self.is_json),
        }
    }

    fn put_entry(&mut self, section: Section, entry: &Json) -> Option<()> {
        let existing_index = self.index_of(section, entry["name"].as_str()?);
        let list = self.model.as_object_mut()?.entry(section.list()).or_insert(Json::Null);
        let Some(entries) = list.as_array_mut().filter(|entries| !entries.is_empty()) else {
            *list = Json::Array(vec![entry.clone()]);
            return set_key(&self.root, section.list(), list, self.is_json);
        };
        if let Some(index) = existing_index {
            let body = &entry[section.key()];
            entries[index].as_object_mut()?.insert(section.key().into(), body.clone());
            let entry_node = self.root.get_sequence(section.list())?.get(index)?;
            return set_key(entry_node.as_mapping()?, section.key(), body, self.is_json);
        }
        entries.push(entry.clone());
        let sequence = self.root.get_sequence(section.list())?;
        sequence.push(to_node(entry, self.is_json || sequence.is_flow_style())?);
        Some(())
    }
}

fn set_key(mapping: &Mapping, key: &str, value: &Json, is_json: bool) -> Option<()> {
    let as_json = is_json || (mapping.is_flow_style() && !value.as_str().is_some_and(is_plain_in_flow));
    let value = to_node(value, as_json)?;
    // If the key occurs twice, kubectl uses the last one.
    match mapping.find_all_entries_by_key(key).last() {
        Some(entry) => entry.set_value(value, mapping.is_flow_style()),
        None => mapping.set(to_node(&key.into(), is_json)?, value),
    }
    Some(())
}

/// Whether `text` is written without quotes inside a flow mapping.
fn is_plain_in_flow(text: &str) -> bool {
    yaml::is_plain(text) && !text.contains(':')
}

/// Builds a syntax node for `value`, either in JSON syntax or as block YAML.
fn to_node(value: &Json, as_json: bool) -> Option<YamlNode> {
    let text = match value {
        Json::String(text) if as_json => yaml::quoted(text),
        _ if as_json => value.to_string(),
        _ => yaml::block(value, yaml::Style::Cautious),
    };
    let document = Document::from_str(&text).ok()?;
    let collection =
        document.as_mapping().map(YamlNode::Mapping).or_else(|| document.as_sequence().map(YamlNode::Sequence));
    collection.or_else(|| document.as_scalar().map(YamlNode::Scalar))
}
