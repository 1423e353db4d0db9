//! The manifests that client-side tools keep of an object, and compare with at their next apply.

use serde_json::Value as Json;

use crate::{
    fields::FieldValues,
    meta::{LAST_APPLIED, ObjectMeta},
    parse,
    resources::is_custom,
};

/// Where a tool keeps the manifest that it last applied. The tool removes only the fields that this manifest has.
#[derive(Debug, PartialEq)]
pub enum StoredManifest {
    /// The annotation of `kubectl apply`.
    LastApplied,
    /// The record of a release that Helm applies client-side, as Helm 3 always does.
    HelmRelease { namespace: String, name: String, is_managed_by_flux: bool },
}

impl StoredManifest {
    pub fn of(resource: &str, object: &Json) -> Vec<Self> {
        let metadata: ObjectMeta = parse(&object["metadata"]);
        // A Deployment copies its annotations to its ReplicaSets.
        if metadata.controller().is_some_and(|owner| owner.kind == "Deployment") {
            return Vec::new();
        }
        let is_server_side = |manager: &str| {
            metadata.managed_fields.iter().any(|entry| entry.manager == manager && entry.operation == "Apply")
        };
        let mut manifests = Vec::new();
        if metadata.annotation(LAST_APPLIED).is_some() && !is_server_side("kubectl") {
            manifests.push(Self::LastApplied);
        }
        // For a custom kind, Helm 3 sends only what has changed in the chart.
        if let Some(name) = metadata.annotation("meta.helm.sh/release-name")
            && !is_custom(resource)
            && !is_server_side("helm")
        {
            let namespace = metadata.annotation("meta.helm.sh/release-namespace").unwrap_or(&metadata.namespace);
            let is_managed_by_flux = metadata.label("helm.toolkit.fluxcd.io/name").is_some();
            manifests.push(Self::HelmRelease { namespace: namespace.into(), name: name.into(), is_managed_by_flux });
        }
        manifests
    }

    /// The command that applies the manifest again.
    pub fn command(&self) -> &'static str {
        match self {
            Self::LastApplied => "kubectl apply",
            Self::HelmRelease { .. } => "helm upgrade",
        }
    }

    /// Where a change is written, if the tool must know of it.
    pub fn title(&self) -> String {
        match self {
            Self::LastApplied => "the last-applied annotation".into(),
            Self::HelmRelease { name, .. } => format!("a new revision of the Helm release {name}"),
        }
    }
}

/// Returns the paths of the fields that an update adds. The server tells ports apart by number and protocol, so to
/// change either is to add a port.
pub(super) fn added_fields(before: &Json, after: &Json) -> Vec<String> {
    let before = FieldValues::of(before);
    let after = FieldValues::of(after);
    let is_port_key = |path: &str| {
        path.contains("ports[") && ["].port", "].containerPort", "].protocol"].iter().any(|key| path.ends_with(key))
    };
    let is_added = |path: &String| {
        // The server leaves an empty map where a field such as `resources` was removed.
        let has_value = after.get(path).is_some_and(|value| value.as_object().is_none_or(|map| !map.is_empty()));
        has_value && (before.get(path).is_none() || is_port_key(path))
    };
    before.changed_in(&after).into_iter().filter(is_added).collect()
}

/// Returns whether an update adds a field that may exclude one of a stored manifest, as `httpGet` excludes `tcpSocket`.
pub fn may_conflict_with_stored_manifest(before: &Json, after: &Json) -> bool {
    const INDEPENDENT: [&str; 5] =
        ["spec.replicas", "spec.paused", "spec.suspend", "spec.unschedulable", "spec.ephemeralContainers"];
    let may_conflict = |path: &String| {
        path.starts_with("spec.") && !path.contains(".metadata.") && !INDEPENDENT.iter().any(|it| path.starts_with(it))
    };
    added_fields(before, after).iter().any(may_conflict)
}
