//! Plans a sync and a refresh.

use jiff::Timestamp;
use kubetend_common::{Error, Result};
use kubetend_kinds::gitops::{
    Application, FluxRef, GitOpsObject,
    request::{request_reconcile, request_refresh},
};
use serde_json::{Value as Json, json};

use super::parse;
use crate::changes::{
    ObjectRef,
    plan::Plan,
    planner::{LiveObject, Planner},
};

pub async fn sync(planner: &Planner, object_ref: &ObjectRef, prune: bool) -> Result<Plan> {
    let live = planner.fetch(object_ref).await?;
    match parse(&live, "synced")? {
        GitOpsObject::Application(application) => sync_application(planner, live, &application, prune).await,
        GitOpsObject::Flux(_) => reconcile(planner, format!("reconcile {}", live.address.title()), vec![live]).await,
    }
}

async fn sync_application(planner: &Planner, live: LiveObject, application: &Application, prune: bool) -> Result<Plan> {
    let title = live.address.title();
    if application.is_syncing() {
        return Err(Error::conflict(format!("another operation on {title} is in progress")));
    }
    if application.metadata.is_being_deleted() {
        return Err(Error::conflict(format!("{title} is being deleted")));
    }
    let revision = application.target_revision();
    if revision.is_empty() {
        return Err(Error::conflict(format!(
            "Argo CD has not compared {title} with its source, so it is not known what a sync would do; refresh it first"
        )));
    }
    let operation = application.sync_operation(prune);
    let summary = format!("sync {title} to {revision}{}", if prune { ", and prune" } else { "" });
    // The controller merges into the last operation's state, whose `prune` and `resources` would carry over.
    let patch = json!({ "operation": operation, "status": { "operationState": null } });
    let plan = merge_patch_plan(&live, summary, &patch);
    let mut plan = planner.patch(plan, live, |object| json_patch::merge(object, &patch)).await?;
    for previewed in &mut plan.steps {
        // Merged with someone else's sync, it would be one that nobody asked for.
        previewed.step.atomic_field = Some(&["operation"]);
    }
    Ok(plan)
}

pub async fn refresh(planner: &Planner, object_ref: &ObjectRef) -> Result<Plan> {
    let live = planner.fetch(object_ref).await?;
    let summary = format!("refresh {}", live.address.title());
    let GitOpsObject::Flux(object) = parse(&live, "refreshed")? else {
        let mut patch = json!({});
        request_refresh(&mut patch);
        return planner.patch(merge_patch_plan(&live, summary, &patch), live, request_refresh).await;
    };
    let Some(source) = object.source() else { return reconcile(planner, summary, vec![live]).await };
    let mut sources = Vec::new();
    for FluxRef { resource, namespace, name, .. } in [source].into_iter().chain(object.helm_chart()) {
        sources.push(planner.fetch(&ObjectRef::new(&resource, &namespace, &name)).await?);
    }
    reconcile(planner, format!("refresh the source of {}", live.address.title()), sources).await
}

/// Asks Flux to reconcile each of the objects that a controller reconciles.
async fn reconcile(planner: &Planner, summary: String, objects: Vec<LiveObject>) -> Result<Plan> {
    let now = Timestamp::now().to_string();
    let mut patch = json!({});
    request_reconcile(&mut patch, &now);
    let mut plan = match objects.as_slice() {
        [only] => merge_patch_plan(only, summary, &patch),
        _ => Plan::new(summary, Vec::new()),
    };
    for live in objects {
        let object = parse(&live, "reconciled")?;
        if !object.is_automatic() {
            return Err(Error::conflict(format!("{} is suspended; resume it first", live.address.title())));
        }
        if object.as_flux().is_some_and(|flux| flux.has_controller()) {
            plan = planner.patch(plan, live, |object| request_reconcile(object, &now)).await?;
        }
    }
    if plan.steps.is_empty() {
        return Err(Error::invalid("Flux does not reconcile a HelmRepository of the type oci"));
    }
    Ok(plan)
}

fn merge_patch_plan(live: &LiveObject, summary: String, patch: &Json) -> Plan {
    Plan::of(&live.address, summary, "patch", ["--type=merge".into(), format!("--patch={patch}")])
}
