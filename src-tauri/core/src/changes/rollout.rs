//! Follows rollouts until they settle, by the rules of `kubectl rollout status`.

use std::time::Duration;

use kubetend_common::ErrorCode;
use kubetend_kinds::object::{condition, list, meta, text};
use serde_json::Value as Json;
use tokio::time::{Instant, sleep};

use super::{
    Effect, Progress,
    ProgressState::{Failed, Held, Running, Settled, Stopped},
    address::Address,
    client::Client,
    pair::Pair,
    revisions::selector,
};

pub const WORKLOADS: [&str; 3] = ["deployments.apps", "statefulsets.apps", "daemonsets.apps"];
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

pub struct Rollout {
    address: Address,
    uid: String,
    /// The part of the spec that the change was about, and what it made of that.
    aim: (&'static str, Json),
    /// The `Progressing` condition from before the change. It can outlast the change by several syncs.
    old_condition: Json,
    started: Instant,
    progress: Progress,
}

impl Rollout {
    /// If the change has set one off.
    pub fn of(pair: &Pair) -> Option<Self> {
        let pair = pair.of_whole_object();
        let after =
            pair.after.as_ref().filter(|_| pair.address.is(&WORKLOADS) && pair.effect() != Effect::Unchanged)?;
        let differs =
            |part: &&str| pair.before.as_ref().is_none_or(|before| before["spec"][part] != after["spec"][part]);
        let part = ["template", "replicas", "paused"]
            .into_iter()
            .find(differs)
            .filter(|part| *part == "replicas" || after["spec"]["paused"] != true)?;
        Some(Self {
            address: pair.address.without_subresource(),
            // A dry run gives a new object another uid than it gets.
            uid: pair.before.as_ref().map(|before| meta(before, "uid").to_owned()).unwrap_or_default(),
            aim: (part, after["spec"][part].clone()),
            old_condition: condition(after, "Progressing").clone(),
            started: Instant::now(),
            progress: Progress::new(Running, "Waiting for the controller", 0, 0),
        })
    }

    /// The message of a missed deadline, if that is this rollout's.
    fn missed_deadline<'a>(&self, object: &'a Json) -> Option<&'a str> {
        let progressing = condition(object, "Progressing");
        let deadline = Duration::from_secs(object["spec"]["progressDeadlineSeconds"].as_u64().unwrap_or(600));
        let is_ours = *progressing != self.old_condition || self.started.elapsed() > deadline;
        (progressing["reason"] == "ProgressDeadlineExceeded" && is_ours).then(|| text(&progressing["message"]))
    }

    async fn update(&mut self, client: &Client) {
        let Progress { done, total, .. } = self.progress;
        self.progress =
            match client.find(&self.address).await.and_then(|found| self.address.require(found, Some(&self.uid))) {
                Ok(object) if object["spec"][self.aim.0] != self.aim.1 => {
                    Progress::new(Stopped, "A later change has taken its place", done, total)
                }
                Ok(object) => {
                    let progress =
                        progress_of(&self.address, &object, self.aim.0 == "replicas", self.missed_deadline(&object));
                    let is_stalled = progress.state == Running && progress.done == done;
                    match if is_stalled { obstacle(client, &self.address, &object).await } else { None } {
                        Some(why) => {
                            Progress { state: Held, message: format!("{}; {why}", progress.message), ..progress }
                        }
                        None => progress,
                    }
                }
                Err(error)
                    if matches!(
                        error.code,
                        ErrorCode::NotFound | ErrorCode::Conflict | ErrorCode::Forbidden | ErrorCode::PreviewVoid
                    ) =>
                {
                    Progress::new(Stopped, error.message, done, total)
                }
                Err(error) => Progress::new(Held, format!("Its progress cannot be read: {error}"), done, total),
            };
    }
}

