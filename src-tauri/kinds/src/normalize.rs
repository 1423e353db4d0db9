//! Removes the fields that differ between any two objects, so that a comparison shows only what their authors wrote.

use serde_json::Value as Json;

use crate::{
    Object,
    meta::LAST_APPLIED,
    owners::OWNERSHIP_PREFIXES,
    resources::JOBS,
    untyped::{entries, set, without_server_metadata},
};

const IGNORED_ANNOTATION_PREFIXES: [&str; 11] = [
    LAST_APPLIED,
    "kubectl.kubernetes.io/restartedAt",
    "kubernetes.io/change-cause",
    "deployment.kubernetes.io/",
    "deprecated.daemonset.",
    "argocd.argoproj.io/tracking-id",
    "pv.kubernetes.io/",
    "volume.kubernetes.io/selected-node",
    "volume.kubernetes.io/storage-provisioner",
    "volume.beta.kubernetes.io/storage-provisioner",
    "meta.helm.sh/release-namespace",
];
const IGNORED_LABEL_PREFIXES: [&str; 4] =
    ["pod-template-hash", "controller-revision-hash", "controller-uid", "batch.kubernetes.io/controller-uid"];

/// Returns what the object's author specified, without its identity, its status and the fields that the cluster
/// fills in.
pub fn normalize(resource: &str, json: &Json) -> Json {
    let mut object = without_server_metadata(json);
    for field in ["name", "namespace", "generateName", "ownerReferences", "finalizers"] {
        set(&mut object, &["metadata", field], None);
    }
    set(&mut object, &["status"], None);
    for pointer in ["/metadata", "/spec/template/metadata"] {
        if let Some(metadata) = object.pointer_mut(pointer) {
            remove_ignored_keys(metadata, "annotations", &IGNORED_ANNOTATION_PREFIXES);
            remove_ignored_keys(metadata, "labels", &IGNORED_LABEL_PREFIXES);
        }
    }
    Object::parse(resource, json).rules.remove_assigned_fields(&mut object);
    object
}

/// Returns the manifest of a new object like this one. It has no ownership labels, so that no tool prunes it.
pub fn copy_manifest(resource: &str, json: &Json, namespace: Option<&str>, name: &str) -> Json {
    let mut manifest = normalize(resource, &Object::for_recreation(resource, json));
    if let Some(metadata) = manifest.get_mut("metadata") {
        remove_ignored_keys(metadata, "annotations", &OWNERSHIP_PREFIXES);
        remove_ignored_keys(metadata, "labels", &OWNERSHIP_PREFIXES);
    }
    // The server adds these to a Job, and refuses those of another name.
    for pointer in ["/metadata", "/spec/template/metadata"].into_iter().filter(|_| resource == JOBS) {
        if let Some(metadata) = manifest.pointer_mut(pointer) {
            remove_ignored_keys(metadata, "labels", &["job-name", "batch.kubernetes.io/job-name"]);
        }
    }
    set(&mut manifest, &["metadata", "name"], Some(name.into()));
    set(&mut manifest, &["metadata", "namespace"], namespace.map(Json::from));
    manifest
}

/// Removes the labels or annotations that have one of the prefixes, and the map itself if no key is left.
fn remove_ignored_keys(metadata: &mut Json, field: &str, prefixes: &[&str]) {
    let is_ignored = |key: &str| prefixes.iter().any(|prefix| key.starts_with(prefix));
    let kept = entries(&metadata[field]).filter(|(key, _)| !is_ignored(key));
    let kept: Json = kept.map(|(key, value)| (key, value.clone())).collect();
    let is_empty = entries(&kept).next().is_none();
    set(metadata, &[field], (!is_empty).then_some(kept));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        fixtures::yaml,
        resources::{CLAIMS, SERVICES},
    };

    #[test]
    fn a_copy_has_no_owner_and_nothing_that_the_cluster_assigned() {
        let service = yaml(
            "{metadata: {name: web, uid: u, labels: {app: web, kustomize.toolkit.fluxcd.io/name: apps},
              annotations: {meta.helm.sh/release-name: web}}, spec: {clusterIP: 10.0.0.1, ports: [{port: 80}]}}",
        );
        let expected = yaml("{metadata: {name: b, namespace: a, labels: {app: web}}, spec: {ports: [{port: 80}]}}");
        assert_eq!(copy_manifest(SERVICES, &service, Some("a"), "b"), expected);
    }

    #[test]
    fn two_equal_installs_are_the_same() {
        for (resource, template) in [
            (SERVICES, "spec: {type: NodePort, clusterIP: 10.0.0.#, ports: [{port: 80, nodePort: 3000#}]}"),
            (SERVICES, "metadata: {annotations: {meta.helm.sh/release-namespace: shop-#}}"),
            (CLAIMS, "metadata: {annotations: {volume.kubernetes.io/selected-node: node-#}}"),
        ] {
            let install = |number| normalize(resource, &yaml(&template.replace('#', number)));
            assert_eq!(install("1"), install("2"), "{template}");
        }
    }
}
