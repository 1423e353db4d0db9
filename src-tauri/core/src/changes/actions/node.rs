//! Cordon, uncordon and drain.

use futures_util::{StreamExt, stream};

use crate::{
    changes::{
        Draining, Effect, ObjectRef,
        drain::{Drain, Risk, evict, pod_name, pods_on, risks},
        plan::{Plan, Planner, Sketch},
    },
    model::{Error, Remark, Result},
    object::{meta, set},
    util::count,
};

pub async fn cordon(planner: &Planner, meant: &ObjectRef, cordoned: bool) -> Result<Plan> {
    let verb = if cordoned { "cordon" } else { "uncordon" };
    let subject = planner.subject(meant, &["nodes"], &format!("{verb}ed")).await?;
    let plan = Plan::of(&subject.address, format!("{verb} {}", subject.address.title()), verb, []);
    planner.patch(plan, subject, |node| set(node, &["spec", "unschedulable"], cordoned.then(|| true.into()))).await
}

pub async fn drain(planner: &Planner, draining: Draining) -> Result<Plan> {
    let Draining { object, force, delete_empty_dir_data, grace_period } = draining;
    let (force, drop_data) = (force == Some(true), delete_empty_dir_data == Some(true));
    let mut plan = cordon(planner, &object, true).await?;
    let (node, uid) =
        plan.steps.first().map(|it| (it.address.clone(), it.uid.clone())).ok_or(Error::internal("planning"))?;
    let flags = [
        Some("--ignore-daemonsets".into()),
        force.then(|| "--force".into()),
        drop_data.then(|| "--delete-emptydir-data".into()),
        grace_period.map(|seconds| format!("--grace-period={seconds}")),
    ];
    Plan { summary: plan.summary, arguments: plan.arguments, .. } =
        Plan::of(&node, format!("drain {}", node.title()), "drain", flags.into_iter().flatten());

    let (pods, staying) = pods_on(&planner.wire, &node.name).await?;
    let at_risk: Vec<_> = pods.iter().flat_map(|pod| risks(pod).map(move |risk| (pod, risk))).collect();
    let refused = at_risk.iter().filter(|(_, risk)| !if *risk == Risk::Unmanaged { force } else { drop_data });
    let remarks: Vec<_> = refused.map(|(pod, risk)| Remark::new(risk.option(), risk.of(pod))).collect();
    if !remarks.is_empty() {
        return Err(Error::invalid(format!("draining {} would lose pods or their data", node.name)).remarked(remarks));
    }
    plan.cannot_be_undone("Evicted pods do not come back to this node. It stays cordoned until you uncordon it.");
    plan.irreversible.extend(at_risk.iter().map(|(pod, risk)| format!("{}.", risk.of(pod))));
    plan.confirm = (!at_risk.is_empty()).then(|| node.name.clone());
    if staying > 0 {
        plan.warn(format!("It leaves {} of DaemonSets or of the node itself.", count(staying, "pod")));
    }

    let evictions: Vec<_> = pods.iter().map(|pod| evict(&planner.wire, pod, grace_period)).collect();
    for (pod, outcome) in pods.iter().zip(stream::iter(evictions).buffered(8).collect::<Vec<_>>().await) {
        if let Some(budget) = outcome? {
            plan.warn(format!("{} will have to wait. {budget}", pod_name(pod)));
        }
        plan.sketches.push(Sketch {
            title: format!("Pod {}", pod_name(pod)),
            effect: Effect::Evicted,
            sides: [None, None],
        });
    }
    let accepted = at_risk.iter().map(|(pod, _)| meta(pod, "uid").to_owned()).collect();
    plan.drain = Some(Drain { node, uid, grace_period, accepted });
    Ok(plan)
}
