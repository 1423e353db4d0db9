//! Explains why no node takes a pod, for each group of nodes.
//!
//! Taints, selectors, volumes and allocatable resources are checked here, in the scheduler's order. What depends on the
//! other pods, such as free memory or anti-affinity, is taken from the scheduler's message.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use indexmap::IndexMap;
use kubetend_common::text::count;

use super::{Pod, Taint};
use crate::{
    Object,
    builtin::{claim::Claim, node::Node, volume::PersistentVolume},
    compute::{ComputeResource, quantity},
    health::{Diagnosis, HealthIssue},
    reader::{ObjectKey, Query},
    resources::{CLAIMS, NODES, VOLUMES},
};

const NOT_EXCLUDED: &str = "nothing excludes it now; the scheduler will try again";
const MAX_GROUPS: usize = 8;
const MAX_NODE_NAMES: usize = 3;
/// Words of the scheduler's reasons that this module checks by itself.
const CHECKED_REASONS: [&str; 3] = ["were unschedulable", "untolerated taint", "Pod's node affinity/selector"];
const VOLUME_REASONS: [&str; 2] = ["volume node affinity", "PersistentVolume's node affinity"];

/// The checks that can exclude a node, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Check {
    Taints,
    Labels,
    Allocatable,
    Volumes,
    OtherPods,
}

/// `issue` has the scheduler's message as its detail.
pub fn explain(pod: &Pod, issue: &HealthIssue, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
    let mut volumes = Vec::new();
    let mut are_volumes_known = true;
    for reference in diagnosis.object.references().iter().filter(|reference| reference.resource == CLAIMS) {
        let key = ObjectKey { resource: CLAIMS, namespace: &pod.metadata.namespace, name: &reference.name };
        let claim = diagnosis.reader.get(key);
        if let Some(cause) = claim.as_ref().and_then(|claim| claim.diagnose(diagnosis.reader, diagnosis.now)) {
            return Some(
                issue.explained(format!("waits for the claim {}, which {}", key.name, cause.cause), &cause.detail),
            );
        }
        let name = claim.as_ref().and_then(|claim| claim.as_kind()).and_then(Claim::volume_name);
        let volume = name.and_then(|name| diagnosis.reader.get(ObjectKey { resource: VOLUMES, namespace: "", name }));
        are_volumes_known &= volume.is_some();
        volumes.extend(volume);
    }

    let reasons = scheduler_reasons(&issue.detail);
    let nodes = diagnosis.reader.list(Query::in_namespace(NODES, ""));
    if reasons.is_empty() || !nodes.is_complete || nodes.objects.is_empty() {
        return None;
    }
    let requests = requests_of(pod);
    let for_other_nodes = unchecked_reasons(&reasons, &requests, are_volumes_known);
    let mut groups: IndexMap<_, Vec<&str>> = IndexMap::new();
    for node in nodes.of_kind::<Node>() {
        let found = exclusion(pod, &requests, &volumes, node);
        let (check, reason) = found.unwrap_or_else(|| (Check::OtherPods, for_other_nodes.clone()));
        groups.entry((check, node.pool(), reason)).or_default().push(&node.metadata.name);
    }
    // The nodes that pass the most checks are those that the pod is meant for.
    groups.sort_by_key(|(check, ..), _| Reverse(*check));
    let mut lines: Vec<_> =
        groups.iter().map(|((_, pool, reason), names)| format!("{}: {reason}", describe_group(*pool, names))).collect();
    if lines.len() > MAX_GROUPS {
        let omitted = lines.split_off(MAX_GROUPS).len();
        lines.push(format!("and {}", count(omitted, "more group")));
    }
    let explained = issue.explained(&issue.cause, &lines.join("\n"));
    // A node may have changed since the scheduler's last try.
    let is_outdated = groups.keys().any(|(_, _, reason)| reason == NOT_EXCLUDED);
    Some(if is_outdated { explained.often_transient() } else { explained })
}

/// Reads the reasons out of a message such as `0/3 nodes are available: 1 Too many pods, 2 Insufficient cpu.`
fn scheduler_reasons(message: &str) -> Vec<&str> {
    let Some((_, list)) = message.split_once(" nodes are available: ") else { return Vec::new() };
    let list = list.split(". ").next().unwrap_or_default().trim_end_matches('.');
    let counted = list.split(", ").filter_map(|term| term.split_once(' '));
    counted
        .filter(|(nodes, _)| nodes.parse::<u64>().is_ok())
        .map(|(_, reason)| reason.trim_start_matches("node(s) "))
        .collect()
}

