//! How one object is doing, by its own status alone.

mod pod;

pub use pod::{ailment as of_pod, exit};
use serde_json::Value as Json;

use crate::{
    object::{condition, list, number, text, time},
    watch::Tone,
};

/// How long something may take to start before that is a problem.
const STARTING: i64 = 60_000;
/// How long something may take to go, and how long a restart stays a problem.
const LINGERING: i64 = 600_000;

/// Something that is wrong, or that will be if it lasts.
#[derive(Clone, Debug, PartialEq)]
pub struct Ailment {
    pub tone: Tone,
    /// Follows the object's name, and is the same for all pods that have one cause.
    pub cause: String,
    /// In the cluster's own words.
    pub detail: String,
    /// When it counts, in milliseconds since the epoch.
    pub from: i64,
    pub until: i64,
}

impl Ailment {
    pub fn new(tone: Tone, cause: impl Into<String>, detail: &str) -> Self {
        Self { tone, cause: cause.into(), detail: detail.chars().take(500).collect(), from: i64::MIN, until: i64::MAX }
    }

    fn after(self, start: &Json, patience: i64) -> Self {
        Self { from: time(start).map_or(i64::MIN, |start| start.saturating_add(patience)), ..self }
    }

    pub fn holds_at(&self, now: i64) -> bool {
        (self.from..self.until).contains(&now)
    }
}

/// Conditions that are good when they are false.
fn is_bad_when_true(kind: &str) -> bool {
    const WORDS: [&str; 9] =
        ["Pressure", "Unavailable", "Fail", "Degraded", "Stalled", "Error", "DisruptionTarget", "Deadlock", "Readonly"];
    WORDS.iter().any(|word| kind.contains(word))
}

fn is_needed(kind: &str) -> bool {
    kind.ends_with("Ready")
        || ["Available", "Healthy", "Synced", "Accepted", "Programmed", "ResolvedRefs", "Established"].contains(&kind)
}

pub fn tone_of(condition: &Json) -> Tone {
    let kind = text(&condition["type"]);
    match (text(&condition["status"]), is_bad_when_true(kind), is_needed(kind)) {
        ("True", true, _) | ("False", false, true) => Tone::Bad,
        ("False", true, _) | ("True", false, true) => Tone::Good,
        (_, false, true) => Tone::Warning,
        _ => Tone::Plain,
    }
}

/// How many of a workload's pods are ready, and how many are wanted.
pub fn readiness(object: &Json) -> Option<(u64, u64)> {
    let status = &object["status"];
    match text(&object["kind"]) {
        _ if !matches!(text(&object["apiVersion"]), "v1" | "apps/v1") => None,
        "DaemonSet" => Some((number(&status["numberReady"]), number(&status["desiredNumberScheduled"]))),
        "Deployment" | "StatefulSet" | "ReplicaSet" | "ReplicationController" => {
            Some((number(&status["readyReplicas"]), number(&object["spec"]["replicas"])))
        }
        _ => None,
    }
}

/// A route's are those that each of its gateways has given it.
pub fn conditions(object: &Json) -> impl Iterator<Item = &Json> {
    let status = &object["status"];
    [status].into_iter().chain(list(&status["parents"])).flat_map(|holder| list(&holder["conditions"]))
}

/// Whether no ailment means that it is well.
pub fn can_be_judged(object: &Json) -> bool {
    conditions(object).any(|it| tone_of(it) != Tone::Plain) || object["status"]["health"]["status"].is_string()
}

