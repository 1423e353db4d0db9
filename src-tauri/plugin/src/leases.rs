//! Leases keep a page's subscriptions, views, logs and terminals open for as long as the page polls them.
//!
//! A page asks for the next batch when it has dealt with the last. That gives backpressure. It is also the only
//! sign that the page is alive, since a crashed renderer fires no event. A lease that is not polled in time ends.
//!
//! The page chooses the ids, so that opening is idempotent: a command that is in flight during a reload runs twice.

use std::{collections::HashMap, sync::Arc, time::Duration};

use kubetend_core::{CancellationToken, Error, ErrorCode, Result};
use parking_lot::Mutex;
use tauri::{Runtime, Webview};
use tokio::{
    sync::Notify,
    time::{Instant, timeout},
};

/// A poll returns empty after this long, so that the page's next poll renews the lease.
const POLL_TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_POLL_DEADLINE: Duration = Duration::from_secs(5);
/// Measured from the start of the previous poll, so it must be longer than a poll may wait.
const NEXT_POLL_DEADLINE: Duration = Duration::from_secs(20);
/// A timer that fires this late means that the process was suspended, so the page could not poll either.
const SUSPEND_THRESHOLD: Duration = Duration::from_secs(1);
const MAX_LEASES: usize = 2000;

/// The labels of a page's webview and window.
pub struct PageId {
    webview: String,
    window: String,
}

impl<R: Runtime> From<&Webview<R>> for PageId {
    fn from(webview: &Webview<R>) -> Self {
        Self { webview: webview.label().to_owned(), window: webview.window().label().to_owned() }
    }
}

pub struct Lease<T> {
    pub stream: T,
    window: String,
    renewed: Notify,
    ended: CancellationToken,
}

/// A webview's label, and the id that its page chose.
type Key = (String, String);

pub struct Leases<T>(Arc<Mutex<HashMap<Key, Arc<Lease<T>>>>>);

impl<T> Default for Leases<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Leases<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

pub fn unknown_subscription() -> Error {
    Error::new(ErrorCode::UnknownSubscription, "this subscription has ended, or never existed")
}

impl<T: Send + Sync + 'static> Leases<T> {
    /// Does nothing if the id is in use.
    pub fn open(&self, PageId { webview, window }: PageId, id: String, open: impl FnOnce() -> Result<T>) -> Result<()> {
        let key = (webview, id);
        let mut leases = self.0.lock();
        if leases.contains_key(&key) {
            return Ok(());
        }
        if leases.len() >= MAX_LEASES {
            return Err(Error::new(
                ErrorCode::LimitExceeded,
                format!("{MAX_LEASES} subscriptions are open, which is the limit"),
            ));
        }
        let lease =
            Arc::new(Lease { stream: open()?, window, renewed: Notify::new(), ended: CancellationToken::new() });
        leases.insert(key, lease.clone());
        let leases = self.clone();
        tokio::spawn(lease.ended.clone().run_until_cancelled_owned(async move {
            lease.expired().await;
            tracing::info!(window = lease.window, "a page stopped polling, so its subscription ends");
            leases.end_if(|_, other| Arc::ptr_eq(other, &lease));
        }));
        Ok(())
    }

    pub fn get(&self, page: PageId, id: String) -> Result<Arc<Lease<T>>> {
        self.0.lock().get(&(page.webview, id)).cloned().ok_or_else(unknown_subscription)
    }

    pub fn end(&self, page: PageId, id: String) {
        if let Some(lease) = self.0.lock().remove(&(page.webview, id)) {
            lease.ended.cancel();
        }
    }

    pub fn end_webview(&self, label: &str) {
        self.end_if(|(webview, _), _| webview == label);
    }

    pub fn end_window(&self, label: &str) {
        self.end_if(|_, lease| lease.window == label);
    }

    fn end_if(&self, is_over: impl Fn(&Key, &Arc<Lease<T>>) -> bool) {
        for (_, lease) in self.0.lock().extract_if(|key, lease| is_over(key, lease)) {
            lease.ended.cancel();
        }
    }
}

impl<T> Lease<T> {
    /// Renews the lease, and waits for `next`. `None` if nothing happened in time.
    pub async fn poll<U>(&self, next: impl Future<Output = Result<U>>) -> Result<Option<U>> {
        self.renewed.notify_one();
        self.run_until_ended(timeout(POLL_TIMEOUT, next)).await?.ok().transpose()
    }

    /// Drops `work` when the lease ends, so that it does not keep the stream open.
    pub async fn run_until_ended<U>(&self, work: impl Future<Output = U>) -> Result<U> {
        self.ended.run_until_cancelled(work).await.ok_or_else(unknown_subscription)
    }

    async fn expired(&self) {
        let mut deadline = FIRST_POLL_DEADLINE;
        loop {
            let began = Instant::now();
            match timeout(deadline, self.renewed.notified()).await {
                Ok(()) => deadline = NEXT_POLL_DEADLINE,
                Err(_) if began.elapsed() > deadline + SUSPEND_THRESHOLD => {}
                Err(_) => return,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use tokio::time::{advance, sleep};

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn page() -> PageId {
        PageId { webview: "main".into(), window: "main".into() }
    }

    fn leased() -> Leases<()> {
        let leases = Leases::default();
        leases.open(page(), "a".into(), || Ok(())).unwrap();
        leases
    }

    async fn poll(leases: &Leases<()>) -> Result<Option<()>> {
        leases.get(page(), "a".into())?.poll(pending()).await
    }

    #[tokio::test(start_paused = true)]
    async fn the_first_poll_must_come_within_five_seconds() {
        for (wait, outcome) in [(4, Ok(None)), (6, Err(unknown_subscription()))] {
            let leases = leased();
            sleep(wait * SECOND).await;
            assert_eq!(poll(&leases).await, outcome);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_poll_returns_after_ten_seconds_and_the_next_must_come_within_twenty() {
        let leases = leased();
        for _ in 0..100 {
            let began = Instant::now();
            assert_eq!((poll(&leases).await, began.elapsed().as_secs()), (Ok(None), 10));
            sleep(9 * SECOND).await;
        }
        sleep(2 * SECOND).await;
        assert_eq!(poll(&leases).await, Err(unknown_subscription()));
    }

    #[tokio::test(start_paused = true)]
    async fn a_lease_outlasts_a_sleep_of_the_process() {
        let leases = leased();
        poll(&leases).await.unwrap();
        advance(60 * SECOND).await;
        sleep(SECOND).await;
        assert_eq!(poll(&leases).await, Ok(None));
    }

    #[tokio::test(start_paused = true)]
    async fn a_reload_ends_the_poll_that_is_waiting() {
        let leases = leased();
        let reload = async {
            sleep(SECOND).await;
            leases.end_webview("main");
        };
        assert_eq!(tokio::join!(poll(&leases), reload).0, Err(unknown_subscription()));
    }
}
