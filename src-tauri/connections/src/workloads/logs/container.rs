//! Follows one container's log through disconnects and restarts, until its pod is gone.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use kubetend_client::{ContainerStatus, LogRange, LogTarget};
use kubetend_common::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use tokio::{
    sync::{SemaphorePermit, watch},
    time::{Instant, sleep},
};

use super::{
    ContainerLogState::{self, *},
    ansi::{self, AnsiStyle, StyleSpans},
    buffer::LogOrigin,
    restart,
    source::{ContainerReport, SourceJob},
    store::{NewLine, ReadPosition, TrackedOrigin},
};
use crate::{
    registry::ContextHandle,
    streams::{LogReader, LogResumePoint, parse_timestamp},
    watch::Backoff,
};

/// How long a follower keeps reading after its pod is deleted, because the last lines may still be in transit.
const DELETION_GRACE_PERIOD: Duration = Duration::from_secs(2);
/// The delay before a log is reopened doubles, between these limits, for as long as no new line arrives.
const MIN_REOPEN_DELAY: Duration = Duration::from_millis(200);
const MAX_REOPEN_DELAY: Duration = Duration::from_secs(5);
/// Lines that arrive later than this after the log was opened are new, so they do not show how long the log was.
const BACKLOG_WINDOW: Duration = Duration::from_secs(30);
const MAX_END_TIMES: usize = 8;
const NANOS_PER_SECOND: i64 = 1_000_000_000;
/// The kubelet sends its own errors as the log's content, with status 200 and no timestamp. It does so, for example,
/// once the container or its log file has been removed.
const KUBELET_ERROR_PREFIXES: [&str; 3] = ["unable to retrieve container logs for ", "failed to ", "rpc error: "];

/// What the Pod object says about the container. The source's job drops the sender when the pod is gone.
#[derive(Clone, PartialEq)]
pub struct ObservedContainer {
    pub is_scheduled: bool,
    pub status: ContainerStatus,
}

pub struct ContainerFollower {
    job: Arc<SourceJob>,
    context_handle: ContextHandle,
    origin: Arc<LogOrigin>,
    tail_lines: usize,
    progress: Mutex<ReadProgress>,
}

struct ReadProgress {
    position: ReadPosition,
    /// The time of the last line, for each of the last few times that the log has ended since the last restart.
    end_times: Vec<i64>,
}

impl ContainerFollower {
    pub fn new(job: Arc<SourceJob>, context_handle: ContextHandle, origin: LogOrigin, tail_lines: usize) -> Self {
        let TrackedOrigin { origin, position } = job.shared.store.lock().track_origin(origin);
        let progress = Mutex::new(ReadProgress { position, end_times: Vec::new() });
        let follower = Self { job, context_handle, origin, tail_lines, progress };
        follower.report(Opening, "");
        follower
    }

    pub async fn run(self, observed: watch::Receiver<ObservedContainer>) {
        tokio::select! {
            _ = self.follow(observed.clone()) => {}
            () = async { self.note_restarts(observed).await; sleep(DELETION_GRACE_PERIOD).await } => {}
        }
        // Cancelling a run also drops the sender, although the pod still exists. The next run needs the read position.
        if self.context_handle.scope.is_cancelled() {
            return;
        }
        let ReadPosition { resume_from, time } = self.progress.lock().position;
        if resume_from.is_some() {
            self.add_note(time, "the pod was deleted".into());
        }
        self.job.shared.store.lock().untrack_origin(&self.origin);
        self.job.report_container(&self.context_handle, &self.origin, None);
    }

