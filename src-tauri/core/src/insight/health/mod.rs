//! Judges the health of one object from its own status alone.

mod pod;

use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{condition, list, number, text, time};
pub use pod::{describe_exit, pod_issue};
use serde_json::Value as Json;

/// How long an object may take to start before that is a problem.
const STARTUP_GRACE_MS: i64 = 60_000;
/// How long an object may take to be deleted before that is a problem.
const DELETION_GRACE_MS: i64 = 600_000;
/// How long a LoadBalancer may wait for its address before that is a problem.
const LOAD_BALANCER_GRACE_MS: i64 = 600_000;
const MAX_DETAIL_CHARS: usize = 500;

/// Something that is wrong with an object, or that will be if it lasts.
#[derive(Clone, Debug, PartialEq)]
pub struct HealthIssue {
    pub tone: Tone,
    /// A phrase that follows the object's name, such as `was evicted`. Pods with the same cause get the same text.
    pub cause: String,
    /// The cluster's own message.
    pub detail: String,
    /// When the issue begins to count, in milliseconds since the epoch.
    pub active_from: i64,
    /// When it stops counting. `i64::MAX` means never.
    pub active_until: i64,
}

impl HealthIssue {
    pub fn new(tone: Tone, cause: impl Into<String>, detail: &str) -> Self {
        Self {
            tone,
            cause: cause.into(),
            detail: detail.chars().take(MAX_DETAIL_CHARS).collect(),
            active_from: i64::MIN,
            active_until: i64::MAX,
        }
    }

    fn from_condition(tone: Tone, cause: &str, condition: &Json) -> Self {
        Self::new(tone, cause, text(&condition["message"]))
    }

    /// Makes the issue count only from `grace_ms` after the timestamp `start`.
    fn with_grace_period(self, start: &Json, grace_ms: i64) -> Self {
        Self { active_from: time(start).map_or(i64::MIN, |start| start.saturating_add(grace_ms)), ..self }
    }

    fn expires(&self) -> bool {
        self.active_until != i64::MAX
    }

    pub fn is_active_at(&self, now: i64) -> bool {
        (self.active_from..self.active_until).contains(&now)
    }
}

/// How many of a workload's pods are ready, and how many it wants.
#[derive(Clone, Copy, Default)]
pub struct Readiness {
    pub ready: u64,
    pub desired: u64,
}

impl Readiness {
    pub fn tone(self) -> Tone {
        if self.ready >= self.desired {
            Tone::Good
        } else if self.ready == 0 {
            Tone::Bad
        } else {
            Tone::Warning
        }
    }
}

fn is_bad_when_true(condition_type: &str) -> bool {
    const WORDS: [&str; 9] =
        ["Pressure", "Unavailable", "Fail", "Degraded", "Stalled", "Error", "DisruptionTarget", "Deadlock", "Readonly"];
    WORDS.iter().any(|word| condition_type.contains(word))
}

fn is_good_when_true(condition_type: &str) -> bool {
    const TYPES: [&str; 7] =
        ["Available", "Healthy", "Synced", "Accepted", "Programmed", "ResolvedRefs", "Established"];
    condition_type.ends_with("Ready") || TYPES.contains(&condition_type)
}

pub fn condition_tone(condition: &Json) -> Tone {
    let condition_type = text(&condition["type"]);
    let status = text(&condition["status"]);
    if is_bad_when_true(condition_type) {
        match status {
            "True" => Tone::Bad,
            "False" => Tone::Good,
            _ => Tone::Plain,
        }
    } else if is_good_when_true(condition_type) {
        match status {
            "True" => Tone::Good,
            "False" => Tone::Bad,
            _ => Tone::Warning,
        }
    } else {
        Tone::Plain
    }
}

pub fn is_unhealthy_condition(condition: &Json) -> bool {
    matches!(condition_tone(condition), Tone::Bad | Tone::Warning)
}

/// Returns `None` for an object that is not a workload with replicas.
pub fn readiness(object: &Json) -> Option<Readiness> {
    if !matches!(text(&object["apiVersion"]), "v1" | "apps/v1") {
        return None;
    }
    let status = &object["status"];
    match text(&object["kind"]) {
        "DaemonSet" => Some(Readiness {
            ready: number(&status["numberReady"]),
            desired: number(&status["desiredNumberScheduled"]),
        }),
        "Deployment" | "StatefulSet" | "ReplicaSet" | "ReplicationController" => {
            Some(Readiness { ready: number(&status["readyReplicas"]), desired: number(&object["spec"]["replicas"]) })
        }
        _ => None,
    }
}

/// Returns an object's conditions. For a route, those are the conditions that each of its gateways has set.
pub fn conditions(object: &Json) -> impl Iterator<Item = &Json> {
    let status = &object["status"];
    [status].into_iter().chain(list(&status["parents"])).flat_map(|status| list(&status["conditions"]))
}

/// Returns whether the object's status says how it is doing. Only then does the lack of an issue mean that it is
/// healthy.
pub fn reports_health(object: &Json) -> bool {
    conditions(object).any(|it| condition_tone(it) != Tone::Plain) || object["status"]["health"]["status"].is_string()
}

