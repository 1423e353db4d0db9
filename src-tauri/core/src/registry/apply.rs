//! The one place where a change of the files reaches the jobs.

use std::{collections::HashSet, sync::Arc};

use super::{Closing, Disruption, Reaction, Registry, State, Target};
use crate::{
    kubeconfig::{Aspect, Diff, Snapshot},
    model::{ContextsChanged, Event, Status, StopReason},
    util::count,
};

/// More contexts than this get one line in the history, not one each.
const FEW: usize = 5;

impl Registry {
    /// `diff` leads from the present snapshot to this one. Only one call may run at a time.
    pub async fn apply(self: &Arc<Self>, snapshot: Snapshot, diff: Diff) {
        let snapshot = Arc::new(snapshot);
        let mut closing = Closing::default();
        let mut event = ContextsChanged::default();
        let mut retired = Vec::new();
        let old = {
            let mut state = self.state.lock();
            let old = std::mem::replace(&mut state.snapshot, snapshot.clone());
            let name = |id: &str| old.contexts.get(id).map_or(id, |context| &context.info.name).to_owned();
            // A renamed context has left its id, even if another has taken that over.
            let left_behind =
                diff.renamed.iter().map(|rename| &rename.from).filter(|id| snapshot.contexts.contains_key(*id));
            let left_behind: HashSet<_> = left_behind.collect();
            for id in diff.removed.iter().chain(left_behind.iter().copied()) {
                retired.extend(state.clusters.remove(id));
                state.cancel_server_token(id);
                let others = state.slots.by_id.iter().filter(|(_, slot)| slot.context == *id && !slot.job.is_watcher());
                event.ended.extend(others.map(|(id, slot)| slot.info(*id)));
                if let watchers @ 1.. = self.apply_removal(&mut state, id, &name(id), &diff, &mut closing) {
                    event.stopped.insert(id.clone(), watchers);
                }
            }
            for (id, change) in diff.changed.iter().filter(|(id, _)| !left_behind.contains(id)) {
                let is_our_own =
                    || state.clusters.get(id).zip(snapshot.contexts.get(id)).is_some_and(|(old, new)| old.caused(new));
                let (disruption, what) = match change {
                    Aspect::Server => (Disruption::Server, "server"),
                    Aspect::Connection => (Disruption::Connection, "connection settings"),
                    Aspect::Credentials if !is_our_own() => (Disruption::Credentials, "credentials"),
                    Aspect::Credentials | Aspect::Details => continue,
                };
                retired.extend(state.clusters.remove(id));
                if disruption == Disruption::Server {
                    state.cancel_server_token(id);
                    event.repointed.push(id.clone());
                }
                let jobs = state.slots.select(Target::Context(id));
                if !jobs.is_empty() || diff.changed.len() <= FEW {
                    self.event_log.record(
                        Some(id),
                        format!("config changed: {what} of {}; {}", name(id), fates(&state, &jobs, disruption)),
                    );
                }
                for job in jobs {
                    self.disruption(&mut state, job, disruption, &mut closing);
                }
            }
            if let Some(observer) = self.observer.get() {
                observer.contexts_changed(&diff);
            }
            // The old clients go only now, so that a login that the new ones share is not run again.
            closing.scopes.extend(retired.drain(..).map(|cluster| cluster.retire()));
            old
        };
        self.close(closing).await.ok();
        self.logins.forget_unused();
        self.record_the_rest(&old, &snapshot, &diff);

        let listing_changed = old.current_context != snapshot.current_context
            || old.problems != snapshot.problems
            || old.sources != snapshot.sources;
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

    /// Returns how many watchers it stopped.
    fn apply_removal(&self, state: &mut State, id: &str, name: &str, diff: &Diff, closing: &mut Closing) -> usize {
        let jobs = state.slots.select(Target::Context(id));
        if jobs.is_empty() && diff.removed.len() > FEW {
            return 0;
        }
        let renamed_to = diff.renamed.iter().find(|rename| rename.from == id).map(|rename| rename.to.clone());
        let successor = renamed_to.as_ref().and_then(|to| state.snapshot.contexts.get(to));
        let fate = successor.map_or("removed".into(), |to| format!("renamed to {}", to.info.name));
        self.event_log.record(Some(id), format!("config changed: {name} {fate}; {} stopped", state.slots.tally(&jobs)));
        let watchers =
            jobs.iter().filter_map(|job| state.slots.by_id.get(job)).filter(|slot| slot.job.is_watcher()).count();
        let status = Status { renamed_to, ..Status::stopped(StopReason::ContextRemoved, None) };
        for job in jobs {
            state.remove(job, status.clone(), closing);
        }
        watchers
    }

    fn record_the_rest(&self, old: &Snapshot, new: &Snapshot, diff: &Diff) {
        for (number, verb) in
            [(diff.added.len(), "added"), (diff.removed.len(), "removed"), (diff.changed.len(), "changed")]
        {
            if number > FEW {
                self.event_log.record(None, format!("config changed: {} {verb}", count(number, "context")));
            }
        }
        let is_new = |id: &&String| diff.added.len() <= FEW && !diff.renamed.iter().any(|rename| rename.to == **id);
        for context in diff.added.iter().filter(is_new).filter_map(|id| new.contexts.get(id)) {
            self.event_log.record(Some(&context.info.id), format!("config changed: {} added", context.info.name));
        }
        let known: HashSet<_> = old.problems.iter().collect();
        for problem in new.problems.iter().filter(|problem| !known.contains(problem)).take(FEW) {
            self.event_log.record(None, format!("problem in {}: {}", problem.source, problem.message));
        }
    }
}

impl State {
    fn cancel_server_token(&mut self, context: &str) {
        if let Some(server_token) = self.server_tokens.remove(context) {
            server_token.cancel();
        }
    }
}

/// "2 watchers restarted", "1 watcher restarted, 1 task stopped".
fn fates(state: &State, jobs: &[u64], disruption: Disruption) -> String {
    let reaction = |job: &u64| state.slots.by_id.get(job).map(|slot| slot.job.react(disruption));
    let (restarted, rest): (Vec<_>, Vec<_>) = jobs.iter().partition(|job| reaction(job) == Some(Reaction::Rerun));
    let stopped: Vec<_> = rest.into_iter().filter(|job| reaction(job) != Some(Reaction::Keep)).collect();
    let stopped = if stopped.is_empty() { String::new() } else { format!(", {} stopped", state.slots.tally(&stopped)) };
    format!("{} restarted{stopped}", state.slots.tally(&restarted))
}
