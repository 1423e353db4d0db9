//! Plans a Job from a CronJob's template, as `kubectl create job --from` does.

use kubetend_common::Result;
use kubetend_kinds::{
    resources::{CRON_JOBS, JOBS},
    untyped::{meta, set},
};
use serde_json::json;

use crate::changes::{
    ObjectRef,
    plan::Plan,
    planner::{LiveObject, Planner},
    step::{Operation, PlannedStep},
};

/// The CronJob's name is cut to this length, so that the Job's name fits into the label that its pods get.
const LONGEST_STEM: usize = 50;

pub async fn run(planner: &Planner, object_ref: &ObjectRef) -> Result<Plan> {
    let LiveObject { address, object } = planner.fetch_of_kind(object_ref, &[CRON_JOBS], "run").await?;
    let stem = address.name[..address.name.floor_char_boundary(LONGEST_STEM)].trim_end_matches(['-', '.']);
    let name = format!("{stem}-manual-{}", super::random_suffix());
    let template = &object["spec"]["jobTemplate"];
    let namespace = meta(&object, "namespace");
    let owner = json!({
        "apiVersion": "batch/v1",
        "kind": "CronJob",
        "name": address.name,
        "uid": meta(&object, "uid"),
        "controller": true,
    });
    let mut job = json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": name,
            "annotations": { "cronjob.kubernetes.io/instantiate": "manual" },
            "labels": template["metadata"]["labels"],
            "ownerReferences": [owner],
        },
        "spec": template["spec"],
    });
    for (key, value) in template["metadata"]["annotations"].as_object().into_iter().flatten() {
        set(&mut job, &["metadata", "annotations", key], Some(value.clone()));
    }

    let arguments =
        [&format!("--namespace={namespace}"), "create", "job", &name, &format!("--from=cronjob/{}", address.name)];
    let mut plan = Plan::new(format!("run {} now", address.title()), arguments.map(str::to_owned).into());
    let target = planner.locate(&ObjectRef::new(JOBS, namespace, &name)).await?;
    plan.add(planner.preview(PlannedStep::new(target, None, Operation::Create(job)), None).await?);
    Ok(plan)
}
