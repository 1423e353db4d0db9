//! Plans an action that a rule file declares, such as promoting a Rollout.

use jiff::Timestamp;
use kubetend_common::{Error, ErrorCode, Result};
use serde_json::{Value as Json, json};

use crate::changes::{
    ObjectRef,
    address::{Address, Subresource},
    command_line::kubectl_arguments,
    plan::Plan,
    planner::{LiveObject, Planner},
    secret::is_secret,
};

pub async fn plan(planner: &Planner, object_ref: &ObjectRef, name: &str) -> Result<Plan> {
    let live = planner.fetch(object_ref).await?;
    let mut patch = merge_patch(planner, &live, name)?;
    let mut plan = Plan::new(format!("{}: {}", name.to_lowercase(), live.address.title()), Vec::new());
    let mut commands = Vec::new();

    // The server ignores the status in a write to the object itself, unless the kind has no such subresource.
    if let Some(status) = patch.get("status").filter(|status| **status != json!({})) {
        let address = Address { subresource: Some(Subresource::Status), ..live.address.clone() };
        if has_subresource(planner, &address).await {
            let status_patch = json!({ "status": status });
            commands.push(patch_arguments(&address, &status_patch));
            plan = apply(planner, plan, LiveObject { address, ..live.clone() }, &status_patch).await?;
            patch["status"] = json!({});
        }
    }
    if let Some(fields) = patch.as_object_mut() {
        fields.retain(|_, value| *value != json!({}));
    }
    if plan.steps.is_empty() || patch != json!({}) {
        commands.push(patch_arguments(&live.address, &patch));
        plan = apply(planner, plan, live, &patch).await?;
    }
    if let [only] = commands.as_slice() {
        plan.arguments = only.clone();
        // A user's patch may hold any of the object's values.
        plan.recorded_arguments = Some(Vec::new());
    }
    Ok(plan)
}

fn merge_patch(planner: &Planner, LiveObject { address, object }: &LiveObject, name: &str) -> Result<Json> {
    let rules = planner.rules.as_ref().map(|source| source()).unwrap_or_default();
    let actions = rules.actions(&address.kind.resource, object);
    let unknown =
        || Error::new(ErrorCode::NotFound, format!("no rule gives {} the action \"{name}\"", address.title()));
    // An expression could copy a Secret's values to where the preview shows them.
    let action = actions.into_iter().find(|action| action.name == name && !is_secret(address)).ok_or_else(unknown)?;
    if !action.applies_to(object).map_err(Error::invalid)? {
        return Err(Error::conflict(format!("\"{name}\" does not apply to {} as it is now", address.title())));
    }
    action.patch(object, &format!("{:.0}", Timestamp::now())).map_err(Error::invalid)
}

/// A role that may not read the subresource is told so by the dry run.
async fn has_subresource(planner: &Planner, address: &Address) -> bool {
    let path = &address.path();
    let read = planner.client.read(|session| async move { session.get_json::<Json>(path).await }).await;
    !read.is_err_and(|error| error.code == ErrorCode::NotFound)
}

async fn apply(planner: &Planner, plan: Plan, live: LiveObject, patch: &Json) -> Result<Plan> {
    planner.patch(plan, live, |object| json_patch::merge(object, patch)).await
}

fn patch_arguments(address: &Address, patch: &Json) -> Vec<String> {
    let subresource = address.is_status().then(|| "--subresource=status".to_owned());
    kubectl_arguments(
        address,
        "patch",
        subresource.into_iter().chain(["--type=merge".into(), format!("--patch={patch}")]),
    )
}
