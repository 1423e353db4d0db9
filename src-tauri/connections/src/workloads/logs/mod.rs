//! Merges the logs of any number of containers into one. The lines are stored here, and a page gets one window of them.
//!
//! Lock order: `Logs::sources`, the registry, `ContainerFollower::progress`, `SourceJob::reports`, `SharedLog::store`.

mod ansi;
mod buffer;
mod container;
mod fields;
mod filter;
mod frame;
mod restart;
mod save;
mod source;
mod store;

use std::{path::Path, sync::Arc, time::Duration};

pub use frame::*;
use futures_util::{StreamExt, stream};
use kubetend_client::RequestOrigin;
use kubetend_common::{
    Error, ErrorCode, Result, Status, StopReason, WatchRequest, WatcherState, check_path_segment,
    disk::{move_without_replacing, staging_dir_in},
    task::blocking,
};
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, Semaphore},
    time::{Instant, sleep_until},
};

use self::{
    buffer::LogOrigin,
    source::{SourceJob, stop_key},
    store::{LogStore, NewLine, OriginLines, ReadPosition},
};
use super::{pods::PodSelection, target::Target};
use crate::{
    registry::{ContextHandle, JobGuard, JobStatus, Registry},
    stops::{ResumeListener, ViewStops},
};

const MAX_SOURCES: usize = 100;
const MAX_CONTAINERS: usize = 100;
/// Lines that arrive within this interval are sent in one frame. A new query is answered without waiting.
const FRAME_INTERVAL: Duration = Duration::from_millis(100);
const CONCURRENT_FETCHES: usize = 4;

/// The state that `Logs` shares with the jobs of its sources.
struct SharedLog {
    request: LogRequest,
    store: Mutex<LogStore>,
    /// Each open log stream holds one permit.
    stream_permits: Semaphore,
    /// A job notifies this when it has new lines or a new status.
    changed: Notify,
}

impl SharedLog {
    fn add(
        &self,
        context_handle: &ContextHandle,
        origin: &Arc<LogOrigin>,
        lines: Vec<NewLine>,
        position: ReadPosition,
    ) {
        let mut store = self.store.lock();
        if !context_handle.scope.is_cancelled() {
            store.add(origin, lines, position);
            self.changed.notify_one();
        }
    }
}

struct SourceSlot {
    spec: LogSource,
    selection: PodSelection,
    /// The source's latest job, which may have stopped, or a status that says why there is no job.
    job: Result<(Arc<SourceJob>, JobGuard), Status>,
}

impl SourceSlot {
    fn status(&self) -> Status {
        self.job.as_ref().map_or_else(Status::clone, |(job, _)| job.job_status.status())
    }
}

/// A merged log. Each source is a connection of the kind `log`, and dropping this stops them all.
pub struct Logs {
    registry: Arc<Registry>,
    shared: Arc<SharedLog>,
    sources: Mutex<Vec<SourceSlot>>,
    stops: ViewStops,
    resume_listener: Arc<ResumeListener>,
    /// Notifying this makes `next` return a frame without waiting for `next_frame_at`.
    frame_now: Arc<Notify>,
    next_frame_at: Mutex<Instant>,
}

