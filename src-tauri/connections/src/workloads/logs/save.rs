//! Saves whole logs to one file, in order of time. Lines that the node no longer has are taken from the store.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use jiff::Timestamp;
use kubetend_client::{LogRange, LogTarget, Pod, Session, pod_path};
use kubetend_common::{Error, ErrorCode, Result};
use tokio::io::AsyncWriteExt;

use super::{
    buffer::{LogOrigin, StoredLine},
    container::nanoseconds,
};
use crate::streams::parse_timestamp;

/// No timestamp is longer than this.
const MAX_TIMESTAMP_BYTES: usize = 40;

/// One container's contribution to the saved file.
pub struct LogPart {
    /// Each of the container's lines is written after this text.
    pub prefix: String,
    pub stored: Vec<Arc<StoredLine>>,
    /// The file that holds the whole log, with a timestamp at the start of each line.
    pub fetched: Option<PathBuf>,
}

/// Downloads a container's whole log to `path`, and returns that path.
pub async fn fetch(session: Session, origin: Arc<LogOrigin>, previous: bool, path: PathBuf) -> Result<PathBuf> {
    // The uid is checked because a StatefulSet's new pod has the same name as the pod that it replaces.
    if session.get_json::<Pod>(&pod_path(&origin.namespace, &origin.pod)).await?.metadata.uid != origin.pod_uid {
        return Err(Error::new(ErrorCode::NotFound, "the pod was deleted"));
    }
    let target = LogTarget { pod: &origin.pod, container: &origin.container, previous };
    let mut blocks = session.log(&origin.namespace, &target, LogRange { once: true, ..LogRange::default() }).await?;
    let unwritable = |error| Error::io("write", &path, &error);
    let mut file = tokio::fs::File::create(&path).await.map_err(unwritable)?;
    while let Some(block) = blocks.next(0).await? {
        file.write_all(&block).await.map_err(unwritable)?;
    }
    file.flush().await.map_err(unwritable)?;
    Ok(path)
}

struct TimedLine {
    /// The time is in nanoseconds since the epoch.
    time: i64,
    text: Vec<u8>,
}

/// The next line of one part. Heads are ordered by time, and then by part.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MergeHead {
    time: i64,
    part_index: usize,
    text: Vec<u8>,
}

impl LogPart {
    /// Returns the stored lines that are older than the fetched log, followed by the fetched log.
    fn into_lines(self) -> io::Result<impl Iterator<Item = io::Result<TimedLine>>> {
        let file = self.fetched.map(File::open).transpose()?;
        // Times never decrease, and a line without a timestamp gets the time of the line before it.
        let mut latest = 0;
        let mut to_timed_line = move |mut text: Vec<u8>| {
            if let Some(time) = strip_timestamp(&mut text) {
                latest = nanoseconds(time).max(latest);
            }
            TimedLine { time: latest, text }
        };
        let raw_lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        let mut fetched = raw_lines.map(move |line| line.map(&mut to_timed_line)).peekable();
        let first_fetched_time = match fetched.peek() {
            Some(Ok(line)) => line.time,
            _ => i64::MAX,
        };
        let older = self.stored.into_iter().take_while(move |line| line.time < first_fetched_time);
        Ok(older.map(|line| Ok(TimedLine { time: line.time, text: line.text.as_bytes().to_vec() })).chain(fetched))
    }
}

/// Removes and returns the timestamp at the start of `line`, if it has one.
fn strip_timestamp(line: &mut Vec<u8>) -> Option<Timestamp> {
    let space = line.iter().take(MAX_TIMESTAMP_BYTES).position(|byte| *byte == b' ')?;
    let time = parse_timestamp(str::from_utf8(&line[..space]).ok()?)?;
    line.drain(..=space);
    Some(time)
}

/// Merges the parts by time into the file at `path`, and returns how many lines it wrote.
pub fn merge(parts: Vec<LogPart>, timestamps: bool, path: &Path) -> io::Result<usize> {
    let mut file = BufWriter::new(File::create(path)?);
    let open = |part: LogPart| Ok((part.prefix.clone(), part.into_lines()?));
    let mut parts = parts.into_iter().map(open).collect::<io::Result<Vec<_>>>()?;
    let mut heads = BinaryHeap::new();
    for (part_index, (_, lines)) in parts.iter_mut().enumerate() {
        if let Some(TimedLine { time, text }) = lines.next().transpose()? {
            heads.push(Reverse(MergeHead { time, part_index, text }));
        }
    }
    let mut written = 0;
    while let Some(Reverse(MergeHead { time, part_index, text })) = heads.pop() {
        let (prefix, lines) = &mut parts[part_index];
        if timestamps && let Ok(time) = Timestamp::from_nanosecond(time.into()) {
            write!(file, "{time:.9} ")?;
        }
        for bytes in [prefix.as_bytes(), &text, b"\n"] {
            file.write_all(bytes)?;
        }
        written += 1;
        if let Some(TimedLine { time, text }) = lines.next().transpose()? {
            heads.push(Reverse(MergeHead { time, part_index, text }));
        }
    }
    file.flush()?;
    Ok(written)
}
