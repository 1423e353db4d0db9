//! Runs an interactive login plugin in the terminal that `doctor` was started in.

use tauri_plugin_kubetend::{Kubetend, Result};

/// Whether a login was made. It is not tried if there is no terminal.
#[cfg(unix)]
pub async fn in_this_terminal(kubetend: &Kubetend, context: &str) -> Result<bool> {
    use std::io::{Read, Write, stderr, stdin};

    use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};
    use tauri_plugin_kubetend::TerminalSize;

    struct TermiosGuard(Termios);

    impl Drop for TermiosGuard {
        fn drop(&mut self) {
            tcsetattr(stdin(), OptionalActions::Now, &self.0).ok();
        }
    }

    let Ok(mut mode) = tcgetattr(stdin()) else { return Ok(false) };
    let _restore = TermiosGuard(mode.clone());
    // The plugin's own terminal decides what is echoed.
    mode.make_raw();
    if tcsetattr(stdin(), OptionalActions::Now, &mode).is_err() {
        return Ok(false);
    }
    let size = tcgetwinsize(stdin()).ok().map(|size| TerminalSize::new(size.ws_col, size.ws_row));
    let terminal = kubetend.open_login(context, size)?;
    let (sender, mut keys) = tokio::sync::mpsc::channel(16);
    std::thread::spawn(move || {
        stdin().lock().bytes().map_while(|key| key.ok()).try_for_each(|key| sender.blocking_send(key))
    });
    loop {
        tokio::select! {
            Some(key) = keys.recv() => {
                terminal.write([key]).await.ok();
            }
            update = terminal.next() => {
                let Some(update) = update else { return Ok(false) };
                stderr().write_all(&update.data).ok();
                if let Some(error) = update.status.error {
                    return Err(error);
                }
                if update.exit_code.is_some() {
                    return Ok(true);
                }
            }
        }
    }
}

#[cfg(not(unix))]
pub async fn in_this_terminal(_: &Kubetend, _: &str) -> Result<bool> {
    Ok(false)
}
