//! A stand-in for metrics-server, which the real API server reaches as it would the real one.

use serde_json::{Value as Json, json};

use crate::{Api, ScriptedServer, wait_until, workloads::ago};

const BASE: &str = "/apis/metrics.k8s.io/v1beta1";

pub struct Metrics {
    _server: ScriptedServer,
}

impl Metrics {
    /// `usage` gives the CPU and the memory of a node, or of each container of a pod.
    pub fn start(api: &Api, usage: impl Fn(&Json) -> Option<[String; 2]> + Send + Sync + 'static) -> Self {
        let cluster = api.clone();
        let server = ScriptedServer::start(move |exchange| {
            let (path, query) = exchange.target.split_once('?').unwrap_or((&exchange.target, ""));
            let Some(rest) = path.strip_prefix(BASE).map(str::to_owned) else { return exchange.reply(404, "", b"") };
            if rest.is_empty() {
                let kinds = [("nodes", "NodeMetrics", false), ("pods", "PodMetrics", true)];
                let resources = kinds.map(|(name, kind, namespaced)| json!({ "name": name, "singularName": "", "kind": kind, "namespaced": namespaced, "verbs": ["get", "list"] }));
                return exchange.json(200, &json!({ "kind": "APIResourceList", "apiVersion": "v1", "groupVersion": &BASE[6..], "resources": resources }));
            }
            let selectors: Vec<_> = query.split('&').filter(|it| it.contains("Selector=")).collect();
            let Ok(list) = cluster.json("GET", &format!("/api/v1{rest}?{}", selectors.join("&")), None) else {
                return exchange.reply(500, "", b"");
            };
            let reading = |object: &Json| {
                let ([cpu, memory], metadata) = (usage(object)?, &object["metadata"]);
                let used = json!({ "cpu": cpu, "memory": memory });
                let mut reading =
                    json!({ "metadata": { "name": metadata["name"] }, "timestamp": ago(0), "window": "15s" });
                match object["spec"]["containers"].as_array() {
                    Some(all) => {
                        reading["metadata"]["namespace"] = metadata["namespace"].clone();
                        reading["containers"] =
                            all.iter().map(|it| json!({ "name": it["name"], "usage": used })).collect()
                    }
                    None => reading["usage"] = used,
                }
                Some(reading)
            };
            let items: Json = list["items"].as_array().into_iter().flatten().filter_map(reading).collect();
            let kind = if rest.ends_with("nodes") { "NodeMetricsList" } else { "PodMetricsList" };
            exchange.json(200, &json!({ "kind": kind, "apiVersion": &BASE[6..], "metadata": {}, "items": items }))
        });
        let service = json!({ "name": "metrics-server", "namespace": "kube-system" });
        api.create(json!({ "apiVersion": "v1", "kind": "Service", "metadata": service, "spec": { "type": "ExternalName", "externalName": "localhost" } }));
        api.create(json!({
            "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": { "name": "v1beta1.metrics.k8s.io" },
            "spec": {
                "group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100, "insecureSkipTLSVerify": true,
                "service": { "name": service["name"], "namespace": service["namespace"], "port": server.port() },
            },
        }));
        let aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
        wait_until("the metrics API", || {
            api.json("GET", BASE, None).is_ok()
                && api
                    .send("GET", "/apis", aggregated, None)
                    .is_ok_and(|it| String::from_utf8_lossy(&it).contains("PodMetrics"))
        });
        Self { _server: server }
    }
}
