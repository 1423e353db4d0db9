//! One attempt at following a resource: the list and watch state machine.
//!
//! An attempt that finds a complete cache checks that the cluster is still the one that the cache
//! came from, and resumes at the cache's resource version. Otherwise it lists. It polls a kind that
//! does not support watching, or that the user may not watch.
//!
//! The watcher reports `live` while a watch is open, and for [`RENEWAL_GRACE`] while the next watch
//! is being opened. A polling watcher reports `live` until its next list is overdue. Any failure and
//! any login prompt ends `live` at once.

use std::{pin::pin, time::Duration};

use bytes::Bytes;
use futures_util::future::OptionFuture;
use kubetend_client::Kind;
use kubetend_common::{Error, ErrorCode, ErrorDetail, Result};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::{
    custom_rows::CustomRowJudge,
    decode::{Decoder, Update},
    history::{self, History},
    list::Pager,
    resource_api::{EventStream, MAX_EVENT_BYTES, ResourceApi},
    watcher::ResumePoint,
    writer::Writer,
};

pub const RENEWAL_GRACE: Duration = Duration::from_secs(2);
const MIN_POLL_INTERVAL: Duration = Duration::from_secs(10);
/// A resumed watch that is silent for this long has delivered the events that were missed.
const CAUGHT_UP_SILENCE: Duration = Duration::from_millis(100);
/// A watch that ends sooner than this counts as short.
const SHORT_WATCH: Duration = Duration::from_secs(1);
/// The attempt fails when more watches than this are short in a row.
const MAX_SHORT_WATCHES: u32 = 2;

enum Phase<E> {
    Resolve,
    List(Kind),
    CheckHistory(ResumePoint),
    OpenWatch(ResumePoint, WatchAfter),
    ReadWatch(OpenedWatch<E>),
    WaitToPoll(Kind),
}

/// The step that came before a watch.
#[derive(Clone, Copy, PartialEq)]
enum WatchAfter {
    List,
    /// The server had reached `server_version` at the time of the check.
    HistoryCheck {
        server_version: u64,
    },
    /// The previous watch ran until its timeout.
    Timeout,
}

struct OpenedWatch<E> {
    resume_point: ResumePoint,
    events: E,
    /// The server was asked to end the watch after this long.
    server_timeout: Duration,
    after: WatchAfter,
}

/// Follows a resource, and keeps the state that carries over from one attempt to the next.
pub struct ResourceFollower<'a, C> {
    writer: &'a Writer,
    connect: C,
    pager: Pager,
    /// The last attempt did not find the resource, so the next one runs discovery again.
    rediscover: bool,
}

impl<'a, A: ResourceApi, C: Fn() -> Result<A>> ResourceFollower<'a, C> {
    pub fn new(writer: &'a Writer, connect: C) -> Self {
        Self { writer, connect, pager: Pager::default(), rediscover: false }
    }

    /// Lists and watches until that fails, and returns why. No connection is held afterwards.
    pub async fn attempt(&mut self) -> Error {
        let writer = self.writer;
        let api = match (self.connect)() {
            Ok(api) => api,
            Err(error) => return error,
        };
        let list_watch = ListWatch {
            writer,
            api: &api,
            pager: &mut self.pager,
            rediscover: self.rediscover,
            live_until: None,
            poll_interval: MIN_POLL_INTERVAL,
            polls_since_watch: 0,
            short_watches: 0,
        };
        let error = api.scrub(list_watch.run_until_error().await);
        self.rediscover = matches!(error.code, ErrorCode::NotFound | ErrorCode::UnknownResource);
        // A 500 or a 504 may mean that the server cannot serve this particular resource version.
        if error.code == ErrorCode::Expired || error.has_status(500) || error.has_status(504) {
            writer.write(|data| data.resume_point = None);
        }
        if error.code != ErrorCode::NotFound {
            return error;
        }
        let message = format!("the cluster no longer serves \"{}\"", writer.request().resource);
        Error::new(ErrorCode::UnknownResource, message)
    }
}

/// The state of one attempt.
struct ListWatch<'a, A> {
    writer: &'a Writer,
    api: &'a A,
    pager: &'a mut Pager,
    rediscover: bool,
    /// The time at which the rows turn stale, while no watch is open.
    live_until: Option<Instant>,
    poll_interval: Duration,
    polls_since_watch: u32,
    /// How many watches in a row ended sooner than [`SHORT_WATCH`].
    short_watches: u32,
}

