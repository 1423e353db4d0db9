//! Waiting on conditions.

use std::{
    fmt::Debug,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread::sleep,
    time::{Duration, Instant},
};

const LONGEST_PAUSE: Duration = Duration::from_millis(200);

static IS_MEASURING: AtomicBool = AtomicBool::new(false);

/// Makes every wait probe often, so that it ends soon after its condition holds. Tests do not, since a probe of a
/// window or of the server's metrics takes processor time from what they wait for.
pub fn probe_often() {
    IS_MEASURING.store(true, Relaxed);
}

/// Longer than the slowest thing that the product promises: noticing a silent connection.
/// `TEST_PATIENCE` gives another number of seconds.
fn patience() -> Duration {
    Duration::from_secs(std::env::var("TEST_PATIENCE").map_or(70, |seconds| seconds.parse().unwrap()))
}

/// Tries until `probe` succeeds. Its last error is the panic's message.
#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    let (pause_divisor, shortest_pause) =
        if IS_MEASURING.load(Relaxed) { (10, Duration::from_millis(2)) } else { (2, Duration::from_millis(15)) };
    loop {
        match probe() {
            Ok(value) => return value,
            Err(state) if start.elapsed() > patience() => panic!("timed out: {state}"),
            Err(_) => sleep((start.elapsed() / pause_divisor).clamp(shortest_pause, LONGEST_PAUSE)),
        }
    }
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    eventually(|| probe().ok_or_else(|| format!("waiting for {what}")))
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

#[track_caller]
pub fn wait_equal<T: PartialEq<U> + Debug, U: Debug>(mut probe: impl FnMut() -> T, expected: U) {
    eventually(|| {
        let actual = probe();
        if actual == expected { Ok(()) } else { Err(format!("expected {expected:?}, and last saw {actual:?}")) }
    });
}
