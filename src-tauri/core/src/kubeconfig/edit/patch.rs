//! The smallest changes to one file, each applied twice: to its text, and to its meaning.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use yaml_edit::{Document, Mapping, YamlFile, YamlNode};

use crate::yaml;

/// One of a kubeconfig's three lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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
    /// Contexts come first, since they name the others.
    pub(crate) const ALL: [Self; 3] = [Self::Context, Self::Cluster, Self::User];

    /// The key of an entry's body.
    pub(crate) fn key(self) -> &'static str {
        self.list().trim_end_matches('s')
    }

    pub(crate) fn list(self) -> &'static str {
        match self {
            Self::Context => "contexts",
            Self::Cluster => "clusters",
            Self::User => "users",
        }
    }
}

pub enum Patch {
    SetCurrent(String),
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
    /// Replaces the entry of the same name, or appends this one.
    Put {
        section: Section,
        entry: Json,
    },
}

impl Patch {
    /// An empty value removes the field, as it does in kubectl.
    pub fn set(section: Section, name: &str, path: &[&'static str], value: &str) -> Self {
        Self::Set {
            section,
            name: name.to_owned(),
            path: path.to_vec(),
            value: (!value.is_empty()).then(|| value.to_owned()),
        }
    }

    /// `model` is what `file` means, and both are changed alike. `None` if the file has no such place.
    pub fn apply(&self, model: &mut Json, file: &YamlFile, json: bool) -> Option<()> {
        let root = file.document()?.as_mapping()?;
        let position = |model: &Json, section: &Section, name: &str| {
            model[section.list()].as_array()?.iter().position(|entry| entry["name"] == name)
        };
        match self {
            Self::SetCurrent(name) => {
                model.as_object_mut()?.insert("current-context".into(), name.as_str().into());
                set(&root, "current-context", &name.as_str().into(), json)
            }
            Self::Remove { section, name } => {
                let index = position(model, section, name)?;
                model[section.list()].as_array_mut()?.remove(index);
                root.get_sequence(section.list())?.remove(index).map(drop)
            }
            Self::Set { section, name, path, value } => {
                let index = position(model, section, name)?;
                let (key, parents) = path.split_last()?;
                let entry = &mut model[section.list()][index];
                let owner = parents.iter().try_fold(&mut *entry, |node, key| {
                    let child = node.as_object_mut()?.entry(*key).or_insert(Json::Null);
                    if child.is_null() {
                        *child = Json::Object(Default::default());
                    }
                    Some(child)
                })?;
                match value {
                    Some(value) => owner.as_object_mut()?.insert((*key).into(), value.as_str().into()),
                    None => owner.as_object_mut()?.remove(*key),
                };
                let node = root.get_sequence(section.list())?.get(index)?.as_mapping()?.clone();
                match (parents.iter().try_fold(node.clone(), |node, key| node.get_mapping(*key)), value) {
                    (Some(owner), Some(value)) => set(&owner, key, &value.as_str().into(), json),
                    (Some(owner), None) if owner.len() > 1 && !owner.contains_key("<<") => {
                        owner.remove(*key);
                        Some(())
                    }
                    // The body is an alias, a merge or absent: it is written out in full.
                    _ => set(&node, section.key(), &entry[section.key()], json),
                }
            }
            Self::Put { section, entry } => {
                let index = position(model, section, entry["name"].as_str()?);
                let list = model.as_object_mut()?.entry(section.list()).or_insert(Json::Null);
                match (list.as_array_mut().filter(|items| !items.is_empty()), index) {
                    (Some(items), Some(index)) => {
                        let body = &entry[section.key()];
                        items[index].as_object_mut()?.insert(section.key().into(), body.clone());
                        set(root.get_sequence(section.list())?.get(index)?.as_mapping()?, section.key(), body, json)
                    }
                    (Some(items), None) => {
                        items.push(entry.clone());
                        let sequence = root.get_sequence(section.list())?;
                        sequence.push(node(entry, json || sequence.is_flow_style())?);
                        Some(())
                    }
                    (None, _) => {
                        *list = Json::Array(vec![entry.clone()]);
                        set(&root, section.list(), list, json)
                    }
                }
            }
        }
    }
}

fn set(mapping: &Mapping, key: &str, value: &Json, json: bool) -> Option<()> {
    let value = node(value, json || mapping.is_flow_style() && !value.as_str().is_some_and(is_word))?;
    // Of two equal keys, the last one counts.
    match mapping.find_all_entries_by_key(key).last() {
        Some(entry) => entry.set_value(value, mapping.is_flow_style()),
        None => mapping.set(node(&key.into(), json)?, value),
    }
    Some(())
}

fn is_word(text: &str) -> bool {
    yaml::is_plain(text) && !text.contains(':')
}

fn node(value: &Json, flow: bool) -> Option<YamlNode> {
    let text = match value {
        Json::String(text) if flow => yaml::quoted(text),
        _ if flow => value.to_string(),
        _ => yaml::block(value, yaml::Style::Cautious),
    };
    let document = Document::from_str(&text).ok()?;
    let collection =
        document.as_mapping().map(YamlNode::Mapping).or_else(|| document.as_sequence().map(YamlNode::Sequence));
    collection.or_else(|| document.as_scalar().map(YamlNode::Scalar))
}
