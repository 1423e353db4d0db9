//! The logs of any number of containers as one, kept here, of which a page gets one window.
//!
//! Lock order: the sources, the registry, a container's progress, a job's reports, the book.

mod book;
mod container;
mod fields;
mod frame;
mod paint;
mod save;
mod sheet;
mod source;

use std::{path::Path, sync::Arc, time::Duration};

pub use frame::*;
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, Semaphore},
    time::{Instant, sleep_until},
};

use self::{
    book::{Book, Bookmark, NewLine},
    sheet::Origin,
    source::{SourceJob, stop_key},
};
use super::{pods::Selection, target::Target};
use crate::{
    cluster::RequestOrigin,
    disk::{move_without_replacing, staging_dir_in},
    model::{Error, ErrorCode, Result, Status, StopReason, WatchRequest, WatcherState, check_segment},
    policy::{ResumeListener, ViewStops},
    registry::{ContextHandle, JobGuard, JobStatus, Registry},
    util::blocking,
};

const MAX_SOURCES: usize = 100;
const MAX_CONTAINERS: usize = 100;
/// New lines within this time make one frame. A new query does not wait.
const TICK: Duration = Duration::from_millis(100);
const FETCHES: usize = 4;

struct Shared {
    request: LogRequest,
    book: Mutex<Book>,
    /// One for each open stream.
    places: Semaphore,
    wake: Notify,
}

impl Shared {
    fn add(&self, context_handle: &ContextHandle, origin: &Arc<Origin>, lines: Vec<NewLine>, bookmark: Bookmark) {
        let mut book = self.book.lock();
        if !context_handle.scope.is_cancelled() {
            book.add(origin, lines, bookmark);
            self.wake.notify_one();
        }
    }
}

struct Source {
    asked: LogSource,
    selection: Selection,
    /// The last job, which may have stopped, or why there is none.
    job: Result<(Arc<SourceJob>, JobGuard), Status>,
}

impl Source {
    fn status(&self) -> Status {
        self.job.as_ref().map_or_else(Status::clone, |(job, _)| job.job_status.status())
    }
}

/// A merged log. Each source is a connection of the kind `log`, and dropping this stops them all.
pub struct Logs {
    registry: Arc<Registry>,
    shared: Arc<Shared>,
    sources: Mutex<Vec<Source>>,
    stops: ViewStops,
    resumed: Arc<ResumeListener>,
    asked: Arc<Notify>,
    not_before: Mutex<Instant>,
}

