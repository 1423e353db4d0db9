//! Flux's source-controller and kustomize-controller. Nothing reconciles a HelmRelease.

use serde_json::{Value as Json, json};

use super::{GitOps, Outcome, REPOSITORY, identity, items, text};
use crate::{api::contains, object_path};

const SOURCE: &str = "source.toolkit.fluxcd.io/v1";
const KUSTOMIZE: &str = "kustomize.toolkit.fluxcd.io/v1";
const HELM: &str = "helm.toolkit.fluxcd.io/v2";
pub const KINDS: [(&str, &str); 3] = [(SOURCE, "GitRepository"), (KUSTOMIZE, "Kustomization"), (HELM, "HelmRelease")];
const MANAGER: &str = "kustomize-controller";

fn object(api_version: &str, kind: &str, name: &str, spec: Json) -> Json {
    json!({ "apiVersion": api_version, "kind": kind, "metadata": { "namespace": "flux-system", "name": name }, "spec": spec })
}

/// The source `deploy`, which the other objects name.
pub fn git_repository() -> Json {
    object(
        SOURCE,
        "GitRepository",
        "deploy",
        json!({ "url": REPOSITORY, "ref": { "branch": "main" }, "interval": "1h" }),
    )
}

pub fn kustomization(name: &str, path: &str) -> Json {
    let source = json!({ "kind": "GitRepository", "name": "deploy" });
    object(KUSTOMIZE, "Kustomization", name, json!({ "sourceRef": source, "path": format!("./{path}"), "prune": true }))
}

pub fn helm_release(name: &str, chart: &str) -> Json {
    let chart = json!({ "spec": { "chart": chart, "sourceRef": { "kind": "GitRepository", "name": "deploy" } } });
    object(HELM, "HelmRelease", name, json!({ "chart": chart }))
}

fn requested_at(object: &Json) -> &Json {
    &object["metadata"]["annotations"]["reconcile.fluxcd.io/requestedAt"]
}

fn is_due(object: &Json) -> bool {
    let status = &object["status"];
    status["observedGeneration"] != object["metadata"]["generation"]
        || status["lastHandledReconcileAt"] != *requested_at(object)
}

fn report(gitops: &GitOps, object: &Json, mut status: Json, ready: Result<String, (&str, String)>) -> Outcome {
    let generation = &object["metadata"]["generation"];
    let (state, reason, message) = match ready {
        Ok(message) => ("True", "Succeeded", message),
        Err((reason, message)) => ("False", reason, message),
    };
    let condition = json!({ "type": "Ready", "status": state, "reason": reason, "message": message, "observedGeneration": generation });
    status["conditions"] = json!([condition]);
    status["observedGeneration"] = generation.clone();
    status["lastHandledReconcileAt"] = requested_at(object).clone();
    if contains(&object["status"], &status) {
        return Ok(());
    }
    let path = format!("{}/status?fieldManager=gotk-controller", object_path(object));
    gitops.api.json("PATCH", &path, Some(&json!({ "status": status }))).map(drop)
}

pub fn reconcile(gitops: &GitOps, corrects_drift: bool) -> Outcome {
    let is_active = |object: &&Json| object["spec"]["suspend"] != true;
    for source in gitops.list(SOURCE, "gitrepositories")?.iter().filter(is_active).filter(|it| is_due(it)) {
        let revision = format!("main@sha1:{}", gitops.head());
        let message = format!("stored artifact for revision '{revision}'");
        report(gitops, source, json!({ "artifact": { "revision": revision } }), Ok(message))?;
    }
    let sources = gitops.list(SOURCE, "gitrepositories")?;
    let all = gitops.list(KUSTOMIZE, "kustomizations")?;
    for kustomization in all.iter().filter(is_active) {
        let named = |objects: &[Json], name: &Json| objects.iter().find(|it| it["metadata"]["name"] == *name).cloned();
        let spec = &kustomization["spec"];
        let source = named(&sources, &spec["sourceRef"]["name"]).unwrap_or_default();
        let revision = text(&source["status"]["artifact"]["revision"]);
        if !corrects_drift && !is_due(kustomization) && kustomization["status"]["lastAppliedRevision"] == revision {
            continue;
        }
        let is_ready = |name| named(&all, name).is_some_and(|it| it["status"]["conditions"][0]["status"] == "True");
        if let Some(dependency) = items(&spec["dependsOn"]).iter().find(|it| !is_ready(&it["name"])) {
            let message = format!("dependency 'flux-system/{}' is not ready", text(&dependency["name"]));
            report(gitops, kustomization, json!({}), Err(("DependencyNotReady", message)))?;
        } else if let Some(manifests) = gitops.manifests(revision, &spec["path"]) {
            apply(gitops, kustomization, manifests, revision)?;
        } else {
            let message = format!("kustomization path not found: {}", text(&spec["path"]));
            report(gitops, kustomization, json!({}), Err(("ArtifactFailed", message)))?;
        }
    }
    Ok(())
}

fn apply(gitops: &GitOps, kustomization: &Json, manifests: &[Json], revision: &str) -> Outcome {
    let mut entries = Vec::new();
    for manifest in manifests {
        let mut object = manifest.clone();
        for field in ["name", "namespace"] {
            let label = format!("kustomize.toolkit.fluxcd.io/{field}");
            object["metadata"]["labels"][label] = kustomization["metadata"][field].clone();
        }
        gitops.api.apply(MANAGER, &object)?;
        let [group, kind, namespace, name] = identity(manifest);
        entries.push(json!({ "id": format!("{namespace}_{name}_{group}_{kind}"), "v": "v1" }));
    }
    let stale = items(&kustomization["status"]["inventory"]["entries"]).iter().filter(|it| !entries.contains(it));
    for entry in stale.filter(|_| kustomization["spec"]["prune"] == true) {
        let [namespace, name, group, kind] = text(&entry["id"]).split('_').collect::<Vec<_>>().try_into().unwrap();
        gitops.api.json("DELETE", &GitOps::path_of(group, kind, namespace, name), None).ok();
    }
    let status = json!({ "lastAppliedRevision": revision, "inventory": { "entries": entries } });
    report(gitops, kustomization, status, Ok(format!("Applied revision: {revision}")))
}
