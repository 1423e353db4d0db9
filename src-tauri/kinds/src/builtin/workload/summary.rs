//! Summarizes a workload that has replicas.

use super::{Strategy, Workload, WorkloadKind};
use crate::{
    builtin::{autoscaler::Autoscaler, claim::Claim},
    health::{Readiness, Tone},
    resources::AUTOSCALERS,
    summary::{
        Fact, SummaryBuilder,
        text::{FieldText, format_if_set, join_lines, join_non_empty},
    },
};

pub fn summarize(workload: &Workload, summary: &mut SummaryBuilder<'_>) {
    let Workload { metadata, spec, .. } = workload;
    let readiness @ Readiness { ready, desired } = workload.ready_and_desired();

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
    let has_outdated_pods = workload.updated().is_some_and(|updated| updated < desired.max(workload.status.replicas));
    let phase = if spec.paused {
        ", paused"
    } else if has_outdated_pods && summary.object.active_issue(summary.now).is_none() {
        ", rolling out"
    } else {
        ""
    };
    if desired == 0 && ready == 0 {
        summary.set_health(Tone::Done, "It is scaled to zero");
    } else {
        summary.set_health_with_pod(readiness.tone(), &format!("{ready} of {desired} ready{phase}"), worst_pod);
    }
    spec.template.summarize(summary);
    summary.add_selecting_services();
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
