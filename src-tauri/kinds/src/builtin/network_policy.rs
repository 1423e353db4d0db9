//! NetworkPolicies.

use serde::{Deserialize, de::IgnoredAny};

use super::{pod::Pod, service::ServicePort};
use crate::{Selector, meta::ObjectMeta, rules::Rules};

#[derive(Default, Deserialize)]
pub struct NetworkPolicy {
    metadata: ObjectMeta,
    spec: NetworkPolicySpec,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct NetworkPolicySpec {
    pod_selector: Selector,
    policy_types: Vec<String>,
    ingress: Vec<IngressRule>,
}

/// An empty list allows all.
#[derive(Default, Deserialize)]
struct IngressRule {
    from: Vec<IgnoredAny>,
    ports: Vec<PolicyPort>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PolicyPort {
    protocol: String,
    /// A number or a name. Unset means all ports.
    port: String,
    end_port: Option<u64>,
}

impl Rules for NetworkPolicy {}

/// What the policies let through to a port of a pod, from the most to the least. A variant names the deciding policy.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Admission<'a> {
    NotIsolated,
    FromAll(&'a str),
    FromSome(&'a str),
    OnOtherPorts(&'a str),
    Denied(&'a str),
}

pub fn admission<'a>(policies: &[&'a NetworkPolicy], pod: &Pod, port: &ServicePort) -> Admission<'a> {
    let isolates_pod = |policy: &&&NetworkPolicy| {
        policy.spec.policy_types.iter().any(|it| it == "Ingress")
            && policy.spec.pod_selector.matches(&pod.metadata.labels)
    };
    let admissions = policies.iter().filter(isolates_pod).map(|policy| policy.admission(pod, port));
    admissions.min().unwrap_or(Admission::NotIsolated)
}

impl NetworkPolicy {
    fn admission(&self, pod: &Pod, port: &ServicePort) -> Admission<'_> {
        let name = &self.metadata.name;
        let of_rule = |rule: &IngressRule| {
            if !rule.ports.is_empty() && !rule.ports.iter().any(|allowed| allowed.covers(pod, port)) {
                Admission::OnOtherPorts(name)
            } else if rule.from.is_empty() {
                Admission::FromAll(name)
            } else {
                Admission::FromSome(name)
            }
        };
        self.spec.ingress.iter().map(of_rule).min().unwrap_or(Admission::Denied(name))
    }
}

impl PolicyPort {
    /// A Service's port whose target is not known counts as covered.
    fn covers(&self, pod: &Pod, port: &ServicePort) -> bool {
        let number_of = |port: &str| port.parse().ok().or_else(|| pod.spec.port_number(port));
        let Some(target) = number_of(&port.target_port) else { return true };
        let is_in_range =
            number_of(&self.port).is_some_and(|first| (first..=self.end_port.unwrap_or(first)).contains(&target));
        self.protocol == port.protocol && (self.port.is_empty() || is_in_range)
    }
}
