//! Judges a Service by its EndpointSlices, and by whether traffic can reach its pods.

use indexmap::IndexMap;
use kubetend_common::text::count;
use serde::Deserialize;

use super::Service;
use crate::{
    builtin::{
        network_policy::{NetworkPolicy, policy_denying_all_ingress},
        pod::Pod,
    },
    health::{Readiness, Tone},
    meta::{LocalObjectReference, ObjectMeta},
    resources::{ENDPOINT_SLICES, NETWORK_POLICIES, PODS},
    rules::Rules,
    summary::{
        Fact, ObjectList, Query, SummaryBuilder, Target,
        text::{FieldText, join_non_empty},
    },
};

const SERVICE_NAME_LABEL: &str = "kubernetes.io/service-name";

#[derive(Default, Deserialize)]
pub struct EndpointSlice {
    metadata: ObjectMeta,
    endpoints: Vec<Endpoint>,
}

impl Rules for EndpointSlice {}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Endpoint {
    addresses: Vec<String>,
    conditions: EndpointConditions,
    target_ref: LocalObjectReference,
}

#[derive(Default, Deserialize)]
struct EndpointConditions {
    /// Unset means ready.
    ready: Option<bool>,
}

impl Endpoint {
    fn is_ready(&self) -> bool {
        self.conditions.ready != Some(false)
    }
}

/// Adds a Service's pods, its endpoints and its lane of the traffic map, and sets its health.
pub fn summarize(service: &Service, summary: &mut SummaryBuilder<'_>) {
    let target = summary.target;
    let label_selector = Some(format!("{SERVICE_NAME_LABEL}={}", target.name));
    let slices = summary.reader.list(Query { label_selector, ..summary.siblings(ENDPOINT_SLICES) });
    let rows = endpoint_rows(target, &slices);
    let ready = rows.iter().filter(|row| row.tone == Tone::Good).count();
    let total = rows.len();
    let worst_pod = summary.add_pod_list().map(|pod| pod.description);
    summary.add_list("Endpoints", rows, None);
    summary.add_lane(summary.object);
    if !slices.is_complete {
        return;
    }

    let obstacle = traffic_obstacle(service, summary);
    if total > 0 {
        let tone = Readiness { ready: ready as u64, desired: total as u64 }.tone();
        let tone = if obstacle.is_some() { tone.max(Tone::Warning) } else { tone };
        let state = format!("{ready} of {} ready", count(total, "endpoint"));
        summary.set_health(tone, join_non_empty(&[&state, &worst_pod.or(obstacle)], ": "));
    } else if summary.has_lane_without_replicas() {
        summary.set_health(Tone::Done, "Its workload is scaled to zero");
    } else {
        summary.set_health(Tone::Bad, join_non_empty(&[&"It has no endpoint", &worst_pod.or(obstacle)], ": "));
    }
}

/// Judges a Service of the summary's namespace. All calls share one listing, however many Services they are about.
pub fn tone_by_endpoints(summary: &mut SummaryBuilder<'_>, service_name: &str) -> Tone {
    let slices = summary.list_mentioning(ENDPOINT_SLICES, service_name);
    let own =
        slices.of_kind::<EndpointSlice>().filter(|it| it.metadata.label(SERVICE_NAME_LABEL) == Some(service_name));
    if own.flat_map(|slice| &slice.endpoints).any(Endpoint::is_ready) {
        Tone::Good
    } else if slices.is_complete {
        Tone::Bad
    } else {
        Tone::Plain
    }
}

/// A dual-stack Service has each pod in two slices. That pod gets one row, with both addresses.
fn endpoint_rows(service: &Target, slices: &ObjectList) -> Vec<Fact> {
    let mut by_pod: IndexMap<String, Vec<&Endpoint>> = IndexMap::new();
    for endpoint in slices.of_kind::<EndpointSlice>().flat_map(|slice| &slice.endpoints) {
        let key = endpoint.target_ref.name.clone().unwrap_or_else(|| endpoint.addresses.to_text());
        by_pod.entry(key).or_default().push(endpoint);
    }
    by_pod.values().map(|endpoints| endpoint_row(service, endpoints)).collect()
}

fn endpoint_row(service: &Target, endpoints: &[&Endpoint]) -> Fact {
    let is_ready = endpoints.iter().all(|endpoint| endpoint.is_ready());
    let (tone, state) = if is_ready { (Tone::Good, "ready") } else { (Tone::Warning, "not ready") };
    let addresses: Vec<_> = endpoints.iter().flat_map(|endpoint| endpoint.addresses.clone()).collect();
    let row = Fact::new(&addresses.to_text(), state).with_tone(tone);
    match endpoints.iter().find_map(|endpoint| endpoint.target_ref.name.as_ref()) {
        Some(pod) => row.with_link(service.sibling(PODS, pod)),
        None => row,
    }
}

/// Says why traffic may not reach the Service's pods, even if they are ready.
fn traffic_obstacle(service: &Service, summary: &mut SummaryBuilder<'_>) -> Option<String> {
    let listing = summary.list_pods_of(summary.object);
    let pods: Vec<&Pod> = listing.of_kind().collect();
    if pods.is_empty() {
        return None;
    }
    if let Some(port) = undeclared_target_port(service, &pods) {
        return Some(format!("no container declares the target port {port}"));
    }
    let listing = summary.reader.list(summary.siblings(NETWORK_POLICIES));
    let policies: Vec<&NetworkPolicy> = listing.of_kind().filter(|_| listing.is_complete).collect();
    let policy = pods.iter().find_map(|pod| policy_denying_all_ingress(&policies, &pod.metadata.labels))?;
    Some(format!("the NetworkPolicy {policy} allows no traffic to its pods"))
}

fn undeclared_target_port<'a>(service: &'a Service, pods: &[&Pod]) -> Option<&'a str> {
    let containers = pods.iter().flat_map(|pod| pod.spec.init_and_regular_containers());
    let declared: Vec<_> = containers.flat_map(|container| &container.ports).collect();
    // A container may listen on a port without declaring it. So a number counts only if each declares its ports.
    let do_all_declare = pods.iter().flat_map(|pod| &pod.spec.containers).all(|container| !container.ports.is_empty());
    let is_undeclared = |target: &&str| {
        let can_tell = target.parse::<u16>().is_err() || do_all_declare;
        can_tell && !declared.iter().any(|port| port.container_port == *target || port.name == *target)
    };
    service.spec.ports.iter().map(|port| port.target_port.as_str()).filter(|it| !it.is_empty()).find(is_undeclared)
}
