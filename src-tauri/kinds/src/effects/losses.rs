//! Collects what a change loses: what the object's kind says, and what holds for every kind.

use serde_json::Value as Json;

use super::{ChangeSubject, Loss, ObjectChange, ObjectUpdate, RelatedObjects};
use crate::{
    Object,
    builtin::pod::Pod,
    custom, gitops,
    meta::ObjectMeta,
    parse,
    resources::{APPLICATIONS, CLAIMS, CRDS, NAMESPACES, SERVICES, VOLUMES, is_custom},
};

/// The finalizers of Kubernetes itself that only put deletions in order.
const ORDERING_FINALIZERS: [&str; 6] = [
    "foregroundDeletion",
    "orphan",
    "batch.kubernetes.io/job-tracking",
    "kubernetes.io/pvc-protection",
    "kubernetes.io/pv-protection",
    "service.kubernetes.io/load-balancer-cleanup",
];

/// Returns whether deleting an object of this resource can lose data or an address.
pub fn may_hold_data(resource: &str) -> bool {
    [CLAIMS, VOLUMES, SERVICES, NAMESPACES, CRDS]
        .into_iter()
        .chain(custom::losses::resources())
        .any(|it| it == resource)
}

pub fn losses(subject: &ChangeSubject, change: ObjectChange<'_>, related: &RelatedObjects) -> Vec<Loss> {
    match change {
        ObjectChange::Create(object) => creation_losses(subject, object, related),
        ObjectChange::Update { before, after } => update_losses(&ObjectUpdate { subject, before, after }, related),
        ObjectChange::Delete { object, deletes_dependents, .. } => {
            deletion_losses(subject, object, deletes_dependents, related)
        }
        ObjectChange::Evict(pod) => parse::<Pod>(pod).eviction_losses(),
    }
}

fn creation_losses(subject: &ChangeSubject, json: &Json, related: &RelatedObjects) -> Vec<Loss> {
    let object = Object::parse(&subject.resource, json);
    let mut losses = Vec::from_iter(object.rules.creation_loss(subject));
    if related.has_lost_all_owners {
        let title = &subject.title;
        losses.push(Loss::new(format!("No owner of {title} exists, so the garbage collector deletes it at once.")));
    }
    losses
}

fn update_losses(update: &ObjectUpdate<'_>, related: &RelatedObjects) -> Vec<Loss> {
    let subject = update.subject;
    let after = Object::parse(&subject.resource, update.after);
    let mut losses =
        Vec::from_iter(removed_finalizers_loss(subject, &parse(&update.before["metadata"]), &after.metadata));
    losses.extend(first_replicas_loss(update));
    losses.extend(after.rules.update_losses(update));
    losses.extend(custom::losses::scale_down_loss(update));
    if subject.resource == APPLICATIONS {
        losses.extend(gitops::prune_losses(update));
    }
    if related.has_lost_all_owners {
        let message = format!("No owner of {} exists, so the garbage collector deletes it.", subject.title);
        losses.push(Loss::new(message).needing_name().preventing_undo());
        losses.extend(data_loss(subject, update.before));
    }
    losses
}

fn removed_finalizers_loss(subject: &ChangeSubject, before: &ObjectMeta, after: &ObjectMeta) -> Option<Loss> {
    let removed: Vec<_> = before.finalizers.iter().filter(|name| !after.finalizers.contains(name)).cloned().collect();
    if removed.is_empty() || !before.is_being_deleted() {
        return None;
    }
    let mut message =
        format!("The clean-up of {} never runs, so what it would delete stays behind.", removed.join(", "));
    if after.finalizers.is_empty() {
        message = format!("{} is deleted permanently. {message}", subject.title);
    }
    Some(Loss::new(message).needing_name().preventing_undo())
}

fn first_replicas_loss(update: &ObjectUpdate<'_>) -> Option<Loss> {
    let has_replicas = |object: &Json| !object["spec"]["replicas"].is_null();
    let is_first = update.subject.is_scalable && !has_replicas(update.before) && has_replicas(update.after);
    is_first.then(|| Loss::new("Its replicas were not set. Only an edit can unset them again.").preventing_undo())
}

fn deletion_losses(
    subject: &ChangeSubject,
    json: &Json,
    deletes_dependents: bool,
    related: &RelatedObjects,
) -> Vec<Loss> {
    let object = Object::parse(&subject.resource, json);
    let mut losses = Vec::from_iter(data_loss(subject, json));
    if deletes_dependents {
        losses.extend(losses_of_dependents(subject, &object, related));
    }
    losses.extend(losses_of_pods_on_node(subject, related));
    if losses.iter().any(|loss| loss.prevents_undo) {
        return losses;
    }
    losses.extend(object.rules.deletion_loss(subject, deletes_dependents));
    if is_custom(&subject.resource) {
        let title = &subject.title;
        losses.push(Loss::new(format!("An undo recreates {title}, but not its status or what its operator deletes.")));
    }
    losses.extend(finalizer_clean_up_loss(subject, &object.metadata));
    losses
}

fn data_loss(subject: &ChangeSubject, json: &Json) -> Option<Loss> {
    let object = Object::parse(&subject.resource, json);
    object.rules.data_loss(subject).or_else(|| custom::losses::data_loss(subject, json))
}

/// Returns what is lost with the objects that the garbage collector deletes next.
fn losses_of_dependents(subject: &ChangeSubject, object: &Object, related: &RelatedObjects) -> Vec<Loss> {
    // This is known from the object alone, also to a role that may not list claims.
    let mut losses = Vec::from_iter(object.rules.dependents_loss(subject));
    for (dependent, json) in &related.dependents {
        // The owner itself can be made again.
        losses.extend(data_loss(dependent, json).map(|loss| Loss { prevents_undo: false, ..loss }));
    }
    let title = &subject.title;
    if losses.is_empty() {
        losses.extend(object.pod_spec().and_then(|spec| spec.ephemeral_volume_loss(title)));
    }
    if !related.has_seen_all_claims && is_custom(&subject.resource) {
        let message =
            format!("It is not known whether volume claims go with {title}: they or their owners cannot be listed.");
        losses.push(Loss::new(message).needing_name());
    }
    losses
}

/// The pod garbage collector deletes a missing node's pods, whatever the cascade. That loses what a drain would.
fn losses_of_pods_on_node(subject: &ChangeSubject, related: &RelatedObjects) -> Vec<Loss> {
    let Some(pods) = &related.pods_on_node else {
        let message = format!("The pods on {} are deleted with it, and they cannot be listed.", subject.title);
        return vec![Loss::new(message).needing_name()];
    };
    pods.iter().flat_map(|pod| parse::<Pod>(pod).eviction_losses()).filter(|loss| loss.needs_name).collect()
}

fn finalizer_clean_up_loss(subject: &ChangeSubject, metadata: &ObjectMeta) -> Option<Loss> {
    let mut finalizers = metadata.finalizers.clone();
    finalizers.retain(|name| !ORDERING_FINALIZERS.contains(&name.as_str()));
    if finalizers.is_empty() {
        return None;
    }
    let finalizers = finalizers.join(", ");
    Some(Loss::new(format!("An undo does not take back the clean-up that {finalizers} runs for {}.", subject.title)))
}
