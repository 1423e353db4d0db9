//! What the registry tells whoever keeps the stops by hand.

use crate::kubeconfig::Diff;

/// Every method is called under the registry's lock: it must be quick, and must not call back.
pub trait Observer: Send + Sync {
    /// A whole context was stopped by hand.
    fn context_stopped(&self, context: &str);

    /// The job that has this [`stop_key`](super::Job::stop_key) was stopped by hand.
    fn job_stopped(&self, context: &str, key: String);

    fn contexts_changed(&self, diff: &Diff);
}
