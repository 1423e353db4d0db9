//! Says what a GitOps controller will do once a change has resumed it, or has asked it to sync.
//!
//! This goes by each step's pair, so an edit or an undo that resumes a controller is described as a resume is.

use indexmap::IndexMap;
use kubetend_common::text::count;
use kubetend_kinds::{
    gitops::{Application, FluxObject, FluxRef, GitOpsObject, is_gitops, pause::PauseMark, request::ControllerRequest},
    resources::{HELM_RELEASES, KUSTOMIZATIONS},
};
use serde_json::json;

use super::owners::deploys;
use crate::changes::{
    Consequence, ConsequenceKind, Effect, ObjectRef, Outcome,
    address::Address,
    plan::Plan,
    planner::{LiveObject, Planner},
};

/// Each takes a request to find out who deploys it.
const MAX_CHANGED_OBJECTS: usize = 100;

pub async fn add_controller_consequences(planner: &Planner, plan: &mut Plan) {
    let pairs = plan.steps.iter().map(|it| &it.pair).filter(|pair| is_gitops(&pair.address.kind.resource));
    let pairs: Vec<_> = pairs.cloned().collect();
    for pair in pairs {
        let (Some(before), Some(after)) = (pair.before, pair.after) else { continue };
        let parse = |json| GitOpsObject::parse(&pair.address.kind.resource, json);
        let (Some(old), Some(new)) = (parse(&before), parse(&after)) else { continue };
        let Some(request) = ControllerRequest::of(&old, &new) else { continue };
        let live = LiveObject { address: pair.address, object: after };
        match &new {
            GitOpsObject::Application(_) if request == ControllerRequest::ArgoRefresh => {}
            GitOpsObject::Application(application) => {
                let applies_now =
                    request == ControllerRequest::ArgoSync || new.corrects_drift() || application.has_new_revision();
                add_comparison(plan, application, applies_now);
                for (title, hook_type) in old.as_application().map(Application::last_hooks).unwrap_or_default() {
                    let note = format!("ran as a {hook_type} hook in the last sync");
                    plan.consequences.push(Consequence::new(ConsequenceKind::Hook, title, note));
                }
            }
            GitOpsObject::Flux(object) if live.address.is(&[KUSTOMIZATIONS, HELM_RELEASES]) => {
                if let Some(warning) = prune_warning(planner, &live.address, object).await {
                    plan.warn(warning);
                }
                if request == ControllerRequest::Resume {
                    let since = PauseMark::of(&old).and_then(|mark| mark.time());
                    let since = since.or_else(|| old.as_flux()?.suspended_since());
                    add_recorded_changes(planner, plan, &live, since.unwrap_or_default(), new.corrects_drift()).await;
                }
            }
            GitOpsObject::Flux(_) => {}
        }
    }
}

/// Lists what Argo CD has found to differ from the source.
fn add_comparison(plan: &mut Plan, application: &Application, applies_now: bool) {
    let when = if applies_now { "" } else { "at the next commit, since self-heal is off" };
    for object in application.managed_objects() {
        let (kind, note) = match (object.requires_pruning, application.will_prune()) {
            (true, true) => (ConsequenceKind::Pruned, when),
            (true, false) => (ConsequenceKind::Kept, "its source no longer has it, and pruning is off"),
            (false, _) if object.is_out_of_sync => (ConsequenceKind::Synced, when),
            (false, _) => continue,
        };
        plan.consequences.push(Consequence::new(kind, object.title(), note));
    }
}

/// Only Flux can build a revision, so it is known only whether there is a new one.
async fn prune_warning(planner: &Planner, address: &Address, object: &FluxObject) -> Option<String> {
    let FluxRef { resource, namespace, name, .. } = object.source().filter(|_| object.prunes())?;
    let source = planner.fetch(&ObjectRef::new(&resource, &namespace, &name)).await.ok();
    let source: Option<FluxObject> = source.map(|source| kubetend_kinds::parse(&source.object));
    let revision = source.as_ref().map(FluxObject::revision).filter(|revision| !revision.is_empty());
    if revision == Some(object.revision()) {
        return None;
    }
    let managed =
        object.managed_objects().map_or("its objects".into(), |all| format!("its {}", count(all.len(), "object")));
    Some(format!(
        "{} deletes any of {managed} missing from {}. Flux does not say beforehand which those are.",
        address.title(),
        revision.map_or("its source".into(), |revision| format!("the new revision {revision}")),
    ))
}

/// Lists the changes that Kubetend has made to a Flux object's objects since it was suspended.
async fn add_recorded_changes(
    planner: &Planner,
    plan: &mut Plan,
    deployer: &LiveObject,
    since: i64,
    applies_now: bool,
) {
    let when = if applies_now { "" } else { " at the next upgrade, since drift detection is off" };
    for (address, summary) in recorded_changes(planner, since) {
        // A deleted object has no labels, and is found in the inventory by its identity.
        let metadata = json!({ "name": address.name, "namespace": address.namespace });
        let identity =
            json!({ "apiVersion": address.kind.api_version(), "kind": address.kind.kind, "metadata": metadata });
        let object = planner.client.find(&address).await.ok().flatten().unwrap_or(identity);
        if deploys(deployer, &object) {
            let note = format!("reverts \"{summary}\"{when}, unless the source has it now");
            plan.consequences.push(Consequence::new(ConsequenceKind::Synced, address.title(), note));
        }
    }
    plan.warn("Flux also reverts what other tools have changed, and does not say beforehand what that is.".into());
}

/// Returns each object of this cluster that has been changed since a time, with the summary of its last change.
fn recorded_changes(planner: &Planner, since: i64) -> Vec<(Address, String)> {
    let by_record = planner.records.filter_map(|record| {
        let changed = record.objects.iter().filter(|object| {
            let is_made = object.outcome == Outcome::Made && object.effect != Effect::Unchanged;
            let is_here = record.previews[object.preview].cluster.is_same(&planner.client.cluster);
            let is_ordinary = !object.address.is_helm_release() && !is_gitops(&object.address.kind.resource);
            is_made && is_here && is_ordinary && object.undoes.is_none() && object.request.is_none()
        });
        let described =
            changed.map(|it| (it.address.without_subresource(), record.previews[it.preview].summary.clone()));
        (record.at >= since).then(|| described.collect::<Vec<_>>())
    });
    let latest: IndexMap<_, _> = by_record.concat().into_iter().map(|change| (change.0.title(), change)).collect();
    latest.into_values().rev().take(MAX_CHANGED_OBJECTS).collect()
}
