//! Finds out why a pod does not work.

use super::{
    Pod,
    spec::Container,
    status::{ContainerStatus, Terminated},
};
use crate::health::{Condition, HealthIssue, ReportedStatus, STARTUP_GRACE_MS, Tone};

/// How long a crash stays a problem after the container has restarted.
const RECENT_CRASH_MS: i64 = 600_000;
const MAX_PROBE_GRACE_SECONDS: u64 = 3600;

pub fn issue(pod: &Pod, reported: &ReportedStatus) -> Option<HealthIssue> {
    let status = &pod.status;
    if status.phase == "Succeeded" {
        return None;
    }
    if status.phase == "Failed"
        && let Some(reason) = &status.reason
    {
        let cause = if reason == "Evicted" { "was evicted".into() } else { format!("has failed with {reason}") };
        return Some(HealthIssue::new(Tone::Bad, cause, &status.message));
    }
    if let Some(unscheduled) = reported.false_condition("PodScheduled")
        && unscheduled.reason != "SchedulingGated"
    {
        let message = unscheduled.message.split(" preemption:").next().unwrap_or_default();
        return Some(HealthIssue::new(Tone::Bad, "cannot be scheduled", message));
    }

    let is_ready = reported.true_condition("Ready").is_some();
    // For a pod that is not ready, a container's passing warning gives way to the issues below.
    if let Some(issue) = worst_container_issue(pod)
        && (is_ready || !issue.expires() || issue.tone == Tone::Bad)
    {
        return Some(issue);
    }
    match status.phase.as_str() {
        "Failed" => Some(HealthIssue::new(Tone::Bad, "has failed", &status.message)),
        _ if is_ready => None,
        "Running" => {
            let Condition { message, last_transition_time, .. } =
                reported.condition("Ready").cloned().unwrap_or_default();
            let issue = HealthIssue::new(Tone::Warning, "is not ready", &message);
            Some(issue.with_grace_period(&last_transition_time, STARTUP_GRACE_MS))
        }
        _ => {
            let issue = HealthIssue::new(Tone::Warning, "has not started", "");
            Some(issue.with_grace_period(&pod.metadata.creation_timestamp, STARTUP_GRACE_MS))
        }
    }
}

/// Prefers a bad issue to a warning, then one that does not expire, then the one that began first.
fn worst_container_issue(pod: &Pod) -> Option<HealthIssue> {
    let issues = pod.status.init_and_regular_containers().filter_map(|status| container_issue(pod, status));
    issues.min_by_key(|issue| (issue.tone != Tone::Bad, issue.expires(), issue.active_from))
}

/// The cause names the container if the pod has several.
fn container_issue(pod: &Pod, status: &ContainerStatus) -> Option<HealthIssue> {
    let unknown = Container::default();
    let container = pod.spec.init_and_regular_containers().find(|it| it.name == status.name).unwrap_or(&unknown);
    let mut issue = not_running_issue(pod, container, status).or_else(|| running_issue(container, status))?;
    if pod.spec.init_and_regular_containers().count() > 1 {
        issue.cause += &format!(" ({})", status.name);
    }
    Some(issue)
}

fn not_running_issue(pod: &Pod, container: &Container, status: &ContainerStatus) -> Option<HealthIssue> {
    let waiting = &status.state.waiting;
    let while_waiting = |cause: &str| Some(HealthIssue::new(Tone::Bad, cause, &waiting.message));
    let after_exit = |exit: &Terminated| Some(HealthIssue::new(Tone::Bad, exit.describe(container), &exit.message));
    match waiting.reason.as_str() {
        reason if reason.contains("Image") => while_waiting(&format!("cannot pull {}", container.image)),
        "CrashLoopBackOff" => after_exit(status.last_state.terminated.as_ref().unwrap_or(&Terminated::default())),
        "CreateContainerConfigError" => while_waiting("lacks its configuration"),
        reason if reason.ends_with("Error") => while_waiting("cannot be started"),
        _ => {
            let exit = status.state.terminated.as_ref()?;
            let is_regular = pod.spec.containers.iter().any(|regular| regular.name == status.name);
            let should_keep_running = is_regular && pod.spec.restart_policy == "Always";
            if exit.has_succeeded() && !should_keep_running { None } else { after_exit(exit) }
        }
    }
}

fn running_issue(container: &Container, status: &ContainerStatus) -> Option<HealthIssue> {
    let crash = recent_crash_issue(container, status);
    let Some(failing_probe) = probe_issue(container, status) else { return crash };
    match crash {
        // The probe's issue would begin before the crash expires, so the crash stays the cause from then on.
        Some(crash) if crash.active_until > failing_probe.active_from => {
            Some(HealthIssue { active_until: i64::MAX, ..crash })
        }
        _ => Some(failing_probe),
    }
}

/// Reports a container that is running again after a crash.
fn recent_crash_issue(container: &Container, status: &ContainerStatus) -> Option<HealthIssue> {
    let exit = status.last_state.terminated.as_ref()?;
    let crashed_at = exit.finished_at.ms()?;
    if status.state.running.is_none() || exit.has_succeeded() {
        return None;
    }
    // A container that keeps crashing is running for a moment each time, so repeated restarts count as bad.
    let tone = if status.restart_count > 1 { Tone::Bad } else { Tone::Warning };
    let issue = HealthIssue::new(tone, exit.describe(container), &exit.message);
    Some(HealthIssue { active_until: crashed_at.saturating_add(RECENT_CRASH_MS), ..issue })
}

/// Reports a running container that is not ready. The issue counts once the probe has had all its tries.
fn probe_issue(container: &Container, status: &ContainerStatus) -> Option<HealthIssue> {
    let running = status.state.running.as_ref().filter(|_| !status.ready)?;
    let (probe_name, probe) = if status.started == Some(false) {
        ("startup", container.startup_probe.as_ref()?)
    } else {
        ("readiness", container.readiness_probe.as_ref()?)
    };
    let seconds_of_tries = probe.period_seconds.unwrap_or(0).saturating_mul(probe.failure_threshold.unwrap_or(0));
    let grace_seconds = seconds_of_tries.saturating_add(probe.initial_delay_seconds.unwrap_or(0));
    let issue = HealthIssue::new(Tone::Bad, format!("fails its {probe_name} probe"), "");
    Some(issue.with_grace_period(&running.started_at, grace_seconds.min(MAX_PROBE_GRACE_SECONDS) as i64 * 1000))
}
