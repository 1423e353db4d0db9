//! Keeps one tunnel open to the best pod. A forward is live exactly while it has that.
//!
//! A tunnel that is replaced goes on for as long as it carries a connection.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout},
};

use super::{
    Forward,
    backend::{self, Backend},
};
use crate::{
    model::{Error, Result, Status, WatcherState},
    registry::ContextHandle,
    streams::Tunnel,
    watch::{Backoff, Verdict},
    workloads::pods::KnownPods,
};

/// How long a new connection waits for a pod or a tunnel.
const PATIENCE: Duration = Duration::from_secs(15);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Route {
    pub backend: Backend,
    pub tunnel: Arc<Tunnel>,
}

#[derive(Clone)]
enum Way {
    Pending,
    Open(Route),
    Failed(Error),
}

/// Where connections get their route.
#[derive(Clone)]
pub struct Door {
    way: watch::Receiver<Way>,
    knock: Arc<Notify>,
}

impl Door {
    /// If the last try has failed, there is another at once.
    pub async fn route(&mut self) -> Result<Route> {
        let mut has_knocked = false;
        let waiting = async {
            loop {
                match &*self.way.borrow_and_update() {
                    Way::Open(route) if !route.tunnel.is_spent() => return Ok(route.clone()),
                    Way::Failed(error) if has_knocked => return Err(error.clone()),
                    Way::Failed(_) => self.knock.notify_one(),
                    Way::Open(_) | Way::Pending => {}
                }
                has_knocked = true;
                self.way.changed().await.map_err(|_| Error::stopped("the forward was stopped"))?;
            }
        };
        timeout(PATIENCE, waiting).await.unwrap_or_else(|_| Err(Error::stopped("no pod could be reached in time")))
    }

    /// Whether the forward turns from this pod to another within `wait`.
    pub async fn leaves(&mut self, backend: &Backend, wait: Duration) -> bool {
        let has_left = |way: &Way| !matches!(way, Way::Open(route) if route.backend == *backend);
        timeout(wait, self.way.wait_for(has_left)).await.is_ok()
    }
}

pub struct Keeper {
    forward: Arc<Forward>,
    context_handle: ContextHandle,
    found: watch::Receiver<KnownPods>,
    way: watch::Sender<Way>,
    knock: Arc<Notify>,
    backoff: Backoff,
    last: Option<Backend>,
}

impl Keeper {
    pub fn new(
        forward: Arc<Forward>,
        context_handle: ContextHandle,
        found: watch::Receiver<KnownPods>,
    ) -> (Self, Door) {
        let (way, knock) = (watch::Sender::new(Way::Pending), Arc::new(Notify::new()));
        let door = Door { way: way.subscribe(), knock: knock.clone() };
        (Self { forward, context_handle, found, way, knock, backoff: Backoff::default(), last: None }, door)
    }

    pub async fn run(mut self) {
        loop {
            self.context_handle.ignore_past_disruptions();
            match self.choose() {
                Ok(Some(backend)) => self.lead_to(backend).await,
                without_a_pod => {
                    let Status { state, login, .. } = self.found.borrow().status.clone();
                    let status = without_a_pod.err().map_or(Status::new(WatcherState::Starting), |error| {
                        let verdict = Backoff::default().judge(&error, None).state;
                        Status::failed(if state == WatcherState::Retrying { state } else { verdict }, error)
                    });
                    self.show(Status { login, ..status }, Way::Pending);
                    if self.found.changed().await.is_err() {
                        return;
                    }
                }
            }
        }
    }

    fn choose(&mut self) -> Result<Option<Backend>> {
        let port = self.forward.info.lock().port.clone();
        backend::choose(&self.found.borrow_and_update(), &self.forward.target, &port, self.last.as_ref())
    }

    /// Returns when it is time to choose again.
    async fn lead_to(&mut self, backend: Backend) {
        self.last = Some(backend.clone());
        let (failure, uptime) = match self.dial(&backend).await {
            Ok(tunnel) => {
                let opened = Instant::now();
                self.show(
                    Status::new(WatcherState::Live),
                    Way::Open(Route { backend: backend.clone(), tunnel: tunnel.clone() }),
                );
                match self.hold(&backend, &tunnel).await {
                    Some(failure) => (failure, Some(opened.elapsed())),
                    None => return self.show(Status::new(WatcherState::Starting), Way::Pending),
                }
            }
            Err(failure) => (failure, None),
        };
        let Verdict { state, wait } = self.backoff.judge(&failure, uptime);
        // After a cut, connections wait for the next try; only a try that fails turns them away.
        let way = if uptime.is_some() { Way::Pending } else { Way::Failed(failure.clone()) };
        self.show(Status::failed(state, failure), way);
        let longest = if uptime.is_some() { Duration::from_secs(1) } else { LONGEST_WAIT };
        let mut pause = std::pin::pin!(sleep(wait.unwrap_or(longest).min(longest)));
        let mut was_live = self.found.borrow().status.state == WatcherState::Live;
        loop {
            tokio::select! {
                () = &mut pause => return,
                () = self.knock.notified() => return,
                _ = self.context_handle.disruption() => return,
                Ok(()) = self.found.changed() => {
                    let is_live = self.found.borrow().status.state == WatcherState::Live;
                    let has_recovered = !std::mem::replace(&mut was_live, is_live) && is_live;
                    if has_recovered || self.choose() != Ok(Some(backend.clone())) {
                        return;
                    }
                }
            }
        }
    }

    async fn dial(&self, backend: &Backend) -> Result<Arc<Tunnel>> {
        let namespace = self.forward.info.lock().namespace.clone();
        let session = self.context_handle.session(self.forward.job_status.clone())?;
        Tunnel::open(&session, &namespace, &backend.pod, &self.context_handle.scope).await
    }

    /// Returns when the tunnel should take no more connections, with the cause if it has failed.
    async fn hold(&mut self, backend: &Backend, tunnel: &Tunnel) -> Option<Error> {
        loop {
            tokio::select! {
                failure = tunnel.spent() => return failure,
                _ = self.context_handle.disruption() => return None,
                Ok(()) = self.found.changed() => if self.choose() != Ok(Some(backend.clone())) {
                    return None;
                },
            }
        }
    }

    fn show(&self, status: Status, way: Way) {
        self.forward.info.lock().pod = if let Way::Open(route) = &way { Some(route.backend.pod.clone()) } else { None };
        self.way.send_replace(way);
        self.forward.job_status.set(status);
    }
}
