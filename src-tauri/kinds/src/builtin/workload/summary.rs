//! Summarizes a workload that has replicas.

use super::{RolloutState, RolloutTrigger, Strategy, Workload, WorkloadKind};
use crate::{
    Object,
    builtin::{autoscaler::Autoscaler, claim::Claim},
    health::{Readiness, Verdict},
    resources::AUTOSCALERS,
    summary::{
        Fact, SummaryBuilder,
        text::{FieldText, format_if_set, join_lines, join_non_empty},
    },
};

pub fn summarize(workload: &Workload, summary: &mut SummaryBuilder<'_>) {
    let Workload { metadata, spec, .. } = workload;
    let Readiness { ready, desired } = workload.ready_and_desired();

    let updated = format_if_set(", {} up to date", &workload.updated());
    summary.add_text("Replicas", &format!("{desired} wanted, {ready} ready{updated}"));
    let revision = metadata.annotation("deployment.kubernetes.io/revision");
    let change_cause = metadata.annotation("kubernetes.io/change-cause");
    summary.add_text("Revision", &join_non_empty(&[&revision, &change_cause], " · "));
    summary.add_text("Strategy", &describe_strategy(spec.strategy.as_ref().unwrap_or(&spec.update_strategy)));
    summary.add_text("Selector", &spec.selector.to_query());
    summary.add_text("Claim for each pod", &join_lines(spec.volume_claim_templates.iter().map(describe_claim)));
    if workload.kind != WorkloadKind::DaemonSet && metadata.controller().is_none() {
        add_autoscalers(summary);
    }

    let worst_pod = summary.add_pod_list();
    let is_rolling_out = is_rolling_out(workload, summary.object, summary.now);
    let (verdict, phase) = if spec.paused {
        (if ready < desired { Verdict::Progressing } else { Verdict::Suspended }, ", paused")
    } else if is_rolling_out {
        (Verdict::Progressing, ", rolling out")
    } else {
        (if ready == desired { Verdict::Healthy } else { Verdict::Progressing }, "")
    };
    if desired == 0 && ready == 0 {
        summary.set_health(Verdict::Suspended, "It is scaled to zero");
    } else {
        summary.set_health_with_pod(verdict, &format!("{ready} of {desired} ready{phase}"), worst_pod);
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
    let surge = format_if_set("{} more at most", &strategy.rolling_update.max_surge);
    let unavailable = format_if_set("{} fewer at most", &strategy.rolling_update.max_unavailable);
    let partition = format_if_set("from ordinal {}", &strategy.rolling_update.partition);
    join_non_empty(&[&strategy.r#type, &join_non_empty(&[&surge, &unavailable, &partition], ", ")], "; ")
}

fn describe_claim(claim: &Claim) -> String {
    format!("{}, {}", claim.metadata.name, claim.requested_size().to_text())
}

fn add_autoscalers(summary: &mut SummaryBuilder<'_>) {
    let target = summary.target;
    let object = summary.object;
    let candidates = summary.list_mentioning(AUTOSCALERS, &target.name);
    for autoscaler in candidates.of_kind::<Autoscaler>().filter(|it| it.scales(&object.kind, &target.name)) {
        let Autoscaler { metadata, spec, .. } = autoscaler;
        let range = format!("{} to {}", spec.min_replicas.to_text(), spec.max_replicas.to_text());
        let fact = Fact::new("Autoscaler", format!("{}, {range}", metadata.name));
        summary.add_fact(fact.with_link(target.sibling(AUTOSCALERS, &metadata.name)));
    }
}
