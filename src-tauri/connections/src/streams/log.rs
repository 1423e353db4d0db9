//! Reads a container's log as lines of bounded length, each of which starts with its timestamp.

use jiff::Timestamp;
use kubetend_client::{Lines, LogRange, LogTarget, Session};
use kubetend_common::Result;

const MAX_LINE_BYTES: usize = 16 << 10;
const MAX_REDRAW_BYTES: usize = 2 << 10;
const MAX_TIMESTAMP_BYTES: usize = 40;

/// The position that an earlier reader reached. The server resumes a log only at a whole second, so it repeats lines,
/// and the next reader uses this position to skip them.
#[derive(Clone, Copy)]
pub struct LogResumePoint {
    time: Timestamp,
    lines_at_that_time: usize,
}

impl LogResumePoint {
    /// Returns the position after reading one more line, whose timestamp is `time`.
    pub fn advance(current: Option<Self>, time: Timestamp) -> Self {
        match current {
            Some(current) if current.time > time => current,
            Some(current) if current.time == time => Self { time, lines_at_that_time: current.lines_at_that_time + 1 },
            _ => Self { time, lines_at_that_time: 1 },
        }
    }

    /// Returns whether the earlier reader read `line`, and counts off the lines that share the last timestamp.
    fn consume_if_already_read(&mut self, line: &str) -> bool {
        match parse_timestamp(line) {
            Some(time) if time == self.time && self.lines_at_that_time > 0 => {
                self.lines_at_that_time -= 1;
                true
            }
            time => time.is_some_and(|time| time < self.time),
        }
    }
}

pub struct LogReader {
    blocks: Lines,
    /// This becomes `None` at the first line that the earlier reader did not read.
    start: Option<LogResumePoint>,
    inside_long_line: bool,
    /// The latest redraws of a long line that has not ended yet.
    unfinished_progress_line: Vec<u8>,
}

impl LogReader {
    /// Opens the log. If there is a `start`, the reader resumes from that position.
    pub async fn open(
        session: &Session,
        namespace: &str,
        target: &LogTarget<'_>,
        span: LogRange,
        start: Option<LogResumePoint>,
    ) -> Result<Self> {
        let span = start.map_or(span, |start| span.since(start.time));
        let blocks = session.log(namespace, target, span).await?;
        Ok(Self { blocks, start, inside_long_line: false, unfinished_progress_line: Vec::new() })
    }

    /// Returns the next lines that arrived together, or `None` when the log has ended.
    pub async fn next(&mut self) -> Result<Option<Vec<String>>> {
        let next = self.blocks.next(MAX_LINE_BYTES).await?;
        let held = std::mem::take(&mut self.unfinished_progress_line);
        let block = match next {
            None if held.is_empty() => return Ok(None),
            None => held.into(),
            Some(block) if held.is_empty() => block,
            Some(block) => [&held, &block[..]].concat().into(),
        };
        if !self.inside_long_line
            && !block.ends_with(b"\n")
            && let Some(shortened) = without_early_redraws(&block)
        {
            self.unfinished_progress_line = shortened;
            return Ok(Some(Vec::new()));
        }
        let continues_long_line = std::mem::replace(&mut self.inside_long_line, !block.ends_with(b"\n"));
        let mut lines = Vec::new();
        for line in block.split_inclusive(|byte| *byte == b'\n').skip(usize::from(continues_long_line)) {
            let text = line_text(line);
            if self.start.as_mut().is_some_and(|start| start.consume_if_already_read(&text)) {
                continue;
            }
            self.start = None;
            lines.push(text);
        }
        Ok(Some(lines))
    }
}

/// Returns the line without its ending, cut to the limit.
fn line_text(mut line: &[u8]) -> String {
    while let [rest @ .., b'\n' | b'\r'] = line {
        line = rest;
    }
    let shortened = without_early_redraws(line);
    let line = shortened.as_deref().unwrap_or(line);
    if line.len() <= MAX_LINE_BYTES {
        return String::from_utf8_lossy(line).into_owned();
    }
    format!("{} … (line cut)", String::from_utf8_lossy(&line[..MAX_LINE_BYTES]))
}

/// Shortens a line that is too long because it was redrawn with `\r`, as a progress bar is. The result has the timestamp
/// and the last redraws. Returns `None` for any other line.
fn without_early_redraws(line: &[u8]) -> Option<Vec<u8>> {
    if line.len() <= MAX_LINE_BYTES || line.split(|byte| *byte == b'\r').any(|redraw| redraw.len() > MAX_REDRAW_BYTES) {
        return None;
    }
    let end = &line[line.len() - MAX_LINE_BYTES / 2..];
    let last_redraws = &end[memchr::memchr(b'\r', &end[..end.len() - 1])?..];
    let timestamp_bytes = memchr::memchr(b' ', &line[..MAX_TIMESTAMP_BYTES]).map_or(0, |space| space + 1);
    Some([&line[..timestamp_bytes], last_redraws].concat())
}

/// Parses the timestamp at the start of a line. A time before 1970 is rejected: a container can print any time,
/// and a request to resume from such a time cannot be built.
pub fn parse_timestamp(line: &str) -> Option<Timestamp> {
    line.split(' ').next()?.parse().ok().filter(|time| *time >= Timestamp::UNIX_EPOCH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_marked_as_cut_only_if_text_is_missing() {
        let longest = "x".repeat(MAX_LINE_BYTES);
        assert_eq!(line_text(format!("{longest}\r\n").as_bytes()), longest);
        assert_eq!(line_text(format!("{longest}y\n").as_bytes()), format!("{longest} … (line cut)"));
        assert_eq!(line_text(format!("{longest}\rend\n").as_bytes()), format!("{longest} … (line cut)"));
    }

    #[test]
    fn a_long_progress_bar_keeps_its_timestamp_and_its_last_state() {
        let redraws: String = (0..=10_000).map(|step| format!("\r{step} of 10000")).collect();
        let text = line_text(format!("2030-01-01T00:00:00Z {redraws}\n").as_bytes());
        assert!(text.starts_with("2030-01-01T00:00:00Z \r") && text.ends_with("\r10000 of 10000"), "{text}");
    }
}
