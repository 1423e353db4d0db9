//! Keeps one tunnel open to the best pod. A forward is live exactly while it has that tunnel.
//!
//! A tunnel that is replaced stays open for as long as it carries a connection.

use std::{sync::Arc, time::Duration};

use kubetend_common::{Error, Result, Status, WatcherState};
use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout},
};

use super::{
    ForwardJob,
    backend::{self, Backend},
};
use crate::{
    registry::ContextHandle,
    streams::Tunnel,
    watch::{Backoff, Verdict},
    workloads::pods::KnownPods,
};

/// How long a new connection waits for a pod or a tunnel.
const ROUTE_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(30);
/// The longest delay before a tunnel that was open is replaced after a failure.
const MAX_RECONNECT_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Route {
    pub backend: Backend,
    pub tunnel: Arc<Tunnel>,
}

#[derive(Clone)]
enum RouteState {
    Pending,
    Open(Route),
    Failed(Error),
}

/// Each local connection gets its route from the `Router` through this handle.
#[derive(Clone)]
pub struct RouterHandle {
    route_state: watch::Receiver<RouteState>,
    retry_now: Arc<Notify>,
}

impl RouterHandle {
    /// Waits for an open route. If the router's last attempt failed, this makes it try again at once.
    pub async fn route(&mut self) -> Result<Route> {
        let mut has_waited = false;
        let waiting = async {
            loop {
                match &*self.route_state.borrow_and_update() {
                    RouteState::Open(route) if !route.tunnel.is_retired() => return Ok(route.clone()),
                    RouteState::Failed(error) if has_waited => return Err(error.clone()),
                    RouteState::Failed(_) => self.retry_now.notify_one(),
                    RouteState::Open(_) | RouteState::Pending => {}
                }
                has_waited = true;
                self.route_state.changed().await.map_err(|_| Error::stopped("the forward was stopped"))?;
            }
        };
        timeout(ROUTE_TIMEOUT, waiting).await.unwrap_or_else(|_| Err(Error::stopped("no pod could be reached in time")))
    }

    /// Returns whether the forward stops routing to `backend` within `wait`.
    pub async fn switches_away_from(&mut self, backend: &Backend, wait: Duration) -> bool {
        let has_switched = |state: &RouteState| !matches!(state, RouteState::Open(route) if route.backend == *backend);
        timeout(wait, self.route_state.wait_for(has_switched)).await.is_ok()
    }
}

pub struct Router {
    forward: Arc<ForwardJob>,
    context_handle: ContextHandle,
    known_pods: watch::Receiver<KnownPods>,
    route_state: watch::Sender<RouteState>,
    retry_now: Arc<Notify>,
    backoff: Backoff,
    last_backend: Option<Backend>,
}

impl Router {
    pub fn new(
        forward: Arc<ForwardJob>,
        context_handle: ContextHandle,
        known_pods: watch::Receiver<KnownPods>,
    ) -> (Self, RouterHandle) {
        let route_state = watch::Sender::new(RouteState::Pending);
        let retry_now = Arc::new(Notify::new());
        let handle = RouterHandle { route_state: route_state.subscribe(), retry_now: retry_now.clone() };
        let router = Self {
            forward,
            context_handle,
            known_pods,
            route_state,
            retry_now,
            backoff: Backoff::default(),
            last_backend: None,
        };
        (router, handle)
    }

    pub async fn run(mut self) {
        loop {
            self.context_handle.ignore_past_disruptions();
            match self.choose() {
                Ok(Some(backend)) => self.route_to(backend).await,
                no_backend => {
                    self.publish(self.status_without_backend(no_backend.err()), RouteState::Pending);
                    if self.known_pods.changed().await.is_err() {
                        return;
                    }
                }
            }
        }
    }

