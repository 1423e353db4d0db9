//! Connections to one server: how they are opened, shared, measured and closed.

mod body;
mod checkup;
mod connection;
mod connector;
mod http2;
mod link_stats;
mod pool;
mod probe;
mod proxy;
mod redirect;
mod socket;
mod tls;
mod tunnel;

use std::{error::Error as StdError, time::Duration};

pub use body::Body;
pub use checkup::{check_connection, with_advice};
use kubetend_common::{Error, ErrorCode, ErrorDetail};
pub use link_stats::LinkStats;
pub use pool::{Pool, Protocols, ResponseTimeout, ServerTime};
pub use probe::probe;
pub use socket::Io;
pub use tls::{PROVIDER as TLS_PROVIDER, unsupported};
use url::{Host, Url};

/// How long the server may send nothing while a request waits for its reply, or for more of it.
pub const STALL_TIMEOUT: Duration = Duration::from_secs(40);
const DEFAULT_SOCKS_PORT: u16 = 1080;

fn timeout_error(after: Duration) -> Error {
    Error::new(ErrorCode::Timeout, format!("the server did not answer for {} s", after.as_secs()))
}

pub fn stalled_error(after: Duration) -> Error {
    timeout_error(after).with_detail(ErrorDetail::Stalled)
}

/// Converts a transport error into `"{prefix}: {root cause}"`, because only the root cause is informative.
/// If the chain of causes holds one of our own errors, the result keeps its code and detail.
pub fn failure(prefix: &str, error: &(dyn StdError + 'static)) -> Error {
    let chain = || std::iter::successors(Some(error), |error| (*error).source());
    let own_error = chain().find_map(|error| error.downcast_ref::<Error>());
    let root_cause = chain().last().unwrap_or(error).to_string();
    // The messages of rustls and h2 for a closed connection would tell a user nothing.
    let is_closed = root_cause.contains("close_notify") || root_cause.contains("because of a broken pipe");
    let message = format!("{prefix}: {}", if is_closed { "the server closed it" } else { &root_cause });
    own_error.cloned().unwrap_or(Error::new(ErrorCode::Unreachable, "")).map_message(|_| message)
}

pub fn is_loopback(url: &Url) -> bool {
    let host = host_of(url);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// Returns the host, without the brackets of an IPv6 address.
fn host_of(url: &Url) -> String {
    match url.host() {
        Some(Host::Ipv6(ip)) => ip.to_string(),
        host => host.map(|host| host.to_string()).unwrap_or_default(),
    }
}

fn port_of(url: &Url) -> u16 {
    url.port_or_known_default().unwrap_or(DEFAULT_SOCKS_PORT)
}

/// Returns `host:port`.
fn address_of(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), port_of(url))
}
