//! Scale, restart, pause, roll back, and set an image.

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
    planner::{Planner, Subject, unsupported_kind},
    revisions,
};

pub async fn scale(planner: &Planner, meant: &ObjectRef, replicas: u32) -> Result<Plan> {
    let address = planner.locate(meant).await?;
    if !address.kind.scalable {
        return Err(unsupported_kind(&address, "scaled"));
    }
    if i32::try_from(replicas).is_err() {
        return Err(Error::invalid(format!("{replicas} is more replicas than Kubernetes can count")));
    }
    let subject = planner.read(Address { subresource: Some(Subresource::Scale), ..address.clone() }, meant).await?;
    let from = subject.object["spec"]["replicas"].as_i64().map(|now| format!(" from {now}")).unwrap_or_default();
    let summary = format!("scale {}{from} to {replicas}", address.title());
    let plan = Plan::of(&address, summary, "scale", [format!("--replicas={replicas}")]);
    planner.patch(plan, subject, |scale| set(scale, &["spec", "replicas"], Some(replicas.into()))).await
}

fn refuse_if_paused(Subject { address, object }: &Subject) -> Result<()> {
    if object["spec"]["paused"] == true {
        return Err(Error::invalid(format!("{} is paused; resume it first", address.title())));
    }
    Ok(())
}

pub async fn restart(planner: &Planner, meant: &ObjectRef) -> Result<Plan> {
    let subject = planner.subject(meant, &WORKLOADS, "restarted").await?;
    refuse_if_paused(&subject)?;
    let plan = Plan::of(&subject.address, format!("restart {}", subject.address.title()), "rollout restart", []);
    let field = ["spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"];
    let now = format!("{:.0}", Timestamp::now());
    planner.patch(plan, subject, |object| set(object, &field, Some(now.into()))).await
}

/// Pauses or suspends it, or lets it go on.
pub async fn set_paused(planner: &Planner, meant: &ObjectRef, kinds: &[&str], is_paused: bool) -> Result<Plan> {
    let (verb, done) = match (is_paused, kinds.contains(&DEPLOYMENTS)) {
        (false, _) => ("resume", "resumed"),
        (true, true) => ("pause", "paused"),
        (true, false) => ("suspend", "suspended"),
    };
    let subject = planner.subject(meant, kinds, done).await?;
    let (address, summary) = (&subject.address, format!("{verb} {}", subject.address.title()));
    let (plan, field, value) = if address.is(&[DEPLOYMENTS]) {
        (Plan::of(address, summary, &format!("rollout {verb}"), []), "paused", is_paused.then_some(true))
    } else {
        let patch = format!("--patch={{\"spec\":{{\"suspend\":{is_paused}}}}}");
        (Plan::of(address, summary, "patch", [patch]), "suspend", Some(is_paused))
    };
    planner.patch(plan, subject, |object| set(object, &["spec", field], value.map(Json::from))).await
}

pub async fn roll_back(planner: &Planner, meant: &ObjectRef, revision: Option<i64>) -> Result<Plan> {
    let subject = planner.subject(meant, &WORKLOADS, "rolled back").await?;
    refuse_if_paused(&subject)?;
    let workload = &subject;
    let history = planner.client.read(|session| async move { revisions::history(&session, workload).await }).await?;
    let title = subject.address.title();
    let chosen = match revision.filter(|number| *number != 0) {
        Some(number) => {
            history.iter().find(|it| it.number == number).ok_or(format!("{title} has no revision {number}"))
        }
        None => history.get(1).ok_or(format!("{title} has no earlier revision")),
    };
    let chosen = chosen.map_err(|message| Error::new(ErrorCode::NotFound, message))?;
    let summary = format!("roll {title} back to revision {}", chosen.number);
    let plan = Plan::of(&subject.address, summary, "rollout undo", [format!("--to-revision={}", chosen.number)]);
    let mut plan = planner.patch(plan, subject, |object| chosen.restore(object)).await?;
    for previewed in &mut plan.steps {
        // Merged with a later change, the template would be that of no revision.
        previewed.step.atomic_field = Some(&["spec", "template"]);
    }
    Ok(plan)
}

pub async fn set_images(planner: &Planner, meant: &ObjectRef, images: &BTreeMap<String, String>) -> Result<Plan> {
    let subject = planner.subject(meant, &[], "").await?;
    let (address, mut changed) = (&subject.address, subject.object.clone());
    let places = ["/spec/template/spec", "/spec/jobTemplate/spec/template/spec", "/spec"];
    let place = places.into_iter().find(|place| changed.pointer(place).is_some_and(|it| it["containers"].is_array()));
    let pod = place.and_then(|place| changed.pointer_mut(place)?.as_object_mut());
    let lists = pod.ok_or_else(|| unsupported_kind(address, "given an image"))?.iter_mut();
    let lists = lists.filter(|(field, _)| ["containers", "initContainers"].contains(&field.as_str()));
    let mut containers: Vec<_> = lists.filter_map(|(_, list)| list.as_array_mut()).flatten().collect();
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
    planner.patch(plan, subject, |object| set(object, &["spec"], changed.get_mut("spec").map(Json::take))).await
}
