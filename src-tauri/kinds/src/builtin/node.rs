//! Nodes.

use kubetend_common::text::count;
use serde::Deserialize;

use super::pod::{Pod, Taint, UNFINISHED_PODS};
use crate::{
    compute::{Amounts, ComputeResource},
    effects::{ChangeSubject, Loss, ObjectUpdate},
    health::{HealthIssue, HealthStatus, ReportedStatus, STARTUP_GRACE_MS, Tone, Verdict},
    meta::{ObjectMeta, StringMap},
    reader::Query,
    resources::PODS,
    rules::Rules,
    summary::{
        Fact, Link, SummaryBuilder, Thresholds,
        text::{format_if_set, join_lines, join_with_commas},
    },
};

/// The labels by which autoscalers and cloud providers name a node's pool.
const POOL_LABELS: [&str; 5] = [
    "karpenter.sh/nodepool",
    "eks.amazonaws.com/nodegroup",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "kops.k8s.io/instancegroup",
];

/// Returns whether a node is not ready, or has stopped reporting.
pub fn is_down(reported: &ReportedStatus) -> bool {
    reported.condition("Ready").is_some_and(|ready| ready.status != "True")
}

#[derive(Default, Deserialize)]
pub struct Node {
    pub(super) metadata: ObjectMeta,
    pub(super) spec: NodeSpec,
    pub(super) status: NodeStatus,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeSpec {
    pub unschedulable: bool,
    pub taints: Vec<Taint>,
    #[serde(rename = "podCIDRs")]
    pod_cidrs: Vec<String>,
    #[serde(rename = "providerID")]
    provider_id: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct NodeStatus {
    addresses: Vec<NodeAddress>,
    capacity: StringMap,
    pub allocatable: StringMap,
    node_info: NodeInfo,
}

#[derive(Default, Deserialize)]
struct NodeAddress {
    r#type: String,
    address: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: String,
    container_runtime_version: String,
    os_image: String,
    kernel_version: String,
    operating_system: String,
    architecture: String,
    #[serde(rename = "machineID")]
    machine_id: String,
    #[serde(rename = "systemUUID")]
    system_uuid: String,
    #[serde(rename = "bootID")]
    boot_id: String,
}

impl NodeInfo {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.start_chapter("System info");
        summary.add_text("Kubelet version", &self.kubelet_version);
        summary.add_text("Container runtime", &self.container_runtime_version);
        summary.add_text("OS image", &self.os_image);
        summary.add_text("Kernel version", &self.kernel_version);
        summary.add_text("Operating system", &self.operating_system);
        summary.add_text("Architecture", &self.architecture);
        summary.add_text("Machine ID", &self.machine_id);
        summary.add_text("System UUID", &self.system_uuid);
        summary.add_text("Boot ID", &self.boot_id);
    }
}

impl Node {
    pub fn allocatable(&self) -> Amounts {
        Amounts::parse(&self.status.allocatable)
    }

    pub(super) fn pool(&self) -> Option<&str> {
        POOL_LABELS.iter().find_map(|label| self.metadata.label(label))
    }

    /// Adds the parts that depend on the node's pods: its gauges, its health and the list of those pods.
    fn add_pods(&self, summary: &mut SummaryBuilder<'_>) {
        let name = &summary.target.name;
        let field_selector = Some(format!("spec.nodeName={},{UNFINISHED_PODS}", name.replace(['\\', ',', '='], "")));
        let pods = summary.list_related(Query { resource: PODS, field_selector, ..Query::default() });
        let requested = pods.of_kind::<Pod>().map(|pod| pod.spec.requests()).fold(Amounts::ZERO, Amounts::plus);
        summary.add_gauges(&Thresholds {
            requested: if pods.is_complete { requested } else { Amounts::default() },
            ceiling: self.allocatable(),
            ceiling_label: "allocatable",
        });
        if pods.is_complete {
            let limits = pods.of_kind::<Pod>().map(|pod| pod.spec.declared_limits()).fold(Amounts::ZERO, Amounts::plus);
            self.add_limits(summary, limits);
        }
        self.set_health(summary, pods.is_complete.then_some(pods.objects.len()));
        let link = Link { filter: format!("node:{name}"), ..summary.target.sibling(PODS, "").into() };
        let rows = pods.objects.iter().map(|pod| summary.row(pod)).collect();
        summary.add_list("Pods", rows, Some(link));
    }

