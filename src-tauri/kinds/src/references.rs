//! An object's references, by name, to other objects of its namespace.

use crate::resources::{CLAIMS, CONFIG_MAPS, SECRETS, SERVICES};

#[derive(Clone, PartialEq)]
pub struct Reference {
    pub resource: &'static str,
    pub name: String,
    /// Whether the referring object works without the other.
    pub is_optional: bool,
}

impl Reference {
    /// Returns the word that sentences use for the kind.
    pub fn display_kind(&self) -> &'static str {
        match self.resource {
            CONFIG_MAPS => "ConfigMap",
            SECRETS => "Secret",
            SERVICES => "Service",
            CLAIMS => "Claim",
            other => other,
        }
    }
}

/// A list of references without duplicates.
#[derive(Default)]
pub(crate) struct References(pub Vec<Reference>);

impl References {
    /// An object that is named several times is optional only if every reference to it is.
    pub fn add(&mut self, resource: &'static str, name: &Option<String>, is_optional: bool) {
        let Some(name) = name else { return };
        match self.0.iter_mut().find(|known| known.resource == resource && known.name == *name) {
            Some(known) => known.is_optional &= is_optional,
            None => self.0.push(Reference { resource, name: name.clone(), is_optional }),
        }
    }
}
