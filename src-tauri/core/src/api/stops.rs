//! How long a stop by hand holds, and for whom.

use super::Kubetend;

impl Kubetend {
    /// A handle for views that are opened again and again, as those of a window are.
    ///
    /// Its subscriptions, views, logs and insights do not start what was stopped by hand. They show it as
    /// stopped, and start it when that stop is resumed anywhere, or when a removed context comes back.
    pub fn keep_stopped(&self) -> Self {
        Self { policy: self.policy.clone().keep_stopped(), ..self.clone() }
    }

    /// Ends every stop by hand in a context. What was opened with [`keep_stopped`](Self::keep_stopped) starts again.
    pub fn resume_context(&self, context: &str) {
        self.policy.stops.resume_context(context);
    }
}
