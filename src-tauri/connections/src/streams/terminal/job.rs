//! The registry job behind a terminal. It runs once, and never reconnects by itself.

use std::{convert::Infallible, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::future::{BoxFuture, join};
use kubetend_client::{Console, Pod, pod_path};
use kubetend_common::{Error, ErrorCode, Result, Status, StopReason, TerminalSize, WatcherState};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncWriteExt, DuplexStream},
    sync::{mpsc, watch},
    time::timeout,
};

use super::{TerminalRequest, TerminalUpdate};
use crate::{
    model::{ConnectionInfo, ConnectionKind},
    registry::{ContextHandle, DeferredDrop, Disruption, EventLog, Job, JobStatus, Reaction, Run},
    streams::{
        ExecCheck,
        exec::{Input, Output, Process, ProcessEvent, is_missing_program_error},
        shell::{self, HangUpGuard, SHELLS},
    },
};

/// How long a login waits to learn whether the server accepts its credential.
const LOGIN_CHECK_TIMEOUT: Duration = Duration::from_secs(3);

pub enum TerminalTarget {
    Container(TerminalRequest, Box<dyn ExecCheck>),
    Login,
}

pub struct TerminalJob {
    pub id: u64,
    target: TerminalTarget,
    pub job_status: Arc<JobStatus>,
    pub size: watch::Sender<TerminalSize>,
    /// The job's only run takes the pipes.
    pipes: Mutex<Option<Pipes>>,
    process_info: Mutex<ProcessInfo>,
}

/// The job's ends of the channels to the `Terminal` handle.
struct Pipes {
    keystrokes: mpsc::Receiver<Bytes>,
    screen: DuplexStream,
}

struct ProcessInfo {
    tty: bool,
    stdin: bool,
    /// Whether the context's credentials have changed since the terminal was opened.
    earlier_credentials: bool,
    /// The exit code or the error, once the run has ended.
    outcome: Option<Result<i32>>,
}

impl TerminalJob {
    pub fn new(
        id: u64,
        target: TerminalTarget,
        size: Option<TerminalSize>,
        event_log: &Arc<EventLog>,
        keystrokes: mpsc::Receiver<Bytes>,
        screen: DuplexStream,
    ) -> Self {
        let size = watch::Sender::new(size.unwrap_or(TerminalSize::new(80, 24)));
        let process_info =
            Mutex::new(ProcessInfo { tty: true, stdin: true, earlier_credentials: false, outcome: None });
        Self {
            id,
            target,
            job_status: JobStatus::new(event_log),
            size,
            pipes: Mutex::new(Some(Pipes { keystrokes, screen })),
            process_info,
        }
    }

    pub fn make_update(&self, data: Vec<u8>, status: Status) -> TerminalUpdate {
        let ProcessInfo { tty, stdin, earlier_credentials, ref outcome } = *self.process_info.lock();
        let exit_code = outcome.clone().and_then(Result::ok);
        TerminalUpdate { connection: self.id.to_string(), data, status, exit_code, tty, stdin, earlier_credentials }
    }

    async fn log_in(&self, context_handle: &ContextHandle, Pipes { keystrokes, screen }: &mut Pipes) -> Result<i32> {
        let cluster = context_handle.cluster()?;
        cluster.check_usable()?;
        self.job_status.set(Status::new(WatcherState::Live));
        let console = Console {
            typed: keystrokes,
            printed: screen,
            size: self.size.subscribe(),
            closed: context_handle.scope.token(),
        };
        cluster.auth.log_in_on_terminal(console).await?;
        // Only a rejected credential fails the login. The watchers report any other failure.
        match timeout(LOGIN_CHECK_TIMEOUT, cluster.session(self.job_status.clone())?.test_connection()).await {
            Ok(Err(error)) if error.code == ErrorCode::Unauthorized => Err(error),
            _ => Ok(0),
        }
    }

    async fn exec_or_attach(
        &self,
        request: &TerminalRequest,
        exec_check: &dyn ExecCheck,
        context_handle: &ContextHandle,
        pipes: &mut Pipes,
    ) -> Result<i32> {
        let TerminalRequest { namespace, pod, container, command, attach, .. } = request;
        let session = || context_handle.session(self.job_status.clone());
        exec_check.check(&session()?, &request.context, namespace).await?;
        let process =
            Process { namespace, pod, container: container.as_deref(), command: None, stdin: true, tty: true };
        if *attach {
            let running = shell::wait_until_running(&session()?, namespace, pod, process.container).await?;
            let stdin = running.stdin;
            let tty = running.stdin && running.tty;
            *self.process_info.lock() = ProcessInfo { tty, stdin, earlier_credentials: false, outcome: None };
            let process = Process { container: Some(&running.name), stdin, tty, ..process };
            return self.run_process(context_handle, process, running.is_ephemeral, pipes).await;
        }
        let container_name = match container {
            Some(name) => Some(name.clone()),
            None => match session()?.get_json::<Pod>(&pod_path(namespace, pod)).await {
                // The server picks the container if the pod has only one, so a user who may not get the pod can still
                // exec.
                Err(error) if error.code == ErrorCode::Forbidden => None,
                pod => pod?.default_container().map(|container| container.name.clone()),
            },
        };
        let process = Process { container: container_name.as_deref(), ..process };
        if let Some(command) = command {
            return self.run_process(context_handle, Process { command: Some(command), ..process }, true, pipes).await;
        }
        for shell in SHELLS {
            let command: Vec<_> = shell.iter().map(|word| word.to_string()).collect();
            match self.run_process(context_handle, Process { command: Some(&command), ..process }, true, pipes).await {
                Err(error) if error.code == ErrorCode::NoProgram => {}
                outcome => return outcome,
            }
        }
        Err(Error::new(ErrorCode::NoProgram, "the container's image has no shell"))
    }

