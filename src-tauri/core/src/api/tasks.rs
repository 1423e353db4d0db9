//! Runs a Rust host's own async work as a job of the registry, so that it is listed and can be stopped.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use kubetend_client::{HostClient, kube_client};
use kubetend_common::{Error, Result, Status, WatcherState};
use kubetend_connections::{
    model::{ConnectionKind, Event},
    registry::{ContextHandle, DeferredDrop, Disruption, EventLog, Job, Reaction, Run},
};
use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::Kubetend;

/// A longer task name is truncated.
const MAX_NAME_CHARS: usize = 200;

impl Kubetend {
    /// Runs `work` in the background with a client for `context`, and returns the task's connection id.
    ///
    /// [`list_connections`](Self::list_connections) shows the task under `name`, with the kind
    /// [`Task`](ConnectionKind::Task), until its future completes or it is stopped. It is stopped by
    /// [`stop_connection`](Self::stop_connection) and the like, and when the context is removed, renamed or pointed at
    /// another server. A stop drops the future and closes the client's connections, including upgraded ones.
    ///
    /// The task keeps running when the context's credentials change. Its open connections are closed, and the same
    /// client opens new ones with the new credentials.
    ///
    /// ```no_run
    /// # fn example(kubetend: &kubetend_core::Kubetend) -> kubetend_core::Result<()> {
    /// let id = kubetend.spawn_task("staging", "version check", |client| async move {
    ///     println!("{:?}", client.apiserver_version().await);
    /// })?;
    /// # Ok(())
    /// # }
    /// ```
    pub fn spawn_task<F>(
        &self,
        context: &str,
        name: &str,
        work: impl FnOnce(kube::Client) -> F + Send + 'static,
    ) -> Result<String>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.registry.cluster(context)?.check_usable()?;
        let namespace = self.configured_namespace(context);
        let make_task = |id| HostTask {
            id,
            name: name.chars().take(MAX_NAME_CHARS).collect(),
            namespace,
            work: Mutex::new(Some(Box::new(|client| work(client).boxed()))),
            host_client: Mutex::default(),
            event_log: self.registry.event_log.clone(),
        };
        let (id, guard) = self.registry.start(context, make_task, |task| task.id)?;
        guard.detach();
        Ok(id.to_string())
    }
}

type TaskFn = Box<dyn FnOnce(kube::Client) -> BoxFuture<'static, ()> + Send>;

struct HostTask {
    id: u64,
    name: String,
    namespace: String,
    /// The task runs only once, and that run takes the function out.
    work: Mutex<Option<TaskFn>>,
    /// Owns the task's connections. It is replaced when the context's credentials change.
    host_client: Mutex<Option<HostClient>>,
    event_log: Arc<EventLog>,
}

impl HostTask {
    /// Returns the task's client, and first replaces it if the context's connection settings have changed.
    fn current_host_client(&self, context_handle: &ContextHandle) -> Result<HostClient> {
        let cluster = context_handle.cluster()?;
        let mut current = self.host_client.lock();
        // `stop` closes only the client that exists at that moment, so no client may be created afterwards.
        if context_handle.scope.is_cancelled() {
            return Err(Error::stopped("the task was stopped"));
        }
        match current.as_ref().filter(|host_client| host_client.belongs_to(&cluster)) {
            Some(host_client) => Ok(host_client.clone()),
            None => Ok(current.insert(HostClient::new(&cluster)?).clone()),
        }
    }
}

impl Job for HostTask {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Task
    }

    fn describe(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> WatcherState {
        WatcherState::Live
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        Reaction::for_task(disruption)
    }

    fn run(self: Arc<Self>, Run { context_handle, .. }: Run) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let Some(work) = self.work.lock().take() else { return };
            let namespace = self.namespace.clone();
            let scope = context_handle.scope.clone();
            let get_host_client = move || self.current_host_client(&context_handle);
            work(kube_client(get_host_client, scope, &Handle::current(), &namespace)).await;
        })
    }

    fn stop(&self, _: Status) -> DeferredDrop {
        if let Some(host_client) = self.host_client.lock().take() {
            host_client.close();
        }
        self.event_log.emit(Event::ConnectionsChanged);
        DeferredDrop::default()
    }
}
