//! The types that the objects of all kinds share.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::reader::ObjectKey;

/// The annotation in which `kubectl apply` keeps the manifest.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Labels, annotations, or a map from a resource such as `cpu` to a quantity.
pub type StringMap = BTreeMap<String, String>;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectMeta {
    pub name: String,
    /// `""` if the kind has no namespaces.
    pub namespace: String,
    pub uid: String,
    pub generation: u64,
    pub creation_timestamp: Time,
    pub deletion_timestamp: Time,
    pub labels: StringMap,
    pub annotations: StringMap,
    pub finalizers: Vec<String>,
    pub owner_references: Vec<ObjectReference>,
    pub managed_fields: Vec<ManagedFieldsEntry>,
}

impl ObjectMeta {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    /// Returns `namespace/name`, or the name alone for a cluster-scoped object.
    pub fn key(&self) -> String {
        ObjectKey { resource: "", namespace: &self.namespace, name: &self.name }.cache_key()
    }

    pub fn controller(&self) -> Option<&ObjectReference> {
        self.owner_references.iter().find(|owner| owner.controller)
    }

    pub fn is_being_deleted(&self) -> bool {
        self.deletion_timestamp.is_set()
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ManagedFieldsEntry {
    pub manager: String,
    /// `Apply` or `Update`.
    pub operation: String,
    pub time: Time,
    pub fields_v1: Json,
}

impl ManagedFieldsEntry {
    pub fn owns_spec_field(&self, field: &str) -> bool {
        self.fields_v1["f:spec"].get(format!("f:{field}")).is_some()
    }
}

/// A reference to an object by its kind and name: an owner, a scale target, an RBAC subject and so on.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectReference {
    pub api_version: Option<String>,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub uid: Option<String>,
    pub field_path: String,
    /// Only an owner reference sets this.
    pub controller: bool,
}

/// A reference to an object whose kind and namespace are implied.
#[derive(Default, Deserialize)]
pub struct LocalObjectReference {
    pub name: Option<String>,
}

/// An RFC 3339 timestamp, which may be unset.
#[derive(Clone, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(String);

impl Time {
    pub fn is_set(&self) -> bool {
        !self.0.is_empty()
    }

    /// Returns the milliseconds since the epoch.
    pub fn ms(&self) -> Option<i64> {
        self.0.parse().ok().map(jiff::Timestamp::as_millisecond)
    }

    pub fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.is_set() { self } else { other }
    }
}
