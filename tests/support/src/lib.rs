//! Real parts for the demo, the tests and the benchmark. Everything listens on loopback only,
//! and any failure is a panic.

mod api;
mod audit;
mod cluster;
mod config;
mod control_plane;
mod fake_containers;
mod files;
mod input;
mod kubelet;
mod leaky;
mod metrics;
mod nginx;
mod node;
mod pki;
mod pool;
mod process;
mod relay;
mod screen;
mod script;
mod spdy;
mod wait;
mod window;
pub mod workloads;

pub use api::{Api, fetch};
pub use audit::{Audit, Request as AuditedRequest};
pub use cluster::Cluster;
pub use config::Home;
pub use control_plane::{ADMIN_TOKEN, DEVELOPER_TOKEN, LISTER_TOKEN, READER_TOKEN, SECOND_TOKEN};
pub use files::*;
pub use kubelet::Kubelet;
pub use leaky::Leaky;
pub use metrics::Metrics;
pub use nginx::Front;
pub use node::Node;
pub use pki::{Authority, Pair};
pub use process::{Process, children, free_port, is_running, put_to_sleep, signal, tool};
pub use relay::{Line, Protocol, Relay};
pub use screen::Screen;
pub use script::{Exchange, Script};
pub use serde_json::{Value as Json, json};
pub use wait::{eventually, wait_equal, wait_for, wait_until};
pub use window::{Window, keys};
