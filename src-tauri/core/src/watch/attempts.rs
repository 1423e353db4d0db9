//! One run of a watcher: attempts, and the waits between them.

use std::sync::Weak;

use tokio::{sync::watch, time::sleep};

use super::{
    backoff::{Backoff, Verdict},
    writer::Writer,
};
use crate::{
    model::{Detail, ErrorCode, Result},
    registry::Registry,
};

pub trait Attempt {
    /// Returns `Ok` only if there is nothing more to follow. It holds no connection afterwards.
    async fn attempt(&mut self) -> Result<()>;
}

/// `retried` says that someone has allowed the context's failed login another run.
pub async fn repeat(
    mut job: impl Attempt,
    writer: &Writer,
    mut retried: watch::Receiver<()>,
    registry: Weak<Registry>,
) {
    let mut backoff = Backoff::default();
    loop {
        retried.mark_unchanged();
        let mut recovered = writer.recovered.subscribe();
        let Err(error) = job.attempt().await else { return };
        let uptime = writer.take_uptime();
        let Verdict { state, wait } = backoff.judge(&error, uptime);
        tracing::debug!(code = ?error.code, ?state, ?wait, "an attempt failed");
        let needs_a_user = error.code == ErrorCode::LoginNeeded;
        let never_got_through = uptime.is_none() && error.code == ErrorCode::Unreachable;
        if error.detail == Some(Detail::OutOfSockets)
            && writer.read(|data| data.idle_stop_at.is_none())
            && let Some(registry) = registry.upgrade()
        {
            registry.stop_idle();
        }
        writer.fail(state, error, wait);
        tokio::select! {
            () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
            Ok(()) = retried.changed() => {}
            Ok(()) = recovered.changed(), if never_got_through => {}
            () = writer.watcher.wanted.notified(), if needs_a_user => {}
        }
        writer.write(|data| data.status.next_retry_at = None);
    }
}
