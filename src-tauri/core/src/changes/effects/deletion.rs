//! What is lost with a deleted or evicted object.

use kubetend_kinds::object::{controller, list, meta, template, text};
use serde_json::Value as Json;

use super::{Loss, Related, custom};
use crate::changes::{
    Cascade, WORKLOADS,
    address::{Address, CLAIMS, CRDS, VOLUMES},
    pair::Removal,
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

pub fn losses(address: &Address, object: &Json, removal: Removal, related: &Related) -> Vec<Loss> {
    let Removal::Delete { cascade, .. } = removal else { return of_eviction(object) };
    let mut losses = Vec::from_iter(data_loss(address, object));
    if cascade != Cascade::Orphan {
        losses.extend(of_dependents(address, object, related));
    }
    losses.extend(of_pods_on_node(address, related));
    let prevents_undo = losses.iter().any(|loss| loss.prevents_undo);
    if !prevents_undo {
        losses.extend(loss_needing_no_name(address, object, cascade));
        losses.extend(clean_up(address, object));
    }
    losses
}

/// The data or the address that goes with the object itself.
pub fn data_loss(address: &Address, object: &Json) -> Option<Loss> {
    let title = address.title();
    let spec = &object["spec"];
    let message = match address.kind.resource.as_str() {
        "namespaces" => format!("Everything in the namespace {} is deleted with it, for good.", address.name),
        CRDS => format!("Every {} in the cluster is deleted with it, for good.", text(&spec["names"]["kind"])),
        CLAIMS => claim_message(address.namespace.as_deref().unwrap_or_default(), &address.name),
        VOLUMES if spec["persistentVolumeReclaimPolicy"] == "Retain" => {
            format!("The storage behind {title} is retained, but its claim loses it for good.")
        }
        VOLUMES => format!("The data of {title} is deleted with it, for good."),
        "services" => return load_balancer_loss(address, object),
        _ => return custom::deletion_loss(address, object),
    };
    Some(Loss::new(message).needing_name().preventing_undo())
}

fn claim_message(namespace: &str, name: &str) -> String {
    format!("The claim {namespace}/{name} goes, and its data is deleted unless its volume is set to be retained.")
}

/// The addresses that a load balancer has given a Service or an Ingress.
pub fn load_balancer_addresses(object: &Json) -> Option<String> {
    let points = list(&object["status"]["loadBalancer"]["ingress"]);
    let addresses: Vec<_> = points.iter().filter_map(|it| it["ip"].as_str().or(it["hostname"].as_str())).collect();
    (!addresses.is_empty()).then(|| addresses.join(", "))
}

pub fn load_balancer_loss(address: &Address, service: &Json) -> Option<Loss> {
    let addresses = load_balancer_addresses(service)?;
    let message = format!(
        "{} loses its address {addresses} for good, unless that is reserved. A new load balancer gets another.",
        address.title()
    );
    Some(Loss::new(message).needing_name())
}

/// What the garbage collector deletes next.
fn of_dependents(address: &Address, object: &Json, related: &Related) -> Vec<Loss> {
    let of_dependent = |(address, object): &(Address, Json)| data_loss(address, object);
    // The owner itself can be made again.
    let of_owner = |loss| Loss { prevents_undo: false, ..loss };
    let mut losses: Vec<_> = related.dependents.iter().filter_map(of_dependent).map(of_owner).collect();

    // These are known from the object alone, also to a role that may not list claims.
    let title = address.title();
    let retention = &object["spec"]["persistentVolumeClaimRetentionPolicy"];
    if address.is(&["statefulsets.apps"]) && retention["whenDeleted"] == "Delete" {
        let message = format!("The volume claims of {title} are deleted with it, and so is their data.");
        losses.insert(0, Loss::new(message).needing_name());
    }
    if losses.is_empty() && !address.is(&["podtemplates"]) {
        losses.extend(ephemeral_volume_loss(&title, object));
    }
    if !related.has_seen_all_claims && address.is_custom() {
        let message =
            format!("It is not known whether volume claims go with {title}: they or their owners cannot be listed.");
        losses.push(Loss::new(message).needing_name());
    }
    losses
}

/// For a pod, or for a workload some of whose pods go.
pub fn ephemeral_volume_loss(title: &str, object: &Json) -> Option<Loss> {
    let volumes = list(&template(object)?["spec"]["volumes"]);
    let volume = volumes.iter().find(|volume| volume["ephemeral"].is_object())?;
    let name = text(&volume["name"]);
    let message =
        format!("{title} has the ephemeral volume {name}. Each pod that goes takes its claim and data along.");
    Some(Loss::new(message).needing_name())
}

fn loss_needing_no_name(address: &Address, object: &Json, cascade: Cascade) -> Option<Loss> {
    let title = address.title();
    if let Some(owner) = controller(object).filter(|_| address.is(&["pods"])) {
        let owner = format!("{} {}", text(&owner["kind"]), text(&owner["name"]));
        let message = format!("{title} does not come back. Its {owner} makes another if it needs one.");
        return Some(Loss::new(message).preventing_undo());
    }
    let deletes_dependents = cascade != Cascade::Orphan;
    let message = match address.kind.resource.as_str() {
        "pods" | "jobs.batch" => {
            format!("The logs and container files of {title} are lost. An undo runs it again from the start.")
        }
        "cronjobs.batch" if deletes_dependents => format!("The Jobs of {title} and their logs are lost."),
        "replicasets.apps" | "replicationcontrollers" if deletes_dependents => {
            format!("The pods of {title} and their logs are lost.")
        }
        _ if address.is(&WORKLOADS) && deletes_dependents => {
            format!("The pods and earlier revisions of {title} are lost: an undo starts new pods.")
        }
        "serviceaccounts" => format!("The tokens that were issued for {title} stay invalid, even after an undo."),
        "nodes" => format!("The pods on {title} are deleted too, and an undo does not bring them back."),
        "volumeattachments.storage.k8s.io" => {
            format!("The volume of {title} is detached from its node, even while a pod writes to it.")
        }
        "resourceclaims.resource.k8s.io" => {
            format!("The devices of {title} are released, and may go to another claim.")
        }
        "certificatesigningrequests.certificates.k8s.io" => {
            format!("The approval and the certificate of {title} are lost.")
        }
        "ingresses.networking.k8s.io" => {
            let addresses = load_balancer_addresses(object)?;
            format!("If {title} has a load balancer of its own, the address {addresses} is lost.")
        }
        _ if address.is_custom() => {
            format!("An undo makes {title} again, but not its status or what its operator deletes.")
        }
        _ => return None,
    };
    Some(Loss::new(message))
}

/// The pod garbage collector deletes a missing node's pods, whatever the cascade. That loses what a drain would.
fn of_pods_on_node(address: &Address, related: &Related) -> Vec<Loss> {
    let Some(pods) = &related.pods_on_node else {
        let message = format!("The pods on {} are deleted with it, and they cannot be listed.", address.title());
        return vec![Loss::new(message).needing_name()];
    };
    pods.iter().flat_map(of_eviction).filter(|loss| loss.needs_name).collect()
}

pub fn finalizers(object: &Json) -> Vec<&str> {
    list(&object["metadata"]["finalizers"]).iter().map(text).collect()
}

fn clean_up(address: &Address, object: &Json) -> Option<Loss> {
    let mut finalizers = finalizers(object);
    finalizers.retain(|name| !ORDERING_FINALIZERS.contains(name));
    let message =
        format!("An undo does not take back the clean-up that {} runs for {}.", finalizers.join(", "), address.title());
    (!finalizers.is_empty()).then(|| Loss::new(message))
}

pub fn has_finished(pod: &Json) -> bool {
    matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed")
}

pub fn has_empty_dir(pod: &Json) -> bool {
    list(&pod["spec"]["volumes"]).iter().any(|volume| volume["emptyDir"].is_object())
}

fn of_eviction(pod: &Json) -> Vec<Loss> {
    let name = format!("{}/{}", meta(pod, "namespace"), meta(pod, "name"));
    let mut losses = vec![Loss::new("Evicted pods do not come back to this node. An undo only uncordons it.")];
    if !has_finished(pod) && controller(pod).is_none() {
        losses.push(Loss::new(format!("{name} has no controller to make it again.")).needing_name());
    }
    if !has_finished(pod) && has_empty_dir(pod) {
        losses.push(Loss::new(format!("{name} has an emptyDir, whose data is deleted with it.")).needing_name());
    }
    losses.extend(ephemeral_volume_loss(&name, pod));
    losses
}
