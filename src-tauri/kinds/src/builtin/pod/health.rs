//! Finds out why a pod does not work.

use super::{
    Pod,
    spec::Container,
    status::{ContainerStatus, Terminated},
};
use crate::{
    health::{Condition, HealthIssue, RECENT_CRASH_MS, ReportedStatus, STARTUP_GRACE_MS, Tone},
    summary::text::FieldText,
};

/// The kubelet's wait before it restarts a container doubles, between these limits.
const FIRST_BACK_OFF_MS: i64 = 10_000;
const MAX_BACK_OFF_MS: i64 = 300_000;
/// About a month of restarts.
const MAX_RESTARTS_COUNTED: u64 = 10_000;
/// Words of the scheduler's reasons that a drain or a new volume causes for a short time.
const TRANSIENT_SCHEDULING_REASONS: [&str; 4] =
    ["were unschedulable", "node.kubernetes.io/unschedulable", "unbound immediate", "is being deleted"];
/// Newer schedulers do not name the taint. It may be that of a cordon, which outlasts the cordon by a moment.
const UNNAMED_TAINT: &str = "untolerated taint(s)";
const MAX_PROBE_GRACE_SECONDS: u64 = 3600;

/// Returns the issues, the bad ones before the warnings.
pub fn issues(pod: &Pod, reported: &ReportedStatus) -> Vec<HealthIssue> {
    if pod.status.phase == "Succeeded" {
        return Vec::new();
    }
    if let Some(issue) = eviction_or_scheduling_issue(pod, reported) {
        return vec![issue];
    }
    let mut issues = container_issues(pod, not_running_issue);
    issues.extend(container_issues(pod, recent_crash_issue));
    let probe_issues = container_issues(pod, |pod, container, status| {
        // A sidecar that has started does not hold up the init containers after it.
        let is_started_sidecar = container.is_sidecar() && status.started != Some(false);
        if is_started_sidecar && pod.status.phase == "Pending" { None } else { probe_issue(container, status) }
    });
    // A probe has its own grace period, which the general issue must not cut short.
    if probe_issues.is_empty() {
        issues.extend(not_ready_issue(pod, reported));
    }
    issues.extend(probe_issues);
    issues.sort_by_key(|issue| issue.tone != Tone::Bad);
    let not_ready_since = reported.false_condition("Ready").and_then(|ready| ready.last_transition_time.ms());
    for issue in &mut issues {
        issue.since = crashing_since(pod, issue).or(not_ready_since).or(issue.since);
    }
    issues
}

/// A pod keeps only its last crash. But if the restarts fill its whole life, it has been crashing from the start.
fn crashing_since(pod: &Pod, issue: &HealthIssue) -> Option<i64> {
    let (container, status) = pod.container_with_status(&issue.container)?;
    let exit =
        status.last_state.terminated.as_ref().filter(|exit| issue.cause.starts_with(&exit.describe(container)))?;
    let created_at = pod.metadata.creation_timestamp.ms()?;
    let crashed_at = exit.finished_at.ms()?;
    let run_ms = crashed_at - exit.started_at.ms().unwrap_or(crashed_at);
    // With fewer restarts, the last run may be the first, which can have worked for any time.
    if status.restart_count < 2 || run_ms > STARTUP_GRACE_MS {
        return None;
    }
    let back_off_ms = |restart: u64| MAX_BACK_OFF_MS.min(FIRST_BACK_OFF_MS << restart.min(10));
    let time_of_restarts: i64 =
        (0..status.restart_count.min(MAX_RESTARTS_COUNTED)).map(|restart| back_off_ms(restart) + run_ms).sum();
    (crashed_at - created_at <= time_of_restarts + run_ms).then_some(created_at)
}

fn eviction_or_scheduling_issue(pod: &Pod, reported: &ReportedStatus) -> Option<HealthIssue> {
    let status = &pod.status;
    if status.phase == "Failed"
        && let Some(reason) = &status.reason
    {
        let cause = if reason == "Evicted" { "was evicted".into() } else { format!("has failed with {reason}") };
        return Some(HealthIssue::new(Tone::Bad, cause, &status.message));
    }
    let unscheduled = reported.false_condition("PodScheduled").filter(|it| it.reason != "SchedulingGated")?;
    let message = unscheduled.message.split(" preemption:").next().unwrap_or_default();
    let is_often_brief = TRANSIENT_SCHEDULING_REASONS.iter().any(|reason| message.contains(reason));
    let mut issue = HealthIssue::new(Tone::Bad, "cannot be scheduled", message);
    issue.is_often_transient = message.contains(UNNAMED_TAINT);
    Some(if is_often_brief {
        issue.with_grace_period(&unscheduled.last_transition_time, STARTUP_GRACE_MS)
    } else {
        issue.since(unscheduled.last_transition_time.ms())
    })
}

