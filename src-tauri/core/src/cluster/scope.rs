//! A group of tasks that can be asked to stop, and waited for until they have.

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

    /// A part that can be cancelled alone, and that this scope waits for too.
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

    /// `None` if the scope was cancelled first. The future must be spawned: one that is held and not
    /// polled would keep the scope from ending.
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

    /// Runs work that a stop waits for, and does not cancel. It must limit its own time.
    pub fn spawn_last(&self, work: impl Future<Output = ()> + Send + 'static) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            self.tracker.spawn_on(work, &runtime);
        }
    }

    /// Returns once everything that ran here has been dropped.
    pub async fn ended(&self) {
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
    async fn cancelled_work_takes_no_further_step() {
        let (scope, (wake, woken)) = (Scope::new(CancellationToken::new()), oneshot::channel());
        let mut work = Box::pin(scope.run(woken));
        assert!(poll!(&mut work).is_pending());
        scope.cancel();
        wake.send(()).unwrap();
        assert_eq!(work.await, None);
    }
}
