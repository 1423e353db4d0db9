//! The objects that have usage charts: which pods are theirs, and which requests and limits they have.

use serde::Serialize;

use super::ChartKind;
use crate::{
    Object,
    builtin::{job::Job, node::Node, pod::Container},
    compute::{Amounts, ComputeResource},
    resources::*,
};

/// The characters of the suffix that the API server adds to a `generateName`.
const SUFFIX: &str = "[bcdfghjklmnpqrstvwxz2456789]{5}";
/// The characters of a pod-template-hash.
const HASH_CHARACTER: &str = "[bcdf4-9]";
/// The API server cuts a `generateName` to this length.
const MAX_PREFIX_LENGTH: usize = 58;

/// What a set of charts is about.
pub enum UsageSubject {
    Pod {
        namespace: String,
        name: String,
    },
    /// `pod_pattern` matches the names of its pods, including those that are gone.
    Workload {
        namespace: String,
        pod_pattern: String,
    },
    Node(String),
    Namespace(String),
    Claim {
        namespace: String,
        name: String,
    },
}

/// A horizontal line in a chart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Threshold {
    /// `request`, `limit` or `allocatable`.
    pub name: &'static str,
    /// What the object says now, in the chart's unit.
    pub value: f64,
}

impl UsageSubject {
    /// Returns `None` for a kind that has no charts.
    pub fn new(resource: &str, namespace: &str, name: &str, object: Option<&Object>) -> Option<Self> {
        let is_indexed = object.and_then(Object::as_kind).is_some_and(Job::is_indexed);
        let namespace = namespace.to_owned();
        Some(match resource {
            PODS => Self::Pod { namespace, name: name.into() },
            CLAIMS => Self::Claim { namespace, name: name.into() },
            NODES => Self::Node(name.into()),
            NAMESPACES => Self::Namespace(name.into()),
            _ => Self::Workload { namespace, pod_pattern: pod_pattern(resource, name, is_indexed)? },
        })
    }
}

/// Prometheus knows a pod only by its name, so this follows the way in which each controller names its pods.
fn pod_pattern(resource: &str, name: &str, is_indexed_job: bool) -> Option<String> {
    let middle = match resource {
        STATEFUL_SETS => return Some(format!("{}-[0-9]+", regex::escape(name))),
        DEPLOYMENTS | ROLLOUTS => format!("{HASH_CHARACTER}{{5,10}}-"),
        // A Job that was run by hand has another name, and is left out.
        CRON_JOBS => "[0-9]{8,}-([0-9]+-)?".into(),
        JOBS if is_indexed_job => "[0-9]{1,5}-".into(),
        JOBS | DAEMON_SETS | REPLICA_SETS | REPLICATION_CONTROLLERS => String::new(),
        _ => return None,
    };
    let prefix: String = name.chars().chain(['-']).take(MAX_PREFIX_LENGTH).collect();
    let room = MAX_PREFIX_LENGTH.saturating_sub(prefix.len());
    // A middle part has 11 characters at most, unless it has an index.
    let cut_middle = if !middle.is_empty() && room < 11 { format!("|[bcdf0-9]{{{room}}}") } else { String::new() };
    Some(format!("{}({middle}{cut_middle}){SUFFIX}", regex::escape(&prefix)))
}

/// Returns the containers that run for a pod's whole life: the regular ones and the sidecars.
pub fn charted_containers(object: &Object) -> Vec<&Container> {
    let Some(spec) = object.pod_spec() else { return Vec::new() };
    spec.containers.iter().chain(spec.init_containers.iter().filter(|it| it.restart_policy == "Always")).collect()
}

/// Returns the lines for one pod of `object`, or for one container of it.
pub fn thresholds(object: &Object, container: Option<&str>, chart: ChartKind) -> Vec<Threshold> {
    let resource = match chart {
        ChartKind::Cpu => ComputeResource::Cpu,
        ChartKind::Memory => ComputeResource::Memory,
        _ => return Vec::new(),
    };
    let line = |name, value: Option<f64>| Some(Threshold { name, value: value.filter(|it| *it > 0.0)? });
    if let Some(node) = object.as_kind::<Node>() {
        return Vec::from_iter(line("allocatable", node.allocatable().get(resource)));
    }
    let mut containers = charted_containers(object);
    containers.retain(|it| container.is_none_or(|name| it.name == name));
    let requests = containers.iter().filter_map(|it| Amounts::parse(&it.resources.requests).get(resource));
    // If one container has no limit, their sum has none.
    let limit = containers.iter().map(|it| Amounts::parse(&it.resources.limits).get(resource)).sum();
    [line("request", Some(requests.sum())), line("limit", limit)].into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;
    use crate::fixtures::yaml;

    #[test]
    fn a_workload_has_the_pods_of_all_its_revisions_and_none_of_a_similar_name() {
        let long = "a".repeat(50);
        for (resource, name, pod, expected) in [
            (DEPLOYMENTS, "web", "web-7d9c6b5f48-x429z", true),
            (DEPLOYMENTS, "web", "web-canary-7d9c6b5f48-x429z", false),
            (DEPLOYMENTS, "web", "web-db-x429z", false),
            (DEPLOYMENTS, "web", "web-29876545-x429z", false),
            (DEPLOYMENTS, "a.b", "axb-7d9c6b5f48-x429z", false),
            (DEPLOYMENTS, &long, &format!("{long}-7d9c6b5x429z"), true),
            (STATEFUL_SETS, "db", "db-12", true),
            (STATEFUL_SETS, "db", "db-1-0", false),
            (DAEMON_SETS, "web", "web-x429z", true),
            (DAEMON_SETS, "web", "web-7d9c6b5f48-x429z", false),
            (CRON_JOBS, "web", "web-29876545-x429z", true),
            (JOBS, "web", "web-3-x429z", false),
            (JOBS, "web", "web-29876545-x429z", false),
        ] {
            let pattern = Regex::new(&format!("^(?:{})$", pod_pattern(resource, name, false).unwrap())).unwrap();
            assert_eq!(pattern.is_match(pod), expected, "{resource} {name} {pod}");
        }
    }

    #[test]
    fn a_pod_has_a_limit_only_if_each_container_has_one() {
        let pod = yaml(
            "spec: {containers: [{name: a, resources: {requests: {cpu: 1}, limits: {cpu: 2}}}],
              initContainers: [{name: b, restartPolicy: Always, resources: {requests: {cpu: 500m}}},
                {name: c, resources: {requests: {cpu: 8}}}]}",
        );
        let lines = |container| {
            let lines = thresholds(&Object::parse(PODS, &pod), container, ChartKind::Cpu);
            lines.into_iter().map(|line| (line.name, line.value)).collect::<Vec<_>>()
        };
        assert_eq!(lines(None), [("request", 1.5)]);
        assert_eq!(lines(Some("a")), [("request", 1.0), ("limit", 2.0)]);
    }
}
