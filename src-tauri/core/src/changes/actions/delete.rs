//! Plans the deletion of one object.

use kubetend_common::Result;

use crate::changes::{
    Cascade, Deletion,
    plan::Plan,
    planner::{LiveObject, Planner},
    step::{Operation, PlannedStep},
};

pub async fn plan(planner: &Planner, deletion: Deletion) -> Result<Plan> {
    let Deletion { object: object_ref, cascade, grace_period } = deletion;
    let cascade = cascade.unwrap_or_default();
    let LiveObject { address, object } = planner.fetch(&object_ref).await?;
    let flags = [
        (cascade != Cascade::Background).then(|| format!("--cascade={cascade:?}").to_lowercase()),
        grace_period.map(|seconds| format!("--grace-period={seconds}")),
        (grace_period == Some(0)).then(|| "--force".into()),
    ];
    let mut plan = Plan::of(&address, format!("delete {}", address.title()), "delete", flags.into_iter().flatten());
    let step = PlannedStep::new(address, Some(&object), Operation::Delete { cascade, grace_period });
    plan.add(planner.preview(step, Some(object)).await?);
    Ok(plan)
}
