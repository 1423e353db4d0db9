//! Plans a node's cordon, uncordon and drain.

use futures_util::{StreamExt, stream};
use kubetend_common::{Error, ErrorCode, Remark, Result, text::count};
use kubetend_kinds::{
    builtin::pod::Pod,
    parse,
    resources::NODES,
    untyped::{meta, set},
};
use serde_json::Value as Json;

use crate::changes::{
    Draining, ObjectRef,
    drain::{
        Drain, DrainOptions, EvictionResponse, NodePods, eviction, needs_consent, pod_name, pods_on, try_eviction,
    },
    plan::Plan,
    planner::{LiveObject, Planner},
};

pub async fn cordon(planner: &Planner, object_ref: &ObjectRef, cordoned: bool) -> Result<Plan> {
    let verb = if cordoned { "cordon" } else { "uncordon" };
    let node = planner.fetch_of_kind(object_ref, &[NODES], &format!("{verb}ed")).await?;
    let plan = Plan::of(&node.address, format!("{verb} {}", node.address.title()), verb, []);
    set_unschedulable(planner, plan, node, cordoned).await
}

async fn set_unschedulable(planner: &Planner, plan: Plan, node: LiveObject, cordoned: bool) -> Result<Plan> {
    planner.patch(plan, node, |node| set(node, &["spec", "unschedulable"], cordoned.then(|| true.into()))).await
}

pub async fn drain(planner: &Planner, draining: Draining) -> Result<Plan> {
    let options = DrainOptions {
        force: draining.force == Some(true),
        delete_empty_dir_data: draining.delete_empty_dir_data == Some(true),
        grace_period: draining.grace_period,
    };
    let flags = [
        Some("--ignore-daemonsets".into()),
        options.force.then(|| "--force".into()),
        options.delete_empty_dir_data.then(|| "--delete-emptydir-data".into()),
        options.grace_period.map(|seconds| format!("--grace-period={seconds}")),
    ];
    let live = planner.fetch_of_kind(&draining.object, &[NODES], "drained").await?;
    let node = live.address.clone();
    let uid = meta(&live.object, "uid").to_owned();
    let plan = Plan::of(&node, format!("drain {}", node.title()), "drain", flags.into_iter().flatten());
    let mut plan = set_unschedulable(planner, plan, live, true).await?;

    let NodePods { to_evict: pods, staying } = pods_on(&planner.client, &node.name).await?;
    let remarks: Vec<_> = pods.iter().flat_map(|pod| missing_options(pod, options)).collect();
    if !remarks.is_empty() {
        return Err(
            Error::invalid(format!("draining {} would lose pods or their data", node.name)).with_remarks(remarks)
        );
    }
    if staying > 0 {
        plan.warn(format!("DaemonSet and static pods stay on the node: {}.", count(staying, "pod")));
    }
    for warning in try_evictions(planner, &pods, options).await? {
        plan.warn(warning);
    }
    for pod in &pods {
        plan.add_eviction(eviction(pod), &node);
    }
    let accepted = pods.iter().filter(|pod| needs_consent(pod).is_some()).map(|pod| meta(pod, "uid").to_owned());
    plan.drain = Some(Drain { node, uid, options, accepted: accepted.collect() });
    Ok(plan)
}

/// Returns a remark for each option that is not set, and without which kubectl refuses to evict the pod.
fn missing_options(pod: &Json, options: DrainOptions) -> Vec<Remark> {
    let name = pod_name(pod);
    let pod: Pod = parse(pod);
    let mut remarks = Vec::new();
    if pod.is_unmanaged_and_unfinished() && !options.force {
        remarks.push(Remark::new("force", format!("{name} has no controller to recreate it")));
    }
    if pod.uses_empty_dir() && !options.delete_empty_dir_data {
        remarks
            .push(Remark::new("deleteEmptyDirData", format!("{name} has an emptyDir, whose data is deleted with it")));
    }
    remarks
}

/// Returns a warning for each pod that will not go at once. It fails if the role may evict none.
async fn try_evictions(planner: &Planner, pods: &[Json], options: DrainOptions) -> Result<Vec<String>> {
    let tries: Vec<_> = pods.iter().map(|pod| try_eviction(&planner.client, pod, options)).collect();
    let answers: Vec<_> = stream::iter(tries).buffered(8).collect().await;
    let answers = answers.into_iter().collect::<Result<Vec<_>>>()?;
    let is_forbidden = |answer: &EvictionResponse| match answer {
        EvictionResponse::Refused(error) => error.code == ErrorCode::Forbidden,
        _ => false,
    };
    if answers.iter().all(is_forbidden)
        && let Some(EvictionResponse::Refused(error)) = answers.first()
    {
        return Err(error.clone());
    }
    let warning = |(pod, answer): (&Json, EvictionResponse)| match answer {
        EvictionResponse::Accepted => None,
        EvictionResponse::HeldByBudget(why) => Some(format!("{} will have to wait. {why}", pod_name(pod))),
        EvictionResponse::NamespaceTerminating => {
            Some(format!("{} cannot be evicted. It is deleted with its namespace.", pod_name(pod)))
        }
        EvictionResponse::Refused(error) => {
            Some(format!("{} cannot be evicted, and will stay: {error}", pod_name(pod)))
        }
    };
    Ok(pods.iter().zip(answers).filter_map(warning).collect())
}
