//! The rules for every kind that has no module in [`builtin`](crate::builtin).

pub mod losses;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    Selector,
    builtin::{
        pod::{PodSpec, PodTemplate},
        route::Route,
    },
    meta::StringMap,
    parse,
    references::References,
    rules::Rules,
    untyped::{self, text},
};

/// The fields that, by convention, mean the same in a custom kind as in a built-in one.
pub struct CustomObject {
    spec: CustomSpec,
    status: CustomStatus,
    pod_template: Option<PodTemplate>,
    /// Set if the kind's name ends in `Route`.
    route: Option<Route>,
}

#[derive(Default, Deserialize)]
struct CustomSpec {
    selector: Selector,
    suspend: bool,
}

#[derive(Default, Deserialize)]
struct CustomStatus {
    phase: String,
}

impl CustomObject {
    pub fn parse(json: &Json) -> Self {
        Self {
            spec: parse(&json["spec"]),
            status: parse(&json["status"]),
            pod_template: untyped::template(json).map(parse),
            route: text(&json["kind"]).ends_with("Route").then(|| parse(json)),
        }
    }
}

impl Rules for CustomObject {
    fn is_inactive(&self) -> bool {
        self.spec.suspend || matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
    }

    fn pod_spec(&self) -> Option<&PodSpec> {
        self.pod_template.as_ref().map(|template| &template.spec)
    }

    fn pod_labels(&self) -> Option<&StringMap> {
        self.pod_template.as_ref().map(|template| &template.metadata.labels)
    }

    fn pod_selector(&self) -> Option<Selector> {
        Some(self.spec.selector.clone())
    }

    fn add_references(&self, references: &mut References) {
        if let Some(route) = &self.route {
            route.add_references(references);
        }
    }
}
