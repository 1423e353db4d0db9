//! Extracts from each object the few fields that the search for problems needs. They are kept between rounds, so an
//! object is parsed only when it changes.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use kubetend_common::clock::now_ms;
use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    Selector,
    builtin::{
        cron_job::CronJob,
        job::Job,
        node,
        pod::Pod,
        service::{Backend, Service},
        workload::{Controller, controller_of},
    },
    custom::{CustomObject, RuleSet},
    health::{HealthIssue, Readiness, Verdict},
    meta::StringMap,
    references::Reference,
    resources::{NODES, PODS},
};
use serde::Deserialize;
use serde_json::Value as Json;

#[derive(Clone, Default)]
pub struct Extracted {
    /// `None` for a healthy pod that needs no other object checked, and for an entry that cannot be parsed.
    pub state: Option<Arc<ObjectState>>,
    /// Set only for a pod.
    pub labels: LabelHashes,
}

pub struct ObjectState {
    pub kind: String,
    pub uid: String,
    pub issues: Vec<HealthIssue>,
    pub always_needs_diagnosis: bool,
    pub is_settled: bool,
    pub is_serving: bool,
    pub owner: Option<Controller>,
    pub readiness: Option<Readiness>,
    /// The objects that must exist for this one to work.
    pub required: Vec<Reference>,
    /// The labels of a workload's pods, or a pod's own.
    pub pod_labels: StringMap,
    /// The node of a pod that has not finished.
    pub node_name: String,
    pub is_pending_pod: bool,
    pub is_down_node: bool,
    /// A Service's selector, if that has an effect.
    pub service_selector: StringMap,
    /// The numbers and the names of a Service's ports.
    pub service_ports: Vec<String>,
    /// Where an Ingress or a route sends traffic.
    pub backends: Vec<Backend>,
    /// When a Job completed, or a CronJob last did.
    pub completed_at: Option<i64>,
    pub created_at: Option<i64>,
    /// The pods that the rule of a custom kind names.
    pub custom_pods: Option<Selector>,
    /// Whether this is of a custom kind, and its verdict is unknown.
    pub is_unjudged: bool,
    pub rule_error: Option<String>,
}

impl Extracted {
    pub fn of(rules: &RuleSet, resource: &str, entry: &Entry) -> Self {
        let Some(text) = entry.json() else { return Self::default() };
        if resource == PODS
            && let Some(labels) = labels_if_obviously_healthy(&text)
        {
            return Self { state: None, labels };
        }
        let Ok(json) = serde_json::from_str(&text) else { return Self::default() };
        let state = ObjectState::of(rules, resource, &json);
        let labels = if resource == PODS { LabelHashes::of(&state.pod_labels) } else { LabelHashes::default() };
        let is_healthy_pod = resource == PODS && state.issues.is_empty() && state.required.is_empty();
        Self { state: (!is_healthy_pod).then(|| Arc::new(state)), labels }
    }
}

impl ObjectState {
    pub fn of(rules: &RuleSet, resource: &str, json: &Json) -> Self {
        let object = rules.parse_object(resource, json);
        let custom = object.as_kind::<CustomObject>();
        // A custom object is listed under its own name, even if a workload owns it.
        let owner = controller_of(&object.metadata).filter(|_| custom.is_none());
        let mut issues = object.issues();
        issues.retain(|issue| now_ms() < issue.active_until);
        let pod = object.as_kind::<Pod>().filter(|pod| !pod.has_finished());
        let is_healthy_owned_pod = resource == PODS && owner.is_some() && issues.is_empty();
        let job_completed_at = object.as_kind::<Job>().and_then(|job| job.completed_at(&object.reported));
        let service = object.as_kind::<Service>().filter(|service| !service.is_external_name());
        Self {
            issues,
            always_needs_diagnosis: object.always_needs_diagnosis(),
            is_settled: object.is_settled(now_ms()),
            is_serving: object.is_serving(now_ms()),
            owner,
            readiness: object.readiness(),
            required: if is_healthy_owned_pod { Vec::new() } else { object.required_references() },
            pod_labels: object.pod_labels().cloned().unwrap_or_default(),
            node_name: pod.map(|pod| pod.spec.node_name.clone()).unwrap_or_default(),
            is_pending_pod: pod.is_some_and(Pod::is_pending),
            is_down_node: resource == NODES && node::is_down(&object.reported),
            service_selector: service.map(|service| service.spec.selector.clone()).unwrap_or_default(),
            service_ports: service.map(Service::port_numbers_and_names).unwrap_or_default(),
            backends: object.backends(),
            completed_at: job_completed_at.or_else(|| object.as_kind().and_then(CronJob::last_success)),
            created_at: object.metadata.creation_timestamp.ms(),
            custom_pods: custom.and_then(CustomObject::active_pod_selector).cloned(),
            is_unjudged: custom.is_some_and(|custom| custom.health(now_ms()).verdict == Verdict::Unknown),
            rule_error: custom.and_then(|custom| custom.rule_error.clone()),
            kind: object.kind,
            uid: object.metadata.uid,
        }
    }

    pub fn active_issue(&self, now: i64) -> Option<&HealthIssue> {
        self.issues.iter().find(|issue| issue.is_active_at(now))
    }

    /// Returns whether it has an issue that is active, or still in its grace period.
    pub fn has_open_issue(&self, now: i64) -> bool {
        self.issues.iter().any(|issue| now < issue.active_until)
    }
}

/// A hash of each label with its value. This takes far less memory than the labels.
#[derive(Clone, Default)]
pub struct LabelHashes(Arc<[u64]>);

impl LabelHashes {
    pub fn of<S: AsRef<str>>(labels: &BTreeMap<S, S>) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        Self(labels.iter().map(|(key, value)| hasher.hash_one((key.as_ref(), value.as_ref()))).collect())
    }

    pub fn has_all(&self, wanted: &Self) -> bool {
        wanted.0.iter().all(|hash| self.0.contains(hash))
    }
}

/// Most pods are healthy. This recognizes them without building a JSON tree.
fn labels_if_obviously_healthy(json: &str) -> Option<LabelHashes> {
    #[derive(Deserialize)]
    struct Pod<'a> {
        #[serde(borrow)]
        metadata: PodMeta<'a>,
        #[serde(borrow)]
        status: PodStatus<'a>,
    }
    #[derive(Deserialize)]
    struct PodMeta<'a> {
        #[serde(borrow, default)]
        labels: BTreeMap<&'a str, &'a str>,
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
    if !contains("\"controller\":true") || contains("\"lastState\":{\"") || contains("\"deletionTimestamp\"") {
        return None;
    }
    let pod: Pod<'_> = serde_json::from_str(json).ok()?;
    let is_ready = pod.status.conditions.iter().any(|it| it.r#type == "Ready" && it.status == "True");
    is_ready.then(|| LabelHashes::of(&pod.metadata.labels))
}
