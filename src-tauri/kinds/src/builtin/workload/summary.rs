//! Summarizes a workload that has replicas.

use super::{RolloutState, RolloutTrigger, Strategy, Workload, WorkloadKind};
use crate::{
    Object,
    builtin::{autoscaler::Autoscaler, claim::Claim},
    health::{Readiness, Tone, Verdict},
    reader::Query,
    resources::AUTOSCALERS,
    summary::{
        Fact, SummaryBuilder,
        text::{FieldText, format_if_set, join_lines, join_non_empty},
    },
};

pub fn summarize(workload: &Workload, summary: &mut SummaryBuilder<'_>) {
    let Workload { metadata, spec, .. } = workload;
    let Readiness { ready, desired } = workload.ready_and_desired();
    let is_rolling_out = is_rolling_out(workload, summary.object, summary.now);

    summary.add_fact(replicas_fact(workload, is_rolling_out));
    summary.add_text("Misscheduled", &workload.status.number_misscheduled.filter(|count| *count > 0));
    summary.add_text("Revision", &metadata.annotation("deployment.kubernetes.io/revision"));
    summary.add_text("Change cause", &metadata.annotation("kubernetes.io/change-cause"));
    summary.add_text("Selector", &spec.selector.to_query());
    summary.add_text("Strategy", &describe_strategy(spec.strategy.as_ref().unwrap_or(&spec.update_strategy)));
    summary.add_text("Min ready seconds", &spec.min_ready_seconds);
    summary.add_text("Service name", &spec.service_name);
    summary.add_text("Pod management", &spec.pod_management_policy);
    summary.add_text("Volume claims", &join_lines(spec.volume_claim_templates.iter().map(Claim::describe_template)));
    if workload.kind != WorkloadKind::DaemonSet && metadata.controller().is_none() {
        add_autoscalers(summary);
    }

    let worst_pod = summary.add_pod_list();
    let (verdict, phase) = if spec.paused {
        (if ready < desired { Verdict::Progressing } else { Verdict::Suspended }, ", paused")
    } else if is_rolling_out {
        (Verdict::Progressing, ", rolling out")
    } else {
        (if ready == desired { Verdict::Healthy } else { Verdict::Progressing }, "")
    };
    if desired == 0 && ready == 0 {
        summary.set_health(Verdict::Suspended, "Scaled to zero");
    } else {
        summary.set_health_with_pod(verdict, &format!("{ready} of {desired} pods ready{phase}"), worst_pod);
    }
    spec.template.summarize(summary);
    summary.add_selecting_services();
}

/// Returns whether the controller is replacing pods, by the same rules as the progress of a change.
fn is_rolling_out(workload: &Workload, object: &Object, now: i64) -> bool {
    let has_other_pods = match workload.kind {
        WorkloadKind::ReplicaSet => false,
        WorkloadKind::DaemonSet => workload.status.current_number_scheduled > workload.updated().unwrap_or(0),
        _ => workload.has_old_pods(),
    };
    let state = workload.rollout_status(&object.reported, &RolloutTrigger::default()).state;
    (has_other_pods || workload.awaits_deployment_controller())
        && state == RolloutState::Running
        && object.active_issue(now).is_none()
}

fn describe_strategy(strategy: &Strategy) -> String {
    let surge = format_if_set("max surge {}", &strategy.rolling_update.max_surge);
    let unavailable = format_if_set("max unavailable {}", &strategy.rolling_update.max_unavailable);
    let partition = format_if_set("partition {}", &strategy.rolling_update.partition);
    join_non_empty(&[&strategy.r#type, &surge, &unavailable, &partition], ", ")
}

fn replicas_fact(workload: &Workload, is_rolling_out: bool) -> Fact {
    let status = &workload.status;
    let readiness @ Readiness { ready, desired } = workload.ready_and_desired();
    let (total, available) = match workload.kind {
        WorkloadKind::DaemonSet => (status.current_number_scheduled, status.number_available),
        _ => (status.replicas, status.available_replicas),
    };
    // A ReplicaSet has only one template. For the other kinds, the server leaves out a zero.
    let updated = (workload.kind != WorkloadKind::ReplicaSet).then(|| workload.updated().unwrap_or(0));
    let updated = format_if_set(" · {} updated", &updated);
    let counts = format!("{desired} desired · {ready} ready{updated} · {available} available · {total} total");
    // Old pods may be ready while the new ones fail.
    let tone = if is_rolling_out && ready >= desired { Tone::Warning } else { readiness.tone() };
    Fact::new("Replicas", counts).with_tone(tone).with_ratio(ready as f64, desired as f64)
}

fn add_autoscalers(summary: &mut SummaryBuilder<'_>) {
    let target = summary.target;
    let object = summary.object;
    let candidates = summary.list_related(Query { mentioning: Some(&target.name), ..summary.siblings(AUTOSCALERS) });
    for autoscaler in candidates.of_kind::<Autoscaler>().filter(|it| it.scales(&object.kind, &target.name)) {
        let Autoscaler { metadata, spec, .. } = autoscaler;
        let range = format!("{} to {}", spec.min_replicas.to_text(), spec.max_replicas.to_text());
        let fact = Fact::new("Autoscaler", format!("{}, {range} replicas", metadata.name));
        summary.add_fact(fact.with_link(target.sibling(AUTOSCALERS, &metadata.name)));
    }
}
