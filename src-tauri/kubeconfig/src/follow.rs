//! Watches the kubeconfig files, and tells the reload loop when to read them again.
//!
//! It watches folders and not files, because a watch on a file ends when the file is replaced. Events only make a
//! reload happen sooner: a slow poll finds any change that they miss.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use notify::{
    EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
    event::{AccessKind, ModifyKind},
};
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout_at},
};

use super::{
    Loader, absolute,
    files::{age, lock_path},
    loader::may_be_kubeconfig,
    symlinks::{final_target, resolution_chain},
};

const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// A burst of events is over once no event has arrived for this long.
const DEBOUNCE: Duration = Duration::from_millis(25);
/// The longest wait for a writer to finish. A lock file that is older than this counts as abandoned.
const WRITER_TIMEOUT: Duration = Duration::from_secs(2);
const WRITER_POLL_INTERVAL: Duration = Duration::from_millis(5);
/// Folders beyond this number are not watched, so only the poll finds their changes.
const MAX_FOLDERS: usize = if cfg!(target_os = "macos") { 20 } else { 256 };
/// The most certificate, key and token files to watch.
const MAX_REFERENCED_FILES: usize = MAX_FOLDERS * 4;

pub struct FileWatcher {
    /// `None` if the system provides no file system events.
    watcher: Option<RecommendedWatcher>,
    shared: Arc<Shared>,
    kubeconfigs: Vec<PathBuf>,
    next_poll: Instant,
}

/// The state that the `FileWatcher` shares with notify's event handler.
#[derive(Default)]
struct Shared {
    state: Mutex<WatchState>,
    maybe_changed: Notify,
}

#[derive(Default)]
struct WatchState {
    /// The files whose events matter, and the symlinks that lead to them.
    relevant_paths: HashSet<PathBuf>,
    /// The folders that were added as sources. Any file in them may be a kubeconfig.
    source_folders: HashSet<PathBuf>,
    watched_folders: HashSet<PathBuf>,
    /// Whether every watch must be set up again, because a watched folder disappeared or events were lost.
    needs_rewatch: bool,
    /// The files that a program has written to and not yet closed. Only Linux reports this.
    open_for_writing: HashSet<PathBuf>,
}

impl WatchState {
    /// Records an event, and returns whether it calls for a reload.
    fn handle_event(&mut self, event: notify::Result<notify::Event>) -> bool {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.needs_rewatch = true;
            self.open_for_writing.clear();
            return true;
        };
        let is_removal = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        let is_write = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)));
        let is_close = matches!(event.kind, EventKind::Access(AccessKind::Close(_)));
        let mut needs_reload = false;
        for path in event.paths {
            if is_removal && self.watched_folders.contains(&path) {
                self.needs_rewatch = true;
                needs_reload = true;
            }
            if !self.is_relevant(&path) {
                continue;
            }
            needs_reload = true;
            if cfg!(target_os = "linux") && is_write {
                self.open_for_writing.insert(path);
            } else if is_removal || is_close {
                self.open_for_writing.remove(&path);
            }
        }
        needs_reload
    }

    fn is_relevant(&self, path: &Path) -> bool {
        let in_source_folder = path.parent().is_some_and(|folder| self.source_folders.contains(folder));
        (in_source_folder && may_be_kubeconfig(path)) || self.relevant_paths.contains(path)
    }
}

/// What should be watched after a reload. [`WatchState`] describes the first two fields.
struct WatchTargets {
    relevant_paths: HashSet<PathBuf>,
    source_folders: HashSet<PathBuf>,
    /// The folders to watch.
    folders: HashSet<PathBuf>,
}

impl WatchTargets {
    fn collect(loader: &Loader, kubeconfigs: &[PathBuf], settings: &Path) -> Self {
        let source_folders: HashSet<_> = loader.folders().iter().filter_map(|folder| final_target(folder)).collect();
        // Added folders must leave room for those of kubectl's own files.
        let mut folders: HashSet<_> = source_folders.iter().take(MAX_FOLDERS / 2).cloned().collect();
        let mut relevant_paths = HashSet::new();
        let sources = loader.kubectl_files().iter().chain(loader.folders()).chain(kubeconfigs);
        let referenced = loader.referenced().take(MAX_REFERENCED_FILES);
        let paths = sources.chain(referenced).flat_map(|file| resolution_chain(file));
        for path in paths.chain(resolution_chain(&absolute(settings))) {
            if folders.len() < MAX_FOLDERS {
                folders.extend(path.parent().map(Path::to_owned));
            }
            relevant_paths.insert(path);
        }
        Self { relevant_paths, source_folders, folders }
    }
}

