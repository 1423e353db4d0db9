//! What a caller may do. Every front end passes through here: a window, a Rust host, the command line.
//!
//! Locks and stops are shared by all callers. The scope and the right to reveal belong to one handle.

mod bindings;
mod clusters;
mod contexts;
mod editor;
mod identify;
mod locks;
mod resolved;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use kubetend_client::{ClusterId, Session};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_connections::{
    stops::{Stops, ViewStops},
    streams::ExecCheck,
};

pub use self::{
    clusters::KnownUids,
    contexts::ContextSettings,
    identify::{identify, identify_live_contexts},
    locks::Locks,
    resolved::Resolved,
};

/// Fails for a context and a namespace that are out of bounds. `None` stands for cluster-scoped objects.
pub type Scope = Arc<dyn Fn(&str, Option<&str>) -> Result<()> + Send + Sync>;

#[derive(Clone)]
pub struct Policy {
    pub locks: Arc<Locks>,
    pub stops: Arc<Stops>,
    /// For changes, shells, copies, forwards, logins and locks. Each must allow it.
    scopes: Vec<Scope>,
    /// For changes alone.
    change_scopes: Vec<Scope>,
    may_reveal: bool,
    /// Whether a view that is opened leaves stopped what was stopped by hand.
    keep_stopped: bool,
}

impl Policy {
    /// One that allows whatever is not locked.
    pub fn new(locks: Arc<Locks>, stops: Arc<Stops>) -> Self {
        Self { locks, stops, scopes: Vec::new(), change_scopes: Vec::new(), may_reveal: true, keep_stopped: false }
    }

    pub fn with_scope(mut self, scope: Scope) -> Self {
        self.scopes.push(scope);
        self
    }

    pub fn with_change_scope(mut self, scope: Scope) -> Self {
        self.change_scopes.push(scope);
        self
    }

    pub fn without_reveal(self) -> Self {
        Self { may_reveal: false, ..self }
    }

    pub fn keep_stopped(self) -> Self {
        Self { keep_stopped: true, ..self }
    }

    /// Whether the whole context was stopped by hand. Work that nobody has just asked for must not contact it.
    pub fn is_stopped(&self, context: &str) -> bool {
        self.stops.is_stopped(context)
    }

    /// For a view that is opened now.
    pub fn view_stops(&self) -> ViewStops {
        self.stops.for_view(self.keep_stopped)
    }

    pub fn check_scope(&self, context: &str, namespace: Option<&str>) -> Result<()> {
        self.scopes.iter().try_for_each(|allows| allows(context, namespace))
    }

    pub fn check_change_scope(&self, context: &str, namespace: Option<&str>) -> Result<()> {
        self.check_scope(context, namespace)?;
        self.change_scopes.iter().try_for_each(|allows| allows(context, namespace))
    }

    /// For a shell or a copy, by what is known of the cluster. It needs no request.
    pub fn check_exec(&self, context: &str, namespace: &str) -> Result<()> {
        self.check_scope(context, Some(namespace))?;
        self.locks.check_namespace(context, Some(namespace))
    }

    /// Fails if the context takes no change in any namespace. It needs no request.
    pub fn check_unlocked(&self, context: &str) -> Result<()> {
        self.locks.check_context(context)
    }

    /// Asked before each write and each dry run. `cluster` is where the context has just been found to lead.
    pub fn check_write(&self, context: &str, namespace: Option<&str>, cluster: &ClusterId) -> Result<()> {
        self.check_change_scope(context, namespace)?;
        self.locks.note_identity(context, cluster)?;
        self.locks.check_namespace(context, namespace)
    }

    pub fn check_reveal(&self) -> Result<()> {
        if self.may_reveal {
            return Ok(());
        }
        Err(Error::new(ErrorCode::NotPermitted, "this window may not read the values of Secrets"))
    }

    /// `expected` is the name that a preview asks for, since something is lost for good.
    pub fn check_typed_name(&self, expected: Option<&str>, typed: Option<&str>) -> Result<()> {
        match expected {
            Some(name) if typed.map(str::trim) != Some(name) => Err(Error::new(
                ErrorCode::ConfirmationNeeded,
                format!("this change deletes something permanently, so nothing was sent; confirm it with \"{name}\""),
            )),
            _ => Ok(()),
        }
    }
}

impl ExecCheck for Policy {
    /// Like [`check_exec`](Policy::check_exec), by the cluster that the session leads to now.
    fn check<'a>(&'a self, session: &'a Session, context: &'a str, namespace: &'a str) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if self.locks.settings.protects_any() {
                self.locks.note_identity(context, &session.cluster_id().await?)?;
            }
            self.check_exec(context, namespace)
        })
    }
}
