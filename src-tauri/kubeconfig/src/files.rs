//! Reads regular files with a size limit, and caches the last valid content of each.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, Metadata},
    hash::{DefaultHasher, Hasher},
    io::{self, Read},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

const MAX_SIZE: u64 = 64 << 20;
/// How long the cache keeps the content of a file that has become empty or has disappeared.
const MISSING_FILE_GRACE: Duration = Duration::from_secs(2);
/// Two writes this close together can have the same modification time.
const MTIME_RESOLUTION: Duration = Duration::from_secs(2);

/// Reads a regular file of at most 64 MiB. It never blocks on a pipe.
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

/// The path of the lock file that kubectl holds while it edits `path`.
pub fn lock_path(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".lock");
    name.into()
}

/// How far a file's modification time is from now, in either direction.
pub fn age(modified: SystemTime) -> Duration {
    modified.elapsed().unwrap_or_else(|ahead| ahead.duration())
}

/// The metadata that tells whether a file has changed, without reading it.
#[derive(Clone, Copy, PartialEq)]
struct FileStat {
    length: u64,
    modified: Option<SystemTime>,
    inode: InodeStat,
}

impl FileStat {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { length: metadata.len(), modified: metadata.modified().ok(), inode: InodeStat::of(&metadata) })
    }

    /// Whether the last write is so long ago that another write would change the modification time.
    fn is_reliable(&self) -> bool {
        self.modified.is_some_and(|modified| age(modified) > MTIME_RESOLUTION)
    }
}

/// The inode's number and change time. Only Unix has them, so they are zero on other systems.
#[derive(Clone, Copy, PartialEq)]
struct InodeStat {
    number: u64,
    ctime: i64,
    ctime_nsec: i64,
}

impl InodeStat {
    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self { number: metadata.ino(), ctime: metadata.ctime(), ctime_nsec: metadata.ctime_nsec() }
    }

    #[cfg(not(unix))]
    fn of(_: &Metadata) -> Self {
        Self { number: 0, ctime: 0, ctime_nsec: 0 }
    }
}

pub struct CachedFile<T> {
    /// The last content that was parsed successfully.
    pub content: Option<T>,
    /// Why the file's current content could not be read or parsed.
    pub error: Option<String>,
    pub exists: bool,
    /// The metadata at the last read. It is set only if equal metadata proves that the content is equal too.
    stat: Option<FileStat>,
    /// A hash of the bytes that were last given to the parser.
    digest: Option<u64>,
    /// When the file was first found to be missing or empty.
    missing_since: Option<Instant>,
}

impl<T> CachedFile<T> {
    fn unread() -> Self {
        Self { content: None, error: None, exists: false, stat: None, digest: None, missing_since: None }
    }

    /// Parses `bytes` unless they are the same as last time. If they do not parse, the previous content is kept.
    fn update_content(&mut self, bytes: Vec<u8>, parse: impl FnOnce(Vec<u8>, Option<&T>) -> Result<T, String>) {
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        let digest = Some(hasher.finish());
        if self.digest == digest {
            return;
        }
        self.digest = digest;
        match parse(bytes, self.content.as_ref()) {
            Ok(content) => {
                self.content = Some(content);
                self.error = None;
            }
            Err(cause) => self.error = Some(cause),
        }
    }
}

/// A cache of parsed files, which reads a file again only when it has changed.
pub struct FileCache<T> {
    files: HashMap<PathBuf, CachedFile<T>>,
    /// When the caller should refresh again, even if no file system event arrives.
    recheck_at: Option<Instant>,
}

impl<T> Default for FileCache<T> {
    fn default() -> Self {
        Self { files: HashMap::new(), recheck_at: None }
    }
}

impl<T> FileCache<T> {
    pub fn get(&self, path: &Path) -> Option<&CachedFile<T>> {
        self.files.get(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    pub fn retain(&mut self, paths: &HashSet<PathBuf>) {
        self.files.retain(|path, _| paths.contains(path));
    }

    /// Makes the next refresh read and parse every file again. The cached content stays available until then.
    pub fn invalidate(&mut self) {
        for file in self.files.values_mut() {
            file.stat = None;
            file.digest = None;
        }
    }

    pub fn take_recheck(&mut self) -> Option<Instant> {
        self.recheck_at.take()
    }

    /// Brings one file up to date, and returns whether its content, its error or its existence changed.
    /// `parse` receives the new bytes and the previous content.
    pub fn refresh(&mut self, path: &Path, parse: impl FnOnce(Vec<u8>, Option<&T>) -> Result<T, String>) -> bool {
        let is_new = !self.files.contains_key(path);
        let file = self.files.entry(path.to_owned()).or_insert_with(CachedFile::unread);
        let mut schedule_recheck =
            |at: Instant| self.recheck_at = Some(self.recheck_at.map_or(at, |scheduled| scheduled.min(at)));
        let stat = FileStat::of(path);
        if stat.is_some() && stat == file.stat {
            return false;
        }
        file.stat = None;
        let read_result = read_optional(path);
        if !is_new && FileStat::of(path) != stat {
            // Another program wrote to the file during the read.
            schedule_recheck(Instant::now() + Duration::from_millis(50));
            return false;
        }
        let existed = file.exists;
        let old_digest = file.digest;
        let old_error = file.error.clone();
        match read_result {
            Ok(Some(bytes)) if !bytes.trim_ascii().is_empty() => {
                file.exists = true;
                file.missing_since = None;
                file.stat = stat.filter(FileStat::is_reliable);
                file.update_content(bytes, parse);
            }
            Ok(blank_or_missing) => {
                let grace_end = *file.missing_since.get_or_insert_with(Instant::now) + MISSING_FILE_GRACE;
                if file.content.is_some() && Instant::now() < grace_end {
                    schedule_recheck(grace_end);
                } else {
                    file.content = None;
                    file.error = None;
                    file.digest = None;
                    file.exists = blank_or_missing.is_some();
                }
            }
            Err(error) => {
                file.exists = true;
                file.digest = None;
                file.missing_since = None;
                file.error = Some(format!("cannot be read: {error}"));
            }
        }
        is_new || file.exists != existed || file.digest != old_digest || file.error != old_error
    }
}
