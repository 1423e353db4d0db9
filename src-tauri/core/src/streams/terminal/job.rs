//! A terminal as a job of the registry. It has one run, and never connects again by itself.

use std::{convert::Infallible, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::future::{BoxFuture, join};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncWriteExt, DuplexStream},
    sync::{mpsc, watch},
    time::timeout,
};

use super::{TerminalRequest, TerminalUpdate};
use crate::{
    cluster::{Console, Pod, pod_path},
    model::{ConnectionInfo, ConnectionKind, Error, ErrorCode, Result, Status, StopReason, TerminalSize, WatcherState},
    policy::Policy,
    registry::{ContextHandle, DeferredDrop, Disruption, EventLog, Job, JobStatus, Reaction, Run},
    streams::{
        exec::{Heard, Input, Output, Process, names_a_missing_program},
        shell::{self, Call, SHELLS},
    },
};

/// How long a login waits to hear whether the server accepts its credential.
const VERDICT: Duration = Duration::from_secs(3);

pub enum Subject {
    Container(TerminalRequest, Policy),
    Login,
}

pub struct TerminalJob {
    pub id: u64,
    subject: Subject,
    pub job_status: Arc<JobStatus>,
    pub size: watch::Sender<TerminalSize>,
    /// Taken by its one run.
    ends: Mutex<Option<Ends>>,
    facts: Mutex<Facts>,
}

struct Ends {
    typed: mpsc::Receiver<Bytes>,
    printed: DuplexStream,
}

struct Facts {
    tty: bool,
    stdin: bool,
    earlier_credentials: bool,
    outcome: Option<Result<i32>>,
}

impl TerminalJob {
    pub fn new(
        id: u64,
        subject: Subject,
        size: Option<TerminalSize>,
        event_log: &Arc<EventLog>,
        typed: mpsc::Receiver<Bytes>,
        printed: DuplexStream,
    ) -> Self {
        let size = watch::Sender::new(size.unwrap_or(TerminalSize::new(80, 24)));
        let facts = Mutex::new(Facts { tty: true, stdin: true, earlier_credentials: false, outcome: None });
        Self {
            id,
            subject,
            job_status: JobStatus::new(event_log),
            size,
            ends: Mutex::new(Some(Ends { typed, printed })),
            facts,
        }
    }

    pub fn update(&self, data: Vec<u8>, status: Status) -> TerminalUpdate {
        let Facts { tty, stdin, earlier_credentials, ref outcome } = *self.facts.lock();
        let exit_code = outcome.clone().and_then(Result::ok);
        TerminalUpdate { connection: self.id.to_string(), data, status, exit_code, tty, stdin, earlier_credentials }
    }

    async fn log_in(&self, context_handle: &ContextHandle, Ends { typed, printed }: &mut Ends) -> Result<i32> {
        let cluster = context_handle.cluster()?;
        cluster.check()?;
        self.job_status.set(Status::new(WatcherState::Live));
        let console = Console { typed, printed, size: self.size.subscribe(), closed: context_handle.scope.token() };
        cluster.auth.log_in_at(console).await?;
        // The watchers tell of any other failure.
        match timeout(VERDICT, cluster.session(self.job_status.clone())?.test()).await {
            Ok(Err(error)) if error.code == ErrorCode::Unauthorized => Err(error),
            _ => Ok(0),
        }
    }

    async fn enter(
        &self,
        request: &TerminalRequest,
        policy: &Policy,
        context_handle: &ContextHandle,
        ends: &mut Ends,
    ) -> Result<i32> {
        let TerminalRequest { namespace, pod, container, command, attach, .. } = request;
        let session = || context_handle.session(self.job_status.clone());
        policy.check_exec_on(&session()?, &request.context, namespace).await?;
        let process =
            Process { namespace, pod, container: container.as_deref(), command: None, stdin: true, tty: true };
        if *attach {
            let found = shell::attachable(&session()?, namespace, pod, process.container).await?;
            let (stdin, tty) = (found.stdin, found.stdin && found.tty);
            *self.facts.lock() = Facts { tty, stdin, earlier_credentials: false, outcome: None };
            let process = Process { container: Some(&found.container), stdin, tty, ..process };
            return self.converse(context_handle, process, found.is_ephemeral, ends).await;
        }
        let chosen = match container {
            Some(name) => Some(name.clone()),
            // The server chooses for itself if there is only one, so a user who may not read the pod gets in too.
            None => match session()?.object::<Pod>(&pod_path(namespace, pod)).await {
                Err(error) if error.code == ErrorCode::Forbidden => None,
                pod => pod?.default_container().map(|container| container.name.clone()),
            },
        };
        let process = Process { container: chosen.as_deref(), ..process };
        if let Some(command) = command {
            return self.converse(context_handle, Process { command: Some(command), ..process }, true, ends).await;
        }
        for shell in SHELLS {
            let command: Vec<_> = shell.iter().map(|word| word.to_string()).collect();
            match self.converse(context_handle, Process { command: Some(&command), ..process }, true, ends).await {
                Err(error) if error.code == ErrorCode::NoProgram => {}
                outcome => return outcome,
            }
        }
        Err(Error::new(ErrorCode::NoProgram, "the container's image has no shell"))
    }

