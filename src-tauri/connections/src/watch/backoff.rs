//! Decides which state a failure leads to, and how long to wait before the next attempt.
//!
//! A transient failure leaves the rows in place, marked as stale. A failure that needs a person
//! drops the rows and blocks the watcher. A refusal (401, 403 or 404) can be either, because an API
//! server that is starting refuses requests for a moment. So a watcher that was live treats refusals
//! as transient for [`REFUSAL_GRACE`], and a blocked watcher soon asks again.

use std::time::Duration;

use kubetend_common::{Error, ErrorCode, WatcherState};
use tokio::time::Instant;

/// The wait after the first transient failure, which usually needs only a new connection.
const FIRST_RETRY_WAIT: Duration = Duration::from_millis(50);
/// The wait from which the doubling starts.
const BASE_WAIT: Duration = Duration::from_millis(250);
const MAX_WAIT: Duration = Duration::from_secs(30);
const MAX_WAIT_BLOCKED: Duration = Duration::from_secs(60);
const MAX_WAIT_IN_GRACE: Duration = Duration::from_secs(1);
/// An attempt that was live for this long resets the waits.
const STABLE_UPTIME: Duration = Duration::from_secs(3);
const REFUSAL_GRACE: Duration = Duration::from_secs(10);

pub struct Verdict {
    pub state: WatcherState,
    /// `None` means that there is no retry until a person acts.
    pub wait: Option<Duration>,
}

impl Verdict {
    fn retrying(wait: Duration) -> Self {
        Self { state: WatcherState::Retrying, wait: Some(wait) }
    }

    fn blocked(wait: Duration) -> Self {
        Self { state: WatcherState::Blocked, wait: Some(wait) }
    }
}

#[derive(Default)]
pub struct Backoff {
    transient_failures: u32,
    refusals: u32,
    /// Whether an attempt has been live with these credentials, and no refusal has blocked one since.
    was_live: bool,
    refused_since: Option<Instant>,
}

impl Backoff {
    /// Counts a failed attempt, and decides what follows. `uptime` is how long the attempt was live, if it ever was.
    pub fn on_failure(&mut self, error: &Error, uptime: Option<Duration>) -> Verdict {
        if let Some(uptime) = uptime {
            self.was_live = true;
            self.refused_since = None;
            if uptime >= STABLE_UPTIME {
                self.transient_failures = 0;
                self.refusals = 0;
            }
        }
        match error.code {
            ErrorCode::InvalidConfig | ErrorCode::LoginFailed | ErrorCode::TerminalNeeded => {
                Verdict { state: WatcherState::Blocked, wait: None }
            }
            ErrorCode::LoginNeeded => Verdict { state: WatcherState::Retrying, wait: None },
            ErrorCode::Unauthorized | ErrorCode::Forbidden | ErrorCode::UnknownResource => self.on_refusal(),
            // A container that has not started yet has no log.
            ErrorCode::InvalidArgument if error.message.contains("is waiting to start") => {
                Verdict::retrying(self.next_transient_wait())
            }
            ErrorCode::InvalidArgument | ErrorCode::NotFound | ErrorCode::LimitExceeded => {
                Verdict::blocked(with_jitter(MAX_WAIT_BLOCKED))
            }
            _ => Verdict::retrying(self.next_transient_wait().max(error.retry_after.unwrap_or_default())),
        }
    }

    fn on_refusal(&mut self) -> Verdict {
        if self.was_live {
            let refused_since = self.refused_since.get_or_insert_with(Instant::now);
            if refused_since.elapsed() < REFUSAL_GRACE {
                return Verdict::retrying(self.next_refusal_wait(MAX_WAIT_IN_GRACE));
            }
            self.was_live = false;
            self.refusals = 0;
        }
        Verdict::blocked(self.next_refusal_wait(MAX_WAIT_BLOCKED))
    }

    fn next_refusal_wait(&mut self, max_wait: Duration) -> Duration {
        self.refusals = self.refusals.saturating_add(1);
        exponential_wait(self.refusals - 1, max_wait)
    }

    fn next_transient_wait(&mut self) -> Duration {
        self.refused_since = None;
        self.transient_failures = self.transient_failures.saturating_add(1);
        if self.transient_failures == 1 {
            return with_jitter(FIRST_RETRY_WAIT);
        }
        exponential_wait(self.transient_failures - 2, MAX_WAIT)
    }
}

fn exponential_wait(doublings: u32, max_wait: Duration) -> Duration {
    with_jitter(BASE_WAIT.saturating_mul(1 << doublings.min(16)).min(max_wait))
}

/// Shortens a wait by a random amount of up to 30%.
fn with_jitter(wait: Duration) -> Duration {
    wait.mul_f64(0.7 + 0.3 * fastrand::f64())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_thirty_seconds_and_reset_only_after_a_stable_connection() {
        let mut backoff = Backoff::default();
        let unreachable = Error::new(ErrorCode::Unreachable, "");
        let short_uptime = Some(Duration::from_secs(1));
        let waits: Vec<_> = (0..100).map(|_| backoff.on_failure(&unreachable, short_uptime).wait.unwrap()).collect();
        assert!(waits[0] <= FIRST_RETRY_WAIT);
        assert!(waits[..8].is_sorted());
        assert!(waits[8..].iter().all(|wait| (21.0..=30.0).contains(&wait.as_secs_f64())));
        assert!(waits[8..].windows(2).any(|pair| pair[0] != pair[1]), "no jitter");
        assert!(backoff.on_failure(&unreachable, Some(STABLE_UPTIME)).wait.unwrap() <= FIRST_RETRY_WAIT);
        let throttled = unreachable.with_retry_after(Some(Duration::from_secs(90)));
        assert_eq!(backoff.on_failure(&throttled, Some(STABLE_UPTIME)).wait, throttled.retry_after);
    }
}
