//! The kinds that a cluster serves, and the names by which they are asked for.

use std::collections::HashSet;

use serde::Serialize;

use crate::model::{Error, ErrorCode, Result};

/// Each version of a kind counts.
pub(super) const MAX_KINDS: usize = 50_000;
/// Of a group or a version, which each of its kinds repeats. Kubernetes allows no longer one.
const LONGEST_NAME: usize = 253;

/// A kind of object that can be listed.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Kind {
    /// What watchers call it: `pods`, `deployments.apps`.
    pub resource: String,
    /// `Pod`, `Deployment`.
    pub kind: String,
    /// Its API group; `""` for the core group.
    pub group: String,
    /// The version that the server prefers.
    pub version: String,
    /// Whether its objects live in namespaces.
    pub namespaced: bool,
    /// `po`, `deploy`.
    pub short_names: Vec<String>,
    /// Whether the server can watch it. If not, its watcher lists it every ten seconds.
    pub watchable: bool,
    /// Whether it has replicas that can be scaled.
    pub scalable: bool,
}

/// What discovery found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KindList {
    /// The kinds, in the server's order of preference.
    pub kinds: Vec<Kind>,
    /// The API groups that did not answer.
    pub broken_groups: Vec<String>,
}

impl Kind {
    pub(crate) fn plural(&self) -> &str {
        self.resource.split('.').next().unwrap_or_default()
    }

    pub(crate) fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    /// Where its objects are listed. `None` is every namespace.
    pub(crate) fn path_in(&self, namespace: Option<&str>) -> String {
        let namespace =
            namespace.filter(|it| self.namespaced && !it.is_empty()).map(|it| format!("/namespaces/{}", escape(it)));
        format!("{}{}/{}", base_path(&self.group, &self.version), namespace.unwrap_or_default(), escape(self.plural()))
    }
}

pub(super) fn base_path(group: &str, version: &str) -> String {
    if group.is_empty() {
        format!("/api/{}", escape(version))
    } else {
        format!("/apis/{}/{}", escape(group), escape(version))
    }
}

pub fn escape(segment: &str) -> impl std::fmt::Display {
    const KEPT: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    percent_encoding::utf8_percent_encode(segment, KEPT)
}

impl KindList {
    /// Takes the names that kubectl takes: plural, kind or short name, alone, with the group, or with
    /// the preferred version and the group.
    pub(crate) fn find(&self, resource: &str) -> Option<&Kind> {
        let resource = resource.to_lowercase();
        let (name, group) = resource.split_once('.').map_or((&*resource, None), |(name, group)| (name, Some(group)));
        let is_in = |kind: &Kind, group: &str| {
            kind.group == group || group.split_once('.') == Some((&kind.version, &kind.group))
        };
        let candidates = || self.kinds.iter().filter(|kind| group.is_none_or(|group| is_in(kind, group)));
        let alias =
            |kind: &&Kind| kind.kind.eq_ignore_ascii_case(name) || kind.short_names.iter().any(|short| short == name);
        candidates().find(|kind| kind.plural() == name).or_else(|| candidates().find(alias))
    }

    /// The kind of an object, or of a reference to one.
    pub(crate) fn of_object(&self, object: &serde_json::Value) -> Option<&Kind> {
        let group = object["apiVersion"].as_str().map(|it| it.rsplit_once('/').map_or("", |(group, _)| group));
        self.kinds.iter().find(|kind| object["kind"] == *kind.kind && group.is_none_or(|group| group == kind.group))
    }

    /// `kind.resource` is the plural alone. A group's versions come together, the preferred one first.
    pub(super) fn add(&mut self, kind: Kind, verbs: &[String]) -> Result<()> {
        if self.kinds.len() == MAX_KINDS || kind.group.len().max(kind.version.len()) > LONGEST_NAME {
            let message = format!("the server has more than {MAX_KINDS} kinds, or names of over {LONGEST_NAME} bytes");
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        let can = |verb: &str| verbs.iter().any(|offered| offered == verb);
        let resource = if kind.group.is_empty() { kind.resource } else { format!("{}.{}", kind.resource, kind.group) };
        if !resource.contains('/') && can("list") {
            self.kinds.push(Kind { resource, watchable: can("watch"), ..kind });
        }
        Ok(())
    }

    /// For servers older than aggregated discovery, which list `deployments/scale` after `deployments`.
    pub(super) fn add_subresource(&mut self, group: &str, name: &str) {
        let is_meant = |kind: &&mut Kind| kind.group == group && name.strip_suffix("/scale") == Some(kind.plural());
        if let Some(kind) = self.kinds.last_mut().filter(is_meant) {
            kind.scalable = true;
        }
    }

    /// Keeps the first version of each kind, and names each broken group once.
    pub(super) fn settled(mut self) -> Self {
        let (mut kinds, mut groups) = (HashSet::new(), HashSet::new());
        self.kinds.retain(|kind| kinds.insert(kind.resource.clone()));
        self.broken_groups.retain(|group| groups.insert(group.clone()));
        self
    }
}
