//! The check that precedes every command in a container.

use futures_util::future::BoxFuture;
use kubetend_client::Session;
use kubetend_common::Result;

/// Decides whether a terminal or a copy may run a command in a namespace.
pub trait ExecCheck: Send + Sync {
    /// Called before the command is sent, with the session on which it will be sent.
    fn check<'a>(&'a self, session: &'a Session, context: &'a str, namespace: &'a str) -> BoxFuture<'a, Result<()>>;
}
