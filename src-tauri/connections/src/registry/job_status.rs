//! The status and the traffic of a job that is not a watcher. Once the job has stopped, its status is final.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use kubetend_client::Requester;
use kubetend_common::{LoginPrompt, Status, WatcherState};
use tokio::sync::watch;

use super::EventLog;
use crate::model::{ConnectionInfo, Event, Traffic};

pub struct JobStatus {
    status: watch::Sender<Status>,
    sent: AtomicU64,
    received: AtomicU64,
    event_log: Arc<EventLog>,
}

impl JobStatus {
    pub fn new(event_log: &Arc<EventLog>) -> Arc<Self> {
        let status = watch::Sender::new(Status::new(WatcherState::Starting));
        Arc::new(Self { status, sent: AtomicU64::new(0), received: AtomicU64::new(0), event_log: event_log.clone() })
    }

    pub fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    pub fn state(&self) -> WatcherState {
        self.status.borrow().state
    }

    pub fn subscribe(&self) -> watch::Receiver<Status> {
        self.status.subscribe()
    }

    /// Has no effect once the job has stopped.
    pub fn set(&self, status: Status) {
        let change = |old: &mut Status| {
            let is_change = old.state != WatcherState::Stopped && *old != status;
            if is_change {
                *old = status;
            }
            is_change
        };
        if self.status.send_if_modified(change) {
            self.event_log.emit(Event::ConnectionsChanged);
        }
    }

    /// Notifies listeners that something other than the job's status has changed.
    pub fn notify_changed(&self) {
        self.status.send_modify(|_| {});
        self.event_log.emit(Event::ConnectionsChanged);
    }

    pub fn add_sent(&self, bytes: usize) {
        self.sent.fetch_add(bytes as u64, Relaxed);
    }

    pub fn add_received(&self, bytes: usize) {
        self.received.fetch_add(bytes as u64, Relaxed);
    }

    pub fn report(&self, info: &mut ConnectionInfo) {
        info.error = self.status.borrow().error.clone();
        info.traffic = Some(Traffic { sent: self.sent.load(Relaxed), received: self.received.load(Relaxed) });
    }
}

impl Requester for JobStatus {
    /// A job that is not a watcher may always log in, because it is in use for as long as it runs.
    fn may_log_in(&self) -> bool {
        true
    }

    fn show(&self, login: Option<LoginPrompt>) {
        self.set(self.status().with_login(login));
    }
}