    /// Reads the log, and reopens it whenever it may have more lines. Returns when the pod is gone.
    async fn follow(&self, mut observed: watch::Receiver<ObservedContainer>) -> Result<(), watch::error::RecvError> {
        let mut backoff = Backoff::default();
        let mut reopen_delay = MIN_REOPEN_DELAY;
        let mut style = AnsiStyle::default();
        let mut context_handle = self.context_handle.clone();
        loop {
            let ObservedContainer { is_scheduled, status: ContainerStatus { state, .. } } =
                observed.borrow_and_update().clone();
            if !is_scheduled {
                self.report(Waiting, "the pod has no node yet");
                observed.changed().await?;
                continue;
            }
            let started_at = Instant::now();
            let time_before = self.progress.lock().position.time;
            let outcome = self.read_to_end(&mut style).await;
            let has_new_lines = self.progress.lock().position.time > time_before;
            reopen_delay = if has_new_lines { MIN_REOPEN_DELAY } else { MAX_REOPEN_DELAY.min(reopen_delay * 2) };
            let mentions = |error: &Error, text| error.message.contains(text);
            let retry_after = match (outcome, state.waiting, state.terminated) {
                (Err(error), ..) if mentions(&error, "previous terminated container") => {
                    self.report_idle(NoEarlierRun, "")
                }
                (Ok(()), ..) if self.job.shared.request.previous => self.report_idle(Ended, ""),
                (Ok(()), _, Some(terminated)) => {
                    self.report_idle(Ended, &format!("{}, exit code {}", terminated.reason, terminated.exit_code))
                }
                (Ok(()), Some(waiting), _) => self.report_idle(Waiting, &waiting.reason),
                (Err(error), Some(waiting), _) if error.has_status(400) => self.report_idle(Waiting, &waiting.reason),
                // The node and the pod's status disagree, and one of them will catch up.
                (Err(error), ..) if mentions(&error, "waiting to start") || mentions(&error, "is not available") => {
                    self.report(Waiting, "");
                    Some(reopen_delay)
                }
                (Ok(()), ..) => Some(reopen_delay),
                (Err(error), ..) => {
                    let uptime = self.is_following().then(|| started_at.elapsed());
                    let wait = backoff.on_failure(&error, uptime).wait;
                    self.job.report_container(
                        &self.context_handle,
                        &self.origin,
                        Some(ContainerReport::failure(error)),
                    );
                    Some(wait.unwrap_or(Duration::MAX).min(2 * MAX_REOPEN_DELAY))
                }
            };
            tokio::select! {
                changed = observed.changed() => changed?,
                () = sleep(retry_after.unwrap_or_default()), if retry_after.is_some() => {}
                _ = context_handle.next_disruption(), if retry_after.is_some() => {}
            }
        }
    }

    async fn read_to_end(&self, style: &mut AnsiStyle) -> Result<()> {
        let shared = &self.job.shared;
        let LogOrigin { namespace, pod, container, .. } = &*self.origin;
        let _permit = self.acquire_stream_permit().await?;
        let resume_from = self.progress.lock().position.resume_from;
        let is_first_read = resume_from.is_none();
        let target = LogTarget { pod, container, previous: shared.request.previous };
        let last_seconds = shared.request.since_seconds.filter(|seconds| *seconds > 0);
        // The request asks for one extra line, to learn whether the log is longer than the tail.
        let span = LogRange { tail: is_first_read.then_some(self.tail_lines + 1), last_seconds, ..LogRange::default() };
        let session = self.context_handle.session(self.job.job_status.clone())?;
        let mut reader = LogReader::open(&session, namespace, &target, span, resume_from).await?;
        let opened_at = Instant::now();
        self.report(Following, "");
        let mut line_count = 0;
        let mut first_time = None;
        while let Some(lines) = reader.next().await? {
            self.job.job_status.add_received(lines.iter().map(String::len).sum());
            let count_before = line_count;
            line_count += lines.len();
            let batch_time = self.add_lines(&lines, style);
            first_time = first_time.or(batch_time);
            let has_extra_line = (count_before..line_count).contains(&self.tail_lines);
            let is_truncated = is_first_read && has_extra_line && opened_at.elapsed() < BACKLOG_WINDOW;
            if is_truncated && let Some(first_time) = first_time {
                shared.store.lock().is_tail = true;
                self.add_note(first_time.saturating_sub(1), "earlier lines are not shown; Save includes them".into());
            }
        }
        self.record_end_time();
        Ok(())
    }

