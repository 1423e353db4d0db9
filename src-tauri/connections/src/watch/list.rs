//! Lists a resource in pages. The size and the duration of each page decide the limit of the next.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::Duration,
};

use futures_util::future::OptionFuture;
use kubetend_client::{Kind, RawPage};
use kubetend_common::{Error, ErrorCode, ErrorDetail, Result, Shape, Status, WatcherState, memory};
use kubetend_kinds::health::rows::RowEvidence;

use super::{
    cache::Cache,
    custom_rows::CustomRowJudge,
    decode::{self, Decoder},
    resource_api::ResourceApi,
    watcher::ResumePoint,
    writer::Writer,
};

/// The first page is small, so that there are rows to show soon.
const FIRST_LIMIT: usize = 200;
const MAX_LIMIT: usize = 10_000;
const MIN_LIMIT: usize = 10;
/// The page size that kubectl uses, so every server copes with it.
const KUBECTL_LIMIT: usize = 500;
const MAX_PAGES: usize = 5000;
const TARGET_PAGE_BYTES: usize = 16 << 20;
/// How long the server should work on one page. The server loads whole objects to make small rows, so
/// only its time shows what a page costs it. Each page also has a fixed cost, so a lower target would
/// make a long list slower.
const TARGET_PAGE_TIME: Duration = Duration::from_millis(500);
/// How long an idle watcher pauses after its first page. A window that is still opening needs the
/// processor more than a list that nobody looks at yet.
const IDLE_PAUSE: Duration = Duration::from_secs(1);

/// Chooses page sizes. It outlives an attempt, so that a limit that proved too large is not used again.
pub struct Pager {
    max_limit: usize,
}

impl Default for Pager {
    fn default() -> Self {
        Self { max_limit: MAX_LIMIT }
    }
}

struct FetchedPage {
    bytes: Vec<u8>,
    next_limit: usize,
}

impl Pager {
    /// Lists the whole resource into the watcher's cache. Each page is decoded while the server works on the next.
    pub async fn list(&mut self, api: &impl ResourceApi, writer: &Writer, kind: &Kind) -> Result<ResumePoint> {
        let judge = custom_row_judge(writer, kind);
        let mut loader = CacheLoader::new(writer, kind, judge.clone());
        let mut seen_tokens = SeenTokens::default();
        let mut page = self.fetch(api, kind, FIRST_LIMIT, None).await?;
        loop {
            let FetchedPage { bytes, next_limit } = page;
            let continue_token = decode::continue_token(&bytes);
            let is_first_page = seen_tokens.is_empty();
            seen_tokens.insert(continue_token.as_deref())?;

            let fetch_next = OptionFuture::from(continue_token.as_deref().map(async |token| {
                if is_first_page {
                    writer.wait_while_idle(IDLE_PAUSE).await;
                }
                self.fetch(api, kind, next_limit, Some(token)).await
            }));
            let load = loader.load_page(bytes, continue_token.is_some());
            let (next_page, resource_version) = tokio::join!(fetch_next, load);

            let resume_point =
                ResumePoint { kind: kind.clone(), resource_version: resource_version?, judge: judge.clone() };
            match next_page {
                Some(next_page) => page = next_page?,
                None => {
                    loader.finish(&resume_point);
                    return Ok(resume_point);
                }
            }
        }
    }

    /// Fetches one page, and asks again with a lower limit while the reply is too large.
    async fn fetch(
        &mut self,
        api: &impl ResourceApi,
        kind: &Kind,
        wanted_limit: usize,
        continue_token: Option<&str>,
    ) -> Result<FetchedPage> {
        loop {
            let limit = wanted_limit.min(self.max_limit);
            let error = match api.list_page(kind, limit, continue_token).await {
                Ok(page) => {
                    let next_limit = next_limit(kind, limit, &page);
                    return Ok(FetchedPage { bytes: page.bytes, next_limit });
                }
                Err(error) => error,
            };
            let is_too_large = error.code == ErrorCode::LimitExceeded;
            let took_too_long = error.has_status(504) || error.detail == Some(ErrorDetail::Stalled);
            if is_too_large || took_too_long {
                self.max_limit = (limit / 4).max(MIN_LIMIT);
            }
            if !is_too_large || limit <= MIN_LIMIT {
                return Err(error);
            }
        }
    }
}

