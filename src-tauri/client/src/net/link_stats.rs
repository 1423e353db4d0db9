//! Estimates the latency and bandwidth of the link to a server from the timing of its replies.
//!
//! Nothing else is reliable: a loopback address may be a tunnel, and a handshake may end at a local proxy.

use std::time::Duration;

use parking_lot::Mutex;

/// A server that has never answered faster than this counts as remote.
const LOW_LATENCY: Duration = Duration::from_millis(10);
/// Below this rate, sending a reply takes much longer than compressing it would.
const FAST_BYTES_PER_SECOND: f64 = 25e6;
/// A transfer may take this much longer than that rate allows, and still count as fast.
const TRANSFER_TOLERANCE: Duration = Duration::from_millis(15);
/// The API server does not compress a reply that is smaller than this.
const MIN_COMPRESSED_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct LinkStats(Mutex<Measurements>);

#[derive(Default)]
struct Measurements {
    /// The shortest time that any reply took to begin.
    latency: Option<Duration>,
    has_low_bandwidth: bool,
}

impl LinkStats {
    /// Records how long a reply took to begin. Returns the server's share: that time less the link's latency.
    pub fn record_response_time(&self, elapsed: Duration) -> Duration {
        let mut measurements = self.0.lock();
        let latency = measurements.latency.unwrap_or(elapsed).min(elapsed);
        measurements.latency = Some(latency);
        elapsed - latency
    }

    /// Records how long an uncompressed body took to arrive.
    pub fn record_transfer(&self, bytes: usize, elapsed: Duration) {
        if bytes < MIN_COMPRESSED_BYTES {
            return;
        }
        let time_on_fast_link = Duration::from_secs_f64(bytes as f64 / FAST_BYTES_PER_SECOND);
        if elapsed > TRANSFER_TOLERANCE + time_on_fast_link {
            self.0.lock().has_low_bandwidth = true;
        }
    }

    /// Forgets that the link was slow, because a new connection may take a faster route.
    pub fn reset_bandwidth(&self) {
        self.0.lock().has_low_bandwidth = false;
    }

    pub fn wants_gzip(&self) -> bool {
        let measurements = self.0.lock();
        measurements.has_low_bandwidth || measurements.latency.is_none_or(|latency| latency >= LOW_LATENCY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gzip_is_skipped_only_with_low_latency_and_high_bandwidth() {
        let stats = LinkStats::default();
        let ms = Duration::from_millis;
        assert!(stats.wants_gzip());
        assert_eq!(stats.record_response_time(ms(100)), ms(0));
        assert_eq!(stats.record_response_time(ms(130)), ms(30));
        assert!(stats.wants_gzip());
        stats.record_response_time(ms(2));
        stats.record_transfer(1000, ms(500));
        stats.record_transfer(16 << 20, ms(200));
        assert!(!stats.wants_gzip());
        stats.record_transfer(400 << 10, ms(80));
        assert!(stats.wants_gzip());
    }
}
