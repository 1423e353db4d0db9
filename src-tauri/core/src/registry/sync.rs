//! One attempt at following a resource: list it, then watch from the list's version.
//!
//! A watch is resumed only on the connection that it began on, or after it has run its full time.
//! Anything else lists again, because a cluster made anew at the same address would accept the old
//! version and say nothing.

use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep};

use super::{
    WatcherState,
    cache::Cache,
    decode::{self, Decoder, Update},
    task::Writer,
};
use crate::{
    Error, ErrorCode, Result,
    cluster::{Collection, Lines, Session},
    memory,
    util::blocking,
};

const MAX_EVENT: usize = 16 << 20;
/// The first page is small, so that there are rows to show soon. Later ones aim at a size.
const FIRST_PAGE: usize = 200;
const PAGE_BYTES: usize = 16 << 20;
const MAX_PAGE: usize = 10_000;
const POLL: Duration = Duration::from_secs(10);

/// Only ever returns an error.
pub async fn follow(
    session: &Session,
    writer: &Writer,
    rediscover: bool,
    live_since: &mut Option<Instant>,
) -> Result<()> {
    let request = writer.request();
    let kind = session.resolve(&request.resource, rediscover).await?;
    let dictionary = writer.write(|data| data.cache.iter().next()?.dictionary()).flatten();
    let mut sync = Sync {
        collection: Collection::new(session, &kind, request),
        decoder: Decoder::new(request.shape, kind.clone(), dictionary),
        writer,
    };
    let outcome = async {
        let mut version = sync.list().await?;
        if !kind.watchable {
            *live_since = Some(Instant::now());
            loop {
                writer.go_live();
                sleep(POLL).await;
                sync.list().await?;
            }
        }
        let mut trusted_dials = None;
        let mut hasty_ends = 0;
        loop {
            let (events, length) = sync.collection.watch(&version).await?;
            if trusted_dials.is_some_and(|dials| dials != session.dials()) {
                return Err(Error::new(ErrorCode::Unreachable, "the server closed the connection"));
            }
            let opened = Instant::now();
            live_since.get_or_insert(opened);
            writer.go_live();
            sync.watch(events, &mut version).await?;
            trusted_dials = (opened.elapsed() < length.mul_f32(0.9)).then(|| session.dials());
            hasty_ends = if opened.elapsed() < Duration::from_secs(1) { hasty_ends + 1 } else { 0 };
            if hasty_ends > 2 {
                return Err(Error::new(ErrorCode::Server, "the server keeps ending the watch at once"));
            }
        }
    };
    outcome.await.map_err(|error| match error.code {
        ErrorCode::NotFound => {
            Error::new(ErrorCode::UnknownResource, format!("the cluster no longer serves \"{}\"", request.resource))
        }
        _ => error,
    })
}

struct Sync<'a> {
    collection: Collection<'a>,
    decoder: Decoder,
    writer: &'a Writer,
}

impl Sync<'_> {
    /// Fills an empty cache page by page. One that has rows is swapped whole at the end.
    /// Each page is decoded while the server works on the next.
    async fn list(&mut self) -> Result<String> {
        let Self { collection, decoder, writer } = self;
        let mut staged = writer.write(|data| (!data.cache.is_empty()).then(Cache::default)).flatten();
        let (mut after, mut received) = (None, 0);
        let (mut bytes, mut limit) = fetch(collection, FIRST_PAGE, None).await?;
        loop {
            let next = decode::continuation(&bytes);
            if next.is_some() && next == after {
                return Err(Error::new(ErrorCode::Server, "the server sends the same page again and again"));
            }
            after = next;
            let following = OptionFuture::from(after.as_deref().map(|token| fetch(collection, limit, Some(token))));
            let store = async {
                let mut worker = decoder.clone();
                let page;
                (page, *decoder) = blocking(move || Ok((worker.page(&bytes)?, worker))).await?;
                received += page.entries.len();
                match &mut staged {
                    Some(cache) => page.entries.into_iter().for_each(|entry| drop(cache.insert(entry))),
                    None => drop(writer.write(|data| {
                        data.set_columns(&decoder.columns);
                        page.entries.into_iter().for_each(|entry| data.put(entry));
                        if after.is_some() {
                            data.status.state = WatcherState::Starting;
                            data.status.expected = page.remaining.map(|remaining| remaining.saturating_add(received));
                        }
                    })),
                }
                Ok::<_, Error>(page.version)
            };
            let (following, version) = tokio::join!(following, store);
            let version = version?;
            if let Some(page) = following {
                (bytes, limit) = page?;
                continue;
            }
            writer.write(|data| {
                data.set_columns(&decoder.columns);
                staged.map(|cache| data.replace(cache))
            });
            if received > FIRST_PAGE {
                memory::release_soon();
            }
            return Ok(version);
        }
    }

    /// Returns when the server ends the watch.
    async fn watch(&mut self, mut events: Lines, version: &mut String) -> Result<()> {
        let listed = self.decoder.columns.clone();
        while let Some(block) = events.next(MAX_EVENT).await? {
            let mut updates = Vec::new();
            let outcome =
                block.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).try_for_each(|line| {
                    if line.len() > MAX_EVENT {
                        return Err(Error::new(
                            ErrorCode::LimitExceeded,
                            format!("the server sent an event larger than {} MiB", MAX_EVENT >> 20),
                        ));
                    }
                    self.decoder.event(line, &mut updates, version)
                });
            if !listed.is_empty() && listed != self.decoder.columns {
                return Err(Error::new(ErrorCode::Expired, "the resource's columns have changed"));
            }
            self.writer.write(|data| {
                data.set_columns(&self.decoder.columns);
                data.activity.count(updates.len());
                for update in updates {
                    match update {
                        Update::Put(entry) => data.put(entry),
                        Update::Delete(entry) => data.delete(entry.key()),
                    }
                }
            });
            outcome?;
        }
        Ok(())
    }
}

/// Returns a page, and the limit that should give the next one the size aimed at.
async fn fetch(collection: &mut Collection<'_>, mut limit: usize, after: Option<&str>) -> Result<(Vec<u8>, usize)> {
    loop {
        match collection.page(limit, after).await {
            Err(error) if error.code == ErrorCode::LimitExceeded && limit >= 100 => limit /= 10,
            Err(error) => return Err(error),
            Ok(bytes) => {
                let next_limit = (PAGE_BYTES / (bytes.len() / limit).max(1)).clamp(10, MAX_PAGE);
                return Ok((bytes, next_limit));
            }
        }
    }
}
