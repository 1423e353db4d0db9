//! Plans the actions on a workload: scale, restart, pause, roll back, and set images and requests.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::{
    resources::{DEPLOYMENTS, WORKLOADS},
    untyped::{set, text},
};
use serde_json::Value as Json;

use crate::changes::{
    ObjectRef,
    address::{Address, Subresource},
    plan::Plan,
    planner::{LiveObject, Planner, unsupported_kind},
    revisions,
};

pub async fn scale(planner: &Planner, object_ref: &ObjectRef, replicas: u32) -> Result<Plan> {
    let address = planner.locate(object_ref).await?;
    if !address.kind.scalable {
        return Err(unsupported_kind(&address, "scaled"));
    }
    if i32::try_from(replicas).is_err() {
        return Err(Error::invalid(format!("{replicas} exceeds the largest number of replicas")));
    }
    let live = planner.read(Address { subresource: Some(Subresource::Scale), ..address.clone() }, object_ref).await?;
    let from = live.object["spec"]["replicas"].as_i64().map(|now| format!(" from {now}")).unwrap_or_default();
    let summary = format!("scale {}{from} to {replicas}", address.title());
    let plan = Plan::of(&address, summary, "scale", [format!("--replicas={replicas}")]);
    planner.patch(plan, live, |scale| set(scale, &["spec", "replicas"], Some(replicas.into()))).await
}

fn refuse_if_paused(LiveObject { address, object }: &LiveObject) -> Result<()> {
    if object["spec"]["paused"] == true {
        return Err(Error::invalid(format!("{} is paused; resume it first", address.title())));
    }
    Ok(())
}

pub async fn restart(planner: &Planner, object_ref: &ObjectRef) -> Result<Plan> {
    let live = planner.fetch_of_kind(object_ref, &WORKLOADS, "restarted").await?;
    refuse_if_paused(&live)?;
    let plan = Plan::of(&live.address, format!("restart {}", live.address.title()), "rollout restart", []);
    add_restart(planner, plan, live).await
}

pub fn why_restart_does_nothing(workload: &Json) -> Option<&'static str> {
    if workload["spec"]["paused"] == true {
        return Some("its rollout is paused");
    }
    (workload["spec"]["updateStrategy"]["type"] == "OnDelete").then_some("its pods are replaced only when deleted")
}

pub async fn add_restart(planner: &Planner, plan: Plan, live: LiveObject) -> Result<Plan> {
    let field = ["spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"];
    let now = format!("{:.0}", Timestamp::now());
    planner.patch(plan, live, |object| set(object, &field, Some(now.into()))).await
}

/// Pauses a Deployment, suspends a Job or a CronJob, or resumes any of them.
pub async fn set_paused(planner: &Planner, object_ref: &ObjectRef, kinds: &[&str], is_paused: bool) -> Result<Plan> {
    let (verb, done) = match (is_paused, kinds.contains(&DEPLOYMENTS)) {
        (false, _) => ("resume", "resumed"),
        (true, true) => ("pause", "paused"),
        (true, false) => ("suspend", "suspended"),
    };
    let live = planner.fetch_of_kind(object_ref, kinds, done).await?;
    let address = &live.address;
    let summary = format!("{verb} {}", address.title());
    if address.is(&[DEPLOYMENTS]) {
        let plan = Plan::of(address, summary, &format!("rollout {verb}"), []);
        let paused = is_paused.then_some(Json::Bool(true));
        return planner.patch(plan, live, |object| set(object, &["spec", "paused"], paused)).await;
    }
    let patch = format!("--patch={{\"spec\":{{\"suspend\":{is_paused}}}}}");
    let plan = Plan::of(address, summary, "patch", [patch]);
    planner.patch(plan, live, |object| set(object, &["spec", "suspend"], Some(is_paused.into()))).await
}

