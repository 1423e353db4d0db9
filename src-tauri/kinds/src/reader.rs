//! Access to the other objects of a cluster.

use std::sync::Arc;

use crate::{Object, Selector};

/// It returns what is known now, and never waits. The caller asks again when more is known.
pub trait ObjectReader {
    fn list(&mut self, query: Query<'_>) -> ObjectList;

    fn get(&mut self, key: ObjectKey<'_>) -> Option<Arc<Object>>;

    /// Returns false while it is not known whether the object exists.
    fn is_known_missing(&mut self, key: ObjectKey<'_>) -> bool;

    /// Returns the Warning events about an object.
    fn warnings(&mut self, object: &Object) -> Vec<Arc<Object>>;
}

#[derive(Clone, Copy)]
pub struct ObjectKey<'a> {
    pub resource: &'a str,
    /// `""` if the kind has no namespaces.
    pub namespace: &'a str,
    pub name: &'a str,
}

impl ObjectKey<'_> {
    /// Returns the object's key in a watcher's cache: `namespace/name`, or the name alone.
    pub fn cache_key(self) -> String {
        if self.namespace.is_empty() { self.name.into() } else { format!("{}/{}", self.namespace, self.name) }
    }
}

#[derive(Default)]
pub struct Query<'a> {
    pub resource: &'a str,
    /// `None` stands for all namespaces.
    pub namespace: Option<&'a str>,
    pub label_selector: Option<Selector>,
    /// Only a summary may set this.
    pub field_selector: Option<String>,
    /// Keeps only the objects that have this text as a whole string, in any field. The others need not be parsed.
    pub mentioning: Option<&'a str>,
    /// The most objects to return.
    pub limit: Option<usize>,
    /// Whether the cluster may lack the resource. The listing is then empty, and that is no failure.
    pub is_optional: bool,
}

impl<'a> Query<'a> {
    pub fn in_namespace(resource: &'a str, namespace: &'a str) -> Self {
        Self { resource, namespace: Some(namespace).filter(|it| !it.is_empty()), ..Self::default() }
    }
}

#[derive(Default)]
pub struct ObjectList {
    pub objects: Vec<Arc<Object>>,
    /// Only if this is set does an object's absence prove that it does not exist.
    pub is_complete: bool,
}

impl ObjectList {
    pub(crate) fn of_kind<T: 'static>(&self) -> impl Iterator<Item = &T> {
        self.objects.iter().filter_map(|object| object.as_kind())
    }
}
