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
pub enum IngressAccess<'a> {
    NotIsolated,
    FromAll(&'a str),
    FromSome(&'a str),
    OnOtherPorts(&'a str),
    Denied(&'a str),
}

pub fn ingress_access<'a>(policies: &[&'a NetworkPolicy], pod: &Pod, port: &ServicePort) -> IngressAccess<'a> {
    if pod.spec.host_network {
        return IngressAccess::NotIsolated;
    }
    let isolates_pod = |policy: &&&NetworkPolicy| {
        policy.spec.policy_types.iter().any(|it| it == "Ingress")
            && policy.spec.pod_selector.matches(&pod.metadata.labels)
    };
    let accesses = policies.iter().filter(isolates_pod).map(|policy| policy.ingress_access(pod, port));
    accesses.min().unwrap_or(IngressAccess::NotIsolated)
}

impl NetworkPolicy {
    fn ingress_access(&self, pod: &Pod, port: &ServicePort) -> IngressAccess<'_> {
        let name = &self.metadata.name;
        let of_rule = |rule: &IngressRule| {
            if !rule.ports.is_empty() && !rule.ports.iter().any(|allowed| allowed.covers(pod, port)) {
                IngressAccess::OnOtherPorts(name)
            } else if rule.from.is_empty() {
                IngressAccess::FromAll(name)
            } else {
                IngressAccess::FromSome(name)
            }
        };
        self.spec.ingress.iter().map(of_rule).min().unwrap_or(IngressAccess::Denied(name))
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
