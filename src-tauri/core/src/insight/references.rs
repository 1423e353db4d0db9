//! Finds the objects that an object refers to, by name or by label selector.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::Selector;
use kubetend_kinds::object::{containers, entries, list, template, text};
use serde::Deserialize;
use serde_json::Value as Json;

pub const INGRESSES: &str = "ingresses.networking.k8s.io";
pub const HTTP_ROUTES: &str = "httproutes.gateway.networking.k8s.io";
pub const AUTOSCALERS: &str = "horizontalpodautoscalers.autoscaling";
pub const CLAIMS: &str = "persistentvolumeclaims";

/// A reference to another object of the same namespace.
#[derive(Clone, PartialEq)]
pub struct Reference {
    pub resource: &'static str,
    pub name: String,
    /// Whether the referring object works without the other.
    pub is_optional: bool,
}

/// A list of references without duplicates.
#[derive(Default)]
struct ReferenceList(Vec<Reference>);

/// Returns the word that sentences use for one object of a resource.
pub fn display_kind(resource: &str) -> &str {
    match resource {
        "configmaps" => "ConfigMap",
        "secrets" => "Secret",
        "services" => "Service",
        "serviceaccounts" => "ServiceAccount",
        CLAIMS => "Claim",
        other => other,
    }
}

/// Returns whether a volume or mount is the kubelet's own, which holds the token and the cluster's CA certificate.
pub fn is_token_volume(volume: &Json) -> bool {
    text(&volume["name"]).starts_with("kube-api-access-")
}

/// Returns the ConfigMaps, Secrets, claims and Services that a pod, workload, Ingress or route names.
pub fn named_by(object: &Json) -> Vec<Reference> {
    let mut references = ReferenceList::default();
    if let Some(pod) = template(object) {
        references.add_from_pod(pod);
    }
    if object["kind"] == "Ingress" {
        references.add_from_ingress(object);
    } else if text(&object["kind"]).ends_with("Route") {
        references.add_from_route(object);
    }
    references.0
}

impl ReferenceList {
    /// An object that is named several times is optional only if every reference to it is.
    fn add(&mut self, resource: &'static str, name: &Json, is_optional: bool) {
        let Some(name) = name.as_str() else { return };
        match self.0.iter_mut().find(|known| known.resource == resource && known.name == name) {
            Some(known) => known.is_optional &= is_optional,
            None => self.0.push(Reference { resource, name: name.into(), is_optional }),
        }
    }

    fn add_from_pod(&mut self, pod: &Json) {
        let volumes = list(&pod["spec"]["volumes"]).iter().filter(|volume| !is_token_volume(volume));
        let volume_sources =
            volumes.flat_map(|volume| [volume].into_iter().chain(list(&volume["projected"]["sources"])));
        let env_sources = containers(pod).flat_map(|container| {
            let of_variables = list(&container["env"]).iter().map(|variable| &variable["valueFrom"]);
            of_variables.chain(list(&container["envFrom"]))
        });
        for (field, source) in volume_sources.chain(env_sources).flat_map(entries) {
            let is_optional = source["optional"] == true;
            match field {
                "configMap" | "configMapRef" | "configMapKeyRef" => {
                    self.add("configmaps", &source["name"], is_optional)
                }
                "secret" | "secretRef" | "secretKeyRef" => {
                    let name = source.get("secretName").unwrap_or(&source["name"]);
                    self.add("secrets", name, is_optional);
                }
                "persistentVolumeClaim" => self.add(CLAIMS, &source["claimName"], false),
                _ => {}
            }
        }
        for secret in list(&pod["spec"]["imagePullSecrets"]) {
            self.add("secrets", &secret["name"], true);
        }
    }

    fn add_from_ingress(&mut self, ingress: &Json) {
        let spec = &ingress["spec"];
        let paths = list(&spec["rules"]).iter().flat_map(|rule| list(&rule["http"]["paths"]));
        for backend in paths.map(|path| &path["backend"]).chain([&spec["defaultBackend"]]) {
            // With this port, AWS's controller takes the name for one of its own actions instead of a Service.
            let is_aws_action = backend["service"]["port"]["name"] == "use-annotation";
            self.add("services", &backend["service"]["name"], is_aws_action);
        }
        for tls in list(&spec["tls"]) {
            self.add("secrets", &tls["secretName"], false);
        }
    }

    fn add_from_route(&mut self, route: &Json) {
        for backend in list(&route["spec"]["rules"]).iter().flat_map(|rule| list(&rule["backendRefs"])) {
            let namespace = &backend["namespace"];
            let is_in_same_namespace = namespace.is_null() || *namespace == route["metadata"]["namespace"];
            let is_service = backend["kind"].is_null() || backend["kind"] == "Service";
            if is_in_same_namespace && is_service {
                self.add("services", &backend["name"], false);
            }
        }
    }
}

/// Returns the label selector of a workload or a Service as text, or `None` if it has none.
pub fn label_selector(object: &Json) -> Option<String> {
    let selector = &object["spec"]["selector"];
    let is_structured = selector.get("matchLabels").is_some() || selector.get("matchExpressions").is_some();
    let text = if is_structured {
        let parsed = LabelSelector::deserialize(selector).ok()?;
        Selector::try_from(parsed).ok()?.to_string()
    } else {
        let terms = entries(selector).filter_map(|(key, value)| Some(format!("{key}={}", value.as_str()?)));
        terms.collect::<Vec<_>>().join(",")
    };
    (!text.is_empty()).then_some(text)
}

/// Returns whether `labels` has every pair of a Service's selector. An empty selector matches nothing.
pub fn matches_labels(selector: &Json, labels: &Json) -> bool {
    entries(selector).next().is_some() && entries(selector).all(|(key, value)| labels[key] == *value)
}

/// Returns whether a Service's selector matches a pod, or the pods of a workload.
pub fn selects_pods_of(selector: &Json, object: &Json) -> bool {
    template(object).is_some_and(|pod| matches_labels(selector, &pod["metadata"]["labels"]))
}
