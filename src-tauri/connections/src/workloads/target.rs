//! Parses a target as kubectl writes it, such as `service/web`, and resolves it to a selector for its pods.

use std::{collections::BTreeMap, fmt};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::Selector;
use kubetend_client::{Session, escape};
use kubetend_common::{Error, Result, check_path_segment};
use kubetend_kinds::{builtin::workload::is_controlled_by, parse};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::model::Port;

/// A kind that a target can name. Each has the API version v1.
#[derive(Clone, Copy)]
struct TargetKind {
    name: &'static str,
    short_name: &'static str,
    group: &'static str,
}

const KINDS: [TargetKind; 8] = [
    TargetKind { name: "pod", short_name: "po", group: "" },
    TargetKind { name: "service", short_name: "svc", group: "" },
    TargetKind { name: "replicationcontroller", short_name: "rc", group: "" },
    TargetKind { name: "deployment", short_name: "deploy", group: "apps" },
    TargetKind { name: "statefulset", short_name: "sts", group: "apps" },
    TargetKind { name: "daemonset", short_name: "ds", group: "apps" },
    TargetKind { name: "replicaset", short_name: "rs", group: "apps" },
    TargetKind { name: "job", short_name: "job", group: "batch" },
];

impl TargetKind {
    /// `resource` is in lower case, and may have a group, as in `deploy`, `jobs.batch` or `deployments.v1.apps`.
    fn matches(&self, resource: &str) -> bool {
        let (name, group) = resource.split_once('.').unwrap_or((resource, ""));
        let singular = name.strip_suffix('s').unwrap_or(name);
        let group = group.trim_start_matches("v1.");
        let name_matches = name == self.short_name || singular == self.name;
        name_matches && (group.is_empty() || group == self.group)
    }
}

#[derive(Clone)]
pub struct Target {
    kind: TargetKind,
    pub name: String,
}

/// The pod selector of a workload or a Service, and a Service's ports.
#[derive(PartialEq)]
pub struct ResolvedTarget {
    pub selector: String,
    pub ports: Vec<ServicePort>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServicePort {
    pub name: String,
    pub port: u16,
    pub protocol: String,
    pub target_port: Option<Port>,
}

impl Target {
    /// Parses `kind/name`. A name without a kind means a pod.
    pub fn parse(text: &str) -> Result<Self> {
        let (resource, name) = text.trim().split_once('/').unwrap_or(("pod", text.trim()));
        check_path_segment("name", name)?;
        let resource = resource.to_lowercase();
        let Some(kind) = KINDS.into_iter().find(|kind| kind.matches(&resource)) else {
            let known = KINDS.map(|kind| kind.name).join(", ");
            let shortened: String = resource.chars().take(80).collect();
            return Err(Error::invalid(format!("\"{shortened}\" is not a kind that has pods: {known}")));
        };
        Ok(Self { kind, name: name.to_owned() })
    }

    pub fn is_pod(&self) -> bool {
        self.kind.name == "pod"
    }

    pub fn is_service(&self) -> bool {
        self.kind.name == "service"
    }

    /// Returns whether a pod that matches the target's selector belongs to it. Two workloads' selectors may overlap.
    pub fn has_pod(&self, pod_json: &str) -> bool {
        if self.is_service() {
            return true;
        }
        let pod: Json = serde_json::from_str(pod_json).unwrap_or_default();
        is_controlled_by(&parse(&pod["metadata"]), self.kind.name, &self.name)
    }

    pub async fn resolve(&self, session: &Session, namespace: &str) -> Result<ResolvedTarget> {
        let TargetKind { name: kind, group, .. } = self.kind;
        let base = if group.is_empty() { "api".into() } else { format!("apis/{group}") };
        let path = format!("/{base}/v1/namespaces/{}/{kind}s/{}", escape(namespace), escape(&self.name));
        let object: Json = session.get_json(&path).await?;
        let selector_json = &object["spec"]["selector"];
        // In the core group, a selector is a plain map of labels.
        let selector = if group.is_empty() {
            BTreeMap::<String, String>::deserialize(selector_json).ok().map(Selector::from_iter)
        } else {
            LabelSelector::deserialize(selector_json).ok().and_then(|selector| selector.try_into().ok())
        };
        let selector = selector.filter(|selector| !selector.selects_all());
        let selector = selector.ok_or_else(|| Error::invalid(format!("{self} has no selector, and so no pods")))?;
        Ok(ResolvedTarget {
            selector: selector.to_string(),
            ports: Vec::deserialize(&object["spec"]["ports"]).unwrap_or_default(),
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind.name, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workload_has_only_the_pods_that_it_controls() {
        let owner = serde_json::json!({ "kind": "ReplicaSet", "name": "web-canary-abc", "controller": true });
        let metadata = serde_json::json!({ "labels": { "pod-template-hash": "abc" }, "ownerReferences": [owner] });
        let pod = serde_json::json!({ "metadata": metadata }).to_string();
        let has_pod = |target| Target::parse(target).unwrap().has_pod(&pod);
        assert_eq!(["deploy/web-canary", "rs/web-canary-abc", "svc/web"].map(has_pod), [true; 3]);
        assert_eq!(["deploy/web", "sts/web-canary"].map(has_pod), [false; 2]);
    }

    #[test]
    fn a_target_is_written_as_for_kubectl() {
        let parse = |text| Target::parse(text).map(|target| target.to_string()).ok();
        for (text, expected) in [
            (" web ", "pod/web"),
            ("svc/web", "service/web"),
            ("ds/a", "daemonset/a"),
            ("Deployment/a", "deployment/a"),
            ("deployments.v1.apps/a", "deployment/a"),
            ("jobs.batch/a", "job/a"),
        ] {
            assert_eq!(parse(text).as_deref(), Some(expected));
        }
        for text in ["", "pod/", "secret/a", "services.serving.knative.dev/a", "pod/a/exec", "pod/.."] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
