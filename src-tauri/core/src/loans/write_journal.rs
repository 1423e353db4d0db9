//! Where a loan records the writes that it passes on.

use futures_util::future::BoxFuture;
use kubetend_client::ClusterId;
use kubetend_common::{Error, Result};

pub struct ProgramWrite {
    pub program: String,
    pub context: String,
    pub cluster: ClusterId,
    pub verb: &'static str,
    /// The verb and the object, such as `patch deployments.apps shop/web`.
    pub description: String,
    pub resource: String,
    pub namespace: Option<String>,
    /// `""` if the server is to generate the name, or the request is for a whole collection.
    pub name: String,
    pub is_subresource: bool,
}

pub trait WriteJournal: Send + Sync {
    /// Returns once the write is in the journal. After an error, the loan does not send it.
    fn begin(&self, write: ProgramWrite) -> BoxFuture<'_, Result<Box<dyn PendingWrite>>>;

    /// For a request that changes no object, such as an exec.
    fn record_in_timeline(&self, context: &str, message: String);
}

/// A write that is in flight. If it is dropped before [`finish`](Self::finish), its outcome is unknown.
pub trait PendingWrite: Send {
    /// `answer` is the server's HTTP status, or why there is none. The answer's body may quote the object, so it is
    /// not passed on.
    fn finish(self: Box<Self>, answer: Result<u16, &Error>);
}
