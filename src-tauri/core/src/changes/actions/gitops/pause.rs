//! Plans the pause of a GitOps object together with the parents that would resume it, and the end of that pause.

use jiff::Timestamp;
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::{
    gitops::{
        GitOpsObject,
        pause::{self, PauseMark},
    },
    resources::{APPLICATION_SETS, APPLICATIONS, PODS, REPLICA_SETS},
    untyped::{controller, without_server_metadata},
};
use serde_json::Value as Json;

use super::{
    owners::{find_controller, find_deployers, no_deployer},
    parse,
};
use crate::changes::{
    ObjectRef,
    address::Address,
    errors::is_refusal,
    plan::Plan,
    planner::{LiveObject, Planner},
    step::{Operation, PlannedStep},
};

/// Limits a walk up the owners, which may form a cycle.
const MAX_OWNERS: usize = 20;

/// The owners above a GitOps object, each before its own owners.
struct Ancestors {
    parents: Vec<Parent>,
    warnings: Vec<String>,
}

struct Parent {
    live: LiveObject,
    child: LiveObject,
}

pub async fn pause_owners(planner: &Planner, object_ref: &ObjectRef) -> Result<Plan> {
    let start = planner.fetch(object_ref).await?;
    let mut plan = Plan::default();
    let mut top = start.clone();
    for _ in 0..MAX_OWNERS {
        let controller = find_controller(planner, &top).await?;
        let Some(controller) = controller.filter(|it| !it.address.is(&[APPLICATION_SETS])) else { break };
        if !top.address.is(&[PODS, REPLICA_SETS]) {
            plan.warn(format!(
                "{} is not paused, and may still revert {}.",
                controller.address.title(),
                top.address.title()
            ));
        }
        top = controller;
    }
    let deployers = find_deployers(planner, &top).await?;
    if deployers.is_empty() {
        return Err(no_deployer(planner, &top));
    }
    let titles: Vec<_> = deployers.iter().map(|deployer| deployer.address.title()).collect();
    plan.summary = format!("pause {} for {}", titles.join(" and "), start.address.title());
    add_pauses(planner, plan, deployers).await
}

pub async fn suspend(planner: &Planner, object_ref: &ObjectRef) -> Result<Plan> {
    let live = planner.fetch(object_ref).await?;
    add_pauses(planner, Plan::new(format!("suspend {}", live.address.title()), Vec::new()), vec![live]).await
}

/// The parents come first, so that none can resume its child between two steps.
async fn add_pauses(planner: &Planner, mut plan: Plan, objects: Vec<LiveObject>) -> Result<Plan> {
    let now = format!("{:.0}", Timestamp::now());
    let mut edits = Edits::default();
    let requested: Vec<_> = objects.iter().map(|live| live.address.title()).collect();
    for live in objects {
        let object = parse(&live, "suspended")?;
        let title = live.address.title();
        if !object.is_automatic() && PauseMark::of(&object).is_none() {
            let state = if object.as_flux().is_some() { "is suspended already" } else { "has no automated sync" };
            plan.warn(format!("{title} {state}, so it stays as it is."));
            edits.of(&live);
            continue;
        }
        if object.as_application().is_some_and(|application| application.is_syncing()) {
            plan.warn(format!("{title} is syncing now, and a pause does not stop that sync."));
        }
        let ancestors = Ancestors::read(planner, &live, would_resume).await?;
        ancestors.warnings.into_iter().for_each(|warning| plan.warn(warning));
        for Parent { live: parent, child } in ancestors.parents.iter().rev() {
            if parent.address.is(&[APPLICATION_SETS]) {
                pause::set_ignored_by_application_set(edits.of(parent), &child.address.name, true);
            } else {
                pause::pause(&parent.address.kind.resource, edits.of(parent), &title, &now);
            }
        }
        pause::pause(&live.address.kind.resource, edits.of(&live), &title, &now);
    }
    let mut plan = edits.add_to(planner, plan, &requested).await?;
    let paused = plan.steps.iter().map(|it| &it.step.address).filter(|address| !address.is(&[APPLICATION_SETS]));
    let parents: Vec<_> = paused.map(Address::title).filter(|title| !requested.contains(title)).collect();
    for parent in parents {
        plan.warn(format!(
            "{parent} is paused too, since it would undo the pause. It then applies none of its objects."
        ));
    }
    Ok(plan)
}

