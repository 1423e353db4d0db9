//! Services.

mod endpoints;

use std::{fmt, sync::Arc};

use serde::Deserialize;
use serde_json::Value as Json;

pub(super) use self::endpoints::EndpointSlice;
pub(crate) use self::endpoints::has_ready_endpoint;
use crate::{
    Object, Selector,
    effects::{ChangeSubject, Loss, ObjectUpdate},
    health::{Diagnosis, HealthIssue, ReportedStatus, Tone},
    meta::{ObjectMeta, StringMap},
    reader::{ObjectReader, Query},
    resources::{PODS, ROLLOUTS, WORKLOADS},
    rules::Rules,
    selector::has_all_labels,
    summary::{
        SummaryBuilder,
        text::{FieldText, format_if_set, join_lines, join_non_empty},
    },
    traffic,
    untyped::{list, set},
};

/// How long a LoadBalancer may wait for its address before that is a problem.
const LOAD_BALANCER_GRACE_MS: i64 = 600_000;
/// The fields of the spec that the server allocates, besides the node port of each port.
const ALLOCATED_FIELDS: [&str; 3] = ["clusterIP", "clusterIPs", "healthCheckNodePort"];

#[derive(Default, Deserialize)]
pub struct Service {
    metadata: ObjectMeta,
    pub spec: ServiceSpec,
    status: LoadBalancedStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServiceSpec {
    r#type: String,
    pub selector: StringMap,
    pub(crate) ports: Vec<ServicePort>,
    pub(crate) publish_not_ready_addresses: bool,
    #[serde(rename = "clusterIP")]
    cluster_ip: String,
    #[serde(rename = "clusterIPs")]
    cluster_ips: Vec<String>,
    #[serde(rename = "externalIPs")]
    external_ips: Vec<String>,
    #[serde(rename = "loadBalancerIP")]
    load_balancer_ip: String,
    pub(crate) external_name: String,
    session_affinity: String,
    external_traffic_policy: String,
    internal_traffic_policy: String,
    traffic_distribution: String,
    health_check_node_port: String,
    ip_families: Vec<String>,
    ip_family_policy: String,
    load_balancer_source_ranges: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ServicePort {
    name: String,
    pub protocol: String,
    port: String,
    pub target_port: String,
    node_port: String,
}

impl ServicePort {
    pub fn is_named(&self, number_or_name: &str) -> bool {
        self.port == number_or_name || self.name == number_or_name
    }
}

impl fmt::Display for ServicePort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mapping = format!("{}/{} → {}", self.port, self.protocol, self.target_port);
        let name = format_if_set("({})", &self.name);
        let node_port = format_if_set("node port {}", &self.node_port);
        f.write_str(&join_non_empty(&[&mapping, &name, &node_port], " "))
    }
}

/// The status of a Service or an Ingress.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LoadBalancedStatus {
    load_balancer: LoadBalancer,
}

#[derive(Default, Deserialize)]
struct LoadBalancer {
    ingress: Vec<LoadBalancerAddress>,
}

#[derive(Default, Deserialize)]
struct LoadBalancerAddress {
    ip: Option<String>,
    hostname: Option<String>,
}

impl LoadBalancedStatus {
    pub fn addresses(&self) -> Vec<String> {
        let addresses = self.load_balancer.ingress.iter();
        addresses.filter_map(|address| address.ip.clone().or(address.hostname.clone())).collect()
    }
}

/// A port of a Service, by its number or its name, to which an Ingress or a route sends traffic.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Backend {
    pub service: String,
    pub port: String,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.service, format_if_set(":{}", &self.port))
    }
}

impl Backend {
    /// `ports` is the result of [`Service::port_numbers_and_names`].
    pub fn missing_port_issue(&self, ports: &[String]) -> Option<HealthIssue> {
        let is_missing = !self.port.is_empty() && !ports.is_empty() && !ports.contains(&self.port);
        let cause = format!("needs port {}, which the Service {} does not have", self.port, self.service);
        is_missing.then(|| HealthIssue::new(Tone::Bad, cause, ""))
    }
}

impl Service {
    /// Returns whether the Service only stands for a DNS name, so that its selector has no effect.
    pub fn is_external_name(&self) -> bool {
        self.spec.r#type == "ExternalName"
    }

    /// Returns what a backend may name. That is nothing for an ExternalName, which takes any port.
    pub fn port_numbers_and_names(&self) -> Vec<String> {
        let ports = self.spec.ports.iter().filter(|_| !self.is_external_name());
        ports.flat_map(|port| [port.port.clone(), port.name.clone()]).collect()
    }

    pub(crate) fn pod_query(&self) -> Query<'_> {
        Query { label_selector: self.pod_selector(), ..Query::in_namespace(PODS, &self.metadata.namespace) }
    }

    fn selects_pods(&self) -> bool {
        !self.is_external_name() && !self.spec.selector.is_empty()
    }

    fn is_load_balancer(&self) -> bool {
        self.spec.r#type == "LoadBalancer"
    }

    fn address_loss(&self, title: &str) -> Option<Loss> {
        let addresses = self.status.addresses();
        if addresses.is_empty() {
            return None;
        }
        let addresses = addresses.to_text();
        let message = format!(
            "{title} loses its address {addresses} permanently, unless that is reserved. A new load balancer gets another."
        );
        Some(Loss::new(message).needing_name())
    }
}

