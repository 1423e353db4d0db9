//! Names an object or a table in one context.

use serde::{Deserialize, Serialize};

use crate::{Object, reader::ObjectKey};

/// One object of one context.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Target {
    /// A context's id.
    pub context: String,
    /// As discovery names it: `pods`, `deployments.apps`.
    pub resource: String,
    /// `""` if the kind has no namespaces.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

impl Target {
    /// Makes a target.
    pub fn new(context: &str, resource: &str, namespace: &str, name: &str) -> Self {
        Self { context: context.into(), resource: resource.into(), namespace: namespace.into(), name: name.into() }
    }

    #[doc(hidden)]
    pub fn of_object(context: &str, object: &Object) -> Self {
        Self::new(context, &object.resource, &object.metadata.namespace, &object.metadata.name)
    }

    #[doc(hidden)]
    pub fn from_key(context: &str, key: ObjectKey<'_>) -> Self {
        Self::new(context, key.resource, key.namespace, key.name)
    }

    pub(crate) fn object_key(&self) -> ObjectKey<'_> {
        ObjectKey { resource: &self.resource, namespace: &self.namespace, name: &self.name }
    }

    /// Returns the object's key in a watcher's cache.
    #[doc(hidden)]
    pub fn key(&self) -> String {
        self.object_key().cache_key()
    }

    /// Returns another object of the same context and namespace.
    #[doc(hidden)]
    pub fn sibling(&self, resource: &str, name: &str) -> Self {
        Self::new(&self.context, resource, &self.namespace, name)
    }
}

/// A link to an object or, if `name` is empty, to the table rows that match a selector or a filter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Link {
    /// The object, or the table.
    #[serde(flatten)]
    pub target: Target,
    /// A label selector, or `""`.
    pub selector: String,
    /// A view's filter, or `""`.
    pub filter: String,
}

impl From<Target> for Link {
    fn from(target: Target) -> Self {
        Self { target, selector: String::new(), filter: String::new() }
    }
}
