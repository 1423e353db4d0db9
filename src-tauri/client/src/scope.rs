//! A group of tasks that can be cancelled together, and awaited until all have ended.

use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};
use tracing::Instrument;

#[derive(Clone)]
pub struct Scope {
    token: CancellationToken,
    tracker: TaskTracker,
}

impl Scope {
    pub fn new(token: CancellationToken) -> Self {
        Self { token, tracker: TaskTracker::new() }
    }

    /// Returns a scope that can be cancelled by itself. This scope also cancels it, and waits for its tasks.
    pub fn child(&self) -> Self {
        Self { token: self.token.child_token(), tracker: self.tracker.clone() }
    }

    pub fn cancel(&self) {
        self.token.cancel();
    }

    pub fn token(&self) -> CancellationToken {
        self.token.child_token()
    }

    pub fn cancel_on_drop(&self) -> DropGuard {
        self.token.clone().drop_guard()
    }

    pub fn is_cancelled(&self) -> bool {
        self.token.is_cancelled()
    }

    /// The future yields `None` if the scope is cancelled first. The caller must spawn it, because a future that is
    /// held and not polled would keep the scope from ending.
    pub fn run<F: Future>(&self, work: F) -> impl Future<Output = Option<F::Output>> + use<F> {
        let token = self.token.clone();
        // `run_until_cancelled` would poll the work once more, and that is enough to start a login.
        self.tracker.track_future(async move {
            tokio::select! {
                biased;
                () = token.cancelled() => None,
                output = work => Some(output),
            }
        })
    }

    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.run(work).in_current_span());
    }

    /// Spawns cleanup work that [`wait`](Self::wait) waits for, but that is never cancelled. The work needs a
    /// timeout of its own.
    pub fn spawn_cleanup(&self, work: impl Future<Output = ()> + Send + 'static) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            self.tracker.spawn_on(work, &runtime);
        }
    }

    /// Returns once every future that ran in this scope has been dropped.
    pub async fn wait(&self) {
        self.tracker.close();
        self.tracker.wait().await;
    }
}

#[cfg(test)]
mod tests {
    use futures_util::poll;
    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn cancelled_work_is_not_polled_again() {
        let scope = Scope::new(CancellationToken::new());
        let (wake, woken) = oneshot::channel();
        let mut work = Box::pin(scope.run(woken));
        assert!(poll!(&mut work).is_pending());
        scope.cancel();
        wake.send(()).unwrap();
        assert_eq!(work.await, None);
    }
}
