//! Reads a container's restarts from the statuses of its pod.

use kubetend_client::ContainerStatus;

/// A restart that the log has a note for.
#[derive(Debug, PartialEq)]
pub struct Restart {
    pub note: String,
    /// When the new run began, if the status says so.
    pub started_at: Option<String>,
}

/// Finds the restart between the last status that was seen and the next one.
pub fn between(last: &ContainerStatus, status: &ContainerStatus) -> Option<Restart> {
    if status.restart_count <= last.restart_count {
        return None;
    }
    let (new_run, previous_run) = match status.state.running.as_ref().or(status.state.terminated.as_ref()) {
        Some(run) => (Some(run), status.last_state.terminated.as_ref()),
        // The container is waiting again, so the new run is the one that terminated last.
        None => (status.last_state.terminated.as_ref(), None),
    };
    let is_next_run = status.restart_count == last.restart_count + 1;
    let end_seen_earlier = match last.state.waiting {
        Some(_) => last.last_state.terminated.as_ref(),
        None => last.state.terminated.as_ref(),
    };
    let previous_run = previous_run.or(end_seen_earlier.filter(|_| is_next_run));
    let cause = previous_run.map(|run| format!(", after {} with exit code {}", run.reason, run.exit_code));
    Some(Restart {
        note: format!("restart {}{}", status.restart_count, cause.unwrap_or_default()),
        started_at: new_run.and_then(|run| run.started_at.clone()),
    })
}

/// Whether the runtime has created the container and not yet started it. The kubelet counts the restart already, and
/// reports a waiting state with no reason.
pub fn is_about_to_start(status: &ContainerStatus) -> bool {
    status.state.waiting.as_ref().is_some_and(|waiting| waiting.reason.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    fn status(restart_count: u32, state: Json, last_state: Json) -> ContainerStatus {
        serde_json::from_value(json!({ "restartCount": restart_count, "state": state, "lastState": last_state }))
            .unwrap()
    }

    fn ended(exit_code: i32) -> Json {
        json!({ "terminated": { "reason": "Error", "exitCode": exit_code, "startedAt": format!("start {exit_code}") } })
    }

    #[test]
    fn a_restart_names_the_end_of_the_run_before_it_if_any_status_showed_that() {
        let running = || json!({ "running": { "startedAt": "now" } });
        let backing_off = || json!({ "waiting": { "reason": "CrashLoopBackOff" } });
        let after_3 = "restart 1, after Error with exit code 3";
        for (last, next, note, started_at) in [
            (status(0, running(), json!({})), status(1, running(), ended(3)), after_3, "now"),
            (status(0, ended(3), json!({})), status(1, ended(4), json!({})), after_3, "start 4"),
            (status(0, backing_off(), ended(3)), status(1, backing_off(), ended(4)), after_3, "start 4"),
            (status(0, running(), json!({})), status(1, backing_off(), ended(4)), "restart 1", "start 4"),
            (status(0, ended(3), json!({})), status(2, backing_off(), ended(5)), "restart 2", "start 5"),
        ] {
            let expected = Restart { note: note.into(), started_at: Some(started_at.into()) };
            assert_eq!(between(&last, &next), Some(expected));
            assert_eq!(between(&next, &next), None);
        }
    }

    #[test]
    fn a_created_container_is_told_from_one_that_backs_off() {
        assert!(is_about_to_start(&status(1, json!({ "waiting": {} }), ended(3))));
        assert!(!is_about_to_start(&status(1, json!({ "waiting": { "reason": "CrashLoopBackOff" } }), ended(3))));
    }
}