    async fn converse(
        &self,
        context_handle: &ContextHandle,
        process: Process<'_>,
        is_ours: bool,
        ends: &mut Ends,
    ) -> Result<i32> {
        let mut disruptions = context_handle.clone();
        disruptions.ignore_past_disruptions();
        let (input, output) = {
            let session = context_handle.session(self.job_status.clone())?;
            process.open(&session).await?
        };
        let hang_up = (is_ours && process.tty).then(|| (input.clone(), context_handle.scope.clone()));
        let mut call = Call { output: None, hang_up };
        self.job_status.set(Status::new(WatcherState::Live));
        // Only the reader ends it: after a failure to write, the exit code may still come.
        let outcome = tokio::select! {
            outcome = self.listen(call.output.insert(output), &mut ends.printed) => outcome,
            (_, never) = join(self.speak(&input, process, &mut ends.typed), self.note_credentials(disruptions)) => match never {},
        };
        call.hang_up = None;
        outcome
    }

    async fn listen(&self, output: &mut Output, printed: &mut DuplexStream) -> Result<i32> {
        let mut first = None;
        loop {
            match output.next().await? {
                Heard::Stdout(chunk) | Heard::Stderr(chunk) => {
                    self.job_status.received(chunk.len());
                    first.get_or_insert_with(|| String::from_utf8_lossy(&chunk).into_owned());
                    printed.write_all(&chunk).await.ok();
                }
                Heard::Exit(126..) if first.as_deref().is_some_and(names_a_missing_program) => {
                    return Err(Error::new(ErrorCode::NoProgram, "the container lacks this program"));
                }
                Heard::Exit(code) => return Ok(code),
            }
        }
    }

    async fn speak(&self, input: &Input, process: Process<'_>, typed: &mut mpsc::Receiver<Bytes>) -> Result<()> {
        let mut size = self.size.subscribe();
        size.mark_changed();
        loop {
            tokio::select! {
                biased;
                Ok(()) = size.changed(), if process.tty => {
                    let TerminalSize { columns, rows } = *size.borrow_and_update();
                    input.resize(columns, rows).await?;
                }
                keys = typed.recv() => match keys {
                    Some(keys) if process.stdin => {
                        self.job_status.sent(keys.len());
                        input.write(&keys).await?;
                    }
                    Some(_) => {}
                    None => return Ok(()),
                },
            }
        }
    }

    async fn note_credentials(&self, mut context_handle: ContextHandle) -> Infallible {
        loop {
            context_handle.disruption().await;
            self.facts.lock().earlier_credentials = true;
            self.job_status.touch();
        }
    }
}

impl Job for TerminalJob {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Terminal
    }

    /// Without the command, which may hold a secret.
    fn describe(&self) -> String {
        let Subject::Container(TerminalRequest { namespace, pod, container, attach, .. }, _) = &self.subject else {
            return "for a login".into();
        };
        let container = container.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        format!("{} {pod}{container} in {namespace}", if *attach { "attached to" } else { "on" })
    }

    fn state(&self) -> WatcherState {
        self.job_status.state()
    }

    fn report(&self, info: &mut ConnectionInfo) {
        self.job_status.report(info);
        info.earlier_credentials = self.facts.lock().earlier_credentials;
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        match (&self.subject, disruption) {
            // Its credential would be for a plugin that the context no longer has.
            (Subject::Login, Disruption::Credentials) => Reaction::Stop(StopReason::ContextChanged),
            (Subject::Login, _) => Reaction::for_task(disruption),
            (Subject::Container(..), _) => Reaction::for_stream(disruption),
        }
    }

    fn run(self: Arc<Self>, Run { context_handle, .. }: Run) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let Some(mut ends) = self.ends.lock().take() else { return };
            let outcome = match &self.subject {
                Subject::Container(request, policy) => self.enter(request, policy, &context_handle, &mut ends).await,
                Subject::Login => self.log_in(&context_handle, &mut ends).await,
            };
            self.facts.lock().outcome = Some(outcome);
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        let failure = self.facts.lock().outcome.clone().and_then(Result::err);
        self.job_status.set(failure.map_or(status, |error| {
            let was_cut =
                self.state() == WatcherState::Live && matches!(error.code, ErrorCode::Unreachable | ErrorCode::Timeout);
            Status::stopped(if was_cut { StopReason::Cut } else { StopReason::Refused }, Some(error))
        }));
        DeferredDrop::default()
    }
}
