//! Notices that the process has not run for a while, and lets no job trust its connection afterwards.

use std::{sync::Arc, time::Duration};

use super::{Closing, Disruption, Registry, Target};
use crate::{
    model::{Error, ErrorCode},
    util::now_ms,
};

const TICK: Duration = Duration::from_secs(1);
const SHORTEST_SLEEP_MS: i64 = 5000;

impl Registry {
    pub(super) fn watch_for_sleep(self: &Arc<Self>) {
        let registry = Arc::downgrade(self);
        self.runtime.spawn(self.root.clone().run_until_cancelled_owned(async move {
            loop {
                let since = next_sleep(now_ms).await;
                let Some(registry) = registry.upgrade() else { return };
                registry.woke(since);
            }
        }));
    }

    fn woke(self: &Arc<Self>, since: i64) {
        let mut closing = Closing::default();
        let mut state = self.state.lock();
        let ids = state.slots.select(Target::All);
        if !ids.is_empty() {
            self.event_log.record(None, format!("woke after {} s; reconnecting", (now_ms() - since) / 1000));
        }
        let cause = Error::new(ErrorCode::Unreachable, "the computer was asleep");
        for cluster in state.clusters.values() {
            cluster.reconnect(&cause);
        }
        for id in ids {
            self.disruption(&mut state, id, Disruption::Sleep { since }, &mut closing);
        }
        self.close(closing);
    }
}

/// Returns when a sleep has ended, with the time at which it began. It goes by the time of day,
/// because the timers' clock stands still while the machine is suspended.
async fn next_sleep(time_of_day: impl Fn() -> i64) -> i64 {
    let mut before = time_of_day();
    loop {
        tokio::time::sleep(TICK).await;
        let now = time_of_day();
        if now - before > SHORTEST_SLEEP_MS {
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
        let (start, lost) = (Instant::now(), Cell::new(0));
        let mut slept = pin!(next_sleep(|| start.elapsed().as_millis() as i64 + lost.get()));
        timeout(Duration::from_millis(60_500), &mut slept).await.unwrap_err();
        lost.set(3000);
        timeout(Duration::from_secs(60), &mut slept).await.unwrap_err();
        lost.set(63_000);
        assert_eq!(timeout(TICK, slept).await, Ok(123_000));
    }
}