    /// `error` is `None` while the pods are not known yet.
    fn status_without_backend(&self, error: Option<Error>) -> Status {
        let Status { state: pods_state, login, .. } = self.known_pods.borrow().status.clone();
        let Some(error) = error else { return Status::new(WatcherState::Starting).with_login(login) };
        let error_state = Backoff::default().on_failure(&error, None).state;
        let state = if pods_state == WatcherState::Retrying { pods_state } else { error_state };
        Status::failed(state, error).with_login(login)
    }

    fn choose(&mut self) -> Result<Option<Backend>> {
        let port = self.forward.info.lock().port.clone();
        backend::choose(&self.known_pods.borrow_and_update(), &self.forward.target, &port, self.last_backend.as_ref())
    }

    fn prefers_other_than(&mut self, backend: &Backend) -> bool {
        self.choose() != Ok(Some(backend.clone()))
    }

    fn is_pod_watch_live(&self) -> bool {
        self.known_pods.borrow().status.state == WatcherState::Live
    }

    /// Opens a tunnel to `backend` and offers it to connections. Returns when it is time to choose a backend again.
    async fn route_to(&mut self, backend: Backend) {
        self.last_backend = Some(backend.clone());
        let (failure, uptime) = match self.open_tunnel(&backend).await {
            Ok(tunnel) => {
                let opened_at = Instant::now();
                let route = Route { backend: backend.clone(), tunnel: tunnel.clone() };
                self.publish(Status::new(WatcherState::Live), RouteState::Open(route));
                match self.wait_until_unusable(&backend, &tunnel).await {
                    Some(failure) => (failure, Some(opened_at.elapsed())),
                    None => return self.publish(Status::new(WatcherState::Starting), RouteState::Pending),
                }
            }
            Err(failure) => (failure, None),
        };
        let was_open = uptime.is_some();
        let Verdict { state, wait } = self.backoff.on_failure(&failure, uptime);
        // When an open tunnel breaks, new connections wait for the next attempt. Only a failed attempt rejects them.
        let route_state = if was_open { RouteState::Pending } else { RouteState::Failed(failure.clone()) };
        self.publish(Status::failed(state, failure), route_state);
        let max_delay = if was_open { MAX_RECONNECT_DELAY } else { MAX_RETRY_DELAY };
        self.wait_before_retry(&backend, wait.unwrap_or(max_delay).min(max_delay)).await;
    }

    /// Waits for `delay`, or until something happens that makes an earlier attempt worthwhile.
    async fn wait_before_retry(&mut self, backend: &Backend, delay: Duration) {
        let mut delay = std::pin::pin!(sleep(delay));
        let mut was_live = self.is_pod_watch_live();
        loop {
            tokio::select! {
                () = &mut delay => return,
                () = self.retry_now.notified() => return,
                _ = self.context_handle.next_disruption() => return,
                Ok(()) = self.known_pods.changed() => {
                    let is_live = self.is_pod_watch_live();
                    let has_recovered = is_live && !was_live;
                    was_live = is_live;
                    if has_recovered || self.prefers_other_than(backend) {
                        return;
                    }
                }
            }
        }
    }

    async fn open_tunnel(&self, backend: &Backend) -> Result<Arc<Tunnel>> {
        let namespace = self.forward.info.lock().namespace.clone();
        let session = self.context_handle.session(self.forward.job_status.clone())?;
        Tunnel::open(&session, &namespace, &backend.pod, &self.context_handle.scope).await
    }

    /// Returns when the tunnel should take no more connections, with the cause if it has failed.
    async fn wait_until_unusable(&mut self, backend: &Backend, tunnel: &Tunnel) -> Option<Error> {
        loop {
            tokio::select! {
                failure = tunnel.retired() => return failure,
                _ = self.context_handle.next_disruption() => return None,
                Ok(()) = self.known_pods.changed() => if self.prefers_other_than(backend) {
                    return None;
                },
            }
        }
    }

    fn publish(&self, status: Status, route_state: RouteState) {
        self.forward.info.lock().pod =
            if let RouteState::Open(route) = &route_state { Some(route.backend.pod.clone()) } else { None };
        self.route_state.send_replace(route_state);
        self.forward.job_status.set(status);
    }
}
