//! Answers one request of a borrower: it is refused, or sent to the cluster with the context's credential.

use std::sync::Arc;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{
    Method, Request, Response, StatusCode,
    body::{Body, Bytes, Incoming},
    header::{self, HeaderValue},
};
use kubetend_client::{Scope, SocketGuard};
use kubetend_common::{Error, ErrorCode, Result, Status, WatcherState};
use kubetend_connections::registry::{ContextHandle, JobStatus};

use super::{
    ProgramWrite, body,
    borrower::{BorrowerCheck, program_name},
    headers,
    job::LoanJob,
    request_info::{Access, RequestInfo},
    status::{ProxyResponse, response_for},
    upgrade::{ConnectionPermit, Upgrade},
    upstream::{Route, Upstream},
};

/// A body is held in memory, so that it can be sent again after a login. The API server takes 3 MiB at most.
const MAX_BODY_BYTES: usize = 16 << 20;

pub struct Proxy {
    job: Arc<LoanJob>,
    borrower_check: BorrowerCheck,
    pub upstream: Upstream,
    pub scope: Scope,
}

impl Proxy {
    pub fn new(job: Arc<LoanJob>, borrower_check: BorrowerCheck, context_handle: &ContextHandle) -> Self {
        let upstream = Upstream::new(context_handle.registry.clone(), job.id, job.job_status.clone());
        Self { job, borrower_check, upstream, scope: context_handle.scope.clone() }
    }

    pub async fn handle(&self, mut request: Request<Incoming>, permit: ConnectionPermit) -> ProxyResponse {
        let program = program_name(request.headers());
        if let Err(error) = self.borrower_check.check(request.headers()) {
            let mut response = response_for(&error, &program);
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            return response;
        }
        self.job.set_program(&program);
        let upgrade = Upgrade::of(&mut request, permit);
        let outcome = self.authorize_and_forward(request, upgrade, &program).await;
        outcome.unwrap_or_else(|error| response_for(&error, &program))
    }

    async fn authorize_and_forward(
        &self,
        request: Request<Incoming>,
        upgrade: Option<Upgrade>,
        program: &str,
    ) -> Result<ProxyResponse> {
        let mut info = RequestInfo::parse(request.method(), request.uri().path(), upgrade.is_some())?;
        let request = buffer_for_server(request).await?;
        if info.verb == "create" && info.target.name.is_empty() {
            info.target.name = body::object_name(request.body()).unwrap_or_default();
        }

        let route = self.upstream.route(info.access == Access::Read).await.inspect_err(|error| self.report(error))?;
        if route.session.impersonates() && headers::has_impersonation(request.headers()) {
            let message = "the context already acts as another user, so --as and --as-group cannot be used";
            return Err(Error::new(ErrorCode::NotPermitted, message));
        }
        self.check_policy(&info, &route)?;

        let is_journaled = info.access == Access::Write && !is_dry_run(&request, &info);
        let journal = &self.job.config.journal;
        let pending =
            if is_journaled { Some(journal.begin(program_write(program, &info, &route)).await?) } else { None };
        let outcome = self.forward(&route, &request, &info, upgrade).await;
        let is_refused = outcome.as_ref().is_err_and(|error| error.code == ErrorCode::ContextLocked);
        if info.access == Access::Connect && !is_refused {
            journal.record_in_timeline(&route.context, format!("{program}: {}", info.describe()));
        }
        if let Some(pending) = pending {
            pending.finish(outcome.as_ref().map(|response| response.status().as_u16()));
        }
        outcome
    }

    fn check_policy(&self, info: &RequestInfo, route: &Route) -> Result<()> {
        if info.access == Access::Read {
            return Ok(());
        }
        let config = &self.job.config;
        let outcome = if config.read_only {
            Err(Error::new(ErrorCode::NotPermitted, format!("this loan of {} is read-only", route.context)))
        } else {
            config.policy.check_write(&route.context, info.target.namespace.as_deref(), &route.cluster)
        };
        outcome.map_err(|error| {
            self.job.info.lock().refused += 1;
            self.job.job_status.notify_changed();
            error.map_message(|why| format!("{why}, so \"{}\" was not sent", info.describe()))
        })
    }

