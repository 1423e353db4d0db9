//! Changes to a cluster. Every one takes the same path:
//!
//! 1. `actions` turns a [`Change`] into steps, one for each object.
//! 2. `dry_run` has the server turn each step into a pair: the object before and after.
//! 3. `effects` computes losses, warnings, the typed name and undoability from the pair, and from nothing else.
//! 4. `previews` keeps the result under a token.
//! 5. `commit` runs as a task: `verify` checks that a pair still holds, and `send` writes the object.
//! 6. `records` keeps what happened in the journal. `lost_writes` finds out the outcome of a write that got no answer.
//!
//! Invariants:
//! - Only [`client::ChangeClient`] sends a write, and it asks the policy each time. The one exception is the
//!   deletion of Kubetend's own debug pods, which no lock holds up. Helm's writes go through a loan, which asks the
//!   policy too.
//! - A write is in the journal before it is sent.
//! - A write names the resource version that was checked, so it takes effect once at most.
//! - A Secret's values never reach the journal.

mod access;
mod actions;
mod address;
mod change;
mod client;
mod command_line;
mod commit;
mod contexts;
mod debug_pods;
mod drafts;
mod drain;
mod dry_run;
mod effects;
mod errors;
mod follow_up;
mod helm;
mod infer_outcome;
mod lost_writes;
mod managed_fields;
mod manifest_folder;
mod merge;
mod pair;
mod plan;
mod planner;
mod previews;
mod progress;
mod records;
mod related;
mod report;
mod restore_managers;
mod retries;
mod revisions;
mod rollout;
mod scale;
mod schema;
mod secret;
mod send;
mod service;
mod shown;
mod start;
mod step;
mod stored_manifests;
mod tracker;
mod undo;
mod verify;

pub use access::forbidden;
pub use actions::node_shell::shell_command as node_shell_command;
pub use actions::{KeyChanges, KeyValue, Promotion};
pub use address::Address;
pub use change::{
    Cascade, Change, CommitRequest, DebugRequest, Deletion, Draining, Manifests, NodeShellRequest, ObjectRef, Rewrite,
    Side,
};
pub use helm::{HelmProgram, HelmRollback, HelmUpgrade, ReleaseRef};
pub use manifest_folder::read_folder;
pub use progress::{Eviction, Progress, ProgressState};
pub use report::{
    ChangeRecord, ChangeState, Consequence, ConsequenceKind, DebugPreview, Effect, ManagedChange, NodeShellPreview,
    ObjectDiff, ObjectPreview, ObjectResult, Outcome, Preview, UnfinishedDrain,
};
pub use revisions::{Revision, WorkloadRevision, revisions};
pub use schema::{Schema, schema};
pub use secret::{as_stored, hide_values_of_namespace};
pub use service::Changes;
pub use shown::{Shown, diff, read, read_copy, yaml};
