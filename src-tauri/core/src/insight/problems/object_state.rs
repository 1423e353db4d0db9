//! Extracts from each object the few fields that the search for problems needs. They are kept between rounds, so an
//! object is parsed only when it changes.

use std::sync::Arc;

use kubetend_connections::watch::Entry;
use kubetend_kinds::object::{condition, controller, template, text, time};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::insight::{
    health::{self, HealthIssue, Readiness},
    references::{self, Reference},
};

pub struct ObjectState {
    /// When this version of the object arrived. `None` if it was part of the first load.
    pub changed_at: Option<i64>,
    pub kind: String,
    pub issue: Option<HealthIssue>,
    pub owner: Option<Owner>,
    pub readiness: Option<Readiness>,
    /// The objects that must exist for this one to work.
    pub required: Vec<Reference>,
    /// A Service's selector, or the labels of a workload's pods.
    pub pod_labels: Json,
    pub completed_at: Option<i64>,
    pub created_at: Option<i64>,
    pub reports_health: bool,
}

/// An object's controller. For a pod of a Deployment, this is the Deployment instead of the ReplicaSet.
pub struct Owner {
    pub kind: String,
    pub name: String,
}

impl ObjectState {
    /// Returns `None` for a pod that is obviously healthy, and for an entry that cannot be parsed.
    pub fn extract(resource: &str, entry: &Entry, changed_at: Option<i64>) -> Option<Arc<Self>> {
        let json = entry.json()?;
        if resource == "pods" && is_obviously_healthy_pod(&json) {
            return None;
        }
        let object: Json = serde_json::from_str(&json).ok()?;
        let owner = find_owner(&object);
        let readiness = health::readiness(&object);
        let issue = health::issue(resource, &object);
        let is_healthy_owned_pod = resource == "pods" && owner.is_some() && issue.is_none();
        let required = if is_healthy_owned_pod || is_inactive(resource, &object, readiness) {
            Vec::new()
        } else {
            references::named_by(&object).into_iter().filter(|reference| !reference.is_optional).collect()
        };
        let completed_at =
            time(&condition(&object, "Complete")["lastTransitionTime"]).or(time(&object["status"]["completionTime"]));
        Some(Arc::new(Self {
            changed_at,
            kind: text(&object["kind"]).into(),
            issue,
            owner,
            readiness,
            required,
            pod_labels: pod_labels(resource, &object),
            completed_at,
            created_at: time(&object["metadata"]["creationTimestamp"]),
            reports_health: health::reports_health(&object),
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

fn find_owner(object: &Json) -> Option<Owner> {
    let reference = controller(object)?;
    let kind = text(&reference["kind"]);
    let name = text(&reference["name"]);
    // A Deployment names each of its ReplicaSets `<deployment>-<pod-template-hash>`.
    let hash = text(&object["metadata"]["labels"]["pod-template-hash"]);
    if kind == "ReplicaSet"
        && let Some(deployment) = name.strip_suffix(hash).and_then(|rest| rest.strip_suffix('-'))
    {
        return Some(Owner { kind: "Deployment".into(), name: deployment.into() });
    }
    Some(Owner { kind: kind.into(), name: name.into() })
}

/// Returns whether the object is scaled to zero, suspended or finished.
fn is_inactive(resource: &str, object: &Json, readiness: Option<Readiness>) -> bool {
    let is_scaled_to_zero = readiness.is_some_and(|readiness| readiness.desired == 0);
    let is_suspended = object["spec"]["suspend"] == true;
    let has_finished = matches!(text(&object["status"]["phase"]), "Succeeded" | "Failed");
    let is_job_without_pods = resource == "jobs.batch" && object["status"]["active"].is_null();
    is_scaled_to_zero || is_suspended || has_finished || is_job_without_pods
}

fn pod_labels(resource: &str, object: &Json) -> Json {
    match template(object) {
        Some(pod) if resource != "pods" => pod["metadata"]["labels"].clone(),
        None if resource == "services" && object["spec"]["type"] != "ExternalName" => {
            object["spec"]["selector"].clone()
        }
        _ => Json::Null,
    }
}
