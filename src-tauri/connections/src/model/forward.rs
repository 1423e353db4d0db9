//! The request for a port forward, and the state of a running one.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A port of a pod or of a Service.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged, expecting = "a port's name, or a number from 1 to 65535")]
#[non_exhaustive]
pub enum Port {
    /// A port number.
    Number(u16),
    /// A port's name in the Service or in the pod's containers.
    Name(String),
}

impl From<u16> for Port {
    fn from(number: u16) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Port {
    fn from(text: &str) -> Self {
        let text = text.trim();
        match text.parse() {
            Ok(number) => Self::Number(number),
            Err(_) => Self::Name(text.to_owned()),
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

/// A request to forward a local port to a pod.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ForwardRequest {
    /// The context's id.
    pub context: String,
    /// The target's namespace.
    pub namespace: String,
    /// The target as kubectl takes it: `pod/x`, `service/x`, `deployment/x` and so on.
    pub target: String,
    /// The remote port. For a Service, this is the Service's own port and not its target port.
    pub port: Port,
    /// The local port to listen on. If it is absent or 0, any free port is used.
    pub local_port: Option<u16>,
}

impl ForwardRequest {
    /// Creates a request that listens on any free local port.
    pub fn new(
        context: impl Into<String>,
        namespace: impl Into<String>,
        target: impl Into<String>,
        port: impl Into<Port>,
    ) -> Self {
        Self {
            context: context.into(),
            namespace: namespace.into(),
            target: target.into(),
            port: port.into(),
            local_port: None,
        }
    }

    /// Sets the local port to listen on.
    pub fn local_port(self, port: u16) -> Self {
        Self { local_port: Some(port), ..self }
    }
}

/// The state of a running port forward.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ForwardInfo {
    /// The target's namespace.
    pub namespace: String,
    /// The target with its kind spelled out, such as `service/web`.
    pub target: String,
    /// The remote port, as the request gave it.
    pub port: Port,
    /// The port that the forward listens on, at 127.0.0.1 and, if the computer has that address, at ::1.
    pub local_port: u16,
    /// The pod that new connections go to.
    pub pod: Option<String>,
    /// How many connections are open.
    pub connections: usize,
    /// Why the last connection failed. It is cleared when a connection succeeds.
    pub last_failure: Option<String>,
}
