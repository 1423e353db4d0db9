//! The commands that decide whether something that the user has stopped may start again.

use super::Kubetend;

impl Kubetend {
    /// Returns a handle that does not restart what the user has stopped. Use it for views that are reopened often, such
    /// as those of a window.
    ///
    /// On an ordinary handle, opening a subscription, view, log or insight starts its watchers even if they were
    /// stopped with [`stop_watcher`](Self::stop_watcher), [`stop_context`](Self::stop_context) or the like. On this
    /// handle it reports them as stopped instead. It starts them once any caller resumes them, or when their removed
    /// context comes back.
    pub fn keep_stopped(&self) -> Self {
        Self { policy: self.policy.clone().keep_stopped(), ..self.clone() }
    }

    /// Lifts every stop that the user has made in a context.
    ///
    /// Subscriptions, views, logs and insights that were opened through [`keep_stopped`](Self::keep_stopped) start
    /// again.
    pub fn resume_context(&self, context: &str) {
        self.policy.stops.resume_context(context);
    }
}
