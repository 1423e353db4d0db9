//! Forwards a local port to a pod. The port stays bound while pods, credentials and connections change.

mod backend;
mod listener;
mod relay;
mod router;
mod service_tunnel;

use std::{sync::Arc, time::Duration};

use futures_util::future::{BoxFuture, join};
use kubetend_common::{Error, ErrorCode, Result, Status, StopReason, WatcherState, check_path_segment};
pub use listener::free_port;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::time::timeout;

pub use self::service_tunnel::ServiceTunnel;
use self::{listener::Listener, router::Router};
use super::{
    pods::{self, PodSelection},
    target::Target,
};
use crate::{
    model::{ConnectionInfo, ConnectionKind, ForwardInfo, ForwardRequest, Port},
    registry::{DeferredDrop, Disruption, Job, JobStatus, Reaction, Registry, Run},
};

/// How long `start_forward` waits to learn whether the server refuses. A later refusal shows in the forward's status.
const FIRST_STATUS_TIMEOUT: Duration = Duration::from_secs(3);

/// A forward that has started.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Forwarding {
    /// The forward's id in the list of connections.
    pub id: String,
    /// The local port that the forward listens on.
    pub local_port: u16,
}

struct ForwardJob {
    target: Target,
    job_status: Arc<JobStatus>,
    info: Mutex<ForwardInfo>,
    /// The job's only run takes the listener.
    listener: Mutex<Option<Listener>>,
}

pub async fn start_forward(registry: &Arc<Registry>, request: ForwardRequest) -> Result<Forwarding> {
    let ForwardRequest { context, namespace, target, port, local_port } = request;
    let target = Target::parse(&target)?;
    // Parsing the port again turns a name such as "80" into a number.
    let port = Port::from(&*port.to_string());
    check_path_segment("namespace", &namespace)?;
    check_path_segment("port", &port.to_string())?;
    if port.to_string().parse::<i64>().is_ok_and(|number| !(1..=65535).contains(&number)) {
        return Err(Error::invalid(format!("{port} is not a port: they go from 1 to 65535")));
    }
    registry.cluster(&context)?.check_usable()?;
    let listener = Listener::bind(local_port.unwrap_or(0))
        .map_err(|error| name_conflicting_forward(error, registry, local_port))?;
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
    let job_status = JobStatus::new(&registry.event_log);
    let mut id = String::new();
    let mut changes = job_status.subscribe();
    let make_job = |number: u64| {
        id = number.to_string();
        ForwardJob { target, job_status, info: Mutex::new(info), listener: Mutex::new(Some(listener)) }
    };
    let ((), guard) = registry.start(&context, make_job, |_| ())?;
    let has_left_starting = changes.wait_for(|status| status.state != WatcherState::Starting);
    let first_status = timeout(FIRST_STATUS_TIMEOUT, has_left_starting).await;
    match first_status.ok().and_then(|status| Some(status.ok()?.clone())) {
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

/// If one of our own forwards holds the port, this replaces the bind error with one that names that forward.
fn name_conflicting_forward(error: Error, registry: &Registry, port: Option<u16>) -> Error {
    let holds_port = |info: &ConnectionInfo| info.forward.as_ref().is_some_and(|it| Some(it.local_port) == port);
    let holder = registry.list().into_iter().find(holds_port);
    match holder {
        Some(ConnectionInfo { forward: Some(ForwardInfo { local_port, target, .. }), context, .. })
            if error.code == ErrorCode::Conflict =>
        {
            let message = format!("port {local_port} is taken by the forward to {target} of {context}");
            Error::new(ErrorCode::Conflict, message)
        }
        _ => error,
    }
}

impl Job for ForwardJob {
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
                PodSelection::Target { namespace: self.info.lock().namespace.clone(), target: self.target.clone() };
            let known_pods = pods::track(&context_handle, &self.job_status, selection);
            let (router, router_handle) = Router::new(self.clone(), context_handle.clone(), known_pods);
            let scope = &context_handle.scope;
            let serve = |socket| scope.spawn(relay::serve(socket, self.clone(), router_handle.clone(), scope.clone()));
            join(router.run(), listener.accept(serve)).await;
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        self.job_status.set(status);
        DeferredDrop::default()
    }
}