fn custom_row_judge(writer: &Writer, kind: &Kind) -> Option<Arc<CustomRowJudge>> {
    let has_objects = writer.request().shape == Shape::Table && RowEvidence::of(&kind.resource) == RowEvidence::Object;
    let source = writer.rule_source.clone().filter(|_| has_objects)?;
    Some(Arc::new(CustomRowJudge::new(source)))
}

fn next_limit(kind: &Kind, limit: usize, page: &RawPage) -> usize {
    let bytes_per_object = (page.bytes.len() / limit).max(1);
    let limit_by_bytes = TARGET_PAGE_BYTES / bytes_per_object;
    // These objects hold up to a mebibyte each, so one page says little about the cost of the next.
    let holds_files = ["secrets", "configmaps"].contains(&&*kind.resource);
    let limit_by_time =
        if holds_files { 0 } else { (limit as f64 * TARGET_PAGE_TIME.div_duration_f64(page.work)) as usize };
    limit_by_time.max(KUBECTL_LIMIT).min(limit_by_bytes).clamp(MIN_LIMIT, MAX_LIMIT)
}

/// The hashes of a list's continue tokens, which reveal a list that never ends.
#[derive(Default)]
struct SeenTokens {
    hashes: HashSet<u64>,
    hasher: RandomState,
}

impl SeenTokens {
    fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// Fails if the token has been seen before, or if the list has too many pages.
    fn insert(&mut self, token: Option<&str>) -> Result<()> {
        if !self.hashes.insert(self.hasher.hash_one(token)) {
            return Err(Error::new(ErrorCode::Server, "the server keeps repeating the pages of the list"));
        }
        if self.hashes.len() > MAX_PAGES {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("the list has more than {MAX_PAGES} pages")));
        }
        Ok(())
    }
}

/// Puts the pages of one list into a watcher's cache. An empty cache is filled page by page. A cache
/// that already has entries is replaced all at once, after the last page.
struct CacheLoader<'a> {
    writer: &'a Writer,
    /// The new cache, if the watcher's own is to be replaced.
    replacement: Option<Cache>,
    decoder: Decoder,
    received: usize,
}

impl<'a> CacheLoader<'a> {
    fn new(writer: &'a Writer, kind: &Kind, judge: Option<Arc<CustomRowJudge>>) -> Self {
        let mut decoder =
            writer.read(|data| Decoder::new(writer.request().shape, kind.clone(), &data.cache, Default::default()));
        decoder.judge = judge;
        let replacement = writer.read(|data| (!data.cache.is_empty()).then(Cache::default));
        if replacement.is_none() {
            writer.write(|data| data.resume_point = None);
        }
        Self { writer, replacement, decoder, received: 0 }
    }

    /// Decodes and stores one page, and returns its resource version.
    async fn load_page(&mut self, bytes: Vec<u8>, has_more: bool) -> Result<String> {
        let mut decoder = self.decoder.clone();
        let (page, decoder) = memory::on_own_thread(move || Ok((decoder.decode_page(&bytes)?, decoder))).await?;
        self.decoder = decoder;
        self.received += page.entries.len();

        if let Some(replacement) = &mut self.replacement {
            replacement.extend(page.entries);
            replacement.check_size()?;
            return Ok(page.resource_version);
        }
        self.writer.write(|data| {
            data.set_columns(&self.decoder.columns);
            if has_more || !page.entries.is_empty() {
                let remaining = page.remaining_item_count.filter(|_| has_more);
                let expected = remaining.map(|remaining| remaining.saturating_add(self.received));
                data.status = Status::new(WatcherState::Starting).with_expected(expected);
            }
            for entry in page.entries {
                data.put(entry);
            }
        });
        self.writer.read(|data| data.cache.check_size())?;
        Ok(page.resource_version)
    }

    fn finish(self, resume_point: &ResumePoint) {
        // The closure returns the old cache, so that it is freed outside the lock.
        self.writer.write(|data| {
            data.set_columns(&self.decoder.columns);
            data.resume_point = resume_point.kind.watchable.then(|| resume_point.clone());
            self.replacement.map(|cache| data.replace_cache(cache))
        });
        if self.received > FIRST_LIMIT {
            memory::release_soon();
        }
    }
}
