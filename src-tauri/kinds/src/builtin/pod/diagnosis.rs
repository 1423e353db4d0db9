//! Finds the cause of a pod's issue where its status has only the symptom.

use std::sync::Arc;

use super::{Pod, scheduling};
use crate::{
    Object,
    builtin::{event::Event, node},
    health::{Diagnosis, HealthIssue, Tone},
    reader::{ObjectKey, ObjectReader},
    resources::NODES,
    rules::Rules,
};

/// The reasons of the events that hold up a pod's start, each with its cause.
const START_FAILURES: [(&str, &str); 4] = [
    ("FailedAttachVolume", "cannot attach a volume"),
    ("FailedMount", "cannot mount a volume"),
    ("FailedCreatePodSandBox", "cannot create its pod sandbox"),
    ("NetworkNotReady", "is waiting for the node's network"),
];
/// The exit codes of a container that the kubelet has stopped: it shut down, or died of SIGKILL or SIGTERM.
const STOPPED_EXIT_CODES: [i64; 3] = [0, 137, 143];
/// The kubelet reports a repeated event only every five minutes.
const EVENT_LAG_MS: i64 = 330_000;

pub fn diagnose(pod: &Pod, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
    if pod.always_needs_diagnosis()
        && let Some(issue) = lost_node(pod, diagnosis)
    {
        return Some(issue);
    }
    let issue = diagnosis.own_issue?;
    if !issue.container.is_empty() {
        return container_cause(pod, issue, diagnosis);
    }
    if !pod.is_pending() {
        return None;
    }
    if pod.spec.node_name.is_empty() {
        return scheduling::explain(pod, issue, diagnosis);
    }
    // The event of a failed mount outlasts the failure.
    let has_sandbox = diagnosis.object.reported.true_condition("PodReadyToStartContainers").is_some();
    let has_begun = pod.status.init_and_regular_containers().any(|status| status.state.waiting.reason.is_empty());
    if has_sandbox || has_begun {
        return None;
    }
    let cause_of = |event: &Event| START_FAILURES.into_iter().find(|(reason, _)| *reason == event.reason);
    let earliest = Some(diagnosis.now - EVENT_LAG_MS);
    let event = diagnosis.last_warning(|event| cause_of(event).is_some() && event.last_occurred_at() >= earliest)?;
    let (_, cause) = cause_of(&event)?;
    Some(HealthIssue::new(Tone::Bad, cause, event.message()).since(issue.since))
}

/// Returns the pod with the worst issue, and the cause of that.
pub fn diagnose_worst<'a>(
    pods: &'a [Arc<Object>],
    reader: &mut dyn ObjectReader,
    now: i64,
) -> Option<(&'a Object, HealthIssue)> {
    let with_issues = pods.iter().filter_map(|pod| Some((pod, pod.active_issue(now)?)));
    let worst = with_issues.min_by_key(|(_, issue)| (issue.tone != Tone::Bad, issue.verdict)).map(|(pod, _)| pod);
    let pod = worst.or_else(|| pods.iter().find(|pod| pod.always_needs_diagnosis()))?;
    Some((pod, pod.diagnose(reader, now)?))
}

fn lost_node(pod: &Pod, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
    let name = &pod.spec.node_name;
    let node = diagnosis.reader.get(ObjectKey { resource: NODES, namespace: "", name })?;
    let issue = node.active_issue(diagnosis.now).filter(|_| node::is_down(&node.reported))?;
    Some(issue.explained(format!("is on the node {name}, which {}", issue.cause), ""))
}

fn container_cause(pod: &Pod, issue: &HealthIssue, diagnosis: &mut Diagnosis<'_>) -> Option<HealthIssue> {
    let (container, status) = pod.container_with_status(&issue.container)?;
    let field_path_end = format!("{{{}}}", issue.container);
    let is_about_container = |event: &Event| event.involved_object().field_path.ends_with(&field_path_end);
    let exit = status.state.terminated.as_ref().or(status.last_state.terminated.as_ref());
    let Some(exit) = exit.filter(|exit| issue.cause.starts_with(&exit.describe(container))) else {
        let is_probe_failure = |event: &Event| event.reason == "Unhealthy" && !event.message().starts_with("Liveness");
        status.state.running.as_ref()?;
        let event = diagnosis.last_warning(|event| is_about_container(event) && is_probe_failure(event))?;
        return Some(issue.explained(&issue.cause, event.message()));
    };

    if exit.reason == "OOMKilled" || !exit.exit_code.is_some_and(|code| STOPPED_EXIT_CODES.contains(&code)) {
        return None;
    }
    let earliest = exit.finished_at.ms()? - EVENT_LAG_MS;
    let cause_of = |event: &Event| match event.reason.as_str() {
        "FailedPostStartHook" => Some("is restarted because its postStart hook fails"),
        "Unhealthy" if event.message().starts_with("Liveness") => {
            Some("is restarted because it fails its liveness probe")
        }
        "Unhealthy" if event.message().starts_with("Startup") && status.started != Some(true) => {
            Some("is restarted because it fails its startup probe")
        }
        _ => None,
    };
    let is_recent = |event: &Event| event.last_occurred_at() >= Some(earliest);
    let event = diagnosis.last_warning(|it| is_about_container(it) && is_recent(it) && cause_of(it).is_some())?;
    Some(issue.explained(pod.with_container_name(cause_of(&event)?, &issue.container), event.message()))
}
