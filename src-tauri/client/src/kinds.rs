//! The kinds that a cluster serves, and how a name is resolved to one of them.

use std::collections::HashSet;

use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::meta::ObjectReference;
use serde::Serialize;

/// Each version of a kind counts towards this limit.
pub(super) const MAX_KINDS: usize = 50_000;
/// The limit on the name of a group or a version, which is copied into each of its kinds. Kubernetes allows no
/// longer name.
const MAX_NAME_LEN: usize = 253;

/// A kind of object that can be listed.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Kind {
    /// The name that a watch request uses, such as `pods` or `deployments.apps`.
    pub resource: String,
    /// The `kind` of its objects, such as `Pod` or `Deployment`.
    pub kind: String,
    /// Its API group; `""` for the core group.
    pub group: String,
    /// The version that the server prefers.
    pub version: String,
    /// Whether its objects live in namespaces.
    pub namespaced: bool,
    /// Its short names, such as `po` or `deploy`.
    pub short_names: Vec<String>,
    /// Whether the server can watch it. If not, its watcher lists it every ten seconds.
    pub watchable: bool,
    /// Whether it has replicas that can be scaled.
    pub scalable: bool,
}

/// What discovery found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KindList {
    /// The kinds, in the server's order of preference.
    pub kinds: Vec<Kind>,
    /// The API groups that did not answer.
    pub broken_groups: Vec<String>,
}

impl Kind {
    /// A kind that is namespaced and can be watched, and that has no short name and no scale.
    #[doc(hidden)]
    pub fn new(resource: &str, version: &str, kind: &str) -> Self {
        Self {
            resource: resource.into(),
            kind: kind.into(),
            group: resource.split_once('.').map_or("", |(_, group)| group).into(),
            version: version.into(),
            namespaced: true,
            short_names: Vec::new(),
            watchable: true,
            scalable: false,
        }
    }

    #[doc(hidden)]
    pub fn plural(&self) -> &str {
        self.resource.split('.').next().unwrap_or_default()
    }

    #[doc(hidden)]
    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    /// Returns the URL path that lists its objects. `None` or an empty namespace means all namespaces.
    #[doc(hidden)]
    pub fn list_path(&self, namespace: Option<&str>) -> String {
        let namespace = namespace.filter(|name| self.namespaced && !name.is_empty());
        let namespace = namespace.map(|name| format!("/namespaces/{}", escape(name)));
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

/// Percent-encodes one segment of a URL path.
pub fn escape(segment: &str) -> impl std::fmt::Display {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    percent_encoding::utf8_percent_encode(segment, ESCAPED)
}

impl KindList {
    /// Accepts the same names as kubectl: plural, kind or short name, alone, with the group, or with
    /// the preferred version and the group.
    #[doc(hidden)]
    pub fn find(&self, resource: &str) -> Option<&Kind> {
        let resource = resource.to_lowercase();
        let (name, group) = match resource.split_once('.') {
            Some((name, group)) => (name, Some(group)),
            None => (&*resource, None),
        };
        let is_in_group = |kind: &Kind, group: &str| {
            kind.group == group || group.split_once('.') == Some((&kind.version, &kind.group))
        };
        let candidates = || self.kinds.iter().filter(|kind| group.is_none_or(|group| is_in_group(kind, group)));
        let has_alias =
            |kind: &&Kind| kind.kind.eq_ignore_ascii_case(name) || kind.short_names.iter().any(|short| short == name);
        candidates().find(|kind| kind.plural() == name).or_else(|| candidates().find(has_alias))
    }

    /// Returns the API group that `plural.group` or `plural.version.group` names, if its discovery has failed.
    pub(super) fn broken_group_of(&self, resource: &str) -> Option<&str> {
        let resource = resource.to_lowercase();
        let (_, after_plural) = resource.split_once('.')?;
        let is_version = |text: &str| text.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
        let after_version = after_plural.split_once('.').filter(|(first, _)| is_version(first)).map(|(_, rest)| rest);
        self.broken_groups
            .iter()
            .map(String::as_str)
            .find(|&group| group == after_plural || Some(group) == after_version)
    }

    /// Finds the kind that a reference names. Without an API version, it may be of any group.
    #[doc(hidden)]
    pub fn find_referenced(&self, reference: &ObjectReference) -> Option<&Kind> {
        let api_version = reference.api_version.as_deref();
        let group = api_version.map(|api_version| api_version.rsplit_once('/').map_or("", |(group, _)| group));
        self.kinds.iter().find(|kind| reference.kind == kind.kind && group.is_none_or(|group| group == kind.group))
    }

    /// Adds a kind, unless it is a subresource or cannot be listed. `kind.resource` must be the plural without the
    /// group. The caller must add a group's versions one after another, the preferred one first.
    pub(super) fn add(&mut self, kind: Kind, verbs: &[String]) -> Result<()> {
        if self.kinds.len() == MAX_KINDS || kind.group.len().max(kind.version.len()) > MAX_NAME_LEN {
            let message = format!("the server has more than {MAX_KINDS} kinds, or names of over {MAX_NAME_LEN} bytes");
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        let supports = |verb: &str| verbs.iter().any(|offered| offered == verb);
        let resource = if kind.group.is_empty() { kind.resource } else { format!("{}.{}", kind.resource, kind.group) };
        if !resource.contains('/') && supports("list") {
            self.kinds.push(Kind { resource, watchable: supports("watch"), ..kind });
        }
        Ok(())
    }

    /// Marks the last kind as scalable if `name` is its `scale` subresource. Servers without aggregated discovery
    /// list `deployments/scale` after `deployments`.
    pub(super) fn add_subresource(&mut self, group: &str, name: &str) {
        let is_parent = |kind: &&mut Kind| kind.group == group && name.strip_suffix("/scale") == Some(kind.plural());
        if let Some(kind) = self.kinds.last_mut().filter(is_parent) {
            kind.scalable = true;
        }
    }

    /// Keeps the first version of each kind, and names each broken group once.
    pub(super) fn deduplicated(mut self) -> Self {
        let mut seen_kinds = HashSet::new();
        let mut seen_groups = HashSet::new();
        self.kinds.retain(|kind| seen_kinds.insert(kind.resource.clone()));
        self.broken_groups.retain(|group| seen_groups.insert(group.clone()));
        self
    }
}
