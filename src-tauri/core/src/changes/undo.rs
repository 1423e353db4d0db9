//! The plan that takes a recorded change back.

use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::{
    Object, fields,
    untyped::{list, set, without_server_metadata},
};
use serde_json::Value as Json;

use super::{
    ChangeState, Effect, Outcome,
    actions::add_controller_consequences,
    address::Address,
    errors::is_refusal,
    plan::{Plan, PreviewedStep},
    planner::Planner,
    records::{self, CommitRecord, ObjectKey, RecordStore, UndoCopies},
    related::missing_owners,
    step::{Operation, PlannedStep},
};

/// The fields besides the status that the cluster adds to a new object by itself.
const ADDED_BY_CLUSTER: [&str; 3] =
    ["metadata.finalizers", "spec.nodeName", "metadata.annotations.deployment.kubernetes.io/revision"];

/// The earlier write that a step of an undo takes back.
#[derive(Clone)]
pub struct UndoneWrite {
    pub object: ObjectKey,
    /// The `managedFields` entries that had the object's fields before that change.
    pub managers: Json,
}

/// The positions of the objects that can be undone, last first. It fails if there is none.
pub fn undoable_objects(records: &RecordStore, record: &CommitRecord) -> Result<Vec<usize>> {
    let made: Vec<_> = (0..record.objects.len()).rev().filter(|at| record.objects[*at].can_be_undone()).collect();
    let undoable: Vec<_> = made.iter().copied().filter(|at| records.has_values(&record.key(*at))).collect();
    if records::state(record.objects.iter()) == ChangeState::Sending {
        return Err(Error::conflict("the change is still being sent"));
    }
    if !undoable.is_empty() {
        return Ok(undoable);
    }
    if !made.is_empty() {
        return Err(Error::invalid("a Secret's values are not stored, so its change cannot be undone after a restart"));
    }
    if record.objects.iter().any(|object| object.outcome == Outcome::Undone) {
        return Err(Error::conflict("the change has been undone already"));
    }
    Err(Error::invalid("this change has nothing that can be undone"))
}

/// Returns a summary such as "undo: apply 6 objects (5 of 6 objects)".
pub fn summary(record: &CommitRecord, steps: usize) -> String {
    let all = record.objects.len();
    let share = if steps == all { String::new() } else { format!(" ({steps} of {all} objects)") };
    format!("undo: {}{share}", record.summary)
}

/// Undoes the previews of `record` that belong to the planner's context. `contexts` has one for each preview.
///
/// A preview is undone whole or not at all. One that is refused does not hold up the others.
pub async fn plan(planner: &Planner, record: &CommitRecord, contexts: &[Option<String>]) -> Result<Plan> {
    let records = &planner.records;
    let positions = undoable_objects(records, record)?;
    let client = &planner.client;
    let is_among_contexts = contexts.iter().flatten().any(|context| *context == client.context);
    let is_here = |position: &usize| {
        let preview = record.objects[*position].preview;
        let is_chosen = !is_among_contexts || contexts[preview].as_ref() == Some(&client.context);
        is_chosen && record.previews[preview].cluster.is_same(&client.cluster)
    };
    let positions: Vec<_> = positions.into_iter().filter(is_here).collect();
    if positions.is_empty() {
        let message =
            format!("the context {} does not lead to the cluster that the change was made in", client.context);
        return Err(Error::new(ErrorCode::PreviewVoid, message));
    }

    let mut plan = Plan::default();
    let mut refusals = Vec::new();
    for chunk in positions.chunk_by(|one, other| record.objects[*one].preview == record.objects[*other].preview) {
        match inverse_steps(planner, record, chunk).await {
            Ok(steps) => steps.into_iter().for_each(|step| plan.add(step)),
            Err(error) if is_refusal(&error) => refusals.push(error),
            Err(error) => return Err(error),
        }
    }
    if plan.steps.is_empty() {
        return Err(refusals.swap_remove(0));
    }
    for refusal in refusals {
        plan.warn(format!("One change is not undone: {refusal}."));
    }
    for position in (0..record.objects.len()).filter(is_here) {
        let object = &record.objects[position];
        if object.can_be_undone() && !records.has_values(&record.key(position)) {
            let title = object.address.title();
            plan.warn(format!("{title} stays as it is: its values were not stored, and Kubetend has been restarted."));
        } else if object.outcome == Outcome::Made && !object.undoable && object.effect != Effect::Unchanged {
            plan.warn(format!("{} stays as it is: its change cannot be undone.", object.address.title()));
        }
    }
    plan.summary = summary(record, plan.steps.len());
    add_controller_consequences(planner, &mut plan).await;
    Ok(plan)
}

async fn inverse_steps(planner: &Planner, record: &CommitRecord, positions: &[usize]) -> Result<Vec<PreviewedStep>> {
    let mut steps = Vec::new();
    for &position in positions {
        let address = &record.objects[position].address;
        planner.check_scope(address)?;
        let object = record.key(position);
        let copies = planner.records.copies(&object).await?;
        let mut step = inverse(address, &copies);
        let dropped_owners = drop_missing_owners(planner, &mut step).await?;
        let mut previewed = planner.preview(step, planner.client.find(address).await?).await?;
        previewed.warnings.extend(dropped_owners);
        previewed.undoes = Some(UndoneWrite { object, managers: copies.managers.clone() });
        steps.push(previewed);
    }
    Ok(steps)
}

fn inverse(address: &Address, copies: &UndoCopies) -> PlannedStep {
    let operation = match (&copies.before, &copies.after) {
        (Some(before), Some(after)) => {
            Operation::Patch { from: without_server_metadata(after), to: without_server_metadata(before) }
        }
        (Some(before), None) => Operation::Create(Object::for_recreation(&address.kind.resource, before)),
        (None, after) => Operation::DeleteCreated(after.clone().unwrap_or_default()),
    };
    PlannedStep::new(address.clone(), copies.after.as_ref(), operation)
}

/// The garbage collector would delete a new object whose owners are gone. Returns a warning for each such owner.
async fn drop_missing_owners(planner: &Planner, step: &mut PlannedStep) -> Result<Vec<String>> {
    let Operation::Create(object) = &mut step.operation else { return Ok(Vec::new()) };
    let missing = missing_owners(&planner.client, &step.address, object).await?;
    let mut owners = list(&object["metadata"]["ownerReferences"]).to_vec();
    owners.retain(|owner| !missing.contains(owner));
    set(object, &["metadata", "ownerReferences"], (!owners.is_empty()).then(|| owners.into()));
    let warning = |owner: &Json| {
        let owner = [&owner["kind"], &owner["name"]].map(kubetend_kinds::untyped::text).join(" ");
        format!("{} is recreated without its owner, the {owner}, which is gone.", step.address.title())
    };
    Ok(missing.iter().map(warning).collect())
}

/// The fields that differ, other than those that the cluster adds to a new object by itself.
pub fn changed_since_creation(created: &Json, now: &Json) -> Vec<String> {
    let is_added_by_cluster = |path: &String| {
        let is_status = path.split(['.', '[']).next() == Some("status");
        is_status || ADDED_BY_CLUSTER.contains(&path.as_str())
    };
    fields::changed(created, now).into_iter().filter(|path| !is_added_by_cluster(path)).collect()
}
