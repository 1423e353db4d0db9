//! Ordered streams to and from a cluster: container logs, terminals, file copies and port-forward tunnels.
//!
//! Their data is delivered in order and in chunks of bounded size, and is never coalesced.

mod archive;
mod copy;
mod exec;
mod log;
mod shell;
mod spdy;
mod terminal;
mod transport;
mod tunnel;

pub use copy::{Copied, CopyRequest, Direction, copy};
pub use log::{LogReader, LogResumePoint, parse_timestamp};
pub use terminal::{Terminal, TerminalRequest, TerminalUpdate};
pub use tunnel::{Tunnel, TunnelConnection, TunnelEvent};

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(any(test, fuzzing))]
pub use fuzz::exercise;
