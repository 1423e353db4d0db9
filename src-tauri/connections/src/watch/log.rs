//! One attempt at following a log, into a cache that keeps only the newest lines.

use std::sync::Arc;

use kubetend_client::{LogRange, Session};
use kubetend_common::{LogTarget, Result};

use super::{Entry, retry::Attempt, watcher::WatcherData, writer::Writer};
use crate::streams::{LogReader, LogResumePoint};

const MAX_LINES: usize = 10_000;
const MAX_BYTES: usize = 8 << 20;

pub struct LogFollower<'a, C> {
    pub writer: &'a Writer,
    pub target: &'a LogTarget,
    pub connect: C,
}

impl<C: Fn() -> Result<Session>> Attempt for LogFollower<'_, C> {
    async fn attempt(&mut self) -> Result<()> {
        let writer = self.writer;
        let session = (self.connect)()?;
        let start = writer.read(|data| {
            let newest_first = data.cache.iter().rev().filter_map(|entry| entry.to_item().line);
            LogResumePoint::after(newest_first)
        });
        let namespace = writer.request().namespace.as_deref().unwrap_or_default();
        let mut log = LogReader::open(&session, namespace, self.target, LogRange::last(MAX_LINES), start).await?;
        writer.set_live(None);
        while let Some(lines) = log.next().await? {
            writer.write(|data| lines.iter().for_each(|line| append(data, line)));
        }
        Ok(())
    }
}

/// Adds a line under the next number, and drops the oldest lines that exceed the limits.
fn append(data: &mut WatcherData, line: &str) {
    let last_number = data.cache.iter().next_back().and_then(|last| last.key().parse::<u64>().ok());
    let number = last_number.unwrap_or(0) + 1;
    data.put(Arc::new(Entry::line(&format!("{number:012}"), line)));
    data.activity.add(1);
    while data.cache.len() > MAX_LINES || data.cache.bytes() > MAX_BYTES {
        let Some(oldest) = data.cache.iter().next().cloned() else { break };
        data.delete(oldest.key());
    }
}
