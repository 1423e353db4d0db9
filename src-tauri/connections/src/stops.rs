//! What was stopped by hand: whole contexts, and single watchers and logs.
//!
//! A stop is kept until it is resumed or the program exits. It follows a renamed context, and outlasts a
//! removed one. It is recorded and checked under the registry's lock, so no start slips past it.
//!
//! Lock order: the registry, the stops, a listener's contexts.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Weak},
};

use kubetend_kubeconfig::{Diff, Rename};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    model::Event,
    registry::{EventLog, Registry, StopObserver},
};

/// Beyond this many stopped watchers in one context, the oldest stop is forgotten.
const MAX_WATCHERS: usize = 10_000;

pub struct Stops {
    state: Mutex<State>,
    event_log: Arc<EventLog>,
}

#[derive(Default)]
struct State {
    /// Stops are numbered from 1, in the order in which they were made.
    last_number: u64,
    contexts: HashMap<String, ContextStops>,
    listeners: Vec<Weak<ResumeListener>>,
}

/// The number of each stop in one context.
#[derive(Default)]
struct ContextStops {
    whole: Option<u64>,
    /// By [`Job::stop_key`](crate::registry::Job::stop_key).
    watchers: HashMap<String, u64>,
}

/// The stops that apply to one table, log, insight or subscription.
#[derive(Clone)]
pub struct ViewStops {
    stops: Arc<Stops>,
    /// An explicit request overrides the stops up to this number.
    overridden: Option<u64>,
}

/// Tells a view in which contexts its stopped watchers may be able to start again.
pub struct ResumeListener {
    contexts: Mutex<HashSet<String>>,
    wake: Arc<Notify>,
}

impl Stops {
    /// Records every stop by hand in the registry from now on.
    pub fn new(registry: &Registry) -> Arc<Self> {
        let stops = Arc::new(Self { state: Mutex::default(), event_log: registry.event_log.clone() });
        registry.set_observer(stops.clone());
        stops
    }

    /// Whether the whole context is stopped.
    pub fn is_stopped(&self, context: &str) -> bool {
        self.state.lock().contexts.get(context).is_some_and(|stops| stops.whole.is_some())
    }

    /// Ends every stop in a context.
    pub fn resume_context(&self, context: &str) {
        let mut state = self.state.lock();
        let Some(stops) = state.contexts.remove(context) else { return };
        state.notify(context);
        if stops.whole.is_some() {
            self.event_log.emit(Event::ConfigChanged);
        }
    }

    /// Without `keep_stopped`, the view is an explicit request, and only later stops apply to it.
    pub fn for_view(self: &Arc<Self>, keep_stopped: bool) -> ViewStops {
        let overridden = (!keep_stopped).then(|| self.state.lock().last_number);
        ViewStops { stops: self.clone(), overridden }
    }
}

impl StopObserver for Stops {
    fn context_stopped(&self, context: &str) {
        let mut state = self.state.lock();
        let number = state.next_number();
        let earlier = state.contexts.entry(context.to_owned()).or_default().whole.replace(number);
        if earlier.is_none() {
            self.event_log.emit(Event::ConfigChanged);
        }
    }

    fn job_stopped(&self, context: &str, key: String) {
        let mut state = self.state.lock();
        let number = state.next_number();
        let watchers = &mut state.contexts.entry(context.to_owned()).or_default().watchers;
        watchers.insert(key, number);
        if watchers.len() > MAX_WATCHERS {
            let oldest = watchers.values().min().copied();
            watchers.retain(|_, number| Some(*number) != oldest);
        }
    }

    fn contexts_changed(&self, diff: &Diff) {
        let mut state = self.state.lock();
        state.rename(&diff.renamed);
        for context in &diff.added {
            state.notify(context);
        }
    }
}

impl State {
    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    /// All old ids are given up before any new one is taken, since two contexts may swap theirs.
    fn rename(&mut self, renames: &[Rename]) {
        let moved: Vec<_> = renames.iter().map(|rename| (&rename.to, self.contexts.remove(&rename.from))).collect();
        for (to, stops) in moved {
            let Some(stops) = stops else { continue };
            // The stops of a removed context that had this name still hold.
            let merged = self.contexts.entry(to.clone()).or_default();
            merged.whole = merged.whole.max(stops.whole);
            merged.watchers.extend(stops.watchers);
        }
    }

    fn notify(&self, context: &str) {
        for listener in self.listeners.iter().filter_map(Weak::upgrade) {
            listener.contexts.lock().insert(context.to_owned());
            listener.wake.notify_one();
        }
    }
}

impl ViewStops {
    /// Whether the view starts again by itself when a stop ends or a removed context comes back.
    pub fn resumes_by_itself(&self) -> bool {
        self.overridden.is_none()
    }