pub async fn roll_back(planner: &Planner, object_ref: &ObjectRef, revision: Option<i64>) -> Result<Plan> {
    let live = planner.fetch_of_kind(object_ref, &WORKLOADS, "rolled back").await?;
    refuse_if_paused(&live)?;
    let workload = &live;
    let history = planner.client.read(|session| async move { revisions::history(&session, workload).await }).await?;
    let title = live.address.title();
    let chosen = match revision.filter(|number| *number != 0) {
        Some(number) => {
            history.iter().find(|it| it.number == number).ok_or(format!("{title} has no revision {number}"))
        }
        None => history.get(1).ok_or(format!("{title} has no earlier revision")),
    };
    let chosen = chosen.map_err(|message| Error::new(ErrorCode::NotFound, message))?;
    let summary = format!("roll {title} back to revision {}", chosen.number);
    let plan = Plan::of(&live.address, summary, "rollout undo", [format!("--to-revision={}", chosen.number)]);
    let mut plan = planner.patch(plan, live, |object| chosen.restore(object)).await?;
    for previewed in &mut plan.steps {
        // Merged with a later change, the template would be that of no revision.
        previewed.step.atomic_field = Some(&["spec", "template"]);
    }
    Ok(plan)
}

pub async fn set_images(planner: &Planner, object_ref: &ObjectRef, images: &BTreeMap<String, String>) -> Result<Plan> {
    let live = planner.fetch(object_ref).await?;
    let address = &live.address;
    let mut changed = live.object.clone();
    let mut containers = containers_mut(&mut changed).ok_or_else(|| unsupported_kind(address, "given an image"))?;
    if images.is_empty() {
        return Err(Error::invalid("no image is given"));
    }
    for (name, image) in images.iter().map(|(name, image)| (name, image.trim())) {
        if image.is_empty() || image.contains(char::is_whitespace) {
            return Err(Error::invalid(format!("the image for {name} must be one word, such as nginx:1.29")));
        }
        let mut named = containers.iter_mut().filter(|it| name == "*" || text(&it["name"]) == name).peekable();
        if named.peek().is_none() {
            return Err(Error::new(ErrorCode::NotFound, format!("{} has no container {name}", address.title())));
        }
        named.for_each(|container| set(container, &["image"], Some(image.into())));
    }
    let pairs = images.iter().map(|(name, image)| format!("{name}={}", image.trim()));
    let wanted: Vec<_> = images.values().map(|image| image.trim()).collect();
    let plan =
        Plan::of(address, format!("set the image of {} to {}", address.title(), wanted.join(", ")), "set image", pairs);
    planner.patch(plan, live, |object| set(object, &["spec"], changed.get_mut("spec").map(Json::take))).await
}

/// `requests` has the quantities by container, and then by resource, such as `cpu`.
pub async fn set_requests(
    planner: &Planner,
    object_ref: &ObjectRef,
    requests: &BTreeMap<String, BTreeMap<String, String>>,
) -> Result<Plan> {
    let live = planner.fetch(object_ref).await?;
    let address = &live.address;
    let mut changed = live.object.clone();
    let mut containers = containers_mut(&mut changed).ok_or_else(|| unsupported_kind(address, "given requests"))?;
    for (name, quantities) in requests {
        let missing = || Error::new(ErrorCode::NotFound, format!("{} has no container {name}", address.title()));
        let container = containers.iter_mut().find(|it| text(&it["name"]) == name).ok_or_else(missing)?;
        for (resource, quantity) in quantities {
            set(container, &["resources", "requests", resource], Some(quantity.as_str().into()));
        }
    }
    let plan = Plan::new(format!("set the requests of {}", address.title()), Vec::new());
    planner.patch(plan, live, |object| set(object, &["spec"], changed.get_mut("spec").map(Json::take))).await
}

/// Returns the regular and init containers of a workload, a CronJob or a pod, and `None` for any other object.
fn containers_mut(object: &mut Json) -> Option<Vec<&mut Json>> {
    const POD_SPEC_POINTERS: [&str; 3] = ["/spec/template/spec", "/spec/jobTemplate/spec/template/spec", "/spec"];
    let has_containers = |pointer: &&str| object.pointer(pointer).is_some_and(|spec| spec["containers"].is_array());
    let pointer = POD_SPEC_POINTERS.into_iter().find(has_containers)?;
    let mut containers = Vec::new();
    for (field, value) in object.pointer_mut(pointer)?.as_object_mut()? {
        if matches!(field.as_str(), "containers" | "initContainers") {
            containers.extend(value.as_array_mut().into_iter().flatten());
        }
    }
    Some(containers)
}
