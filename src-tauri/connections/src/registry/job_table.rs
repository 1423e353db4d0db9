//! The registry's table of jobs, and the cleanup that is left to do when a job is removed from it.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use kubetend_client::{Cluster, Scope};
use kubetend_common::{Status, text::count};
use kubetend_kubeconfig::Rename;
use tokio::{sync::watch, time::Instant};
use tokio_util::sync::DropGuard;

use super::{DeferredDrop, Disruption, Job};
use crate::model::ConnectionInfo;

pub(super) struct JobEntry {
    pub job: Arc<dyn Job>,
    pub context: String,
    pub started_at: i64,
    /// The scope of the current run.
    pub run_scope: Scope,
    /// The parent of the scopes of all the job's runs. Waiting for it waits for them all.
    pub all_runs: Scope,
    /// How many `JobGuard`s keep the job running.
    pub guards: usize,
    /// Set while the job has no guard.
    pub idle: Option<Idle>,
    /// The latest disruption through which the job kept its run.
    pub disruptions: watch::Sender<Option<Disruption>>,
}

pub(super) struct Idle {
    pub since: Instant,
    /// Dropping this cancels the idle stop.
    pub _stop_timer: DropGuard,
}

/// Which jobs a command is for.
#[derive(Clone, Copy)]
pub enum JobSelector<'a> {
    /// The job with this id, but only if it is a watcher.
    Watcher(&'a str),
    /// The job with this id, of any kind.
    Connection(&'a str),
    Context(&'a str),
    All,
}

impl JobSelector<'_> {
    pub(super) fn covers_context(self, id: &str) -> bool {
        matches!(self, Self::All) || matches!(self, Self::Context(context) if context == id)
    }
}

/// What has been cancelled under the lock, and must be waited for and freed outside it.
#[derive(Default)]
pub(super) struct Cleanup {
    pub scopes: Vec<Scope>,
    pub jobs: Vec<StoppedJob>,
    /// Clients whose connection stays open, and must still send the resets of the stopped jobs' streams.
    pub clusters: Vec<Arc<Cluster>>,
}

pub(super) struct StoppedJob {
    _job: Arc<dyn Job>,
    pub deferred_drop: DeferredDrop,
}

#[derive(Default)]
pub(super) struct JobTable {
    pub by_id: BTreeMap<u64, JobEntry>,
    /// The id of each shared job, by its share key.
    pub by_share_key: HashMap<String, u64>,
    pub last_id: u64,
}

impl JobTable {
    pub fn select(&self, target: JobSelector<'_>) -> Vec<u64> {
        match target {
            JobSelector::Watcher(id) => self.find_id(id).filter(|id| self.is_watcher(*id)).into_iter().collect(),
            JobSelector::Connection(id) => self.find_id(id).into_iter().collect(),
            JobSelector::Context(_) | JobSelector::All => {
                let covered = self.by_id.iter().filter(|(_, entry)| target.covers_context(&entry.context));
                covered.map(|(id, _)| *id).collect()
            }
        }
    }

    /// Parses an id, and returns it if a job has it.
    fn find_id(&self, id: &str) -> Option<u64> {
        id.parse().ok().filter(|id| self.by_id.contains_key(id))
    }

    fn is_watcher(&self, id: u64) -> bool {
        self.by_id.get(&id).is_some_and(|entry| entry.job.is_watcher())
    }

    /// Returns the jobs that have no guard, the longest idle first.
    pub fn idle_ids(&self) -> Vec<u64> {
        let mut idle: Vec<_> =
            self.by_id.iter().filter_map(|(id, entry)| Some((entry.idle.as_ref()?.since, *id))).collect();
        idle.sort_unstable();
        idle.into_iter().map(|(_, id)| id).collect()
    }

    /// Takes out the jobs that follow these renames, and gives each its context's new id.
    pub fn take_renamed(&mut self, renames: &[Rename]) -> Vec<(u64, JobEntry)> {
        let follow_rename = |_: &u64, entry: &mut JobEntry| {
            let rename = renames.iter().find(|rename| rename.from == entry.context);
            let Some(rename) = rename.filter(|_| entry.job.follows_renames()) else { return false };
            entry.context.clone_from(&rename.to);
            true
        };
        self.by_id.extract_if(.., follow_rename).collect()
    }

    /// Removes a job, cancels its runs, and tells it that it has stopped. Returns the job's context.
    pub fn remove(&mut self, id: u64, status: Status, cleanup: &mut Cleanup) -> Option<String> {
        let entry = self.by_id.remove(&id)?;
        if let Some(key) = entry.job.share_key() {
            self.by_share_key.remove(&key);
        }
        entry.all_runs.cancel();
        let deferred_drop = entry.job.stop(status);
        cleanup.jobs.push(StoppedJob { _job: entry.job, deferred_drop });
        cleanup.scopes.push(entry.all_runs);
        Some(entry.context)
    }

    /// Counts jobs by kind for the event log, as in "0 watchers" or "2 watchers and 1 task".
    pub fn count_by_kind(&self, ids: &[u64]) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        for entry in ids.iter().filter_map(|id| self.by_id.get(id)) {
            *counts.entry(entry.job.noun()).or_default() += 1;
        }
        let parts: Vec<_> = counts.into_iter().rev().map(|(noun, amount)| count(amount, noun)).collect();
        if parts.is_empty() { count(0, "watcher") } else { parts.join(" and ") }
    }
}

impl JobEntry {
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
            loan: None,
        };
        self.job.report(&mut info);
        info
    }
}
