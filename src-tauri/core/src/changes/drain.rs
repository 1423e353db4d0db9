//! Evicts a node's pods in rounds, as disruption budgets let them go.

use std::{collections::HashSet, time::Duration};

use futures_util::{StreamExt, stream};
use kubetend_client::{Verb, WriteResponse, escape};
use kubetend_common::{Error, ErrorCode, ErrorDetail, Result, text::count};
use kubetend_kinds::{builtin::pod::Pod, parse, untyped::meta};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tokio::time::{Instant, sleep};

use super::{
    Eviction, Progress, ProgressState,
    address::Address,
    client::{ChangeClient, Request},
    effects::{self, RelatedObjects},
    pair::{Pair, Removal},
};

const ROUND_INTERVAL: Duration = Duration::from_secs(1);
/// How long kubectl waits before it asks for an eviction again.
const RETRY_AFTER: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DrainOptions {
    pub force: bool,
    pub delete_empty_dir_data: bool,
    pub grace_period: Option<u32>,
}

pub struct Drain {
    pub node: Address,
    pub uid: String,
    pub options: DrainOptions,
    /// The uids of the pods whose loss the user has confirmed. Any other pod that would lose something is not evicted.
    pub accepted: HashSet<String>,
}

/// What the server says to an eviction.
pub enum EvictionResponse {
    /// The pod is being evicted, or is gone already.
    Accepted,
    HeldByBudget(String),
    NamespaceTerminating,
    Refused(Error),
}

pub fn pod_name(pod: &Json) -> String {
    format!("{}/{}", meta(pod, "namespace"), meta(pod, "name"))
}

pub fn eviction(pod: &Json) -> Pair {
    Pair { removal: Removal::Evict, ..Pair::new(Address::of_pod(pod), Some(pod.clone()), None) }
}

/// Returns what evicting the pod loses, if the user must type a name to confirm that.
pub fn needs_consent(pod: &Json) -> Option<String> {
    let losses = effects::losses(&eviction(pod), &RelatedObjects::default());
    losses.into_iter().find(|loss| loss.needs_name).map(|loss| loss.message)
}

pub struct NodePods {
    pub to_evict: Vec<Json>,
    /// How many DaemonSet pods and static pods a drain leaves on the node.
    pub staying: usize,
}

pub async fn pods_on(client: &ChangeClient, node: &str) -> Result<NodePods> {
    let path = format!("/api/v1/pods?fieldSelector={}", escape(&format!("spec.nodeName={node}")));
    let stays = |pod: &Json| parse::<Pod>(pod).stays_in_drain();
    let (staying, to_evict): (Vec<_>, _) = client.list(&path).await?.into_iter().partition(stays);
    Ok(NodePods { to_evict, staying: staying.len() })
}

pub async fn try_eviction(client: &ChangeClient, pod: &Json, options: DrainOptions) -> Result<EvictionResponse> {
    interpret_reply(client.dry_run(&request(pod, options)).await)
}

fn request(pod: &Json, options: DrainOptions) -> Request {
    let address = Address::of_pod(pod);
    let body = json!({
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": { "namespace": address.namespace, "name": address.name },
        "deleteOptions": { "gracePeriodSeconds": options.grace_period, "preconditions": { "uid": meta(pod, "uid") } },
    });
    // A drain is a change to the cluster as a whole.
    Request {
        path: format!("{}/eviction", address.path()),
        namespace: None,
        ..Request::new(Verb::Create, &address, body)
    }
}

/// Interprets the reply to an eviction. It fails only for an error that is not about this pod.
fn interpret_reply(reply: Result<WriteResponse>) -> Result<EvictionResponse> {
    let Err(error) = reply else { return Ok(EvictionResponse::Accepted) };
    match error.detail {
        Some(ErrorDetail::HttpStatus(429)) => {
            Ok(EvictionResponse::HeldByBudget(format!("{}.", error.message.trim_end_matches('.'))))
        }
        Some(ErrorDetail::HttpStatus(403)) if error.message.contains("is being terminated") => {
            Ok(EvictionResponse::NamespaceTerminating)
        }
        // It is gone, or another pod has its name.
        _ if matches!(error.code, ErrorCode::NotFound | ErrorCode::Conflict) => Ok(EvictionResponse::Accepted),
        // Under two budgets, the server answers 500.
        Some(ErrorDetail::HttpStatus(400 | 402..=500)) => Ok(EvictionResponse::Refused(error)),
        _ => Err(error),
    }
}

/// A pod that is to leave the node.
struct LeavingPod {
    /// Only the pod's metadata is kept.
    pod: Json,
    state: ProgressState,
    message: String,
    next_try: Instant,
}

