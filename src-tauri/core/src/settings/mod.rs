//! The settings file. It holds the sources that the user has added, the contexts' marks and aliases, what is known
//! about clusters, and the host's own preferences.
//!
//! Several instances of the app may share the file. Every update therefore takes a lock, reads the file again, and
//! changes what it finds there.

mod clusters;

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
    thread::sleep,
    time::{Duration, Instant},
};

use kubetend_common::{Error, ErrorCode, Result, clock::now_ms, disk::create_private_dir, json};
use kubetend_kubeconfig::{Aliases, Mark, read_optional};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

pub use self::clusters::{Binding, ClusterRecord, ProductionScope};

const FORMAT_VERSION: u64 = 1;
const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";
/// New settings are written to a temporary file with this prefix, which then replaces the settings file.
const TEMP_FILE_PREFIX: &str = ".tmp";
/// How long an update waits for another instance to finish its write.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u64,
    /// The kubeconfig files and folders that the user has added.
    pub sources: Vec<PathBuf>,
    /// Favourite flags and colours, by context id.
    pub marks: BTreeMap<String, Mark>,
    #[serde(skip_serializing_if = "Aliases::is_empty")]
    pub aliases: Aliases,
    /// Locks by context id, as an earlier release stored them. Each moves to `clusters` once its context is seen.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub locks: BTreeMap<String, bool>,
    /// The cluster that each context's mark and alias belong to, by context id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bindings: BTreeMap<String, Binding>,
    /// The key is a hash of the endpoint and of the login's settings.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub clusters: BTreeMap<String, ClusterRecord>,
    /// It is `None` until the user's login shell has been queried once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shell: Option<ShellEnvironment>,
    pub preferences: Map<String, Json>,
    /// Fields that a later release has added without raising the version. They are written back unchanged.
    #[serde(flatten)]
    unknown: Map<String, Json>,
}

/// What the user's login shell reported when it was last queried.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ShellEnvironment {
    /// The value of `KUBECONFIG`.
    pub kubeconfig: Option<String>,
    /// Whether a proxy variable was set. The proxy's URL is not stored, because it may contain a password.
    pub has_proxy: bool,
}

impl Settings {
    /// Whether both have the same marks, aliases, locks and cluster records.
    pub fn has_same_context_settings(&self, other: &Self) -> bool {
        self.marks == other.marks
            && self.aliases == other.aliases
            && self.locks == other.locks
            && self.bindings == other.bindings
            && self.clusters == other.clusters
    }
}

/// Why the settings file cannot be used. The text continues a sentence whose subject is the file.
pub enum ReadError {
    /// The content is not valid settings.
    Damaged(String),
    /// The file cannot be read, or a later release has written it. It may be valid, so it must be left untouched.
    Unreadable(String),
}

impl ReadError {
    pub fn cause(&self) -> &str {
        let (Self::Damaged(cause) | Self::Unreadable(cause)) = self;
        cause
    }
}

pub fn file_path(state_dir: &Path) -> PathBuf {
    state_dir.join("settings.json")
}

/// Reads and parses the settings file. Returns `None` if it does not exist.
pub fn read(path: &Path) -> Result<Option<Settings>, ReadError> {
    let unreadable = |cause: &dyn std::fmt::Display| ReadError::Unreadable(format!("cannot be read: {cause}"));
    let damaged = |error: serde_json::Error| ReadError::Damaged(format!("is damaged at line {}", error.line()));

    let Some(bytes) = read_optional(path).map_err(|error| unreadable(&error))? else { return Ok(None) };
    json::check_tree_size(&bytes, "it").map_err(|error| unreadable(&error))?;
    let bytes = bytes.strip_prefix(UTF8_BOM).unwrap_or(&bytes);
    let document: Json = serde_json::from_slice(bytes).map_err(damaged)?;
    match document["version"].as_u64() {
        Some(FORMAT_VERSION) => serde_json::from_slice(bytes).map(Some).map_err(damaged),
        Some(later) if later > FORMAT_VERSION => {
            Err(ReadError::Unreadable(format!("is from a later release (format {later})")))
        }
        _ => Err(ReadError::Damaged("is damaged: it has no version".into())),
    }
}

/// Caches the settings in memory, and writes changes to the file.
pub struct Store {
    state_dir: PathBuf,
    pub path: PathBuf,
    cache: Mutex<Cache>,
    /// A message for the user, if the file could not be used when the store was opened.
    pub notice: Option<String>,
}

struct Cache {
    settings: Arc<Settings>,
    /// Whether another instance has changed a mark, an alias or a lock since the last [`Store::refresh`].
    has_unreported_change: bool,
}

impl Cache {
    fn update_from_disk(&mut self, stored: Settings) {
        self.has_unreported_change |= !stored.has_same_context_settings(&self.settings);
        self.settings = Arc::new(stored);
    }
}

