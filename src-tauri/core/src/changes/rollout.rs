//! Follows rollouts until they end.

use std::time::Duration;

use kubetend_common::{Error, ErrorCode, clock::now_ms};
use kubetend_kinds::{
    Object,
    builtin::workload::{self, RolloutState, Workload},
    health::{Condition, HealthIssue, ReportedStatus, Verdict},
    parse,
    resources::{PODS, WORKLOADS},
    untyped::meta,
};
use serde_json::Value as Json;
use tokio::time::{Instant, sleep};

use super::{Effect, Progress, ProgressState, address::Address, client::ChangeClient, pair::Pair, revisions::selector};

const FIRST_POLL_INTERVAL: Duration = Duration::from_millis(250);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(3);

pub struct RolloutTracker {
    address: Address,
    uid: String,
    /// The field of the spec whose change has started the rollout.
    changed_field: &'static str,
    /// The value that the change gave that field.
    new_value: Json,
    /// The `Progressing` condition from before the change.
    old_condition: Option<Condition>,
    started: Instant,
    progress: Progress,
}

impl RolloutTracker {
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
            address: pair.address.without_subresource(),
            // A dry run gives a new object another uid than it gets.
            uid: pair.before.as_ref().map(|before| meta(before, "uid").to_owned()).unwrap_or_default(),
            changed_field,
            new_value: after["spec"][changed_field].clone(),
            old_condition: parse::<ReportedStatus>(&after["status"]).condition("Progressing").cloned(),
            started: Instant::now(),
            progress: Progress::new(ProgressState::Running, "Waiting for the controller", 0, 0),
        })
    }

    async fn update(&mut self, client: &ChangeClient) {
        let found = client.find(&self.address).await.and_then(|found| self.address.require(found, Some(&self.uid)));
        let workload = match found {
            Ok(workload) => workload,
            Err(error) if is_final(&error) => return self.set_state(ProgressState::Stopped, error.message),
            Err(error) => return self.set_state(ProgressState::Held, format!("Its progress cannot be read: {error}")),
        };
        if workload["spec"][self.changed_field] != self.new_value {
            return self.set_state(ProgressState::Stopped, "Superseded by a later change".into());
        }
        let Some(progress) = self.progress_of(&workload) else { return };
        let is_stalled = progress.state == ProgressState::Running && progress.done == self.progress.done;
        self.progress = progress;
        if is_stalled && let Some((pod, issue)) = issue_of_newest_pod(client, &self.address, &workload).await {
            self.set_state(ProgressState::Held, format!("{}; {pod} {}", self.progress.message, issue.cause));
            self.progress.verdict = Some(issue.verdict);
        }
    }

    fn set_state(&mut self, state: ProgressState, message: String) {
        self.progress.state = state;
        self.progress.verdict = None;
        self.progress.message = message;
    }

    fn progress_of(&self, workload: &Json) -> Option<Progress> {
        let object = Object::parse(&self.address.kind.resource, workload);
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

/// Returns whether reading the workload again would fail in the same way.
fn is_final(error: &Error) -> bool {
    matches!(error.code, ErrorCode::NotFound | ErrorCode::Conflict | ErrorCode::Forbidden | ErrorCode::PreviewVoid)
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

pub async fn follow(client: &ChangeClient, mut rollouts: Vec<RolloutTracker>, report: impl Fn(Progress)) {
    let mut interval = FIRST_POLL_INTERVAL;
    while rollouts.iter().any(|it| it.progress.state.is_in_progress()) {
        for rollout in rollouts.iter_mut().filter(|it| it.progress.state.is_in_progress()) {
            rollout.update(client).await;
        }
        let Some(progress) = sum(&rollouts) else { return };
        let is_in_progress = progress.state.is_in_progress();
        report(progress);
        if is_in_progress {
            sleep(interval).await;
            interval = MAX_POLL_INTERVAL.min(interval.mul_f32(1.2));
        }
    }
}

/// Returns the progress of all the rollouts together, or `None` if there is no rollout.
pub fn sum(rollouts: &[RolloutTracker]) -> Option<Progress> {
    Progress::sum(&rollouts.iter().map(|it| (it.address.title(), &it.progress)).collect::<Vec<_>>())
}