/// Returns the one issue to report, which need not be active at this time. A pending deletion hides any other.
pub fn issue(resource: &str, object: &Json) -> Option<HealthIssue> {
    let deleted_at = &object["metadata"]["deletionTimestamp"];
    if deleted_at.is_string() {
        let finalizers: Vec<_> = list(&object["metadata"]["finalizers"]).iter().map(text).collect();
        let issue = HealthIssue::new(Tone::Warning, "is stuck being deleted", &finalizers.join(", "));
        return Some(issue.with_grace_period(deleted_at, DELETION_GRACE_MS));
    }
    match resource {
        "pods" => pod_issue(object),
        "jobs.batch" => job_issue(object),
        "persistentvolumeclaims" | "persistentvolumes" => storage_issue(object),
        "horizontalpodautoscalers.autoscaling" => autoscaler_issue(object),
        "services" => service_issue(object),
        _ if readiness(object).is_some() => workload_issue(object),
        _ => generic_issue(object),
    }
}

fn condition_with_status<'a>(object: &'a Json, condition_type: &str, status: &str) -> Option<&'a Json> {
    Some(condition(object, condition_type)).filter(|found| found["status"] == status)
}

fn job_issue(job: &Json) -> Option<HealthIssue> {
    let failed = condition_with_status(job, "Failed", "True")?;
    Some(HealthIssue::from_condition(Tone::Bad, "has failed", failed))
}

fn storage_issue(object: &Json) -> Option<HealthIssue> {
    let metadata = &object["metadata"];
    let status = &object["status"];
    let has_provisioner = metadata["annotations"]["volume.kubernetes.io/storage-provisioner"].is_string();
    match text(&status["phase"]) {
        "Lost" | "Failed" => Some(HealthIssue::new(Tone::Bad, "has lost its volume", text(&status["message"]))),
        // A claim whose storage class waits for a pod is pending until there is one. That pod reports what is wrong.
        "Pending" if has_provisioner => {
            let issue = HealthIssue::new(Tone::Warning, "has been given no volume", "");
            Some(issue.with_grace_period(&metadata["creationTimestamp"], STARTUP_GRACE_MS))
        }
        _ => None,
    }
}

fn autoscaler_issue(autoscaler: &Json) -> Option<HealthIssue> {
    let unable = condition_with_status(autoscaler, "AbleToScale", "False").or(condition_with_status(
        autoscaler,
        "ScalingActive",
        "False",
    ));
    if let Some(unable) = unable
        && unable["reason"] != "ScalingDisabled"
    {
        return Some(HealthIssue::from_condition(Tone::Warning, "cannot scale", unable));
    }
    let limited = condition_with_status(autoscaler, "ScalingLimited", "True")?;
    let is_at_maximum = limited["reason"] == "TooManyReplicas";
    is_at_maximum.then(|| HealthIssue::from_condition(Tone::Warning, "is at its maximum", limited))
}

fn service_issue(service: &Json) -> Option<HealthIssue> {
    let has_address = !list(&service["status"]["loadBalancer"]["ingress"]).is_empty();
    if service["spec"]["type"] != "LoadBalancer" || has_address {
        return None;
    }
    let issue = HealthIssue::new(Tone::Warning, "has been given no external address", "");
    Some(issue.with_grace_period(&service["metadata"]["creationTimestamp"], LOAD_BALANCER_GRACE_MS))
}

fn workload_issue(workload: &Json) -> Option<HealthIssue> {
    if let Some(failure) = condition_with_status(workload, "ReplicaFailure", "True") {
        return Some(HealthIssue::from_condition(Tone::Bad, "cannot make its pods", failure));
    }
    let stalled = condition_with_status(workload, "Progressing", "False")?;
    Some(HealthIssue::from_condition(Tone::Bad, "has passed its rollout's deadline", stalled))
}

/// Judges any other kind by its `status.health`, or else by its conditions.
fn generic_issue(object: &Json) -> Option<HealthIssue> {
    let health = &object["status"]["health"];
    if let state @ ("Degraded" | "Missing" | "Unknown") = text(&health["status"]) {
        let tone = if state == "Degraded" { Tone::Bad } else { Tone::Warning };
        return Some(HealthIssue::new(tone, format!("has the health {state}"), text(&health["message"])));
    }
    let unhealthy = conditions(object).filter(|it| is_unhealthy_condition(it));
    // `Ready` is preferred to any other condition, and then a bad one to a warning.
    let worst = unhealthy.min_by_key(|it| (it["type"] != "Ready", condition_tone(it) != Tone::Bad))?;
    let condition_type = text(&worst["type"]);
    let cause = match text(&worst["status"]) {
        "True" => format!("has the condition {condition_type}"),
        "False" => format!("is not {condition_type}"),
        _ => format!("is not known to be {condition_type}"),
    };
    let details = [text(&worst["reason"]), text(&worst["message"])];
    let details: Vec<_> = details.into_iter().filter(|detail| !detail.is_empty()).collect();
    Some(HealthIssue::new(condition_tone(worst), cause, &details.join(": ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_kind_is_judged_by_its_conditions() {
        let cause = |status| issue("things.example.invalid", &json!({ "status": status })).map(|issue| issue.cause);
        let with_condition = |name, status| json!({ "conditions": [{ "type": name, "status": status }] });
        assert_eq!(cause(with_condition("Ready", "Unknown")).unwrap(), "is not known to be Ready");
        assert_eq!(cause(with_condition("MemoryPressure", "True")).unwrap(), "has the condition MemoryPressure");
        assert_eq!(cause(json!({ "parents": [with_condition("Accepted", "False")] })).unwrap(), "is not Accepted");
        assert_eq!(cause(json!({ "health": { "status": "Degraded" } })).unwrap(), "has the health Degraded");
        assert_eq!(cause(with_condition("Reconciling", "False")), None);
        assert_eq!(cause(with_condition("Stalled", "False")), None);
        assert_eq!(cause(json!("odd")), None);
        assert!(!reports_health(&json!({ "status": with_condition("Reconciling", "False") })));
    }
}
