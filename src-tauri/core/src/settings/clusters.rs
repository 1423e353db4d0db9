//! What the settings file holds about clusters.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// One way to reach a cluster: an endpoint and a login. Records that share a uid are of one cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterRecord {
    /// A hash of the server's address. `None` if the context could not be used.
    pub server: Option<String>,
    /// A hash of the CA.
    pub ca: Option<String>,
    /// The uids of `kube-system` that were found there.
    pub uids: BTreeSet<String>,
    /// Whether the server was asked for that uid, even in vain.
    pub was_asked: bool,
    /// `None` if it was never set.
    pub production: Option<Coverage>,
    /// The lock by hand. `None` if it was never set.
    pub locked: Option<bool>,
    /// The ids of the contexts whose names have made it production. A name does so only once.
    pub production_names: BTreeSet<String>,
}

/// How much of a cluster is production.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Coverage {
    #[default]
    Nothing,
    /// These, and what has no namespace. It is never empty.
    Namespaces(BTreeSet<String>),
    Cluster,
}

/// The cluster that a context led to when it got its mark and its alias.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Binding {
    /// The key of its [`ClusterRecord`].
    pub cluster: String,
    /// The context has been missing since.
    pub deleted: bool,
}

impl ClusterRecord {
    pub fn is_protected(&self) -> bool {
        self.locked == Some(true) || self.production.as_ref().is_some_and(|it| *it != Coverage::Nothing)
    }

    pub fn has_a_setting(&self) -> bool {
        self.locked.is_some() || self.production.is_some() || !self.production_names.is_empty()
    }
}

impl Coverage {
    /// `None` stands for what has no namespace.
    pub fn covers(&self, namespace: Option<&str>) -> bool {
        match self {
            Self::Nothing => false,
            Self::Namespaces(names) => namespace.is_none_or(|name| names.contains(name)),
            Self::Cluster => true,
        }
    }

    /// Empty if it is all of the cluster, or none.
    pub fn namespaces(&self) -> BTreeSet<String> {
        match self {
            Self::Namespaces(names) => names.clone(),
            Self::Nothing | Self::Cluster => BTreeSet::new(),
        }
    }

    pub fn of_namespaces(names: BTreeSet<String>) -> Self {
        if names.is_empty() { Self::Nothing } else { Self::Namespaces(names) }
    }

    pub fn union(self, other: &Self) -> Self {
        if self == Self::Cluster || *other == Self::Cluster {
            return Self::Cluster;
        }
        Self::of_namespaces(&self.namespaces() | &other.namespaces())
    }
}