impl Logs {
    #[doc(hidden)]
    pub fn open(registry: &Arc<Registry>, stops: ViewStops, request: LogRequest, query: LogQuery) -> Result<Self> {
        if request.sources.len() > MAX_SOURCES {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("a log may merge {MAX_SOURCES} sources at most")));
        }
        if let Some(name) = &request.container {
            check_path_segment("container", name)?;
        }
        let not_started = Status::stopped(StopReason::User, None);
        let new_slot = |spec: &LogSource| {
            Ok(SourceSlot { selection: selection_of(spec)?, spec: spec.clone(), job: Err(not_started.clone()) })
        };
        let sources = Mutex::new(request.sources.iter().map(new_slot).collect::<Result<_>>()?);
        let stream_permits = Semaphore::new(MAX_CONTAINERS);
        let shared = Arc::new(SharedLog { request, store: Mutex::default(), stream_permits, changed: Notify::new() });
        let frame_now = Arc::new(Notify::new());
        let logs = Self {
            registry: registry.clone(),
            shared,
            sources,
            resume_listener: stops.listen(frame_now.clone()),
            stops,
            frame_now,
            next_frame_at: Mutex::new(Instant::now()),
        };
        logs.set_query(query);
        logs.start_sources(|source| !source.spec.stopped);
        Ok(logs)
    }

    /// Changes the filter or the window. The next frame answers it.
    pub fn set_query(&self, query: LogQuery) {
        self.shared.store.lock().set_query(query, &self.shared.request.sources);
        self.frame_now.notify_one();
    }

    /// Restarts the stopped sources of one context, or of all contexts, including those that were stopped by hand.
    /// The lines that have been read are kept.
    pub fn resume(&self, context: Option<&str>) {
        let is_chosen = |source: &SourceSlot| context.is_none_or(|context| context == source.spec.context);
        for source in self.sources.lock().iter() {
            if is_chosen(source) && source.status().state == WatcherState::Stopped {
                self.stops.resume(&source.spec.context, &stop_key(&source.selection));
            }
        }
        self.start_sources(is_chosen);
    }

    /// Moves the stopped sources of a renamed context to its new id, and restarts them.
    /// A source that was stopped by hand stays stopped.
    pub fn rename(&self, from: &str, to: &str) {
        let mut sources = self.sources.lock();
        let stopped = sources.iter_mut().filter(|source| source.status().state == WatcherState::Stopped);
        for source in stopped.filter(|source| source.spec.context == from) {
            to.clone_into(&mut source.spec.context);
        }
        drop(sources);
        self.start_sources(|source| {
            source.spec.context == to && source.status().stop_reason == Some(StopReason::ContextRemoved)
        });
    }

    /// Waits until there is something new to show. This method is cancel safe.
    pub async fn next(&self) -> LogFrame {
        let next_frame_at = *self.next_frame_at.lock();
        tokio::select! {
            () = self.frame_now.notified() => {}
            () = async { sleep_until(next_frame_at).await; self.shared.changed.notified().await } => {}
        }
        let resumed_contexts = self.resume_listener.take();
        if !resumed_contexts.is_empty() {
            self.start_sources(|source| resumed_contexts.contains(&source.spec.context));
        }
        let mut frame = self.shared.store.lock().frame();
        for source in self.sources.lock().iter() {
            let max_containers = (3 * MAX_CONTAINERS).saturating_sub(frame.containers.len());
            let summary = source.job.as_ref().map(|(job, _)| job.summary(max_containers)).unwrap_or_default();
            frame.containers.extend(summary.containers);
            frame.left_out += summary.left_out;
            frame.sources.push(LogSourceStatus {
                source: source.spec.clone(),
                status: source.status(),
                pods: summary.pod_count,
            });
        }
        // While the log is empty the interval is shorter, so that the first lines show sooner.
        let interval = if frame.kept == 0 { FRAME_INTERVAL / 20 } else { FRAME_INTERVAL };
        *self.next_frame_at.lock() = Instant::now() + interval;
        frame
    }

    /// Reads each container's whole log again, regardless of the filter and the start time, and writes the lines
    /// untruncated to a new file `<name>.log` in `folder`. A source that has stopped is not contacted.
    pub async fn save(&self, folder: impl AsRef<Path>, name: &str, timestamps: bool) -> Result<SavedLog> {
        let folder = folder.as_ref().to_owned();
        let stored = self.shared.store.lock().lines_by_origin();
        let name = safe_file_stem(name);
        let staging = staging_dir_in(&folder)?;
        let parts = self.fetch_parts(stored, staging.path()).await;
        let partial = parts.iter().filter(|part| part.fetched.is_none() && !part.stored.is_empty()).count();
        blocking(move || {
            let merged = staging.path().join("all");
            let lines =
                save::merge(parts, timestamps, &merged).map_err(|error| Error::io("write in", &folder, &error))?;
            let path = move_without_replacing(&merged, &folder, &format!("{name}.log"))?;
            Ok(SavedLog { path: path.display().to_string(), lines, partial })
        })
        .await
    }

    /// Downloads each container's log into `staging`.
    /// A container whose log cannot be fetched has only its stored lines.
    async fn fetch_parts(&self, stored: Vec<OriginLines>, staging: &Path) -> Vec<save::LogPart> {
        #[derive(Clone)]
        struct SourceState {
            context: String,
            is_running: bool,
        }
        let state_of = |source: &SourceSlot| SourceState {
            context: source.spec.context.clone(),
            is_running: source.status().state != WatcherState::Stopped,
        };
        let sources: Vec<_> = self.sources.lock().iter().map(state_of).collect();
        let has_several_contexts = sources.iter().any(|source| source.context != sources[0].context);
        let has_several_containers = stored.len() > 1;
        let downloads = stored.into_iter().map(|OriginLines { origin, lines }| {
            let SourceState { context, is_running } = sources[origin.source].clone();
            let prefix = match (has_several_containers, has_several_contexts) {
                (false, _) => String::new(),
                (true, false) => format!("[{}/{}] ", origin.pod, origin.container),
                (true, true) => format!("[{context} {}/{}] ", origin.pod, origin.container),
            };
            let registry = self.registry.clone();
            let previous = self.shared.request.previous;
            let path = staging.join(origin.id.to_string());
            async move {
                let download = async {
                    let cluster = registry.cluster(&context).ok().filter(|_| is_running)?;
                    let fetch = |session| save::fetch(session, origin, previous, path);
                    cluster.request(&registry.runtime, RequestOrigin::User, fetch).await.ok()
                };
                save::LogPart { prefix, stored: lines, fetched: download.await }
            }
        });
        let downloads: Vec<_> = downloads.collect();
        stream::iter(downloads).buffered(CONCURRENT_FETCHES).collect().await
    }

    /// Starts a job for each chosen source that is stopped.
    fn start_sources(&self, is_chosen: impl Fn(&SourceSlot) -> bool) {
        for (index, source) in self.sources.lock().iter_mut().enumerate() {
            if source.status().state != WatcherState::Stopped || !is_chosen(source) {
                continue;
            }
            let shared = self.shared.clone();
            let job_status = JobStatus::new(&self.registry.event_log);
            let make_job = |_| SourceJob::new(index, source.selection.clone(), shared, job_status);
            let context = &source.spec.context;
            let is_blocked = |key: &str| self.stops.blocks(context, key);
            source.job = match self.registry.start_unless(context, is_blocked, make_job, Arc::clone) {
                Ok(Some(started)) => Ok(started),
                Ok(None) => Err(Status::stopped(StopReason::User, None)),
                Err(error) => Err(Status::not_started(error)),
            };
        }
        self.frame_now.notify_one();
    }
}

fn safe_file_stem(name: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-';
    name.chars().take(150).map(|c| if is_allowed(c) { c } else { '_' }).collect()
}

fn selection_of(LogSource { namespace, target, selector, .. }: &LogSource) -> Result<PodSelection> {
    let mut request = WatchRequest::new("", "pods").in_namespace(namespace.clone());
    request.label_selector = selector.clone();
    let WatchRequest { namespace, label_selector, .. } = request.validated()?;
    match (namespace, target, label_selector) {
        (Some(namespace), Some(target), None) => Ok(PodSelection::Target { namespace, target: Target::parse(target)? }),
        (namespace, None, Some(selector)) => Ok(PodSelection::Labels { namespace, selector }),
        _ => Err(Error::invalid("a log's source has a namespace and a target, or else a selector")),
    }
}

#[cfg(feature = "test-util")]
mod fuzz;
#[cfg(feature = "test-util")]
pub use fuzz::fuzz;
