//! Ordered streams to and from a cluster: container logs, terminals, file copies and port-forward tunnels.
//!
//! Their data is delivered in order and in chunks of bounded size, and is never coalesced.

mod archive;
mod copy;
mod exec;
mod exec_check;
mod log;
mod shell;
mod spdy;
mod terminal;
mod transport;
mod tunnel;

pub use copy::{Copied, CopyRequest, Direction, copy};
pub use exec_check::ExecCheck;
pub use log::{LogReader, LogResumePoint, parse_timestamp};
pub use terminal::{Terminal, TerminalRequest, TerminalUpdate};
pub use tunnel::{Tunnel, TunnelConnection, TunnelEvent};

#[cfg(feature = "test-util")]
mod fuzz;
#[cfg(feature = "test-util")]
pub use fuzz::fuzz;