    /// Relays input and output until the process exits, and returns its exit code.
    /// With `end_on_close`, a process that has a TTY is made to exit if the terminal is closed before then.
    async fn run_process(
        &self,
        context_handle: &ContextHandle,
        process: Process<'_>,
        end_on_close: bool,
        pipes: &mut Pipes,
    ) -> Result<i32> {
        let mut disruptions = context_handle.clone();
        disruptions.ignore_past_disruptions();
        let (input, output) = {
            let session = context_handle.session(self.job_status.clone())?;
            process.open(&session).await?
        };
        let hang_up = (end_on_close && process.tty).then(|| (input.clone(), context_handle.scope.clone()));
        let mut guard = HangUpGuard { output: None, hang_up };
        self.job_status.set(Status::new(WatcherState::Live));
        // Only the output side ends the run, because the exit code may still arrive after a write has failed.
        let outcome = tokio::select! {
            outcome = self.relay_output(guard.output.insert(output), &mut pipes.screen) => outcome,
            (_, never) = join(
                self.relay_input(&input, process, &mut pipes.keystrokes),
                self.track_credential_changes(disruptions),
            ) => match never {},
        };
        guard.hang_up = None;
        outcome
    }

    async fn relay_output(&self, output: &mut Output, screen: &mut DuplexStream) -> Result<i32> {
        let mut first_chunk = None;
        loop {
            match output.next().await? {
                ProcessEvent::Stdout(chunk) | ProcessEvent::Stderr(chunk) => {
                    self.job_status.add_received(chunk.len());
                    first_chunk.get_or_insert_with(|| String::from_utf8_lossy(&chunk).into_owned());
                    screen.write_all(&chunk).await.ok();
                }
                ProcessEvent::Exit(126..) if first_chunk.as_deref().is_some_and(is_missing_program_error) => {
                    return Err(Error::new(ErrorCode::NoProgram, "the container lacks this program"));
                }
                ProcessEvent::Exit(code) => return Ok(code),
            }
        }
    }

    async fn relay_input(
        &self,
        input: &Input,
        process: Process<'_>,
        keystrokes: &mut mpsc::Receiver<Bytes>,
    ) -> Result<()> {
        let mut size = self.size.subscribe();
        size.mark_changed();
        loop {
            tokio::select! {
                biased;
                Ok(()) = size.changed(), if process.tty => {
                    let TerminalSize { columns, rows, .. } = *size.borrow_and_update();
                    input.resize(columns, rows).await?;
                }
                keys = keystrokes.recv() => match keys {
                    Some(keys) if process.stdin => {
                        self.job_status.add_sent(keys.len());
                        input.write(&keys).await?;
                    }
                    Some(_) => {}
                    None => return Ok(()),
                },
            }
        }
    }

    async fn track_credential_changes(&self, mut context_handle: ContextHandle) -> Infallible {
        loop {
            context_handle.next_disruption().await;
            self.process_info.lock().earlier_credentials = true;
            self.job_status.notify_changed();
        }
    }
}

impl Job for TerminalJob {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Terminal
    }

    /// The description omits the command, which may hold a secret.
    fn describe(&self) -> String {
        let TerminalTarget::Container(TerminalRequest { namespace, pod, container, attach, .. }, _) = &self.target
        else {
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
        info.earlier_credentials = self.process_info.lock().earlier_credentials;
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        match (&self.target, disruption) {
            // The login would produce a credential for a plugin that the context no longer uses.
            (TerminalTarget::Login, Disruption::Credentials) => Reaction::Stop(StopReason::ContextChanged),
            (TerminalTarget::Login, _) => Reaction::for_task(disruption),
            (TerminalTarget::Container(..), _) => Reaction::for_stream(disruption),
        }
    }

    fn run(self: Arc<Self>, Run { context_handle, .. }: Run) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let Some(mut pipes) = self.pipes.lock().take() else { return };
            let outcome = match &self.target {
                TerminalTarget::Container(request, exec_check) => {
                    self.exec_or_attach(request, exec_check.as_ref(), &context_handle, &mut pipes).await
                }
                TerminalTarget::Login => self.log_in(&context_handle, &mut pipes).await,
            };
            self.process_info.lock().outcome = Some(outcome);
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        let failure = self.process_info.lock().outcome.clone().and_then(Result::err);
        let status = match failure {
            Some(error) => {
                let was_live = self.state() == WatcherState::Live;
                let is_network_error = matches!(error.code, ErrorCode::Unreachable | ErrorCode::Timeout);
                let reason = if was_live && is_network_error { StopReason::Cut } else { StopReason::Refused };
                Status::stopped(reason, Some(error))
            }
            None => status,
        };
        self.job_status.set(status);
        DeferredDrop::default()
    }
}
