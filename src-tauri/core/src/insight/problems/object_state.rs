//! Extracts from each object the few fields that the search for problems needs. They are kept between rounds, so an
//! object is parsed only when it changes.

use std::sync::Arc;

use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    Object,
    builtin::{
        job::Job,
        service::Service,
        workload::{Controller, controller_of},
    },
    health::{HealthIssue, Readiness},
    meta::StringMap,
    references::Reference,
    resources::PODS,
};
use serde::Deserialize;

pub struct ObjectState {
    /// When this version of the object arrived. `None` if it was part of the first load.
    pub changed_at: Option<i64>,
    pub kind: String,
    pub issue: Option<HealthIssue>,
    pub owner: Option<Controller>,
    pub readiness: Option<Readiness>,
    /// The objects that must exist for this one to work.
    pub required: Vec<Reference>,
    /// The labels of a workload's pods.
    pub pod_labels: StringMap,
    /// A Service's selector, if that has an effect.
    pub service_selector: StringMap,
    pub completed_at: Option<i64>,
    pub created_at: Option<i64>,
    pub reports_health: bool,
}

impl ObjectState {
    /// Returns `None` for a pod that is obviously healthy, and for an entry that cannot be parsed.
    pub fn extract(resource: &str, entry: &Entry, changed_at: Option<i64>) -> Option<Arc<Self>> {
        let json = entry.json()?;
        if resource == PODS && is_obviously_healthy_pod(&json) {
            return None;
        }
        let object = Object::parse(resource, &serde_json::from_str(&json).ok()?);
        let owner = controller_of(&object.metadata);
        let issue = object.issue();
        let is_healthy_owned_pod = resource == PODS && owner.is_some() && issue.is_none();
        let service = object.as_kind::<Service>().filter(|service| !service.is_external_name());
        Some(Arc::new(Self {
            changed_at,
            issue,
            owner,
            readiness: object.readiness(),
            required: if is_healthy_owned_pod { Vec::new() } else { object.required_references() },
            pod_labels: object.pod_labels().filter(|_| resource != PODS).cloned().unwrap_or_default(),
            service_selector: service.map(|service| service.spec.selector.clone()).unwrap_or_default(),
            completed_at: object.as_kind::<Job>().and_then(|job| job.completed_at(&object.reported)),
            created_at: object.metadata.creation_timestamp.ms(),
            reports_health: object.reported.reports_health(),
            kind: object.kind,
        }))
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
