//! Maps how traffic reaches an app. Each Service gets one lane: its Ingresses and routes, the Service itself, its
//! workloads and its pods.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::{Chapter, Fact, SummaryBuilder};
use crate::{
    Object,
    builtin::service::{Backend, Service, has_ready_endpoint, selector_matches, workloads_of},
    health::{HealthStatus, Readiness, Tone, Verdict},
    reader::Query,
    resources::{HTTP_ROUTES, INGRESSES, SERVICES},
    traffic::TrafficPath,
};

const MAX_LANES: usize = 6;
const MAX_PODS_PER_LANE: usize = 12;

impl SummaryBuilder<'_> {
    /// For a pod or a workload, adds a lane for each Service that selects it.
    pub fn add_selecting_services(&mut self) {
        let object = self.object;
        let services = self.list_related(self.siblings(SERVICES)).objects;
        for service in services.iter().filter(|service| selects(service, object)).take(MAX_LANES) {
            self.add_lane(service);
        }
    }

    /// For an Ingress or a route, adds what it refers to, and a lane and the traffic's path for each of its Services.
    /// It judges the health by those Services.
    pub fn add_backends(&mut self) {
        self.add_references();
        let backends: IndexSet<_> = self.object.backends().into_iter().collect();
        let mut broken_steps = Vec::new();
        let mut are_all_judged = !backends.is_empty();
        for backend in &backends {
            let candidates = self.list_mentioning(SERVICES, &backend.service);
            let Some(service) = candidates.objects.iter().find(|service| service.metadata.name == backend.service)
            else {
                are_all_judged = false;
                continue;
            };
            let has_lane = self.summary.map.iter().any(|[_, services, ..]| services[0].name == backend.service);
            if !has_lane && self.summary.map.len() < MAX_LANES {
                self.add_lane(service);
            } else if !has_lane && has_ready_endpoint(self, service, backend) {
                // A lane or a path takes a watcher of its own, so a Service beyond the limit gets a path only if needed.
                continue;
            }
            let path = self.add_traffic_path(service, backend);
            are_all_judged &= path.is_known_to_work();
            broken_steps.extend(path.into_broken_step().map(|step| (backend, step)));
        }
        if let Some((backend, step)) =
            broken_steps.iter().min_by_key(|(_, step)| (step.status.verdict, step.status.tone != Tone::Bad))
        {
            let verb = if step.status == HealthStatus::WARNING { "may" } else { "does" };
            self.set_health(step.status, format!("Traffic {verb} not reach {backend}: {}", step.text));
        } else if are_all_judged {
            self.set_health(Verdict::Healthy, "Every backend Service has a ready pod");
        }
    }

    /// Adds a chapter with the steps from a Service to its pods. It is folded unless a step is broken.
    pub fn add_traffic_path(&mut self, service: &Object, backend: &Backend) -> TrafficPath {
        let path = TrafficPath::from_service(self.reader, service, &backend.port, self.now);
        let facts = path.facts(&self.target.context);
        let chapter = Chapter::new(format!("Path to {backend}"), facts);
        self.summary.chapters.push(Chapter { is_folded: path.broken_step().is_none(), ..chapter });
        path
    }

    pub fn add_lane(&mut self, service: &Object) {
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
            service_row.value = format!("{ready} of {total} pods ready");
        }
        if pod_rows.len() > MAX_PODS_PER_LANE {
            let omitted = pod_rows.split_off(MAX_PODS_PER_LANE - 1).len();
            pod_rows.push(Fact::new(&format!("{omitted} more"), ""));
        }

        let ingress_rows = self.ingress_and_route_rows(&service.metadata.name);
        let workloads = service.as_kind().map(|service| workloads_of(self.reader, service)).unwrap_or_default();
        let workload_rows = workloads.iter().map(|workload| self.row(workload)).collect();
        self.summary.map.push([ingress_rows, vec![service_row], workload_rows, pod_rows]);
    }

    fn ingress_and_route_rows(&mut self, service_name: &str) -> Vec<Fact> {
        let ingresses = self.list_mentioning(INGRESSES, service_name);
        let query = Query { mentioning: Some(service_name), is_optional: true, ..self.siblings(HTTP_ROUTES) };
        let routes = self.reader.list(query);
        let candidates = ingresses.objects.iter().chain(&routes.objects);
        candidates.filter(|object| object.refers_to(SERVICES, service_name)).map(|object| self.row(object)).collect()
    }
}

/// Returns whether a Service selects a pod, or the pods of a workload.
fn selects(service: &Object, object: &Object) -> bool {
    let pair = service.as_kind::<Service>().zip(object.pod_labels());
    pair.is_some_and(|(service, labels)| selector_matches(&service.spec.selector, labels))
}
