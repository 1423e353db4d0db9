//! Live answers, on a real API server.

mod access;
mod causes;
mod comparing;
mod custom_columns;
mod custom_kinds;
mod fleet;
mod gitops;
mod like_describe;
mod overview;
mod problems;
mod summaries;
mod timeline;
mod usage;

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

fn open(cluster: &Cluster) -> (Home, App) {
    App::on(&[cluster.context("lab")])
}

fn shop() -> Json {
    json!([{ "context": "lab", "namespace": "shop" }])
}

fn about(question: &str, resource: &str, namespace: &str, name: &str) -> Json {
    json!({ "about": question, "context": "lab", "resource": resource, "namespace": namespace, "name": name })
}

fn in_shop(version: &str, kind: &str, name: &str, mut rest: Json) -> Json {
    (rest["apiVersion"], rest["kind"]) = (version.into(), kind.into());
    (rest["metadata"]["name"], rest["metadata"]["namespace"]) = (name.into(), "shop".into());
    rest
}

/// A Deployment that reports `ready` of its two pods, which are made too.
fn app_with(api: &Api, name: &str, health: [Health; 2], change: impl Fn(&mut Json)) {
    let mut object = deployment("shop", name, 2);
    let ready = health.iter().filter(|it| **it == Health::Running).count();
    object["status"] = json!({ "replicas": 2, "updatedReplicas": 2, "readyReplicas": ready });
    change(&mut object["spec"]["template"]["spec"]);
    api.create(object);
    for (number, health) in health.into_iter().enumerate() {
        let mut pod = pod("shop", name, number, health);
        change(&mut pod["spec"]);
        api.create(pod);
    }
}

fn limited(spec: &mut Json) {
    spec["containers"][0]["resources"]["limits"] = json!({ "memory": "256Mi" });
}

fn job(name: &str, owner: &Json, has_failed: bool) -> Json {
    let kinds = if has_failed { ["FailureTarget", "Failed"] } else { ["SuccessCriteriaMet", "Complete"] };
    let conditions =
        kinds.map(|kind| json!({ "type": kind, "status": "True", "reason": "Why", "lastTransitionTime": ago(-5) }));
    let status =
        json!({ "startTime": ago(9), "completionTime": (!has_failed).then(|| ago(0)), "conditions": conditions });
    let spec = cron_job("shop", name)["spec"]["jobTemplate"]["spec"].take();
    in_shop(
        "batch/v1",
        "Job",
        name,
        json!({ "metadata": { "ownerReferences": owner }, "spec": spec, "status": status }),
    )
}