impl Rules for Service {
    fn issue(&self, _: &ReportedStatus) -> Option<HealthIssue> {
        if !self.is_load_balancer() || !self.status.load_balancer.ingress.is_empty() {
            return None;
        }
        let issue = HealthIssue::new(Tone::Warning, "has no load balancer address", "");
        Some(issue.with_grace_period(&self.metadata.creation_timestamp, LOAD_BALANCER_GRACE_MS))
    }

    /// A Service with no ready pod is left out here: the pods and their workload report why.
    fn diagnose(&self, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
        let step = self.selects_pods().then(|| traffic::obstacle(diagnosis.reader, self))??;
        Some(HealthIssue::new(step.status.tone, "may not reach its pods", &step.text).often_transient())
    }

    fn always_needs_diagnosis(&self) -> bool {
        self.selects_pods()
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let spec = &self.spec;
        summary.add_text("Type", &spec.r#type);
        summary.add_text("Cluster IPs", &spec.cluster_ips);
        summary.add_text(
            "IP families",
            &join_non_empty(&[&spec.ip_families, &format_if_set("({})", &spec.ip_family_policy)], " "),
        );
        summary.add_text("External name", &spec.external_name);
        summary.add_text("External IPs", &spec.external_ips);
        summary.add_text("Load balancer", &join_lines(self.status.addresses()));
        summary.add_text("Desired load balancer IP", &spec.load_balancer_ip);
        summary.add_text("Source ranges", &spec.load_balancer_source_ranges);
        summary.add_text("Ports", &join_lines(spec.ports.iter().map(ServicePort::to_string)));
        summary.add_text("Selector", &summary.object.pod_selector());
        summary.add_text("Session affinity", &spec.session_affinity);
        summary.add_text("External traffic policy", &spec.external_traffic_policy);
        summary.add_text("Internal traffic policy", &spec.internal_traffic_policy);
        summary.add_text("Traffic distribution", &spec.traffic_distribution);
        summary.add_text("Health check node port", &spec.health_check_node_port);
        if !self.is_external_name() {
            endpoints::summarize(summary);
        }
    }

    fn pod_selector(&self) -> Option<Selector> {
        Some(Selector::Labels(self.spec.selector.clone()))
    }

    fn update_losses(&self, update: &ObjectUpdate<'_>) -> Vec<Loss> {
        let before: Self = update.parse_before();
        let keeps_load_balancer = self.is_load_balancer() && self.spec.load_balancer_ip == before.spec.load_balancer_ip;
        if !before.is_load_balancer() || keeps_load_balancer {
            return Vec::new();
        }
        Vec::from_iter(before.address_loss(&update.subject.title))
    }

    fn data_loss(&self, subject: &ChangeSubject) -> Option<Loss> {
        self.address_loss(&subject.title)
    }

    fn remove_assigned_fields(&self, json: &mut Json) {
        let is_headless = self.spec.cluster_ip == "None";
        if !is_headless {
            for field in ALLOCATED_FIELDS {
                set(json, &["spec", field], None);
            }
        }
        for port in ports_mut(json) {
            set(port, &["nodePort"], None);
        }
    }
}

/// Returns whether `labels` has every pair of a Service's selector. An empty selector matches nothing.
pub fn selector_matches(selector: &StringMap, labels: &StringMap) -> bool {
    !selector.is_empty() && has_all_labels(labels, selector)
}

/// Lists the workloads whose pods a Service selects.
pub(crate) fn workloads_of(reader: &mut dyn ObjectReader, service: &Service) -> Vec<Arc<Object>> {
    let selector = &service.spec.selector;
    let Some(label_value) = selector.values().next() else { return Vec::new() };
    let mut workloads = Vec::new();
    for resource in WORKLOADS.into_iter().chain([ROLLOUTS]) {
        let all = Query::in_namespace(resource, &service.metadata.namespace);
        let query = Query { mentioning: Some(label_value), is_optional: resource == ROLLOUTS, ..all };
        workloads.extend(reader.list(query).objects);
    }
    workloads.retain(|workload| workload.pod_labels().is_some_and(|labels| selector_matches(selector, labels)));
    workloads
}

fn ports_mut(service: &mut Json) -> impl Iterator<Item = &mut Json> {
    service.pointer_mut("/spec/ports").and_then(Json::as_array_mut).into_iter().flatten()
}

/// The server allocates addresses and ports for a dry run, and others for the real write. This replaces those that are
/// new in `dry_run` with the ones in `stored`.
pub fn copy_allocated_fields(before: &Json, dry_run: &mut Json, stored: &Json) {
    for field in ALLOCATED_FIELDS {
        if before["spec"][field].is_null() && !dry_run["spec"][field].is_null() {
            set(dry_run, &["spec", field], stored["spec"].get(field).cloned());
        }
    }
    let node_port = |service: &Json, port: &Json| {
        let is_same = |other: &&Json| other["port"] == port["port"] && other["protocol"] == port["protocol"];
        list(&service["spec"]["ports"]).iter().find(is_same)?.get("nodePort").cloned()
    };
    for port in ports_mut(dry_run) {
        if node_port(before, port).is_none() && !port["nodePort"].is_null() {
            let allocated = node_port(stored, port);
            set(port, &["nodePort"], allocated);
        }
    }
}
