//! The one error type. Its messages never hold a credential or a line of a kubeconfig.

use std::{fmt, io, path::Path, time::Duration};

use serde::{Deserialize, Serialize};

/// What kind of thing went wrong. Match on this, never on the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ErrorCode {
    /// An argument is malformed, or the server refused it as such.
    InvalidArgument,
    /// No context has this id.
    UnknownContext,
    /// The cluster does not serve this resource.
    UnknownResource,
    /// The subscription has ended, or never existed.
    UnknownSubscription,
    /// The object, watcher, source or edit does not exist.
    NotFound,
    /// A kubeconfig cannot be read, or the context in it cannot be used.
    InvalidConfig,
    /// The connection could not be made, or was cut.
    Unreachable,
    /// The server went silent.
    Timeout,
    /// The server refused the credentials.
    Unauthorized,
    /// The exec plugin or the OIDC provider gave no credential.
    LoginFailed,
    /// The user may not do this in the cluster.
    Forbidden,
    /// The server no longer has the history needed to go on.
    Expired,
    /// The server failed, or sent something that is not the Kubernetes API.
    Server,
    /// A stated limit of size or number was passed.
    LimitExceeded,
    /// The request was cut short by a stop, or by a change of its context.
    Stopped,
    /// A name is taken, or a file or an object changed meanwhile.
    Conflict,
    /// Another program holds the kubeconfig's lock.
    Locked,
    /// A file could not be read or written.
    Io,
    /// The window lacks the permission for this command.
    NotPermitted,
    /// It would take a login, which a read in the background does not start.
    LoginNeeded,
    /// Kubetend itself failed. The log says where.
    Internal,
    /// The container has no shell, or lacks the program that was asked for.
    NoProgram,
    /// The context is locked against changes and shells.
    ContextLocked,
    /// The preview was used, is too old, or its context was stopped, changed or removed.
    PreviewVoid,
    /// Another field manager owns a field that an apply would change. It can be forced.
    FieldOwned,
    /// The answer to a change was lost, and it is not known yet whether it was made. Its record will say.
    OutcomeUnknown,
    /// The context's login plugin needs a terminal, which only the user opens.
    TerminalNeeded,
    /// The change loses something for good, and the name that its preview asks for was not given.
    ConfirmationNeeded,
}

/// What the code that retries needs to know of a failure, beyond its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The server answered with this HTTP status.
    Status(u16),
    /// The server ended this stream abruptly, and the connection lives on.
    StreamReset,
    /// The reply did not come in time, though the connection was made and not found dead.
    Stalled,
    /// The process may open no more sockets.
    OutOfSockets,
}

/// A failure, as it reaches both Rust and JavaScript.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Failure"))]
pub struct Error {
    /// The kind of failure.
    pub code: ErrorCode,
    /// A sentence that names the cause.
    pub message: String,
    /// The places in a change that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<Remark>>", optional))]
    pub remarks: Vec<Remark>,
    /// If a commit is refused since its preview no longer holds: the hunks of what it would do now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub diff: Option<String>,
    #[serde(skip)]
    pub(crate) retry_after: Option<Duration>,
    #[serde(skip)]
    pub(crate) detail: Option<Detail>,
}

/// One reason why a change was refused.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Remark {
    /// The field, such as `spec.replicas`, or `""`.
    pub field: String,
    /// Its line in the text of an edit or an apply, counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// If someone else changed the field too: their value as YAML, or `""` if they removed it.
    pub theirs: Option<String>,
    /// And yours.
    pub yours: Option<String>,
}

impl Remark {
    pub(crate) fn new(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { field: field.into(), message: message.into(), ..Self::default() }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes an error.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), remarks: Vec::new(), diff: None, retry_after: None, detail: None }
    }

    pub(crate) fn with(self, detail: Detail) -> Self {
        Self { detail: Some(detail), ..self }
    }

    pub(crate) fn remarked(self, remarks: Vec<Remark>) -> Self {
        Self { remarks, ..self }
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Conflict, message)
    }

    pub(crate) fn has_status(&self, status: u16) -> bool {
        self.detail == Some(Detail::Status(status))
    }

    /// A panic's own message is left out: it may quote a credential.
    pub(crate) fn internal(doing: &str) -> Self {
        Self::new(ErrorCode::Internal, format!("Kubetend failed while {doing}, through a fault of its own"))
    }

    pub(crate) fn stopped(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Stopped, message)
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidArgument, message)
    }

    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidConfig, message)
    }

    pub(crate) fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        Self::new(ErrorCode::Io, format!("cannot {verb} {}: {cause}", path.display()))
    }

    pub(crate) fn unknown_context(id: &str) -> Self {
        Self::new(ErrorCode::UnknownContext, format!("there is no context \"{id}\""))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
