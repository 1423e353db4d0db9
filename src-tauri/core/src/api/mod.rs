//! The public face: [`Kubetend`], with one file for each group of commands.

mod changes;
mod cleanup;
mod connections;
mod debug;
mod edits;
mod hosts;
mod insights;
mod labels;
mod locks;
mod marks;
mod options;
mod preferences;
mod reads;
mod reload;
mod scope;
mod shell;
mod sources;
mod stops;
mod streams;
mod watchers;

use std::sync::Arc;

pub use cleanup::{Defunct, DefunctCause};
pub use edits::{DeletePreview, Edit};
pub use options::Options;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, broadcast},
};

use self::reload::Reloader;
use crate::{
    changes::Changes,
    insight::Diary,
    kubeconfig::{ContextList, edit::Backups},
    model::{Event, HistoryEntry, Result},
    policy::{Locks, Policy, Stops, identify_live_contexts},
    registry::Registry,
    settings::{Settings, Store},
    util::blocking,
    view::Labels,
};

/// A registry of connections that follows kubeconfig files.
///
/// Clones share one registry. Dropping the last stops everything; [`shutdown`](Self::shutdown)
/// also waits for that.
#[derive(Clone)]
pub struct Kubetend {
    registry: Arc<Registry>,
    store: Arc<Store>,
    reloader: Reloader,
    backups: Backups,
    labels: Labels,
    probes: Arc<Semaphore>,
    changes: Arc<Changes>,
    diary: Arc<Diary>,
    /// What this handle may do.
    policy: Policy,
    _last: Arc<ShutOnDrop>,
}

struct ShutOnDrop(Arc<Registry>);

impl Drop for ShutOnDrop {
    fn drop(&mut self) {
        self.0.shut();
    }
}

impl Kubetend {
    /// Reads the files, and follows them on `runtime`. Contacts no cluster.
    ///
    /// It cannot fail: whatever is wrong with the files is among the list's problems.
    pub fn new(options: Options, runtime: Handle) -> Self {
        if options.tune_allocator {
            crate::memory::tune();
        }
        let store = Arc::new(Store::open(&options.state_dir));
        let shell = shell::Startup::begin(&options, &store);
        let listed = shell.as_ref().map_or_else(|| options.files.clone(), shell::Startup::files);
        let (registry, reloader) = reload::start(&options, &listed, store.clone(), runtime);
        if let Some(shell) = shell {
            let ask = shell.ask(store.clone(), reloader.clone(), registry.clone());
            registry.runtime.spawn(registry.root.clone().run_until_cancelled_owned(ask));
        }
        let stops = Stops::new(&registry);
        let probes = Arc::new(Semaphore::new(cleanup::PROBES));
        let locks = Locks::new(registry.clone(), store.clone(), options.read_only);
        let labels = labels::of(registry.clone(), locks.settings.clone());
        let identify = identify_live_contexts(registry.clone(), locks.clone(), registry.event_log.listen());
        registry.runtime.spawn(registry.root.clone().run_until_cancelled_owned(identify));
        let policy = Policy::new(locks, stops);
        let changes = Changes::new(registry.clone(), &options.state_dir, policy.clone());
        Self {
            _last: Arc::new(ShutOnDrop(registry.clone())),
            registry,
            store,
            reloader,
            backups: Backups { folder: options.state_dir.join("backups") },
            labels,
            probes,
            changes,
            diary: Arc::default(),
            policy,
        }
    }

    /// The contexts as the files have them now.
    pub fn list_contexts(&self) -> ContextList {
        let mut list = self.policy.locks.list();
        list.stopped = list.contexts.iter().map(|it| it.id.clone()).filter(|id| self.policy.is_stopped(id)).collect();
        list.problems.extend(self.reloader.fault());
        list.problems.extend(self.changes.journal_problem());
        list
    }

    /// Events from now on. A receiver that lags should list again.
    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.registry.event_log.listen()
    }

    /// The last thousand things that happened, oldest first.
    pub fn history(&self) -> Vec<HistoryEntry> {
        self.registry.event_log.history()
    }

    /// Stops everything for good, and returns when no socket or child process is left, and no
    /// refreshed OIDC token is still to be saved.
    pub async fn shutdown(&self) {
        self.registry.shutdown().await;
        self.changes.close().await;
    }

    async fn save(&self, change: impl FnOnce(&mut Settings) -> Result<()> + Send + 'static) -> Result<()> {
        let store = self.store.clone();
        blocking(move || store.update(change)).await
    }
}
