//! Summarizes nodes and Events.

use kubetend_common::text::count;
use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{list, plain, text};

use super::{
    builder::{SummaryBuilder, object_row},
    format::{format_if_set, join_lines, join_non_empty},
    pod::describe_taint,
};
use crate::insight::{
    Link, health,
    reader::all_objects,
    usage::{self, Amounts, Thresholds, UNFINISHED_PODS},
};

pub fn summarize_node(builder: &mut SummaryBuilder<'_>) {
    let node = builder.object;
    let labels = &node["metadata"]["labels"];
    let addresses = list(&node["status"]["addresses"])
        .iter()
        .map(|address| format!("{} ({})", text(&address["address"]), text(&address["type"])));
    builder.add_text("Addresses", join_lines(addresses));
    let instance_type = plain(&labels["node.kubernetes.io/instance-type"]);
    let zone = plain(&labels["topology.kubernetes.io/zone"]);
    builder.add_text("Machine", join_non_empty([instance_type, zone], " in "));
    builder.add_text("Taints", join_lines(list(&node["spec"]["taints"]).iter().map(describe_taint)));
    add_node_pods(builder);
    builder.start_chapter("System");
    builder.add_fields(&[
        ("Kubelet", "/status/nodeInfo/kubeletVersion"),
        ("Runtime", "/status/nodeInfo/containerRuntimeVersion"),
        ("System", "/status/nodeInfo/osImage"),
        ("Kernel", "/status/nodeInfo/kernelVersion"),
        ("Architecture", "/status/nodeInfo/architecture"),
        ("Pod addresses", "/spec/podCIDRs"),
        ("Provider's id", "/spec/providerID"),
        ("Allocatable", "/status/allocatable"),
    ]);
}

/// Adds the parts that depend on a node's pods: its gauges, its health and the list of those pods.
fn add_node_pods(builder: &mut SummaryBuilder<'_>) {
    let node = builder.object;
    let target = builder.target;
    let selector = format!("spec.nodeName={},{UNFINISHED_PODS}", target.name.replace(['\\', ',', '='], ""));
    let snapshot = builder.reader.watch(all_objects(&target.source(), "pods").field_selector(selector));
    let pods: Vec<_> = snapshot.objects().collect();
    builder.add_gauges(&Thresholds {
        requested: if snapshot.is_complete { usage::total_requests(&pods) } else { Amounts::default() },
        ceiling: usage::node_allocatable(node),
        ceiling_label: "allocatable",
    });
    set_node_health(builder, snapshot.is_complete.then_some(pods.len()));
    let link = Link { filter: format!("node:{}", target.name), ..target.sibling("pods", "").into() };
    let rows = pods.iter().map(|pod| object_row(&target.context, "pods", pod)).collect();
    builder.add_list("Pods", rows, Some(link));
}

/// `SummaryBuilder::finish` replaces this sentence if the node has an issue, such as not being ready.
fn set_node_health(builder: &mut SummaryBuilder<'_>, pod_count: Option<usize>) {
    let node = builder.object;
    let capacity = format_if_set(" of {} at most", &node["status"]["allocatable"]["pods"]);
    let load = pod_count.map(|pods| format!(", with {}{capacity}", count(pods, "pod"))).unwrap_or_default();
    if !health::reports_health(node) {
        builder.set_health(Tone::Warning, "It has not reported yet");
    } else if node["spec"]["unschedulable"] == true {
        builder.set_health(Tone::Warning, format!("It is ready and cordoned{load}"));
    } else {
        builder.set_health(Tone::Good, format!("It is ready{load}"));
    }
}

pub fn summarize_event(builder: &mut SummaryBuilder<'_>) {
    let event = builder.object;
    // The core API and `events.k8s.io` have different names for the same fields.
    let field = |core_name: &str, events_api_name: &str| event.get(core_name).unwrap_or(&event[events_api_name]);
    let series = &event["series"];
    let involved = field("involvedObject", "regarding");
    let times = series.get("count").unwrap_or(field("count", "deprecatedCount"));
    let last_seen = series.get("lastObservedTime").unwrap_or(field("lastTimestamp", "deprecatedLastTimestamp"));
    let reporter = event["source"].get("component").unwrap_or(field("reportingComponent", "reportingController"));

    let tone = if event["type"] == "Warning" { Tone::Warning } else { Tone::Plain };
    builder.set_health(tone, join_non_empty([plain(&event["reason"]), plain(field("message", "note"))], ": "));
    builder.add_object_reference("About", involved, text(&involved["namespace"]));
    builder.add_text("Part", plain(&involved["fieldPath"]));
    builder.add_text("Times", plain(times));
    builder.add_time("First", field("firstTimestamp", "deprecatedFirstTimestamp"));
    builder.add_time("Last", last_seen);
    builder.add_text("From", plain(reporter));
}