/// What keeps its newest pod from running.
async fn obstacle(client: &Client, address: &Address, workload: &Json) -> Option<String> {
    let path =
        format!("{}?limit=50&labelSelector={}", address.path_in_same_namespace("/api/v1", "pods"), selector(workload));
    let why = |pod: &Json| {
        let statuses =
            ["initContainerStatuses", "containerStatuses"].into_iter().flat_map(|it| list(&pod["status"][it]));
        let mut reasons = statuses
            .map(|it| &it["state"]["waiting"])
            .chain(list(&pod["status"]["conditions"]))
            .map(|it| text(&it["reason"]));
        let reason =
            reasons.find(|it| ["Err", "BackOff", "Invalid", "Unschedulable"].iter().any(|word| it.contains(word)))?;
        Some(format!("{} has {reason}", meta(pod, "name")))
    };
    client.list(&path).await.ok()?.iter().rev().max_by_key(|pod| meta(pod, "creationTimestamp")).and_then(why)
}

pub async fn follow(client: &Client, mut rollouts: Vec<Rollout>, report: impl Fn(Progress)) {
    let mut pause = FIRST_PAUSE;
    while rollouts.iter().any(|it| it.progress.state.is_in_progress()) {
        for rollout in rollouts.iter_mut().filter(|it| it.progress.state.is_in_progress()) {
            rollout.update(client).await;
        }
        let Some(progress) = sum(&rollouts) else { return };
        let is_in_progress = progress.state.is_in_progress();
        report(progress);
        if is_in_progress {
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause.mul_f32(1.2));
        }
    }
}

/// `None` if there is none.
pub fn sum(rollouts: &[Rollout]) -> Option<Progress> {
    Progress::sum(&rollouts.iter().map(|it| (it.address.title(), &it.progress)).collect::<Vec<_>>())
}

fn progress_of(address: &Address, object: &Json, is_scaled: bool, missed_deadline: Option<&str>) -> Progress {
    let (spec, status) = (&object["spec"], &object["status"]);
    let number = |field: &str| status[field].as_u64().unwrap_or_default();
    let (wanted, present, updated, ready) = match address.kind.plural() {
        "daemonsets" => {
            let wanted = number("desiredNumberScheduled");
            (wanted, 0, number("updatedNumberScheduled"), number("numberAvailable"))
        }
        kind => {
            let ready = number(if kind == "deployments" { "availableReplicas" } else { "readyReplicas" });
            (spec["replicas"].as_u64().unwrap_or(1), number("replicas"), number("updatedReplicas"), ready)
        }
    };
    // A paused one is scaled all the same, with the pods that it has.
    let updated = if is_scaled && spec["paused"] == true { present } else { updated };
    let strategy = &spec["updateStrategy"];
    let spared = strategy["rollingUpdate"]["partition"].as_u64().unwrap_or_default();
    let condition = |reason: &str| list(&status["conditions"]).iter().find(|it| it["reason"] == reason);
    // Of the pods that are ready, as many as there are old ones may be old.
    let new_and_ready = ready.saturating_sub(present.saturating_sub(updated)).min(updated).min(wanted);
    let say = |state, message: String| {
        Progress::new(state, message, if state == Settled { wanted } else { new_and_ready }, wanted)
    };

    if number("observedGeneration") < object["metadata"]["generation"].as_u64().unwrap_or_default() {
        Progress::new(Running, "Waiting for the controller", 0, wanted)
    } else if let Some(message) = missed_deadline {
        say(Failed, message.into())
    } else if let Some(refused) = condition("FailedCreate") {
        say(Held, text(&refused["message"]).into())
    } else if updated < wanted.saturating_sub(spared) && spec["paused"] == true && !is_scaled {
        say(Stopped, "It is paused".into())
    } else if updated < wanted.saturating_sub(spared) && strategy["type"] == "OnDelete" {
        say(Stopped, "Each pod is updated when it is deleted".into())
    } else if updated < wanted.saturating_sub(spared) {
        say(Running, format!("{new_and_ready} of {wanted} new pods are ready"))
    } else if present > wanted {
        say(Running, format!("{new_and_ready} of {wanted} new pods are ready, and {} more must stop", present - wanted))
    } else if ready < wanted {
        say(Running, format!("{ready} of {wanted} pods are ready"))
    } else {
        say(Settled, "Rolled out".into())
    }
}
