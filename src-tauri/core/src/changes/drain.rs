//! Evicts a node's pods in rounds, as disruption budgets let them go.

use std::{collections::HashSet, time::Duration};

use futures_util::{StreamExt, stream};
use serde_json::{Value as Json, json};
use tokio::time::{Instant, sleep};

use super::{
    Eviction, Progress, ProgressState,
    address::{Address, items},
    wire::{Wire, Write},
};
use crate::{
    cluster::{Verb, escape, pod_path},
    model::{Detail, Error, ErrorCode, Result},
    object::{controller, list, meta, text},
    util::count,
};

const ROUND: Duration = Duration::from_secs(1);
/// How long kubectl waits before it asks a budget again.
const BUDGET_PAUSE: Duration = Duration::from_secs(5);

pub struct Drain {
    pub node: Address,
    pub uid: Option<String>,
    pub grace_period: Option<u32>,
    /// The pods whose loss was previewed, by uid. Any other that would be lost is left.
    pub accepted: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Risk {
    Unmanaged,
    EmptyDir,
}

impl Risk {
    /// The option that accepts it.
    pub fn option(self) -> &'static str {
        if self == Self::Unmanaged { "force" } else { "deleteEmptyDirData" }
    }

    pub fn of(self, pod: &Json) -> String {
        match self {
            Self::Unmanaged => format!("{} has no controller to make it again", pod_name(pod)),
            Self::EmptyDir => format!("{} has an emptyDir, whose data is deleted with it", pod_name(pod)),
        }
    }
}

pub fn pod_name(pod: &Json) -> String {
    format!("{}/{}", meta(pod, "namespace"), meta(pod, "name"))
}

fn has_ended(pod: &Json) -> bool {
    matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed")
}

pub fn risks(pod: &Json) -> impl Iterator<Item = Risk> + use<> {
    let has_data = list(&pod["spec"]["volumes"]).iter().any(|volume| volume["emptyDir"].is_object());
    let (risks, runs) =
        ([controller(pod).is_none().then_some(Risk::Unmanaged), has_data.then_some(Risk::EmptyDir)], !has_ended(pod));
    risks.into_iter().flatten().filter(move |_| runs)
}

/// The pods that are to go, and how many stay.
pub async fn pods_on(wire: &Wire, node: &str) -> Result<(Vec<Json>, usize)> {
    let path = format!("/api/v1/pods?fieldSelector={}", escape(&format!("spec.nodeName={node}")));
    let stays = |pod: &Json| {
        let is_daemon = controller(pod).is_some_and(|owner| owner["kind"] == "DaemonSet") && !has_ended(pod);
        is_daemon || pod["metadata"]["annotations"]["kubernetes.io/config.mirror"].is_string()
    };
    let (staying, going): (Vec<_>, _) = items(&wire.session()?, &path).await?.into_iter().partition(stays);
    Ok((going, staying.len()))
}

/// Returns what holds it up, if anything does.
pub async fn evict(wire: &Wire, pod: &Json, grace_period: Option<u32>) -> Result<Option<String>> {
    let (namespace, name) = (meta(pod, "namespace"), meta(pod, "name"));
    let body = json!({
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": { "namespace": namespace, "name": name },
        "deleteOptions": { "gracePeriodSeconds": grace_period, "preconditions": { "uid": meta(pod, "uid") } },
    });
    let path = format!("{}/eviction", pod_path(namespace, name));
    match wire.send(Write { verb: Verb::Create, path, body, force: false }).await {
        Err(error) if error.has_status(429) => Ok(Some(format!("{}.", error.message.trim_end_matches('.')))),
        // It is gone, or another pod has its name.
        Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::Conflict) => Ok(None),
        outcome => outcome.map(|_| None),
    }
}

struct Leaver {
    pod: Json,
    state: ProgressState,
    message: String,
    ask_at: Instant,
}

impl Leaver {
    fn is_now(&mut self, state: ProgressState, message: impl Into<String>) {
        (self.state, self.message) = (state, message.into());
    }
}