pub fn of(resource: &str, object: &Json) -> Option<Ailment> {
    let (spec, status, created) = (&object["spec"], &object["status"], &object["metadata"]["creationTimestamp"]);
    let said = |tone, cause: &str, condition: &Json| Ailment::new(tone, cause, text(&condition["message"]));
    let when = |kind, state| Some(condition(object, kind)).filter(|it| it["status"] == state);
    if let deleted @ Json::String(_) = &object["metadata"]["deletionTimestamp"] {
        let finalizers: Vec<_> = list(&object["metadata"]["finalizers"]).iter().map(text).collect();
        return Some(
            Ailment::new(Tone::Warning, "is stuck being deleted", &finalizers.join(", ")).after(deleted, LINGERING),
        );
    }
    match resource {
        "pods" => of_pod(object),
        "jobs.batch" => when("Failed", "True").map(|it| said(Tone::Bad, "has failed", it)),
        "persistentvolumeclaims" | "persistentvolumes" => match text(&status["phase"]) {
            "Lost" | "Failed" => Some(Ailment::new(Tone::Bad, "has lost its volume", text(&status["message"]))),
            // One whose class waits for a pod is pending until there is one, and that pod says what is wrong.
            "Pending" if object["metadata"]["annotations"]["volume.kubernetes.io/storage-provisioner"].is_string() => {
                Some(Ailment::new(Tone::Warning, "has been given no volume", "").after(created, STARTING))
            }
            _ => None,
        },
        "horizontalpodautoscalers.autoscaling" => {
            let unable = when("AbleToScale", "False")
                .or(when("ScalingActive", "False"))
                .filter(|it| it["reason"] != "ScalingDisabled");
            let at_most = when("ScalingLimited", "True").filter(|it| it["reason"] == "TooManyReplicas");
            unable
                .map(|it| said(Tone::Warning, "cannot scale", it))
                .or(at_most.map(|it| said(Tone::Warning, "is at its maximum", it)))
        }
        "services" => (spec["type"] == "LoadBalancer" && list(&status["loadBalancer"]["ingress"]).is_empty())
            .then(|| Ailment::new(Tone::Warning, "has been given no external address", "").after(created, LINGERING)),
        _ if readiness(object).is_some() => {
            let late = when("Progressing", "False").map(|it| said(Tone::Bad, "has passed its rollout's deadline", it));
            when("ReplicaFailure", "True").map(|it| said(Tone::Bad, "cannot make its pods", it)).or(late)
        }
        _ => by_conditions(object),
    }
}

fn by_conditions(object: &Json) -> Option<Ailment> {
    if let state @ ("Degraded" | "Missing" | "Unknown") = text(&object["status"]["health"]["status"]) {
        let tone = if state == "Degraded" { Tone::Bad } else { Tone::Warning };
        return Some(Ailment::new(
            tone,
            format!("has the health {state}"),
            text(&object["status"]["health"]["message"]),
        ));
    }
    let troubled = conditions(object).filter(|it| matches!(tone_of(it), Tone::Bad | Tone::Warning));
    let worst = troubled.min_by_key(|it| (it["type"] != "Ready", tone_of(it) != Tone::Bad))?;
    let kind = text(&worst["type"]);
    let cause = match text(&worst["status"]) {
        "True" => format!("has the condition {kind}"),
        "False" => format!("is not {kind}"),
        _ => format!("is not known to be {kind}"),
    };
    let words = [text(&worst["reason"]), text(&worst["message"])].into_iter().filter(|it| !it.is_empty());
    Some(Ailment::new(tone_of(worst), cause, &words.collect::<Vec<_>>().join(": ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_kind_is_judged_by_its_conditions() {
        let cause = |status| of("things.example.invalid", &json!({ "status": status })).map(|it| it.cause);
        let having = |kind, status| json!({ "conditions": [{ "type": kind, "status": status }] });
        assert_eq!(cause(having("Ready", "Unknown")).unwrap(), "is not known to be Ready");
        assert_eq!(cause(having("MemoryPressure", "True")).unwrap(), "has the condition MemoryPressure");
        assert_eq!(cause(json!({ "parents": [having("Accepted", "False")] })).unwrap(), "is not Accepted");
        assert_eq!(cause(json!({ "health": { "status": "Degraded" } })).unwrap(), "has the health Degraded");
        assert_eq!(
            [having("Reconciling", "False"), having("Stalled", "False"), json!("odd")].map(cause),
            [None, None, None]
        );
        assert!(!can_be_judged(&json!({ "status": having("Reconciling", "False") })));
    }
}