impl Logs {
    pub(crate) fn open(
        registry: &Arc<Registry>,
        stops: ViewStops,
        request: LogRequest,
        query: LogQuery,
    ) -> Result<Self> {
        if request.sources.len() > MAX_SOURCES {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("a log may merge {MAX_SOURCES} sources at most")));
        }
        if let Some(name) = &request.container {
            check_segment("container", name)?;
        }
        let held = Status::stopped(StopReason::User, None);
        let new = |asked: &LogSource| {
            Ok(Source { selection: selection_of(asked)?, asked: asked.clone(), job: Err(held.clone()) })
        };
        let sources = Mutex::new(request.sources.iter().map(new).collect::<Result<_>>()?);
        let places = Semaphore::new(MAX_CONTAINERS);
        let shared = Arc::new(Shared { request, book: Mutex::default(), places, wake: Notify::new() });
        let asked = Arc::new(Notify::new());
        let logs = Self {
            registry: registry.clone(),
            shared,
            sources,
            resumed: stops.listen(asked.clone()),
            stops,
            asked,
            not_before: Mutex::new(Instant::now()),
        };
        logs.set_query(query);
        logs.start(|source| !source.asked.stopped);
        Ok(logs)
    }

    /// Changes the filter or the window. The next frame answers it.
    pub fn set_query(&self, query: LogQuery) {
        self.shared.book.lock().ask(query);
        self.asked.notify_one();
    }

    /// Goes on with the sources that have stopped, those of one context or all, and ends their stops by hand.
    /// The lines stay.
    pub fn resume(&self, context: Option<&str>) {
        let is_chosen = |source: &Source| context.is_none_or(|context| context == source.asked.context);
        for source in self.sources.lock().iter() {
            if is_chosen(source) && source.status().state == WatcherState::Stopped {
                self.stops.resume(&source.asked.context, &stop_key(&source.selection));
            }
        }
        self.start(is_chosen);
    }

    /// Follows a context to its new id. A source that was stopped by hand stays so.
    pub fn rename(&self, from: &str, to: &str) {
        let mut sources = self.sources.lock();
        let stopped = sources.iter_mut().filter(|source| source.status().state == WatcherState::Stopped);
        for source in stopped.filter(|source| source.asked.context == from) {
            to.clone_into(&mut source.asked.context);
        }
        drop(sources);
        self.start(|source| {
            source.asked.context == to && source.status().stop_reason == Some(StopReason::ContextRemoved)
        });
    }

    /// Waits until there is something new to show. Dropping the future loses nothing.
    pub async fn next(&self) -> LogFrame {
        let not_before = *self.not_before.lock();
        tokio::select! {
            () = self.asked.notified() => {}
            () = async { sleep_until(not_before).await; self.shared.wake.notified().await } => {}
        }
        let resumed = self.resumed.take();
        if !resumed.is_empty() {
            self.start(|source| resumed.contains(&source.asked.context));
        }
        let mut frame = self.shared.book.lock().frame();
        for source in self.sources.lock().iter() {
            let room = (3 * MAX_CONTAINERS).saturating_sub(frame.containers.len());
            let (containers, left_out, pods) =
                source.job.as_ref().map(|(job, _)| job.summary(room)).unwrap_or_default();
            frame.containers.extend(containers);
            frame.left_out += left_out;
            frame.sources.push(LogSourceStatus { source: source.asked.clone(), status: source.status(), pods });
        }
        // While there is nothing to show, the first lines should not have to wait.
        *self.not_before.lock() = Instant::now() + if frame.kept == 0 { TICK / 20 } else { TICK };
        frame
    }

    /// Reads each container's whole log again, whatever the filter and the time that it began at, and
    /// writes them uncut to a new file `<name>.log` in `folder`. A source that has stopped is not contacted.
    pub async fn save(&self, folder: impl AsRef<Path>, name: &str, timestamps: bool) -> Result<SavedLog> {
        let (folder, all) = (folder.as_ref().to_owned(), self.shared.book.lock().by_origin());
        let is_kept = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let name: String = name.chars().take(150).map(|c| if is_kept(c) { c } else { '_' }).collect();
        let (drafts, is_merged) = (staging_dir_in(&folder)?, all.len() > 1);
        let running = |source: &Source| (source.asked.context.clone(), source.status().state != WatcherState::Stopped);
        let contexts: Vec<_> = self.sources.lock().iter().map(running).collect();
        let has_contexts = contexts.iter().any(|(context, _)| *context != contexts[0].0);
        let parts = all.into_iter().map(|(origin, kept)| {
            let (context, is_running) = contexts[origin.source].clone();
            let place = if has_contexts { format!("{context} ") } else { String::new() };
            let prefix =
                if is_merged { format!("[{place}{}/{}] ", origin.pod, origin.container) } else { String::new() };
            let (registry, previous, path) =
                (self.registry.clone(), self.shared.request.previous, drafts.path().join(origin.number.to_string()));
            async move {
                let fetching = async {
                    let cluster = registry.cluster(&context).ok().filter(|_| is_running)?;
                    let fetch = |session| save::fetch(session, origin, previous, path);
                    cluster.request(&registry.runtime, RequestOrigin::User, fetch).await.ok()
                };
                save::Part { prefix, kept, fetched: fetching.await }
            }
        });
        let parts: Vec<_> = stream::iter(parts.collect::<Vec<_>>()).buffered(FETCHES).collect().await;
        let partial = parts.iter().filter(|part| part.fetched.is_none() && !part.kept.is_empty()).count();
        blocking(move || {
            let draft = drafts.path().join("all");
            let lines =
                save::merge(parts, timestamps, &draft).map_err(|error| Error::io("write in", &folder, &error))?;
            Ok(SavedLog {
                path: move_without_replacing(&draft, &folder, &format!("{name}.log"))?.display().to_string(),
                lines,
                partial,
            })
        })
        .await
    }

    fn start(&self, is_chosen: impl Fn(&Source) -> bool) {
        for (index, source) in self.sources.lock().iter_mut().enumerate() {
            if source.status().state != WatcherState::Stopped || !is_chosen(source) {
                continue;
            }
            let (shared, job_status) = (self.shared.clone(), JobStatus::new(&self.registry.event_log));
            let make = |_| SourceJob::new(index, source.selection.clone(), shared, job_status);
            let context = &source.asked.context;
            let is_blocked = |key: &str| self.stops.blocks(context, key);
            source.job = match self.registry.start_unless(context, is_blocked, make, Arc::clone) {
                Ok(Some(started)) => Ok(started),
                Ok(None) => Err(Status::stopped(StopReason::User, None)),
                Err(error) => Err(Status::not_started(error)),
            };
        }
        self.asked.notify_one();
    }
}

fn selection_of(LogSource { namespace, target, selector, .. }: &LogSource) -> Result<Selection> {
    let request = WatchRequest {
        namespace: namespace.clone(),
        label_selector: selector.clone(),
        ..WatchRequest::new("", "pods")
    };
    let WatchRequest { namespace, label_selector, .. } = request.checked()?;
    match (namespace, target, label_selector) {
        (Some(namespace), Some(target), None) => Ok(Selection::Target { namespace, target: Target::parse(target)? }),
        (namespace, None, Some(selector)) => Ok(Selection::Labels { namespace, selector }),
        _ => Err(Error::invalid("a log's source has a namespace and a target, or else a selector")),
    }
}

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(any(test, fuzzing))]
pub use fuzz::exercise;
