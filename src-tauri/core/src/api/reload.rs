//! The loop that reloads the kubeconfig files when they change, and applies the difference to the registry.
//!
//! The loop survives a panic in any iteration: it reports a problem, pauses, and continues.

use std::{panic::AssertUnwindSafe, path::PathBuf, sync::Arc, time::Duration};

use futures_util::FutureExt;
use kubetend_common::{
    Error, Result,
    task::{answered, blocking},
};
use kubetend_connections::{
    model::Event,
    registry::{EventLog, Registry},
};
use kubetend_kubeconfig::{Diff, FileWatcher, Loader, Problem, Rename, Snapshot};
use parking_lot::Mutex;
use tokio::{
    runtime::Handle,
    sync::{mpsc, oneshot},
};

use super::{Options, spawn_until_shutdown};
use crate::settings::{Settings, Store};

/// Keeps the loop from spinning if every iteration panics.
const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(1);

/// A request for a reload. The loop drops the sender to signal that the reload has finished.
type ReloadRequest = oneshot::Sender<()>;

/// The files that kubectl merges, in order. Sources that the host or the user has added are not among them.
type KubectlFiles = Arc<Mutex<Vec<PathBuf>>>;

/// Holds an error from the time that an iteration panics until a later one succeeds.
type CurrentError = Arc<Mutex<Option<Error>>>;

/// Lets commands request a reload, and read the state of the loop.
#[derive(Clone)]
pub struct ReloadHandle {
    requests: mpsc::Sender<ReloadRequest>,
    current_error: CurrentError,
    kubectl_files: KubectlFiles,
}

impl ReloadHandle {
    /// Reloads the files, and returns once the registry has applied their content.
    pub async fn reload(&self) {
        let (request, finished) = oneshot::channel();
        if self.requests.send(request).await.is_ok() {
            answered(finished, self.requests.closed()).await;
        }
    }

    pub fn kubectl_files(&self) -> Vec<PathBuf> {
        self.kubectl_files.lock().clone()
    }

    /// Replaces the list of files that kubectl merges. The new list takes effect at the next reload.
    pub fn set_kubectl_files(&self, files: &[PathBuf]) {
        // A loader makes the paths absolute and removes duplicates.
        *self.kubectl_files.lock() = Loader::new(files).kubectl_files().to_vec();
    }

    /// Returns the problem to show to the user while reloads are failing.
    pub fn problem(&self) -> Option<Problem> {
        let current_error = self.current_error.lock();
        let error = current_error.as_ref()?;
        let message = format!("{error}; the contexts may be out of date, and it tries again");
        Some(Problem::new(String::new(), message))
    }
}

/// Reads the files, creates a registry from them, and spawns the loop, which runs until that registry shuts down.
pub fn start(
    options: &Options,
    kubectl_files: &[PathBuf],
    settings_store: Arc<Store>,
    runtime: Handle,
) -> (Arc<Registry>, ReloadHandle) {
    let loader = Loader::new(kubectl_files);
    let kubectl_files = Arc::new(Mutex::new(loader.kubectl_files().to_vec()));
    let mut reader = ConfigReader {
        loader,
        kubectl_files: kubectl_files.clone(),
        file_watcher: FileWatcher::new(),
        options: options.clone(),
        settings_store,
    };
    let snapshot = reader.read_snapshot().unwrap_or_default();
    reader.reconcile_settings(&[], &snapshot, &snapshot);
    let registry = Registry::new(snapshot, runtime, options.idle_period, options.login_timeout);

    let (request_sender, request_receiver) = mpsc::channel(16);
    let current_error = CurrentError::default();
    let reloader = KubeconfigReloader {
        reader: Arc::new(tokio::sync::Mutex::new(reader)),
        registry: registry.clone(),
        requests: request_receiver,
    };
    spawn_until_shutdown(&registry, run_loop(reloader, current_error.clone(), registry.event_log.clone()));
    (registry, ReloadHandle { requests: request_sender, current_error, kubectl_files })
}

/// One iteration of the loop. The unit test implements it with an iteration that panics.
trait Reloader {
    /// Waits for a change and applies it. With `reread_all`, it parses every file again, changed or not.
    async fn wait_and_reload(&mut self, reread_all: bool) -> Result<()>;
}

/// Runs `reloader` forever, and reports each time that it starts or stops failing.
async fn run_loop(mut reloader: impl Reloader, current_error: CurrentError, event_log: Arc<EventLog>) {
    let mut previous_failed = false;
    loop {
        let outcome = AssertUnwindSafe(reloader.wait_and_reload(previous_failed)).catch_unwind().await;
        let failed = !matches!(outcome, Ok(Ok(())));
        if failed != previous_failed {
            let error = failed.then(|| Error::internal("reading the kubeconfig"));
            let message = match &error {
                Some(error) => error.to_string(),
                None => "the kubeconfig is followed again".into(),
            };
            event_log.record(None, message);
            *current_error.lock() = error;
            event_log.emit(Event::ConfigChanged);
        }
        if failed {
            tokio::time::sleep(PAUSE_AFTER_PANIC).await;
        }
        previous_failed = failed;
    }
}

