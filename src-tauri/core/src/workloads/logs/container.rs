//! Follows one container's log through cuts and restarts, until its pod is gone.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use super::{
    ContainerLogState::{self, *},
    book::{Bookmark, NewLine},
    paint::{Pen, Strokes},
    sheet::Origin,
    source::{Report, SourceJob},
};
use crate::{
    cluster::{ContainerStatus, LogSpan},
    model::{Error, ErrorCode, LogTarget, Result},
    registry::ContextHandle,
    streams::{LogReader, LogStart, time_of},
    watch::Backoff,
};

/// A deleted pod's last lines may still be on their way.
const LAST_WORDS: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Lines that come later than this are new ones, and say nothing of how long the log was.
const BACKLOG_WITHIN: Duration = Duration::from_secs(30);
const SECOND: i64 = 1_000_000_000;
/// How the kubelet's own errors begin. It sends them as the log, with status 200 and no time, as once the container or
/// its file has been removed.
const KUBELETS_REGRETS: [&str; 3] = ["unable to retrieve container logs for ", "failed to ", "rpc error: "];

/// What the pod says of the container. Its sender is dropped when the pod is gone.
#[derive(Clone, PartialEq)]
pub struct Facts {
    pub is_scheduled: bool,
    pub status: ContainerStatus,
}

pub struct Follower {
    job: Arc<SourceJob>,
    context_handle: ContextHandle,
    origin: Arc<Origin>,
    tail: usize,
    progress: Mutex<Progress>,
}

struct Progress {
    bookmark: Bookmark,
    /// The last lines' times at which the log has ended since the last restart. A few are kept.
    ends: Vec<i64>,
}

impl Follower {
    pub fn new(job: Arc<SourceJob>, context_handle: ContextHandle, origin: Origin, tail: usize) -> Self {
        let (origin, bookmark) = job.shared.book.lock().enter(origin);
        let follower =
            Self { job, context_handle, origin, tail, progress: Mutex::new(Progress { bookmark, ends: Vec::new() }) };
        follower.report(Opening, "");
        follower
    }

    pub async fn run(self, facts: watch::Receiver<Facts>) {
        tokio::select! {
            _ = self.follow(facts.clone()) => {}
            () = async { self.note_restarts(facts).await; sleep(LAST_WORDS).await } => {}
        }
        // A run that is cancelled drops its pods too, and the next one needs this container's bookmark.
        if self.context_handle.scope.is_cancelled() {
            return;
        }
        let Bookmark { start, time } = self.progress.lock().bookmark;
        if start.is_some() {
            self.note(time, "the pod is gone".into());
        }
        self.job.shared.book.lock().leave(&self.origin);
        self.job.report(&self.context_handle, &self.origin, None);
    }

