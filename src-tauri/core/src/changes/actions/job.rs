//! A Job from a CronJob, now.

use serde_json::json;

use crate::{
    changes::{
        ObjectRef,
        address::Address,
        plan::{Plan, Planner, Subject},
        step::{Deed, Step},
    },
    model::Result,
    object::{meta, set},
};

pub const KINDS: [&str; 2] = ["cronjobs.batch", "jobs.batch"];
/// With the suffix, the name still fits the label that its pods get.
const LONGEST_STEM: usize = 50;

pub async fn run(planner: &Planner, meant: &ObjectRef) -> Result<Plan> {
    let Subject { address, object } = planner.subject(meant, &KINDS[..1], "run").await?;
    let stem = address.name[..address.name.floor_char_boundary(LONGEST_STEM)].trim_end_matches(['-', '.']);
    let name = format!("{stem}-manual-{}", std::iter::repeat_with(fastrand::lowercase).take(5).collect::<String>());
    let (template, namespace) = (&object["spec"]["jobTemplate"], meta(&object, "namespace"));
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
    let mut plan = Plan {
        summary: format!("run {} now", address.title()),
        arguments: arguments.map(str::to_owned).into(),
        ..Plan::default()
    };
    let jobs = planner.wire.session()?.resolve(KINDS[1], false).await?;
    let create = Step::new(Address::new(jobs, namespace, &name)?, None, Deed::Create(job));
    plan.steps.push(Step::new(address, Some(&object), Deed::Check));
    planner.rehearse(&mut plan, create, None).await?;
    plan.cannot_be_undone("What the Job does cannot be undone.");
    Ok(plan)
}