impl Drain {
    pub async fn run(&self, wire: &Wire, report: impl Fn(Progress)) {
        let mut leavers = None;
        loop {
            let outcome = self.round(wire, &mut leavers).await;
            let mut progress = tally(leavers.as_deref().unwrap_or_default());
            if let Err(error) = outcome {
                progress.state = match error.code {
                    ErrorCode::Forbidden => ProgressState::Failed,
                    ErrorCode::Conflict | ErrorCode::NotFound => ProgressState::Stopped,
                    _ => ProgressState::Held,
                };
                progress.message = error.message;
            }
            let goes_on = progress.state.goes_on();
            report(progress);
            if !goes_on {
                return;
            }
            sleep(ROUND).await;
        }
    }

    /// The pods are those of the first round, as with kubectl.
    async fn round(&self, wire: &Wire, leavers: &mut Option<Vec<Leaver>>) -> Result<()> {
        let node = self.node.expect(wire.find(&self.node).await?, self.uid.as_deref())?;
        if node["spec"]["unschedulable"] != true {
            return Err(Error::conflict(format!("{} was uncordoned, so no more pods are evicted", self.node.name)));
        }
        let (present, _) = pods_on(wire, &self.node.name).await?;
        let leavers = leavers.get_or_insert_with(|| present.iter().map(|pod| self.leaver(pod)).collect());
        let mut due = Vec::new();
        for leaver in leavers.iter_mut() {
            match present.iter().find(|pod| meta(pod, "uid") == meta(&leaver.pod, "uid")) {
                None => leaver.is_now(ProgressState::Settled, "Gone"),
                Some(pod) if !meta(pod, "deletionTimestamp").is_empty() => {
                    leaver.is_now(ProgressState::Running, "Stopping")
                }
                Some(_) if leaver.state.goes_on() && leaver.ask_at <= Instant::now() => {
                    due.push(self.ask(wire, leaver))
                }
                Some(_) => {}
            }
        }
        stream::iter(due).buffer_unordered(8).collect::<Vec<_>>().await.into_iter().collect()
    }

    fn leaver(&self, pod: &Json) -> Leaver {
        let (state, message) = match risks(pod).next().filter(|_| !self.accepted.contains(meta(pod, "uid"))) {
            Some(risk) => (ProgressState::Failed, format!("It came after the preview, and {}", risk.of(pod))),
            None => (ProgressState::Running, "Waiting".into()),
        };
        Leaver { pod: json!({ "metadata": pod["metadata"] }), state, message, ask_at: Instant::now() }
    }

    /// If the answer is lost, the next round sees whether the pod is stopping before it asks again.
    async fn ask(&self, wire: &Wire, leaver: &mut Leaver) -> Result<()> {
        match evict(wire, &leaver.pod, self.grace_period).await {
            Ok(None) => leaver.is_now(ProgressState::Running, "Stopping"),
            Ok(Some(budget)) => leaver.is_now(ProgressState::Held, budget),
            Err(error) if matches!(error.detail, Some(Detail::Status(..502))) => {
                leaver.is_now(ProgressState::Failed, error.message);
            }
            Err(error) => return Err(error),
        }
        leaver.ask_at = Instant::now() + BUDGET_PAUSE;
        Ok(())
    }
}

fn tally(leavers: &[Leaver]) -> Progress {
    let number = |state| leavers.iter().filter(|leaver| leaver.state == state).count();
    let (state, message) =
        match (number(ProgressState::Held), number(ProgressState::Running), number(ProgressState::Failed)) {
            (held @ 1.., ..) => (ProgressState::Held, format!("A disruption budget holds up {}", count(held, "pod"))),
            (_, running @ 1.., _) => (ProgressState::Running, format!("Waiting for {} to stop", count(running, "pod"))),
            (.., failed @ 1..) => (ProgressState::Failed, format!("{} could not be evicted", count(failed, "pod"))),
            _ => (ProgressState::Settled, "Drained".into()),
        };
    let eviction = |it: &Leaver| Eviction { pod: pod_name(&it.pod), state: it.state, message: it.message.clone() };
    let evictions = leavers.iter().map(eviction).collect();
    Progress { evictions, ..Progress::new(state, message, number(ProgressState::Settled) as u64, leavers.len() as u64) }
}
