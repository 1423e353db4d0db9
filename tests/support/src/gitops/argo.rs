//! Argo CD's application controller and ApplicationSet controller.

use serde_json::{Value as Json, json};

use super::{GitOps, Outcome, REPOSITORY, identity, items, text};
use crate::{api::contains, object_path};

pub const API_VERSION: &str = "argoproj.io/v1alpha1";
const REFRESH: &str = "argocd.argoproj.io/refresh";

/// An Application that syncs automatically, with self-heal and without pruning.
pub fn application(name: &str, path: &str) -> Json {
    let spec = json!({
        "project": "default",
        "source": { "repoURL": REPOSITORY, "path": path, "targetRevision": "main" },
        "destination": { "server": "https://kubernetes.default.svc" },
        "syncPolicy": { "automated": { "selfHeal": true } },
    });
    json!({ "apiVersion": API_VERSION, "kind": "Application", "metadata": { "namespace": "argocd", "name": name }, "spec": spec })
}

/// An ApplicationSet that generates this one Application.
pub fn application_set(name: &str, application: &Json) -> Json {
    let template = json!({ "metadata": { "name": application["metadata"]["name"] }, "spec": application["spec"] });
    let spec = json!({ "generators": [{ "list": { "elements": [{}] } }], "template": template });
    json!({ "apiVersion": API_VERSION, "kind": "ApplicationSet", "metadata": { "namespace": "argocd", "name": name }, "spec": spec })
}

pub fn reconcile(gitops: &GitOps, corrects_drift: bool) -> Outcome {
    for set in gitops.list(API_VERSION, "applicationsets")? {
        generate(gitops, &set)?;
    }
    for application in gitops.list(API_VERSION, "applications")? {
        reconcile_application(gitops, &application, corrects_drift)?;
    }
    Ok(())
}

/// Resets the Application's spec, labels and annotations to the template, except for the ignored differences.
fn generate(gitops: &GitOps, set: &Json) -> Outcome {
    let template = &set["spec"]["template"];
    let name = text(&template["metadata"]["name"]);
    let mut wanted = application(name, "");
    wanted["spec"] = template["spec"].clone();
    let owner = json!({ "apiVersion": API_VERSION, "kind": "ApplicationSet", "name": set["metadata"]["name"], "uid": set["metadata"]["uid"], "controller": true });
    wanted["metadata"]["ownerReferences"] = json!([owner]);
    let path = object_path(&wanted);
    let Ok(live) = gitops.api.json("GET", &path, None) else {
        return gitops.api.apply("argocd-applicationset-controller", &wanted);
    };

    let rules = items(&set["spec"]["ignoreApplicationDifferences"])
        .iter()
        .filter(|it| it["name"].is_null() || it["name"] == name);
    let pointers: Vec<_> = rules.flat_map(|rule| items(&rule["jsonPointers"])).map(text).collect();
    let mut updated = live.clone();
    updated["spec"] = wanted["spec"].take();
    if pointers.contains(&"/spec/syncPolicy") {
        updated["spec"]["syncPolicy"] = live["spec"]["syncPolicy"].clone();
    }
    for field in ["labels", "annotations"] {
        let is_kept =
            |key: &str| key == REFRESH || pointers.contains(&&*format!("/metadata/{field}/{}", key.replace('/', "~1")));
        if let Some(map) = updated["metadata"].get_mut(field).and_then(Json::as_object_mut) {
            map.retain(|key, _| is_kept(key));
        }
    }
    if updated == live { Ok(()) } else { gitops.api.json("PUT", &path, Some(&updated)).map(drop) }
}

