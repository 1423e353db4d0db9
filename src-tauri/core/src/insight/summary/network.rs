//! Summarizes Services, Ingresses and routes.

use kubetend_common::text::count;
use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{list, plain, text};
use serde_json::Value as Json;

use super::{
    Fact,
    builder::SummaryBuilder,
    format::{format_if_set, join_array, join_lines, join_non_empty, join_with_commas},
    traffic_map,
};
use crate::insight::{Target, health::Readiness, reader::all_objects, references};

fn load_balancer_addresses(object: &Json) -> String {
    let addresses = list(&object["status"]["loadBalancer"]["ingress"]);
    join_lines(addresses.iter().map(|address| plain(&address["ip"]) + text(&address["hostname"])))
}

pub fn summarize_service(builder: &mut SummaryBuilder<'_>) {
    let service = builder.object;
    let spec = &service["spec"];
    builder.add_fields(&[
        ("Type", "/spec/type"),
        ("Address", "/spec/clusterIPs"),
        ("Stands for", "/spec/externalName"),
        ("External IPs", "/spec/externalIPs"),
    ]);
    builder.add_text("External address", load_balancer_addresses(service));
    builder.add_text("Ports", join_lines(list(&spec["ports"]).iter().map(describe_service_port)));
    builder.add_text("Selector", references::label_selector(service).unwrap_or_default());
    let affinity = text(&spec["sessionAffinity"]);
    builder.add_text("Affinity", if affinity == "None" { "" } else { affinity });
    builder.add_fields(&[("External traffic", "/spec/externalTrafficPolicy")]);
    if spec["type"] != "ExternalName" {
        add_endpoints(builder);
    }
}

fn describe_service_port(port: &Json) -> String {
    let mapping = format!("{}/{} → {}", plain(&port["port"]), text(&port["protocol"]), plain(&port["targetPort"]));
    let name = format_if_set("({})", &port["name"]);
    let node_port = format_if_set("node port {}", &port["nodePort"]);
    join_non_empty([mapping, name, node_port], " ")
}

/// Adds a Service's pods, endpoints and lane, and judges its health by its endpoints.
fn add_endpoints(builder: &mut SummaryBuilder<'_>) {
    let service = builder.target;
    let selector = format!("kubernetes.io/service-name={}", service.name);
    let request = all_objects(&service.source(), "endpointslices.discovery.k8s.io").label_selector(selector);
    let slices = builder.reader.watch(request);
    let mut endpoints = Vec::new();
    for slice in slices.objects() {
        endpoints.extend(list(&slice["endpoints"]).iter().map(|endpoint| endpoint_row(service, endpoint)));
    }
    let ready = endpoints.iter().filter(|endpoint| endpoint.tone == Tone::Good).count();
    let total = endpoints.len();
    let worst_pod = builder.add_pod_list().map(|pod| pod.description).unwrap_or_default();
    builder.add_list("Endpoints", endpoints, None);
    traffic_map::add_lane(builder, builder.object);
    if !slices.is_complete {
        return;
    }

    let is_scaled_to_zero = builder.summary.map.iter().any(|[_, _, workloads, _]| {
        !workloads.is_empty() && workloads.iter().all(|workload| workload.tone == Tone::Done)
    });
    if total > 0 {
        let tone = Readiness { ready: ready as u64, desired: total as u64 }.tone();
        let state = format!("{ready} of {} ready", count(total, "endpoint"));
        builder.set_health(tone, join_non_empty([state, worst_pod], ": "));
    } else if is_scaled_to_zero {
        builder.set_health(Tone::Done, "Its workload is scaled to zero");
    } else {
        builder.set_health(Tone::Bad, join_non_empty(["It has no endpoint".into(), worst_pod], ": "));
    }
}

fn endpoint_row(service: &Target, endpoint: &Json) -> Fact {
    let (tone, state) =
        if endpoint["conditions"]["ready"] == false { (Tone::Warning, "not ready") } else { (Tone::Good, "ready") };
    let row = Fact::new(&join_array(&endpoint["addresses"]), state).with_tone(tone);
    match endpoint["targetRef"]["name"].as_str() {
        Some(pod) => row.with_link(service.sibling("pods", pod)),
        None => row,
    }
}

/// Adds what an Ingress or a route refers to, and judges its health by its Services.
fn add_backends(builder: &mut SummaryBuilder<'_>) {
    builder.add_references();
    let tones = traffic_map::add_backend_services(builder);
    let services_down = tones.iter().filter(|tone| **tone == Tone::Bad).count();
    let are_all_judged = !tones.is_empty() && !tones.contains(&Tone::Plain);
    if services_down > 0 {
        let services = count(services_down, "Service");
        builder.set_health(Tone::Bad, format!("It leads to {services} with no pod that is well"));
    } else if are_all_judged {
        builder.set_health(Tone::Good, "Each of its Services has a pod that is well");
    }
}

pub fn summarize_ingress(builder: &mut SummaryBuilder<'_>) {
    let spec = &builder.object["spec"];
    builder.add_cluster_scoped_link("Class", "ingressclasses.networking.k8s.io", &spec["ingressClassName"]);
    builder.add_text("Address", load_balancer_addresses(builder.object));
    builder.add_text("TLS", join_lines(list(&spec["tls"]).iter().map(describe_tls)));
    builder.start_chapter("Rules");
    for rule in list(&spec["rules"]) {
        let paths = list(&rule["http"]["paths"]).iter().map(|path| {
            let backend = describe_ingress_backend(&path["backend"]);
            format!("{} → {backend}", path["path"].as_str().unwrap_or("/"))
        });
        builder.add_text(rule["host"].as_str().unwrap_or("Any host"), join_lines(paths));
    }
    builder.add_text("All else", describe_ingress_backend(&spec["defaultBackend"]));
    add_backends(builder);
}

fn describe_tls(tls: &Json) -> String {
    join_non_empty([join_array(&tls["hosts"]), format_if_set("by the Secret {}", &tls["secretName"])], " ")
}

fn describe_ingress_backend(backend: &Json) -> String {
    let service = &backend["service"];
    [
        plain(&service["name"]),
        format_if_set(":{}", &service["port"]["number"]),
        format_if_set(":{}", &service["port"]["name"]),
        plain(&backend["resource"]["name"]),
    ]
    .concat()
}

pub fn summarize_route(builder: &mut SummaryBuilder<'_>) {
    let spec = &builder.object["spec"];
    builder.add_fields(&[("Hosts", "/spec/hostnames")]);
    for parent in list(&spec["parentRefs"]) {
        let name = text(&parent["name"]);
        let namespace = parent["namespace"].as_str().unwrap_or(&builder.target.namespace);
        let gateway = Target::new(&builder.target.context, "gateways.gateway.networking.k8s.io", namespace, name);
        builder.add_fact(Fact::new("Gateway", name).with_link(gateway));
    }
    builder.start_chapter("Rules");
    for rule in list(&spec["rules"]) {
        let paths = join_with_commas(list(&rule["matches"]).iter().map(|it| plain(&it["path"]["value"])));
        let backends = list(&rule["backendRefs"]).iter().map(describe_route_backend);
        builder.add_text(if paths.is_empty() { "All" } else { &paths }, join_lines(backends));
    }
    add_backends(builder);
}

fn describe_route_backend(backend: &Json) -> String {
    let port = format_if_set(":{}", &backend["port"]);
    let weight = format_if_set(", weight {}", &backend["weight"]);
    [plain(&backend["name"]), port, weight].concat()
}
