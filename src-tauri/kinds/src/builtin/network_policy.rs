//! NetworkPolicies.

use serde::Deserialize;

use super::{pod::Pod, service::ServicePort};
use crate::{
    Selector,
    health::Tone,
    meta::ObjectMeta,
    rules::Rules,
    summary::{
        SummaryBuilder,
        text::{format_if_set, join_lines, join_with_commas},
    },
};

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
    ingress: Vec<PolicyRule>,
    egress: Vec<PolicyRule>,
}

/// An ingress rule has `from`, and an egress rule has `to`. An empty list allows all.
#[derive(Default, Deserialize)]
struct PolicyRule {
    from: Vec<Peer>,
    to: Vec<Peer>,
    ports: Vec<PolicyPort>,
}

/// It has either selectors or a block of addresses.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Peer {
    pod_selector: Selector,
    namespace_selector: Option<Selector>,
    ip_block: Option<IpBlock>,
}

#[derive(Default, Deserialize)]
struct IpBlock {
    cidr: String,
    except: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PolicyPort {
    protocol: String,
    /// A number or a name. Unset means all ports.
    port: String,
    end_port: Option<u64>,
}

impl Rules for NetworkPolicy {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let spec = &self.spec;
        summary.add_text("Pod selector", &spec.pod_selector.to_query().unwrap_or("All pods in this namespace".into()));
        summary.add_text("Policy types", &spec.policy_types);
        let mut effects = Vec::new();
        for (direction, peers_label, rules) in [("Ingress", "From", &spec.ingress), ("Egress", "To", &spec.egress)] {
            if !spec.policy_types.iter().any(|it| it == direction) {
                effects.push(format!("{direction} is not affected."));
                continue;
            }
            effects.push(describe_effect(direction, rules));
            for (rule, number) in rules.iter().zip(1..) {
                summary.start_card(&format!("{direction} rule {number}"));
                let peers = join_lines(rule.from.iter().chain(&rule.to).map(Peer::describe));
                summary.add_text(peers_label, &if peers.is_empty() { "Anywhere" } else { &peers });
                let ports = join_with_commas(rule.ports.iter().map(PolicyPort::describe));
                summary.add_text("Ports", &if ports.is_empty() { "All" } else { &ports });
            }
        }
        summary.set_description(Tone::Plain, effects.join(" "));
        summary.add_pod_list();
    }

    fn pod_selector(&self) -> Option<Selector> {
        Some(self.spec.pod_selector.clone())
    }
}

/// Policies add up, so what this one does not allow, another may.
fn describe_effect(direction: &str, rules: &[PolicyRule]) -> String {
    let allows_all = |rule: &PolicyRule| rule.from.is_empty() && rule.to.is_empty() && rule.ports.is_empty();
    if rules.iter().any(allows_all) {
        format!("{direction} is allowed without restriction.")
    } else if rules.is_empty() {
        format!("{direction} is denied, unless another policy allows it.")
    } else {
        format!("{direction} is limited to these rules and those of other policies.")
    }
}

impl Peer {
    fn describe(&self) -> String {
        if let Some(block) = &self.ip_block {
            return format!("{}{}", block.cidr, format_if_set(" except {}", &block.except));
        }
        let pods = self.pod_selector.to_query().map_or("All pods".into(), |query| format!("Pods with {query}"));
        let namespaces = match self.namespace_selector.as_ref().map(Selector::to_query) {
            None => "this namespace".into(),
            Some(None) => "all namespaces".into(),
            Some(Some(query)) => format!("namespaces with {query}"),
        };
        format!("{pods} in {namespaces}")
    }
}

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
        let of_rule = |rule: &PolicyRule| {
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
    fn describe(&self) -> String {
        let port = if self.port.is_empty() { "all" } else { &self.port };
        format!("{port}{}/{}", format_if_set("-{}", &self.end_port), self.protocol)
    }

    /// A Service's port whose target is not known counts as covered.
    fn covers(&self, pod: &Pod, port: &ServicePort) -> bool {
        let number_of = |port: &str| port.parse().ok().or_else(|| pod.spec.port_number(port));
        let Some(target) = number_of(&port.target_port) else { return true };
        let is_in_range =
            number_of(&self.port).is_some_and(|first| (first..=self.end_port.unwrap_or(first)).contains(&target));
        self.protocol == port.protocol && (self.port.is_empty() || is_in_range)
    }
}
