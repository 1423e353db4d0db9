//! Maps how traffic reaches an app. Each Service gets one lane: its Ingresses and routes, the Service itself, its
//! workloads and its pods.

use std::cmp::Reverse;

use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{entries, meta, text};
use serde_json::Value as Json;

use super::{
    Fact,
    builder::{SummaryBuilder, object_row},
};
use crate::{
    changes::WORKLOADS,
    insight::{
        health::Readiness,
        reader::{all_objects, parse_entry},
        references::{self, HTTP_ROUTES, INGRESSES, selects_pods_of},
    },
};

const MAX_LANES: usize = 6;
const MAX_PODS_PER_LANE: usize = 12;

/// For a pod or a workload, adds a lane for each Service that selects it.
pub fn add_selecting_services(builder: &mut SummaryBuilder<'_>) {
    let services: Vec<_> = builder
        .watch_siblings("services")
        .objects()
        .filter(|service| selects_pods_of(&service["spec"]["selector"], builder.object))
        .take(MAX_LANES)
        .collect();
    for service in services {
        add_lane(builder, &service);
    }
}

/// For an Ingress or a route, adds a lane for each Service that it leads to. Returns the tones of those Services.
pub fn add_backend_services(builder: &mut SummaryBuilder<'_>) -> Vec<Tone> {
    let snapshot = builder.watch_siblings("services");
    let backends = references::named_by(builder.object).into_iter().filter(|it| it.resource == "services");
    let services: Vec<_> = backends
        .take(MAX_LANES)
        .filter_map(|backend| snapshot.get(&builder.target.sibling(backend.resource, &backend.name).key()))
        .map(|entry| parse_entry(entry))
        .collect();
    services.iter().map(|service| add_lane(builder, service)).collect()
}

/// Adds the lane of one Service, and returns that Service's tone.
pub fn add_lane(builder: &mut SummaryBuilder<'_>, service: &Json) -> Tone {
    let context = &builder.target.context;
    let pods = builder.watch_selected_pods(service);
    let mut pod_rows: Vec<_> =
        pods.objects().map(|pod| object_row(context, "pods", &pod)).filter(|row| row.tone != Tone::Done).collect();
    pod_rows.sort_by_key(|row| Reverse(row.tone));

    let mut service_row = object_row(context, "services", service);
    if pods.is_complete {
        let ready = pod_rows.iter().filter(|row| row.tone == Tone::Good).count() as u64;
        let total = pod_rows.len() as u64;
        // A Service without pods is bad, so it wants at least one.
        service_row.tone = Readiness { ready, desired: total.max(1) }.tone();
        service_row.value = format!("{ready} of {total} pods are well");
    }
    if pod_rows.len() > MAX_PODS_PER_LANE {
        let omitted = pod_rows.split_off(MAX_PODS_PER_LANE - 1).len();
        pod_rows.push(Fact::new(&format!("{omitted} more"), ""));
    }

    let ingress_rows = ingress_and_route_rows(builder, meta(service, "name"));
    let workload_rows = workload_rows(builder, &service["spec"]["selector"]);
    let tone = service_row.tone;
    builder.summary.map.push([ingress_rows, vec![service_row], workload_rows, pod_rows]);
    tone
}

fn ingress_and_route_rows(builder: &mut SummaryBuilder<'_>, service_name: &str) -> Vec<Fact> {
    let ingresses = builder.watch_siblings(INGRESSES);
    let routes = builder.reader.watch_if_served(all_objects(&builder.target.source(), HTTP_ROUTES));
    let leads_to_service = |object: &Json| {
        references::named_by(object)
            .iter()
            .any(|backend| backend.resource == "services" && backend.name == service_name)
    };
    let mut rows = Vec::new();
    for (resource, snapshot) in [(INGRESSES, ingresses), (HTTP_ROUTES, routes)] {
        let objects = snapshot.objects_containing(service_name).filter(leads_to_service);
        rows.extend(objects.map(|object| object_row(&builder.target.context, resource, &object)));
    }
    rows
}

fn workload_rows(builder: &mut SummaryBuilder<'_>, selector: &Json) -> Vec<Fact> {
    let first_value = entries(selector).next().map_or("", |(_, value)| text(value));
    let mut rows = Vec::new();
    for resource in WORKLOADS {
        let snapshot = builder.watch_siblings(resource);
        let workloads = snapshot.objects_containing(first_value).filter(|workload| selects_pods_of(selector, workload));
        rows.extend(workloads.map(|workload| object_row(&builder.target.context, resource, &workload)));
    }
    rows
}