impl<A: ResourceApi> ListWatch<'_, A> {
    async fn run_until_error(mut self) -> Error {
        let mut phase = match self.writer.read(|data| data.resume_point.clone()) {
            Some(resume_point) if !self.rediscover => Phase::CheckHistory(resume_point),
            _ => Phase::Resolve,
        };
        loop {
            match self.step_or_turn_stale(phase).await {
                Ok(next) => phase = next,
                Err(error) => return error,
            }
        }
    }

    /// Runs a step to its end, and marks the rows as stale if `live_until` passes meanwhile.
    async fn step_or_turn_stale(&mut self, phase: Phase<A::Events>) -> Result<Phase<A::Events>> {
        let writer = self.writer;
        let deadline = match phase {
            Phase::ReadWatch(_) | Phase::WaitToPoll(_) => None,
            _ => self.live_until,
        };
        let mut step = pin!(self.step(phase));
        if let Some(deadline) = deadline {
            if let Ok(result) = timeout_at(deadline, &mut step).await {
                return result;
            }
            writer.set_stale();
        }
        step.await
    }

    /// Does the work of one phase, and returns the next phase.
    async fn step(&mut self, phase: Phase<A::Events>) -> Result<Phase<A::Events>> {
        match phase {
            Phase::Resolve => self.resolve().await,
            Phase::List(kind) => self.list(kind).await,
            Phase::CheckHistory(resume_point) => self.check_history(resume_point).await,
            Phase::OpenWatch(resume_point, after) => self.open_watch(resume_point, after).await,
            Phase::ReadWatch(watch) => self.read_watch(watch).await,
            Phase::WaitToPoll(kind) => Ok(self.wait_to_poll(kind).await),
        }
    }

    async fn resolve(&self) -> Result<Phase<A::Events>> {
        let kind = self.api.resolve(self.rediscover).await?;
        match self.writer.read(|data| data.resume_point.clone()) {
            Some(resume_point) if resume_point.kind == kind => Ok(Phase::CheckHistory(resume_point)),
            _ => Ok(Phase::List(kind)),
        }
    }

    async fn list(&mut self, kind: Kind) -> Result<Phase<A::Events>> {
        let started = Instant::now();
        let resume_point = self.pager.list(self.api, self.writer, &kind).await?;
        // Wait four times as long as the list took, in whole seconds, to limit the load on the server.
        self.poll_interval = MIN_POLL_INTERVAL.max(Duration::from_secs((4 * started.elapsed()).as_secs()));
        // A watcher that polls tries to watch again less and less often, in case it has been given the permission.
        let polls = self.polls_since_watch;
        let should_try_watch = polls == 0 || polls.is_power_of_two() || polls.is_multiple_of(32);
        if kind.watchable && should_try_watch {
            Ok(Phase::OpenWatch(resume_point, WatchAfter::List))
        } else {
            Ok(Phase::WaitToPoll(kind))
        }
    }

    async fn check_history(&mut self, resume_point: ResumePoint) -> Result<Phase<A::Events>> {
        match history::check(self.api, self.writer, &resume_point).await? {
            History::Same { server_version } => {
                Ok(Phase::OpenWatch(resume_point, WatchAfter::HistoryCheck { server_version }))
            }
            History::Unknown => Ok(Phase::List(resume_point.kind)),
            History::Different => {
                self.writer.record("lists again: the cluster at this address was recreated or restored");
                self.writer.write(|data| data.start_over());
                self.rediscover = true;
                Ok(Phase::Resolve)
            }
        }
    }

    async fn open_watch(&self, resume_point: ResumePoint, after: WatchAfter) -> Result<Phase<A::Events>> {
        let error = match self.api.watch(&resume_point.kind, &resume_point.resource_version).await {
            Ok((events, server_timeout)) => {
                return Ok(Phase::ReadWatch(OpenedWatch { resume_point, events, server_timeout, after }));
            }
            Err(error) => error,
        };
        // A list or a history check has just shown that listing is allowed, so only watching is refused.
        let is_refused = error.has_status(403) || error.has_status(405);
        match after {
            WatchAfter::List if is_refused => Ok(Phase::WaitToPoll(resume_point.kind)),
            WatchAfter::HistoryCheck { .. } if is_refused => Ok(Phase::List(resume_point.kind)),
            _ => Err(error),
        }
    }

    async fn read_watch(&mut self, watch: OpenedWatch<A::Events>) -> Result<Phase<A::Events>> {
        let OpenedWatch { resume_point, events, server_timeout, after } = watch;
        let opened = Instant::now();
        let kind = resume_point.kind.clone();
        let judge = resume_point.judge.clone();
        let tones_outdated = OptionFuture::from(judge.as_deref().map(CustomRowJudge::outdated));
        let resume_point = tokio::select! {
            outcome = self.read_events(resume_point, events, after) => Some(outcome?),
            Some(()) = tones_outdated => None,
        };
        self.live_until = Some(Instant::now() + RENEWAL_GRACE);
        let Some(resume_point) = resume_point else { return Ok(Phase::List(kind)) };
        self.polls_since_watch = 0;
        self.short_watches = if opened.elapsed() < SHORT_WATCH { self.short_watches + 1 } else { 0 };
        if self.short_watches > MAX_SHORT_WATCHES {
            return Err(Error::new(ErrorCode::Server, "the server keeps ending the watch at once"));
        }
        let has_timed_out = opened.elapsed() >= server_timeout.mul_f32(0.9);
        if has_timed_out {
            Ok(Phase::OpenWatch(resume_point, WatchAfter::Timeout))
        } else {
            Ok(Phase::CheckHistory(resume_point))
        }
    }

    async fn wait_to_poll(&mut self, kind: Kind) -> Phase<A::Events> {
        self.writer.set_live(Some(self.poll_interval));
        sleep(self.poll_interval).await;
        self.live_until = Some(Instant::now() + self.poll_interval / 2);
        self.polls_since_watch = self.polls_since_watch.saturating_add(1);
        Phase::List(kind)
    }

    /// Applies events until the server ends the watch, or a proxy resets it for being too quiet.
    /// A resumed watch is reported as live only once it has caught up.
    async fn read_events(
        &self,
        mut resume_point: ResumePoint,
        mut events: A::Events,
        after: WatchAfter,
    ) -> Result<ResumePoint> {
        let writer = self.writer;
        let mut decoder = writer.read(|data| {
            Decoder::new(writer.request().shape, resume_point.kind.clone(), &data.cache, data.columns.clone())
        });
        decoder.judge = resume_point.judge.clone();
        let mut is_live = false;
        loop {
            let is_catching_up = !is_live && is_behind_server(&resume_point, after);
            let missed = if is_catching_up { timeout(CAUGHT_UP_SILENCE, events.next()).await.ok() } else { None };
            let received = match missed {
                Some(received) => received,
                None => {
                    if !is_live {
                        is_live = true;
                        writer.set_live(None);
                    }
                    events.next().await
                }
            };
            match received {
                Ok(Some(lines)) => self.apply_events(&lines, &mut decoder, &mut resume_point.resource_version)?,
                Err(error) if error.detail != Some(ErrorDetail::StreamReset) => return Err(error),
                _ => return Ok(resume_point),
            }
        }
    }

    /// Decodes lines of events into the cache. If an event is bad, the events before it are still applied.
    fn apply_events(&self, lines: &Bytes, decoder: &mut Decoder, resource_version: &mut String) -> Result<()> {
        let columns_before = decoder.columns.clone();
        let mut updates = Vec::new();
        let mut lines = lines.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        let decoded = lines.try_for_each(|line| {
            if line.len() > MAX_EVENT_BYTES {
                let message = format!("the server sent an event larger than {} MiB", MAX_EVENT_BYTES >> 20);
                return Err(Error::new(ErrorCode::LimitExceeded, message));
            }
            decoder.decode_event(line, &mut updates, resource_version)
        });
        if !columns_before.is_empty() && columns_before != decoder.columns {
            return Err(Error::new(ErrorCode::Expired, "the resource's columns have changed"));
        }
        // An ERROR event carries a status as its detail. An error without one means an unreadable event.
        let has_bad_event = decoded.as_ref().is_err_and(|error| error.detail.is_none());
        self.writer.write(|data| {
            data.set_columns(&decoder.columns);
            data.activity.add(updates.len());
            for update in updates {
                match update {
                    Update::Put(entry) => data.put(entry),
                    Update::Delete(entry) => data.delete(entry.key()),
                }
            }
            if has_bad_event {
                // A resumed watch would deliver the same bad event again.
                data.resume_point = None;
            } else if let Some(resume_point) = &mut data.resume_point {
                resume_point.resource_version.clone_from(resource_version);
            }
        });
        decoded.and(self.writer.read(|data| data.cache.check_size()))
    }
}

/// Whether the watch has yet to reach the resource version that the server had at the history check.
fn is_behind_server(resume_point: &ResumePoint, after: WatchAfter) -> bool {
    let WatchAfter::HistoryCheck { server_version } = after else { return false };
    resume_point.resource_version.parse().is_ok_and(|version: u64| version < server_version)
}
