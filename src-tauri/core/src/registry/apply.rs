//! The one place where a change of the files reaches the watchers.

use std::{collections::HashSet, sync::Arc};

use super::{Closing, Event, Registry, StopReason, Target};
use crate::{
    kubeconfig::{Change, ContextsChanged, Diff, Snapshot},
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
        let record = |id: &str, what: String| self.journal.record(Some(id), format!("config changed: {what}"));
        let old = {
            let mut state = self.state.lock();
            let old = std::mem::replace(&mut state.snapshot, snapshot.clone());
            let name = |id: &str| old.contexts.get(id).map_or(id, |context| &context.info.name).to_owned();
            for id in &diff.removed {
                retired.extend(state.clusters.remove(id));
                let watchers = state.select(Target::Context(id));
                if !watchers.is_empty() {
                    event.stopped.insert(id.clone(), watchers.len());
                }
                if !watchers.is_empty() || diff.removed.len() <= FEW {
                    let rename = diff
                        .renamed
                        .iter()
                        .find(|rename| rename.from == *id)
                        .and_then(|rename| snapshot.contexts.get(&rename.to));
                    let fate = rename.map_or("removed".into(), |to| format!("renamed to {}", to.info.name));
                    record(id, format!("{} {fate}; {} stopped", name(id), count(watchers.len(), "watcher")));
                }
                watchers.iter().for_each(|watcher| state.remove(*watcher, StopReason::ContextRemoved, &mut closing));
            }
            for (id, change) in &diff.changed {
                let what = match change {
                    Change::Server => "server",
                    Change::Connection => "connection settings",
                    Change::Credentials => "credentials",
                    Change::Details => continue,
                };
                retired.extend(state.clusters.remove(id));
                let watchers = state.select(Target::Context(id));
                if !watchers.is_empty() || diff.changed.len() <= FEW {
                    record(id, format!("{what} of {}; {} restarted", name(id), count(watchers.len(), "watcher")));
                }
                for watcher in watchers {
                    self.rerun(&mut state, watcher, (*change == Change::Server).then_some(&mut closing));
                }
            }
            old
        };
        // The old clients go only now, so that a login that the new ones share is not run again.
        closing.scopes.extend(retired.into_iter().map(|cluster| cluster.retire()));
        self.close(closing).await;
        self.logins.forget_unused();
        self.record_the_rest(&old, &snapshot, &diff);

        let listing_changed = old.current_context != snapshot.current_context
            || old.problems != snapshot.problems
            || old.sources != snapshot.sources;
        if listing_changed || !diff.is_empty() {
            self.journal.emit(Event::ConfigChanged);
        }
        if !diff.is_empty() {
            let changed = diff.changed.into_iter().map(|(id, _)| id).collect();
            self.journal.emit(Event::ContextsChanged(ContextsChanged {
                added: diff.added,
                removed: diff.removed,
                changed,
                renamed: diff.renamed,
                ..event
            }));
        }
    }

    fn record_the_rest(&self, old: &Snapshot, new: &Snapshot, diff: &Diff) {
        for (number, verb) in
            [(diff.added.len(), "added"), (diff.removed.len(), "removed"), (diff.changed.len(), "changed")]
        {
            if number > FEW {
                self.journal.record(None, format!("config changed: {} {verb}", count(number, "context")));
            }
        }
        let is_new = |id: &&String| diff.added.len() <= FEW && !diff.renamed.iter().any(|rename| rename.to == **id);
        for context in diff.added.iter().filter(is_new).filter_map(|id| new.contexts.get(id)) {
            self.journal.record(Some(&context.info.id), format!("config changed: {} added", context.info.name));
        }
        let known: HashSet<_> = old.problems.iter().collect();
        for problem in new.problems.iter().filter(|problem| !known.contains(problem)).take(FEW) {
            self.journal.record(None, format!("problem in {}: {}", problem.source, problem.message));
        }
    }
}
