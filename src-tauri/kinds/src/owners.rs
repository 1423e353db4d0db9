//! The tools that deploy an object, as its labels and annotations name them.

use serde_json::Value as Json;

use crate::{
    gitops::GitOpsObject,
    meta::ObjectMeta,
    parse,
    resources::{APPLICATIONS, HELM_RELEASES, KUSTOMIZATIONS},
    untyped::{api_group, text},
};

/// Argo CD's manifests install it here. It is tried if the role may not list Applications in all namespaces.
pub const USUAL_ARGO_NAMESPACE: &str = "argocd";
const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
/// The prefixes of the labels and annotations with which Helm, Argo CD and Flux mark the objects that they manage.
pub(crate) const OWNERSHIP_PREFIXES: [&str; 8] = [
    "app.kubernetes.io/instance",
    "app.kubernetes.io/managed-by",
    "argocd.argoproj.io/instance",
    TRACKING_ID,
    "helm.toolkit.fluxcd.io/name",
    "kustomize.toolkit.fluxcd.io/name",
    "helm.sh/chart",
    "meta.helm.sh/",
];

/// A tool's object that applies another object.
#[derive(Clone, Debug, PartialEq)]
pub enum Deployer {
    GitOps(GitOpsRef),
    /// A release that the `helm` command manages.
    Helm {
        namespace: String,
        name: String,
    },
}

/// Names an Application, a Kustomization or a HelmRelease.
#[derive(Clone, Debug, PartialEq)]
pub struct GitOpsRef {
    pub resource: &'static str,
    /// Argo CD leaves out the namespace of an Application that is in its own.
    pub namespace: Option<String>,
    pub name: String,
    /// False if only `app.kubernetes.io/instance` names it. Many charts set that label too.
    pub is_certain: bool,
}

impl GitOpsRef {
    pub fn kind(&self) -> &'static str {
        match self.resource {
            APPLICATIONS => "Application",
            KUSTOMIZATIONS => "Kustomization",
            _ => "HelmRelease",
        }
    }

    /// Chooses the deployer of `object` among the objects of its own cluster that have this name.
    ///
    /// One that lists the object is preferred. One that does not is taken only if it is the only one, and the
    /// reference is certain.
    pub fn choose<T>(&self, object: &Json, mut candidates: Vec<T>, json_of: impl Fn(&T) -> &Json) -> Option<T> {
        let lists = |it: &T| GitOpsObject::parse(self.resource, json_of(it)).is_some_and(|parsed| parsed.lists(object));
        let only = (self.is_certain && candidates.len() == 1).then_some(0);
        let index = candidates.iter().position(lists).or(only)?;
        Some(candidates.swap_remove(index))
    }
}

/// Returns the tools that deploy an object, the nearest first.
pub fn deployers(json: &Json) -> Vec<Deployer> {
    let metadata: ObjectMeta = parse(&json["metadata"]);
    // A Deployment copies its annotations to its ReplicaSets.
    if metadata.controller().is_some_and(|owner| owner.kind == "Deployment") {
        return Vec::new();
    }
    let helm_release = flux_ref(&metadata, HELM_RELEASES, "helm.toolkit.fluxcd.io");
    let plain_release = plain_helm_release(&metadata).filter(|_| helm_release.is_none());
    let is_reconciled = metadata.annotation("kustomize.toolkit.fluxcd.io/reconcile") != Some("disabled");
    let kustomization = flux_ref(&metadata, KUSTOMIZATIONS, "kustomize.toolkit.fluxcd.io").filter(|_| is_reconciled);
    let gitops = [helm_release, kustomization, application_ref(json, &metadata)];
    gitops.into_iter().flatten().map(Deployer::GitOps).chain(plain_release).collect()
}

/// Returns the deployers that are GitOps objects.
pub fn gitops_deployers(json: &Json) -> Vec<GitOpsRef> {
    let as_gitops = |deployer| match deployer {
        Deployer::GitOps(reference) => Some(reference),
        Deployer::Helm { .. } => None,
    };
    deployers(json).into_iter().filter_map(as_gitops).collect()
}

fn plain_helm_release(metadata: &ObjectMeta) -> Option<Deployer> {
    let name = metadata.annotation("meta.helm.sh/release-name")?;
    let namespace = metadata.annotation("meta.helm.sh/release-namespace").unwrap_or(&metadata.namespace);
    Some(Deployer::Helm { namespace: namespace.into(), name: name.into() })
}

