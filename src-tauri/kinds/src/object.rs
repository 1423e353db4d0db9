//! An object of any kind, together with the rules of its kind.

use std::any::Any;

use serde_json::Value as Json;

use crate::{
    builtin::{self, pod::PodSpec},
    custom::CustomObject,
    health::{self, HealthIssue, Readiness, ReportedStatus},
    meta::{ObjectMeta, StringMap},
    parse,
    references::{Reference, References},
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
    pub fn parse(resource: &str, json: &Json) -> Self {
        Self {
            resource: resource.to_owned(),
            kind: text(&json["kind"]).to_owned(),
            metadata: parse(&json["metadata"]),
            reported: parse(&json["status"]),
            rules: builtin::rules(resource, json).unwrap_or_else(|| Box::new(CustomObject::parse(json))),
        }
    }

    /// Returns the kind's own fields, if the object is of that kind.
    pub fn as_kind<T: Any>(&self) -> Option<&T> {
        let rules: &dyn Any = self.rules.as_ref();
        rules.downcast_ref()
    }

    /// Returns the one issue to report, which need not be active at this time. A pending deletion hides any other.
    pub fn issue(&self) -> Option<HealthIssue> {
        health::stuck_deletion(&self.metadata).or_else(|| self.rules.issue(&self.reported))
    }

    pub fn active_issue(&self, now: i64) -> Option<HealthIssue> {
        self.issue().filter(|issue| issue.is_active_at(now))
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
        let controller = builtin::workload::controller_of(&pod.metadata);
        controller.is_some_and(|controller| controller.kind == self.kind && controller.name == self.metadata.name)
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
