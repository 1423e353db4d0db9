//! Changes to a cluster. Every one takes the same path: a [`Change`] becomes a plan of steps, the
//! server tries those as a dry run, and a token stands for the result until it is committed.
//!
//! Invariants:
//! - Only [`wire::Wire::send`] sends a change, and it asks the context's lock each time.
//! - A step reads its object anew, checks the uid, and writes only if the version is still the one it read.
//! - A request whose answer was lost is never sent again. The object is read to find out.
//! - What is kept for a commit or an undo is in memory alone, and goes with its context.

mod access;
mod actions;
mod address;
mod change;
mod commit;
mod drain;
mod keepers;
mod ledger;
mod merge;
mod plan;
mod record;
mod report;
mod revisions;
mod rollout;
mod schema;
mod secret;
mod shown;
mod step;
mod wire;

pub use access::forbidden;
pub use address::Address;
pub use change::{Cascade, Change, Deletion, Draining, Manifests, ObjectRef, Rewrite, Side};
pub use ledger::{Ledger, Limit};
pub use report::{
    ChangeRecord, ChangeState, Effect, Eviction, ObjectPreview, ObjectResult, Preview, Progress, ProgressState,
};
pub use revisions::{Past, Revision, revisions};
pub use rollout::WORKLOADS;
pub use schema::{Schema, schema};
pub use shown::{Shown, diff, diff_texts, read, yaml};
