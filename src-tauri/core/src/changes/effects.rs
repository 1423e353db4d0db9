//! Passes a pair to `kubetend_kinds::effects`, which says what it loses and what to warn of.

use kubetend_common::Result;
pub use kubetend_kinds::effects::{Loss, RelatedObjects};
use kubetend_kinds::{
    effects::{self, ChangeSubject, ObjectChange},
    gitops::request::is_only_request,
    owners::gitops_deployers,
    patch::source_patch,
    untyped::controller,
};
use serde_json::Value as Json;

use super::{
    Cascade, Effect, ManagedChange,
    pair::{Pair, Removal},
    secret::is_secret,
    shown::yaml,
};

pub fn losses(pair: &Pair, related: &RelatedObjects) -> Vec<Loss> {
    let pair = pair.of_whole_object();
    let Some(change) = object_change(&pair) else { return Vec::new() };
    effects::losses(&pair.address.subject(), change, related)
}

pub fn is_undoable(pair: &Pair, losses: &[Loss]) -> bool {
    // A controller acts on these at once, so writing the old value back would not take that back.
    let sides = pair.before.as_ref().zip(pair.after.as_ref());
    let is_request = pair.address.is_status() || sides.is_some_and(|(before, after)| is_only_request(before, after));
    pair.effect() != Effect::Unchanged && !is_request && !losses.iter().any(|loss| loss.prevents_undo)
}

/// Returns the change for the object's source, if a GitOps controller would put the object back.
pub fn managed_change(pair: &Pair, is_by_helm: bool) -> Option<ManagedChange> {
    let pair = pair.of_whole_object();
    let address = &pair.address;
    let before = pair.before.as_ref().filter(|_| pair.effect() != Effect::Unchanged)?;
    let is_deployed = controller(before).is_none() && gitops_deployers(before).iter().any(|it| it.is_certain);
    let is_reverted = |after| effects::is_reverted_by_deployers(&address.subject(), before, after);
    if !is_deployed || !pair.after.as_ref().is_none_or(is_reverted) {
        return None;
    }
    let has_patch = !is_secret(address) && !is_by_helm;
    let patch = has_patch.then(|| yaml(&source_patch(&address.kind.resource, before, pair.after.as_ref())));
    Some(ManagedChange {
        resource: address.kind.resource.clone(),
        namespace: address.namespace.clone().unwrap_or_default(),
        name: address.name.clone(),
        patch: patch.unwrap_or_default(),
    })
}

/// `autoscalers` are those of the object's namespace. They are needed only if the replicas change.
pub fn warnings(
    pair: &Pair,
    autoscalers: &Result<Vec<Json>>,
    is_undoable: bool,
    is_changed_by_helm: bool,
) -> Vec<String> {
    let pair = pair.of_whole_object();
    let Some(change) = object_change(&pair) else { return Vec::new() };
    let autoscalers = autoscalers.as_deref().map_err(|error| error.message.as_str());
    let mut warnings =
        effects::warnings(&ChangeSubject { is_changed_by_helm, ..pair.address.subject() }, change, autoscalers);
    if is_secret(&pair.address) && is_undoable && !is_changed_by_helm {
        let warning = "A Secret's values are never written to disk, so its undo lasts only while Kubetend runs.";
        warnings.push(warning.into());
    }
    warnings
}

/// Returns `None` if the pair changes nothing.
fn object_change(pair: &Pair) -> Option<ObjectChange<'_>> {
    if pair.effect() == Effect::Unchanged {
        return None;
    }
    let Some(before) = &pair.before else { return pair.after.as_ref().map(ObjectChange::Create) };
    Some(match (&pair.after, pair.removal) {
        (Some(after), _) => ObjectChange::Update { before, after },
        (None, Removal::Evict) => ObjectChange::Evict(before),
        (None, Removal::Delete { cascade, grace_period }) => {
            ObjectChange::Delete { object: before, deletes_dependents: cascade != Cascade::Orphan, grace_period }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::{address::Subresource, pair::tests::pair};

    #[test]
    fn a_scale_is_judged_as_its_object_or_else_as_unknown() {
        let messages = |scale: &Pair| {
            let losses = losses(scale, &RelatedObjects::default());
            assert!(losses.iter().all(|loss| loss.needs_name && !loss.prevents_undo), "{losses:?}");
            Vec::from_iter(losses.into_iter().map(|loss| loss.message))
        };
        let stateful_set = |policy| {
            let text = format!("spec: {{replicas: 3, persistentVolumeClaimRetentionPolicy: {{whenScaled: {policy}}}}}");
            pair("statefulsets.apps", &text, "").before
        };
        let mut scale = pair("statefulsets.apps", "spec: {replicas: 3}", "spec: {replicas: 2}");
        scale.address.subresource = Some(Subresource::Scale);
        assert_eq!(
            messages(&scale),
            ["It is not known whether volume claims are deleted: Object shop/web cannot be read."]
        );
        scale.scaled_object = stateful_set("Delete");
        assert_eq!(messages(&scale), ["The volume claims of web-2 are deleted, and so is their data."]);
        scale.scaled_object = stateful_set("Retain");
        assert_eq!(messages(&scale), [""; 0]);
    }
}
