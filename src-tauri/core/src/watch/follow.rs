//! One attempt at following a resource, as phases that one function steps through.
//!
//! An attempt that finds a whole cache checks that the cluster is still the one that it came from,
//! and resumes at its version. Otherwise it lists. A kind that cannot be watched, or may not, is polled.
//!
//! The watcher says `live` while a watch is open, and for [`GRACE`] while the next one is opened. A
//! polled one does until its next list is overdue. Any failure and any login ends that at once.

use std::{pin::pin, time::Duration};

use bytes::Bytes;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::{
    attempts::Attempt,
    decode::{Decoder, Update},
    list::Pager,
    source::{Events, MAX_EVENT, Source},
    watcher::Cursor,
    witness::{self, Finding},
    writer::Writer,
};
use crate::{
    cluster::Kind,
    model::{Detail, Error, ErrorCode, Result},
};

pub const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_secs(10);
/// A resumed watch that pauses for this long has delivered what was missed.
const CAUGHT_UP: Duration = Duration::from_millis(100);
/// A watch that ends sooner than this, a few times in a row, is a failure.
const HASTY: Duration = Duration::from_secs(1);

enum Phase<E> {
    Resolve,
    List(Kind),
    Check(Cursor),
    Open(Cursor, Lead),
    Read { cursor: Cursor, events: E, length: Duration, lead: Lead },
    Rest(Kind),
}

/// What came before a watch.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    List,
    /// With the version that the server had reached by then.
    Check(u64),
    /// Another that ran its full time.
    Watch,
}

/// What outlasts an attempt.
pub struct Follower<'a, C> {
    writer: &'a Writer,
    connect: C,
    pager: Pager,
    rediscover: bool,
}

impl<'a, S: Source, C: Fn() -> Result<S>> Follower<'a, C> {
    pub fn new(writer: &'a Writer, connect: C) -> Self {
        Self { writer, connect, pager: Pager::default(), rediscover: false }
    }
}

impl<S: Source, C: Fn() -> Result<S>> Attempt for Follower<'_, C> {
    async fn attempt(&mut self) -> Result<()> {
        let (writer, source) = (self.writer, (self.connect)()?);
        let rediscover = self.rediscover;
        let machine = Machine {
            writer,
            source: &source,
            pager: &mut self.pager,
            rediscover,
            live_until: None,
            poll: POLL,
            polls: 0,
            hasty_ends: 0,
        };
        let error = source.scrub(machine.run().await);
        self.rediscover = matches!(error.code, ErrorCode::NotFound | ErrorCode::UnknownResource);
        // With 500 and 504, it may be this very version that the server cannot serve.
        if error.code == ErrorCode::Expired || error.has_status(500) || error.has_status(504) {
            writer.write(|data| data.cursor = None);
        }
        if error.code != ErrorCode::NotFound {
            return Err(error);
        }
        let message = format!("the cluster no longer serves \"{}\"", writer.request().resource);
        Err(Error::new(ErrorCode::UnknownResource, message))
    }
}

struct Machine<'a, S> {
    writer: &'a Writer,
    source: &'a S,
    pager: &'a mut Pager,
    rediscover: bool,
    /// While no watch is open: when the rows turn stale.
    live_until: Option<Instant>,
    /// The pause between lists, and how many there have been since the last watch.
    poll: Duration,
    polls: u32,
    hasty_ends: u32,
}

