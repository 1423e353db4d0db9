//! Detects that the process was suspended. Every connection may be dead afterwards, so all clients
//! reconnect and all jobs are told.

use std::{sync::Arc, time::Duration};

use kubetend_common::{Error, ErrorCode, clock::now_ms};

use super::{Cleanup, Disruption, JobSelector, Registry};

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const MIN_SLEEP_MS: i64 = 5000;

impl Registry {
    pub(super) fn watch_for_sleep(self: &Arc<Self>) {
        let registry = Arc::downgrade(self);
        self.runtime.spawn(self.shutdown_token.clone().run_until_cancelled_owned(async move {
            loop {
                let since = next_sleep(now_ms).await;
                let Some(registry) = registry.upgrade() else { return };
                registry.on_wake(since);
            }
        }));
    }

    fn on_wake(self: &Arc<Self>, since: i64) {
        let mut cleanup = Cleanup::default();
        let mut state = self.state.lock();
        let ids = state.jobs.select(JobSelector::All);
        if !ids.is_empty() {
            self.event_log.record(None, format!("woke after {} s; reconnecting", (now_ms() - since) / 1000));
        }
        let cause = Error::new(ErrorCode::Unreachable, "the computer was asleep");
        for cluster in state.clusters.values() {
            cluster.reconnect(&cause);
        }
        for id in ids {
            self.disrupt(&mut state, id, Disruption::Sleep { since }, &mut cleanup);
        }
        self.spawn_cleanup(cleanup);
    }
}

/// Waits until a sleep has ended, and returns the time at which it began. It uses the wall clock,
/// because the monotonic clock of timers stands still while the machine is suspended.
async fn next_sleep(wall_clock: impl Fn() -> i64) -> i64 {
    let mut before = wall_clock();
    loop {
        tokio::time::sleep(CHECK_INTERVAL).await;
        let now = wall_clock();
        if now - before > MIN_SLEEP_MS {
            return before;
        }
        before = now;
    }
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, pin::pin};

    use tokio::time::{Instant, timeout};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_suspend_is_noticed_within_a_second_and_a_busy_moment_is_not() {
        let start = Instant::now();
        let suspended_ms = Cell::new(0);
        let mut slept = pin!(next_sleep(|| start.elapsed().as_millis() as i64 + suspended_ms.get()));
        timeout(Duration::from_millis(60_500), &mut slept).await.unwrap_err();
        suspended_ms.set(3000);
        timeout(Duration::from_secs(60), &mut slept).await.unwrap_err();
        suspended_ms.set(63_000);
        assert_eq!(timeout(CHECK_INTERVAL, slept).await, Ok(123_000));
    }
}
