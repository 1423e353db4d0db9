//! Maps how traffic reaches an app. Each Service gets one lane: its Ingresses and routes, the Service itself, its
//! workloads and its pods.

use std::cmp::Reverse;

use indexmap::IndexSet;
use kubetend_common::text::count;

use super::{Fact, Query, SummaryBuilder};
use crate::{
    Object,
    builtin::service::{Service, selector_matches, tone_by_endpoints},
    health::{Readiness, Tone},
    resources::{HTTP_ROUTES, INGRESSES, SERVICES, WORKLOADS},
};

const MAX_LANES: usize = 6;
const MAX_PODS_PER_LANE: usize = 12;

impl SummaryBuilder<'_> {
    /// For a pod or a workload, adds a lane for each Service that selects it.
    pub fn add_selecting_services(&mut self) {
        let object = self.object;
        let services = self.reader.list(self.siblings(SERVICES)).objects;
        for service in services.iter().filter(|service| selects(service, object)).take(MAX_LANES) {
            self.add_lane(service);
        }
    }

    /// For an Ingress or a route, adds what it refers to and a lane for each of its Services, and judges its health by
    /// those Services.
    pub fn add_backends(&mut self) {
        self.add_references();
        let backends = self.object.backends();
        let names: IndexSet<_> = backends.iter().map(|backend| backend.service.as_str()).collect();
        let mut tones = Vec::new();
        let mut missing_port = None;
        for name in names {
            let candidates = self.list_mentioning(SERVICES, name);
            let Some(service) = candidates.objects.iter().find(|service| service.metadata.name == name) else {
                tones.push(if candidates.is_complete { Tone::Bad } else { Tone::Plain });
                continue;
            };
            let ports = service.as_kind().map(Service::port_numbers_and_names).unwrap_or_default();
            let mut to_this_service = backends.iter().filter(|backend| backend.service == name);
            missing_port = missing_port.or_else(|| to_this_service.find_map(|it| it.missing_port_issue(&ports)));
            tones.push(self.judge_backend(service));
        }
        let services_down = tones.iter().filter(|tone| **tone == Tone::Bad).count();
        let are_all_judged = !tones.is_empty() && !tones.contains(&Tone::Plain);
        if let Some(issue) = missing_port {
            self.set_health(issue.tone, format!("It {}", issue.cause));
        } else if services_down > 0 {
            let services = count(services_down, "Service");
            self.set_health(Tone::Bad, format!("It leads to {services} with no pod that is well"));
        } else if are_all_judged {
            self.set_health(Tone::Good, "Each of its Services has a pod that is well");
        }
    }

    /// A lane takes a watcher of its own. So once the map is full, a Service is judged by its endpoints instead.
    fn judge_backend(&mut self, service: &Object) -> Tone {
        if self.summary.map.len() < MAX_LANES {
            self.add_lane(service)
        } else if service.as_kind().is_some_and(Service::is_external_name) {
            Tone::Plain
        } else {
            tone_by_endpoints(self, &service.metadata.name)
        }
    }

    /// Adds the lane of one Service, and returns that Service's tone.
    pub fn add_lane(&mut self, service: &Object) -> Tone {
        let pods = self.list_pods_of(service);
        let mut pod_rows: Vec<_> = pods.objects.iter().map(|pod| self.row(pod)).collect();
        pod_rows.retain(|row| row.tone != Tone::Done);
        pod_rows.sort_by_key(|row| Reverse(row.tone));

        let mut service_row = self.row(service);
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

        let ingress_rows = self.ingress_and_route_rows(&service.metadata.name);
        let workload_rows = self.workload_rows(service);
        let tone = service_row.tone;
        self.summary.map.push([ingress_rows, vec![service_row], workload_rows, pod_rows]);
        tone
    }

    /// Returns whether a lane has workloads, all of which are scaled to zero or being deleted.
    pub fn has_lane_without_replicas(&self) -> bool {
        self.summary.map.iter().any(|[_, _, workloads, _]| {
            !workloads.is_empty() && workloads.iter().all(|workload| workload.tone == Tone::Done)
        })
    }

    fn ingress_and_route_rows(&mut self, service_name: &str) -> Vec<Fact> {
        let ingresses = self.list_mentioning(INGRESSES, service_name);
        let query = Query { mentioning: Some(service_name), is_optional: true, ..self.siblings(HTTP_ROUTES) };
        let routes = self.reader.list(query);
        let candidates = ingresses.objects.iter().chain(&routes.objects);
        candidates.filter(|object| object.refers_to(SERVICES, service_name)).map(|object| self.row(object)).collect()
    }

    fn workload_rows(&mut self, service: &Object) -> Vec<Fact> {
        let label_value = service.as_kind::<Service>().and_then(|service| service.spec.selector.values().next());
        let mut rows = Vec::new();
        for resource in WORKLOADS {
            let workloads = self.list_mentioning(resource, label_value.map_or("", String::as_str)).objects;
            rows.extend(workloads.iter().filter(|it| selects(service, it)).map(|workload| self.row(workload)));
        }
        rows
    }
}

/// Returns whether a Service selects a pod, or the pods of a workload.
fn selects(service: &Object, object: &Object) -> bool {
    let pair = service.as_kind::<Service>().zip(object.pod_labels());
    pair.is_some_and(|(service, labels)| selector_matches(&service.spec.selector, labels))
}
