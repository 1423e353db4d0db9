//! The subscriptions and views that pages hold.
//!
//! A page pulls: it asks for the next batch when it has dealt with the last. That is the
//! backpressure, and also the only sign of life, since a dead renderer fires no event. A lease that
//! is not polled in time ends. The page chooses the ids, because a command that is in flight during
//! a reload runs twice.

use std::{collections::HashMap, sync::Arc, time::Duration};

use kubetend_core::{Batch, CancellationToken, Error, ErrorCode, Frame, Result, Subscription, View};
use parking_lot::Mutex;
use serde::Serialize;
use tauri::{Runtime, Webview};
use tokio::{sync::Notify, time::timeout};

/// A poll with nothing to tell returns after this long, so that the page shows that it lives.
const POLL: Duration = Duration::from_secs(10);
const FIRST_LEASE: Duration = Duration::from_secs(5);
const LEASE: Duration = Duration::from_secs(20);
const MAX_LEASES: usize = 2000;

pub enum Stream {
    Items(Box<tokio::sync::Mutex<Subscription>>),
    View(Box<View>),
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Update {
    Batch(Batch),
    Frame(Frame),
}

pub struct Lease {
    stream: Stream,
    window: String,
    renewed: Notify,
    ended: CancellationToken,
}

/// A webview's label, and the id that its page chose.
type Key = (String, String);

#[derive(Clone, Default)]
pub struct Leases(Arc<Mutex<HashMap<Key, Arc<Lease>>>>);

fn key<R: Runtime>(webview: &Webview<R>, id: String) -> Key {
    (webview.label().to_owned(), id)
}

fn unknown() -> Error {
    Error::new(ErrorCode::UnknownSubscription, "this subscription has ended, or never existed")
}

impl Leases {
    /// Does nothing if the id is in use.
    pub fn open<R: Runtime>(
        &self,
        webview: &Webview<R>,
        id: String,
        open: impl FnOnce() -> Result<Stream>,
    ) -> Result<()> {
        let (key, window) = (key(webview, id), webview.window().label().to_owned());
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
        leases.insert(key.clone(), lease.clone());
        let leases = self.clone();
        tauri::async_runtime::spawn(lease.ended.clone().run_until_cancelled_owned(async move {
            let mut term = FIRST_LEASE;
            while timeout(term, lease.renewed.notified()).await.is_ok() {
                term = LEASE;
            }
            leases.end_if(|_, other| Arc::ptr_eq(other, &lease));
        }));
        Ok(())
    }

    pub fn get<R: Runtime>(&self, webview: &Webview<R>, id: String) -> Result<Arc<Lease>> {
        self.0.lock().get(&key(webview, id)).cloned().ok_or_else(unknown)
    }

    pub fn end<R: Runtime>(&self, webview: &Webview<R>, id: String) {
        self.0.lock().remove(&key(webview, id)).inspect(|lease| lease.ended.cancel());
    }

    pub fn end_webview(&self, label: &str) {
        self.end_if(|(webview, _), _| webview == label);
    }

    pub fn end_window(&self, label: &str) {
        self.end_if(|_, lease| lease.window == label);
    }

    fn end_if(&self, is_over: impl Fn(&Key, &Arc<Lease>) -> bool) {
        self.0.lock().extract_if(|key, lease| is_over(key, lease)).for_each(|(_, lease)| lease.ended.cancel());
    }
}

impl Lease {
    /// `None` if nothing happened in time.
    pub async fn poll(&self) -> Result<Option<Update>> {
        self.renewed.notify_one();
        let next = async {
            match &self.stream {
                Stream::Items(items) => items.lock().await.next().await.map(Update::Batch).ok_or_else(unknown),
                Stream::View(view) => Ok(Update::Frame(view.next().await)),
            }
        };
        self.ended.run_until_cancelled(timeout(POLL, next)).await.ok_or_else(unknown)?.ok().transpose()
    }

    pub fn view(&self) -> Result<&View> {
        match &self.stream {
            Stream::View(view) => Ok(view),
            Stream::Items(_) => Err(Error::new(ErrorCode::InvalidArgument, "this subscription is not a view")),
        }
    }
}