impl Store {
    /// Reads the settings file, and falls back to the defaults if it cannot be used. A damaged file is renamed.
    pub fn open(state_dir: &Path) -> Self {
        let path = file_path(state_dir);
        let (settings, notice) = match read(&path) {
            Ok(settings) => (settings, None),
            Err(ReadError::Unreadable(cause)) => {
                (None, Some(format!("{} {cause}. It is left alone, and no setting is saved.", path.display())))
            }
            Err(ReadError::Damaged(cause)) => (None, Some(set_aside_damaged_file(&path, &cause))),
        };
        remove_leftover_temp_files(state_dir);
        let cache = Cache { settings: Arc::new(settings.unwrap_or_default()), has_unreported_change: false };
        Self { state_dir: state_dir.to_owned(), path, cache: Mutex::new(cache), notice }
    }

    /// Returns the cached settings, without reading the file.
    pub fn get(&self) -> Arc<Settings> {
        self.cache.lock().settings.clone()
    }

    /// Reads the file again, to pick up what other instances have saved. This call blocks.
    ///
    /// Returns whether another instance has changed a mark, an alias or a lock since the last call. If the file is
    /// missing or unusable, the cached settings stay as they are.
    pub fn refresh(&self) -> bool {
        let mut cache = self.cache.lock();
        if let Ok(Some(stored)) = read(&self.path) {
            cache.update_from_disk(stored);
        }
        std::mem::take(&mut cache.has_unreported_change)
    }

    /// Applies `change` to the file's current content, so that what other instances have saved is kept. This call
    /// blocks.
    pub fn update<T>(&self, change: impl FnOnce(&mut Settings) -> Result<T>) -> Result<T> {
        let _file_lock = acquire_file_lock(&self.state_dir, LOCK_TIMEOUT)?;
        let mut cache = self.cache.lock();
        let stored = read(&self.path)
            .map_err(|error| Error::new(ErrorCode::Io, format!("{} {}", self.path.display(), error.cause())))?;
        let file_exists = stored.is_some();
        if let Some(stored) = stored {
            cache.update_from_disk(stored);
        }

        let mut updated = Settings { version: FORMAT_VERSION, ..Settings::clone(&cache.settings) };
        let output = change(&mut updated)?;
        if !file_exists || *cache.settings != updated {
            self.write_atomically(&updated).map_err(|error| Error::io("write", &self.path, &error))?;
        }
        cache.settings = Arc::new(updated);
        Ok(output)
    }

    fn write_atomically(&self, settings: &Settings) -> io::Result<()> {
        let mut temp_file = tempfile::Builder::new().prefix(TEMP_FILE_PREFIX).tempfile_in(&self.state_dir)?;
        temp_file.write_all(&serde_json::to_vec_pretty(settings)?)?;
        temp_file.as_file().sync_all()?;
        temp_file.persist(&self.path)?;
        Ok(())
    }
}

/// Renames a damaged settings file, and returns the notice for the user.
fn set_aside_damaged_file(path: &Path, cause: &str) -> String {
    let new_path = path.with_extension(format!("damaged-{}.json", now_ms()));
    let outcome = match fs::rename(path, &new_path) {
        Ok(()) => format!("was set aside as {}", new_path.display()),
        Err(error) => format!("could not be set aside: {error}"),
    };
    format!(
        "The settings file {cause}, and {outcome}. The defaults are in use, so set Production and locks again under Manage."
    )
}

/// Takes the lock that all instances share. It is held until the returned file is dropped or the process dies.
///
/// The lock is on a separate file, because each write replaces the settings file itself.
fn acquire_file_lock(state_dir: &Path, timeout: Duration) -> Result<File> {
    let path = state_dir.join("settings.lock");
    let created = create_private_dir(state_dir).and_then(|()| File::create(&path));
    let file = created.map_err(|error| Error::io("write", &path, &error))?;
    let deadline = Instant::now() + timeout;
    // Any other error is ignored: on a file system without locks, it is better to save than to refuse.
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if Instant::now() >= deadline {
            return Err(Error::new(ErrorCode::Locked, format!("another instance holds {}", path.display())));
        }
        sleep(Duration::from_millis(1));
    }
    Ok(file)
}

/// Removes the temporary files of processes that were killed while they wrote the settings.
fn remove_leftover_temp_files(state_dir: &Path) {
    let Ok(entries) = fs::read_dir(state_dir) else { return };
    let temp_files: Vec<_> = entries.flatten().filter(is_temp_file).collect();
    if temp_files.is_empty() {
        return;
    }
    // If another instance holds the lock, it may be writing one of these files right now.
    let Ok(_file_lock) = acquire_file_lock(state_dir, Duration::ZERO) else { return };
    for temp_file in temp_files {
        fs::remove_file(temp_file.path()).ok();
    }
}

fn is_temp_file(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    let random_suffix = name.to_str().and_then(|name| name.strip_prefix(TEMP_FILE_PREFIX));
    random_suffix.is_some_and(|suffix| !suffix.is_empty() && suffix.chars().all(|c| c.is_ascii_alphanumeric()))
}
