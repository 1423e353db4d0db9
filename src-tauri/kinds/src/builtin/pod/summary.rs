//! Summarizes a pod or a pod template.

use kubetend_common::text::count;
use serde_json::Value as Json;

use super::{
    Pod,
    container_summary::{add_containers, describe_amounts},
    spec::{PodSpec, PodTemplate, Taint, TopologySpreadConstraint, is_token_volume},
    status::PodStatus,
};
use crate::{
    health::{HealthStatus, Tone, Verdict},
    resources::{NODES, PRIORITY_CLASSES, RUNTIME_CLASSES, SERVICE_ACCOUNTS},
    summary::{
        Fact, SummaryBuilder, Thresholds,
        text::{FieldText, describe_fields, format_if_set, join_lines, join_non_empty, sentence},
    },
    untyped::{self, entries, list, text},
};

pub fn summarize(pod: &Pod, summary: &mut SummaryBuilder<'_>) {
    let Pod { spec, status, .. } = pod;
    summary.add_text("Status", &join_non_empty(&[&status.phase, &status.reason], ", "));
    summary.add_time("Start time", &status.start_time);
    summary.add_cluster_scoped_link("Node", NODES, &spec.node_name);
    summary.add_cluster_scoped_link("Nominated node", NODES, &status.nominated_node_name);
    summary.add_text("Node IP", &status.host_ip);
    let other_ips = status.pod_ips.iter().map(|it| it.ip.clone()).filter(|ip| *ip != status.pod_ip);
    summary.add_text("IP", &join_non_empty(&[&status.pod_ip, &join_lines(other_ips)], "\n"));
    summary.add_text("QoS class", &status.qos_class);
    set_health(pod, summary);
    summary.add_gauges(&Thresholds { requested: spec.requests(), ceiling: spec.limits(), ceiling_label: "limit" });
    add_spec(summary, spec, status);
    summary.add_selecting_services();
}

impl PodTemplate {
    /// Adds the chapters on containers, references, volumes and scheduling.
    pub(crate) fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        add_spec(summary, &self.spec, &PodStatus::default());
        summary.start_chapter("Pod template").is_folded = true;
        summary.add_text("Labels", &self.metadata.labels);
        summary.add_text("Annotations", &self.metadata.annotations);
    }
}

fn set_health(pod: &Pod, summary: &mut SummaryBuilder<'_>) {
    let Fact { tone, value: state, .. } = summary.row(summary.object);
    if pod.metadata.is_being_deleted() {
        return summary.set_health(Verdict::Progressing, "Terminating");
    }
    if tone == Tone::Done {
        return summary.set_health(HealthStatus::COMPLETED, "Completed");
    }
    let restarts = pod.status.container_statuses.iter().map(|status| status.restart_count).fold(0, u64::saturating_add);
    let after_restarts =
        if restarts > 0 { format!(", after {}", count(restarts as usize, "restart")) } else { String::new() };
    // If the pod has an issue, that replaces this.
    let verdict = if tone == Tone::Good { Verdict::Healthy } else { Verdict::Progressing };
    summary.set_health(verdict, sentence(&format!("{state}{after_restarts}"), ""));
}

fn add_spec(summary: &mut SummaryBuilder<'_>, spec: &PodSpec, status: &PodStatus) {
    add_containers(summary, spec, status);
    summary.add_references();
    if let Some(account) = &spec.service_account_name {
        let target = summary.target.sibling(SERVICE_ACCOUNTS, account);
        summary.add_fact(Fact::new("ServiceAccount", account).with_link(target));
    }
    add_volumes(summary);
    add_scheduling(summary, spec);
}

/// Each type of volume has its own fields, so this lists whichever it finds.
fn add_volumes(summary: &mut SummaryBuilder<'_>) {
    let Some(template) = untyped::template(summary.json) else { return };
    let describe_source =
        |(source_type, fields): (&str, &Json)| join_non_empty(&[&source_type, &describe_fields(fields)], ": ");
    summary.start_chapter("Volumes").is_folded = true;
    for volume in list(&template["spec"]["volumes"]) {
        let name = text(&volume["name"]);
        if is_token_volume(name) {
            summary.add_text(name, &"projected: the service account's token, kube-root-ca.crt and the namespace");
        } else {
            summary.add_text(name, &entries(volume).find(|(key, _)| *key != "name").map(describe_source));
        }
    }
}

fn add_scheduling(summary: &mut SummaryBuilder<'_>, spec: &PodSpec) {
    summary.start_chapter("Scheduling").is_folded = true;
    summary.add_text("Pod requests", &describe_amounts(&spec.resources.requests));
    summary.add_text("Pod limits", &describe_amounts(&spec.resources.limits));
    summary.add_text("Node selector", &spec.node_selector);
    summary.add_text("Affinity", &spec.affinity.field_names());
    summary.add_text("Topology spread", &join_lines(spec.topology_spread_constraints.iter().map(describe_spread)));
    summary.add_text("Priority", &spec.priority);
    summary.add_cluster_scoped_link("Priority class", PRIORITY_CLASSES, &spec.priority_class_name);
    summary.add_cluster_scoped_link("Runtime class", RUNTIME_CLASSES, &spec.runtime_class_name);
    summary.add_text("Scheduling gates", &join_lines(spec.scheduling_gates.iter().map(|gate| gate.name.to_text())));
    summary.add_text("Readiness gates", &join_lines(spec.readiness_gates.iter().map(|it| it.condition_type.clone())));
    summary.add_text("Tolerations", &join_lines(spec.tolerations.iter().map(describe_toleration)));
}

fn describe_spread(constraint: &TopologySpreadConstraint) -> String {
    let TopologySpreadConstraint { topology_key, when_unsatisfiable, max_skew, label_selector } = constraint;
    let pods = format_if_set(", for {}", &label_selector.to_query());
    format!("{topology_key}: {when_unsatisfiable} above a max skew of {max_skew}{pods}")
}

fn describe_toleration(toleration: &Taint) -> String {
    if toleration.key.is_empty() { format!("all taints{toleration}") } else { toleration.to_string() }
}
