//! The registry of connections, and each type of connection: watchers, logs, terminals, copies and forwards.
//!
//! A connection exists only while its context exists and someone wants it.

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

pub mod model;
pub mod registry;
pub mod stops;
pub mod streams;
pub mod watch;
pub mod workloads;
