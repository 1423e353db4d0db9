//! Picks out the Services that are likely to answer PromQL.

use std::fmt;

use serde_json::Value as Json;

use crate::untyped::{list, meta, text};

/// For each product: a part of its Service's name or `app` label, its usual port, and the path of its API. Those that
/// join several servers come first.
const PRODUCTS: [(&str, u64, &str); 7] = [
    ("thanos-quer", 10902, ""),
    ("vmselect", 8481, "/select/0/prometheus"),
    ("vmsingle", 8429, ""),
    ("victoria-metrics", 8428, ""),
    ("victoriametrics", 8428, ""),
    ("prometheus", 9090, ""),
    ("thanos", 9090, ""),
];
/// The charts of those products also install these, under names that begin the same.
const OTHER_COMPONENTS: &str = "adapter agent alert blackbox bucket compact coredns etcd exporter grafana insert \
    kube-controller kube-dns kube-proxy kube-scheduler kube-state kubelet operator pushgateway receive ruler sidecar \
    storage store webhook";

#[derive(Clone, Debug, PartialEq)]
pub struct PrometheusService {
    pub namespace: String,
    pub name: String,
    pub port: u16,
    /// What comes before `/api/v1`.
    pub path: String,
}

impl fmt::Display for PrometheusService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}:{}", self.namespace, self.name, self.port)
    }
}

/// Returns the likeliest first.
pub fn find_prometheus_services(services: &[Json]) -> Vec<PrometheusService> {
    let mut ranked: Vec<_> = services.iter().filter_map(rank).collect();
    ranked.sort_by_key(|(rank, service)| (*rank, service.to_string()));
    ranked.into_iter().map(|(_, service)| service).collect()
}

fn rank(service: &Json) -> Option<(usize, PrometheusService)> {
    let name = meta(service, "name");
    let labels = &service["metadata"]["labels"];
    let names = [name, text(&labels["app.kubernetes.io/name"]), text(&labels["app"])].join(" ");
    // The operator's own Service for the servers that it runs is `prometheus-operated`.
    let is_server = name.ends_with("-prometheus") || !OTHER_COMPONENTS.split(' ').any(|word| names.contains(word));
    let rank = PRODUCTS.iter().position(|(word, ..)| names.contains(word)).filter(|_| is_server)?;
    let (_, usual_port, path) = PRODUCTS[rank];
    let ports = list(&service["spec"]["ports"]);
    let is_web = |port: &&Json| ["http", "web", "http-web"].contains(&text(&port["name"]));
    let port = ports.iter().find(|port| port["port"] == usual_port).or_else(|| ports.iter().find(is_web));
    let port = port.or(ports.first().filter(|_| ports.len() == 1))?["port"].as_u64()?.try_into().ok()?;
    Some((
        rank,
        PrometheusService { namespace: meta(service, "namespace").into(), name: name.into(), port, path: path.into() },
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_servers_are_found_among_the_other_services_of_their_charts() {
        let service = |(name, ports): (&str, &[u16])| {
            let ports: Json = ports.iter().map(|port| json!({ "port": port })).collect();
            json!({ "metadata": { "namespace": "m", "name": name }, "spec": { "ports": ports } })
        };
        let services = [
            ("kube-prometheus-stack-alertmanager", &[9093][..]),
            ("kube-prometheus-stack-prometheus", &[8080, 9090]),
            ("kube-prometheus-stack-prometheus-node-exporter", &[9100]),
            ("kube-prometheus-stack-operator", &[443]),
            ("prometheus-operator-prometheus", &[9090]),
            ("prometheus-server", &[80]),
            ("thanos-storegateway", &[9090]),
            ("vmselect-main", &[8481]),
            ("web", &[9090]),
        ];
        let found = find_prometheus_services(&services.map(service));
        let found: Vec<_> = found.iter().map(|it| format!("{it}{}", it.path)).collect();
        let expected = [
            "m/vmselect-main:8481/select/0/prometheus",
            "m/kube-prometheus-stack-prometheus:9090",
            "m/prometheus-operator-prometheus:9090",
            "m/prometheus-server:80",
        ];
        assert_eq!(found, expected);
    }
}
