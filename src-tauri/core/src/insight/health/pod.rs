//! Finds out why a pod does not work.

use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{condition, containers, list, number, plain, text, time};
use serde_json::Value as Json;

use super::{HealthIssue, STARTUP_GRACE_MS};

/// How long a crash stays a problem after the container has restarted.
const RECENT_CRASH_MS: i64 = 600_000;
const MAX_PROBE_GRACE_SECONDS: u64 = 3600;

pub fn pod_issue(pod: &Json) -> Option<HealthIssue> {
    let status = &pod["status"];
    let phase = text(&status["phase"]);
    if phase == "Succeeded" {
        return None;
    }
    if phase == "Failed"
        && let Some(reason) = status["reason"].as_str()
    {
        let cause = if reason == "Evicted" { "was evicted".into() } else { format!("has failed with {reason}") };
        return Some(HealthIssue::new(Tone::Bad, cause, text(&status["message"])));
    }
    let scheduled = condition(pod, "PodScheduled");
    if scheduled["status"] == "False" && scheduled["reason"] != "SchedulingGated" {
        let message = text(&scheduled["message"]).split(" preemption:").next().unwrap_or_default();
        return Some(HealthIssue::new(Tone::Bad, "cannot be scheduled", message));
    }

    let ready = condition(pod, "Ready");
    let is_ready = ready["status"] == "True";
    // For a pod that is not ready, a container's passing warning gives way to the issues below.
    if let Some(issue) = worst_container_issue(pod)
        && (is_ready || !issue.expires() || issue.tone == Tone::Bad)
    {
        return Some(issue);
    }
    match phase {
        "Failed" => Some(HealthIssue::new(Tone::Bad, "has failed", text(&status["message"]))),
        _ if is_ready => None,
        "Running" => {
            let issue = HealthIssue::from_condition(Tone::Warning, "is not ready", ready);
            Some(issue.with_grace_period(&ready["lastTransitionTime"], STARTUP_GRACE_MS))
        }
        _ => {
            let issue = HealthIssue::new(Tone::Warning, "has not started", "");
            Some(issue.with_grace_period(&pod["metadata"]["creationTimestamp"], STARTUP_GRACE_MS))
        }
    }
}

/// Returns a phrase such as "was OOMKilled at its 256Mi limit" or "exited with code 1".
pub fn describe_exit(container: &Json, terminated: &Json) -> String {
    let limit = plain(&container["resources"]["limits"]["memory"]);
    match text(&terminated["reason"]) {
        "OOMKilled" if limit.is_empty() => "was OOMKilled, and has no memory limit".into(),
        "OOMKilled" => format!("was OOMKilled at its {limit} limit"),
        "StartError" | "ContainerCannotRun" => "cannot run its command".into(),
        _ => format!("exited with code {}", plain(&terminated["exitCode"])),
    }
}

/// Prefers a bad issue to a warning, then one that does not expire, then the one that began first.
fn worst_container_issue(pod: &Json) -> Option<HealthIssue> {
    let statuses = ["initContainerStatuses", "containerStatuses"].into_iter().flat_map(|it| list(&pod["status"][it]));
    let issues = statuses.filter_map(|status| container_issue(pod, status));
    issues.min_by_key(|issue| (issue.tone != Tone::Bad, issue.expires(), issue.active_from))
}

fn container_issue(pod: &Json, status: &Json) -> Option<HealthIssue> {
    let container = containers(pod).find(|it| it["name"] == status["name"]).unwrap_or(&Json::Null);
    let name_suffix = if containers(pod).count() > 1 { format!(" ({})", text(&status["name"])) } else { String::new() };
    if let Some(issue) = not_running_issue(pod, container, status, &name_suffix) {
        return Some(issue);
    }
    let crash = recent_crash_issue(container, status, &name_suffix);
    let Some(failing_probe) = probe_issue(container, status, &name_suffix) else { return crash };
    match crash {
        // The probe's issue would begin before the crash expires, so the crash stays the cause from then on.
        Some(crash) if crash.active_until > failing_probe.active_from => {
            Some(HealthIssue { active_until: i64::MAX, ..crash })
        }
        _ => Some(failing_probe),
    }
}

fn not_running_issue(pod: &Json, container: &Json, status: &Json, name_suffix: &str) -> Option<HealthIssue> {
    let waiting = &status["state"]["waiting"];
    let terminated = &status["state"]["terminated"];
    let last_terminated = &status["lastState"]["terminated"];
    let will_restart = pod["spec"]["restartPolicy"] == "Always" && list(&pod["spec"]["containers"]).contains(container);
    let has_exited_wrongly = terminated.is_object() && (terminated["exitCode"] != 0 || will_restart);
    let (cause, state) = match text(&waiting["reason"]) {
        reason if reason.contains("Image") => (format!("cannot pull {}", text(&container["image"])), waiting),
        "CrashLoopBackOff" => (describe_exit(container, last_terminated), last_terminated),
        "CreateContainerConfigError" => ("lacks its configuration".into(), waiting),
        reason if reason.ends_with("Error") => ("cannot be started".into(), waiting),
        _ if has_exited_wrongly => (describe_exit(container, terminated), terminated),
        _ => return None,
    };
    Some(HealthIssue::new(Tone::Bad, cause + name_suffix, text(&state["message"])))
}

/// Reports a container that is running again after a crash.
fn recent_crash_issue(container: &Json, status: &Json, name_suffix: &str) -> Option<HealthIssue> {
    let last_terminated = &status["lastState"]["terminated"];
    let crashed_at = time(&last_terminated["finishedAt"])?;
    let is_running = status["state"]["running"]["startedAt"].is_string();
    if !is_running || last_terminated["exitCode"] == 0 {
        return None;
    }
    // A container that keeps crashing is running for a moment each time, so repeated restarts count as bad.
    let tone = if number(&status["restartCount"]) > 1 { Tone::Bad } else { Tone::Warning };
    let cause = describe_exit(container, last_terminated) + name_suffix;
    let issue = HealthIssue::new(tone, cause, text(&last_terminated["message"]));
    Some(HealthIssue { active_until: crashed_at.saturating_add(RECENT_CRASH_MS), ..issue })
}

/// Reports a running container that is not ready. The issue counts once the probe has had all its tries.
fn probe_issue(container: &Json, status: &Json, name_suffix: &str) -> Option<HealthIssue> {
    let started_at = &status["state"]["running"]["startedAt"];
    let (probe_name, probe) = if status["started"] == false {
        ("startup", &container["startupProbe"])
    } else {
        ("readiness", &container["readinessProbe"])
    };
    if !started_at.is_string() || status["ready"] == true || !probe.is_object() {
        return None;
    }
    let seconds_of_tries = number(&probe["periodSeconds"]).saturating_mul(number(&probe["failureThreshold"]));
    let grace_seconds =
        seconds_of_tries.saturating_add(number(&probe["initialDelaySeconds"])).min(MAX_PROBE_GRACE_SECONDS);
    let issue = HealthIssue::new(Tone::Bad, format!("fails its {probe_name} probe{name_suffix}"), "");
    Some(issue.with_grace_period(started_at, grace_seconds as i64 * 1000))
}
