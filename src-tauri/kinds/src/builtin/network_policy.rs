//! NetworkPolicies.

use serde::{Deserialize, de::IgnoredAny};

use crate::{
    Selector,
    meta::{ObjectMeta, StringMap},
    rules::Rules,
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
    ingress: Vec<IgnoredAny>,
}

impl Rules for NetworkPolicy {}

/// Returns the name of a policy that isolates the pod, unless any of the policies lets some traffic in.
pub fn policy_denying_all_ingress<'a>(policies: &[&'a NetworkPolicy], pod_labels: &StringMap) -> Option<&'a str> {
    let isolates_pod = |policy: &&NetworkPolicy| {
        policy.spec.policy_types.iter().any(|it| it == "Ingress") && policy.spec.pod_selector.matches(pod_labels)
    };
    let isolating: Vec<_> = policies.iter().copied().filter(isolates_pod).collect();
    if isolating.iter().any(|policy| !policy.spec.ingress.is_empty()) {
        return None;
    }
    isolating.first().map(|policy| policy.metadata.name.as_str())
}
