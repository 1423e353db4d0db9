//! The registry job that keeps one object's charts up to date.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::future::BoxFuture;
use kubetend_client::Scope;
use kubetend_common::{Error, Result, Status, StopReason, WatcherState, clock::from_now};
use kubetend_connections::{
    model::{ConnectionInfo, ConnectionKind},
    registry::{DeferredDrop, Disruption, Job, JobStatus, Reaction, Registry, Run},
};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::sleep};

use super::{Prometheus, UsageCharts, UsageRequest, charts, connect::Connector, credential::CredentialCache};

const MIN_REFRESH_INTERVAL: Duration = Duration::from_secs(15);
const MAX_REFRESH_INTERVAL: Duration = Duration::from_secs(600);
const RETRY_DELAY: Duration = Duration::from_secs(30);

pub struct UsageJob {
    pub id: u64,
    request: UsageRequest,
    registry: Weak<Registry>,
    prometheus: Arc<Prometheus>,
    /// Wakes the `Usage` that owns the job.
    wake: Arc<Notify>,
    pub job_status: Arc<JobStatus>,
    pub charts: Mutex<Option<UsageCharts>>,
}

impl UsageJob {
    pub fn new(
        id: u64,
        request: UsageRequest,
        registry: &Arc<Registry>,
        prometheus: Arc<Prometheus>,
        wake: Arc<Notify>,
    ) -> Self {
        let job_status = JobStatus::new(&registry.event_log);
        Self { id, request, registry: Arc::downgrade(registry), prometheus, wake, job_status, charts: Mutex::default() }
    }

    /// Returns the id that the job's context has now, or `None` once the job has stopped.
    pub fn context(&self) -> Option<String> {
        Some(self.registry.upgrade()?.context_of(self.id).ok()?.0)
    }

    async fn query(&self, scope: &Scope, credentials: &CredentialCache) -> Result<UsageCharts> {
        let registry = self.registry.upgrade().ok_or_else(|| Error::stopped("it was stopped"))?;
        let (context, cluster) = registry.context_of(self.id)?;
        let connector = Connector {
            session: cluster.session(self.job_status.clone())?,
            context: registry.context(&context)?,
            prometheus: &self.prometheus,
            credentials,
            scope,
            job_status: &self.job_status,
        };
        drop(registry);
        let object = charts::read_object(&connector.session, &self.request.target).await?;
        let client = connector.connect(&self.request.target.namespace).await?;
        charts::read(&client, &self.request, object.as_ref()).await
    }

    /// Publishes a round's result, and returns how long to wait for the next round.
    fn publish(&self, result: Result<UsageCharts>, scope: &Scope) -> Duration {
        let mut charts = self.charts.lock();
        let wait = match result {
            // The run that follows this one may be for another cluster.
            _ if scope.is_cancelled() => return RETRY_DELAY,
            Ok(new) => {
                *charts = Some(new);
                self.job_status.set(Status::new(WatcherState::Live));
                let step = Duration::from_secs(self.request.seconds.into()) / 240;
                step.clamp(MIN_REFRESH_INTERVAL, MAX_REFRESH_INTERVAL)
            }
            Err(error) => {
                let mut status = Status::failed(WatcherState::Retrying, error);
                status.next_retry_at = Some(from_now(RETRY_DELAY));
                self.job_status.set(status);
                RETRY_DELAY
            }
        };
        self.wake.notify_one();
        wait
    }
}

impl Job for UsageJob {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Query
    }

    fn describe(&self) -> String {
        format!("to Prometheus for {} {}", self.request.target.resource, self.request.target.key())
    }

    fn state(&self) -> WatcherState {
        self.job_status.state()
    }

    fn report(&self, info: &mut ConnectionInfo) {
        self.job_status.report(info);
    }

    fn stop_key(&self) -> Option<String> {
        Some(self.request.stop_key())
    }

    fn follows_renames(&self) -> bool {
        true
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        match disruption {
            Disruption::Panic => Reaction::Stop(StopReason::Failed),
            _ => Reaction::Rerun,
        }
    }

    fn run(self: Arc<Self>, Run { context_handle, after, .. }: Run) -> BoxFuture<'static, ()> {
        if after == Some(Disruption::Server) {
            *self.charts.lock() = None;
        }
        Box::pin(async move {
            self.job_status.set(Status::new(WatcherState::Starting));
            self.wake.notify_one();
            let scope = &context_handle.scope;
            let Some(cleanup_tasks) = self.registry.upgrade().map(|it| it.cleanup_tasks.clone()) else { return };
            let credentials = CredentialCache::new(cleanup_tasks);
            loop {
                let result = self.query(scope, &credentials).await;
                if result.is_err() {
                    credentials.clear();
                }
                sleep(self.publish(result, scope)).await;
            }
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        self.job_status.set(status);
        self.wake.notify_one();
        DeferredDrop::default()
    }
}
