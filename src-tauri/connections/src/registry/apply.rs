//! The one place where a change of the kubeconfig files reaches the jobs.

use std::{collections::HashSet, sync::Arc};

use kubetend_client::Cluster;
use kubetend_common::{Status, StopReason, text::count};
use kubetend_kubeconfig::{ContextChange, Diff, Snapshot};

use super::{Cleanup, Disruption, JobSelector, Reaction, Registry, State};
use crate::model::{ContextsChanged, Event};

/// If a change affects more contexts than this, the history gets one line for all of them, not one for each.
const MAX_LISTED: usize = 5;

/// One change of the kubeconfig, and what applying it has produced so far.
struct ConfigChange<'a> {
    old: &'a Snapshot,
    diff: &'a Diff,
    cleanup: Cleanup,
    /// The clients that the change has made obsolete.
    old_clients: Vec<Arc<Cluster>>,
    event: ContextsChanged,
}

impl<'a> ConfigChange<'a> {
    /// The name that a context had before the change.
    fn old_name(&self, id: &'a str) -> &'a str {
        self.old.contexts.get(id).map_or(id, |context| &context.info.name)
    }
}

impl Registry {
    /// Replaces the snapshot. `diff` must lead from the current snapshot to the new one.
    /// Only one call may run at a time.
    pub async fn apply(self: &Arc<Self>, snapshot: Snapshot, diff: Diff) {
        let new = Arc::new(snapshot);
        let old;
        let ConfigChange { cleanup, event, .. } = {
            let mut state = self.state.lock();
            old = std::mem::replace(&mut state.snapshot, new.clone());
            self.apply_to_jobs(&mut state, &old, &diff)
        };
        self.spawn_cleanup(cleanup).await.ok();
        self.logins.forget_unused();
        self.record_summary(&old, &new, &diff);

        let listing_changed =
            old.current_context != new.current_context || old.problems != new.problems || old.sources != new.sources;
        if listing_changed || !diff.is_empty() {
            self.event_log.emit(Event::ConfigChanged);
        }
        if !diff.is_empty() {
            let changed = diff.changed.into_iter().map(|(id, _)| id).collect();
            self.event_log.emit(Event::ContextsChanged(ContextsChanged {
                added: diff.added,
                removed: diff.removed,
                changed,
                renamed: diff.renamed,
                ..event
            }));
        }
    }

    /// `state` must already hold the new snapshot.
    fn apply_to_jobs<'a>(self: &Arc<Self>, state: &mut State, old: &'a Snapshot, diff: &'a Diff) -> ConfigChange<'a> {
        let mut change = ConfigChange {
            old,
            diff,
            cleanup: Cleanup::default(),
            old_clients: Vec::new(),
            event: ContextsChanged::default(),
        };
        // These jobs are out of the table meanwhile, so that nothing that happens to either id reaches them.
        let renamed_jobs = state.jobs.take_renamed(&diff.renamed);
        // A renamed context's old id counts as removed, even if another context has taken that id over.
        let renamed_from = diff.renamed.iter().map(|rename| &rename.from);
        let reused_ids: HashSet<_> = renamed_from.filter(|id| state.snapshot.contexts.contains_key(*id)).collect();
        for id in diff.removed.iter().chain(reused_ids.iter().copied()) {
            self.remove_context(state, id, &mut change);
        }
        for (id, aspect) in diff.changed.iter().filter(|(id, _)| !reused_ids.contains(id)) {
            self.change_context(state, id, aspect, &mut change);
        }
        state.jobs.by_id.extend(renamed_jobs);
        if let Some(observer) = self.observer.get() {
            observer.contexts_changed(diff);
        }
        // The old clients are retired last, so that a login that the new clients share is not run again.
        change.cleanup.scopes.extend(change.old_clients.drain(..).map(|cluster| cluster.retire()));
        change
    }

