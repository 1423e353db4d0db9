//! Sends every request of a change. A client talks only to the cluster that it was created for.

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use kubetend_client::{ClusterId, Requester, Session, Verb, WriteResponse};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_connections::registry::ContextHandle;
use kubetend_kinds::untyped::set;
use serde_json::{Value as Json, json};
use tokio::{
    sync::Mutex,
    time::{sleep, timeout},
};

use super::{
    address::{Address, items},
    errors::{is_answer_lost, is_refusal},
    managed_fields::MANAGER,
    scale,
};
use crate::policy::Policy;

/// The deadline that each write asks the server to keep.
pub const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// How often a request is repeated after a 429, or with new credentials. client-go allows as many.
const RETRIES: usize = 10;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);
/// A token may be revoked a moment before its successor reaches the kubeconfig.
const WAIT_FOR_CREDENTIALS: Duration = Duration::from_secs(5);

pub struct Request {
    pub verb: Verb,
    pub path: String,
    /// The namespace in which the policy must allow the write. `None` stands for the whole cluster.
    pub namespace: Option<String>,
    pub body: Json,
    pub force: bool,
    /// Whether the server refuses unknown fields.
    pub is_strict: bool,
    pub manager: &'static str,
}

impl Request {
    pub fn new(verb: Verb, address: &Address, body: Json) -> Self {
        let path = if matches!(verb, Verb::Create) { address.collection() } else { address.path() };
        Self { verb, path, namespace: address.namespace.clone(), body, force: false, is_strict: true, manager: MANAGER }
    }

    /// Builds a JSON patch that the server refuses unless `object` is still the newest version.
    pub fn pinned_patch(address: &Address, object: &Json, mut operations: Vec<Json>) -> Self {
        let version = &object["metadata"]["resourceVersion"];
        operations.push(json!({ "op": "add", "path": "/metadata/resourceVersion", "value": version }));
        Self::new(Verb::JSON_PATCH, address, operations.into())
    }
}

/// A session, and the cluster's identity under that session's login.
#[derive(Clone)]
struct IdentifiedSession {
    session: Session,
    cluster: ClusterId,
}

/// Opens sessions with the credentials that a context has now.
struct SessionSource {
    context_handle: ContextHandle,
    requester: Arc<dyn Requester>,
}

pub struct ChangeClient {
    pub context: String,
    /// The cluster that the context led to when the client was created.
    pub cluster: ClusterId,
    pub policy: Policy,
    /// Set once a wait for the Deployment controller has timed out, so that later writes do not each wait too.
    pub is_controller_slow: AtomicBool,
    /// The session that requests use.
    current: Mutex<IdentifiedSession>,
    /// Only a commit task's client has this, and so can go on with new credentials.
    session_source: Option<SessionSource>,
}

impl ChangeClient {
    /// Asks the server which cluster it is.
    pub async fn new(context: &str, policy: Policy, session: Session) -> Result<Self> {
        let cluster = session.cluster_id().await?;
        Ok(Self {
            context: context.into(),
            cluster: cluster.clone(),
            policy,
            is_controller_slow: AtomicBool::new(false),
            current: Mutex::new(IdentifiedSession { session, cluster }),
            session_source: None,
        })
    }

    /// Creates a client that switches to the context's new credentials, if they lead to the same cluster.
    pub async fn for_task(
        context_handle: ContextHandle,
        requester: Arc<dyn Requester>,
        policy: Policy,
    ) -> Result<Self> {
        let source = SessionSource { context_handle, requester };
        let current = open_session(&source).await?;
        Ok(Self {
            context: source.context_handle.context.clone(),
            cluster: current.cluster.clone(),
            policy,
            is_controller_slow: AtomicBool::new(false),
            current: Mutex::new(current),
            session_source: Some(source),
        })
    }

    async fn session(&self) -> Result<IdentifiedSession> {
        let mut current = self.current.lock().await;
        if let Some(source) = &self.session_source
            && current.session.lifetime_token().is_cancelled()
        {
            let renewed = open_session(source).await?;
            if !renewed.cluster.is_same(&self.cluster) {
                return Err(another_cluster(&self.context));
            }
            *current = renewed;
        }
        Ok(current.clone())
    }

    /// Whether a request that failed on `session` should be repeated on the context's next session.
    async fn has_new_credentials(&self, session: &Session, error: &Error) -> bool {
        self.session_source.is_some() && is_replaced(session, error).await
    }

