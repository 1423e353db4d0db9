//! What a user should know of a change that loses nothing: who will put a value back, and what will not work.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;

use super::{
    ChangeSubject, ObjectChange, ObjectUpdate, StoredManifest, may_conflict_with_stored_manifest,
    stored_manifest::added_fields,
};
use crate::{
    Object,
    builtin::autoscaler::Autoscaler,
    fields,
    gitops::{pause::is_pause_step, request::is_only_request},
    meta::ObjectMeta,
    owners::{self, Deployer, GitOpsRef},
    parse,
    resources::{APPLICATIONS, CLAIMS, CONFIG_MAPS, JOBS, KUSTOMIZATIONS, PODS, SECRETS, VOLUMES},
    summary::text::FieldText,
};

/// The form of an image's name. The API server takes any text for one.
static IMAGE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)^([\w.-]+(:\d+)?/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]*)?(@\w+:[0-9a-f]+)?$").ok());

/// A tool or a controller that keeps an object as it has defined it.
struct Reconciler {
    /// Such as `The Helm release web`.
    name: String,
    /// When it acts. This ends a sentence, so it begins with a space.
    when: &'static str,
}

/// Returns the warnings for a change.
///
/// `autoscalers` are those of the object's namespace, or why they cannot be listed. They matter only if the replicas
/// change.
pub fn warnings(subject: &ChangeSubject, change: ObjectChange<'_>, autoscalers: Result<&[Json], &str>) -> Vec<String> {
    match change {
        ObjectChange::Create(object) => malformed_images(subject, &Json::Null, object),
        ObjectChange::Update { before, after } => {
            update_warnings(&ObjectUpdate { subject, before, after }, autoscalers)
        }
        ObjectChange::Delete { object, grace_period, .. } => deletion_warnings(subject, object, grace_period),
        ObjectChange::Evict(_) => Vec::new(),
    }
}

fn update_warnings(update: &ObjectUpdate<'_>, autoscalers: Result<&[Json], &str>) -> Vec<String> {
    let mut warnings = Vec::new();
    if is_reverted_by_deployers(update.subject, update.before, update.after) {
        warnings.extend(reconciler_warnings(update));
    }
    if !update.subject.is_changed_by_helm && !is_pause_step(update.before, update.after) {
        warnings.extend(stored_manifest_warnings(update));
    }
    if update.after["spec"]["paused"] == true && update.changes_spec_field("template") {
        let title = &update.subject.title;
        warnings.push(format!("{title} is paused, so its pods stay as they are until it is resumed."));
    }
    warnings.extend(autoscaler_warning(update, autoscalers));
    warnings.extend(retention_policy_warnings(update));
    warnings.extend(malformed_images(update.subject, update.before, update.after));
    warnings
}

/// Returns whether a tool that deploys the object would put back what an update changes. Helm, Argo CD and Flux leave
/// alone what they did not write.
pub fn is_reverted_by_deployers(subject: &ChangeSubject, before: &Json, after: &Json) -> bool {
    let update = ObjectUpdate { subject, before, after };
    let changes_only_status = fields::changed(before, after).iter().all(|path| path.starts_with("status."));
    !(update.is_only_restart()
        || update.changes_spec_field("ephemeralContainers")
        || changes_only_status
        || is_only_request(before, after)
        || is_pause_step(before, after))
}

fn reconciler_warnings(update: &ObjectUpdate<'_>) -> Vec<String> {
    let subject = update.subject;
    let title = &subject.title;
    let metadata = parse(&update.before["metadata"]);
    let deployers = deployers(subject, update.before);
    let is_deployed = !deployers.is_empty();
    let owner = reconciling_owner(subject, &metadata, " if they are among those that it sets");
    let sentence = |Reconciler { name, when }| format!("{name} manages {title}, and will revert these values{when}.");
    let mut warnings: Vec<_> = deployers.into_iter().chain(owner).map(sentence).collect();
    if is_deployed && is_irreversible(update) {
        warnings.push(format!(
            "The server refuses to change {title} back. Make the same change in its source, or the next upgrade or \
             sync may fail."
        ));
    } else if is_deployed && !added_fields(update.before, update.after).is_empty() {
        warnings.push(format!(
            "The next upgrade or sync may keep the fields that you add to {title}, unless they replace its own."
        ));
    }
    warnings
}

/// Returns whether the server refuses the old value from now on: a claim has grown, or an object has become immutable.
fn is_irreversible(update: &ObjectUpdate<'_>) -> bool {
    let resource = update.subject.resource.as_str();
    [CLAIMS, CONFIG_MAPS, SECRETS].contains(&resource)
        && Object::parse(resource, update.after).rules.update_losses(update).iter().any(|loss| loss.prevents_undo)
}

fn stored_manifest_warnings(update: &ObjectUpdate<'_>) -> Vec<String> {
    if !may_conflict_with_stored_manifest(update.before, update.after) {
        return Vec::new();
    }
    let warning = |manifest: StoredManifest| {
        let mut warning = format!(
            "If a field that you add would make the next {} fail, Kubetend also writes this change into {}.",
            manifest.command(),
            manifest.title()
        );
        // Flux upgrades a release whose newest revision is not its own.
        if matches!(manifest, StoredManifest::HelmRelease { is_managed_by_flux: true, .. }) {
            warning += " Flux then reverts these values when it next reconciles, unless the HelmRelease is suspended.";
        }
        warning
    };
    StoredManifest::of(&update.subject.resource, update.before).into_iter().map(warning).collect()
}

