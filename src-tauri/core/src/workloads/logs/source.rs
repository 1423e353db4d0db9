//! One source of a merged log as a job of the registry: its pods' watch, and a stream for each container.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::{
    ContainerLog, ContainerLogState, Shared,
    book::MAX_LINES,
    container::{Facts, Follower},
    sheet::Origin,
};
use crate::{
    model::{ConnectionInfo, ConnectionKind, Error, ErrorCode, Status, StopReason, WatcherState},
    registry::{ContextHandle, DeferredDrop, Disruption, Job, JobStatus, Reaction, Run},
    util::now_ms,
    workloads::pods::{self, KnownPods, Selection},
};

/// How many of a container's last lines to begin with: its share of the book, within these.
const TAIL: (usize, usize) = (1000, 50_000);

pub struct Report {
    /// `None` while it waits for a place.
    state: Option<ContainerLogState>,
    reason: String,
    failure: Option<Error>,
}

impl Report {
    pub const LEFT_OUT: Self = Self { state: None, reason: String::new(), failure: None };

    pub fn new(state: ContainerLogState, reason: &str) -> Self {
        Self { state: Some(state), reason: reason.to_owned(), failure: None }
    }

    pub fn failure(error: Error) -> Self {
        Self { state: Some(ContainerLogState::Failing), reason: error.message.clone(), failure: Some(error) }
    }
}

pub struct SourceJob {
    index: usize,
    selection: Selection,
    pub shared: Arc<Shared>,
    pub job_status: Arc<JobStatus>,
    reports: Mutex<Reports>,
}

struct Reports {
    of_pods: Status,
    pods: usize,
    /// By their origins' numbers. Those that wait for a place are apart, as they may be thousands.
    containers: BTreeMap<usize, (Arc<Origin>, Report)>,
    left_out: HashSet<usize>,
}

impl Default for Reports {
    fn default() -> Self {
        Self { of_pods: Status::new(WatcherState::Starting), pods: 0, containers: BTreeMap::new(), left_out: [].into() }
    }
}

impl SourceJob {
    pub fn new(index: usize, selection: Selection, shared: Arc<Shared>, job_status: Arc<JobStatus>) -> Self {
        Self { index, selection, shared, job_status, reports: Mutex::default() }
    }

    /// With `None`, the container is gone.
    pub fn report(&self, context_handle: &ContextHandle, origin: &Arc<Origin>, report: Option<Report>) {
        self.change(context_handle, |Reports { containers, left_out, .. }| {
            containers.remove(&origin.number);
            left_out.remove(&origin.number);
            match report {
                Some(Report { state: None, .. }) => {
                    left_out.insert(origin.number);
                }
                Some(report) => {
                    containers.insert(origin.number, (origin.clone(), report));
                }
                None => {}
            }
        });
    }

    pub fn state_of(&self, origin: &Origin) -> Option<ContainerLogState> {
        self.reports.lock().containers.get(&origin.number)?.1.state
    }

    /// Its containers, how many more are left out, and how many pods it has.
    pub fn summary(&self, most: usize) -> (Vec<ContainerLog>, usize, usize) {
        let reports = self.reports.lock();
        let containers = reports.containers.values().filter_map(|(origin, report)| {
            let (pod, container, reason) = (origin.pod.clone(), origin.container.clone(), report.reason.clone());
            Some(ContainerLog { source: self.index, pod, container, state: report.state?, reason })
        });
        (containers.take(most).collect(), reports.left_out.len(), reports.pods)
    }

    fn change(&self, context_handle: &ContextHandle, change: impl FnOnce(&mut Reports)) {
        let mut reports = self.reports.lock();
        if context_handle.scope.is_cancelled() {
            return;
        }
        change(&mut reports);
        let before = self.job_status.status();
        let status = reports.status();
        let was_live = before.state == WatcherState::Live;
        let stale_since =
            before.stale_since.or(was_live.then(now_ms)).filter(|_| status.state == WatcherState::Retrying);
        self.job_status.set(Status { stale_since, ..status });
        self.shared.wake.notify_one();
    }

    async fn supervise(self: Arc<Self>, context_handle: ContextHandle) {
        let mut found = pods::follow(&context_handle, &self.job_status, self.selection.clone());
        let mut followed = HashMap::new();
        while found.changed().await.is_ok() {
            let KnownPods { status, pods, .. } = &*found.borrow_and_update();
            let wanted = |name: &str| self.shared.request.container.as_ref().is_none_or(|only| only == name);
            let containers =
                pods.values().flat_map(|pod| pod.containers().map(move |container| (pod, &container.name)));
            let containers: Vec<_> = containers.filter(|(_, name)| wanted(name)).collect();
            let tail = (MAX_LINES / containers.len().max(1) / self.shared.request.sources.len()).clamp(TAIL.0, TAIL.1);
            let mut before = std::mem::take(&mut followed);
            for (pod, name) in containers {
                let key = (pod.metadata.uid.clone(), name.clone());
                let status = pod.status_of(name).cloned().unwrap_or_default();
                let facts = Facts { is_scheduled: !pod.spec.node_name.is_empty(), status };
                let sender = before.remove(&key).unwrap_or_else(|| {
                    let [namespace, pod, uid, container] =
                        [&pod.metadata.namespace, &pod.metadata.name, &key.0, name].map(String::clone);
                    let origin = Origin { number: 0, source: self.index, namespace, pod, uid, container };
                    let (sender, receiver) = watch::channel(facts.clone());
                    context_handle
                        .scope
                        .spawn(Follower::new(self.clone(), context_handle.clone(), origin, tail).run(receiver));
                    sender
                });
                sender.send_if_modified(|known| std::mem::replace(known, facts.clone()) != facts);
                followed.insert(key, sender);
            }
            self.change(&context_handle, |reports| (reports.of_pods, reports.pods) = (status.clone(), pods.len()));
        }
    }
}

impl Reports {
    fn status(&self) -> Status {
        if self.of_pods.state != WatcherState::Live {
            return self.of_pods.clone();
        }
        let reports = || self.containers.values().map(|(_, report)| report);
        let all_are = |state| !self.containers.is_empty() && reports().all(|report| report.state == Some(state));
        // A pod that the server does not find is about to leave the watch too.
        match reports().filter_map(|report| report.failure.clone()).find(|error| error.code != ErrorCode::NotFound) {
            Some(error) if matches!(error.code, ErrorCode::Forbidden | ErrorCode::LoginFailed) => {
                Status::failed(WatcherState::Blocked, error)
            }
            Some(error) => Status::failed(WatcherState::Retrying, error),
            None if all_are(ContainerLogState::Opening) => Status::new(WatcherState::Starting),
            None => Status::new(WatcherState::Live),
        }
    }
}

fn describe(selection: &Selection) -> String {
    match selection {
        Selection::Target { namespace, target } => format!("of {target} in {namespace}"),
        Selection::Labels { namespace: Some(namespace), selector } => format!("of {selector} in {namespace}"),
        Selection::Labels { namespace: None, selector } => format!("of {selector}"),
    }
}

/// It is the same whichever container is shown.
pub fn stop_key(selection: &Selection) -> String {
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
        let is_following = |(_, report): &&(_, Report)| report.state == Some(ContainerLogState::Following);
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
        self.change(&context_handle, |reports| *reports = Reports::default());
        if after == Some(Disruption::Server) {
            self.shared.book.lock().forget(self.index);
        }
        Box::pin(self.supervise(context_handle))
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        *self.reports.lock() = Reports::default();
        self.job_status.set(status);
        self.shared.wake.notify_one();
        DeferredDrop::default()
    }
}
