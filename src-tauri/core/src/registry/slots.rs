//! The registry's table of jobs, and what taking one out leaves to be done.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use tokio::{sync::watch, time::Instant};
use tokio_util::sync::DropGuard;

use super::{DeferredDrop, Disruption, Job};
use crate::{
    cluster::{Cluster, Scope},
    model::{ConnectionInfo, Status},
    util::count,
};

pub(super) struct Slot {
    pub job: Arc<dyn Job>,
    pub context: String,
    pub started_at: i64,
    /// The present run.
    pub run: Scope,
    /// The parent of its runs. Waiting for it waits for them all.
    pub life: Scope,
    pub guards: usize,
    /// Since when it has no `JobGuard`. Dropping the `DropGuard` cancels the idle stop.
    pub idle: Option<(Instant, DropGuard)>,
    /// The latest that the job went on through.
    pub disruptions: watch::Sender<Option<Disruption>>,
}

/// Which jobs a command is for.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// A watcher's id. Another kind of job is not meant, even if it has this id.
    Watcher(&'a str),
    Connection(&'a str),
    Context(&'a str),
    All,
}

impl Target<'_> {
    pub(super) fn covers_context(self, id: &str) -> bool {
        matches!(self, Self::All) || matches!(self, Self::Context(context) if context == id)
    }
}

/// What has been cancelled under the lock, and is to be waited for and freed outside it.
#[derive(Default)]
pub(super) struct Closing {
    pub scopes: Vec<Scope>,
    pub jobs: Vec<(Arc<dyn Job>, DeferredDrop)>,
    /// Those whose connection goes on, with streams to be reset.
    pub clusters: Vec<Arc<Cluster>>,
}

#[derive(Default)]
pub(super) struct Slots {
    pub by_id: BTreeMap<u64, Slot>,
    pub shared: HashMap<String, u64>,
    pub last_id: u64,
}

impl Slots {
    pub fn select(&self, target: Target<'_>) -> Vec<u64> {
        let one = |id: &str| self.by_id.get_key_value(&id.parse().ok()?);
        match target {
            Target::Watcher(id) => {
                one(id).filter(|(_, slot)| slot.job.is_watcher()).map(|(id, _)| *id).into_iter().collect()
            }
            Target::Connection(id) => one(id).map(|(id, _)| *id).into_iter().collect(),
            _ => {
                self.by_id.iter().filter(|(_, slot)| target.covers_context(&slot.context)).map(|(id, _)| *id).collect()
            }
        }
    }

    /// Those without a guard, the longest idle first.
    pub fn idle(&self) -> Vec<u64> {
        let mut idle: Vec<_> = self.by_id.iter().filter_map(|(id, slot)| Some((slot.idle.as_ref()?.0, *id))).collect();
        idle.sort_unstable();
        idle.into_iter().map(|(_, id)| id).collect()
    }

    /// Returns its context.
    pub fn remove(&mut self, id: u64, status: Status, closing: &mut Closing) -> Option<String> {
        let slot = self.by_id.remove(&id)?;
        if let Some(key) = slot.job.share_key() {
            self.shared.remove(&key);
        }
        slot.life.cancel();
        let deferred_drop = slot.job.stop(status);
        closing.jobs.push((slot.job, deferred_drop));
        closing.scopes.push(slot.life);
        Some(slot.context)
    }

    /// "0 watchers", "2 watchers and 1 task".
    pub fn tally(&self, ids: &[u64]) -> String {
        let mut amounts = BTreeMap::<_, usize>::new();
        for slot in ids.iter().filter_map(|id| self.by_id.get(id)) {
            *amounts.entry(slot.job.noun()).or_default() += 1;
        }
        let parts: Vec<_> = amounts.into_iter().rev().map(|(noun, amount)| count(amount, noun)).collect();
        if parts.is_empty() { count(0, "watcher") } else { parts.join(" and ") }
    }
}

impl Slot {
    pub fn info(&self, id: u64) -> ConnectionInfo {
        let mut info = ConnectionInfo {
            id: id.to_string(),
            kind: self.job.kind(),
            context: self.context.clone(),
            state: self.job.state(),
            description: self.job.describe(),
            started_at: self.started_at,
            is_watcher: self.job.is_watcher(),
            error: None,
            traffic: None,
            earlier_credentials: false,
            forward: None,
            following: None,
        };
        self.job.report(&mut info);
        info
    }
}
