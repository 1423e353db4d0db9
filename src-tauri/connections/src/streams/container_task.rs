//! Runs a few commands in one container as a task of the registry, for a copy or the file browser.

use std::sync::Arc;

use futures_util::future::{BoxFuture, join};
use kubetend_client::Session;
use kubetend_common::{Error, Result, Status, WatcherState, check_path_segment};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{
    ExecCheck,
    exec::{Input, Output, Process, ProcessEvent},
};
use crate::{
    model::{ConnectionInfo, ConnectionKind},
    registry::{ContextHandle, DeferredDrop, Disruption, Job, JobStatus, Reaction, Registry, Run},
};

pub const MAX_STDERR_BYTES: usize = 1000;

#[derive(Clone)]
pub struct ContainerRef {
    pub context: String,
    pub namespace: String,
    pub pod: String,
    /// The server picks the container if the pod has only one.
    pub container: Option<String>,
}

/// What a task's work is given.
pub struct Container {
    pub target: ContainerRef,
    pub job_status: Arc<JobStatus>,
    context_handle: ContextHandle,
}

pub struct CommandOutput {
    /// `None` if the command printed more than the limit, and was not waited for.
    pub exit_code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Container {
    pub fn session(&self) -> Result<Session> {
        self.context_handle.session(self.job_status.clone())
    }

    pub async fn start(&self, command: &[&str], stdin: bool) -> Result<(Input, Output)> {
        let ContainerRef { namespace, pod, container, .. } = &self.target;
        let command: Vec<_> = command.iter().map(|word| word.to_string()).collect();
        let container = container.as_deref();
        let process = Process { namespace, pod, container, command: Some(&command), stdin, tty: false };
        let streams = process.open(&self.session()?).await?;
        self.job_status.set(Status::new(WatcherState::Live));
        Ok(streams)
    }

    /// Runs a command to its end, or until it has printed more than `max_bytes`.
    pub async fn output(&self, command: &[&str], stdin: Option<&[u8]>, max_bytes: usize) -> Result<CommandOutput> {
        let (input, mut output) = self.start(command, stdin.is_some()).await?;
        // The command's own output explains a failure to write.
        let write = async {
            if let Some(bytes) = stdin {
                input.write(bytes).await.ok();
                input.close_stdin().await.ok();
            }
        };
        let read = async {
            let mut stdout = Vec::new();
            let mut stderr = Vec::new();
            let exit_code = loop {
                match output.next().await? {
                    ProcessEvent::Stdout(chunk) => stdout.extend(chunk),
                    ProcessEvent::Stderr(chunk) => {
                        stderr.extend(chunk.into_iter().take(MAX_STDERR_BYTES - stderr.len()))
                    }
                    ProcessEvent::Exit(code) => break Some(code),
                }
                if stdout.len() > max_bytes {
                    break None;
                }
            };
            self.job_status.add_received(stdout.len());
            Ok(CommandOutput { exit_code, stdout, stderr: String::from_utf8_lossy(&stderr).trim().to_owned() })
        };
        join(write, read).await.1
    }
}

/// Runs `work` once `exec_check` has passed. Dropping the future stops it. `what` is a phrase such as "copy to".
pub async fn run<T, F>(
    registry: &Arc<Registry>,
    exec_check: Box<dyn ExecCheck>,
    target: ContainerRef,
    what: &str,
    work: impl FnOnce(Container) -> F + Send + 'static,
) -> Result<T>
where
    T: Send + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    check_path_segment("namespace", &target.namespace)?;
    check_path_segment("pod", &target.pod)?;
    let context = target.context.clone();
    let description = format!("{what} {} in {}", target.pod, target.namespace);
    let stopped = Error::stopped(format!("the {description} was stopped before it was complete"));
    let job_status = JobStatus::new(&registry.event_log);
    let (result_sender, result_receiver) = oneshot::channel();
    let task_status = job_status.clone();
    let checked_work = move |context_handle| async move {
        let container = Container { target, job_status: task_status, context_handle };
        let ContainerRef { context, namespace, .. } = &container.target;
        exec_check.check(&container.session()?, context, namespace).await?;
        work(container).await
    };
    let start: StartFn = Box::new(|context_handle| {
        Box::pin(async move {
            result_sender.send(checked_work(context_handle).await).ok();
        })
    });
    let make_job = |_| ContainerTask { description, job_status, start: Mutex::new(Some(start)) };
    let ((), _guard) = registry.start(&context, make_job, |_| ())?;
    result_receiver.await.unwrap_or(Err(stopped))
}

type StartFn = Box<dyn FnOnce(ContextHandle) -> BoxFuture<'static, ()> + Send>;

struct ContainerTask {
    description: String,
    job_status: Arc<JobStatus>,
    /// The job's only run takes it.
    start: Mutex<Option<StartFn>>,
}

impl Job for ContainerTask {
    fn kind(&self) -> ConnectionKind {
        ConnectionKind::Task
    }

    fn describe(&self) -> String {
        self.description.clone()
    }

    fn state(&self) -> WatcherState {
        self.job_status.state()
    }

    fn report(&self, info: &mut ConnectionInfo) {
        self.job_status.report(info);
    }

    fn react(&self, disruption: Disruption) -> Reaction {
        Reaction::for_stream(disruption)
    }

    fn run(self: Arc<Self>, Run { context_handle, .. }: Run) -> BoxFuture<'static, ()> {
        match self.start.lock().take() {
            Some(start) => start(context_handle),
            None => Box::pin(async {}),
        }
    }

    fn stop(&self, status: Status) -> DeferredDrop {
        self.job_status.set(status);
        DeferredDrop::default()
    }
}
