//! The retry loop of a watcher's run: it makes an attempt, reports the failure, waits, and tries again.

use std::sync::Weak;

use kubetend_common::{ErrorCode, ErrorDetail, Result};
use tokio::{sync::watch, time::sleep};

use super::{
    backoff::{Backoff, Verdict},
    follow::ResourceFollower,
    resource_api::ResourceApi,
    writer::Writer,
};
use crate::registry::Registry;

/// Makes attempts until the run is cancelled.
///
/// `login_retried` fires when the user allows the context's failed login to run again.
pub async fn run_with_retries<A: ResourceApi>(
    mut follower: ResourceFollower<'_, impl Fn() -> Result<A>>,
    writer: &Writer,
    mut login_retried: watch::Receiver<()>,
    registry: Weak<Registry>,
) {
    let mut backoff = Backoff::default();
    loop {
        login_retried.mark_unchanged();
        let mut context_recovered = writer.context_recovered.subscribe();
        let error = follower.attempt().await;

        let uptime = writer.take_uptime();
        let Verdict { state, wait } = backoff.on_failure(&error, uptime);
        tracing::debug!(code = ?error.code, ?state, ?wait, "an attempt failed");
        let needs_login = error.code == ErrorCode::LoginNeeded;
        let never_connected = uptime.is_none() && error.code == ErrorCode::Unreachable;
        // A watcher that is in use takes the sockets of the idle ones.
        if error.detail == Some(ErrorDetail::OutOfSockets)
            && writer.read(|data| !data.is_idle())
            && let Some(registry) = registry.upgrade()
        {
            registry.stop_idle();
        }
        writer.set_failed(state, error, wait);

        tokio::select! {
            () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
            Ok(()) = login_retried.changed() => {}
            Ok(()) = context_recovered.changed(), if never_connected => {}
            () = writer.watcher.no_longer_idle.notified(), if needs_login => {}
        }
        writer.write(|data| data.status.next_retry_at = None);
    }
}