    /// Runs a read, again if the credentials were replaced during it.
    pub async fn read<T, F: Future<Output = Result<T>>>(&self, read: impl Fn(Session) -> F) -> Result<T> {
        let mut retries = 0..RETRIES;
        loop {
            let session = self.session().await?.session;
            // Boxed, as is a write: nested requests make a future too deep for the compiler.
            match Box::pin(read(session.clone())).await {
                Err(error) if retries.next().is_some() && self.has_new_credentials(&session, &error).await => {}
                outcome => return outcome,
            }
        }
    }

    pub async fn list(&self, path: &str) -> Result<Vec<Json>> {
        self.read(|session| async move { items(&session, path).await }).await
    }

    pub async fn find(&self, address: &Address) -> Result<Option<Json>> {
        let found = self.read(|session| async move { address.find(&session).await }).await;
        match found {
            Ok(found) => Ok(found.map(scale::with_replicas)),
            Err(error) if address.is_scale() => scale::find_without_get(self, address, error).await,
            Err(error) => Err(error),
        }
    }

    pub async fn dry_run(&self, request: &Request) -> Result<WriteResponse> {
        self.write(request, true).await
    }

    /// After an error for which [`is_answer_lost`] is true, the write may have been applied, or may still be.
    pub async fn send(&self, request: &Request) -> Result<WriteResponse> {
        self.write(request, false).await
    }

    async fn write(&self, request: &Request, is_dry_run: bool) -> Result<WriteResponse> {
        let mut retries = 0..RETRIES;
        let mut lost = None;
        loop {
            let error = match Box::pin(self.write_once(request, is_dry_run)).await {
                Ok(written) => return Ok(written),
                Err(FailedWrite { error, may_retry: true }) if retries.next().is_some() => error,
                // A refusal of the repeated request may mean that the first one had its effect.
                Err(FailedWrite { error, .. }) => return Err(lost.unwrap_or(error)),
            };
            if error.has_status(429) {
                sleep(error.retry_after.unwrap_or(Duration::from_secs(1))).await;
            } else if !is_dry_run && is_answer_lost(&error) {
                lost = Some(error);
            }
        }
    }

    async fn write_once(&self, request: &Request, is_dry_run: bool) -> Result<WriteResponse, FailedWrite> {
        let IdentifiedSession { session, cluster } =
            self.session().await.map_err(|error| FailedWrite { error, may_retry: false })?;
        if let Err(error) = self.policy.check_write(&self.context, request.namespace.as_deref(), &cluster) {
            return Err(FailedWrite { may_retry: self.has_new_credentials(&session, &error).await, error });
        }

        let mut path = format!("{}?timeout={}s", request.path, WRITE_TIMEOUT.as_secs());
        let mut body = request.body.clone();
        if matches!(request.verb, Verb::Delete) {
            // The server takes no option from the query of a delete that has a body.
            set(&mut body, &["dryRun"], is_dry_run.then(|| json!(["All"])));
        } else {
            path += &format!("&fieldManager={}", request.manager);
            path += if request.is_strict { "&fieldValidation=Strict" } else { "" };
            path += if request.force { "&force=true" } else { "" };
        }
        path += if is_dry_run { "&dryRun=All" } else { "" };

        match session.write(request.verb, &path, &body).await {
            Ok(written) => Ok(WriteResponse { object: scale::with_replicas(written.object), ..written }),
            Err(error) => {
                // To an eviction, 429 is a disruption budget's answer.
                let is_throttled = error.has_status(429) && !request.path.ends_with("/eviction");
                let is_brief = error.retry_after <= Some(LONGEST_RETRY_AFTER);
                let may_retry = (is_throttled && is_brief) || self.has_new_credentials(&session, &error).await;
                Err(FailedWrite { error, may_retry })
            }
        }
    }
}

struct FailedWrite {
    error: Error,
    may_retry: bool,
}

async fn open_session(source: &SessionSource) -> Result<IdentifiedSession> {
    let mut retries = 0..RETRIES;
    loop {
        let session = source.context_handle.session(source.requester.clone())?;
        match Box::pin(session.cluster_id()).await {
            Ok(cluster) => return Ok(IdentifiedSession { session, cluster }),
            Err(error) if retries.next().is_some() && is_replaced(&session, &error).await => {}
            Err(error) => return Err(error),
        }
    }
}

/// Returns whether the request failed because the session's credentials were replaced. After a 401, it waits for that.
async fn is_replaced(session: &Session, error: &Error) -> bool {
    let replaced = session.lifetime_token();
    if error.code == ErrorCode::Unauthorized {
        timeout(WAIT_FOR_CREDENTIALS, replaced.cancelled()).await.ok();
    }
    replaced.is_cancelled() && !is_refusal(error)
}

pub fn another_cluster(context: &str) -> Error {
    Error::new(ErrorCode::PreviewVoid, format!("{context} now points to another cluster, so nothing more was sent"))
}
