//! A Job from a CronJob, now.

use kubetend_common::Result;
use kubetend_kinds::untyped::{meta, set};
use serde_json::json;

use crate::changes::{
    ObjectRef,
    plan::Plan,
    planner::{Planner, Subject},
    step::{Operation, Step},
};

pub const KINDS: [&str; 2] = ["cronjobs.batch", "jobs.batch"];
/// With the suffix, the name still fits the label that its pods get.
const LONGEST_STEM: usize = 50;

pub async fn run(planner: &Planner, meant: &ObjectRef) -> Result<Plan> {
    let Subject { address, object } = planner.subject(meant, &KINDS[..1], "run").await?;
    let stem = address.name[..address.name.floor_char_boundary(LONGEST_STEM)].trim_end_matches(['-', '.']);
    let name = format!("{stem}-manual-{}", super::random_suffix());
    let template = &object["spec"]["jobTemplate"];
    let namespace = meta(&object, "namespace");
    let owner = json!({
        "apiVersion": "batch/v1", "kind": "CronJob", "name": address.name, "uid": meta(&object, "uid"), "controller": true,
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
    let target = planner.locate(&ObjectRef::new(KINDS[1], namespace, &name)).await?;
    plan.add(planner.preview(Step::new(target, None, Operation::Create(job)), None).await?);
    Ok(plan)
}
