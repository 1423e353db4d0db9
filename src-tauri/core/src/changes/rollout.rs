//! Tells how far a rollout has come.

use kubetend_common::clock::now_ms;
use kubetend_kinds::{
    Object,
    builtin::workload::{self, RolloutState, Workload},
    health::{Condition, HealthIssue, ReportedStatus, Verdict},
    parse,
    resources::{PODS, WORKLOADS},
};
use serde_json::Value as Json;
use tokio::time::Instant;

use super::{Effect, Progress, ProgressState, address::Address, client::ChangeClient, pair::Pair, revisions::selector};

pub struct Rollout {
    /// The field of the spec whose change has started the rollout.
    changed_field: &'static str,
    /// The value that the change gave that field.
    new_value: Json,
    /// The `Progressing` condition from before the change.
    old_condition: Option<Condition>,
    started: Instant,
}

impl Rollout {
    /// Returns the rollout that a change starts, if it starts one.
    pub fn of(pair: &Pair) -> Option<Self> {
        let pair = pair.of_whole_object();
        if !pair.address.is(&WORKLOADS) || pair.effect() == Effect::Unchanged {
            return None;
        }
        let after = pair.after.as_ref()?;
        let differs =
            |field: &&str| pair.before.as_ref().is_none_or(|before| before["spec"][field] != after["spec"][field]);
        let changed_field = ["template", "replicas", "paused"].into_iter().find(differs)?;
        if after["spec"]["paused"] == true && changed_field != "replicas" {
            return None;
        }
        Some(Self {
            changed_field,
            new_value: after["spec"][changed_field].clone(),
            old_condition: parse::<ReportedStatus>(&after["status"]).condition("Progressing").cloned(),
            started: Instant::now(),
        })
    }

    pub async fn progress(
        &self,
        client: &ChangeClient,
        address: &Address,
        workload: &Json,
        last: &Progress,
    ) -> Progress {
        if workload["spec"][self.changed_field] != self.new_value {
            return last.with_state(ProgressState::Stopped, "Superseded by a later change".into());
        }
        let Some(progress) = self.progress_of(address, workload) else { return last.clone() };
        let is_stalled = progress.state == ProgressState::Running && progress.done == last.done;
        if is_stalled && let Some((pod, issue)) = issue_of_newest_pod(client, address, workload).await {
            let message = format!("{}; {pod} {}", progress.message, issue.cause);
            return Progress { verdict: Some(issue.verdict), ..progress.with_state(ProgressState::Held, message) };
        }
        progress
    }

    fn progress_of(&self, address: &Address, workload: &Json) -> Option<Progress> {
        let object = Object::parse(&address.kind.resource, workload);
        let trigger = workload::RolloutTrigger {
            is_scaling: self.changed_field == "replicas",
            old_condition: self.old_condition.as_ref(),
            elapsed: self.started.elapsed(),
        };
        let status = object.as_kind::<Workload>()?.rollout_status(&object.reported, &trigger);
        let (state, verdict) = match status.state {
            RolloutState::Running => (ProgressState::Running, Some(Verdict::Progressing)),
            RolloutState::Blocked => (ProgressState::Held, Some(Verdict::Degraded)),
            RolloutState::Complete if status.total == 0 => (ProgressState::Settled, Some(Verdict::Suspended)),
            RolloutState::Complete => (ProgressState::Settled, Some(Verdict::Healthy)),
            RolloutState::Failed => (ProgressState::Failed, Some(Verdict::Degraded)),
            RolloutState::Stopped => (ProgressState::Stopped, None),
        };
        Some(Progress { verdict, ..Progress::new(state, status.message, status.done, status.total) })
    }
}

/// Returns the name of a workload's newest pod, and its issue, if it has one.
async fn issue_of_newest_pod(
    client: &ChangeClient,
    address: &Address,
    workload: &Json,
) -> Option<(String, HealthIssue)> {
    let collection = address.path_in_same_namespace("/api/v1", PODS);
    let pods = client.list(&format!("{collection}?limit=50&labelSelector={}", selector(workload))).await.ok()?;
    let workload = Object::parse(&address.kind.resource, workload);
    let own_pods = pods.iter().map(|pod| Object::parse(PODS, pod)).filter(|pod| workload.controls(pod));
    let newest = own_pods.rev().max_by_key(|pod| pod.metadata.creation_timestamp.ms())?;
    let issue = newest.active_issue(now_ms())?;
    Some((newest.metadata.name, issue))
}
