//! Logins for the subcommands that open no window. They use the terminal that Kubetend was started in.

use tauri_plugin_kubetend::{ErrorCode, Event, Kubetend, Result};
use tokio::sync::broadcast::Receiver;

use crate::doctor::printable;

pub fn can_use_terminal(kubetend: &Kubetend, context: &str) -> bool {
    kubetend.list_contexts().contexts.iter().any(|it| it.id == context && it.terminal_login)
}

pub fn may_succeed_on_terminal(failure: ErrorCode) -> bool {
    matches!(failure, ErrorCode::TerminalNeeded | ErrorCode::LoginFailed)
}

/// Logs in if the context's plugin may want a terminal. Returns whether that failed in a way that a terminal may mend.
pub async fn needs_terminal(kubetend: &Kubetend, context: &str) -> bool {
    can_use_terminal(kubetend, context)
        && kubetend.list_kinds(context, false).await.is_err_and(|error| may_succeed_on_terminal(error.code))
}

/// What a context's waiting login plugin says, such as a device code.
pub struct Prompts<'a> {
    kubetend: &'a Kubetend,
    context: &'a str,
    events: Receiver<Event>,
    shown: String,
}

impl<'a> Prompts<'a> {
    pub fn new(kubetend: &'a Kubetend, context: &'a str) -> Self {
        Self { kubetend, context, events: kubetend.events(), shown: String::new() }
    }

    /// Waits for text that has not been returned yet.
    pub async fn next(&mut self) -> String {
        loop {
            let logins = self.kubetend.list_logins();
            if let Some(login) = logins.into_iter().find(|login| login.contexts.iter().any(|id| id == self.context)) {
                let output = login.prompt.output;
                let new_text = output.strip_prefix(&self.shown).unwrap_or(&output).trim().to_owned();
                self.shown = output;
                if !new_text.is_empty() {
                    return new_text;
                }
            }
            // The channel stays open, because `self.kubetend` holds its sender.
            while self.events.recv().await.is_ok_and(|event| !matches!(event, Event::LoginsChanged)) {}
        }
    }
}

/// Prints a context's prompts while `work` runs.
pub async fn with_prompts<T>(kubetend: &Kubetend, context: &str, work: impl Future<Output = T>) -> T {
    let mut prompts = Prompts::new(kubetend, context);
    let mut work = std::pin::pin!(work);
    loop {
        tokio::select! {
            outcome = &mut work => return outcome,
            prompt = prompts.next() => eprintln!("{}", printable(prompt.lines())),
        }
    }
}

/// Whether a login was made. It is not tried if there is no terminal.
#[cfg(unix)]
pub async fn in_this_terminal(kubetend: &Kubetend, context: &str) -> Result<bool> {
    use std::io::{Write, stderr, stdin};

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
    let mut keys = read_keys();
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

/// Reads the terminal until the receiver is dropped. It must not block in a read, which would take a key that is meant
/// for the program of `kubetend run`.
#[cfg(unix)]
fn read_keys() -> tokio::sync::mpsc::Receiver<u8> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
    let (sender, keys) = tokio::sync::mpsc::channel(16);
    std::thread::spawn(move || {
        let stdin = std::io::stdin();
        let mut key = [0];
        loop {
            let has_input = poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&POLL_INTERVAL)) == Ok(1);
            if sender.is_closed() || (has_input && rustix::io::read(&stdin, &mut key) != Ok(1)) {
                return;
            }
            if has_input {
                sender.blocking_send(key[0]).ok();
            }
        }
    });
    keys
}

#[cfg(not(unix))]
pub async fn in_this_terminal(_: &Kubetend, _: &str) -> Result<bool> {
    Ok(false)
}
