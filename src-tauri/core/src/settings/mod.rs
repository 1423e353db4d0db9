//! The settings file: added sources, marks, aliases, what is known of clusters, and a host's own preferences.
//!
//! Several instances may share it. Each change is made to the file as it is then, under a lock.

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

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

pub use self::clusters::{Binding, ClusterRecord, Coverage};
use crate::{
    disk::create_private_dir,
    json,
    kubeconfig::{Aliases, Mark, read_optional},
    model::{Error, ErrorCode, Result},
    util::now_ms,
};

const VERSION: u64 = 1;
/// How the name of a file that is still being written begins.
const DRAFT: &str = ".tmp";
/// The longest wait for another instance's write.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u64,
    pub sources: Vec<PathBuf>,
    pub marks: BTreeMap<String, Mark>,
    #[serde(skip_serializing_if = "Aliases::is_empty")]
    pub aliases: Aliases,
    /// Locks by context id, from an earlier release. Each moves to `clusters` when its context is seen.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub locks: BTreeMap<String, bool>,
    /// By context id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bindings: BTreeMap<String, Binding>,
    /// By a hash of the endpoint and the login's settings.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub clusters: BTreeMap<String, ClusterRecord>,
    /// `None` until the shell has been asked once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shell: Option<ShellAnswer>,
    pub preferences: Map<String, Json>,
    /// What a later release has added to this version.
    #[serde(flatten)]
    unknown: Map<String, Json>,
}

/// What the user's shell said last time. A proxy's URL may hold a password, so it is not kept.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ShellAnswer {
    pub kubeconfig: Option<String>,
    pub has_proxy: bool,
}

impl Settings {
    /// Whether both say the same of contexts and clusters.
    pub fn has_same_context_settings(&self, other: &Self) -> bool {
        self.marks == other.marks
            && self.aliases == other.aliases
            && self.locks == other.locks
            && self.bindings == other.bindings
            && self.clusters == other.clusters
    }
}

pub enum Unreadable {
    Damaged(String),
    /// It may be sound, so it must be left alone.
    Foreign(String),
}

pub struct Store {
    folder: PathBuf,
    pub path: PathBuf,
    known: Mutex<Known>,
    /// What the user should be told about the file.
    pub notice: Option<String>,
}

struct Known {
    settings: Arc<Settings>,
    /// Another instance has changed a mark, an alias or a lock, and listeners have not been told.
    has_news: bool,
}

impl Known {
    fn learn(&mut self, stored: Settings) {
        self.has_news |= !stored.has_same_context_settings(&self.settings);
        self.settings = Arc::new(stored);
    }
}

pub fn path_in(state_dir: &Path) -> PathBuf {
    state_dir.join("settings.json")
}

/// `None` if there is no file.
pub fn read(path: &Path) -> Result<Option<Settings>, Unreadable> {
    let unreadable = |cause: &dyn std::fmt::Display| Unreadable::Foreign(format!("cannot be read: {cause}"));
    let Some(bytes) = read_optional(path).map_err(|error| unreadable(&error))? else { return Ok(None) };
    json::check_tree_size(&bytes, "it").map_err(|error| unreadable(&error))?;
    let damaged = |error: serde_json::Error| Unreadable::Damaged(format!("is damaged at line {}", error.line()));
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes);
    match serde_json::from_slice::<Json>(bytes).map_err(damaged)?["version"].as_u64() {
        Some(VERSION) => serde_json::from_slice(bytes).map(Some).map_err(damaged),
        Some(later) if later > VERSION => Err(Unreadable::Foreign(format!("is from a later release (format {later})"))),
        _ => Err(Unreadable::Damaged("is damaged: it has no version".into())),
    }
}

impl Store {
    /// Sets a damaged file aside.
    pub fn open(state_dir: &Path) -> Self {
        let path = path_in(state_dir);
        let (settings, notice) = match read(&path) {
            Ok(settings) => (settings, None),
            Err(Unreadable::Foreign(cause)) => {
                (None, Some(format!("{} {cause}. It is left alone, and no setting is saved.", path.display())))
            }
            Err(Unreadable::Damaged(cause)) => {
                let aside = path.with_extension(format!("damaged-{}.json", now_ms()));
                let fate = fs::rename(&path, &aside).map_or_else(
                    |error| format!("could not be set aside: {error}"),
                    |()| format!("was set aside as {}", aside.display()),
                );
                (None, Some(format!("The settings file {cause}, and {fate}. The defaults are in use.")))
            }
        };
        clear_drafts(state_dir);
        let known = Mutex::new(Known { settings: Arc::new(settings.unwrap_or_default()), has_news: false });
        Self { folder: state_dir.to_owned(), path, known, notice }
    }

    pub fn get(&self) -> Arc<Settings> {
        self.known.lock().settings.clone()
    }

    /// Takes in what another instance has saved, and says whether it has changed a mark, an alias or a lock
    /// since the last call. A file that is gone or unreadable changes nothing. Blocks.
    pub fn refresh(&self) -> bool {
        let mut known = self.known.lock();
        if let Ok(Some(stored)) = read(&self.path) {
            known.learn(stored);
        }
        std::mem::take(&mut known.has_news)
    }

    /// Changes the file as it is now, so that what another instance saved is kept. Blocks.
    pub fn update<T>(&self, change: impl FnOnce(&mut Settings) -> Result<T>) -> Result<T> {
        let _lock = lock(&self.folder, PATIENCE)?;
        let mut known = self.known.lock();
        let unreadable = |(Unreadable::Damaged(cause) | Unreadable::Foreign(cause))| {
            Error::new(ErrorCode::Io, format!("{} {cause}", self.path.display()))
        };
        let stored = read(&self.path).map_err(unreadable)?;
        let exists = stored.is_some();
        if let Some(stored) = stored {
            known.learn(stored);
        }
        let mut next = Settings { version: VERSION, ..Settings::clone(&known.settings) };
        let outcome = change(&mut next)?;
        if !exists || *known.settings != next {
            self.write(&next).map_err(|error| Error::io("write", &self.path, &error))?;
        }
        known.settings = Arc::new(next);
        Ok(outcome)
    }

    fn write(&self, settings: &Settings) -> io::Result<()> {
        let mut draft = tempfile::Builder::new().prefix(DRAFT).tempfile_in(&self.folder)?;
        draft.write_all(&serde_json::to_vec_pretty(settings)?)?;
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

/// Held until the file is dropped, or its process dies. The settings file itself cannot carry the
/// lock, because each write replaces it.
fn lock(folder: &Path, patience: Duration) -> Result<File> {
    let path = folder.join("settings.lock");
    let file = create_private_dir(folder).and_then(|()| File::create(&path));
    let (file, deadline) = (file.map_err(|error| Error::io("write", &path, &error))?, Instant::now() + patience);
    // On a file system without locks it is better to save than to refuse.
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if Instant::now() >= deadline {
            return Err(Error::new(ErrorCode::Locked, format!("another instance holds {}", path.display())));
        }
        sleep(Duration::from_millis(1));
    }
    Ok(file)
}

/// Removes what a process that was killed while writing has left.
fn clear_drafts(folder: &Path) {
    let is_draft = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(DRAFT));
        random.is_some_and(|random| !random.is_empty() && random.chars().all(|c| c.is_ascii_alphanumeric()))
    };
    let drafts: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter(is_draft).collect();
    // Without the lock, one of them may be another instance's write.
    if !drafts.is_empty()
        && let Ok(_lock) = lock(folder, Duration::ZERO)
    {
        for draft in drafts {
            fs::remove_file(draft.path()).ok();
        }
    }
}
