//! Plans the actions on Argo CD's and Flux's objects.

mod consequences;
mod owners;
mod pause;
mod requests;

use kubetend_common::Result;
use kubetend_kinds::gitops::GitOpsObject;

pub use self::{
    consequences::add_controller_consequences,
    pause::{pause_owners, resume, suspend},
    requests::{refresh, sync},
};
use crate::changes::planner::{LiveObject, unsupported_kind};

/// `done` is the verb for the error about any other kind, such as "synced".
fn parse(live: &LiveObject, done: &str) -> Result<GitOpsObject> {
    GitOpsObject::parse(&live.address.kind.resource, &live.object).ok_or_else(|| unsupported_kind(&live.address, done))
}
