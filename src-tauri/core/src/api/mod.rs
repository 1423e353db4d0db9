//! The crate's entry point, [`Kubetend`]. Its methods are spread over one file for each group of commands.

mod changes;
mod cleanup;
mod client;
mod connections;
mod context_labels;
mod debug;
mod insights;
mod kubeconfig_edits;
mod loans;
mod locks;
mod marks;
mod options;
mod preferences;
mod reads;
mod reload;
mod scope;
mod shell_environment;
mod sources;
mod stops;
mod streams;
mod tasks;
mod watchers;

use std::sync::Arc;

pub use cleanup::{Defunct, DefunctCause};
pub use kubeconfig_edits::{DeletePreview, Edit};
use kubetend_common::{Result, task::blocking};
use kubetend_connections::{
    model::{Event, HistoryEntry},
    registry::Registry,
    stops::Stops,
};
use kubetend_kubeconfig::{ContextList, edit::Backups};
pub use loans::{ActionCall, LocalTerminalRequest};
pub use options::Options;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, broadcast},
};

use self::{reload::ReloadHandle, shell_environment::PendingShellQuery};
use crate::{
    changes::{Changes, HelmProgram},
    insight::InsightStores,
    loans::Loans,
    policy::{Locks, Policy, identify_live_contexts},
    prometheus::Prometheus,
    settings::{Settings, Store},
    user_actions::ActionFolder,
    view::Labels,
};

/// A handle to a registry of cluster connections, which Kubetend keeps in step with the kubeconfig files.
///
/// Every parameter named `context` takes a context's id, as [`list_contexts`](Self::list_contexts) returns it.
///
/// Clones share one registry. Dropping the last clone stops every connection without waiting for it to end.
/// Call [`shutdown`](Self::shutdown) to wait as well.
#[derive(Clone)]
pub struct Kubetend {
    registry: Arc<Registry>,
    settings_store: Arc<Store>,
    reload_handle: ReloadHandle,
    kubeconfig_backups: Backups,
    context_labels: Labels,
    /// Limits how many calls of [`probe_context`](Self::probe_context) run at once.
    probe_permits: Arc<Semaphore>,
    changes: Arc<Changes>,
    insight_stores: InsightStores,
    prometheus: Arc<Prometheus>,
    loans: Arc<Loans>,
    action_folder: ActionFolder,
    /// What this handle may do. It is the only field that differs between handles to one registry.
    policy: Policy,
    _shutdown_guard: Arc<ShutdownGuard>,
}

/// Shuts the registry down when the last [`Kubetend`] handle is dropped.
struct ShutdownGuard(Arc<Registry>);

impl Drop for ShutdownGuard {
    fn drop(&mut self) {
        self.0.begin_shutdown();
    }
}

impl Kubetend {
    /// Reads the kubeconfig files and starts watching them for changes. It does not contact any cluster.
    ///
    /// Background tasks run on `runtime`. This function cannot fail: a file that is unreadable or invalid is reported
    /// in the `problems` of [`list_contexts`](Self::list_contexts).
    pub fn new(options: Options, runtime: Handle) -> Self {
        if options.tune_allocator {
            kubetend_common::memory::tune();
        }
        let settings_store = Arc::new(Store::open(&options.state_dir));

        let shell_query = PendingShellQuery::prepare(&options, &settings_store);
        let kubectl_files = match &shell_query {
            Some(query) => query.initial_kubectl_files(),
            None => options.kubectl_files.clone(),
        };
        let (registry, reload_handle) = reload::start(&options, &kubectl_files, settings_store.clone(), runtime);
        if let Some(query) = shell_query {
            spawn_until_shutdown(&registry, query.run(settings_store.clone(), reload_handle.clone(), registry.clone()));
        }

        let stops = Stops::new(&registry);
        let locks = Locks::new(registry.clone(), settings_store.clone(), options.read_only);
        let context_labels = context_labels::cached(registry.clone(), locks.settings.clone());
        let events = registry.event_log.listen();
        spawn_until_shutdown(&registry, identify_live_contexts(registry.clone(), locks.clone(), events));
        let policy = Policy::new(locks, stops);
        let loans = Loans::new(registry.clone(), &options.state_dir);
        let helm = HelmProgram::new(options.helm_program.clone(), loans.clone(), &registry);
        let changes = Changes::new(registry.clone(), &options.state_dir, policy.clone(), helm);
        let insight_stores = InsightStores::new(&options.state_dir, changes.clone());
        registry.rule_source.get_or_init(|| insight_stores.rule_source());

        Self {
            _shutdown_guard: Arc::new(ShutdownGuard(registry.clone())),
            registry,
            settings_store,
            reload_handle,
            kubeconfig_backups: Backups { folder: options.state_dir.join("backups") },
            context_labels,
            probe_permits: Arc::new(Semaphore::new(cleanup::MAX_CONCURRENT_PROBES)),
            changes,
            insight_stores,
            prometheus: Prometheus::new(&options.state_dir),
            loans,
            action_folder: ActionFolder::new(&options.state_dir),
            policy,
        }
    }

    /// Returns the contexts that the kubeconfig files currently define, and any problems with those files.
    pub fn list_contexts(&self) -> ContextList {
        let mut list = self.policy.locks.list();
        let ids = list.contexts.iter().map(|context| context.id.clone());
        list.stopped = ids.filter(|id| self.policy.is_stopped(id)).collect();
        list.problems.extend(self.reload_handle.problem());
        list.problems.extend(self.changes.journal_problem());
        list
    }

    /// Applies any change to the kubeconfig files and the settings now, without waiting for the file watcher.
    pub async fn reload(&self) {
        self.reload_handle.reload().await;
    }

    /// Returns a receiver for the events that happen after this call.
    ///
    /// A receiver that lags behind loses events. To catch up, call the `list_…` methods again.
    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.registry.event_log.listen()
    }

    /// Returns the last 1,000 entries of Kubetend's activity log, oldest first.
    pub fn history(&self) -> Vec<HistoryEntry> {
        self.registry.event_log.history()
    }

    /// Stops every connection permanently, for all clones of this handle.
    ///
    /// It returns once every socket is closed, every child process has ended and every refreshed OIDC token has been
    /// saved.
    pub async fn shutdown(&self) {
        self.registry.shutdown().await;
        self.changes.close().await;
    }

    /// Applies `change` to the settings file, on a thread that may block.
    async fn update_settings(&self, change: impl FnOnce(&mut Settings) -> Result<()> + Send + 'static) -> Result<()> {
        let store = self.settings_store.clone();
        blocking(move || store.update(change)).await
    }

    /// Adds `message` to the history, and waits until the registry reflects the kubeconfig files on disk.
    async fn record_and_reload(&self, message: String) {
        self.registry.event_log.record(None, message);
        self.reload().await;
    }
}

/// Spawns a background task that is cancelled when the registry shuts down.
fn spawn_until_shutdown(registry: &Registry, task: impl Future<Output = ()> + Send + 'static) {
    registry.runtime.spawn(registry.shutdown_token.clone().run_until_cancelled_owned(task));
}
