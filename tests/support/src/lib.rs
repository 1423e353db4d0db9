//! Real parts for the demo, the tests and the benchmark. Everything listens on loopback only,
//! and any failure is a panic.

mod accessibility;
mod api;
mod audit;
mod borrower;
mod cluster;
mod config;
mod control_plane;
mod display;
mod fake_containers;
mod files;
mod input;
mod kubelet;
mod marked_credentials;
mod metrics;
mod nginx;
mod node;
mod pki;
mod pool;
mod process;
mod relay;
mod scripted_server;
mod spdy;
mod wait;
mod window;
pub mod workloads;

pub use api::{Api, fetch};
pub use audit::{Audit, Request as AuditedRequest};
pub use borrower::Borrower;
pub use cluster::Cluster;
pub use config::Home;
pub use control_plane::{ADMIN_TOKEN, DEVELOPER_TOKEN, LISTER_TOKEN, READER_TOKEN, SECOND_TOKEN};
pub use display::XDisplay;
pub use files::*;
pub use kubelet::Kubelet;
pub use marked_credentials::MarkedCredentials;
pub use metrics::Metrics;
pub use nginx::Nginx;
pub use node::Node;
pub use pki::{Authority, Pair};
pub use process::{Process, children, free_port, is_running, put_to_sleep, signal, tool};
pub use relay::{NetworkLink, Protocol, Relay};
pub use scripted_server::{Exchange, ScriptedServer};
pub use serde_json::{Value as Json, json};
pub use wait::{eventually, probe_often, wait_equal, wait_for, wait_until};
pub use window::{Window, keys};
