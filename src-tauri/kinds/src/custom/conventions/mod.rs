//! The general rule, which judges an object of any kind by the Kubernetes API conventions and by kstatus.
//!
//! Each part of the status may give a finding. The worst finding is the object's health.

mod conditions;
mod fields;

use serde::Deserialize;
use serde_json::Value as Json;

use self::conditions::StatusConditions;
use crate::{
    health::{Health, Verdict},
    meta::ObjectMeta,
    parse,
};

#[derive(Default, Deserialize)]
struct Spec {
    suspend: bool,
    suspended: bool,
    paused: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    /// Some controllers write a number as a string, or a hash.
    observed_generation: String,
}

pub fn judge(json: &Json) -> Health {
    let spec: Spec = parse(&json["spec"]);
    if spec.suspend || spec.suspended {
        return Health::new(Verdict::Suspended, "is suspended", "");
    }
    if spec.paused {
        return Health::new(Verdict::Suspended, "is paused", "");
    }

    let metadata: ObjectMeta = parse(&json["metadata"]);
    let conditions = StatusConditions::of(&json["status"]);
    let mut findings = conditions.findings(metadata.generation);
    findings.extend(fields::findings(json, &metadata, conditions.is_ready()));
    worst(findings)
}

/// Turns `Healthy` into `Progressing` if the controller has not seen the current spec. This applies to any rule.
pub fn check_generation(health: Health, json: &Json) -> Health {
    if health.verdict != Verdict::Healthy {
        return health;
    }
    let observed = parse::<Status>(&json["status"]).observed_generation.parse().unwrap_or_default();
    outdated(observed, parse::<ObjectMeta>(&json["metadata"]).generation).unwrap_or(health)
}

/// Among findings with the same verdict, this prefers one that can become a problem, and then the first.
fn worst(findings: Vec<Health>) -> Health {
    let worst = findings.into_iter().min_by_key(|finding| (finding.verdict, finding.issue().is_none()));
    worst.unwrap_or_else(|| Health::new(Verdict::Unknown, "reports no health status", ""))
}

/// Returns a finding if a status was written for an earlier spec.
fn outdated(observed: u64, generation: u64) -> Option<Health> {
    let detail = format!("observedGeneration is {observed}, but generation is {generation}");
    is_outdated(observed, generation)
        .then(|| Health::new(Verdict::Progressing, "is waiting for its controller", &detail))
}

/// An `observed` of zero means that it is not set.
fn is_outdated(observed: u64, generation: u64) -> bool {
    observed != 0 && observed < generation
}
