//! The steps from a Service to its pods.

use std::sync::Arc;

use kubetend_common::text::count;

use super::{Step, TrafficPath};
use crate::{
    Object,
    builtin::{
        network_policy::{IngressAccess, NetworkPolicy, ingress_access},
        pod::{Pod, diagnose_worst},
        service::{Backend, Service, ServicePort, workloads_of},
    },
    health::{HealthStatus, Verdict::*},
    reader::{ObjectKey, ObjectReader, Query},
    resources::{CLUSTER_PLUGIN_POLICIES, NETWORK_POLICIES, PLUGIN_POLICIES, SERVICES},
    summary::text::join_with_commas,
};

pub(super) const READINESS: &str = "Readiness";
const ENDPOINTS: &str = "Endpoints";
const TARGET_PORT: &str = "Target port";
const POLICIES: &str = "Network policies";

impl TrafficPath {
    pub fn to_backend(reader: &mut dyn ObjectReader, namespace: &str, backend: &Backend, now: i64) -> Self {
        let name = &backend.service;
        let key = ObjectKey { resource: SERVICES, namespace, name };
        let step = match reader.get(key) {
            Some(service) => return Self::from_service(reader, &service, &backend.port, now),
            None if reader.is_known_missing(key) => {
                Step::new("Service", Degraded, format!("the Service {namespace}/{name} does not exist"))
            }
            None => Step::new("Service", Unknown, format!("the Service {namespace}/{name} cannot be read")),
        };
        Self { steps: vec![step] }
    }

    /// `port` is a number or a name. If it is empty, all of the Service's ports are followed.
    pub fn from_service(reader: &mut dyn ObjectReader, object: &Object, port: &str, now: i64) -> Self {
        let mut path = Self::default();
        let Some(service) = object.as_kind::<Service>() else { return path };
        let name = &object.metadata.name;
        if service.is_external_name() {
            let text = format!("{name} is an ExternalName for {}", service.spec.external_name);
            path.steps.push(Step::new("Service", Unknown, text).with_link(object));
            return path;
        }
        path.steps.push(Step::new("Service", Healthy, name).with_link(object));

        let ports: Vec<_> = service.spec.ports.iter().filter(|it| port.is_empty() || it.is_named(port)).collect();
        if ports.is_empty() && !service.spec.ports.is_empty() {
            path.steps.push(Step::new("Port", Degraded, format!("the Service {name} has no port {port}")));
            return path;
        }
        if !ports.is_empty() {
            path.steps.push(Step::new("Port", Healthy, join_with_commas(ports.iter().map(|it| it.to_string()))));
        }

        let Some(pods) = path.add_endpoints(reader, object, service) else { return path };
        path.steps.push(readiness(reader, service, &pods, now));
        if path.broken_step().is_none() {
            path.steps.extend(steps_at_pods(reader, &ports, &pods));
        }
        path
    }

    /// Returns the pods that the Service selects, if there are any.
    fn add_endpoints(
        &mut self,
        reader: &mut dyn ObjectReader,
        object: &Object,
        service: &Service,
    ) -> Option<Vec<Arc<Object>>> {
        let Some(selector) = object.pod_selector() else {
            self.steps.push(Step::new(
                ENDPOINTS,
                Unknown,
                "it has no selector, so its endpoints are managed elsewhere",
            ));
            return None;
        };
        let listing = reader.list(service.pod_query());
        let mut pods = listing.objects;
        pods.retain(|pod| !pod.metadata.is_being_deleted() && !pod.rules.is_inactive());
        if !pods.is_empty() {
            self.steps.push(Step::new(ENDPOINTS, Healthy, format!("{selector} selects {}", count(pods.len(), "pod"))));
            return Some(pods);
        }
        if !listing.is_complete {
            self.steps.push(Step::new(ENDPOINTS, Unknown, "its pods cannot be read"));
            return None;
        }
        let workloads = workloads_of(reader, service);
        let step = match workloads.iter().min_by_key(|workload| workload.rules.is_inactive()) {
            None => Step::new(ENDPOINTS, Degraded, format!("no pod has the labels {selector}")),
            Some(workload) => {
                let (verdict, state) = if workload.rules.is_inactive() {
                    (Suspended, "is scaled to zero")
                } else {
                    (Degraded, "has no pods")
                };
                let text = format!("the {} {} {state}", workload.kind, workload.metadata.name);
                Step::new(ENDPOINTS, verdict, text).with_link(workload)
            }
        };
        self.steps.push(step);
        None
    }
}

fn readiness(reader: &mut dyn ObjectReader, service: &Service, pods: &[Arc<Object>], now: i64) -> Step {
    let ready = pods.iter().filter(|pod| pod.reported.true_condition("Ready").is_some()).count();
    if ready > 0 {
        return Step::new(READINESS, Healthy, format!("{ready} of {} ready", count(pods.len(), "pod")));
    }
    if service.spec.publish_not_ready_addresses {
        return Step::new(READINESS, Unknown, "no pod is ready, but publishNotReadyAddresses is set");
    }
    match diagnose_worst(pods, reader, now) {
        Some((pod, issue)) => {
            let text = format!("no pod is ready: {} {}", pod.metadata.name, issue.cause);
            Step::new(READINESS, issue.verdict, text).with_link(pod)
        }
        None => Step::new(READINESS, Progressing, "its pods are starting"),
    }
}

