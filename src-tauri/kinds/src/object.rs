//! An object of any kind, together with the rules of its kind.

use std::any::Any;

use serde_json::Value as Json;

use crate::{
    builtin::{self, pod::PodSpec, service::Backend},
    custom::{CustomObject, KindRule},
    health::{self, Diagnosis, HealthIssue, Readiness, ReportedStatus, Verdict},
    meta::{ObjectMeta, StringMap},
    parse,
    reader::ObjectReader,
    references::{Reference, References},
    resources::PODS,
    rules::Rules,
    untyped::{text, without_server_metadata},
};

pub struct Object {
    pub resource: String,
    pub kind: String,
    pub metadata: ObjectMeta,
    pub reported: ReportedStatus,
    pub(crate) rules: Box<dyn Rules>,
}

impl Object {
    /// Applies no rule file. To judge the health of a custom kind, use [`RuleSet`](crate::custom::RuleSet).
    pub fn parse(resource: &str, json: &Json) -> Self {
        Self::with_rule(resource, json, None)
    }

    pub(crate) fn with_rule(resource: &str, json: &Json, rule: Option<&KindRule>) -> Self {
        Self {
            resource: resource.to_owned(),
            kind: text(&json["kind"]).to_owned(),
            metadata: parse(&json["metadata"]),
            reported: parse(&json["status"]),
            rules: builtin::rules(resource, json)
                .unwrap_or_else(|| Box::new(CustomObject::parse(resource, json, rule))),
        }
    }

    /// Returns the kind's own fields, if the object is of that kind.
    pub fn as_kind<T: Any>(&self) -> Option<&T> {
        let rules: &dyn Any = self.rules.as_ref();
        rules.downcast_ref()
    }

    /// Returns the issues, which need not be active at this time. The first active one is the one to report. A pending
    /// deletion hides any other.
    pub fn issues(&self) -> Vec<HealthIssue> {
        if let Some(deletion) = health::stuck_deletion(&self.metadata, &self.reported) {
            return vec![deletion];
        }
        let mut issues = self.rules.issues(&self.reported);
        for issue in &mut issues {
            issue.since = issue.since.or_else(|| self.reported.unhealthy_since());
        }
        issues
    }

    pub fn active_issue(&self, now: i64) -> Option<HealthIssue> {
        self.issues().into_iter().find(|issue| issue.is_active_at(now))
    }

    /// Returns the active issue, or its cause if other objects or events show that. The summary and the Problems page
    /// both go by this.
    pub fn diagnose(&self, reader: &mut dyn ObjectReader, now: i64) -> Option<HealthIssue> {
        let own_issue = self.active_issue(now);
        if self.metadata.is_being_deleted() || (own_issue.is_none() && !self.always_needs_diagnosis()) {
            return own_issue;
        }
        let mut diagnosis = Diagnosis { reader, object: self, own_issue: own_issue.as_ref(), now };
        self.rules.diagnose(&mut diagnosis).or(own_issue)
    }

    /// Returns whether [`Self::diagnose`] may find a fault even if the object has no issue of its own.
    pub fn always_needs_diagnosis(&self) -> bool {
        self.rules.always_needs_diagnosis()
    }

    /// Returns whether its own status shows that it is running or has completed. An object that is retrying, suspended
    /// or being deleted has not recovered, even if it has no issue now.
    pub fn is_settled(&self, now: i64) -> bool {
        let is_running_or_complete = match self.as_kind::<CustomObject>() {
            Some(custom) => custom.health(now).verdict == Verdict::Healthy,
            None => self.rules.has_succeeded() || !self.rules.is_inactive(),
        };
        let has_all_pods = self.readiness().is_none_or(|readiness| readiness.ready >= readiness.desired);
        is_running_or_complete && has_all_pods && !self.metadata.is_being_deleted()
    }

    /// Returns whether this is a pod that is ready, a workload whose pods all are, or a healthy object of a custom kind
    /// that sends no traffic to others.
    pub fn is_serving(&self, now: i64) -> bool {
        let is_ready = match (self.as_kind::<CustomObject>(), self.readiness()) {
            (Some(custom), _) => custom.health(now).verdict == Verdict::Healthy && self.backends().is_empty(),
            (None, Some(readiness)) => readiness.ready >= readiness.desired,
            (None, None) => self.resource == PODS && self.reported.true_condition("Ready").is_some(),
        };
        is_ready && self.active_issue(now).is_none()
    }

    /// Returns `None` for an object that is not a workload with replicas.
    pub fn readiness(&self) -> Option<Readiness> {
        self.rules.readiness()
    }

    /// Returns the spec of the pods that the object makes, or a pod's own.
    pub fn pod_spec(&self) -> Option<&PodSpec> {
        self.rules.pod_spec()
    }

    /// Returns the labels of the pods that the object makes, or a pod's own.
    pub fn pod_labels(&self) -> Option<&StringMap> {
        self.rules.pod_labels()
    }

    /// Returns the selector by which the object finds pods, as a request takes it.
    pub fn pod_selector(&self) -> Option<String> {
        self.rules.pod_selector()?.to_query()
    }

    /// Returns whether this object is the controller of `pod`, or a Deployment whose ReplicaSet is.
    pub fn controls(&self, pod: &Self) -> bool {
        builtin::workload::is_controlled_by(&pod.metadata, &self.kind, &self.metadata.name)
    }

    /// Returns the ports of Services to which an Ingress or a route sends traffic.
    pub fn backends(&self) -> Vec<Backend> {
        self.rules.backends()
    }

    /// Returns the ConfigMaps, Secrets, claims and Services that the object names.
    pub fn references(&self) -> Vec<Reference> {
        let mut references = References::default();
        if let Some(spec) = self.pod_spec() {
            spec.add_references(&mut references);
        }
        self.rules.add_references(&mut references);
        references.0
    }

    pub fn refers_to(&self, resource: &str, name: &str) -> bool {
        self.references().iter().any(|reference| reference.resource == resource && reference.name == name)
    }

    /// Returns the objects that must exist for this one to work now.
    pub fn required_references(&self) -> Vec<Reference> {
        if self.rules.is_inactive() {
            return Vec::new();
        }
        self.references().into_iter().filter(|reference| !reference.is_optional).collect()
    }

    /// Returns a deleted object in the form in which the server will create it again.
    pub fn for_recreation(resource: &str, json: &Json) -> Json {
        let mut manifest = without_server_metadata(json);
        Self::parse(resource, json).rules.remove_fields_refused_at_creation(&mut manifest);
        manifest
    }
}
