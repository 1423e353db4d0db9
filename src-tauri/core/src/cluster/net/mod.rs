//! Connections to one server: how they are opened, shared, measured and closed.

mod body;
mod gauge;
mod http2;
mod link;
mod pool;
mod probe;
mod proxy;
mod redirect;
mod route;
mod socket;
mod tls;
mod trace;
mod tunnel;

use std::{error::Error as StdError, time::Duration};

pub use body::Body;
pub use gauge::Gauge;
pub use pool::{Pool, Protocols, ServerTime};
pub use probe::silence_of;
pub use socket::Io;
pub use tls::unsupported;
pub use trace::{advised, trace};
use url::{Host, Url};

use crate::model::{Detail, Error, ErrorCode};

/// How long a reply may stall.
pub const SILENCE: Duration = Duration::from_secs(40);

fn silent(after: Duration) -> Error {
    Error::new(ErrorCode::Timeout, format!("the server did not answer for {} s", after.as_secs()))
}

pub fn stalled(after: Duration) -> Error {
    silent(after).with(Detail::Stalled)
}

/// Names the innermost cause, which is the one that says something.
pub fn failure(doing: &str, error: &(dyn StdError + 'static)) -> Error {
    let chain = || std::iter::successors(Some(error), |error| (*error).source());
    let ours = chain().find_map(|error| error.downcast_ref::<Error>());
    let cause = chain().last().unwrap_or(error).to_string();
    // What rustls and h2 say of a cut would tell a user nothing.
    let is_cut = cause.contains("close_notify") || cause.contains("because of a broken pipe");
    let message = format!("{doing}: {}", if is_cut { "the server closed it" } else { &cause });
    Error { message, ..ours.cloned().unwrap_or(Error::new(ErrorCode::Unreachable, "")) }
}

fn is_loopback(url: &Url) -> bool {
    let host = host_of(url);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// Without the brackets of an IPv6 address.
fn host_of(url: &Url) -> String {
    match url.host() {
        Some(Host::Ipv6(ip)) => ip.to_string(),
        host => host.map(|host| host.to_string()).unwrap_or_default(),
    }
}

fn port_of(url: &Url) -> u16 {
    url.port_or_known_default().unwrap_or(1080)
}

/// `host:port`
fn address_of(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), port_of(url))
}