    /// Stops the jobs of a context that was removed or renamed.
    fn remove_context(&self, state: &mut State, id: &str, change: &mut ConfigChange<'_>) {
        change.old_clients.extend(state.clusters.remove(id));
        state.cancel_server_token(id);
        let job_ids = state.jobs.select(JobSelector::Context(id));
        if job_ids.is_empty() && change.diff.removed.len() > MAX_LISTED {
            return;
        }

        // The event lists the jobs that are not watchers, and only counts the watchers.
        let mut watchers = 0;
        for (job_id, entry) in state.jobs.by_id.iter().filter(|(_, entry)| entry.context == id) {
            if entry.job.is_watcher() {
                watchers += 1;
            } else {
                change.event.ended.push(entry.info(*job_id));
            }
        }
        if watchers > 0 {
            change.event.stopped.insert(id.to_owned(), watchers);
        }

        let renamed_to = change.diff.renamed.iter().find(|rename| rename.from == id).map(|rename| rename.to.clone());
        let successor = renamed_to.as_ref().and_then(|new_id| state.snapshot.contexts.get(new_id));
        let what = successor.map_or("removed".into(), |context| format!("renamed to {}", context.info.name));
        let name = change.old_name(id);
        let jobs = state.jobs.count_by_kind(&job_ids);
        self.event_log.record(Some(id), format!("config changed: {name} {what}; {jobs} stopped"));

        let mut status = Status::stopped(StopReason::ContextRemoved, None);
        status.renamed_to = renamed_to;
        for job_id in job_ids {
            state.remove(job_id, status.clone(), &mut change.cleanup);
        }
    }

    /// Replaces the client of a context whose settings have changed, and lets its jobs react.
    fn change_context(
        self: &Arc<Self>,
        state: &mut State,
        id: &str,
        aspect: &ContextChange,
        change: &mut ConfigChange<'_>,
    ) {
        let (disruption, what) = match aspect {
            ContextChange::Server => (Disruption::Server, "server"),
            ContextChange::Connection => (Disruption::Connection, "connection settings"),
            ContextChange::Credentials if !state.client_wrote_credentials(id) => {
                (Disruption::Credentials, "credentials")
            }
            ContextChange::Credentials | ContextChange::Details => return,
        };
        change.old_clients.extend(state.clusters.remove(id));
        if disruption == Disruption::Server {
            state.cancel_server_token(id);
            change.event.repointed.push(id.to_owned());
        }
        let job_ids = state.jobs.select(JobSelector::Context(id));
        if !job_ids.is_empty() || change.diff.changed.len() <= MAX_LISTED {
            let name = change.old_name(id);
            let reactions = describe_reactions(state, &job_ids, disruption);
            self.event_log.record(Some(id), format!("config changed: {what} of {name}; {reactions}"));
        }
        for job_id in job_ids {
            self.disrupt(state, job_id, disruption, &mut change.cleanup);
        }
    }

    /// Records the totals of a large change, the added contexts, and the new problems in the files.
    fn record_summary(&self, old: &Snapshot, new: &Snapshot, diff: &Diff) {
        for (number, verb) in
            [(diff.added.len(), "added"), (diff.removed.len(), "removed"), (diff.changed.len(), "changed")]
        {
            if number > MAX_LISTED {
                self.event_log.record(None, format!("config changed: {} {verb}", count(number, "context")));
            }
        }
        if diff.added.len() <= MAX_LISTED {
            let is_renamed = |id: &String| diff.renamed.iter().any(|rename| rename.to == *id);
            for context in diff.added.iter().filter(|id| !is_renamed(id)).filter_map(|id| new.contexts.get(id)) {
                self.event_log.record(Some(&context.info.id), format!("config changed: {} added", context.info.name));
            }
        }
        let known: HashSet<_> = old.problems.iter().collect();
        for problem in new.problems.iter().filter(|problem| !known.contains(problem)).take(MAX_LISTED) {
            self.event_log.record(None, format!("problem in {}: {}", problem.source, problem.message));
        }
    }
}

impl State {
    /// Whether the context's new credentials are only tokens that its own client wrote back to the file.
    fn client_wrote_credentials(&self, id: &str) -> bool {
        let Some(cluster) = self.clusters.get(id) else { return false };
        self.snapshot.contexts.get(id).is_some_and(|context| cluster.is_own_token_refresh(context))
    }

    fn cancel_server_token(&mut self, context: &str) {
        if let Some(server_token) = self.server_tokens.remove(context) {
            server_token.cancel();
        }
    }
}

/// Says what a disruption will do to jobs, as in "2 watchers restarted" or "1 watcher restarted, 1 task stopped".
fn describe_reactions(state: &State, job_ids: &[u64], disruption: Disruption) -> String {
    let mut restarted = Vec::new();
    let mut stopped = Vec::new();
    for id in job_ids {
        match state.jobs.by_id.get(id).map(|entry| entry.job.react(disruption)) {
            Some(Reaction::Keep) => {}
            Some(Reaction::Rerun) => restarted.push(*id),
            Some(Reaction::Stop(_)) | None => stopped.push(*id),
        }
    }
    let restarted = state.jobs.count_by_kind(&restarted);
    if stopped.is_empty() {
        return format!("{restarted} restarted");
    }
    format!("{restarted} restarted, {} stopped", state.jobs.count_by_kind(&stopped))
}
