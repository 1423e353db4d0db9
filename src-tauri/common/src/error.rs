//! The error type that Kubetend's crates share. Its messages never contain a credential or a line of a kubeconfig.

use std::{fmt, io, path::Path, time::Duration};

use serde::{Deserialize, Serialize};

/// The category of an error. Match on this, never on the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ErrorCode {
    /// An argument is malformed, or the server rejected it as invalid.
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
    /// The server stopped responding.
    Timeout,
    /// The server refused the credentials.
    Unauthorized,
    /// The exec plugin or the OIDC provider did not return a credential.
    LoginFailed,
    /// The user's role in the cluster does not allow this.
    Forbidden,
    /// The resourceVersion or the continue token is too old (410 Gone).
    Expired,
    /// The server failed, or sent something that is not the Kubernetes API.
    Server,
    /// A documented limit on a size or a count was exceeded.
    LimitExceeded,
    /// The request was cancelled by a stop, or by a change to its context.
    Stopped,
    /// A name is already taken, or a file or an object has changed in the meantime.
    Conflict,
    /// Another program holds the lock on the kubeconfig or on the settings file.
    Locked,
    /// A file could not be read or written.
    Io,
    /// The window or handle lacks the permission for this command.
    NotPermitted,
    /// The request needs a login, and a background request never starts one.
    LoginNeeded,
    /// Kubetend itself failed. The log says where.
    Internal,
    /// The container has no shell, or lacks the program that was asked for.
    NoProgram,
    /// The context is locked against changes and shells.
    ContextLocked,
    /// The preview was already used or has expired, or its context was stopped, changed or removed.
    PreviewVoid,
    /// Another field manager owns a field that an apply would change. An apply with `force` overrides that.
    FieldOwned,
    /// The server's response to a change was lost, so it is not yet known whether the change was made. The change's
    /// record will show the outcome.
    OutcomeUnknown,
    /// The context's login plugin needs a terminal, and only the user can open one.
    TerminalNeeded,
    /// The change destroys something permanently, and the commit lacks the name that the preview asks for.
    ConfirmationNeeded,
}

/// What retry logic needs to know about a failure, beyond its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorDetail {
    /// The server answered with this HTTP status.
    HttpStatus(u16),
    /// The server reset this stream, but the connection is still open.
    StreamReset,
    /// The response did not arrive in time, although the connection was established and was not found to be dead.
    Stalled,
    /// The process has reached its limit of open sockets.
    OutOfSockets,
}

/// An error. Rust and JavaScript callers receive the same fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Failure"))]
pub struct Error {
    /// The category of the error.
    pub code: ErrorCode,
    /// A sentence that names the cause.
    pub message: String,
    /// For a refused change, the individual fields or lines that caused the refusal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<Remark>>", optional))]
    pub remarks: Vec<Remark>,
    /// If a commit was refused because its preview is out of date, a diff of what the change would do now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub diff: Option<String>,
    /// How long the server has asked the client to wait before it tries again.
    #[serde(skip)]
    #[doc(hidden)]
    pub retry_after: Option<Duration>,
    #[serde(skip)]
    #[doc(hidden)]
    pub detail: Option<ErrorDetail>,
}

/// One reason why a change was refused.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Remark {
    /// The field's path, such as `spec.replicas`, or `""` if the remark is not about one field.
    pub field: String,
    /// The field's line in the text of an edit or an apply, counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// If someone else has changed the same field, their value as YAML, or `""` if they removed the field.
    pub theirs: Option<String>,
    /// If someone else has changed the same field, your value in the same form as `theirs`.
    pub yours: Option<String>,
}

impl Remark {
    #[doc(hidden)]
    pub fn new(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { field: field.into(), message: message.into(), ..Self::default() }
    }

    #[doc(hidden)]
    pub fn at_line(self, line: impl Into<Option<usize>>) -> Self {
        Self { line: line.into(), ..self }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Creates an error from a code and a message.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), remarks: Vec::new(), diff: None, retry_after: None, detail: None }
    }

    #[doc(hidden)]
    pub fn with_detail(self, detail: ErrorDetail) -> Self {
        Self { detail: Some(detail), ..self }
    }

    #[doc(hidden)]
    pub fn with_code(self, code: ErrorCode) -> Self {
        Self { code, ..self }
    }

    #[doc(hidden)]
    pub fn with_diff(self, diff: impl Into<Option<String>>) -> Self {
        Self { diff: diff.into(), ..self }
    }

    #[doc(hidden)]
    pub fn with_retry_after(self, retry_after: Option<Duration>) -> Self {
        Self { retry_after, ..self }
    }

    #[doc(hidden)]
    pub fn map_message(self, map: impl FnOnce(String) -> String) -> Self {
        Self { message: map(self.message), ..self }
    }

    #[doc(hidden)]
    pub fn with_remarks(self, remarks: Vec<Remark>) -> Self {
        Self { remarks, ..self }
    }

    #[doc(hidden)]
    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Conflict, message)
    }

    #[doc(hidden)]
    pub fn has_status(&self, status: u16) -> bool {
        self.detail == Some(ErrorDetail::HttpStatus(status))
    }

    /// Creates the error for a bug in Kubetend. `activity` continues the sentence "Kubetend failed while …".
    ///
    /// The error never includes a panic's own message, because that may quote a credential.
    #[doc(hidden)]
    pub fn internal(activity: &str) -> Self {
        Self::new(ErrorCode::Internal, format!("Kubetend failed while {activity}, because of an internal error"))
    }

    #[doc(hidden)]
    pub fn stopped(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Stopped, message)
    }

    #[doc(hidden)]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidArgument, message)
    }

    #[doc(hidden)]
    pub fn invalid_config(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidConfig, message)
    }

    #[doc(hidden)]
    pub fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        Self::new(ErrorCode::Io, format!("cannot {verb} {}: {cause}", path.display()))
    }

    /// Builds the error for a reply that cannot be parsed. It leaves out serde's message, because that quotes
    /// the reply, which may be a Secret.
    #[doc(hidden)]
    pub fn malformed(error: &serde_json::Error) -> Self {
        // `AtMost` fails with "too many items (N at most) at line …". Keep " (N at most)".
        if let Some((limit_suffix, _)) =
            error.to_string().strip_prefix(crate::json::TOO_MANY_ITEMS).and_then(|rest| rest.split_once(" at line"))
        {
            return Self::new(
                ErrorCode::LimitExceeded,
                format!("a list in the server's reply has too many items{limit_suffix}"),
            );
        }
        let message = format!(
            "the server's reply is not what the Kubernetes API sends (line {}, column {})",
            error.line(),
            error.column()
        );
        Self::new(ErrorCode::Server, message)
    }

    #[doc(hidden)]
    pub fn unknown_context(id: &str) -> Self {
        Self::new(ErrorCode::UnknownContext, format!("there is no context \"{id}\""))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
