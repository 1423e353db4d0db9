//! A registry of connections to Kubernetes clusters that follows kubeconfig files.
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

// The layers, from the top down. Each imports only from those below it, and never through this file.
mod api;

mod insight;

mod view;

mod changes;

mod workloads;

mod watch;

mod streams;

mod policy;

mod settings;

mod journal;

mod registry;

mod cluster;

mod kubeconfig;

mod yaml;

mod disk;
mod json;
mod memory;
mod object;
mod secret_annotations;
mod util;

mod model;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod checks;

pub use api::{Defunct, DefunctCause, DeletePreview, Edit, Kubetend, Options};
pub use changes::{
    Cascade, Change, ChangeRecord, ChangeState, CommitRequest, DebugPreview, DebugRequest, Deletion, Draining, Effect,
    Eviction, Manifests, ObjectPreview, ObjectRef, ObjectResult, Outcome, Preview, Progress, ProgressState, Revision,
    Rewrite, Schema, Shown, Side, UnfinishedDrain,
};
pub use cluster::{Kind, KindList};
pub use insight::{
    Answer, Chapter, Comparison, Drift, DriftCell, DriftRow, Fact, Gauge, Insight, InsightFrame, InsightSource, Link,
    Moment, MomentKind, Pairing, Problems, Question, Release, ReleaseContent, Sameness, Summary, Target, Trouble,
    TroubleGroup,
};
/// The version of kube that [`Kubetend::client`] belongs to.
pub use kube;
pub use kubeconfig::{
    Colour, ContextInfo, ContextList, Lock, LoginMethod, Mark, Problem, Production, SourceInfo,
    edit::{Choice, Clash, EditRecord, ImportEntry, ImportPreview, ImportSource, Resolution, Section},
};
pub use model::{
    Checkup, ConnectionInfo, ConnectionKind, ConnectionTest, ContextsChanged, Error, ErrorCode, Event, ForwardInfo,
    ForwardRequest, HistoryEntry, LogTarget, LoginInfo, LoginPrompt, Port, Remark, Rename, Result, Shape, Stage,
    Status, Step, StepOutcome, StopReason, TerminalSize, Traffic, WatchRequest, WatcherInfo, WatcherState,
    WatcherStopped,
};
pub use streams::{Copied, CopyRequest, Terminal, TerminalRequest, TerminalUpdate};
pub use tokio_util::sync::CancellationToken;
pub use view::{Frame, Row, RowId, Sort, SourceStatus, View, ViewQuery, ViewSource};
pub use watch::{Batch, Cell, Column, Found, Item, Subscription, Tone};
pub use workloads::{
    ContainerLog, ContainerLogState, Forwarding, LogFrame, LogLevel, LogLine, LogQuery, LogRequest, LogSource,
    LogSourceStatus, Logs, SavedLog, StyledText,
};
