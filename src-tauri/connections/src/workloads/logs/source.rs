//! The registry job for one source of a merged log. It watches the source's pods, and follows each container's log.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use futures_util::future::BoxFuture;
use kubetend_client::Pod;
use kubetend_common::{Error, ErrorCode, Status, StopReason, WatcherState, clock::now_ms};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::{
    ContainerLog, ContainerLogState, SharedLog,
    buffer::LogOrigin,
    container::{ContainerFollower, ObservedContainer},
    store::MAX_LINES,
};
use crate::{
    model::{ConnectionInfo, ConnectionKind},
    registry::{ContextHandle, DeferredDrop, Disruption, Job, JobStatus, Reaction, Run},
    workloads::pods::{self, KnownPods, PodSelection},
};

/// A container's first read asks for its share of the store's lines, within these limits.
const MIN_TAIL_LINES: usize = 1000;
const MAX_TAIL_LINES: usize = 50_000;

/// The state that a follower reports for its container.
pub struct ContainerReport {
    /// This is `None` while the container is left out, waiting for a stream permit.
    state: Option<ContainerLogState>,
    reason: String,
    failure: Option<Error>,
}

impl ContainerReport {
    pub const LEFT_OUT: Self = Self { state: None, reason: String::new(), failure: None };

    pub fn new(state: ContainerLogState, reason: &str) -> Self {
        Self { state: Some(state), reason: reason.to_owned(), failure: None }
    }

    pub fn failure(error: Error) -> Self {
        Self { state: Some(ContainerLogState::Failing), reason: error.message.clone(), failure: Some(error) }
    }
}

/// One source's part of a frame.
#[derive(Default)]
pub struct SourceSummary {
    pub containers: Vec<ContainerLog>,
    /// How many more containers are waiting for a stream permit.
    pub left_out: usize,
    pub pod_count: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct ContainerKey {
    pod_uid: String,
    name: String,
}

pub struct SourceJob {
    /// The source's position in the request.
    index: usize,
    selection: PodSelection,
    pub shared: Arc<SharedLog>,
    pub job_status: Arc<JobStatus>,
    reports: Mutex<SourceReports>,
}

struct SourceReports {
    pod_watch_status: Status,
    pod_count: usize,
    /// The key is the origin's id.
    containers: BTreeMap<usize, (Arc<LogOrigin>, ContainerReport)>,
    /// The origins that wait for a stream permit. They are not in `containers`, because there may be thousands.
    left_out: HashSet<usize>,
}

impl Default for SourceReports {
    fn default() -> Self {
        Self {
            pod_watch_status: Status::new(WatcherState::Starting),
            pod_count: 0,
            containers: BTreeMap::new(),
            left_out: HashSet::new(),
        }
    }
}

impl SourceJob {
    pub fn new(index: usize, selection: PodSelection, shared: Arc<SharedLog>, job_status: Arc<JobStatus>) -> Self {
        Self { index, selection, shared, job_status, reports: Mutex::default() }
    }

    /// Records a container's state. `None` means that the container is gone.
    pub fn report_container(
        &self,
        context_handle: &ContextHandle,
        origin: &Arc<LogOrigin>,
        report: Option<ContainerReport>,
    ) {
        self.update_reports(context_handle, |SourceReports { containers, left_out, .. }| {
            containers.remove(&origin.id);
            left_out.remove(&origin.id);
            match report {
                Some(ContainerReport { state: None, .. }) => {
                    left_out.insert(origin.id);
                }
                Some(report) => {
                    containers.insert(origin.id, (origin.clone(), report));
                }
                None => {}
            }
        });
    }

    pub fn container_state(&self, origin: &LogOrigin) -> Option<ContainerLogState> {
        let reports = self.reports.lock();
        let (_, report) = reports.containers.get(&origin.id)?;
        report.state
    }

    pub fn summary(&self, max_containers: usize) -> SourceSummary {
        let reports = self.reports.lock();
        let containers = reports.containers.values().filter_map(|(origin, report)| {
            Some(ContainerLog {
                source: self.index,
                namespace: origin.namespace.clone(),
                pod: origin.pod.clone(),
                container: origin.container.clone(),
                state: report.state?,
                reason: report.reason.clone(),
            })
        });
        SourceSummary {
            containers: containers.take(max_containers).collect(),
            left_out: reports.left_out.len(),
            pod_count: reports.pod_count,
        }
    }

    /// Changes the reports, and derives the job's status from them. It does nothing once the run is cancelled.
    fn update_reports(&self, context_handle: &ContextHandle, update: impl FnOnce(&mut SourceReports)) {
        let mut reports = self.reports.lock();
        if context_handle.scope.is_cancelled() {
            return;
        }
        update(&mut reports);
        let before = self.job_status.status();
        let status = reports.status();
        let was_live = before.state == WatcherState::Live;
        let is_retrying = status.state == WatcherState::Retrying;
        let stale_since = if is_retrying { before.stale_since.or(was_live.then(now_ms)) } else { None };
        self.job_status.set(status.with_stale_since(stale_since));
        self.shared.changed.notify_one();
    }