    /// Reports the container as left out for as long as it has to wait.
    async fn acquire_stream_permit(&self) -> Result<SemaphorePermit<'_>> {
        let permits = &self.job.shared.stream_permits;
        if let Ok(permit) = permits.try_acquire() {
            return Ok(permit);
        }
        self.job.report_container(&self.context_handle, &self.origin, Some(ContainerReport::LEFT_OUT));
        permits.acquire().await.map_err(|_| Error::new(ErrorCode::Internal, "the log is closed"))
    }

    fn record_end_time(&self) {
        let ReadProgress { position, end_times } = &mut *self.progress.lock();
        if !end_times.contains(&position.time) {
            end_times.drain(..end_times.len().saturating_sub(MAX_END_TIMES - 1));
            end_times.push(position.time);
        }
    }

    /// Adds the lines to the store, and returns the time of the first one.
    fn add_lines(&self, lines: &[String], style: &mut AnsiStyle) -> Option<i64> {
        let position = &mut self.progress.lock().position;
        let lines: Vec<_> = lines.iter().map(|line| parse_line(line, position, style)).collect();
        let first_time = lines.first().map(|line| line.time);
        self.job.shared.add(&self.context_handle, &self.origin, lines, *position);
        first_time
    }

    /// Adds a note to the log each time that the container restarts. Returns when the pod is gone.
    async fn note_restarts(&self, mut observed: watch::Receiver<ObservedContainer>) {
        let mut last = observed.borrow().status.clone();
        while observed.changed().await.is_ok() {
            let status = observed.borrow_and_update().status.clone();
            if self.job.shared.request.previous || restart::is_about_to_start(&status) {
                continue;
            }
            if let Some(restart) = restart::between(&last, &status) {
                let started_at = restart.started_at.and_then(|time| time.parse().ok()).map_or(0, nanoseconds);
                self.add_note(self.time_between_runs(started_at), restart.note);
            }
            last = status;
        }
    }

    /// Returns the time for a restart's note, which must sort after the lines of the previous run.
    ///
    /// `started_at` is the new run's start, or 0 if that is unknown. It has only whole seconds, so the previous run may
    /// have printed lines after it.
    fn time_between_runs(&self, started_at: i64) -> i64 {
        let ReadProgress { position, end_times } = &mut *self.progress.lock();
        let end_times = std::mem::take(end_times);
        let is_of_previous_run = |end: &i64| started_at == 0 || *end < started_at.saturating_add(NANOS_PER_SECOND);
        let previous_end =
            if end_times.is_empty() { Some(position.time) } else { end_times.into_iter().rfind(is_of_previous_run) };
        previous_end.unwrap_or_default().max(started_at)
    }

    fn add_note(&self, time: i64, text: String) {
        let note = NewLine { time, text: text.into(), spans: StyleSpans::default(), is_note: true };
        let position = self.progress.lock().position;
        self.job.shared.add(&self.context_handle, &self.origin, vec![note], position);
    }

    fn is_following(&self) -> bool {
        self.job.container_state(&self.origin) == Some(Following)
    }

    fn report(&self, state: ContainerLogState, reason: &str) {
        self.job.report_container(&self.context_handle, &self.origin, Some(ContainerReport::new(state, reason)));
    }

    /// Reports a state in which there is nothing to retry until the pod's status changes, and so returns no retry
    /// delay.
    fn report_idle(&self, state: ContainerLogState, reason: &str) -> Option<Duration> {
        self.report(state, reason);
        None
    }
}

/// Separates a line from its timestamp and its escape sequences, and advances `position` past it.
fn parse_line(line: &str, position: &mut ReadPosition, style: &mut AnsiStyle) -> NewLine {
    let mut content = line;
    if let Some(timestamp) = parse_timestamp(line) {
        position.resume_from = Some(LogResumePoint::advance(position.resume_from, timestamp));
        position.time = position.time.max(nanoseconds(timestamp));
        content = line.split_once(' ').map_or("", |(_, rest)| rest);
    }
    let (text, spans) = ansi::render(content, style);
    let time = if position.resume_from.is_some() { position.time } else { nanoseconds(Timestamp::now()) };
    let is_kubelet_error = KUBELET_ERROR_PREFIXES.iter().any(|prefix| line.starts_with(prefix));
    NewLine { time, text, spans, is_note: is_kubelet_error }
}

pub fn nanoseconds(time: Timestamp) -> i64 {
    time.as_nanosecond().try_into().unwrap_or(i64::MAX)
}
