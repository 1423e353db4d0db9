//! `service/web`, as kubectl takes it, and the pods that it stands for.

use std::{collections::BTreeMap, fmt};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::Selector;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    cluster::{Session, escape},
    model::{Error, Port, Result, check_segment},
};

/// Its name, its short name and its group. Each has the version v1.
type Kind = (&'static str, &'static str, &'static str);

const KINDS: [Kind; 8] = [
    ("pod", "po", ""),
    ("service", "svc", ""),
    ("replicationcontroller", "rc", ""),
    ("deployment", "deploy", "apps"),
    ("statefulset", "sts", "apps"),
    ("daemonset", "ds", "apps"),
    ("replicaset", "rs", "apps"),
    ("job", "job", "batch"),
];

#[derive(Clone)]
pub struct Target {
    kind: Kind,
    pub name: String,
}

/// What a target that is not a pod says of its pods.
#[derive(PartialEq)]
pub struct Resolved {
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
    /// A bare name is a pod's.
    pub fn parse(text: &str) -> Result<Self> {
        let (resource, name) = text.trim().split_once('/').unwrap_or(("pod", text.trim()));
        check_segment("name", name)?;
        let resource = resource.to_lowercase();
        let (word, group) = resource.split_once('.').unwrap_or((&resource, ""));
        let is_meant = |(name, short, own): &Kind| {
            (word == *short || word.strip_suffix('s').unwrap_or(word) == *name)
                && ["", own].contains(&group.trim_start_matches("v1."))
        };
        let unknown = || {
            let known = KINDS.map(|(name, ..)| name).join(", ");
            Error::invalid(format!(
                "\"{}\" is not a kind that has pods: {known}",
                resource.chars().take(80).collect::<String>()
            ))
        };
        Ok(Self { kind: KINDS.into_iter().find(is_meant).ok_or_else(unknown)?, name: name.to_owned() })
    }

    pub fn is_pod(&self) -> bool {
        self.kind.0 == "pod"
    }

    pub fn is_service(&self) -> bool {
        self.kind.0 == "service"
    }

    pub async fn resolve(&self, session: &Session, namespace: &str) -> Result<Resolved> {
        let (kind, _, group) = self.kind;
        let base = if group.is_empty() { "api".into() } else { format!("apis/{group}") };
        let object: Json = session
            .object(&format!("/{base}/v1/namespaces/{}/{kind}s/{}", escape(namespace), escape(&self.name)))
            .await?;
        let written = &object["spec"]["selector"];
        let selector = if group.is_empty() {
            BTreeMap::<String, String>::deserialize(written).ok().map(Selector::from_iter)
        } else {
            LabelSelector::deserialize(written).ok().and_then(|selector| selector.try_into().ok())
        };
        let selector = selector.filter(|selector| !selector.selects_all());
        let selector = selector.ok_or_else(|| Error::invalid(format!("{self} has no selector, and so no pods")))?;
        Ok(Resolved {
            selector: selector.to_string(),
            ports: Vec::deserialize(&object["spec"]["ports"]).unwrap_or_default(),
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind.0, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_written_as_for_kubectl() {
        let parse = |text| Target::parse(text).map(|target| target.to_string()).ok();
        for (text, meant) in [
            (" web ", "pod/web"),
            ("svc/web", "service/web"),
            ("ds/a", "daemonset/a"),
            ("Deployment/a", "deployment/a"),
            ("deployments.v1.apps/a", "deployment/a"),
            ("jobs.batch/a", "job/a"),
        ] {
            assert_eq!(parse(text).as_deref(), Some(meant));
        }
        for text in ["", "pod/", "secret/a", "services.serving.knative.dev/a", "pod/a/exec", "pod/.."] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