impl<S: Source> Machine<'_, S> {
    async fn run(mut self) -> Error {
        let writer = self.writer;
        let mut phase =
            writer.read(|data| data.cursor.clone()).filter(|_| !self.rediscover).map_or(Phase::Resolve, Phase::Check);
        loop {
            let deadline = self.live_until.filter(|_| !matches!(phase, Phase::Read { .. } | Phase::Rest(_)));
            let mut step = pin!(self.step(phase));
            let outcome = match deadline {
                None => step.await,
                Some(deadline) => match timeout_at(deadline, &mut step).await {
                    Ok(outcome) => outcome,
                    Err(_) => {
                        writer.doubt();
                        step.await
                    }
                },
            };
            match outcome {
                Ok(next) => phase = next,
                Err(error) => return error,
            }
        }
    }

    async fn step(&mut self, phase: Phase<S::Events>) -> Result<Phase<S::Events>> {
        let Self { writer, source, .. } = *self;
        Ok(match phase {
            Phase::Resolve => {
                let kind = source.resolve(self.rediscover).await?;
                writer
                    .read(|data| data.cursor.clone())
                    .filter(|cursor| cursor.kind == kind)
                    .map_or(Phase::List(kind), Phase::Check)
            }
            Phase::List(kind) => {
                let began = Instant::now();
                let cursor = self.pager.list(source, writer, &kind).await?;
                // Polling may keep the server busy for a fifth of the time at most.
                self.poll = POLL.max(Duration::from_secs(4 * began.elapsed().as_secs()));
                let may_watch_by_now = self.polls == 0 || self.polls.is_power_of_two() || self.polls.is_multiple_of(32);
                if kind.watchable && may_watch_by_now { Phase::Open(cursor, Lead::List) } else { Phase::Rest(kind) }
            }
            Phase::Check(cursor) => match witness::check(source, writer, &cursor).await? {
                Finding::Same(now) => Phase::Open(cursor, Lead::Check(now)),
                Finding::Unsure => Phase::List(cursor.kind),
                Finding::Other => {
                    writer.record("lists again: the cluster at this address was made anew or restored");
                    writer.write(|data| data.forget());
                    self.rediscover = true;
                    Phase::Resolve
                }
            },
            Phase::Open(cursor, lead) => match source.watch(&cursor.kind, &cursor.version).await {
                Ok((events, length)) => Phase::Read { cursor, events, length, lead },
                // Listing has just been allowed, so it is watching alone that is not.
                Err(error) if lead != Lead::Watch && (error.has_status(403) || error.has_status(405)) => {
                    if lead == Lead::List { Phase::Rest(cursor.kind) } else { Phase::List(cursor.kind) }
                }
                Err(error) => return Err(error),
            },
            Phase::Read { cursor, events, length, lead } => {
                let opened = Instant::now();
                let cursor = self.read(cursor, events, lead).await?;
                (self.live_until, self.polls) = (Some(Instant::now() + GRACE), 0);
                self.hasty_ends = if opened.elapsed() < HASTY { self.hasty_ends + 1 } else { 0 };
                if self.hasty_ends > 2 {
                    return Err(Error::new(ErrorCode::Server, "the server keeps ending the watch at once"));
                }
                if opened.elapsed() >= length.mul_f32(0.9) {
                    Phase::Open(cursor, Lead::Watch)
                } else {
                    Phase::Check(cursor)
                }
            }
            Phase::Rest(kind) => {
                writer.go_live(Some(self.poll));
                sleep(self.poll).await;
                (self.live_until, self.polls) = (Some(Instant::now() + self.poll / 2), self.polls.saturating_add(1));
                Phase::List(kind)
            }
        })
    }

    /// Returns when the server ends the watch, or a proxy that finds it too quiet.
    async fn read(&self, mut cursor: Cursor, mut events: S::Events, lead: Lead) -> Result<Cursor> {
        let writer = self.writer;
        let mut decoder = writer
            .read(|data| Decoder::new(writer.request().shape, cursor.kind.clone(), &data.cache, data.columns.clone()));
        let mut is_live = false;
        loop {
            let is_behind =
                !is_live && matches!(lead, Lead::Check(now) if cursor.version.parse().is_ok_and(|at: u64| at < now));
            let missed = if is_behind { timeout(CAUGHT_UP, events.next()).await.ok() } else { None };
            let block = match missed {
                Some(block) => block,
                None => {
                    if !is_live {
                        is_live = true;
                        writer.go_live(None);
                    }
                    events.next().await
                }
            };
            match block {
                Ok(Some(block)) => self.apply(&block, &mut decoder, &mut cursor.version)?,
                Err(error) if error.detail != Some(Detail::StreamReset) => return Err(error),
                _ => return Ok(cursor),
            }
        }
    }

    /// The events before a bad one still count.
    fn apply(&self, block: &Bytes, decoder: &mut Decoder, version: &mut String) -> Result<()> {
        let columns = decoder.columns.clone();
        let mut updates = Vec::new();
        let mut lines = block.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        let outcome = lines.try_for_each(|line| {
            if line.len() > MAX_EVENT {
                let message = format!("the server sent an event larger than {} MiB", MAX_EVENT >> 20);
                return Err(Error::new(ErrorCode::LimitExceeded, message));
            }
            decoder.event(line, &mut updates, version)
        });
        if !columns.is_empty() && columns != decoder.columns {
            return Err(Error::new(ErrorCode::Expired, "the resource's columns have changed"));
        }
        self.writer.write(|data| {
            data.set_columns(&decoder.columns);
            data.activity.count(updates.len());
            for update in updates {
                match update {
                    Update::Put(entry) => data.put(entry),
                    Update::Delete(entry) => data.delete(entry.key()),
                }
            }
            match &mut data.cursor {
                // A resumed watch would bring the same bad event again.
                cursor if outcome.as_ref().is_err_and(|error| error.detail.is_none()) => *cursor = None,
                Some(cursor) => cursor.version.clone_from(version),
                None => {}
            }
        });
        outcome.and(self.writer.read(|data| data.cache.check_size()))
    }
}
