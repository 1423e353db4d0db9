//! How Helm's manifests relate to the live objects: what an upgrade makes of one, and how one has drifted.

mod drift;
mod merge;

use serde_json::Value as Json;

pub use self::{drift::drifted_fields, merge::merge_client_side};
use crate::untyped::{set, text};

/// Returns whether Helm leaves the object in place when its release no longer has it.
pub fn is_kept(object: &Json) -> bool {
    text(&object["metadata"]["annotations"]["helm.sh/resource-policy"]).trim().eq_ignore_ascii_case("keep")
}

/// Adds the label and the annotations that Helm gives each object that it writes.
pub fn add_ownership(manifest: &mut Json, release_namespace: &str, release: &str) {
    set(manifest, &["metadata", "labels", "app.kubernetes.io/managed-by"], Some("Helm".into()));
    set(manifest, &["metadata", "annotations", "meta.helm.sh/release-name"], Some(release.into()));
    set(manifest, &["metadata", "annotations", "meta.helm.sh/release-namespace"], Some(release_namespace.into()));
}
