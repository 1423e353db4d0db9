//! Answers one request of a borrower: it is refused, or sent to the cluster with the context's credential.

use std::sync::Arc;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{
    Request, Response, StatusCode,
    body::{Body, Bytes, Incoming},
    header::{self, HeaderValue},
    upgrade::OnUpgrade,
};
use hyper_util::rt::TokioIo;
use kubetend_client::{Scope, SocketGuard};
use kubetend_common::{Error, ErrorCode, Result, Status, WatcherState};
use kubetend_connections::registry::{ContextHandle, JobStatus};
use serde_json::Value as Json;
use tokio::io::{AsyncWriteExt, copy, sink, split};
use tokio_util::io::InspectReader;

use super::{
    borrower::{BorrowerCheck, program_name},
    headers,
    job::LoanJob,
    object_name::object_name,
    request_info::{Access, RequestInfo},
    status::{ProxyResponse, response_for},
    upstream::{Route, Upstream},
};
use crate::changes::ProgramWrite;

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

    pub async fn handle(&self, request: Request<Incoming>) -> ProxyResponse {
        let program = program_name(request.headers());
        if let Err(error) = self.borrower_check.check(request.headers()) {
            let mut response = response_for(&error, &program);
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            return response;
        }
        self.job.set_program(&program);
        self.answer(request, &program).await.unwrap_or_else(|error| response_for(&error, &program))
    }

    async fn answer(&self, mut request: Request<Incoming>, program: &str) -> Result<ProxyResponse> {
        let upgrade = request.headers().contains_key(header::UPGRADE).then(|| hyper::upgrade::on(&mut request));
        let mut info = RequestInfo::parse(request.method(), request.uri().path(), upgrade.is_some())?;
        let request = read_whole(request).await?;
        if info.verb == "create" && info.target.name.is_empty() {
            info.target.name = object_name(request.body()).unwrap_or_default();
        }

        let route = self.upstream.route(info.access == Access::Read).await.inspect_err(|error| self.report(error))?;
        if route.session.impersonates() && headers::has_impersonation(request.headers()) {
            let message = "the context already acts as another user, so --as and --as-group cannot be used";
            return Err(Error::new(ErrorCode::NotPermitted, message));
        }
        self.check_policy(&info, &route)?;

        let is_journaled = info.access == Access::Write && !is_dry_run(&request);
        let journal = &self.job.terms.journal;
        if info.access == Access::Connect {
            journal.record_in_history(&route.context, format!("{program}: {}", info.describe()));
        }
        let pending =
            if is_journaled { Some(journal.begin(program_write(program, &info, &route)).await?) } else { None };
        let outcome = self.forward(&route, &request, upgrade).await;
        if let Some(pending) = pending {
            pending.finish(outcome.as_ref().map(|response| response.status().as_u16()));
        }
        outcome
    }

    fn check_policy(&self, info: &RequestInfo, route: &Route) -> Result<()> {
        if info.access == Access::Read {
            return Ok(());
        }
        let terms = &self.job.terms;
        let outcome = if terms.read_only {
            Err(Error::new(ErrorCode::NotPermitted, format!("this loan of {} is read-only", route.context)))
        } else {
            terms.policy.check_write(&route.context, info.target.namespace.as_deref(), &route.cluster)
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
        upgrade: Option<OnUpgrade>,
    ) -> Result<ProxyResponse> {
        let job_status = &self.job.job_status;
        job_status.add_sent(request.body().len());
        let outcome = match upgrade {
            Some(upgrade) => {
                route.session.forward_upgrade(request).await.map(|(response, guard)| (response, Some((upgrade, guard))))
            }
            None => route.session.forward(request).await.map(|response| (response, None)),
        };
        let (mut response, mut upgrade) = outcome.inspect_err(|error| self.report(error))?;
        job_status.set(Status::new(WatcherState::Live));
        if let Some((borrower, guard)) = upgrade.take_if(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS) {
            self.scope.spawn(relay_stream(borrower, hyper::upgrade::on(&mut response), guard, job_status.clone()));
        }
        // If the server has refused an upgrade, the socket must stay open until its answer has been read.
        Ok(response_for_borrower(response, job_status.clone(), upgrade.map(|(_, guard)| guard)))
    }

    /// Shows in the list of connections why the cluster cannot be used. The next request that succeeds clears that.
    fn report(&self, error: &Error) {
        let is_network_error = matches!(error.code, ErrorCode::Unreachable | ErrorCode::Timeout | ErrorCode::Server);
        let state = if is_network_error { WatcherState::Retrying } else { WatcherState::Blocked };
        self.job.job_status.set(Status::failed(state, error.clone()));
    }
}

/// Returns the request as it is sent on: with its body, and without the borrower's host and credentials.
async fn read_whole(request: Request<Incoming>) -> Result<Request<Bytes>> {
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

/// The server takes the options of a delete from its body, if it has one.
fn is_dry_run(request: &Request<Bytes>) -> bool {
    if request.method() == hyper::Method::DELETE && !request.body().is_empty() {
        return serde_json::from_slice::<Json>(request.body()).is_ok_and(|options| options["dryRun"][0] == "All");
    }
    let mut query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    query.any(|(name, value)| name == "dryRun" && value == "All")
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
        is_of_subresource: !info.target.subresource.is_empty(),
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

/// Copies the bytes of an exec, an attach or a port forward in both directions.
async fn relay_stream(borrower: OnUpgrade, server: OnUpgrade, _socket_guard: SocketGuard, job_status: Arc<JobStatus>) {
    let Ok((borrower, server)) = tokio::try_join!(borrower, server) else { return };
    let (from_borrower, mut to_borrower) = split(TokioIo::new(borrower));
    let (from_server, mut to_server) = split(TokioIo::new(server));
    let mut from_borrower = InspectReader::new(from_borrower, |bytes| job_status.add_sent(bytes.len()));
    let mut from_server = InspectReader::new(from_server, |bytes| job_status.add_received(bytes.len()));
    let upload = async {
        // If the server has closed, its last bytes, which hold the exit code, must still reach the borrower.
        if copy(&mut from_borrower, &mut to_server).await.is_err() {
            copy(&mut from_borrower, &mut sink()).await.ok();
        }
    };
    tokio::select! {
        () = upload => {}
        _ = copy(&mut from_server, &mut to_borrower) => {}
    }
    to_borrower.shutdown().await.ok();
}
