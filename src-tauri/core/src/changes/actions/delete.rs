//! A delete, and what of it cannot be taken back.

use serde_json::Value as Json;

use crate::{
    changes::{
        Cascade, Deletion, WORKLOADS,
        address::{Address, CRDS},
        plan::{Plan, Planner, Subject},
        step::{Deed, Step},
    },
    model::Result,
    object::{controller, list, meta, text},
};

/// Whether deleting it deletes more than a copy of it could bring back.
pub fn holds_data(address: &Address) -> bool {
    address.is(&["namespaces", CRDS, "persistentvolumeclaims", "persistentvolumes"])
}

pub async fn plan(planner: &Planner, deletion: Deletion) -> Result<Plan> {
    let Deletion { object: meant, cascade, grace_period } = deletion;
    let (Subject { address, object }, cascade) = (planner.subject(&meant, &[], "").await?, cascade.unwrap_or_default());
    let flags = [
        (cascade != Cascade::Background).then(|| format!("--cascade={cascade:?}").to_lowercase()),
        grace_period.map(|seconds| format!("--grace-period={seconds}")),
        (grace_period == Some(0)).then(|| "--force".into()),
    ];
    let mut plan = Plan::of(&address, format!("delete {}", address.title()), "delete", flags.into_iter().flatten());
    let step = Step::new(address.clone(), Some(&object), Deed::Delete { cascade, grace_period, unless_changed: None });
    planner.rehearse(&mut plan, step, Some(object.clone())).await?;

    let is_pod = address.is(&["pods"]);
    if let Some(loss) = loss(&address, &object, cascade) {
        plan.confirm = Some(address.name.clone());
        if holds_data(&address) { plan.cannot_be_undone(loss) } else { plan.irreversible.push(loss) }
    }
    if let Some(owner) = controller(&object).filter(|_| is_pod) {
        let (kind, name) = (text(&owner["kind"]), text(&owner["name"]));
        plan.cannot_be_undone(format!("This pod does not come back. Its {kind} {name} makes another if it needs one."));
    } else if is_pod || address.is(&["jobs.batch"]) {
        plan.irreversible
            .push("Its logs and its containers' files are lost. An undo runs it again from the start.".into());
    } else if address.is(&["serviceaccounts"]) {
        plan.irreversible.push("The tokens that were issued for it stay invalid, even after an undo.".into());
    } else if address.is(&["nodes"]) {
        plan.irreversible.push("Its pods are deleted too, and an undo does not bring them back.".into());
    } else if address.is(&WORKLOADS) && cascade != Cascade::Orphan {
        plan.irreversible.push("Its pods and its earlier revisions are lost: an undo starts new pods.".into());
    } else if address.kind.group.contains('.') && !address.kind.group.ends_with(".k8s.io") {
        plan.irreversible.push("An undo makes this object again, but not what its operator deletes with it.".into());
    }

    if is_pod && grace_period == Some(0) {
        plan.warn("With no grace period the pod is forgotten at once, while its processes may go on running.".into());
    }
    let finalizers: Vec<_> = list(&object["metadata"]["finalizers"]).iter().map(text).collect();
    if !meta(&object, "deletionTimestamp").is_empty() {
        plan.warn(format!("{} is being deleted already.", address.title()));
    }
    if !finalizers.is_empty() {
        plan.warn(format!("It stays until its finalizers are done: {}.", finalizers.join(", ")));
    }
    Ok(plan)
}

/// The data that goes with it.
fn loss(address: &Address, object: &Json, cascade: Cascade) -> Option<String> {
    let spec = &object["spec"];
    let drops_claims =
        spec["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete" && cascade != Cascade::Orphan;
    Some(match address.kind.resource.as_str() {
        "namespaces" => "Everything in the namespace is deleted with it, for good.".into(),
        CRDS => format!("Every {} in the cluster is deleted with it, for good.", text(&spec["names"]["kind"])),
        "persistentvolumeclaims" => "Its volume's data is deleted too, unless the volume is set to be retained.".into(),
        "persistentvolumes" if spec["persistentVolumeReclaimPolicy"] == "Retain" => {
            "The storage behind it is retained, but its claim loses it for good.".into()
        }
        "persistentvolumes" => "The volume's data is deleted with it, for good.".into(),
        "statefulsets.apps" if drops_claims => "Its volume claims are deleted with it, and so is their data.".into(),
        _ => return None,
    })
}
