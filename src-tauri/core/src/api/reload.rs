//! The loop that carries changes from the files to the registry. It outlives a panic in any round.

use std::{panic::AssertUnwindSafe, path::PathBuf, sync::Arc, time::Duration};

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::{
    runtime::Handle,
    sync::{mpsc, oneshot},
};

use super::Options;
use crate::{
    kubeconfig::{Diff, Follower, Loader, Problem, Snapshot},
    model::{Error, Event, Rename, Result},
    registry::{EventLog, Registry},
    settings::{Settings, Store},
    util::{answered, blocking},
};

/// So that a fault that recurs does not spin.
const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(1);

/// The way to the loop.
#[derive(Clone)]
pub struct Reloader {
    requests: mpsc::Sender<oneshot::Sender<()>>,
    fault: Fault,
    listed: Listed,
}

/// kubectl's files.
type Listed = Arc<Mutex<Vec<PathBuf>>>;

/// Set from a round that has panicked until one succeeds.
type Fault = Arc<Mutex<Option<Error>>>;

impl Reloader {
    /// Returns once the registry has acted on what the files say.
    pub async fn reload(&self) {
        let (done, finished) = oneshot::channel();
        if self.requests.send(done).await.is_ok() {
            answered(finished, self.requests.closed()).await;
        }
    }

    pub fn listed(&self) -> Vec<PathBuf> {
        self.listed.lock().clone()
    }

    /// The next reload reads these.
    pub fn list(&self, files: &[PathBuf]) {
        *self.listed.lock() = Loader::new(files).listed().to_vec();
    }

    pub fn fault(&self) -> Option<Problem> {
        let message = format!("{}; the contexts may be out of date, and it tries again", self.fault.lock().as_ref()?);
        Some(Problem { source: String::new(), message })
    }
}

/// Reads the files, makes a registry of them, and follows them until that shuts down.
pub fn start(options: &Options, files: &[PathBuf], store: Arc<Store>, runtime: Handle) -> (Arc<Registry>, Reloader) {
    let loader = Loader::new(files);
    let listed = Listed::new(loader.listed().to_vec().into());
    let mut reader =
        Reader { loader, listed: listed.clone(), follower: Follower::new(), options: options.clone(), store };
    let snapshot = reader.read().unwrap_or_default();
    reader.update_settings(&[], &snapshot, &snapshot);
    let registry = Registry::new(snapshot, runtime.clone(), options.idle_period, options.login_timeout);
    let ((requests, inbox), fault) = (mpsc::channel(16), Fault::default());
    let rounds = Reloading { reader: Arc::new(reader.into()), registry: registry.clone(), inbox };
    runtime.spawn(registry.root.clone().run_until_cancelled_owned(repeat(
        rounds,
        fault.clone(),
        registry.event_log.clone(),
    )));
    (registry, Reloader { requests, fault, listed })
}

trait Rounds {
    /// Waits for a change and acts on it. With `afresh`, trusts nothing that it has read before.
    async fn round(&mut self, afresh: bool) -> Result<()>;
}

async fn repeat(mut rounds: impl Rounds, fault: Fault, event_log: Arc<EventLog>) {
    let mut has_failed = false;
    loop {
        let outcome = AssertUnwindSafe(rounds.round(has_failed)).catch_unwind().await;
        let error = (!matches!(outcome, Ok(Ok(())))).then(|| Error::internal("reading the kubeconfig"));
        if has_failed != error.is_some() {
            has_failed = error.is_some();
            event_log.record(None, error.as_ref().map_or("the kubeconfig is followed again".into(), Error::to_string));
            *fault.lock() = error;
            event_log.emit(Event::ConfigChanged);
        }
        if has_failed {
            tokio::time::sleep(PAUSE_AFTER_PANIC).await;
        }
    }
}

struct Reloading {
    reader: Arc<tokio::sync::Mutex<Reader>>,
    registry: Arc<Registry>,
    inbox: mpsc::Receiver<oneshot::Sender<()>>,
}

impl Rounds for Reloading {
    async fn round(&mut self, afresh: bool) -> Result<()> {
        let mut reader = self.reader.clone().lock_owned().await;
        // Dropping it at the end tells the requester.
        let _asker = tokio::select! {
            () = reader.follower.changed() => None,
            Some(done) = self.inbox.recv() => Some(done),
        };
        if afresh {
            reader.loader.distrust();
        }
        let (old, event_log) = (self.registry.snapshot(), self.registry.event_log.clone());
        if let Some((snapshot, diff)) = blocking(move || Ok(reader.read_changes(&old, &event_log))).await? {
            self.registry.apply(snapshot, diff).await;
        }
        Ok(())
    }
}

struct Reader {
    loader: Loader,
    listed: Listed,
    follower: Follower,
    options: Options,
    store: Arc<Store>,
}

impl Reader {
    fn read(&mut self) -> Option<Snapshot> {
        let listed = self.listed.lock().clone();
        if listed != self.loader.listed() {
            self.loader.list(&listed);
        }
        let snapshot = self.loader.reload(&self.options.all_sources(&self.store.get().sources));
        self.follower.follow(&mut self.loader, &self.store.path);
        snapshot
    }

    fn read_changes(&mut self, old: &Snapshot, event_log: &EventLog) -> Option<(Snapshot, Diff)> {
        if self.store.refresh() {
            event_log.emit(Event::ConfigChanged);
        }
        let snapshot = self.read()?;
        let diff = Diff::between(old, &snapshot);
        self.update_settings(&diff.renamed, old, &snapshot);
        Some((snapshot, diff))
    }

    /// Stores what follows from the contexts, so that it holds whatever is done to them while the app is closed.
    fn update_settings(&self, renames: &[Rename], old: &Snapshot, new: &Snapshot) {
        let update = |settings: &mut Settings| {
            settings.follow_renames(renames, old);
            settings.reconcile(new);
        };
        let stored = self.store.get();
        let mut updated = Settings::clone(&stored);
        update(&mut updated);
        if updated.has_same_context_settings(&stored) {
            return;
        }
        let saved = self.store.update(|settings| {
            update(settings);
            Ok(())
        });
        // That must not hold up the diff.
        if let Err(error) = saved {
            tracing::warn!(cause = error.message, "the settings could not follow a change of the contexts");
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    /// Each round takes ten seconds, and the second panics.
    struct Flaky(Arc<Mutex<Vec<bool>>>);

    impl Rounds for Flaky {
        async fn round(&mut self, afresh: bool) -> Result<()> {
            sleep(Duration::from_secs(10)).await;
            self.0.lock().push(afresh);
            assert_ne!(self.0.lock().len(), 2, "the fault under test");
            Ok(())
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_panic_is_shown_and_the_loop_goes_on() {
        let (rounds, event_log) = (Arc::new(Mutex::new(Vec::new())), Arc::new(EventLog::new()));
        let reloader = Reloader { requests: mpsc::channel(1).0, fault: Fault::default(), listed: Listed::default() };
        tokio::spawn(repeat(Flaky(rounds.clone()), reloader.fault.clone(), event_log.clone()));
        sleep(Duration::from_secs(25)).await;
        assert!(reloader.fault().unwrap().message.starts_with("Kubetend failed while reading the kubeconfig"));
        sleep(Duration::from_secs(20)).await;
        assert_eq!((reloader.fault(), rounds.lock().clone()), (None, vec![false, false, true, false]));
        assert_eq!(event_log.history()[1].message, "the kubeconfig is followed again");
    }
}
