//! Says when the files are worth reading again.
//!
//! Folders are watched, not files, because a watch on a file dies when it is replaced. Events only
//! make a reload sooner: a slow poll finds whatever they miss.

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
    loader::is_candidate,
    trail::trail,
};

const POLL: Duration = Duration::from_secs(5);
const QUIET: Duration = Duration::from_millis(25);
/// The longest wait for a writer to finish. An older lock has been left behind.
const PATIENCE: Duration = Duration::from_secs(2);
/// Folders past this number are only polled.
const MAX_FOLDERS: usize = if cfg!(target_os = "macos") { 20 } else { 256 };

pub struct Follower {
    /// `None` if the system gives no events.
    watcher: Option<RecommendedWatcher>,
    shared: Arc<Shared>,
    kubeconfigs: Vec<PathBuf>,
    next_look: Instant,
}

#[derive(Default)]
struct Shared {
    interest: Mutex<Interest>,
    touched: Notify,
}

#[derive(Default)]
struct Interest {
    places: HashSet<PathBuf>,
    /// Folders whose every file is a source.
    sources: HashSet<PathBuf>,
    watched: HashSet<PathBuf>,
    /// A watched folder went away or events were lost, so the watches must be set again.
    rewatch: bool,
    /// Files that were written to and not yet closed. Only Linux tells.
    open: HashSet<PathBuf>,
}

impl Interest {
    fn note(&mut self, event: notify::Result<notify::Event>) -> bool {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.rewatch = true;
            self.open.clear();
            return true;
        };
        let mut relevant = false;
        for path in event.paths {
            let gone = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
            if gone && self.watched.contains(&path) {
                (self.rewatch, relevant) = (true, true);
            }
            let in_source = path.parent().is_some_and(|folder| self.sources.contains(folder)) && is_candidate(&path);
            if in_source || self.places.contains(&path) {
                relevant = true;
                if cfg!(target_os = "linux") && matches!(event.kind, EventKind::Modify(ModifyKind::Data(_))) {
                    self.open.insert(path);
                } else if gone || matches!(event.kind, EventKind::Access(AccessKind::Close(_))) {
                    self.open.remove(&path);
                }
            }
        }
        relevant
    }
}

impl Follower {
    pub fn new() -> Self {
        let shared = Arc::new(Shared::default());
        let handler = {
            let shared = shared.clone();
            move |event| {
                if shared.interest.lock().note(event) {
                    shared.touched.notify_one();
                }
            }
        };
        // The default mask would report our own reads.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        Self {
            watcher: RecommendedWatcher::new(handler, config).ok(),
            shared,
            kubeconfigs: Vec::new(),
            next_look: Instant::now(),
        }
    }

    /// Watches what the loader has just read, and the settings file, which names sources. Blocks.
    pub fn follow(&mut self, loader: &mut Loader, settings: &Path) {
        self.kubeconfigs = loader.kubeconfigs().cloned().collect();
        let poll = Instant::now() + POLL;
        self.next_look = loader.take_recheck().map_or(poll, |at| poll.min(at.into()));
        let Some(watcher) = &mut self.watcher else { return };

        let sources: HashSet<_> = loader.folders().iter().filter_map(|folder| trail(folder).pop()).collect();
        let mut folders = sources.clone();
        let mut places = HashSet::new();
        let files = loader.listed().iter().chain(loader.folders()).chain(&self.kubeconfigs);
        let trails = files.chain(loader.referenced().take(MAX_FOLDERS * 4)).flat_map(|file| trail(file));
        for place in trails.chain(trail(&absolute(settings))) {
            if folders.len() < MAX_FOLDERS {
                folders.extend(place.parent().map(Path::to_owned));
            }
            places.insert(place);
        }
        let (mut watched, rewatch, widened) = {
            let mut interest = self.shared.interest.lock();
            let widened = !places.is_subset(&interest.places);
            (interest.places, interest.sources) = (places, sources);
            (std::mem::replace(&mut interest.watched, folders.clone()), std::mem::take(&mut interest.rewatch), widened)
        };
        watched.retain(|folder| {
            let keep = !rewatch && folders.contains(folder);
            if !keep {
                let _ = watcher.unwatch(folder);
            }
            keep
        });
        let mut began = false;
        for folder in folders.difference(&watched) {
            if watcher.watch(folder, RecursiveMode::NonRecursive).is_ok() {
                began = true;
            } else {
                self.shared.interest.lock().watched.remove(folder);
            }
        }
        // Something may have changed between the read and the watch.
        if began || widened {
            self.shared.touched.notify_one();
        }
    }

    /// Returns when a file may have changed, and whoever wrote it has finished.
    pub async fn changed(&self) {
        let touched = || self.shared.touched.notified();
        let mut stirring = timeout_at(self.next_look, touched()).await.is_ok();
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            if stirring {
                stirring = tokio::time::timeout(QUIET, touched()).await.is_ok();
            } else if self.being_written().await {
                sleep(QUIET / 5).await;
            } else {
                return;
            }
        }
        self.shared.interest.lock().open.clear();
    }

    async fn being_written(&self) -> bool {
        if !self.shared.interest.lock().open.is_empty() {
            return true;
        }
        let locks: Vec<_> = self.kubeconfigs.iter().map(|file| lock_path(file)).collect();
        let held = |lock: &PathBuf| {
            fs::symlink_metadata(lock).and_then(|lock| lock.modified()).is_ok_and(|at| age(at) < PATIENCE)
        };
        tokio::task::spawn_blocking(move || locks.iter().any(held)).await.unwrap_or(false)
    }
}
