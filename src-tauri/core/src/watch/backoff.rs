//! What a failure leads to, and how long to wait before trying again.
//!
//! A failure that time may mend leaves the rows in place, stale. One that needs a person drops them
//! and blocks. A refusal may be either: an API server that is starting answers 401, 403 and 404 for
//! a moment. So a watcher that was live doubts it for a while, and a blocked one soon asks again.

use std::time::Duration;

use tokio::time::Instant;

use crate::model::{Error, ErrorCode, WatcherState};

/// The wait after the first cut, which mostly needs no more than a new connection.
const AT_ONCE: Duration = Duration::from_millis(50);
const FIRST: Duration = Duration::from_millis(250);
const LONGEST: Duration = Duration::from_secs(30);
const LONGEST_BLOCKED: Duration = Duration::from_secs(60);
/// Being live for this long starts the sequence of waits anew.
const STABLE: Duration = Duration::from_secs(3);
const DOUBT: Duration = Duration::from_secs(10);
const LONGEST_IN_DOUBT: Duration = Duration::from_secs(1);

pub struct Verdict {
    pub state: WatcherState,
    /// `None` waits for a person.
    pub wait: Option<Duration>,
}

#[derive(Default)]
pub struct Backoff {
    cuts: u32,
    refusals: u32,
    /// Whether it has been live with these credentials, and not been blocked since.
    was_live: bool,
    refused_since: Option<Instant>,
}

impl Backoff {
    /// `uptime` is how long the attempt was live, if at all.
    pub fn judge(&mut self, error: &Error, uptime: Option<Duration>) -> Verdict {
        use WatcherState::{Blocked, Retrying};
        if let Some(uptime) = uptime {
            (self.was_live, self.refused_since) = (true, None);
            if uptime >= STABLE {
                (self.cuts, self.refusals) = (0, 0);
            }
        }
        let (state, wait) = match error.code {
            ErrorCode::InvalidConfig | ErrorCode::LoginFailed | ErrorCode::TerminalNeeded => (Blocked, None),
            ErrorCode::LoginNeeded => (Retrying, None),
            ErrorCode::Unauthorized | ErrorCode::Forbidden | ErrorCode::UnknownResource => {
                let is_doubted = self.was_live && self.refused_since.get_or_insert_with(Instant::now).elapsed() < DOUBT;
                if self.was_live && !is_doubted {
                    (self.was_live, self.refusals) = (false, 0);
                }
                let (state, longest) =
                    if is_doubted { (Retrying, LONGEST_IN_DOUBT) } else { (Blocked, LONGEST_BLOCKED) };
                self.refusals = self.refusals.saturating_add(1);
                (state, Some(doubled(self.refusals - 1, longest)))
            }
            // A container that has yet to start has no log.
            ErrorCode::InvalidArgument if error.message.contains("is waiting to start") => {
                (Retrying, Some(self.after_cut()))
            }
            ErrorCode::InvalidArgument | ErrorCode::NotFound | ErrorCode::LimitExceeded => {
                (Blocked, Some(jitter(LONGEST_BLOCKED)))
            }
            _ => (Retrying, Some(self.after_cut().max(error.retry_after.unwrap_or_default()))),
        };
        Verdict { state, wait }
    }

    fn after_cut(&mut self) -> Duration {
        self.refused_since = None;
        self.cuts = self.cuts.saturating_add(1);
        if self.cuts == 1 { jitter(AT_ONCE) } else { doubled(self.cuts - 2, LONGEST) }
    }
}

fn doubled(times: u32, longest: Duration) -> Duration {
    jitter(FIRST.saturating_mul(1 << times.min(16)).min(longest))
}

fn jitter(ceiling: Duration) -> Duration {
    ceiling.mul_f64(0.7 + 0.3 * fastrand::f64())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_thirty_seconds_and_start_anew_only_after_a_stable_connection() {
        let (mut backoff, cut) = (Backoff::default(), Error::new(ErrorCode::Unreachable, ""));
        let waits: Vec<_> = (0..100).map(|_| backoff.judge(&cut, Some(Duration::from_secs(1))).wait.unwrap()).collect();
        assert!(waits[0] <= AT_ONCE);
        assert!(waits[..8].is_sorted());
        assert!(waits[8..].iter().all(|wait| (21.0..=30.0).contains(&wait.as_secs_f64())));
        assert!(waits[8..].windows(2).any(|pair| pair[0] != pair[1]), "no jitter");
        assert!(backoff.judge(&cut, Some(STABLE)).wait.unwrap() <= AT_ONCE);
        let throttled = Error { retry_after: Some(Duration::from_secs(90)), ..cut };
        assert_eq!(backoff.judge(&throttled, Some(STABLE)).wait, throttled.retry_after);
    }
}
