//! What a user should know of a change that loses nothing: who will put a value back, and what will not work.

use std::sync::LazyLock;

use kubetend_common::Result;
use kubetend_kinds::object::{containers, controller, list, meta, template, text};
use regex::Regex;
use serde_json::Value as Json;

use super::{deletion::finalizers, update::is_only_restart};
use crate::changes::{
    Effect,
    address::{Address, VOLUMES},
    fields::Fields,
    pair::{Pair, Removal},
    secret::is_secret,
};

/// The API server takes any text for an image.
static IMAGE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)^([\w.-]+(:\d+)?/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]*)?(@\w+:[0-9a-f]+)?$").ok());

/// `autoscalers` are those of the object's namespace. They are needed only if the replicas change.
pub fn warnings(pair: &Pair, autoscalers: &Result<Vec<Json>>, is_undoable: bool) -> Vec<String> {
    if matches!(pair.effect(), Effect::Unchanged | Effect::Evicted) {
        return Vec::new();
    }
    let pair = pair.of_whole_object();
    let address = &pair.address;
    let mut warnings = Vec::new();
    match (&pair.before, &pair.after) {
        (Some(before), Some(after)) => {
            // Helm, Argo CD and Flux leave alone what they did not write.
            let adds_container = before["spec"]["ephemeralContainers"] != after["spec"]["ephemeralContainers"];
            if !is_only_restart(before, after) && !adds_container {
                warnings.extend(managers(address, before, Some(after)));
            }
            warnings.extend(paused(address, before, after));
            warnings.extend(autoscaler(address, before, after, autoscalers));
            warnings.extend(later_losses(address, before, after));
        }
        (Some(before), None) => {
            warnings.extend(managers(address, before, None));
            warnings.extend(of_deletion(address, before, pair.removal));
        }
        (None, _) => {}
    }
    warnings.extend(pair.after.iter().flat_map(|after| malformed_images(pair.before.as_ref(), after)));
    if is_secret(address) && is_undoable {
        warnings
            .push("A Secret's values are never written to disk, so its undo lasts only while Kubetend runs.".into());
    }
    warnings
}

fn managers(address: &Address, object: &Json, after: Option<&Json>) -> Vec<String> {
    let is_update = after.is_some();
    let mut managers = Vec::new();
    // A Deployment copies its annotations to its ReplicaSets.
    if controller(object).is_none() || !address.is(&["replicasets.apps"]) {
        managers.extend(deployers(&object["metadata"]));
    }
    let warns_of_added_fields = !managers.is_empty() && after.is_some_and(|after| adds_fields(object, after));
    // A pod's controller does not look at its fields, and a CronJob makes no Job twice.
    if let Some(owner) = controller(object).filter(|_| !address.is(&["pods", "jobs.batch"])) {
        let when = if is_update { " if they are among those that it sets" } else { "" };
        managers.push((format!("The {} {}", text(&owner["kind"]), text(&owner["name"])), when));
    }
    let action = if is_update { "put the values back" } else { "make it again" };
    let sentence = |(who, when)| format!("{who} manages {}, and will {action}{when}.", address.title());
    let mut warnings: Vec<_> = managers.into_iter().map(sentence).collect();
    if warns_of_added_fields {
        warnings.push(format!(
            "The next upgrade or sync keeps the fields that you add to {}. If they conflict with its own, it fails \
             until you undo this.",
            address.title()
        ));
    }
    warnings
}

/// The server tells ports apart by number and protocol, so to change either is to add a port.
fn adds_fields(before: &Json, after: &Json) -> bool {
    let before = Fields::of(before);
    let is_port_key = |path: &str| {
        path.contains("ports[") && ["].port", "].containerPort", "].protocol"].iter().any(|key| path.ends_with(key))
    };
    let after = Fields::of(after);
    let is_added = |path: &String| {
        // The server leaves an empty map where a field such as `resources` was removed.
        let has_value = after.get(path).is_some_and(|value| value.as_object().is_none_or(|map| !map.is_empty()));
        has_value && (before.get(path).is_none() || is_port_key(path))
    };
    before.changed_in(&after).iter().any(is_added)
}