fn would_resume(parent: &LiveObject, child: &LiveObject) -> bool {
    let resource = &parent.address.kind.resource;
    let Some(object) = GitOpsObject::parse(resource, &parent.object) else { return true };
    // A parent that Kubetend has paused for another child must stay paused for this one too.
    let is_active = object.is_automatic() || PauseMark::of(&object).is_some();
    is_active && pause::would_resume(resource, &child.address.kind.resource, &child.object)
}

pub async fn resume(planner: &Planner, object_ref: &ObjectRef) -> Result<Plan> {
    let live = planner.fetch(object_ref).await?;
    let object = parse(&live, "resumed")?;
    let title = live.address.title();
    let mut plan = Plan::new(format!("resume {title}"), Vec::new());
    let mark = PauseMark::of(&object);
    if mark.is_none() && !object.is_automatic() && live.address.is(&[APPLICATIONS]) {
        return Err(Error::invalid(format!(
            "Kubetend has not paused {title}; to sync it automatically, edit its syncPolicy"
        )));
    }
    for child in mark.iter().flat_map(|mark| &mark.paused_for).filter(|it| **it != title) {
        plan.warn(format!("{title} was paused for {child}, and will resume that too if it is still paused."));
    }
    let mut reasons = mark.map(|mark| mark.paused_for).unwrap_or_default();
    reasons.push(title.clone());

    let mut edits = Edits::default();
    pause::resume(&live.address.kind.resource, edits.of(&live));
    let ancestors = Ancestors::read(planner, &live, |_, _| true).await?;
    for Parent { live: parent, child } in &ancestors.parents {
        if !parent.address.is(&[APPLICATION_SETS]) {
            pause::remove_pause_reasons(&parent.address.kind.resource, edits.of(parent), &reasons);
        } else if !pause::is_marked(edits.of(child)) {
            pause::set_ignored_by_application_set(edits.of(parent), &child.address.name, false);
        }
    }
    edits.add_to(planner, plan, &[title]).await
}

impl Ancestors {
    /// Follows the parents that `is_wanted` accepts for their child.
    async fn read(
        planner: &Planner,
        start: &LiveObject,
        is_wanted: fn(&LiveObject, &LiveObject) -> bool,
    ) -> Result<Self> {
        let mut ancestors = Self { parents: Vec::new(), warnings: Vec::new() };
        let mut children = vec![start.clone()];
        while let Some(child) = children.pop().filter(|_| ancestors.parents.len() < MAX_OWNERS) {
            let parents = match parents_of(planner, &child).await {
                Err(error) if error.code == ErrorCode::Forbidden => {
                    let title = child.address.title();
                    ancestors
                        .warnings
                        .push(format!("The parent of {title} cannot be read, and may resume it: {error}."));
                    continue;
                }
                parents => parents?,
            };
            for live in parents.into_iter().filter(|parent| is_wanted(parent, &child)) {
                let is_it = |other: &LiveObject| other.address.is_same_object(&live.address);
                if !is_it(start) && !ancestors.parents.iter().any(|parent| is_it(&parent.live)) {
                    children.push(live.clone());
                    ancestors.parents.push(Parent { live, child: child.clone() });
                }
            }
        }
        Ok(ancestors)
    }
}

async fn parents_of(planner: &Planner, child: &LiveObject) -> Result<Vec<LiveObject>> {
    if controller(&child.object).is_some_and(|owner| owner["kind"] == "ApplicationSet") {
        return Ok(Vec::from_iter(find_controller(planner, child).await?));
    }
    find_deployers(planner, child).await
}

/// Each object with its edited copy, in the order of the steps. One object may be the parent of several.
#[derive(Default)]
struct Edits(Vec<(LiveObject, Json)>);

impl Edits {
    fn of(&mut self, live: &LiveObject) -> &mut Json {
        let known = self.0.iter().position(|(it, _)| it.address.is_same_object(&live.address));
        let index = known.unwrap_or_else(|| {
            self.0.push((live.clone(), without_server_metadata(&live.object)));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    /// A parent that cannot be changed becomes a warning. `requested` are the titles of the objects that must be.
    async fn add_to(self, planner: &Planner, mut plan: Plan, requested: &[String]) -> Result<Plan> {
        for (LiveObject { address, object }, to) in self.0 {
            let title = address.title();
            let is_requested = requested.contains(&title);
            let from = without_server_metadata(&object);
            if from == to && !is_requested {
                continue;
            }
            let step = PlannedStep::new(address, Some(&object), Operation::Patch { from, to });
            match planner.preview(step, Some(object)).await {
                Ok(previewed) => plan.add(previewed),
                Err(error) if is_refusal(&error) && !is_requested => {
                    plan.warn(format!("Its parent {title} cannot be changed, and may undo this: {error}."));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(plan)
    }
}
