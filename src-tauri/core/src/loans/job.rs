//! The registry job behind a loan. It runs once, and goes on through new credentials and renames.

use std::{net::TcpListener, sync::Arc};

use futures_util::future::BoxFuture;
use kubetend_common::{Status, StopReason, WatcherState};
use kubetend_connections::{
    model::{ConnectionInfo, ConnectionKind, LoanInfo},
    registry::{DeferredDrop, Disruption, EventLog, Job, JobStatus, Reaction, Run},
};
use parking_lot::Mutex;
use tokio_rustls::TlsAcceptor;

use super::{WriteJournal, borrower::BorrowerCheck, folder::LoanFolder, proxy::Proxy, server};
use crate::policy::Policy;

pub struct LoanConfig {
    pub purpose: Option<String>,
    pub read_only: bool,
    pub policy: Policy,
    pub journal: Arc<dyn WriteJournal>,
}

pub struct LoanResources {
    pub listener: TcpListener,
    pub tls: TlsAcceptor,
    pub borrower_check: BorrowerCheck,
    pub folder: LoanFolder,
}

pub struct LoanJob {
    pub id: u64,
    pub config: LoanConfig,
    pub job_status: Arc<JobStatus>,
    pub info: Mutex<LoanInfo>,
    /// The job's only run takes them.
    resources: Mutex<Option<LoanResources>>,
}

impl LoanJob {
    pub fn new(id: u64, config: LoanConfig, resources: LoanResources, event_log: &Arc<EventLog>) -> Self {
        let mut info = LoanInfo::default();
        info.read_only = config.read_only;
        let job_status = JobStatus::new(event_log);
        job_status.set(Status::new(WatcherState::Live));
        Self { id, config, job_status, info: Mutex::new(info), resources: Mutex::new(Some(resources)) }
    }

    pub fn set_program(&self, program: &str) {
        let previous = self.info.lock().program.replace(program.to_owned());
        if previous.as_deref() != Some(program) {
            self.job_status.notify_changed();
        }
    }
}

impl Job for LoanJob {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Loan
    }

    fn describe(&self) -> String {
        let purpose = self.config.purpose.as_deref().unwrap_or("another program");
        format!("for {purpose}{}", if self.config.read_only { ", read-only" } else { "" })
    }

    fn state(&self) -> WatcherState {
        self.job_status.state()
    }

    fn report(&self, info: &mut ConnectionInfo) {
        self.job_status.report(info);
        info.loan = Some(self.info.lock().clone());
    }

    fn follows_renames(&self) -> bool {
        true
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        Reaction::for_task(disruption)
    }

    fn run(self: Arc<Self>, Run { mut context_handle, .. }: Run) -> BoxFuture<'static, ()> {
        let resources = self.resources.lock().take();
        Box::pin(async move {
            let Some(LoanResources { listener, tls, borrower_check, folder: _folder }) = resources else { return };
            let proxy = Arc::new(Proxy::new(self.clone(), borrower_check, &context_handle));
            let drop_old_sessions = async {
                loop {
                    context_handle.next_disruption().await;
                    proxy.upstream.drop_session().await;
                }
            };
            tokio::select! {
                () = server::serve(listener, tls, proxy.clone()) => {}
                () = proxy.upstream.found_another_cluster.cancelled() => {
                    self.job_status.set(Status::stopped(StopReason::ContextChanged, None));
                }
                () = drop_old_sessions => {}
            }
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        self.job_status.set(status);
        DeferredDrop::default()
    }
}
