//! Keeps track of the pods that a target or a selector stands for.

use std::{collections::BTreeMap, convert::Infallible, sync::Arc, time::Duration};

use kubetend_client::{Pod, pod_path};
use kubetend_common::{ErrorCode, Result, Status, WatchRequest, WatcherState};
use tokio::{sync::watch, time::sleep};

use super::target::{ResolvedTarget, ServicePort, Target};
use crate::{
    registry::{ContextHandle, JobStatus},
    watch::{Backoff, Delta, OwnedWatcher, Verdict},
};

/// A Service's selector can change.
/// The Service is polled, not watched, because that needs no more rights than kubectl does.
const SERVICE_POLL_PERIOD: Duration = Duration::from_secs(10);
/// A pod is polled for a user who may get it but may not list it.
const POD_POLL_PERIOD: Duration = Duration::from_secs(2);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum PodSelection {
    Target { namespace: String, target: Target },
    Labels { namespace: Option<String>, selector: String },
}

pub struct KnownPods {
    /// Unless this status is live, `pods` holds the last known state.
    pub status: Status,
    /// The key is `namespace/name`.
    pub pods: BTreeMap<String, Arc<Pod>>,
    pub service_ports: Vec<ServicePort>,
}

/// Spawns a task that keeps the returned pods up to date until the job's current run ends.
pub fn track(
    context_handle: &ContextHandle,
    job_status: &Arc<JobStatus>,
    selection: PodSelection,
) -> watch::Receiver<KnownPods> {
    let initial =
        KnownPods { status: Status::new(WatcherState::Starting), pods: BTreeMap::new(), service_ports: Vec::new() };
    let (known_pods, receiver) = watch::channel(initial);
    let tracker = PodTracker { context_handle: context_handle.clone(), job_status: job_status.clone(), known_pods };
    context_handle.scope.spawn(async move { match tracker.retry_forever(|| tracker.attempt(&selection)).await {} });
    receiver
}

struct PodTracker {
    context_handle: ContextHandle,
    job_status: Arc<JobStatus>,
    known_pods: watch::Sender<KnownPods>,
}

impl PodTracker {
    async fn retry_forever<F: Future<Output = Result<()>>>(&self, attempt: impl Fn() -> F) -> Infallible {
        let mut backoff = Backoff::default();
        let mut context_handle = self.context_handle.clone();
        loop {
            context_handle.ignore_past_disruptions();
            let Err(error) = attempt().await else { continue };
            let Verdict { state, wait } = backoff.on_failure(&error, None);
            self.known_pods.send_modify(|known| known.status = Status::failed(state, error));
            tokio::select! {
                () = sleep(wait.unwrap_or(MAX_RETRY_DELAY).min(MAX_RETRY_DELAY)) => {}
                _ = context_handle.next_disruption() => {}
            }
        }
    }

    /// Watches the selected pods.
    /// Returns `Ok` if a Service's selector or ports have changed, so that the caller starts again.
    async fn attempt(&self, selection: &PodSelection) -> Result<()> {
        let pods = WatchRequest::new(&self.context_handle.context, "pods");
        match selection {
            PodSelection::Labels { namespace, selector } => {
                self.watch(pods.in_namespace(namespace.clone()).label_selector(selector), None).await
            }
            PodSelection::Target { namespace, target } if target.is_pod() => {
                self.watch_one_pod(namespace, &target.name).await
            }
            PodSelection::Target { namespace, target } => {
                let resolve = || async move {
                    target.resolve(&self.context_handle.session(self.job_status.clone())?, namespace).await
                };
                let initial = resolve().await?;
                self.known_pods.send_modify(|known| known.service_ports = initial.ports.clone());
                tokio::select! {
                    outcome = self.watch(pods.namespace(namespace).label_selector(&initial.selector), Some(target)) => outcome,
                    outcome = poll_until_changed(&initial, resolve), if target.is_service() => {
                        self.known_pods.send_modify(|known| {
                            known.pods.clear();
                            known.status = Status::new(WatcherState::Starting);
                        });
                        outcome
                    }
                }
            }
        }
    }

    async fn watch(&self, request: WatchRequest, owner: Option<&Target>) -> Result<()> {
        let owned_watcher = OwnedWatcher::start(&self.context_handle, request.validated()?);
        loop {
            self.apply(owned_watcher.next().await, owner);
        }
    }

    /// While the watch is forbidden, this polls the pod instead.
    /// The watcher keeps retrying, and takes over once it is allowed.
    async fn watch_one_pod(&self, namespace: &str, name: &str) -> Result<()> {
        let request = WatchRequest::new(&self.context_handle.context, "pods").namespace(namespace);
        let request = request.field_selector(format!("metadata.name={name}")).validated()?;
        let owned_watcher = OwnedWatcher::start(&self.context_handle, request);
        loop {
            let delta = owned_watcher.next().await;
            let Status { state, error, .. } = &delta.status;
            let is_forbidden = error.as_ref().is_some_and(|error| error.code == ErrorCode::Forbidden);
            if *state == WatcherState::Blocked && is_forbidden {
                tokio::select! {
                    snapshot = owned_watcher.snapshot_when_live() => self.apply(snapshot, None),
                    never = self.retry_forever(|| self.poll(namespace, name)) => match never {},
                }
            } else {
                self.apply(delta, None);
            }
        }
    }

    /// With an `owner`, this leaves out the pods that are not its own.
    fn apply(&self, Delta { reset, changes, status, .. }: Delta, owner: Option<&Target>) {
        self.known_pods.send_modify(|known| {
            // A watcher that is refused drops its rows, which does not mean that the pods are gone.
            if reset && status.state != WatcherState::Blocked {
                known.pods.clear();
            }
            for change in changes {
                if let Some(old) = change.old {
                    known.pods.remove(old.key());
                }
                let Some(item) = change.new.map(|new| new.to_item()) else { continue };
                let own = item.object.filter(|json| owner.is_none_or(|owner| owner.has_pod(json.get())));
                if let Some(pod) = own.and_then(|json| serde_json::from_str(json.get()).ok()) {
                    known.pods.insert(item.key, Arc::new(pod));
                }
            }
            known.status = status.with_poll_interval(None);
        });
    }

    async fn poll(&self, namespace: &str, name: &str) -> Result<()> {
        let mut session = self.context_handle.session(self.job_status.clone())?;
        loop {
            let pod = match session.get_json(&pod_path(namespace, name)).await {
                Err(error) if error.code == ErrorCode::NotFound => None,
                pod => Some((format!("{namespace}/{name}"), Arc::new(pod?))),
            };
            self.known_pods.send_modify(|known| {
                known.pods = pod.into_iter().collect();
                known.status = Status::new(WatcherState::Live);
            });
            sleep(POD_POLL_PERIOD).await;
            // The credentials may have changed. The old session keeps the socket open until the new one holds it.
            session = self.context_handle.session(self.job_status.clone())?;
        }
    }
}

/// Returns `Ok` once the target resolves differently.
/// It ignores connection errors, which the watch on the pods reports.
async fn poll_until_changed<F: Future<Output = Result<ResolvedTarget>>>(
    initial: &ResolvedTarget,
    resolve: impl Fn() -> F,
) -> Result<()> {
    loop {
        sleep(SERVICE_POLL_PERIOD).await;
        match resolve().await {
            Ok(current) if current != *initial => return Ok(()),
            Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::InvalidArgument) => return Err(error),
            _ => {}
        }
    }
}