struct KubeconfigReloader {
    reader: Arc<tokio::sync::Mutex<ConfigReader>>,
    registry: Arc<Registry>,
    requests: mpsc::Receiver<ReloadRequest>,
}

impl Reloader for KubeconfigReloader {
    async fn wait_and_reload(&mut self, reread_all: bool) -> Result<()> {
        let mut reader = self.reader.clone().lock_owned().await;
        // The request is dropped when this function ends, which tells its sender that the reload has finished.
        let _request = tokio::select! {
            () = reader.file_watcher.changed() => None,
            Some(request) = self.requests.recv() => Some(request),
        };
        if reread_all {
            reader.loader.invalidate();
        }
        let old_snapshot = self.registry.snapshot();
        let event_log = self.registry.event_log.clone();
        let changes = blocking(move || Ok(reader.read_changes(&old_snapshot, &event_log))).await?;
        if let Some((snapshot, diff)) = changes {
            self.registry.apply(snapshot, diff).await;
        }
        Ok(())
    }
}

/// Reads the kubeconfig files and the settings file. All of its methods block.
struct ConfigReader {
    loader: Loader,
    kubectl_files: KubectlFiles,
    file_watcher: FileWatcher,
    options: Options,
    settings_store: Arc<Store>,
}

impl ConfigReader {
    /// Reads the kubeconfig files and watches them for the next change. Returns `None` if no file has changed.
    fn read_snapshot(&mut self) -> Option<Snapshot> {
        let kubectl_files = self.kubectl_files.lock().clone();
        if kubectl_files != self.loader.kubectl_files() {
            self.loader.set_kubectl_files(&kubectl_files);
        }
        let sources = self.options.all_sources(&self.settings_store.get().sources);
        let snapshot = self.loader.reload(&sources);
        self.file_watcher.follow(&mut self.loader, &self.settings_store.path);
        snapshot
    }

    /// Returns the new snapshot and its difference from `old`, or `None` if no kubeconfig file has changed.
    fn read_changes(&mut self, old: &Snapshot, event_log: &EventLog) -> Option<(Snapshot, Diff)> {
        let context_settings_changed = self.settings_store.refresh();
        if context_settings_changed {
            event_log.emit(Event::ConfigChanged);
        }
        let snapshot = self.read_snapshot()?;
        let diff = Diff::between(old, &snapshot);
        self.reconcile_settings(&diff.renamed, old, &snapshot);
        Some((snapshot, diff))
    }

    /// Updates the stored marks, aliases and locks to match the new contexts.
    ///
    /// They are saved at once, so that they still apply if someone edits the contexts while the app is closed.
    fn reconcile_settings(&self, renames: &[Rename], old: &Snapshot, new: &Snapshot) {
        let reconcile = |settings: &mut Settings| {
            settings.follow_renames(renames, old);
            settings.reconcile(new);
        };
        let stored = self.settings_store.get();
        let mut reconciled = Settings::clone(&stored);
        reconcile(&mut reconciled);
        if reconciled.has_same_context_settings(&stored) {
            return;
        }
        let saved = self.settings_store.update(|settings| {
            reconcile(settings);
            Ok(())
        });
        // A failure to save must not keep the diff from reaching the registry.
        if let Err(error) = saved {
            tracing::warn!(cause = error.message, "the settings could not follow a change of the contexts");
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    /// Each iteration takes ten seconds, and the second one panics.
    struct FlakyReloader {
        /// The `reread_all` argument of each call.
        calls: Arc<Mutex<Vec<bool>>>,
    }

    impl Reloader for FlakyReloader {
        async fn wait_and_reload(&mut self, reread_all: bool) -> Result<()> {
            sleep(Duration::from_secs(10)).await;
            self.calls.lock().push(reread_all);
            assert_ne!(self.calls.lock().len(), 2, "the fault under test");
            Ok(())
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_panic_is_reported_and_the_loop_continues() {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let event_log = Arc::new(EventLog::default());
        let handle = ReloadHandle {
            requests: mpsc::channel(1).0,
            current_error: CurrentError::default(),
            kubectl_files: KubectlFiles::default(),
        };
        tokio::spawn(run_loop(FlakyReloader { calls: calls.clone() }, handle.current_error.clone(), event_log.clone()));

        sleep(Duration::from_secs(25)).await;
        assert!(handle.problem().unwrap().message.starts_with("Kubetend failed while reading the kubeconfig"));

        sleep(Duration::from_secs(20)).await;
        assert_eq!(handle.problem(), None);
        assert_eq!(*calls.lock(), [false, false, true, false]);
        assert_eq!(event_log.history()[1].message, "the kubeconfig is followed again");
    }
}
