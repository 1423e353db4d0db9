//! How long to wait before trying again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(250);
const LONGEST: Duration = Duration::from_secs(30);
/// A connection that lasted this long starts the sequence anew.
const STABLE: Duration = Duration::from_secs(10);
const BLOCKED: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Backoff {
    failures: u32,
}

impl Backoff {
    /// The wait after a failure that ended `uptime` of being live.
    pub fn next(&mut self, uptime: Duration, retry_after: Option<Duration>) -> Duration {
        if uptime >= STABLE {
            self.failures = 0;
        }
        let ceiling = FIRST.saturating_mul(1 << self.failures.min(16)).min(LONGEST);
        self.failures = self.failures.saturating_add(1);
        jitter(ceiling).max(retry_after.unwrap_or_default())
    }
}

/// The wait after a refusal that someone may mend on the server.
pub fn slow() -> Duration {
    jitter(BLOCKED)
}

fn jitter(ceiling: Duration) -> Duration {
    ceiling.mul_f64(0.7 + 0.3 * fastrand::f64())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grows_to_thirty_seconds_and_resets_only_after_a_stable_connection() {
        let mut backoff = Backoff::default();
        let waits: Vec<_> = (0..100).map(|_| backoff.next(Duration::from_secs(1), None)).collect();
        assert!(waits[0] <= FIRST);
        assert!(waits[..7].is_sorted());
        assert!(waits[7..].iter().all(|wait| (21.0..=30.0).contains(&wait.as_secs_f64())));
        assert!(waits[7..].windows(2).any(|pair| pair[0] != pair[1]), "no jitter");
        assert!(backoff.next(STABLE, None) <= FIRST);
        assert_eq!(backoff.next(STABLE, Some(Duration::from_secs(90))), Duration::from_secs(90));
    }
}
