//! What an object names, and which objects a selector picks.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::Selector;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::object::{containers, entries, list, template, text};

pub const INGRESSES: &str = "ingresses.networking.k8s.io";
pub const ROUTES: &str = "httproutes.gateway.networking.k8s.io";
pub const AUTOSCALERS: &str = "horizontalpodautoscalers.autoscaling";
pub const CLAIMS: &str = "persistentvolumeclaims";

/// An object of the same namespace.
#[derive(Clone, PartialEq)]
pub struct Reference {
    pub resource: &'static str,
    pub name: String,
    /// Whether all is well without it.
    pub is_optional: bool,
}

/// What people call one of a resource.
pub fn noun(resource: &str) -> &str {
    match resource {
        "configmaps" => "ConfigMap",
        "secrets" => "Secret",
        "services" => "Service",
        "serviceaccounts" => "ServiceAccount",
        CLAIMS => "Claim",
        other => other,
    }
}

pub fn of(object: &Json) -> Vec<Reference> {
    let mut all: Vec<Reference> = Vec::new();
    let mut add = |resource, name: &Json, is_optional: bool| match all
        .iter_mut()
        .find(|it| it.resource == resource && *name == it.name)
    {
        Some(known) => known.is_optional &= is_optional,
        None => all.extend(name.as_str().map(|name| Reference { resource, name: name.into(), is_optional })),
    };
    if let Some(pod) = template(object) {
        let volumes = list(&pod["spec"]["volumes"]);
        // The kubelet's own, with the token and the cluster's authority.
        let volumes = volumes.iter().filter(|it| !text(&it["name"]).starts_with("kube-api-access-"));
        let sources = volumes.flat_map(|volume| [volume].into_iter().chain(list(&volume["projected"]["sources"])));
        let variables = containers(pod)
            .flat_map(|it| list(&it["env"]).iter().map(|variable| &variable["valueFrom"]).chain(list(&it["envFrom"])));
        for (field, source) in sources.chain(variables).flat_map(entries) {
            let is_optional = source["optional"] == true;
            match field {
                "configMap" | "configMapRef" | "configMapKeyRef" => add("configmaps", &source["name"], is_optional),
                "secret" | "secretRef" | "secretKeyRef" => {
                    add("secrets", source.get("secretName").unwrap_or(&source["name"]), is_optional)
                }
                "persistentVolumeClaim" => add(CLAIMS, &source["claimName"], false),
                _ => {}
            }
        }
        for secret in list(&pod["spec"]["imagePullSecrets"]) {
            add("secrets", &secret["name"], true);
        }
    }
    let spec = &object["spec"];
    if object["kind"] == "Ingress" {
        let paths = list(&spec["rules"]).iter().flat_map(|rule| list(&rule["http"]["paths"]));
        for backend in paths.map(|path| &path["backend"]).chain([&spec["defaultBackend"]]) {
            // With that port, AWS's controller takes the name for one of its own actions.
            add("services", &backend["service"]["name"], backend["service"]["port"]["name"] == "use-annotation");
        }
        for tls in list(&spec["tls"]) {
            add("secrets", &tls["secretName"], false);
        }
    } else if text(&object["kind"]).ends_with("Route") {
        let backends = list(&spec["rules"]).iter().flat_map(|rule| list(&rule["backendRefs"]));
        let is_beside = |it: &&Json| it["namespace"].is_null() || it["namespace"] == object["metadata"]["namespace"];
        for backend in backends.filter(is_beside).filter(|it| it["kind"].is_null() || it["kind"] == "Service") {
            add("services", &backend["name"], false);
        }
    }
    all
}

/// The selector of a workload or a Service, as text. `None` if it has none.
pub fn selector(object: &Json) -> Option<String> {
    let selector = &object["spec"]["selector"];
    let text = if selector.get("matchLabels").or(selector.get("matchExpressions")).is_some() {
        Selector::try_from(LabelSelector::deserialize(selector).ok()?).ok()?.to_string()
    } else {
        entries(selector)
            .filter_map(|(key, value)| Some(format!("{key}={}", value.as_str()?)))
            .collect::<Vec<_>>()
            .join(",")
    };
    (!text.is_empty()).then_some(text)
}

/// Whether a Service sends to the pods of this workload, or to this pod.
pub fn serves(service: &Json, object: &Json) -> bool {
    let (selector, labels) = (&service["spec"]["selector"], template(object).map(|pod| &pod["metadata"]["labels"]));
    entries(selector).next().is_some()
        && labels.is_some_and(|labels| entries(selector).all(|(key, value)| labels[key] == *value))
}
