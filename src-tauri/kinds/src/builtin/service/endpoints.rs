//! Judges a Service by its EndpointSlices.

use indexmap::IndexMap;
use kubetend_common::text::count;
use serde::Deserialize;

use super::{Backend, Service};
use crate::{
    Object, Selector,
    health::{HealthStatus, Tone, Verdict},
    meta::{LocalObjectReference, ObjectMeta},
    reader::{ObjectList, Query},
    resources::{ENDPOINT_SLICES, PODS},
    rules::Rules,
    summary::{
        Fact, SummaryBuilder, Target,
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
pub fn summarize(summary: &mut SummaryBuilder<'_>) {
    let target = summary.target;
    let label_selector = Some(Selector::Labels([(SERVICE_NAME_LABEL.into(), target.name.clone())].into()));
    let slices = summary.reader.list(Query { label_selector, ..summary.siblings(ENDPOINT_SLICES) });
    let rows = endpoint_rows(target, &slices);
    let ready = rows.iter().filter(|row| row.tone == Tone::Good).count();
    let total = rows.len();
    let backend = Backend { service: target.name.clone(), port: String::new() };
    let path = summary.add_traffic_path(summary.object, &backend);
    let worst_pod = summary.add_pod_list();
    summary.add_list("Endpoints", rows, None);
    summary.add_lane(summary.object);
    if !slices.is_complete {
        return;
    }

    let state = format!("{ready} of {} ready", count(total, "endpoint"));
    if ready == total && total > 0 {
        summary.set_health(Verdict::Healthy, state);
    } else if ready > 0 {
        let status = worst_pod
            .as_ref()
            .map_or(Verdict::Progressing.into(), |pod| HealthStatus { tone: Tone::Warning, ..pod.status });
        summary.set_health(status, join_non_empty(&[&state, &worst_pod.map(|pod| pod.description)], "\n"));
    } else if let Some(step) = path.broken_step() {
        summary.set_health(step.status, format!("No ready endpoints: {}", step.text));
    } else {
        summary.set_health(Verdict::Degraded, "No ready endpoints");
    }
}

/// Returns whether a Service has the backend's port and a ready endpoint. All calls share one listing, however many
/// Services they are about.
pub fn has_ready_endpoint(summary: &mut SummaryBuilder<'_>, service: &Object, backend: &Backend) -> bool {
    let name = service.metadata.name.as_str();
    let ports = service.as_kind().map(Service::port_numbers_and_names).unwrap_or_default();
    let slices = summary.list_mentioning(ENDPOINT_SLICES, name);
    let own = slices.of_kind::<EndpointSlice>().filter(|it| it.metadata.label(SERVICE_NAME_LABEL) == Some(name));
    backend.missing_port_issue(&ports).is_none() && own.flat_map(|slice| &slice.endpoints).any(Endpoint::is_ready)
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