fn deletion_warnings(subject: &ChangeSubject, object: &Json, grace_period: Option<u32>) -> Vec<String> {
    let metadata: &ObjectMeta = &parse(&object["metadata"]);
    let title = &subject.title;
    let reconcilers = deployers(subject, object).into_iter().chain(reconciling_owner(subject, metadata, ""));
    let sentence = |Reconciler { name, when }| format!("{name} manages {title}, and will recreate it{when}.");
    let mut warnings: Vec<_> = reconcilers.map(sentence).collect();
    if subject.resource == PODS && grace_period == Some(0) {
        let warning =
            "With no grace period the pod is removed from the API at once, but its processes may keep running.";
        warnings.push(warning.into());
    }
    if metadata.is_being_deleted() {
        warnings.push(format!("{title} is already being deleted."));
    }
    if !metadata.finalizers.is_empty() {
        warnings.push(format!("{title} stays until its finalizers are done: {}.", metadata.finalizers.join(", ")));
    }
    warnings
}

fn reconciling_owner(subject: &ChangeSubject, metadata: &ObjectMeta, when: &'static str) -> Option<Reconciler> {
    // A pod's controller does not look at its fields, and a CronJob makes no Job twice.
    if subject.resource == PODS || subject.resource == JOBS {
        return None;
    }
    let owner = metadata.controller()?;
    Some(Reconciler { name: format!("The {} {}", owner.kind, owner.name), when })
}

fn deployers(subject: &ChangeSubject, object: &Json) -> Vec<Reconciler> {
    let reconciler = |deployer| {
        let (name, when) = match deployer {
            Deployer::Helm { .. } if subject.is_changed_by_helm => return None,
            Deployer::Helm { name, .. } => (format!("The Helm release {name}"), " at its next upgrade"),
            Deployer::GitOps(GitOpsRef { is_certain: false, .. }) => return None,
            Deployer::GitOps(GitOpsRef { resource: APPLICATIONS, name, .. }) => {
                (format!("The Argo CD application {name}"), " when it next syncs")
            }
            Deployer::GitOps(GitOpsRef { resource: KUSTOMIZATIONS, name, .. }) => {
                (format!("The Flux Kustomization {name}"), " when it next reconciles")
            }
            Deployer::GitOps(GitOpsRef { name, .. }) => {
                (format!("The Flux HelmRelease {name}"), " when it next upgrades or corrects drift")
            }
        };
        Some(Reconciler { name, when })
    };
    owners::deployers(object).into_iter().filter_map(reconciler).collect()
}

fn autoscaler_warning(update: &ObjectUpdate<'_>, autoscalers: Result<&[Json], &str>) -> Option<String> {
    if !update.changes_spec_field("replicas") {
        return None;
    }
    let autoscalers = match autoscalers {
        Ok(autoscalers) => autoscalers,
        Err(why) => return Some(format!("It is not known whether an autoscaler will revert the replicas: {why}")),
    };
    let subject = update.subject;
    let autoscaler = autoscalers.iter().map(parse::<Autoscaler>).find(|it| it.scales(&subject.kind, &subject.name))?;
    let name = &autoscaler.metadata.name;
    let min = autoscaler.spec.min_replicas.unwrap_or(1);
    let max = autoscaler.spec.max_replicas.to_text();
    if update.after["spec"]["replicas"] == 0 && min > 0 {
        return Some(format!("The autoscaler {name} does nothing while {} has no replicas.", subject.title));
    }
    Some(format!("The autoscaler {name} will set the replicas again, to between {min} and {max}."))
}

/// Warns of settings that make a later change lose data. Operators copy a StatefulSet's retention policy into their
/// own kinds, so that is looked for in any kind.
fn retention_policy_warnings(update: &ObjectUpdate<'_>) -> Vec<String> {
    let title = &update.subject.title;
    let becomes_delete = |pointer: &str| {
        let is_delete = |object: &Json| object.pointer(pointer).is_some_and(|policy| policy == "Delete");
        is_delete(update.after) && !is_delete(update.before)
    };
    let mut warnings = Vec::new();
    if becomes_delete("/spec/persistentVolumeClaimRetentionPolicy/whenScaled") {
        warnings.push(format!("From now on, scaling {title} down deletes volume claims."));
    }
    if becomes_delete("/spec/persistentVolumeClaimRetentionPolicy/whenDeleted") {
        warnings.push(format!("From now on, deleting {title} deletes its volume claims."));
    }
    if update.subject.resource == VOLUMES && becomes_delete("/spec/persistentVolumeReclaimPolicy") {
        warnings.push(format!("From now on, the data of {title} is deleted with its claim."));
    }
    warnings
}

fn malformed_images(subject: &ChangeSubject, before: &Json, after: &Json) -> Vec<String> {
    let old_images = images(subject, before);
    let is_malformed = |image: &str| !image.is_empty() && IMAGE.as_ref().is_some_and(|form| !form.is_match(image));
    images(subject, after)
        .into_iter()
        .filter(|image| !old_images.contains(image) && is_malformed(image))
        .map(|image| format!("\"{image}\" is not a valid image name, so no node can pull it."))
        .collect()
}

fn images(subject: &ChangeSubject, json: &Json) -> Vec<String> {
    let object = Object::parse(&subject.resource, json);
    let Some(spec) = object.pod_spec() else { return Vec::new() };
    spec.init_and_regular_containers().chain(&spec.ephemeral_containers).map(|it| it.image.clone()).collect()
}
