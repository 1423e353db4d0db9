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

// Each module imports only from those that are declared after it, and never through this file.
mod api;

mod insight;

mod prometheus;

mod view;

mod user_actions;

mod changes;

mod loans;

mod helm_record;

mod yaml_folder;

mod home_path;

mod policy;

mod settings;

mod journal;

#[cfg(any(test, feature = "test-util"))]
#[doc(hidden)]
pub mod checks;

pub use api::{ActionCall, Defunct, DefunctCause, DeletePreview, Edit, Kubetend, LocalTerminalRequest, Options};
pub use changes::{
    Cascade, Change, ChangeRecord, ChangeState, CommitRequest, Consequence, ConsequenceKind, DebugPreview,
    DebugRequest, Deletion, Draining, Effect, Eviction, HelmRollback, HelmUpgrade, KeyChanges, KeyValue, ManagedChange,
    Manifests, NodeShellPreview, NodeShellRequest, ObjectDiff, ObjectPreview, ObjectRef, ObjectResult, Outcome,
    Preview, Progress, ProgressState, Promotion, ReleaseRef, Revision, Rewrite, Schema, Shown, Side, UnfinishedDrain,
};
pub use insight::{
    AllowedSubjects, Answer, Comparison, ContextOverview, Drift, DriftCell, DriftRow, FieldDifference, GitOpsList,
    GitOpsRow, Insight, InsightFrame, InsightSource, Moment, MomentKind, Owner, Pairing, Problems, Question, Release,
    ReleaseContent, ReleaseObject, Sameness, Trouble, TroubleGroup, UrlPath, VerdictCounts, WhoCan,
};
/// The version of kube that [`Kubetend::client`] belongs to.
pub use kube;
pub use kubetend_client::{Checkup, ConnectionTest, Kind, KindList, LoginInfo, Stage, Step, StepOutcome};
pub use kubetend_common::{
    Error, ErrorCode, LoginPrompt, Remark, Result, Shape, Status, StopReason, TerminalSize, WatchRequest, WatcherState,
};
pub use kubetend_connections::{
    model::{
        ConnectionInfo, ConnectionKind, ContextsChanged, Event, ForwardInfo, ForwardRequest, HistoryEntry, LoanInfo,
        Port, Traffic, WatcherInfo, WatcherStopped,
    },
    streams::{
        Copied, CopyRequest, FolderEntry, PathContent, PathRequest, Terminal, TerminalRequest, TerminalUpdate,
        UploadPreview,
    },
    watch::{Batch, Cell, Column, Found, Item, Subscription},
    workloads::{
        ContainerLog, ContainerLogState, Forwarding, LogFrame, LogLevel, LogLine, LogQuery, LogRequest, LogSource,
        LogSourceStatus, Logs, SavedLog, StyledText,
    },
};
pub use kubetend_kinds::{
    access::{AllowedSubject, GrantedRole, PolicyRule, Subject, SubjectKind},
    custom::RuleAction,
    gitops::{Origin, SyncMode, SyncStatus},
    health::{Tone, Verdict},
    summary::{Chapter, ChapterLayout, ConditionRow, Fact, Gauge, Link, Summary, Target},
    usage::{ChartKind, ContainerUsage, RequestSuggestion, Threshold},
};
pub use kubetend_kubeconfig::{
    Colour, ContextInfo, ContextList, Lock, LoginMethod, Mark, Problem, Production, Rename, SourceInfo,
    edit::{Choice, Clash, EditRecord, ImportEntry, ImportPreview, ImportSource, Resolution, Section},
};
pub use loans::{Loan, LoanHandle, LoanRequest};
pub use prometheus::{Chart, ChartMark, ChartSeries, Usage, UsageCharts, UsageFrame, UsageRequest};
pub use tokio_util::sync::CancellationToken;
pub use user_actions::{ImportedActions, UserAction, UserActions};
pub use view::{Frame, Row, RowId, Sort, SourceStatus, View, ViewQuery, ViewSource};
