//! A registry of Kubernetes watchers and their caches that follows kubeconfig files.
//!
//! A connection to a cluster exists only while its context exists and someone wants it, and it
//! uses the credentials that are on disk now. Start with [`Kubetend`].
//!
//! ```no_run
//! # async fn example() -> kubetend_core::Result<()> {
//! use kubetend_core::{Kubetend, Options, WatchRequest};
//!
//! let kubetend = Kubetend::new(Options::new("state"), tokio::runtime::Handle::current());
//! let mut pods = kubetend.subscribe(WatchRequest::new("staging", "pods"), "example")?;
//! while let Some(batch) = pods.next().await {
//!     println!("{:?}: {} changed", batch.status.state, batch.upserted.len());
//! }
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

mod cluster;
mod error;
mod kubeconfig;
mod kubetend;
mod manage;
mod memory;
mod options;
mod registry;
mod reload;
mod settings;
#[cfg(test)]
mod typescript;
mod util;
mod view;

pub use cluster::{ConnectionTest, Kind, KindList, LoginPrompt};
pub use error::{Error, ErrorCode, Result};
/// The version of kube that [`Kubetend::client`] belongs to.
pub use kube;
pub use kubeconfig::{
    Colour, ContextInfo, ContextList, ContextsChanged, LoginMethod, Mark, Problem, Rename, SourceInfo,
    edit::{Choice, Clash, EditRecord, ImportEntry, ImportPreview, ImportSource, Resolution, Section},
};
pub use kubetend::Kubetend;
pub use manage::{DeletePreview, Edit};
pub use options::Options;
pub use registry::{
    Batch, Cell, Column, Event, HistoryEntry, Item, LogTarget, Shape, Status, StopReason, Subscription, Tone,
    WatchRequest, WatcherInfo, WatcherState, WatcherStopped,
};
pub use tokio_util::sync::CancellationToken;
pub use view::{Frame, Row, RowId, Sort, SourceStatus, View, ViewQuery, ViewSource};
