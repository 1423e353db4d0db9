//! What the settings file stores about each cluster: how to recognise it, and how it is locked.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The settings for one way of reaching a cluster, that is, for one endpoint and one login.
///
/// Records that have a uid in common belong to the same cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterRecord {
    /// A hash of the server's address. It is `None` if the context was unusable.
    pub server: Option<String>,
    /// A hash of the certificate authority.
    pub ca: Option<String>,
    /// The uids of the `kube-system` namespace that the server has returned.
    pub uids: BTreeSet<String>,
    /// Whether the server has been asked for that uid, even if it did not return one.
    pub was_asked: bool,
    /// Which part of the cluster is production. It is `None` if that was never set.
    pub production: Option<ProductionScope>,
    /// Whether the user has locked the cluster. It is `None` if that was never set.
    pub locked: Option<bool>,
    /// The ids of the contexts whose names, such as `shop-prod`, have made the cluster production. Each name has that
    /// effect only once.
    pub production_names: BTreeSet<String>,
}

/// Which part of a cluster is production.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ProductionScope {
    #[default]
    Nothing,
    /// These namespaces, and all cluster-scoped objects. The set is never empty.
    Namespaces(BTreeSet<String>),
    Cluster,
}

/// Records which cluster a context pointed at when it was given its mark and its alias.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Binding {
    /// The key of that cluster's [`ClusterRecord`].
    pub cluster: String,
    /// Whether the context has since disappeared from the kubeconfig.
    pub deleted: bool,
}

impl ClusterRecord {
    /// Whether the user has locked the cluster, or any part of it is production.
    pub fn is_protected(&self) -> bool {
        let has_production = self.production.as_ref().is_some_and(|coverage| *coverage != ProductionScope::Nothing);
        self.locked == Some(true) || has_production
    }

    /// Whether a lock or a production setting is stored, as opposed to only what identifies the cluster.
    pub fn has_lock_settings(&self) -> bool {
        self.locked.is_some() || self.production.is_some() || !self.production_names.is_empty()
    }
}

impl ProductionScope {
    /// Whether `namespace` is production. `None` stands for cluster-scoped objects.
    pub fn covers(&self, namespace: Option<&str>) -> bool {
        match self {
            Self::Nothing => false,
            Self::Namespaces(names) => namespace.is_none_or(|name| names.contains(name)),
            Self::Cluster => true,
        }
    }

    /// Returns the namespaces that were chosen one by one. The set is empty for `Nothing` and for `Cluster`.
    pub fn namespaces(&self) -> BTreeSet<String> {
        match self {
            Self::Namespaces(names) => names.clone(),
            Self::Nothing | Self::Cluster => BTreeSet::new(),
        }
    }

    pub fn from_namespaces(names: BTreeSet<String>) -> Self {
        if names.is_empty() { Self::Nothing } else { Self::Namespaces(names) }
    }

    pub fn union(self, other: &Self) -> Self {
        if self == Self::Cluster || *other == Self::Cluster {
            return Self::Cluster;
        }
        Self::from_namespaces(&self.namespaces() | &other.namespaces())
    }
}