/// The tools that deploy an object, each with when it acts.
fn deployers(metadata: &Json) -> Vec<(String, &'static str)> {
    let label = |key: &str| metadata["labels"][key].as_str();
    let annotation = |key: &str| metadata["annotations"][key].as_str();
    let mut deployers = Vec::new();

    let argo_has_written = list(&metadata["managedFields"]).iter().any(|it| text(&it["manager"]).starts_with("argocd"));
    let application = annotation("argocd.argoproj.io/tracking-id")
        .and_then(|id| id.split(':').next())
        .or(label("argocd.argoproj.io/instance"))
        .or(label("app.kubernetes.io/instance").filter(|_| argo_has_written));
    if let Some(name) = application {
        deployers.push((format!("The Argo CD application {name}"), " when it next syncs"));
    }
    let is_reconciled = annotation("kustomize.toolkit.fluxcd.io/reconcile") != Some("disabled");
    if let Some(name) = label("kustomize.toolkit.fluxcd.io/name").filter(|_| is_reconciled) {
        deployers.push((format!("The Flux Kustomization {name}"), " when it next reconciles"));
    }
    if let Some(name) = label("helm.toolkit.fluxcd.io/name") {
        deployers.push((format!("The Flux HelmRelease {name}"), " when it next upgrades or corrects drift"));
    } else if let Some(name) = annotation("meta.helm.sh/release-name") {
        deployers.push((format!("The Helm release {name}"), " at its next upgrade"));
    }
    deployers
}

fn paused(address: &Address, before: &Json, after: &Json) -> Option<String> {
    let waits = after["spec"]["paused"] == true && after["spec"]["template"] != before["spec"]["template"];
    waits.then(|| format!("{} is paused, so its pods stay as they are until it is resumed.", address.title()))
}

fn autoscaler(address: &Address, before: &Json, after: &Json, autoscalers: &Result<Vec<Json>>) -> Option<String> {
    let replicas = &after["spec"]["replicas"];
    if *replicas == before["spec"]["replicas"] {
        return None;
    }
    let autoscalers = match autoscalers {
        Ok(autoscalers) => autoscalers,
        Err(error) => {
            return Some(format!("It is not known whether an autoscaler will put the replicas back: {error}"));
        }
    };
    let autoscaler = autoscalers.iter().find(|autoscaler| {
        let target = &autoscaler["spec"]["scaleTargetRef"];
        target["kind"] == *address.kind.kind && target["name"] == *address.name
    })?;
    let name = meta(autoscaler, "name");
    let min = autoscaler["spec"]["minReplicas"].as_i64().unwrap_or(1);
    let max = &autoscaler["spec"]["maxReplicas"];
    Some(if *replicas == 0 && min > 0 {
        format!("The autoscaler {name} does nothing while {} has no replicas.", address.title())
    } else {
        format!("The autoscaler {name} will set the replicas again, to between {min} and {max}.")
    })
}

/// Settings that make a later change lose data.
fn later_losses(address: &Address, before: &Json, after: &Json) -> Vec<String> {
    let title = address.title();
    let becomes_delete = |pointer: &str| {
        let is_delete = |object: &Json| object.pointer(pointer).is_some_and(|policy| policy == "Delete");
        is_delete(after) && !is_delete(before)
    };
    let mut warnings = Vec::new();
    if becomes_delete("/spec/persistentVolumeClaimRetentionPolicy/whenScaled") {
        warnings.push(format!("From now on, scaling {title} down deletes volume claims."));
    }
    if becomes_delete("/spec/persistentVolumeClaimRetentionPolicy/whenDeleted") {
        warnings.push(format!("From now on, deleting {title} deletes its volume claims."));
    }
    if address.is(&[VOLUMES]) && becomes_delete("/spec/persistentVolumeReclaimPolicy") {
        warnings.push(format!("From now on, the data of {title} is deleted with its claim."));
    }
    warnings
}

fn of_deletion(address: &Address, object: &Json, removal: Removal) -> Vec<String> {
    let mut warnings = Vec::new();
    if address.is(&["pods"]) && matches!(removal, Removal::Delete { grace_period: Some(0), .. }) {
        warnings
            .push("With no grace period the pod is forgotten at once, while its processes may go on running.".into());
    }
    if !meta(object, "deletionTimestamp").is_empty() {
        warnings.push(format!("{} is being deleted already.", address.title()));
    }
    let finalizers = finalizers(object);
    if !finalizers.is_empty() {
        warnings.push(format!("{} stays until its finalizers are done: {}.", address.title(), finalizers.join(", ")));
    }
    warnings
}

fn malformed_images(before: Option<&Json>, after: &Json) -> Vec<String> {
    let old = before.map(images).unwrap_or_default();
    let is_malformed = |image: &&str| !image.is_empty() && IMAGE.as_ref().is_some_and(|form| !form.is_match(image));
    let new = images(after).into_iter().filter(|image| !old.contains(image));
    new.filter(is_malformed)
        .map(|image| format!("\"{image}\" is not the name of an image, so no node can pull it."))
        .collect()
}

fn images(object: &Json) -> Vec<&str> {
    let Some(pod) = template(object) else { return Vec::new() };
    containers(pod)
        .chain(list(&pod["spec"]["ephemeralContainers"]))
        .map(|container| text(&container["image"]))
        .collect()
}
