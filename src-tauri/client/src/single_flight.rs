//! Lets concurrent callers share one run of a future, such as a dial, a login or a round of discovery.
//!
//! The callers own the future together, so it is dropped when the last of them is.

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared, WeakShared},
};

pub struct SingleFlight<T>(Option<WeakShared<BoxFuture<'static, T>>>);

impl<T> Default for SingleFlight<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> SingleFlight<T> {
    /// Returns the future that is still running, or else a new one from `start`.
    pub fn join<F>(&mut self, start: impl FnOnce() -> F) -> Shared<BoxFuture<'static, T>>
    where
        F: Future<Output = T> + Send + 'static,
    {
        let running = self.0.as_ref().and_then(WeakShared::upgrade).filter(|future| future.peek().is_none());
        running.unwrap_or_else(|| {
            let future = start().boxed().shared();
            self.0 = future.downgrade();
            future
        })
    }
}
