//! The registry job behind a terminal. It runs once, and never reconnects by itself.

use std::{convert::Infallible, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::future::{BoxFuture, join};
use kubetend_client::{Console, Pod, Scope, pod_path};
use kubetend_common::{Error, ErrorCode, Result, Status, StopReason, TerminalSize, WatcherState};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncWriteExt, DuplexStream},
    sync::mpsc,
    time::timeout,
};

use super::{
    TerminalRequest,
    state::{Pipes, TerminalState},
};
use crate::{
    model::{ConnectionInfo, ConnectionKind},
    registry::{ContextHandle, DeferredDrop, Disruption, Job, Reaction, Run},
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
    /// A command in a debug pod, which may still be starting.
    Node(TerminalRequest, Box<dyn ExecCheck>, DebugPod),
    Login,
}

/// The pod through which a terminal reaches a node.
pub struct DebugPod {
    pub node: String,
    /// The job's only run takes it.
    deletion: Mutex<Option<BoxFuture<'static, ()>>>,
}

impl DebugPod {
    /// `deletion` runs when the terminal ends, and a stop waits for it. It needs a timeout of its own.
    pub fn new(node: String, deletion: BoxFuture<'static, ()>) -> Self {
        Self { node, deletion: Mutex::new(Some(deletion)) }
    }
}

/// Starts the deletion of a debug pod when it is dropped.
struct DeletionGuard {
    deletion: Option<BoxFuture<'static, ()>>,
    scope: Scope,
}

impl Drop for DeletionGuard {
    fn drop(&mut self) {
        if let Some(deletion) = self.deletion.take() {
            self.scope.spawn_cleanup(deletion);
        }
    }
}

pub struct TerminalJob {
    pub id: u64,
    target: TerminalTarget,
    state: Arc<TerminalState>,
    /// The job's only run takes the pipes.
    pipes: Mutex<Option<Pipes>>,
}

impl TerminalJob {
    pub fn new(id: u64, target: TerminalTarget, state: Arc<TerminalState>, pipes: Pipes) -> Self {
        Self { id, target, state, pipes: Mutex::new(Some(pipes)) }
    }

    async fn log_in(&self, context_handle: &ContextHandle, Pipes { keystrokes, screen }: &mut Pipes) -> Result<i32> {
        let cluster = context_handle.cluster()?;
        cluster.check_usable()?;
        self.state.job_status.set(Status::new(WatcherState::Live));
        let console = Console {
            typed: keystrokes,
            printed: screen,
            size: self.state.size.subscribe(),
            closed: context_handle.scope.token(),
        };
        cluster.auth.log_in_on_terminal(console).await?;
        // Only a rejected credential fails the login. The watchers report any other failure.
        match timeout(LOGIN_CHECK_TIMEOUT, cluster.session(self.state.job_status.clone())?.test_connection()).await {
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
        let session = || context_handle.session(self.state.job_status.clone());
        exec_check.check(&session()?, &request.context, namespace).await?;
        let process =
            Process { namespace, pod, container: container.as_deref(), command: None, stdin: true, tty: true };
        if *attach {
            let running = shell::wait_until_running(&session()?, namespace, pod, process.container).await?;
            let stdin = running.stdin;
            let tty = running.stdin && running.tty;
            self.state.process_info.lock().tty = tty;
            self.state.process_info.lock().stdin = stdin;
            let process = Process { container: Some(&running.name), stdin, tty, ..process };
            return self.run_process(context_handle, process, running.is_ephemeral, pipes).await;
        }
        if let TerminalTarget::Node(..) = self.target {
            shell::wait_until_running(&session()?, namespace, pod, process.container).await?;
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
            let session = context_handle.session(self.state.job_status.clone())?;
            process.open(&session).await?
        };
        let hang_up = (end_on_close && process.tty).then(|| (input.clone(), context_handle.scope.clone()));
        let mut guard = HangUpGuard { output: None, hang_up };
        self.state.job_status.set(Status::new(WatcherState::Live));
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
                    self.state.job_status.add_received(chunk.len());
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
        let mut size = self.state.size.subscribe();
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
                        self.state.job_status.add_sent(keys.len());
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
            self.state.process_info.lock().earlier_credentials = true;
            self.state.job_status.notify_changed();
        }
    }
}

impl Job for TerminalJob {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Terminal
    }

    /// The description omits the command, which may hold a secret.
    fn describe(&self) -> String {
        let TerminalRequest { namespace, pod, container, attach, .. } = match &self.target {
            TerminalTarget::Container(request, _) => request,
            TerminalTarget::Node(_, _, pod) => return format!("on the node {}", pod.node),
            TerminalTarget::Login => return "for a login".into(),
        };
        let container = container.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        format!("{} {pod}{container} in {namespace}", if *attach { "attached to" } else { "on" })
    }

    fn state(&self) -> WatcherState {
        self.state.job_status.state()
    }

    fn report(&self, info: &mut ConnectionInfo) {
        self.state.job_status.report(info);
        info.earlier_credentials = self.state.process_info.lock().earlier_credentials;
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        match (&self.target, disruption) {
            // The login would produce a credential for a plugin that the context no longer uses.
            (TerminalTarget::Login, Disruption::Credentials) => Reaction::Stop(StopReason::ContextChanged),
            (TerminalTarget::Login, _) => Reaction::for_task(disruption),
            (TerminalTarget::Container(..) | TerminalTarget::Node(..), _) => Reaction::for_stream(disruption),
        }
    }

    fn run(self: Arc<Self>, Run { context_handle, .. }: Run) -> BoxFuture<'static, ()> {
        let deletion =
            if let TerminalTarget::Node(_, _, pod) = &self.target { pod.deletion.lock().take() } else { None };
        let deletion_guard = DeletionGuard { deletion, scope: context_handle.scope.clone() };
        Box::pin(async move {
            let _deletion_guard = deletion_guard;
            let Some(mut pipes) = self.pipes.lock().take() else { return };
            let outcome = match &self.target {
                TerminalTarget::Container(request, exec_check) | TerminalTarget::Node(request, exec_check, _) => {
                    self.exec_or_attach(request, exec_check.as_ref(), &context_handle, &mut pipes).await
                }
                TerminalTarget::Login => self.log_in(&context_handle, &mut pipes).await,
            };
            self.state.process_info.lock().outcome = Some(outcome);
        })
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        let failure = self.state.process_info.lock().outcome.clone().and_then(Result::err);
        let status = match failure {
            Some(error) => {
                let was_live = self.state() == WatcherState::Live;
                let is_network_error = matches!(error.code, ErrorCode::Unreachable | ErrorCode::Timeout);
                let reason = if was_live && is_network_error { StopReason::Cut } else { StopReason::Refused };
                Status::stopped(reason, Some(error))
            }
            None => status,
        };
        self.state.job_status.set(status);
        DeferredDrop::default()
    }
}
