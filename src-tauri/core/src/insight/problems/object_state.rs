//! Extracts from each object the few fields that the search for problems needs. They are kept between rounds, so an
//! object is parsed only when it changes.

use std::sync::Arc;

use kubetend_common::clock::now_ms;
use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    builtin::{
        cron_job::CronJob,
        job::Job,
        service::{Backend, Service},
        workload::{Controller, controller_of},
    },
    custom::{CustomObject, RuleSet},
    health::{HealthIssue, Readiness, Verdict},
    meta::StringMap,
    references::Reference,
    resources::PODS,
};
use serde::Deserialize;
use serde_json::Value as Json;

pub struct ObjectState {
    /// When this version of the object arrived. `None` if it was part of the first load.
    pub changed_at: Option<i64>,
    pub kind: String,
    pub issues: Vec<HealthIssue>,
    pub owner: Option<Controller>,
    pub readiness: Option<Readiness>,
    /// The objects that must exist for this one to work.
    pub required: Vec<Reference>,
    /// The labels of a workload's pods.
    pub pod_labels: StringMap,
    /// A Service's selector, if that has an effect.
    pub service_selector: StringMap,
    /// The numbers and the names of a Service's ports.
    pub service_ports: Vec<String>,
    /// Where an Ingress or a route sends traffic.
    pub backends: Vec<Backend>,
    /// When a Job completed, or a CronJob last did.
    pub completed_at: Option<i64>,
    pub created_at: Option<i64>,
    /// Whether this is of a custom kind, and its verdict is unknown.
    pub is_unjudged: bool,
    pub rule_error: Option<String>,
}

impl ObjectState {
    /// Returns `None` for a pod that is obviously healthy, and for an entry that cannot be parsed.
    pub fn extract(rules: &RuleSet, resource: &str, entry: &Entry, changed_at: Option<i64>) -> Option<Arc<Self>> {
        let json = entry.json()?;
        if resource == PODS && is_obviously_healthy_pod(&json) {
            return None;
        }
        Some(Arc::new(Self::of(rules, resource, &serde_json::from_str(&json).ok()?, changed_at)))
    }

    pub fn of(rules: &RuleSet, resource: &str, json: &Json, changed_at: Option<i64>) -> Self {
        let object = rules.parse_object(resource, json);
        let custom = object.as_kind::<CustomObject>();
        // A custom object is listed under its own name, even if a workload owns it.
        let owner = controller_of(&object.metadata).filter(|_| custom.is_none());
        let issues = object.issues();
        let is_healthy_owned_pod = resource == PODS && owner.is_some() && issues.is_empty();
        let job_completed_at = object.as_kind::<Job>().and_then(|job| job.completed_at(&object.reported));
        let service = object.as_kind::<Service>().filter(|service| !service.is_external_name());
        Self {
            changed_at,
            issues,
            owner,
            readiness: object.readiness(),
            required: if is_healthy_owned_pod { Vec::new() } else { object.required_references() },
            pod_labels: object.pod_labels().filter(|_| resource != PODS).cloned().unwrap_or_default(),
            service_selector: service.map(|service| service.spec.selector.clone()).unwrap_or_default(),
            service_ports: service.map(Service::port_numbers_and_names).unwrap_or_default(),
            backends: object.backends(),
            completed_at: job_completed_at.or_else(|| object.as_kind().and_then(CronJob::last_success)),
            created_at: object.metadata.creation_timestamp.ms(),
            is_unjudged: custom.is_some_and(|custom| custom.health(now_ms()).verdict == Verdict::Unknown),
            rule_error: custom.and_then(|custom| custom.rule_error.clone()),
            kind: object.kind,
        }
    }
}

/// Most pods are healthy. This recognizes them without building a JSON tree.
fn is_obviously_healthy_pod(json: &str) -> bool {
    #[derive(Deserialize)]
    struct Pod<'a> {
        #[serde(borrow)]
        status: PodStatus<'a>,
    }
    #[derive(Deserialize)]
    struct PodStatus<'a> {
        #[serde(borrow)]
        conditions: Vec<PodCondition<'a>>,
    }
    #[derive(Deserialize)]
    struct PodCondition<'a> {
        r#type: &'a str,
        status: &'a str,
    }
    let contains = |text: &str| memchr::memmem::find(json.as_bytes(), text.as_bytes()).is_some();
    let is_ready = |pod: Pod<'_>| pod.status.conditions.iter().any(|it| it.r#type == "Ready" && it.status == "True");
    contains("\"controller\":true")
        && !contains("\"lastState\":{\"")
        && !contains("\"deletionTimestamp\"")
        && serde_json::from_str(json).is_ok_and(is_ready)
}
