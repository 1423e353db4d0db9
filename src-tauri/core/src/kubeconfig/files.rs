//! Reads files safely, and remembers each one's last good content.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, Metadata},
    hash::{DefaultHasher, Hasher},
    io::{self, Read},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

const MAX_SIZE: u64 = 64 << 20;
/// How long an empty or missing file keeps its content.
const GRACE: Duration = Duration::from_secs(2);
/// Two writes this close together can have the same modification time.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// Reads a regular file of bounded size. Never blocks on a pipe.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("it is larger than 64 MiB");
    if super::location::is_null_device(path) {
        return Ok(Vec::new());
    }
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder, not a file"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is a pipe or a device, not a regular file"));
    }
    if metadata.len() > MAX_SIZE {
        return Err(too_large());
    }
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    options.read(true).open(path)?.take(MAX_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_SIZE { Err(too_large()) } else { Ok(bytes) }
}

/// Like [`read`], with `None` for a file that does not exist.
pub fn read_optional(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match read(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// The lock that kubectl holds while it edits `path`.
pub fn lock_path(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".lock");
    name.into()
}

/// How far a file's modification time is from now, in either direction.
pub fn age(modified: SystemTime) -> Duration {
    modified.elapsed().unwrap_or_else(|ahead| ahead.duration())
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { length: metadata.len(), modified: metadata.modified().ok(), inode: inode(&metadata) })
    }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> (u64, i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> (u64, i64, i64) {
    (0, 0, 0)
}

pub struct Tracked<T> {
    /// The last content that parsed.
    pub content: Option<T>,
    /// Why the file's present content is not in use.
    pub error: Option<String>,
    pub exists: bool,
    /// Set only when an equal stamp proves that the content is equal too.
    stamp: Option<Stamp>,
    digest: Option<u64>,
    gone_since: Option<Instant>,
}

/// A set of files that are read again only when they change.
pub struct Tracker<T> {
    files: HashMap<PathBuf, Tracked<T>>,
    /// When to look again without waiting for an event.
    recheck: Option<Instant>,
}

impl<T> Default for Tracker<T> {
    fn default() -> Self {
        Self { files: HashMap::new(), recheck: None }
    }
}

impl<T> Tracker<T> {
    pub fn get(&self, path: &Path) -> Option<&Tracked<T>> {
        self.files.get(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    pub fn keep_only(&mut self, paths: &HashSet<PathBuf>) {
        self.files.retain(|path, _| paths.contains(path));
    }

    pub fn distrust(&mut self) {
        for file in self.files.values_mut() {
            (file.stamp, file.digest) = (None, None);
        }
    }

    pub fn take_recheck(&mut self) -> Option<Instant> {
        self.recheck.take()
    }

    /// Brings one file up to date, and says whether anything about it changed.
    pub fn refresh(&mut self, path: &Path, parse: impl FnOnce(Vec<u8>, Option<&T>) -> Result<T, String>) -> bool {
        let is_new = !self.files.contains_key(path);
        let unread =
            || Tracked { content: None, error: None, exists: false, stamp: None, digest: None, gone_since: None };
        let file = self.files.entry(path.to_owned()).or_insert_with(unread);
        let mut recheck_at = |at: Instant| self.recheck = Some(self.recheck.map_or(at, |other| other.min(at)));
        let stamp = Stamp::of(path);
        if stamp.is_some() && stamp == file.stamp {
            return false;
        }
        file.stamp = None;
        let outcome = read_optional(path);
        if !is_new && Stamp::of(path) != stamp {
            // It was written while we read it.
            recheck_at(Instant::now() + Duration::from_millis(50));
            return false;
        }
        let before = (file.exists, file.digest, file.error.clone());
        match outcome {
            Ok(Some(bytes)) if !bytes.trim_ascii().is_empty() => {
                let mut hasher = DefaultHasher::new();
                hasher.write(&bytes);
                let digest = Some(hasher.finish());
                (file.exists, file.gone_since) = (true, None);
                file.stamp = stamp.filter(|stamp| stamp.modified.is_some_and(|at| age(at) > CLOCK_STEP));
                if std::mem::replace(&mut file.digest, digest) != digest {
                    match parse(bytes, file.content.as_ref()) {
                        Ok(content) => (file.content, file.error) = (Some(content), None),
                        Err(cause) => file.error = Some(cause),
                    }
                }
            }
            Ok(empty) => {
                let deadline = *file.gone_since.get_or_insert_with(Instant::now) + GRACE;
                if file.content.is_some() && Instant::now() < deadline {
                    recheck_at(deadline);
                } else {
                    (file.content, file.error, file.digest, file.exists) = (None, None, None, empty.is_some());
                }
            }
            Err(error) => {
                (file.exists, file.digest, file.gone_since) = (true, None, None);
                file.error = Some(format!("cannot be read: {error}"));
            }
        }
        is_new || before != (file.exists, file.digest, file.error.clone())
    }
}