    /// Keeps one follower running for each requested container of the source's pods.
    async fn supervise(self: Arc<Self>, context_handle: ContextHandle) {
        let mut known_pods = pods::track(&context_handle, &self.job_status, self.selection.clone());
        let mut senders = HashMap::new();
        while known_pods.changed().await.is_ok() {
            let KnownPods { status, pods, .. } = &*known_pods.borrow_and_update();
            let is_requested = |name: &str| self.shared.request.container.as_ref().is_none_or(|only| only == name);
            let containers =
                pods.values().flat_map(|pod| pod.containers().map(move |container| (pod, &container.name)));
            let containers: Vec<_> = containers.filter(|(_, name)| is_requested(name)).collect();
            let share = MAX_LINES / containers.len().max(1) / self.shared.request.sources.len();
            let tail_lines = share.clamp(MIN_TAIL_LINES, MAX_TAIL_LINES);
            // The senders that remain in this map are dropped, which tells their followers that their pods are gone.
            let mut old_senders = std::mem::take(&mut senders);
            for (pod, name) in containers {
                let key = ContainerKey { pod_uid: pod.metadata.uid.clone(), name: name.clone() };
                let status = pod.status_of(name).cloned().unwrap_or_default();
                let observed = ObservedContainer { is_scheduled: !pod.spec.node_name.is_empty(), status };
                let sender = old_senders.remove(&key).unwrap_or_else(|| {
                    let origin = self.new_origin(pod, name);
                    let (sender, receiver) = watch::channel(observed.clone());
                    let follower = ContainerFollower::new(self.clone(), context_handle.clone(), origin, tail_lines);
                    context_handle.scope.spawn(follower.run(receiver));
                    sender
                });
                sender.send_if_modified(|current| std::mem::replace(current, observed.clone()) != observed);
                senders.insert(key, sender);
            }
            self.update_reports(&context_handle, |reports| {
                reports.pod_watch_status = status.clone();
                reports.pod_count = pods.len();
            });
        }
    }

    /// The id is a placeholder, which the store replaces.
    fn new_origin(&self, pod: &Pod, container: &str) -> LogOrigin {
        LogOrigin {
            id: 0,
            source: self.index,
            namespace: pod.metadata.namespace.clone(),
            pod: pod.metadata.name.clone(),
            pod_uid: pod.metadata.uid.clone(),
            container: container.to_owned(),
        }
    }
}

impl SourceReports {
    fn status(&self) -> Status {
        if self.pod_watch_status.state != WatcherState::Live {
            return self.pod_watch_status.clone();
        }
        let reports = || self.containers.values().map(|(_, report)| report);
        let all_in_state = |state| !self.containers.is_empty() && reports().all(|report| report.state == Some(state));
        let mut failures = reports().filter_map(|report| report.failure.clone());
        // `NotFound` is ignored, because the watch is about to report that pod's deletion.
        match failures.find(|error| error.code != ErrorCode::NotFound) {
            Some(error) if matches!(error.code, ErrorCode::Forbidden | ErrorCode::LoginFailed) => {
                Status::failed(WatcherState::Blocked, error)
            }
            Some(error) => Status::failed(WatcherState::Retrying, error),
            None if all_in_state(ContainerLogState::Opening) => Status::new(WatcherState::Starting),
            None => Status::new(WatcherState::Live),
        }
    }
}

fn describe(selection: &PodSelection) -> String {
    match selection {
        PodSelection::Target { namespace, target } => format!("of {target} in {namespace}"),
        PodSelection::Labels { namespace: Some(namespace), selector } => format!("of {selector} in {namespace}"),
        PodSelection::Labels { namespace: None, selector } => format!("of {selector}"),
    }
}

/// Returns the key under which a stop by hand is recorded. It does not depend on which container is shown.
pub fn stop_key(selection: &PodSelection) -> String {
    format!("log {}", describe(selection))
}

impl Job for SourceJob {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Log
    }

    fn describe(&self) -> String {
        describe(&self.selection)
    }

    fn stop_key(&self) -> Option<String> {
        Some(stop_key(&self.selection))
    }

    fn state(&self) -> WatcherState {
        self.job_status.state()
    }

    fn report(&self, info: &mut ConnectionInfo) {
        self.job_status.report(info);
        let is_following = |(_, report): &&(_, ContainerReport)| report.state == Some(ContainerLogState::Following);
        info.following = Some(self.reports.lock().containers.values().filter(is_following).count());
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        match disruption {
            Disruption::Server | Disruption::Restart => Reaction::Rerun,
            Disruption::Panic => Reaction::Stop(StopReason::Failed),
            Disruption::Connection | Disruption::Credentials | Disruption::Sleep { .. } => Reaction::Keep,
        }
    }

    fn run(self: Arc<Self>, Run { context_handle, after, .. }: Run) -> BoxFuture<'static, ()> {
        self.update_reports(&context_handle, |reports| *reports = SourceReports::default());
        if after == Some(Disruption::Server) {
            self.shared.store.lock().remove_source(self.index);
        }
        Box::pin(self.supervise(context_handle))
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        *self.reports.lock() = SourceReports::default();
        self.job_status.set(status);
        self.shared.changed.notify_one();
        DeferredDrop::default()
    }
}
