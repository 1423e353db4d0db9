//! One attempt at following a log, into a cache that keeps only the newest lines.

use std::sync::Arc;

use jiff::Timestamp;
use tokio::time::Instant;

use super::{Entry, LogTarget, task::Writer, watcher::Data};
use crate::{Result, cluster::Session};

const MAX_LINES: usize = 10_000;
const MAX_BYTES: usize = 8 << 20;
const MAX_LINE: usize = 16 << 10;

/// Returns `Ok` when the log has ended.
pub async fn follow(
    session: &Session,
    target: &LogTarget,
    writer: &Writer,
    live_since: &mut Option<Instant>,
) -> Result<()> {
    let mut seen = writer.write(|data| Seen::in_cache(data)).flatten();
    let since = seen.as_ref().map(|seen| format!("{:.0}", seen.time));
    let namespace = writer.request().namespace.as_deref().unwrap_or_default();
    let mut lines = session.log(namespace, target, MAX_LINES, since.as_deref()).await?;
    *live_since = Some(Instant::now());
    writer.go_live();
    let mut inside_long_line = false;
    while let Some(block) = lines.next(MAX_LINE).await? {
        let is_rest = std::mem::replace(&mut inside_long_line, !block.ends_with(b"\n"));
        writer.write(|data| {
            for line in block.split_inclusive(|byte| *byte == b'\n').skip(usize::from(is_rest)) {
                let text = String::from_utf8_lossy(&line[..line.len().min(MAX_LINE)]);
                let text = text.trim_end_matches(['\n', '\r']);
                if seen.as_mut().is_some_and(|seen| seen.covers(text)) {
                    continue;
                }
                seen = None;
                append(data, &format!("{text}{}", if line.len() > MAX_LINE { " … (line cut)" } else { "" }));
            }
        });
    }
    Ok(())
}

fn append(data: &mut Data, line: &str) {
    let number = data.cache.iter().next_back().and_then(|last| last.key().parse::<u64>().ok()).unwrap_or(0) + 1;
    data.put(Arc::new(Entry::line(&format!("{number:012}"), line)));
    data.activity.count(1);
    while data.cache.len() > MAX_LINES || data.cache.bytes() > MAX_BYTES {
        let Some(oldest) = data.cache.iter().next().cloned() else { break };
        data.delete(oldest.key());
    }
}

fn time_of(line: &str) -> Option<Timestamp> {
    line.split(' ').next()?.parse().ok()
}

/// How far an earlier attempt got. The server resumes only at whole seconds, and so repeats lines.
struct Seen {
    time: Timestamp,
    lines_at_that_time: usize,
}

impl Seen {
    fn in_cache(data: &Data) -> Option<Self> {
        let mut times = data.cache.iter().rev().filter_map(|entry| time_of(&entry.to_item().line?));
        let time = times.next()?;
        Some(Self { time, lines_at_that_time: 1 + times.take_while(|earlier| *earlier == time).count() })
    }

    fn covers(&mut self, line: &str) -> bool {
        match time_of(line) {
            Some(time) if time == self.time && self.lines_at_that_time > 0 => {
                self.lines_at_that_time -= 1;
                true
            }
            time => time.is_some_and(|time| time < self.time),
        }
    }
}
