//! What a column's id means for the rows of one source.

use crate::watch::{Column, Entry};

pub const LABEL: &str = "@label:";

#[derive(Clone, Default)]
pub enum Field {
    Cell(usize),
    Namespace,
    Label(String),
    Context(String),
    /// The source lacks the column.
    #[default]
    Missing,
}

impl Field {
    pub fn with_id(id: &str, columns: &[Column], context: &str) -> Self {
        match (columns.iter().position(|column| column.id == id), id) {
            (Some(index), _) => Self::Cell(index),
            (None, "@context") => Self::Context(context.to_owned()),
            (None, "@namespace") => Self::Namespace,
            (None, _) => id.strip_prefix(LABEL).map_or(Self::Missing, |key| Self::Label(key.to_owned())),
        }
    }

    /// As a person types it: `lastseen` or `last-seen` for Last Seen. `None` if there is no such column.
    pub fn called(name: &str, columns: &[Column], labels: &[String], context: &str) -> Option<Self> {
        let letters =
            |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
        let name = letters(name);
        let own = columns.iter().position(|column| letters(&column.name) == name).map(Self::Cell);
        own.or_else(|| labels.iter().find(|key| letters(key) == name).cloned().map(Self::Label)).or_else(
            || match &*name {
                "context" => Some(Self::Context(context.to_owned())),
                "namespace" | "ns" => Some(Self::Namespace),
                _ => None,
            },
        )
    }

    /// As it is stored.
    pub fn of<'a>(&'a self, entry: &'a Entry) -> &'a str {
        match self {
            Self::Cell(index) => entry.cell(*index),
            Self::Namespace => entry.namespace_and_name().0,
            Self::Label(key) => entry.label(key).unwrap_or_default(),
            Self::Context(text) => text,
            Self::Missing => "",
        }
    }
}