impl LeavingPod {
    fn set(&mut self, state: ProgressState, message: impl Into<String>) {
        self.state = state;
        self.message = message.into();
    }
}

impl Drain {
    pub async fn run(&self, client: &ChangeClient, report: impl Fn(Progress)) {
        let mut leaving = None;
        loop {
            let outcome = self.round(client, &mut leaving).await;
            let mut progress = total_progress(leaving.as_deref().unwrap_or_default());
            if let Err(error) = outcome {
                progress.state = match error.code {
                    ErrorCode::Forbidden => ProgressState::Failed,
                    ErrorCode::Conflict | ErrorCode::NotFound | ErrorCode::PreviewVoid => ProgressState::Stopped,
                    _ => ProgressState::Held,
                };
                progress.message = error.message;
            }
            let is_in_progress = progress.state.is_in_progress();
            report(progress);
            if !is_in_progress {
                return;
            }
            sleep(ROUND_INTERVAL).await;
        }
    }

    /// Evicts the pods that are due. As with kubectl, a pod that arrives after the first round is ignored.
    async fn round(&self, client: &ChangeClient, leaving: &mut Option<Vec<LeavingPod>>) -> Result<()> {
        let node = self.node.require(client.find(&self.node).await?, Some(&self.uid))?;
        if node["spec"]["unschedulable"] != true {
            return Err(Error::conflict(format!("{} is not cordoned, so no more pods are evicted", self.node.name)));
        }
        let present = pods_on(client, &self.node.name).await?.to_evict;
        let leaving = leaving.get_or_insert_with(|| present.iter().map(|pod| self.leaving_pod(pod)).collect());
        let mut due = Vec::new();
        for it in leaving.iter_mut() {
            match present.iter().find(|pod| meta(pod, "uid") == meta(&it.pod, "uid")) {
                None => it.set(ProgressState::Settled, "Gone"),
                Some(pod) if !meta(pod, "deletionTimestamp").is_empty() => it.set(ProgressState::Running, "Stopping"),
                Some(_) if it.state.is_in_progress() && it.next_try <= Instant::now() => {
                    due.push(self.evict(client, it))
                }
                Some(_) => {}
            }
        }
        stream::iter(due).buffer_unordered(8).collect::<Vec<_>>().await.into_iter().collect()
    }

    fn leaving_pod(&self, pod: &Json) -> LeavingPod {
        let (state, message) = match needs_consent(pod).filter(|_| !self.accepted.contains(meta(pod, "uid"))) {
            Some(loss) => (ProgressState::Failed, format!("It came after the preview, and {loss}")),
            None => (ProgressState::Running, "Waiting".into()),
        };
        LeavingPod { pod: json!({ "metadata": pod["metadata"] }), state, message, next_try: Instant::now() }
    }

    /// If the answer is lost, the next round sees whether the pod is stopping before it asks again.
    async fn evict(&self, client: &ChangeClient, leaving: &mut LeavingPod) -> Result<()> {
        match interpret_reply(client.send(&request(&leaving.pod, self.options)).await)? {
            EvictionResponse::Accepted => leaving.set(ProgressState::Running, "Stopping"),
            EvictionResponse::HeldByBudget(why) => leaving.set(ProgressState::Held, why),
            EvictionResponse::NamespaceTerminating => {
                leaving.set(ProgressState::Running, "It is deleted with its namespace")
            }
            EvictionResponse::Refused(error) => leaving.set(ProgressState::Failed, error.message),
        }
        leaving.next_try = Instant::now() + RETRY_AFTER;
        Ok(())
    }
}

fn total_progress(leaving: &[LeavingPod]) -> Progress {
    use ProgressState::{Failed, Held, Running, Settled};
    let number = |state| leaving.iter().filter(|it| it.state == state).count();
    let held = number(Held);
    let running = number(Running);
    let failed = number(Failed);
    let (state, message) = if held > 0 {
        (Held, format!("A PodDisruptionBudget blocks the eviction of {}", count(held, "pod")))
    } else if running > 0 {
        (Running, format!("Waiting for {} to stop", count(running, "pod")))
    } else if failed > 0 {
        (Failed, format!("{} could not be evicted", count(failed, "pod")))
    } else {
        (Settled, "Drained".into())
    };
    let eviction = |it: &LeavingPod| Eviction { pod: pod_name(&it.pod), state: it.state, message: it.message.clone() };
    let evictions = leaving.iter().map(eviction).collect();
    Progress { evictions, ..Progress::new(state, message, number(Settled) as u64, leaving.len() as u64) }
}