    /// Whether the whole context is stopped for this view.
    pub fn blocks_context(&self, context: &str) -> bool {
        self.stops.state.lock().contexts.get(context).is_some_and(|stops| self.applies(stops.whole))
    }

    /// Whether this view may not start the job that has this key.
    pub fn blocks(&self, context: &str, key: &str) -> bool {
        let state = self.stops.state.lock();
        let Some(stops) = state.contexts.get(context) else { return false };
        self.applies(stops.whole) || self.applies(stops.watchers.get(key).copied())
    }

    /// Ends what blocks one job: its own stop, and that of its whole context. Other jobs' own stops stay.
    pub fn resume(&self, context: &str, key: &str) {
        let mut state = self.stops.state.lock();
        let Some(stops) = state.contexts.get_mut(context) else { return };
        let was_context_stopped = stops.whole.take().is_some();
        let was_job_stopped = stops.watchers.remove(key).is_some();
        if was_context_stopped || was_job_stopped {
            state.notify(context);
        }
        if was_context_stopped {
            self.stops.event_log.emit(Event::ConfigChanged);
        }
    }

    /// Call it before the view starts anything. It stays silent unless the view resumes by itself.
    pub fn listen(&self, wake: Arc<Notify>) -> Arc<ResumeListener> {
        let listener = Arc::new(ResumeListener { contexts: Mutex::default(), wake });
        if self.resumes_by_itself() {
            let listeners = &mut self.stops.state.lock().listeners;
            listeners.retain(|listener| listener.strong_count() > 0);
            listeners.push(Arc::downgrade(&listener));
        }
        listener
    }

    fn applies(&self, stop: Option<u64>) -> bool {
        stop.is_some_and(|number| number > self.overridden.unwrap_or(0))
    }
}

impl ResumeListener {
    /// The contexts in which a stop has ended, or that were added, since the last call.
    pub fn take(&self) -> HashSet<String> {
        std::mem::take(&mut self.contexts.lock())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stops() -> Arc<Stops> {
        Arc::new(Stops { state: Mutex::default(), event_log: Arc::new(EventLog::default()) })
    }

    #[test]
    fn a_stop_blocks_only_what_was_chosen() {
        let stops = stops();
        stops.job_stopped("a", "pods".into());
        stops.context_stopped("b");
        let view = stops.for_view(true);
        assert!(view.blocks("a", "pods"));
        assert!(!view.blocks("a", "nodes"));
        assert!(view.blocks("b", "nodes"));
        assert!(!view.blocks("c", "pods"));
        assert_eq!(["a", "b"].map(|context| stops.is_stopped(context)), [false, true]);
    }

    #[test]
    fn an_explicit_request_overrides_earlier_stops_for_itself_alone() {
        let stops = stops();
        stops.context_stopped("a");
        let explicit = stops.for_view(false);
        assert!(!explicit.blocks("a", "pods"));
        assert!(stops.for_view(true).blocks("a", "pods"));
        stops.context_stopped("a");
        assert!(explicit.blocks("a", "pods"));
    }

    #[test]
    fn resuming_one_job_leaves_the_own_stops_of_others() {
        let stops = stops();
        let view = stops.for_view(true);
        let listener = view.listen(Arc::default());
        let explicit_listener = stops.for_view(false).listen(Arc::default());
        stops.job_stopped("a", "pods".into());
        stops.job_stopped("a", "nodes".into());
        stops.context_stopped("a");
        view.resume("a", "pods");
        assert_eq!(["pods", "nodes", "events"].map(|key| view.blocks("a", key)), [false, true, false]);
        assert_eq!(listener.take(), ["a".to_owned()].into());
        assert!(explicit_listener.take().is_empty());
        stops.resume_context("a");
        assert!(!view.blocks("a", "nodes"));
    }

    #[test]
    fn stops_follow_two_contexts_that_swap_their_names() {
        let stops = stops();
        stops.context_stopped("a");
        let renamed = [("a", "b"), ("b", "a")].map(|(from, to)| Rename::new(from, to));
        stops.contexts_changed(&Diff { renamed: renamed.into(), ..Diff::default() });
        assert_eq!(["a", "b"].map(|context| stops.is_stopped(context)), [false, true]);
    }

    #[test]
    fn a_stop_holds_when_another_context_is_renamed_to_the_name_of_its_removed_one() {
        let stops = stops();
        stops.context_stopped("a");
        stops.job_stopped("fresh", "pods".into());
        let renamed = vec![Rename::new("fresh", "a")];
        stops.contexts_changed(&Diff { renamed, ..Diff::default() });
        assert!(stops.is_stopped("a"));
    }

    #[test]
    fn past_the_limit_the_oldest_stop_is_forgotten() {
        let stops = stops();
        for number in 0..=MAX_WATCHERS {
            stops.job_stopped("a", number.to_string());
        }
        assert_eq!(["0", "1"].map(|key| stops.for_view(true).blocks("a", key)), [false, true]);
    }
}
