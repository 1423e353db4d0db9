//! Follows rollouts until they settle, by the rules of `kubectl rollout status`.

use std::time::Duration;

use serde_json::Value as Json;
use tokio::time::sleep;

use super::{
    Effect, Progress,
    ProgressState::{Failed, Held, Running, Settled, Stopped},
    address::{Address, items},
    revisions::selector,
    step::Done,
    wire::Wire,
};
use crate::{
    model::ErrorCode,
    object::{list, meta, text},
};

pub const WORKLOADS: [&str; 3] = ["deployments.apps", "statefulsets.apps", "daemonsets.apps"];
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

pub struct Rollout {
    address: Address,
    uid: String,
    /// The part of the spec that the change was about, and what it made of that.
    aim: (&'static str, Json),
    progress: Progress,
}

impl Rollout {
    /// If the step has set one off.
    pub fn of(address: &Address, done: &Done) -> Option<Self> {
        let after = done.after.as_ref().filter(|_| address.is(&WORKLOADS) && done.effect() != Effect::Unchanged)?;
        let differs =
            |part: &&str| done.before.as_ref().is_none_or(|before| before["spec"][part] != after["spec"][part]);
        let part =
            ["template", "replicas", "paused"].into_iter().find(differs).filter(|_| after["spec"]["paused"] != true)?;
        Some(Self {
            address: Address { is_scale: false, ..address.clone() },
            uid: meta(after, "uid").to_owned(),
            aim: (part, aimed(after, part)),
            progress: Progress::new(Running, "Waiting for the controller", 0, 0),
        })
    }

    async fn look(&mut self, wire: &Wire) {
        let Progress { done, total, .. } = self.progress;
        self.progress = match wire
            .find(&self.address)
            .await
            .and_then(|found| self.address.expect(found, Some(&self.uid)))
        {
            Ok(object) if aimed(&object, self.aim.0) != self.aim.1 => {
                Progress::new(Stopped, "A later change has taken its place", done, total)
            }
            Ok(object) => {
                let progress = judge(&self.address, &object, self.aim.0 == "replicas");
                let is_stalled = progress.state == Running && progress.done == done;
                match if is_stalled { obstacle(wire, &self.address, &object).await } else { None } {
                    Some(why) => Progress { state: Held, message: format!("{}; {why}", progress.message), ..progress },
                    None => progress,
                }
            }
            Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::Conflict | ErrorCode::Forbidden) => {
                Progress::new(Stopped, error.message, done, total)
            }
            Err(error) => Progress::new(Held, format!("Its progress cannot be read: {error}"), done, total),
        };
    }
}

/// What keeps its newest pod from running.
async fn obstacle(wire: &Wire, address: &Address, workload: &Json) -> Option<String> {
    let path = format!("{}?limit=50&labelSelector={}", address.beside("/api/v1", "pods"), selector(workload));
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
    items(&wire.session().ok()?, &path)
        .await
        .ok()?
        .iter()
        .rev()
        .max_by_key(|pod| meta(pod, "creationTimestamp"))
        .and_then(why)
}

/// A scale leaves out a count of none, and the object does not.
fn aimed(object: &Json, part: &str) -> Json {
    Some(object["spec"][part].clone()).filter(|value| *value != 0).unwrap_or_default()
}

pub async fn follow(wire: &Wire, mut rollouts: Vec<Rollout>, report: impl Fn(Progress)) {
    let mut pause = FIRST_PAUSE;
    while rollouts.iter().any(|it| it.progress.state.goes_on()) {
        for rollout in rollouts.iter_mut().filter(|it| it.progress.state.goes_on()) {
            rollout.look(wire).await;
        }
        let progress = sum(&rollouts);
        let goes_on = progress.state.goes_on();
        report(progress);
        if goes_on {
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause.mul_f32(1.2));
        }
    }
}

/// It speaks for the one that is furthest from done.
pub fn sum(rollouts: &[Rollout]) -> Progress {
    let first = [Held, Running, Failed, Stopped, Settled]
        .into_iter()
        .find_map(|state| rollouts.iter().find(|it| it.progress.state == state));
    let (state, message) = match first {
        Some(it) if rollouts.len() > 1 && it.progress.state != Settled => {
            (it.progress.state, format!("{}: {}", it.address.title(), it.progress.message))
        }
        Some(it) => (it.progress.state, it.progress.message.clone()),
        None => (Settled, String::new()),
    };
    let add =
        |part: fn(&Progress) -> u64| rollouts.iter().fold(0, |sum: u64, it| sum.saturating_add(part(&it.progress)));
    Progress::new(state, message, add(|it| it.done), add(|it| it.total))
}

fn judge(address: &Address, object: &Json, is_scaled: bool) -> Progress {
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
    } else if let Some(late) = condition("ProgressDeadlineExceeded") {
        say(Failed, text(&late["message"]).into())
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
