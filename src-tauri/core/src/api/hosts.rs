//! What only a Rust host has: a client of its own, and tasks in the registry.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::Kubetend;
use crate::{
    cluster::{HostClient, Scope, kube_client},
    model::{ConnectionKind, Error, Event, Result, Status, WatcherState},
    registry::{ContextHandle, DeferredDrop, Disruption, EventLog, Job, Reaction, Run},
};

impl Kubetend {
    /// A client for your own requests, which shares the context's login.
    ///
    /// The token is cancelled, and the client's connections are closed, upgraded ones too, when the
    /// context is removed or its server, TLS, proxy or credentials change. Ask again then.
    pub fn client(&self, context: &str) -> Result<(kube::Client, CancellationToken)> {
        let cluster = self.registry.cluster(context)?;
        let (host_client, scope) = (HostClient::new(&cluster)?, Scope::new(cluster.life()));
        let client =
            kube_client(move || Ok(host_client.clone()), scope, &self.registry.runtime, &self.namespace_of(context));
        Ok((client, cluster.life()))
    }

    /// Runs your work as a connection of the kind `task`, under `name`, and returns its id.
    ///
    /// It is listed until its future ends or is stopped: by hand, or because the context was removed,
    /// renamed or pointed at another server. A stop drops the future and closes the client's
    /// connections, upgraded ones too. Through new credentials it goes on: its open connections are
    /// closed, and the same client makes new ones.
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
        self.registry.cluster(context)?.check()?;
        let namespace = self.namespace_of(context);
        let task = |id| Task {
            id,
            name: name.chars().take(200).collect(),
            namespace,
            work: Mutex::new(Some(Box::new(|client| work(client).boxed()))),
            host_client: Mutex::default(),
            event_log: self.registry.event_log.clone(),
        };
        let (id, guard) = self.registry.start(context, task, |task| task.id)?;
        guard.detach();
        Ok(id.to_string())
    }

    fn namespace_of(&self, context: &str) -> String {
        self.registry.snapshot().contexts.get(context).map(|context| context.info.namespace.clone()).unwrap_or_default()
    }
}

type Work = Box<dyn FnOnce(kube::Client) -> BoxFuture<'static, ()> + Send>;

struct Task {
    id: u64,
    name: String,
    namespace: String,
    /// Taken by its one run.
    work: Mutex<Option<Work>>,
    /// Its connections, on the context's present credentials.
    host_client: Mutex<Option<HostClient>>,
    event_log: Arc<EventLog>,
}

impl Task {
    fn host_client(&self, context_handle: &ContextHandle) -> Result<HostClient> {
        let cluster = context_handle.cluster()?;
        let mut current = self.host_client.lock();
        // A stop closes the host client that it finds, so none may be made after it.
        if context_handle.scope.is_cancelled() {
            return Err(Error::stopped("the task was stopped"));
        }
        match current.as_ref().filter(|host_client| host_client.is_of(&cluster)) {
            Some(host_client) => Ok(host_client.clone()),
            None => Ok(current.insert(HostClient::new(&cluster)?).clone()),
        }
    }
}

impl Job for Task {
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
            let (namespace, requests) = (self.namespace.clone(), context_handle.scope.clone());
            let host_client = move || self.host_client(&context_handle);
            work(kube_client(host_client, requests, &Handle::current(), &namespace)).await;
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