/// Returns the step that keeps a port's traffic from every pod of a Service, even if those are ready. A policy is
/// surer evidence than a port that is not declared.
pub fn obstacle(reader: &mut dyn ObjectReader, service: &Service) -> Option<Step> {
    let ports: Vec<_> = service.spec.ports.iter().collect();
    let mut obstacle_among = |limit| {
        let pods = reader.list(Query { limit, ..service.pod_query() }).objects;
        steps_at_pods(reader, &ports, &pods).into_iter().rfind(Step::is_broken)
    };
    // The first pod is enough to clear nearly every Service.
    obstacle_among(Some(1)).and_then(|_| obstacle_among(None))
}

/// Checks the target ports, and the network policies. One pod that takes a port's traffic is enough for that port.
fn steps_at_pods(reader: &mut dyn ObjectReader, ports: &[&ServicePort], pods: &[Arc<Object>]) -> Vec<Step> {
    let pods: Vec<&Pod> = pods.iter().filter_map(|pod| pod.as_kind()).collect();
    let Some(first_pod) = pods.first() else { return Vec::new() };
    let namespace = &first_pod.metadata.namespace;
    let listing = reader.list(Query::in_namespace(NETWORK_POLICIES, namespace));
    let policies: Vec<&NetworkPolicy> = listing.of_kind().collect();
    let mut by_policies = network_policies(&policies, ports, &pods);
    if !listing.is_complete {
        by_policies = Step::new(POLICIES, Unknown, "they cannot be read");
    } else if by_policies.is_broken() && may_have_plugin_policies(reader, namespace) {
        by_policies =
            Step::new(POLICIES, Unknown, format!("{}, but a policy of the network plugin may", by_policies.text));
    }
    target_port(ports, &pods).into_iter().chain([by_policies]).collect()
}

fn may_have_plugin_policies(reader: &mut dyn ObjectReader, namespace: &str) -> bool {
    let namespaced = PLUGIN_POLICIES.map(|resource| Query::in_namespace(resource, namespace));
    let cluster_wide = CLUSTER_PLUGIN_POLICIES.map(|resource| Query::in_namespace(resource, ""));
    namespaced.into_iter().chain(cluster_wide).any(|query| {
        let listing = reader.list(Query { limit: Some(1), is_optional: true, ..query });
        !listing.is_complete || !listing.objects.is_empty()
    })
}

fn target_port(ports: &[&ServicePort], pods: &[&Pod]) -> Option<Step> {
    let targets: Vec<_> = ports.iter().map(|port| port.target_port.as_str()).filter(|it| !it.is_empty()).collect();
    let is_declared = |target: &str| pods.iter().any(|pod| pod.spec.port_number(target).is_some());
    let undeclared: Vec<_> = targets.iter().copied().filter(|target| !is_declared(target)).collect();
    // A container may listen on a port without declaring it. A port's name, however, must be declared.
    let do_all_declare = pods.iter().all(|pod| pod.spec.seems_to_declare_all_ports());
    if let Some(target) = undeclared.iter().find(|target| do_all_declare || target.parse::<u16>().is_err()) {
        let text = format!("no container declares the target port {target}");
        return Some(Step::new(TARGET_PORT, HealthStatus::WARNING, text));
    }
    if let Some(target) = undeclared.first() {
        return Some(Step::new(TARGET_PORT, Unknown, format!("the pods do not declare the port {target}")));
    }
    (!targets.is_empty())
        .then(|| Step::new(TARGET_PORT, Healthy, format!("a container declares {}", targets.join(", "))))
}

/// A port that no policy opens is normal, as for metrics. So the step breaks only if none of `ports` is open.
fn network_policies(policies: &[&NetworkPolicy], ports: &[&ServicePort], pods: &[&Pod]) -> Step {
    let any_port = ServicePort::default();
    let ports_or_any = if ports.is_empty() { &[&any_port] } else { ports };
    let accesses = pods.iter().flat_map(|pod| ports_or_any.iter().map(|port| ingress_access(policies, pod, port)));
    match accesses.min().unwrap_or(IngressAccess::NotIsolated) {
        IngressAccess::NotIsolated => Step::new(POLICIES, Healthy, "none isolates its pods"),
        IngressAccess::FromAll(policy) => Step::new(POLICIES, Healthy, format!("{policy} allows all sources")),
        IngressAccess::FromSome(policy) => Step::new(POLICIES, Unknown, format!("{policy} allows only some sources")),
        IngressAccess::OnOtherPorts(policy) => {
            let text = format!("the NetworkPolicy {policy} allows traffic only to other ports of its pods");
            Step::new(POLICIES, HealthStatus::WARNING, text)
        }
        IngressAccess::Denied(policy) => {
            let text = format!("the NetworkPolicy {policy} allows no traffic to its pods");
            Step::new(POLICIES, HealthStatus::WARNING, text)
        }
    }
}