    fn add_limits(&self, summary: &mut SummaryBuilder<'_>, limits: Amounts) {
        for resource in ComputeResource::ALL {
            let Some((limit, allocatable)) = limits.get(resource).zip(self.allocatable().get(resource)) else {
                continue;
            };
            let fact = Fact::new(&format!("{} limits", resource.title()), resource.format(limit));
            summary.add_fact(fact.with_ratio(limit, allocatable));
        }
    }

    /// Sets the sentence on health. An issue of the node itself, such as not being ready, later replaces it.
    fn set_health(&self, summary: &mut SummaryBuilder<'_>, pod_count: Option<usize>) {
        let capacity = format_if_set(" (max {})", &self.status.allocatable.get("pods"));
        let load = pod_count.map(|pods| format!(", with {}{capacity}", count(pods, "pod"))).unwrap_or_default();
        if !summary.object.reported.reports_health() {
            summary.set_health(Verdict::Unknown, "The kubelet has not reported yet");
        } else if self.metadata.is_being_deleted() {
            summary.set_health(Verdict::Progressing, "Terminating");
        } else if is_down(&summary.object.reported) {
            summary.set_health(Verdict::Progressing, "Joining the cluster");
        } else if self.spec.unschedulable {
            let cordoned = HealthStatus { verdict: Verdict::Suspended, tone: Tone::Warning };
            summary.set_health(cordoned, format!("Ready, SchedulingDisabled{load}"));
        } else {
            summary.set_health(Verdict::Healthy, format!("Ready{load}"));
        }
    }
}

impl Rules for Node {
    fn issue(&self, reported: &ReportedStatus) -> Option<HealthIssue> {
        let Some(ready) = reported.condition("Ready").filter(|_| is_down(reported)) else { return reported.issue() };
        let since = ready.last_transition_time.ms();
        if ready.status == "Unknown" {
            return Some(HealthIssue::new(Tone::Bad, "has stopped reporting", &ready.detail()).since(since));
        }
        // A new node is not ready until its network plugin runs.
        let issue = HealthIssue::new(Tone::Bad, ready.cause(), &ready.detail());
        let created = &self.metadata.creation_timestamp;
        let is_joining =
            since.zip(created.ms()).is_some_and(|(since, created)| (since - created).abs() < STARTUP_GRACE_MS);
        Some(if is_joining { issue.with_grace_period(created, 2 * STARTUP_GRACE_MS) } else { issue.since(since) })
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let Self { metadata, spec, status } = self;
        let roles = metadata.labels.keys().filter_map(|key| key.strip_prefix("node-role.kubernetes.io/"));
        summary.add_text("Roles", &join_with_commas(roles.map(str::to_owned)));
        let addresses = status.addresses.iter().map(|it| format!("{} ({})", it.address, it.r#type));
        summary.add_text("Addresses", &join_lines(addresses));
        summary.add_text("Instance type", &metadata.label("node.kubernetes.io/instance-type"));
        summary.add_text("Zone", &metadata.label("topology.kubernetes.io/zone"));
        summary.add_text("Taints", &join_lines(spec.taints.iter().map(Taint::to_string)));
        summary.add_text("Pod CIDRs", &spec.pod_cidrs);
        summary.add_text("Provider ID", &spec.provider_id);
        self.add_pods(summary);
        super::node_disk::summarize(summary);
        summary.start_chapter("Capacity");
        for (resource, capacity) in &status.capacity {
            let allocatable = format_if_set(", of which {} allocatable", &status.allocatable.get(resource));
            summary.add_text(resource, &format!("{capacity}{allocatable}"));
        }
        status.node_info.summarize(summary);
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        let before: Self = update.parse_before();
        let evicts = |taint: &&Taint| taint.effect == "NoExecute" && !before.spec.taints.contains(taint);
        let Some(Taint { key, .. }) = self.spec.taints.iter().find(evicts) else { return Vec::new() };
        let message =
            format!("The pods that do not tolerate {key} are deleted, whatever their disruption budgets say.");
        vec![Loss::new(message).needing_name()]
    }

    fn deletion_loss(&self, ChangeSubject { title, .. }: &ChangeSubject, _: bool) -> Option<Loss> {
        Some(Loss::new(format!("The pods on {title} are deleted too, and an undo does not bring them back.")))
    }
}
