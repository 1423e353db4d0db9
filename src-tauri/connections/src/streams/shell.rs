//! Finds the shell or the container that a terminal connects to, and ends the process when the terminal closes.

use std::time::Duration;

use kubetend_client::{Pod, Scope, Session, pod_path};
use kubetend_common::{Error, ErrorCode, Result};
use tokio::time::{Instant, sleep, timeout};

use super::exec::{Input, Output, ProcessEvent};

const EXEC_BEST_SHELL: &str =
    "export TERM=xterm-256color; for s in bash zsh ash; do command -v $s >/dev/null 2>&1 && exec $s; done; exec sh";
/// A terminal tries these commands in order, until it finds one that the image has.
pub const SHELLS: [&[&str]; 5] =
    [&["sh", "-c", EXEC_BEST_SHELL], &["bash"], &["/busybox/sh"], &["powershell.exe"], &["cmd.exe"]];

const CTRL_C: &[u8] = b"\x03";
const CTRL_D: &[u8] = b"\x04";
/// How long a stop waits for the shell to exit.
const HANG_UP_TIMEOUT: Duration = Duration::from_secs(1);
/// This is long because the node may have to pull the image.
const CONTAINER_START_TIMEOUT: Duration = Duration::from_secs(300);
/// A container that waits for one of these reasons, or for none, is still starting.
const STARTING_REASONS: [&str; 3] = ["", "ContainerCreating", "PodInitializing"];

/// A container that a terminal can attach to.
pub struct RunningContainer {
    pub name: String,
    pub stdin: bool,
    pub tty: bool,
    /// Whether it is a debug container, which is meant to end when its user leaves.
    pub is_ephemeral: bool,
}

/// Polls the pod while the container is starting. Without a `container_name`, it uses the pod's default container.
pub async fn wait_until_running(
    session: &Session,
    namespace: &str,
    pod_name: &str,
    container_name: Option<&str>,
) -> Result<RunningContainer> {
    let deadline = Instant::now() + CONTAINER_START_TIMEOUT;
    loop {
        let pod: Pod = session.get_json(&pod_path(namespace, pod_name)).await?;
        let container = match container_name {
            Some(name) => pod.containers().find(|it| it.name == name),
            None => pod.default_container(),
        };
        let Some(container) = container else {
            let message = format!("the pod {pod_name} has no container {}", container_name.unwrap_or_default());
            return Err(Error::new(ErrorCode::NotFound, message));
        };
        let is_ephemeral = pod.spec.ephemeral_containers.iter().any(|it| it.name == container.name);
        let state = pod.status_of(&container.name).map(|status| status.state.clone()).unwrap_or_default();
        if state.running.is_some() {
            let name = container.name.clone();
            return Ok(RunningContainer { name, stdin: container.stdin, tty: container.tty, is_ephemeral });
        }
        let has_terminated = state.terminated.is_some();
        let details = state.terminated.or(state.waiting).unwrap_or_default();
        let is_starting = !has_terminated && STARTING_REASONS.contains(&details.reason.as_str());
        if !is_starting || Instant::now() > deadline {
            let mut parts = vec![format!("the container {} is not running", container.name)];
            parts.extend([details.reason, details.message].into_iter().filter(|text| !text.is_empty()));
            return Err(Error::invalid(parts.join(": ")));
        }
        sleep(Duration::from_millis(300)).await;
    }
}

/// Ends a process when dropped. Closing the connection would leave the process running, so the guard types Ctrl-C and
/// Ctrl-D until the process exits.
pub struct HangUpGuard {
    pub output: Option<Output>,
    /// This is `None` if the process should be left running, or has already ended.
    pub hang_up: Option<(Input, Scope)>,
}

impl Drop for HangUpGuard {
    fn drop(&mut self) {
        let (Some(mut output), Some((input, scope))) = (self.output.take(), self.hang_up.take()) else { return };
        let hang_up = async move {
            tokio::select! {
                _ = send_exit_keys(&input) => {}
                () = wait_for_exit(&mut output) => {}
            }
        };
        scope.spawn_cleanup(async move { timeout(HANG_UP_TIMEOUT, hang_up).await.unwrap_or_default() });
    }
}

/// Discards the output until the process exits or the connection fails.
async fn wait_for_exit(output: &mut Output) {
    while let Ok(ProcessEvent::Stdout(_) | ProcessEvent::Stderr(_)) = output.next().await {}
}

/// Each round exits one nested shell or program. It pauses because Ctrl-C discards the keys that arrive with it.
async fn send_exit_keys(input: &Input) -> Result<()> {
    loop {
        for (key, pause_ms) in [(CTRL_C, 50), (CTRL_D, 120)] {
            input.write(key).await?;
            sleep(Duration::from_millis(pause_ms)).await;
        }
    }
}
