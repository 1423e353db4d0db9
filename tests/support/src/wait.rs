//! Waiting on conditions.

use std::{
    fmt::Debug,
    thread::sleep,
    time::{Duration, Instant},
};

/// Longer than the slowest thing that the product promises: noticing a silent connection.
/// `TEST_PATIENCE` gives another number of seconds.
fn patience() -> Duration {
    Duration::from_secs(std::env::var("TEST_PATIENCE").map_or(70, |seconds| seconds.parse().unwrap()))
}

/// Tries until `probe` succeeds. Its last error is the panic's message.
#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match probe() {
            Ok(value) => return value,
            Err(state) if start.elapsed() > patience() => panic!("timed out: {state}"),
            Err(_) => sleep((start.elapsed() / 10).clamp(Duration::from_millis(2), Duration::from_millis(200))),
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
