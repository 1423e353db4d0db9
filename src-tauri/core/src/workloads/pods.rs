//! Keeps track of the pods that a target or a selector stands for.

use std::{collections::BTreeMap, convert::Infallible, sync::Arc, time::Duration};

use tokio::{sync::watch, time::sleep};

use super::target::{Resolved, ServicePort, Target};
use crate::{
    cluster::{Pod, pod_path},
    model::{ErrorCode, Result, Status, WatchRequest, WatcherState},
    registry::{ContextHandle, JobStatus},
    watch::{Backoff, Delta, OwnedWatcher, Verdict},
};

/// A Service's selector may be changed. It is read, not watched, since that takes no more than kubectl's role.
const SERVICE_PERIOD: Duration = Duration::from_secs(10);
/// For a user who may get a pod, and not list it.
const POD_PERIOD: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Selection {
    Target { namespace: String, target: Target },
    Labels { namespace: Option<String>, selector: String },
}

pub struct KnownPods {
    /// Unless it is live, the pods are the last that were known.
    pub status: Status,
    /// By namespace and name.
    pub pods: BTreeMap<String, Arc<Pod>>,
    pub service_ports: Vec<ServicePort>,
}

/// It runs as long as the run of its job.
pub fn follow(
    context_handle: &ContextHandle,
    job_status: &Arc<JobStatus>,
    selection: Selection,
) -> watch::Receiver<KnownPods> {
    let first =
        KnownPods { status: Status::new(WatcherState::Starting), pods: BTreeMap::new(), service_ports: Vec::new() };
    let (found, receiver) = watch::channel(first);
    let follower = Follower { context_handle: context_handle.clone(), job_status: job_status.clone(), found };
    context_handle.scope.spawn(async move { match follower.repeat(|| follower.attempt(&selection)).await {} });
    receiver
}

struct Follower {
    context_handle: ContextHandle,
    job_status: Arc<JobStatus>,
    found: watch::Sender<KnownPods>,
}

impl Follower {
    async fn repeat<F: Future<Output = Result<()>>>(&self, attempt: impl Fn() -> F) -> Infallible {
        let (mut backoff, mut context_handle) = (Backoff::default(), self.context_handle.clone());
        loop {
            context_handle.ignore_past_disruptions();
            let Err(error) = attempt().await else { continue };
            let Verdict { state, wait } = backoff.judge(&error, None);
            self.found.send_modify(|found| found.status = Status::failed(state, error));
            tokio::select! {
                () = sleep(wait.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT)) => {}
                _ = context_handle.disruption() => {}
            }
        }
    }

    /// Returns `Ok` if the selection has come to mean other pods.
    async fn attempt(&self, selection: &Selection) -> Result<()> {
        let pods = WatchRequest::new(&self.context_handle.context, "pods");
        match selection {
            Selection::Labels { namespace, selector } => {
                self.watch(WatchRequest { namespace: namespace.clone(), ..pods.label_selector(selector) }).await
            }
            Selection::Target { namespace, target } if target.is_pod() => self.one_pod(namespace, &target.name).await,
            Selection::Target { namespace, target } => {
                let resolve = || async move {
                    target.resolve(&self.context_handle.session(self.job_status.clone())?, namespace).await
                };
                let first = resolve().await?;
                self.found.send_modify(|found| found.service_ports = first.ports.clone());
                tokio::select! {
                    outcome = self.watch(pods.namespace(namespace).label_selector(&first.selector)) => outcome,
                    outcome = until_other(&first, resolve), if target.is_service() => {
                        self.found.send_modify(|found| {
                            found.pods.clear();
                            found.status = Status::new(WatcherState::Starting);
                        });
                        outcome
                    }
                }
            }
        }
    }

    async fn watch(&self, request: WatchRequest) -> Result<()> {
        let owned_watcher = OwnedWatcher::start(&self.context_handle, request.checked()?);
        loop {
            self.apply(owned_watcher.next().await);
        }
    }

    /// While a watch is forbidden, it reads the pod instead. The watcher goes on asking, and takes over when it may.
    async fn one_pod(&self, namespace: &str, name: &str) -> Result<()> {
        let request = WatchRequest::new(&self.context_handle.context, "pods").namespace(namespace);
        let owned_watcher = OwnedWatcher::start(
            &self.context_handle,
            request.field_selector(format!("metadata.name={name}")).checked()?,
        );
        loop {
            let delta = owned_watcher.next().await;
            let Status { state, error, .. } = &delta.status;
            if *state == WatcherState::Blocked && error.as_ref().is_some_and(|it| it.code == ErrorCode::Forbidden) {
                tokio::select! {
                    everything = owned_watcher.when_live() => self.apply(everything),
                    never = self.repeat(|| self.poll(namespace, name)) => match never {},
                }
            } else {
                self.apply(delta);
            }
        }
    }

    fn apply(&self, Delta { reset, changes, status, .. }: Delta) {
        self.found.send_modify(|found| {
            // A watcher that is refused drops its rows, which does not mean that the pods are gone.
            if reset && status.state != WatcherState::Blocked {
                found.pods.clear();
            }
            for change in changes {
                if let Some(old) = change.old {
                    found.pods.remove(old.key());
                }
                let Some(item) = change.new.map(|new| new.to_item()) else { continue };
                if let Some(pod) = item.object.and_then(|json| serde_json::from_str(json.get()).ok()) {
                    found.pods.insert(item.key, Arc::new(pod));
                }
            }
            found.status = Status { poll_interval: None, ..status };
        });
    }

    async fn poll(&self, namespace: &str, name: &str) -> Result<()> {
        let mut session = self.context_handle.session(self.job_status.clone())?;
        loop {
            let pod = match session.object(&pod_path(namespace, name)).await {
                Err(error) if error.code == ErrorCode::NotFound => None,
                pod => Some((format!("{namespace}/{name}"), Arc::new(pod?))),
            };
            self.found.send_modify(|found| {
                (found.pods, found.status) = (pod.into_iter().collect(), Status::new(WatcherState::Live))
            });
            sleep(POD_PERIOD).await;
            // The credentials may be new. The last session keeps the socket until the next has it.
            session = self.context_handle.session(self.job_status.clone())?;
        }
    }
}

/// A cut changes nothing: the pods' watch tells of that.
async fn until_other<F: Future<Output = Result<Resolved>>>(first: &Resolved, resolve: impl Fn() -> F) -> Result<()> {
    loop {
        sleep(SERVICE_PERIOD).await;
        match resolve().await {
            Ok(now) if now != *first => return Ok(()),
            Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::InvalidArgument) => return Err(error),
            _ => {}
        }
    }
}