fn flux_ref(metadata: &ObjectMeta, resource: &'static str, group: &str) -> Option<GitOpsRef> {
    let name = metadata.label(&format!("{group}/name"))?;
    let namespace = metadata.label(&format!("{group}/namespace")).unwrap_or(&metadata.namespace);
    Some(GitOpsRef { resource, namespace: Some(namespace.into()), name: name.into(), is_certain: true })
}

fn application_ref(json: &Json, metadata: &ObjectMeta) -> Option<GitOpsRef> {
    let (instance, is_certain) = application_instance(json, metadata)?;
    let (namespace, name) = match instance.split_once('_') {
        Some((namespace, name)) => (Some(namespace.to_owned()), name),
        None => (None, instance),
    };
    (!name.is_empty()).then(|| GitOpsRef { resource: APPLICATIONS, namespace, name: name.into(), is_certain })
}

/// Returns `name` or `namespace_name`, and whether Argo CD is known to have written it.
fn application_instance<'a>(json: &Json, metadata: &'a ObjectMeta) -> Option<(&'a str, bool)> {
    if let Some(tracking_id) = metadata.annotation(TRACKING_ID) {
        return tracking_application(tracking_id, json, metadata).map(|instance| (instance, true));
    }
    if let Some(instance) = metadata.label("argocd.argoproj.io/instance") {
        return Some((instance, true));
    }
    let argo_has_written = metadata.managed_fields.iter().any(|entry| entry.manager.starts_with("argocd"));
    Some((metadata.label("app.kubernetes.io/instance")?, argo_has_written))
}

/// The id is `application:group/kind:namespace/name`. Argo CD ignores one that was copied from another object.
fn tracking_application<'a>(tracking_id: &'a str, json: &Json, metadata: &ObjectMeta) -> Option<&'a str> {
    let (application, rest) = tracking_id.split_once(':')?;
    let (group_and_kind, key) = rest.split_once(':')?;
    let (namespace, name) = key.split_once('/')?;
    let is_same_kind = group_and_kind == format!("{}/{}", api_group(json), text(&json["kind"]));
    // The id of a cluster-scoped object has the Application's destination namespace.
    let is_same_namespace = metadata.namespace.is_empty() || namespace == metadata.namespace;
    (is_same_kind && is_same_namespace && name == metadata.name).then_some(application)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn describe(labels: Json, annotations: Json) -> Vec<String> {
        let metadata = json!({ "namespace": "shop", "name": "web", "labels": labels, "annotations": annotations });
        let found = deployers(&json!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata }));
        let describe = |deployer| match deployer {
            Deployer::Helm { namespace, name } => format!("helm {namespace}/{name}"),
            Deployer::GitOps(GitOpsRef { resource, namespace, name, is_certain }) => {
                format!("{resource:.4} {}/{name}{}", namespace.unwrap_or_default(), if is_certain { "" } else { "?" })
            }
        };
        found.into_iter().map(describe).collect()
    }

    #[test]
    fn a_tracking_id_counts_only_on_the_object_that_it_names() {
        for (id, expected) in [
            ("store:apps/Deployment:shop/web", vec!["appl /store"]),
            ("team_store:apps/Deployment:shop/web", vec!["appl team/store"]),
            ("store:apps/Deployment:shop/other", vec![]),
            ("store:apps/Deployment:other/web", vec![]),
            ("store:example.com/Shop:shop/web", vec![]),
            ("store", vec![]),
        ] {
            assert_eq!(describe(json!({}), json!({ TRACKING_ID: id })), expected, "{id}");
        }
    }

    #[test]
    fn a_release_of_flux_is_not_also_a_plain_release_and_the_common_label_is_only_a_hint() {
        let release = json!({ "meta.helm.sh/release-name": "store" });
        let flux = json!({ "helm.toolkit.fluxcd.io/name": "store", "helm.toolkit.fluxcd.io/namespace": "flux" });
        assert_eq!(describe(flux, release.clone()), ["helm flux/store"]);
        assert_eq!(
            describe(json!({ "app.kubernetes.io/instance": "store" }), release),
            ["appl /store?", "helm shop/store"]
        );
    }
}
