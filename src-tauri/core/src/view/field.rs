//! Resolves a column's id or name to the place where the rows of one source keep its value.

use kubetend_connections::watch::{Column, Entry};

pub const LABEL_ID_PREFIX: &str = "@label:";

#[derive(Clone, Default)]
pub enum Field {
    Cell(usize),
    Namespace,
    Label(String),
    /// The display name of the source's context, which is the same for all its rows.
    Context(String),
    /// The source lacks the column.
    #[default]
    Missing,
}

impl Field {
    pub fn by_id(id: &str, columns: &[Column], context_name: &str) -> Self {
        if let Some(index) = columns.iter().position(|column| column.id == id) {
            return Self::Cell(index);
        }
        match id {
            "@context" => Self::Context(context_name.to_owned()),
            "@namespace" => Self::Namespace,
            _ => id.strip_prefix(LABEL_ID_PREFIX).map_or(Self::Missing, |key| Self::Label(key.to_owned())),
        }
    }

    /// Finds a column by its name as a person types it, such as `lastseen` or `last-seen` for Last Seen.
    pub fn by_name(name: &str, columns: &[Column], label_keys: &[String], context_name: &str) -> Option<Self> {
        let name = normalise(name);
        if let Some(index) = columns.iter().position(|column| normalise(&column.name) == name) {
            return Some(Self::Cell(index));
        }
        if let Some(key) = label_keys.iter().find(|key| normalise(key) == name) {
            return Some(Self::Label(key.clone()));
        }
        match &*name {
            "context" => Some(Self::Context(context_name.to_owned())),
            "namespace" | "ns" => Some(Self::Namespace),
            _ => None,
        }
    }

    /// Returns this field of a row, in its stored form.
    pub fn value<'a>(&'a self, entry: &'a Entry) -> &'a str {
        match self {
            Self::Cell(index) => entry.cell(*index),
            Self::Namespace => entry.namespace_and_name().0,
            Self::Label(key) => entry.label(key).unwrap_or_default(),
            Self::Context(name) => name,
            Self::Missing => "",
        }
    }
}

/// Keeps only the letters and digits, in lower case.
fn normalise(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
