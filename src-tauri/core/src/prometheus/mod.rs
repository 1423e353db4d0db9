//! Usage charts from a cluster's Prometheus, VictoriaMetrics or Thanos.
//!
//! The charts of one object are one job in the registry. In each round the job connects (`connect`), runs the queries
//! of `kubetend_kinds::usage` (`charts`), and publishes a frame.

mod charts;
mod client;
mod config;
mod connect;
mod credential;
mod frame;
mod job;
mod reply;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use kubetend_common::{Result, Status, StopReason, WatcherState};
use kubetend_connections::{
    registry::{JobGuard, JobSelector, Registry},
    stops::{ResumeListener, ViewStops},
};
use parking_lot::Mutex;
use tokio::sync::Notify;

pub use self::frame::{Chart, ChartMark, ChartSeries, UsageCharts, UsageFrame, UsageRequest};
use self::{connect::KnownServices, job::UsageJob};

/// What the charts of all objects share.
pub struct Prometheus {
    config_file: PathBuf,
    known_services: KnownServices,
}

impl Prometheus {
    pub fn new(state_dir: &Path) -> Arc<Self> {
        Arc::new(Self { config_file: state_dir.join("prometheus.yaml"), known_services: KnownServices::default() })
    }
}

/// The live charts of one object. Dropping it ends its queries.
pub struct Usage {
    registry: Arc<Registry>,
    prometheus: Arc<Prometheus>,
    stops: ViewStops,
    resume_listener: Arc<ResumeListener>,
    wake: Arc<Notify>,
    state: Mutex<UsageState>,
}

struct UsageState {
    /// Its context is the one that the job had last.
    request: UsageRequest,
    /// The status says why there is no job.
    job: Result<(Arc<UsageJob>, JobGuard), Status>,
    last_frame: Option<UsageFrame>,
}

impl Usage {
    pub(crate) fn open(
        registry: &Arc<Registry>,
        prometheus: &Arc<Prometheus>,
        stops: ViewStops,
        request: UsageRequest,
    ) -> Result<Self> {
        request.subject(None)?;
        let wake = Arc::new(Notify::new());
        let state = UsageState { request, job: Err(Status::new(WatcherState::Stopped)), last_frame: None };
        let usage = Self {
            registry: registry.clone(),
            prometheus: prometheus.clone(),
            resume_listener: stops.listen(wake.clone()),
            stops,
            wake,
            state: Mutex::new(state),
        };
        usage.start_if_stopped(&mut usage.state.lock());
        Ok(usage)
    }

    /// Waits until there is something new to show. Dropping the future loses nothing.
    pub async fn next(&self) -> UsageFrame {
        loop {
            let woken = self.wake.notified();
            if let Some(frame) = self.take_new_frame() {
                return frame;
            }
            woken.await;
        }
    }

    /// Runs the queries again now, even if the user stopped them by hand.
    pub fn resume(&self) {
        let mut state = self.state.lock();
        self.stops.resume(&state.request.target.context, &state.request.stop_key());
        if let Ok((job, _)) = &state.job {
            self.registry.restart(JobSelector::Connection(&job.id.to_string()));
        }
        self.start_if_stopped(&mut state);
        self.wake.notify_one();
    }

    fn take_new_frame(&self) -> Option<UsageFrame> {
        let mut state = self.state.lock();
        if let Some(context) = state.job.as_ref().ok().and_then(|(job, _)| job.context()) {
            state.request.target.context = context;
        }
        if self.resume_listener.take().contains(&state.request.target.context) {
            self.start_if_stopped(&mut state);
        }
        let (status, charts) = match &state.job {
            Ok((job, _)) => (job.job_status.status(), job.charts.lock().clone()),
            Err(status) => (status.clone(), None),
        };
        let frame = UsageFrame { status, charts, config_file: self.prometheus.config_file.display().to_string() };
        (state.last_frame.replace(frame.clone()).as_ref() != Some(&frame)).then_some(frame)
    }

    fn start_if_stopped(&self, state: &mut UsageState) {
        if state.job.as_ref().is_ok_and(|(job, _)| job.job_status.state() != WatcherState::Stopped) {
            return;
        }
        let request = &state.request;
        let context = &request.target.context;
        let make = |id| UsageJob::new(id, request.clone(), &self.registry, self.prometheus.clone(), self.wake.clone());
        state.job = match self.registry.start_unless(context, |key| self.stops.blocks(context, key), make, Arc::clone) {
            Ok(started) => started.ok_or_else(|| Status::stopped(StopReason::User, None)),
            Err(error) => Err(Status::not_started(error)),
        };
    }
}