impl Default for FileWatcher {
    fn default() -> Self {
        Self::new()
    }
}

impl FileWatcher {
    pub fn new() -> Self {
        let shared = Arc::new(Shared::default());
        let handler = {
            let shared = shared.clone();
            move |event| {
                if shared.state.lock().handle_event(event) {
                    shared.maybe_changed.notify_one();
                }
            }
        };
        // The default mask would also report Kubetend's own reads.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        Self {
            watcher: RecommendedWatcher::new(handler, config).ok(),
            shared,
            kubeconfigs: Vec::new(),
            next_poll: Instant::now(),
        }
    }

    /// Watches the files that the loader has just read, and the settings file, which lists the added sources.
    /// This call blocks.
    pub fn follow(&mut self, loader: &mut Loader, settings: &Path) {
        self.kubeconfigs = loader.kubeconfigs().cloned().collect();
        let regular_poll = Instant::now() + POLL_INTERVAL;
        self.next_poll = loader.take_recheck().map_or(regular_poll, |recheck| regular_poll.min(recheck.into()));
        let Some(watcher) = &mut self.watcher else { return };

        let WatchTargets { relevant_paths, source_folders, folders } =
            WatchTargets::collect(loader, &self.kubeconfigs, settings);
        let mut state = self.shared.state.lock();
        let has_new_paths = !relevant_paths.is_subset(&state.relevant_paths);
        state.relevant_paths = relevant_paths;
        state.source_folders = source_folders;
        let mut already_watched = std::mem::replace(&mut state.watched_folders, folders.clone());
        let needs_rewatch = std::mem::take(&mut state.needs_rewatch);
        drop(state);

        already_watched.retain(|folder| {
            let keep = !needs_rewatch && folders.contains(folder);
            if !keep {
                let _ = watcher.unwatch(folder);
            }
            keep
        });
        let mut has_new_watches = false;
        for folder in folders.difference(&already_watched) {
            if watcher.watch(folder, RecursiveMode::NonRecursive).is_ok() {
                has_new_watches = true;
            } else {
                self.shared.state.lock().watched_folders.remove(folder);
            }
        }
        // A file may have changed after the loader read it and before its watch began.
        if has_new_watches || has_new_paths {
            self.shared.maybe_changed.notify_one();
        }
    }

    /// Waits for an event or the next poll, and then for any program that is writing a file to finish.
    pub async fn changed(&self) {
        let next_event = || self.shared.maybe_changed.notified();
        let mut got_event = timeout_at(self.next_poll, next_event()).await.is_ok();
        let deadline = Instant::now() + WRITER_TIMEOUT;
        while Instant::now() < deadline {
            if got_event {
                got_event = tokio::time::timeout(DEBOUNCE, next_event()).await.is_ok();
            } else if self.is_write_in_progress().await {
                sleep(WRITER_POLL_INTERVAL).await;
            } else {
                return;
            }
        }
        // Forget writers that took too long, so that they do not delay every later reload.
        self.shared.state.lock().open_for_writing.clear();
    }

    async fn is_write_in_progress(&self) -> bool {
        if !self.shared.state.lock().open_for_writing.is_empty() {
            return true;
        }
        let locks: Vec<_> = self.kubeconfigs.iter().map(|file| lock_path(file)).collect();
        let is_held = |lock: &PathBuf| {
            let modified = fs::symlink_metadata(lock).and_then(|metadata| metadata.modified());
            modified.is_ok_and(|modified| age(modified) < WRITER_TIMEOUT)
        };
        tokio::task::spawn_blocking(move || locks.iter().any(is_held)).await.unwrap_or(false)
    }
}
