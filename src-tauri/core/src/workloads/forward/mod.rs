//! A local port that leads to a pod, and stays bound while pods, credentials and connections change.

mod backend;
mod keeper;
mod listener;
mod relay;

use std::{sync::Arc, time::Duration};

use futures_util::future::{BoxFuture, join};
pub use listener::free_port;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::time::timeout;

use self::{keeper::Keeper, listener::Listener};
use super::{
    pods::{self, Selection},
    target::Target,
};
use crate::{
    model::{
        ConnectionInfo, ConnectionKind, Error, ErrorCode, ForwardInfo, ForwardRequest, Port, Result, Status,
        StopReason, WatcherState, check_segment,
    },
    registry::{DeferredDrop, Disruption, Job, JobStatus, Reaction, Registry, Run},
};

/// How long a start waits to hear whether the server refuses. After that, the forward's state tells.
const FIRST_ANSWER: Duration = Duration::from_secs(3);

/// A forward that has started.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Forwarding {
    /// Its id among the connections.
    pub id: String,
    /// The port that it has bound.
    pub local_port: u16,
}

struct Forward {
    target: Target,
    job_status: Arc<JobStatus>,
    info: Mutex<ForwardInfo>,
    /// Taken by its one run.
    listener: Mutex<Option<Listener>>,
}

pub async fn start_forward(registry: &Arc<Registry>, request: ForwardRequest) -> Result<Forwarding> {
    let ForwardRequest { context, namespace, target, port, local_port } = request;
    let (target, port) = (Target::parse(&target)?, Port::from(&*port.to_string()));
    check_segment("namespace", &namespace)?;
    check_segment("port", &port.to_string())?;
    if port.to_string().parse::<i64>().is_ok_and(|number| !(1..=65535).contains(&number)) {
        return Err(Error::invalid(format!("{port} is not a port: they go from 1 to 65535")));
    }
    registry.cluster(&context)?.check()?;
    let listener =
        Listener::bind(local_port.unwrap_or(0)).map_err(|error| with_the_holder(error, registry, local_port))?;
    let local_port = listener.port;
    let info = ForwardInfo {
        namespace,
        target: target.to_string(),
        port,
        local_port,
        pod: None,
        connections: 0,
        last_failure: None,
    };
    let (job_status, mut id) = (JobStatus::new(&registry.event_log), String::new());
    let mut changes = job_status.follow();
    let make = |number: u64| {
        id = number.to_string();
        Forward { target, job_status, info: Mutex::new(info), listener: Mutex::new(Some(listener)) }
    };
    let ((), guard) = registry.start(&context, make, |_| ())?;
    let first = timeout(FIRST_ANSWER, changes.wait_for(|status| status.state != WatcherState::Starting)).await;
    match first.ok().and_then(|status| Some(status.ok()?.clone())) {
        Some(Status { state: WatcherState::Blocked, error: Some(error), .. }) => {
            registry.abandon(&id, "it could not start").await;
            Err(error)
        }
        Some(Status { state: WatcherState::Stopped, .. }) => Err(Error::stopped("the forward was stopped")),
        _ => {
            guard.detach();
            Ok(Forwarding { id, local_port })
        }
    }
}

fn with_the_holder(error: Error, registry: &Registry, port: Option<u16>) -> Error {
    let holds_it = |info: &ConnectionInfo| info.forward.as_ref().is_some_and(|it| Some(it.local_port) == port);
    match registry.list().into_iter().find(holds_it).filter(|_| error.code == ErrorCode::Conflict) {
        Some(ConnectionInfo { forward: Some(ForwardInfo { local_port, target, .. }), context, .. }) => Error::new(
            ErrorCode::Conflict,
            format!("port {local_port} is taken by the forward to {target} of {context}"),
        ),
        _ => error,
    }
}

impl Job for Forward {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Forward
    }

    fn describe(&self) -> String {
        let ForwardInfo { namespace, target, port, local_port, .. } = &*self.info.lock();
        format!("from {local_port} to {target}:{port} in {namespace}")
    }

    fn state(&self) -> WatcherState {
        self.job_status.state()
    }

    fn report(&self, info: &mut ConnectionInfo) {
        self.job_status.report(info);
        info.forward = Some(self.info.lock().clone());
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        match disruption {
            Disruption::Server => Reaction::Stop(StopReason::ContextChanged),
            Disruption::Panic => Reaction::Stop(StopReason::Failed),
            Disruption::Connection | Disruption::Credentials | Disruption::Sleep { .. } | Disruption::Restart => {
                Reaction::Keep
            }
        }
    }

    fn run(self: Arc<Self>, Run { context_handle, .. }: Run) -> BoxFuture<'static, ()> {
        let listener = self.listener.lock().take();
        Box::pin(async move {
            let Some(listener) = listener else { return };
            let selection =
                Selection::Target { namespace: self.info.lock().namespace.clone(), target: self.target.clone() };
            let found = pods::follow(&context_handle, &self.job_status, selection);
            let (keeper, door) = Keeper::new(self.clone(), context_handle.clone(), found);
            let serve = |socket| {
                context_handle.scope.spawn(relay::serve(
                    socket,
                    self.clone(),
                    door.clone(),
                    context_handle.scope.clone(),
                ))
            };
            join(keeper.run(), listener.accept(serve)).await;
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        self.job_status.set(status);
        DeferredDrop::default()
    }
}