    /// Returns when the pod is gone.
    async fn follow(&self, mut facts: watch::Receiver<Facts>) -> Result<(), watch::error::RecvError> {
        let (mut backoff, mut pause) = (Backoff::default(), FIRST_PAUSE);
        let (mut pen, mut context_handle) = (Pen::default(), self.context_handle.clone());
        loop {
            let Facts { is_scheduled, status: ContainerStatus { state, .. } } = facts.borrow_and_update().clone();
            if !is_scheduled {
                self.report(Waiting, "the pod has no node yet");
                facts.changed().await?;
                continue;
            }
            let (began, before) = (Instant::now(), self.progress.lock().bookmark.time);
            let outcome = self.read(&mut pen).await;
            pause =
                if self.progress.lock().bookmark.time > before { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
            let said = |error: &Error, words| error.message.contains(words);
            let wait = match (outcome, state.waiting, state.terminated) {
                (Err(error), ..) if said(&error, "previous terminated container") => self.rest(NoEarlierRun, ""),
                (Ok(()), ..) if self.job.shared.request.previous => self.rest(Ended, ""),
                (Ok(()), _, Some(end)) => self.rest(Ended, &format!("{}, exit code {}", end.reason, end.exit_code)),
                (Ok(()), Some(waiting), _) => self.rest(Waiting, &waiting.reason),
                (Err(error), Some(waiting), _) if error.has_status(400) => self.rest(Waiting, &waiting.reason),
                // The node and the pod's status disagree, and one of them will catch up.
                (Err(error), ..) if said(&error, "waiting to start") || said(&error, "is not available") => {
                    self.report(Waiting, "");
                    Some(pause)
                }
                (Ok(()), ..) => Some(pause),
                (Err(error), ..) => {
                    let wait = backoff.judge(&error, self.is_following().then(|| began.elapsed())).wait;
                    self.job.report(&self.context_handle, &self.origin, Some(Report::failure(error)));
                    Some(wait.unwrap_or(Duration::MAX).min(2 * LONGEST_PAUSE))
                }
            };
            tokio::select! {
                changed = facts.changed() => changed?,
                () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
                _ = context_handle.disruption(), if wait.is_some() => {}
            }
        }
    }

    /// Reads until the log ends.
    async fn read(&self, pen: &mut Pen) -> Result<()> {
        let (shared, Origin { namespace, pod, container, .. }) = (&self.job.shared, &*self.origin);
        let _place = match shared.places.try_acquire() {
            Ok(place) => place,
            Err(_) => {
                self.job.report(&self.context_handle, &self.origin, Some(Report::LEFT_OUT));
                shared.places.acquire().await.map_err(|_| Error::new(ErrorCode::Internal, "the log is closed"))?
            }
        };
        let start = self.progress.lock().bookmark.start;
        let target =
            LogTarget { pod: pod.clone(), container: Some(container.clone()), previous: shared.request.previous };
        let last_seconds = shared.request.since_seconds.filter(|seconds| *seconds > 0);
        // One more than is wanted, to learn whether there are more.
        let span = LogSpan { tail: start.is_none().then_some(self.tail + 1), last_seconds, ..LogSpan::default() };
        let session = self.context_handle.session(self.job.job_status.clone())?;
        let (mut reader, opened) = (LogReader::open(&session, namespace, &target, span, start).await?, Instant::now());
        self.report(Following, "");
        let (mut count, mut first) = (0, None);
        while let Some(lines) = reader.next().await? {
            self.job.job_status.received(lines.iter().map(String::len).sum());
            let earlier = count;
            count += lines.len();
            first = first.or(self.add(&lines, pen));
            let is_cut = start.is_none() && (earlier..count).contains(&self.tail) && opened.elapsed() < BACKLOG_WITHIN;
            if let Some(first) = first.filter(|_| is_cut) {
                shared.book.lock().is_tail = true;
                self.note(first.saturating_sub(1), "earlier lines are left out; Save has them".into());
            }
        }
        let Progress { bookmark, ends } = &mut *self.progress.lock();
        if !ends.contains(&bookmark.time) {
            ends.drain(..ends.len().saturating_sub(7));
            ends.push(bookmark.time);
        }
        Ok(())
    }

    /// Returns the time of the first.
    fn add(&self, lines: &[String], pen: &mut Pen) -> Option<i64> {
        let bookmark = &mut self.progress.lock().bookmark;
        let new = |line: &String| {
            let time = time_of(line);
            if let Some(time) = time {
                *bookmark = Bookmark {
                    start: Some(LogStart::past(bookmark.start, time)),
                    time: bookmark.time.max(nanoseconds(time)),
                };
            }
            let (text, strokes) =
                pen.paint(if time.is_some() { line.split_once(' ').unwrap_or_default().1 } else { line });
            let time = if bookmark.start.is_some() { bookmark.time } else { nanoseconds(Timestamp::now()) };
            NewLine { time, text, strokes, is_note: KUBELETS_REGRETS.iter().any(|words| line.starts_with(words)) }
        };
        let lines: Vec<_> = lines.iter().map(new).collect();
        let first = lines.first().map(|line| line.time);
        self.job.shared.add(&self.context_handle, &self.origin, lines, *bookmark);
        first
    }

    /// Returns when the pod is gone.
    async fn note_restarts(&self, mut facts: watch::Receiver<Facts>) {
        let mut restarts = facts.borrow().status.restart_count;
        while facts.changed().await.is_ok() {
            let ContainerStatus { restart_count, state, last_state, .. } = facts.borrow_and_update().status.clone();
            if restart_count <= std::mem::replace(&mut restarts, restart_count) || self.job.shared.request.previous {
                continue;
            }
            let (run, before) = match state.running.or(state.terminated) {
                Some(run) => (Some(run), last_state.terminated),
                None => (last_state.terminated, None),
            };
            let started = run.and_then(|run| run.started_at?.parse().ok()).map_or(0, nanoseconds);
            let cause = before.map(|end| format!(", after {} with exit code {}", end.reason, end.exit_code));
            self.note(self.between_runs(started), format!("restart {restart_count}{}", cause.unwrap_or_default()));
        }
    }

    /// `started` is in whole seconds, so the run before may have printed later than that.
    fn between_runs(&self, started: i64) -> i64 {
        let Progress { bookmark, ends } = &mut *self.progress.lock();
        let ends = std::mem::take(ends);
        let last = if ends.is_empty() {
            Some(bookmark.time)
        } else {
            ends.into_iter().rfind(|end| started == 0 || *end < started.saturating_add(SECOND))
        };
        last.unwrap_or_default().max(started)
    }

    fn note(&self, time: i64, text: String) {
        let note = NewLine { time, text: text.into(), strokes: Strokes::default(), is_note: true };
        let bookmark = self.progress.lock().bookmark;
        self.job.shared.add(&self.context_handle, &self.origin, vec![note], bookmark);
    }

    fn is_following(&self) -> bool {
        self.job.state_of(&self.origin) == Some(Following)
    }

    fn report(&self, state: ContainerLogState, reason: &str) {
        self.job.report(&self.context_handle, &self.origin, Some(Report::new(state, reason)));
    }

    /// There is nothing to try until the pod's status changes.
    fn rest(&self, state: ContainerLogState, reason: &str) -> Option<Duration> {
        self.report(state, reason);
        None
    }
}

pub fn nanoseconds(time: Timestamp) -> i64 {
    time.as_nanosecond().try_into().unwrap_or(i64::MAX)
}
