//! Writes whole logs to one file, in order of time. What the node no longer has comes from the kept lines.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use jiff::Timestamp;
use tokio::io::AsyncWriteExt;

use super::{
    container::nanoseconds,
    sheet::{Line, Origin},
};
use crate::{
    cluster::{LogSpan, Pod, Session, pod_path},
    model::{Error, ErrorCode, LogTarget, Result},
    streams::time_of,
};

/// No time is longer.
const STAMP: usize = 40;

pub struct Part {
    pub prefix: String,
    pub kept: Vec<Arc<Line>>,
    /// The whole log, each line led by its time.
    pub fetched: Option<PathBuf>,
}

pub async fn fetch(session: Session, origin: Arc<Origin>, previous: bool, path: PathBuf) -> Result<PathBuf> {
    // A pod of a StatefulSet has the name of the one before it.
    if session.object::<Pod>(&pod_path(&origin.namespace, &origin.pod)).await?.metadata.uid != origin.uid {
        return Err(Error::new(ErrorCode::NotFound, "the pod is gone"));
    }
    let target = LogTarget { pod: origin.pod.clone(), container: Some(origin.container.clone()), previous };
    let mut blocks = session.log(&origin.namespace, &target, LogSpan { once: true, ..LogSpan::default() }).await?;
    let unwritable = |error| Error::io("write", &path, &error);
    let mut file = tokio::fs::File::create(&path).await.map_err(unwritable)?;
    while let Some(block) = blocks.next(0).await? {
        file.write_all(&block).await.map_err(unwritable)?;
    }
    file.flush().await.map_err(unwritable)?;
    Ok(path)
}

type Timed = io::Result<(i64, Vec<u8>)>;

impl Part {
    fn lines(self) -> io::Result<impl Iterator<Item = Timed>> {
        let file = self.fetched.map(File::open).transpose()?;
        let mut last = 0;
        let mut timed = move |mut line: Vec<u8>| {
            let end = line.iter().take(STAMP).position(|byte| *byte == b' ');
            if let Some((end, time)) = end.and_then(|end| Some((end, time_of(str::from_utf8(&line[..end]).ok()?)?))) {
                last = nanoseconds(time).max(last);
                line.drain(..=end);
            }
            (last, line)
        };
        let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        let mut fetched = lines.map(move |line| line.map(&mut timed)).peekable();
        let first = fetched.peek().and_then(|line| line.as_ref().ok()).map_or(i64::MAX, |(time, _)| *time);
        let earlier = self.kept.into_iter().take_while(move |line| line.time < first);
        Ok(earlier.map(|line| Ok((line.time, line.text.as_bytes().to_vec()))).chain(fetched))
    }
}

/// Returns how many lines it has written.
pub fn merge(parts: Vec<Part>, timestamps: bool, path: &Path) -> io::Result<usize> {
    let (mut file, mut written) = (BufWriter::new(File::create(path)?), 0);
    let open = |part: Part| Ok((part.prefix.clone(), part.lines()?));
    let mut parts = parts.into_iter().map(open).collect::<io::Result<Vec<_>>>()?;
    let mut heads = BinaryHeap::new();
    for (index, (_, lines)) in parts.iter_mut().enumerate() {
        heads.extend(lines.next().transpose()?.map(|(time, line)| Reverse((time, index, line))));
    }
    while let Some(Reverse((time, index, line))) = heads.pop() {
        let (prefix, lines) = &mut parts[index];
        if timestamps && let Ok(time) = Timestamp::from_nanosecond(time.into()) {
            write!(file, "{time:.9} ")?;
        }
        for bytes in [prefix.as_bytes(), &line, b"\n"] {
            file.write_all(bytes)?;
        }
        written += 1;
        heads.extend(lines.next().transpose()?.map(|(time, line)| Reverse((time, index, line))));
    }
    file.flush().map(|()| written)
}
