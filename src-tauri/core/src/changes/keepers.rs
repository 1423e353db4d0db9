//! Who will put a changed value back.

use serde_json::Value as Json;

use super::{
    Effect,
    address::{Address, items},
    step::Done,
    wire::Wire,
};
use crate::object::{controller, list, text};

/// With `is_ours`, only fields are changed that no manager writes.
pub async fn of(wire: &Wire, address: &Address, done: &Done, is_ours: bool) -> Vec<String> {
    let Some(before) = done.before.as_ref().filter(|_| done.effect() != Effect::Unchanged) else { return Vec::new() };
    // A scale has neither labels nor owners. A role that cannot read the object itself learns less.
    let whole = match address.is_scale {
        true => wire.find(&Address { is_scale: false, ..address.clone() }).await.ok().flatten(),
        false => None,
    };
    let outcome = if done.after.is_some() { "put the values back" } else { "make it again" };
    let managers = managers(whole.as_ref().unwrap_or(before), address, done.after.is_some());
    let warn = |(who, when)| format!("{who} manages {}, and will {outcome}{when}.", address.title());
    let mut warnings: Vec<_> = managers.into_iter().filter(|_| !is_ours).map(warn).collect();
    if done
        .after
        .as_ref()
        .is_some_and(|it| it["spec"]["paused"] == true && it["spec"]["template"] != before["spec"]["template"])
    {
        warnings.push(format!("{} is paused, so its pods stay as they are until it is resumed.", address.title()));
    }
    let replicas = |object: &Json| object["spec"]["replicas"].as_i64().unwrap_or_default();
    if let Some(wanted) = done.after.as_ref().map(replicas).filter(|wanted| *wanted != replicas(before)) {
        warnings.extend(autoscaler(wire, address, wanted).await);
    }
    warnings
}

/// Each with when it acts.
fn managers(object: &Json, address: &Address, stays: bool) -> Vec<(String, &'static str)> {
    let metadata = &object["metadata"];
    let (label, note) =
        (|key: &str| metadata["labels"][key].as_str(), |key: &str| metadata["annotations"][key].as_str());
    let wrote = |name: &str| list(&metadata["managedFields"]).iter().any(|it| text(&it["manager"]).starts_with(name));
    let mut managers = Vec::new();

    let tracked = note("argocd.argoproj.io/tracking-id").and_then(|id| id.split(':').next());
    let by_label = label("app.kubernetes.io/instance").filter(|_| wrote("argocd"));
    if let Some(name) = tracked.or(label("argocd.argoproj.io/instance")).or(by_label) {
        managers.push((format!("The Argo CD application {name}"), " when it next syncs"));
    }
    let is_reconciled = note("kustomize.toolkit.fluxcd.io/reconcile") != Some("disabled");
    if let Some(name) = label("kustomize.toolkit.fluxcd.io/name").filter(|_| is_reconciled) {
        managers.push((format!("The Flux Kustomization {name}"), " when it next reconciles"));
    }
    if let Some(name) = label("helm.toolkit.fluxcd.io/name") {
        managers.push((format!("The Flux HelmRelease {name}"), " when it next upgrades or corrects drift"));
    } else if let Some(name) = note("meta.helm.sh/release-name") {
        managers.push((format!("The Helm release {name}"), " at its next upgrade"));
    }
    // A pod's controller does not look at its fields, and a Job's CronJob makes no Job twice.
    let is_left_alone = address.is(&["pods", "jobs.batch"]);
    let is_copied_down = controller(object).is_some() && address.is(&["replicasets.apps"]);
    if is_copied_down {
        managers.clear();
    }
    if let Some(owner) = controller(object).filter(|_| !is_left_alone) {
        let when = if stays { " if they are among those that it sets" } else { "" };
        managers.push((format!("The {} {}", text(&owner["kind"]), text(&owner["name"])), when));
    }
    managers
}

async fn autoscaler(wire: &Wire, address: &Address, wanted: i64) -> Option<String> {
    address.namespace.as_ref()?;
    let path = address.beside("/apis/autoscaling/v1", "horizontalpodautoscalers");
    let all = match items(&wire.session().ok()?, &path).await {
        Ok(all) => all,
        Err(error) => {
            return Some(format!("It is not known whether an autoscaler will put the replicas back: {error}"));
        }
    };
    let aims_at_it = |scaler: &&Json| {
        let target = &scaler["spec"]["scaleTargetRef"];
        target["kind"] == *address.kind.kind && target["name"] == *address.name
    };
    let scaler = all.iter().find(aims_at_it)?;
    let (name, spec) = (text(&scaler["metadata"]["name"]), &scaler["spec"]);
    let least = spec["minReplicas"].as_i64().unwrap_or(1);
    Some(if wanted == 0 && least > 0 {
        format!("The autoscaler {name} does nothing while {} has no replicas.", address.title())
    } else {
        format!("The autoscaler {name} will set the replicas again, to between {least} and {}.", spec["maxReplicas"])
    })
}