/// A sync takes two steps, so that it can be seen running.
fn reconcile_application(gitops: &GitOps, application: &Json, corrects_drift: bool) -> Outcome {
    let status = &application["status"];
    let is_refreshed =
        application["metadata"]["annotations"][REFRESH].is_string() || status["sync"]["revision"].is_null();
    let revision = if is_refreshed { gitops.head() } else { text(&status["sync"]["revision"]).into() };
    let now = jiff::Timestamp::now().to_string();
    let mut patch = json!({ "metadata": { "annotations": { REFRESH: null } }, "status": {} });

    let operation = &application["operation"];
    if operation.is_object() && status["operationState"]["phase"] == "Running" {
        let synced = operation["sync"]["revision"].as_str().unwrap_or(&revision);
        let (phase, message) = match sync(gitops, application, synced, operation["sync"]["prune"] == true) {
            Ok(()) => ("Succeeded", "successfully synced (all tasks run)".into()),
            Err(error) => ("Failed", format!("one or more objects failed to apply, reason: {error}")),
        };
        patch["operation"] = Json::Null;
        patch["status"]["operationState"] =
            json!({ "phase": phase, "message": message, "finishedAt": now, "syncResult": { "revision": synced } });
    } else if operation.is_object() {
        patch["status"]["operationState"] = json!({ "phase": "Running", "message": "one or more tasks are running", "startedAt": now, "finishedAt": null });
    }

    let resources = compare(gitops, application, &revision);
    let automated = &application["spec"]["syncPolicy"]["automated"];
    let differs = |it: &Json| it["status"] == "OutOfSync";
    let needs_sync =
        resources.iter().any(|it| differs(it) && (it["requiresPruning"] != true || automated["prune"] == true));
    let is_new_revision = status["operationState"]["syncResult"]["revision"] != revision;
    let heals = automated["selfHeal"] == true && corrects_drift;
    if automated.is_object() && operation.is_null() && needs_sync && (is_new_revision || heals) {
        patch["operation"] = json!({ "sync": { "revision": revision, "prune": automated["prune"] == true } });
    }
    let sync_status = if resources.iter().any(differs) { "OutOfSync" } else { "Synced" };
    patch["status"]["sync"] = json!({ "status": sync_status, "revision": revision });
    patch["status"]["health"] = json!({ "status": "Healthy" });
    patch["status"]["resources"] = resources.into();
    if contains(application, &patch) && !corrects_drift {
        return Ok(());
    }
    patch["status"]["reconciledAt"] = now.into();
    let path = format!("{}?fieldManager=argocd-application-controller", object_path(application));
    gitops.api.json("PATCH", &path, Some(&patch)).map(drop)
}

fn resource_path(resource: &Json) -> String {
    let [group, kind, namespace, name] = ["group", "kind", "namespace", "name"].map(|field| text(&resource[field]));
    GitOps::path_of(group, kind, namespace, name)
}

fn compare(gitops: &GitOps, application: &Json, revision: &str) -> Vec<Json> {
    let mut resources = Vec::new();
    for manifest in gitops.manifests(revision, &application["spec"]["source"]["path"]).into_iter().flatten() {
        let [group, kind, namespace, name] = identity(manifest);
        let is_synced =
            gitops.api.json("GET", &object_path(manifest), None).is_ok_and(|live| contains(&live, manifest));
        let status = if is_synced { "Synced" } else { "OutOfSync" };
        resources.push(json!({ "group": group, "kind": kind, "namespace": namespace, "name": name, "status": status }));
    }
    for earlier in items(&application["status"]["resources"]) {
        let path = resource_path(earlier);
        if !resources.iter().any(|it| resource_path(it) == path) && gitops.api.json("GET", &path, None).is_ok() {
            let mut extra = earlier.clone();
            extra["status"] = "OutOfSync".into();
            extra["requiresPruning"] = true.into();
            resources.push(extra);
        }
    }
    resources
}

fn sync(gitops: &GitOps, application: &Json, revision: &str, prune: bool) -> Outcome {
    for manifest in gitops.manifests(revision, &application["spec"]["source"]["path"]).into_iter().flatten() {
        let [group, kind, namespace, name] = identity(manifest);
        let tracking_id = format!("{}:{group}/{kind}:{namespace}/{name}", text(&application["metadata"]["name"]));
        let mut object = manifest.clone();
        object["metadata"]["annotations"]["argocd.argoproj.io/tracking-id"] = tracking_id.into();
        gitops.api.apply("argocd-controller", &object)?;
    }
    let extra = compare(gitops, application, revision).into_iter().filter(|it| prune && it["requiresPruning"] == true);
    extra.map(|resource| resource_path(&resource)).try_for_each(|path| gitops.api.json("DELETE", &path, None).map(drop))
}