/// Says what keeps the pod from the nodes that pass the checks of this module.
fn unchecked_reasons(reasons: &[&str], requests: &Requests, are_volumes_known: bool) -> String {
    let checked = CHECKED_REASONS.iter().chain(VOLUME_REASONS.iter().filter(|_| are_volumes_known));
    let unchecked = reasons.iter().filter(|reason| !checked.clone().any(|words| reason.contains(words)));
    let describe = |reason: &&str| {
        let request = reason.strip_prefix("Insufficient ").and_then(|resource| requests.get(resource));
        match request {
            Some(request) => format!("{reason}: the pod requests {}, which is more than is free", request.text),
            None => (*reason).to_owned(),
        }
    };
    let described: Vec<_> = unchecked.map(describe).collect();
    if described.is_empty() { NOT_EXCLUDED.into() } else { described.join(", or ") }
}

struct Request {
    amount: f64,
    text: String,
}

/// By the resource's name, such as `cpu` or `nvidia.com/gpu`.
type Requests = BTreeMap<String, Request>;

fn requests_of(pod: &Pod) -> Requests {
    let mut amounts = BTreeMap::<String, f64>::new();
    for (resource, text) in pod.spec.containers.iter().flat_map(|container| &container.resources.requests) {
        *amounts.entry(resource.clone()).or_default() += quantity(text).unwrap_or_default();
    }
    let as_request = |(resource, amount): (String, f64)| (resource, Request { amount, text: amount.to_string() });
    let mut requests: Requests = amounts.into_iter().map(as_request).collect();
    // These two also count init containers, overhead and the pod's own requests.
    for resource in ComputeResource::ALL {
        if let Some(amount) = pod.spec.requests().get(resource) {
            requests.insert(resource.title().to_lowercase(), Request { amount, text: resource.format(amount) });
        }
    }
    requests
}

/// Returns why a node would not take the pod even if it were empty.
fn exclusion(pod: &Pod, requests: &Requests, volumes: &[Arc<Object>], node: &Node) -> Option<(Check, String)> {
    let is_tolerated = |taint: &Taint| pod.spec.tolerations.iter().any(|toleration| toleration.tolerates(taint));
    if node.spec.unschedulable && !is_tolerated(&Taint::unschedulable()) {
        return Some((Check::Taints, "cordoned".into()));
    }
    if let Some(taint) = node.spec.taints.iter().find(|it| it.effect != "PreferNoSchedule" && !is_tolerated(it)) {
        return Some((Check::Taints, format!("the pod does not tolerate the taint {taint}")));
    }
    let labels = &node.metadata.labels;
    if let Some((key, value)) = pod.spec.node_selector.iter().find(|(key, value)| labels.get(*key) != Some(value)) {
        return Some((Check::Labels, format!("the pod's nodeSelector needs the label {key}={value}")));
    }
    if let Some(unmet) = pod.spec.affinity.required_nodes().and_then(|selector| selector.unmet_by(&node.metadata)) {
        return Some((Check::Labels, format!("the pod's node affinity needs {unmet}")));
    }
    for (resource, request) in requests {
        let allocatable = node.status.allocatable.get(resource).map_or("0", String::as_str);
        if request.amount > quantity(allocatable).unwrap_or(f64::MAX) {
            let amounts = format!("the pod requests {}, and {allocatable} is allocatable", request.text);
            return Some((Check::Allocatable, format!("Insufficient {resource}: {amounts}")));
        }
    }
    volumes.iter().find_map(|volume| {
        let unmet = volume.as_kind::<PersistentVolume>()?.required_nodes().unmet_by(&node.metadata)?;
        Some((Check::Volumes, format!("the volume {} needs {unmet}", volume.metadata.name)))
    })
}

fn describe_group(pool: Option<&str>, names: &[&str]) -> String {
    let shown = names[..names.len().min(MAX_NODE_NAMES)].join(", ");
    match pool {
        Some(pool) => format!("{} of {pool}", count(names.len(), "node")),
        None if names.len() > MAX_NODE_NAMES => format!("{shown} and {} more", names.len() - MAX_NODE_NAMES),
        None => shown,
    }
}
