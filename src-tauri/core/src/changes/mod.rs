//! Changes to a cluster. Every one takes the same path:
//!
//! 1. `actions` turns a [`Change`] into steps, one for each object.
//! 2. `dry_run` has the server turn each step into a pair: the object before and after.
//! 3. `effects` computes losses, warnings, the typed name and undoability from the pair, and from nothing else.
//! 4. `previews` keeps the result under a token.
//! 5. `commit` runs as a task: `verify` checks that a pair still holds, and `send` writes the object.
//! 6. `records` keeps what happened, in the journal. `settle` finds out what a lost answer said.
//!
//! Invariants:
//! - Only [`client::Client`] sends a write, and it asks the policy each time.
//! - A write is in the journal before it is sent.
//! - A write names the resource version that was checked, so it takes effect once at most.
//! - A Secret's values never reach the journal.

mod access;
mod actions;
mod address;
mod change;
mod client;
mod commit;
mod contexts;
mod drafts;
mod drain;
mod dry_run;
mod effects;
mod fields;
mod managed_fields;
mod merge;
mod outcome;
mod pair;
mod plan;
mod previews;
mod record;
mod records;
mod report;
mod revisions;
mod rollout;
mod schema;
mod secret;
mod send;
mod service;
mod settle;
mod shown;
mod step;
mod undo;
mod verify;

pub use access::forbidden;
pub use address::Address;
pub use change::{
    Cascade, Change, CommitRequest, DebugRequest, Deletion, Draining, Manifests, ObjectRef, Rewrite, Side,
};
pub use report::{
    ChangeRecord, ChangeState, DebugPreview, Effect, Eviction, ObjectPreview, ObjectResult, Outcome, Preview, Progress,
    ProgressState, UnfinishedDrain,
};
pub use revisions::{Past, Revision, revisions};
pub use rollout::WORKLOADS;
pub use schema::{Schema, schema};
pub use service::Changes;
pub use shown::{Shown, diff, diff_texts, read, yaml};
