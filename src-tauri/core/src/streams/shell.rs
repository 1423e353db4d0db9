//! What a terminal runs, and how it leaves.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::exec::{Heard, Input, Output};
use crate::{
    cluster::{Pod, Scope, Session, pod_path},
    model::{Error, ErrorCode, Result},
};

const BEST: &str =
    "export TERM=xterm-256color; for s in bash zsh ash; do command -v $s >/dev/null 2>&1 && exec $s; done; exec sh";
/// Each is tried if the image lacks the one before.
pub const SHELLS: [&[&str]; 5] = [&["sh", "-c", BEST], &["bash"], &["/busybox/sh"], &["powershell.exe"], &["cmd.exe"]];

const CTRL_C: &[u8] = b"\x03";
const CTRL_D: &[u8] = b"\x04";
/// How long a stop waits for the shell to leave.
const FAREWELL: Duration = Duration::from_secs(1);
/// An image may have to be pulled.
const LONGEST_START: Duration = Duration::from_secs(300);

/// A running container, as an attachment finds it.
pub struct Attachable {
    pub container: String,
    pub stdin: bool,
    pub tty: bool,
    /// Whether it is a debug container, which is meant to end when its user leaves.
    pub is_ephemeral: bool,
}

/// Waits for a container that is still being made.
pub async fn attachable(session: &Session, namespace: &str, name: &str, container: Option<&str>) -> Result<Attachable> {
    let deadline = Instant::now() + LONGEST_START;
    loop {
        let pod: Pod = session.object(&pod_path(namespace, name)).await?;
        let found = container.map_or(pod.default_container(), |name| pod.containers().find(|it| it.name == name));
        let missing = || format!("the pod {name} has no container {}", container.unwrap_or_default());
        let found = found.ok_or_else(|| Error::new(ErrorCode::NotFound, missing()))?;
        let is_ephemeral = pod.spec.ephemeral_containers.iter().any(|it| it.name == found.name);
        let state = pod.status_of(&found.name).map(|status| status.state.clone()).unwrap_or_default();
        if state.running.is_some() {
            return Ok(Attachable { container: found.name.clone(), stdin: found.stdin, tty: found.tty, is_ephemeral });
        }
        let has_ended = state.terminated.is_some();
        let phase = state.terminated.or(state.waiting).unwrap_or_default();
        if has_ended
            || !["", "ContainerCreating", "PodInitializing"].contains(&&*phase.reason)
            || Instant::now() > deadline
        {
            let cause = [phase.reason, phase.message].into_iter().filter(|text| !text.is_empty());
            let parts: Vec<_> =
                std::iter::once(format!("the container {} is not running", found.name)).chain(cause).collect();
            return Err(Error::invalid(parts.join(": ")));
        }
        sleep(Duration::from_millis(300)).await;
    }
}

/// An open process. Closing a connection does not end one, so dropping this types Ctrl-C and Ctrl-D
/// until it has left.
pub struct Call {
    pub output: Option<Output>,
    /// `None` if it is not ours to end, or has ended.
    pub hang_up: Option<(Input, Scope)>,
}

impl Drop for Call {
    fn drop(&mut self) {
        let (Some(mut output), Some((input, scope))) = (self.output.take(), self.hang_up.take()) else { return };
        let farewell = async move {
            tokio::select! {
                _ = insist(&input) => {}
                () = async { while let Ok(Heard::Stdout(_) | Heard::Stderr(_)) = output.next().await {} } => {}
            }
        };
        scope.spawn_last(async move { timeout(FAREWELL, farewell).await.unwrap_or_default() });
    }
}

/// Each round leaves one shell or program. Ctrl-C discards what is typed with it, hence the pause.
async fn insist(input: &Input) -> Result<()> {
    loop {
        for (key, pause) in [(CTRL_C, 50), (CTRL_D, 120)] {
            input.write(key).await?;
            sleep(Duration::from_millis(pause)).await;
        }
    }
}
