//! What a [`Terminal`](super::Terminal) shares with the code that runs its process.

use std::sync::Arc;

use bytes::Bytes;
use kubetend_common::{Result, Status, TerminalSize};
use parking_lot::Mutex;
use tokio::{
    io::DuplexStream,
    sync::{mpsc, watch},
};

use super::TerminalUpdate;
use crate::registry::{EventLog, JobStatus};

pub struct TerminalState {
    pub job_status: Arc<JobStatus>,
    pub size: watch::Sender<TerminalSize>,
    pub process_info: Mutex<ProcessInfo>,
}

/// The process's ends of the channels to the `Terminal` handle.
pub struct Pipes {
    pub keystrokes: mpsc::Receiver<Bytes>,
    pub screen: DuplexStream,
}

pub struct ProcessInfo {
    pub tty: bool,
    pub stdin: bool,
    /// Whether the context's credentials have changed since the terminal was opened.
    pub earlier_credentials: bool,
    /// The status of a local terminal's loan.
    pub loan: Option<Status>,
    /// The exit code or the error, once the process has ended.
    pub outcome: Option<Result<i32>>,
}

impl TerminalState {
    pub fn new(event_log: &Arc<EventLog>, size: Option<TerminalSize>) -> Arc<Self> {
        let process_info =
            ProcessInfo { tty: true, stdin: true, earlier_credentials: false, loan: None, outcome: None };
        Arc::new(Self {
            job_status: JobStatus::new(event_log),
            size: watch::Sender::new(size.unwrap_or(TerminalSize::new(80, 24))),
            process_info: Mutex::new(process_info),
        })
    }

    pub fn make_update(&self, connection: String, data: Vec<u8>, status: Status) -> TerminalUpdate {
        let info = self.process_info.lock();
        TerminalUpdate {
            connection,
            data,
            status,
            exit_code: info.outcome.clone().and_then(Result::ok),
            tty: info.tty,
            stdin: info.stdin,
            earlier_credentials: info.earlier_credentials,
            loan: info.loan.clone(),
        }
    }
}