fn not_ready_issue(pod: &Pod, reported: &ReportedStatus) -> Option<HealthIssue> {
    match pod.status.phase.as_str() {
        "Failed" => Some(HealthIssue::new(Tone::Bad, "has failed", &pod.status.message)),
        _ if reported.true_condition("Ready").is_some() => None,
        "Running" => {
            let Condition { message, last_transition_time, .. } =
                reported.condition("Ready").cloned().unwrap_or_default();
            let issue = HealthIssue::new(Tone::Warning, "is not ready", &message);
            Some(issue.with_grace_period(&last_transition_time, STARTUP_GRACE_MS))
        }
        _ => {
            let issue = HealthIssue::slow(pending_cause(pod), "");
            Some(issue.with_grace_period(&pod.metadata.creation_timestamp, STARTUP_GRACE_MS))
        }
    }
}

fn pending_cause(pod: &Pod) -> String {
    let spec = &pod.spec;
    if let Some(name) = running_init_container(pod) {
        format!("has not finished its init container {name}")
    } else if let Some(gate) = spec.scheduling_gates.first() {
        format!("is held by the scheduling gate {}", gate.name.to_text())
    } else if spec.node_name.is_empty() && !spec.scheduler_name.is_empty() {
        format!("is waiting for the scheduler {}", spec.scheduler_name)
    } else {
        "has not started".into()
    }
}

/// Returns the name of the init container that is running, and is not a sidecar.
fn running_init_container(pod: &Pod) -> Option<&str> {
    let is_running = |container: &&Container| {
        let mut statuses = pod.status.init_container_statuses.iter();
        statuses.any(|status| status.name == container.name && status.state.running.is_some())
    };
    let mut ordinary = pod.spec.init_containers.iter().filter(|container| !container.is_sidecar());
    ordinary.find(is_running).map(|container| container.name.as_str())
}

/// Calls `find_issue` for each container. A cause names its container if the pod has several.
fn container_issues(
    pod: &Pod,
    find_issue: impl Fn(&Pod, &Container, &ContainerStatus) -> Option<HealthIssue>,
) -> Vec<HealthIssue> {
    let unknown = Container::default();
    let issue_of = |status: &ContainerStatus| {
        let container = pod.spec.init_and_regular_containers().find(|it| it.name == status.name).unwrap_or(&unknown);
        let issue = find_issue(pod, container, status)?;
        let cause = pod.with_container_name(&issue.cause, &status.name);
        Some(HealthIssue { cause, container: status.name.clone(), ..issue })
    };
    pod.status.init_and_regular_containers().filter_map(issue_of).collect()
}

/// Returns whether the container is a server, for which any exit is a failure.
fn should_keep_running(pod: &Pod, container: &Container) -> bool {
    let is_regular = pod.spec.containers.iter().any(|regular| regular.name == container.name);
    is_regular && pod.spec.restart_policy == "Always"
}

fn not_running_issue(pod: &Pod, container: &Container, status: &ContainerStatus) -> Option<HealthIssue> {
    let waiting = &status.state.waiting;
    let while_waiting = |cause: &str| Some(HealthIssue::new(Tone::Bad, cause, &waiting.message));
    let after_exit = |exit: &Terminated| Some(HealthIssue::new(Tone::Bad, exit.describe(container), &exit.message));
    match waiting.reason.as_str() {
        reason if reason.contains("Image") => while_waiting(&format!("cannot pull {}", container.image)),
        "CrashLoopBackOff" => after_exit(status.last_state.terminated.as_ref().unwrap_or(&Terminated::default())),
        "CreateContainerConfigError" if waiting.message.contains("runAsNonRoot") => {
            while_waiting("may run as root, but sets runAsNonRoot")
        }
        "CreateContainerConfigError" => while_waiting("has a CreateContainerConfigError"),
        reason if reason.ends_with("Error") => while_waiting("cannot be started"),
        _ => {
            let exit = status.state.terminated.as_ref()?;
            if exit.has_succeeded() && !should_keep_running(pod, container) { None } else { after_exit(exit) }
        }
    }
}

/// Reports a container that is running again after a crash, or that keeps exiting with code 0.
fn recent_crash_issue(pod: &Pod, container: &Container, status: &ContainerStatus) -> Option<HealthIssue> {
    status.state.running.as_ref()?;
    let exit = status.last_state.terminated.as_ref()?;
    let crashed_at = exit.finished_at.ms()?;
    let has_repeated = status.restart_count > 1;
    if exit.has_succeeded() {
        let was_short = exit.started_at.ms().is_some_and(|started_at| crashed_at - started_at < RECENT_CRASH_MS);
        let is_restart_loop =
            has_repeated && was_short && (should_keep_running(pod, container) || container.is_sidecar());
        if !is_restart_loop {
            return None;
        }
    }
    // A container that keeps crashing is running for a moment each time, so repeated restarts count as bad.
    let tone = if has_repeated { Tone::Bad } else { Tone::Warning };
    let issue = HealthIssue::new(tone, exit.describe(container), &exit.message);
    Some(HealthIssue { active_until: crashed_at.saturating_add(RECENT_CRASH_MS), ..issue.since(Some(crashed_at)) })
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
