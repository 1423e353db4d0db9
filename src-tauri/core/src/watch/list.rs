//! Lists a resource in pages, each sized by what the one before cost.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use futures_util::future::OptionFuture;

use super::{
    cache::Cache,
    decode::{self, Decoder},
    source::Source,
    watcher::Cursor,
    writer::Writer,
};
use crate::{
    cluster::{Kind, RawPage},
    memory,
    model::{Detail, Error, ErrorCode, Result, Status, WatcherState},
};

/// The first page is small, so that there are rows to show soon.
const FIRST_PAGE: usize = 200;
const MAX_PAGE: usize = 10_000;
const MIN_PAGE: usize = 10;
const MAX_PAGES: usize = 5000;
/// kubectl's size, which no server is surprised by.
const USUAL_PAGE: usize = 500;
const PAGE_BYTES: usize = 16 << 20;
/// The server loads whole objects to make small rows, so only its time tells how much a page weighs.
/// Each page has a cost of its own too, so less would make a long list slower.
const PAGE_WORK: Duration = Duration::from_millis(500);
/// How long a list that nobody looks at yet rests after its first page. A window that is still
/// opening needs the processor more.
const HEAD_START: Duration = Duration::from_secs(1);

/// Outlasts an attempt, so that a page that was too much is not asked for again.
pub struct Pager {
    ceiling: usize,
}

impl Default for Pager {
    fn default() -> Self {
        Self { ceiling: MAX_PAGE }
    }
}

impl Pager {
    /// Fills an empty cache page by page. One that has rows is swapped whole at the end.
    /// Each page is decoded while the server works on the next.
    pub async fn list(&mut self, source: &impl Source, writer: &Writer, kind: &Kind) -> Result<Cursor> {
        let mut decoder =
            writer.read(|data| Decoder::new(writer.request().shape, kind.clone(), &data.cache, Default::default()));
        let mut staged = writer.read(|data| (!data.cache.is_empty()).then(Cache::default));
        if staged.is_none() {
            writer.write(|data| data.cursor = None);
        }
        let (mut tokens, hasher, mut received) = (HashSet::new(), RandomState::new(), 0);
        let (mut bytes, mut limit) = self.fetch(source, kind, FIRST_PAGE, None).await?;
        loop {
            let (after, is_first) = (decode::continuation(&bytes), tokens.is_empty());
            if !tokens.insert(hasher.hash_one(&after)) {
                return Err(Error::new(ErrorCode::Server, "the server sends the same pages again and again"));
            }
            if tokens.len() > MAX_PAGES {
                return Err(Error::new(ErrorCode::LimitExceeded, format!("the list has more than {MAX_PAGES} pages")));
            }
            let following = OptionFuture::from(after.as_deref().map(async |token| {
                if is_first {
                    writer.until_wanted(HEAD_START).await;
                }
                self.fetch(source, kind, limit, Some(token)).await
            }));
            let store = async {
                let mut worker = decoder.clone();
                let page;
                (page, decoder) = memory::on_own_thread(move || Ok((worker.page(&bytes)?, worker))).await?;
                received += page.entries.len();
                if let Some(cache) = &mut staged {
                    cache.extend(page.entries);
                    return cache.check_size().map(|()| page.version);
                }
                writer.write(|data| {
                    data.set_columns(&decoder.columns);
                    if after.is_some() || !page.entries.is_empty() {
                        let expected =
                            page.remaining.filter(|_| after.is_some()).map(|rest| rest.saturating_add(received));
                        data.status = Status { expected, ..Status::new(WatcherState::Starting) };
                    }
                    page.entries.into_iter().for_each(|entry| data.put(entry));
                });
                writer.read(|data| data.cache.check_size()).map(|()| page.version)
            };
            let (following, version) = tokio::join!(following, store);
            let cursor = Cursor { kind: kind.clone(), version: version? };
            if let Some(page) = following {
                (bytes, limit) = page?;
                continue;
            }
            writer.write(|data| {
                data.set_columns(&decoder.columns);
                data.cursor = kind.watchable.then(|| cursor.clone());
                staged.map(|cache| data.replace(cache))
            });
            if received > FIRST_PAGE {
                memory::release_soon();
            }
            return Ok(cursor);
        }
    }

    /// Returns a page, and the limit for the next.
    async fn fetch(
        &mut self,
        source: &impl Source,
        kind: &Kind,
        wanted: usize,
        after: Option<&str>,
    ) -> Result<(Vec<u8>, usize)> {
        loop {
            let limit = wanted.min(self.ceiling);
            let error = match source.page(kind, limit, after).await {
                Ok(page) => {
                    let next = next_limit(kind, limit, &page);
                    return Ok((page.bytes, next));
                }
                Err(error) => error,
            };
            let is_too_large = error.code == ErrorCode::LimitExceeded;
            let took_too_long = error.has_status(504) || error.detail == Some(Detail::Stalled);
            if is_too_large || took_too_long {
                self.ceiling = (limit / 4).max(MIN_PAGE);
            }
            if !is_too_large || limit <= MIN_PAGE {
                return Err(error);
            }
        }
    }
}

fn next_limit(kind: &Kind, limit: usize, page: &RawPage) -> usize {
    let by_bytes = PAGE_BYTES / (page.bytes.len() / limit).max(1);
    // These hold up to a mebibyte each, and the ones on the next page need not be like these.
    let holds_files = ["secrets", "configmaps"].contains(&&*kind.resource);
    let by_work = if holds_files { 0 } else { (limit as f64 * PAGE_WORK.div_duration_f64(page.work)) as usize };
    by_work.max(USUAL_PAGE).min(by_bytes).clamp(MIN_PAGE, MAX_PAGE)
}