    async fn forward(
        &self,
        route: &Route,
        request: &Request<Bytes>,
        info: &RequestInfo,
        upgrade: Option<Upgrade>,
    ) -> Result<ProxyResponse> {
        let job_status = &self.job.job_status;
        job_status.add_sent(request.body().len());
        let check = || self.check_policy(info, route);
        let outcome = match upgrade {
            Some(upgrade) => {
                let outcome = route.session.forward_upgrade(request, &check).await;
                outcome.map(|(response, guard)| (response, Some((upgrade, guard))))
            }
            None => route.session.forward(request, &check).await.map(|response| (response, None)),
        };
        let (mut response, mut upgrade) = outcome.inspect_err(|error| self.report(error))?;
        job_status.set(Status::new(WatcherState::Live));
        if let Some((upgrade, guard)) = upgrade.take_if(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS) {
            self.scope.spawn(upgrade.relay(hyper::upgrade::on(&mut response), guard, job_status.clone()));
        }
        // If the server has refused an upgrade, the socket must stay open until its answer has been read.
        Ok(response_for_borrower(response, job_status.clone(), upgrade.map(|(_, guard)| guard)))
    }

    /// Shows in the list of connections why the cluster cannot be used. The next request that succeeds clears that.
    fn report(&self, error: &Error) {
        if matches!(error.code, ErrorCode::ContextLocked | ErrorCode::NotPermitted) {
            return;
        }
        let is_network_error = matches!(error.code, ErrorCode::Unreachable | ErrorCode::Timeout | ErrorCode::Server);
        let state = if is_network_error { WatcherState::Retrying } else { WatcherState::Blocked };
        self.job.job_status.set(Status::failed(state, error.clone()));
    }
}

/// Returns the request as it is sent on: with its body, and without the borrower's host and credentials.
async fn buffer_for_server(request: Request<Incoming>) -> Result<Request<Bytes>> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY_BYTES).collect().await.map_err(|error| {
        if error.is::<LengthLimitError>() {
            Error::new(
                ErrorCode::LimitExceeded,
                format!("a request's body may have {} MiB at most", MAX_BODY_BYTES >> 20),
            )
        } else {
            Error::invalid(format!("cannot read the request's body: {error}"))
        }
    })?;
    let mut request = Request::new(body.to_bytes());
    *request.method_mut() = head.method;
    *request.uri_mut() = head.uri.path_and_query().cloned().map(Into::into).unwrap_or_default();
    *request.headers_mut() = headers::for_server(&head.headers);
    Ok(request)
}

fn is_dry_run(request: &Request<Bytes>, info: &RequestInfo) -> bool {
    let mut query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let is_in_query = query.any(|(name, value)| name == "dryRun" && value == "All");
    match &*info.target.subresource {
        // What is behind a proxy, or at an unknown path, may not know dry runs.
        subresource if subresource == "proxy" || info.target.resource.starts_with('/') => false,
        "eviction" => is_in_query || body::is_dry_run_eviction(request.body()),
        // The server takes the options of a delete from its body alone, if it has one.
        _ if request.method() == Method::DELETE && !request.body().is_empty() => {
            body::is_dry_run_delete(request.body())
        }
        _ => is_in_query,
    }
}

fn program_write(program: &str, info: &RequestInfo, route: &Route) -> ProgramWrite {
    ProgramWrite {
        program: program.into(),
        context: route.context.clone(),
        cluster: route.cluster.clone(),
        verb: info.verb,
        description: info.describe(),
        resource: info.target.resource.clone(),
        namespace: info.target.namespace.clone(),
        name: info.target.name.clone(),
        is_subresource: !info.target.subresource.is_empty(),
    }
}

fn response_for_borrower(
    response: Response<impl Body<Data = Bytes, Error = Error> + Send + Sync + 'static>,
    job_status: Arc<JobStatus>,
    socket_guard: Option<SocketGuard>,
) -> ProxyResponse {
    let (head, body) = response.into_parts();
    let counted = body.map_frame(move |frame| {
        let _keep_open = &socket_guard;
        job_status.add_received(frame.data_ref().map_or(0, Bytes::len));
        frame
    });
    let mut response = Response::new(counted.boxed());
    *response.status_mut() = head.status;
    *response.headers_mut() = headers::for_borrower(&head.headers);
    response
}
