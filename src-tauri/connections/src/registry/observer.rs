//! How the registry informs the layer that remembers which jobs the user has stopped.

use kubetend_kubeconfig::Diff;

/// Every method is called under the registry's lock: it must be quick, and must not call back into the registry.
pub trait StopObserver: Send + Sync {
    /// The user has stopped a whole context.
    fn context_stopped(&self, context: &str);

    /// The user has stopped the job that has this [`stop_key`](super::Job::stop_key).
    fn job_stopped(&self, context: &str, key: String);

    fn contexts_changed(&self, diff: &Diff);
}
