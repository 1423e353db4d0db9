//! A [`Login`] runs one credential issuer and caches its latest result.
//!
//! The requests that wait for a run own it together. When the last of them is dropped, the run is dropped too, which
//! kills the plugin. So a plugin runs only while a context waits for it, or on a terminal.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use kubetend_common::{Error, ErrorCode, LoginPrompt, Result, clock::now_ms};
use kubetend_kubeconfig::Oidc;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{Credential, Requester};
use crate::{Console, single_flight::SingleFlight};

/// A credential that is already expired when it is issued is used for this long, so that a wrong clock cannot cause
/// a login for every request.
const FALLBACK_LIFETIME_MS: i64 = 60_000;

pub type OnChange = Arc<dyn Fn() + Send + Sync>;

/// A source of credentials: an exec plugin or an OIDC provider.
pub trait Issuer: Send + Sync {
    fn name(&self) -> String;

    /// Whether it may need the user. Its runs are then shown to the user, and never started in the background.
    fn is_interactive(&self) -> bool;

    /// Returns the credential that the kubeconfig already holds.
    fn stored_credential(&self) -> Option<Credential> {
        None
    }

    /// Whether the given OIDC settings are this issuer's own, after it saved refreshed tokens to the kubeconfig.
    fn has_written(&self, _: &Oidc) -> bool {
        false
    }

    /// Obtains a credential. Each call of `show` passes the whole output that the user should see so far.
    fn issue<'a>(&'a self, show: &'a (dyn Fn(String) + Sync)) -> BoxFuture<'a, Result<Credential>>;

    /// Whether it can run only through [`issue_on_terminal`](Self::issue_on_terminal).
    fn needs_terminal(&self) -> bool {
        false
    }

    fn issue_on_terminal<'a>(&'a self, _: Console<'a>) -> BoxFuture<'a, Result<Credential>> {
        Box::pin(async { Err(terminal_unsupported_error()) })
    }
}

pub fn terminal_unsupported_error() -> Error {
    Error::invalid("this context has no login plugin that takes a terminal")
}

/// A login plugin that is running, whichever request started it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LoginInfo {
    /// The ids of the contexts that are waiting for this login. Stopping all of them ends the plugin.
    pub contexts: Vec<String>,
    /// The plugin's name and output.
    #[serde(flatten)]
    pub prompt: LoginPrompt,
}

pub struct Login {
    issuer: Box<dyn Issuer>,
    state: Mutex<State>,
    timeout: Duration,
    prompt: watch::Sender<Option<LoginPrompt>>,
    /// The run that owns `prompt` holds this lock. Dropping a run takes time and ends by clearing the prompt, so
    /// the next run must wait for that.
    prompt_lock: tokio::sync::Mutex<()>,
    on_change: OnChange,
    /// Wakes blocked watchers after a retry or a login on a terminal.
    pub retry_signal: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    /// A failure stays here until [`Login::clear_failure`] is called.
    latest: Option<Result<Arc<Credential>>>,
    run: SingleFlight<Result<Arc<Credential>>>,
    finished_runs: u64,
    /// The context of each request that waits for `run`.
    waiters: Vec<String>,
    /// A run on a terminal is owned by that terminal, and no request waits for it. This is cancelled when it ends.
    terminal_run: Option<CancellationToken>,
}

impl State {
    fn is_running_on_terminal(&self) -> bool {
        self.terminal_run.as_ref().is_some_and(|run| !run.is_cancelled())
    }
}

/// The result of [`Login::credential`].
pub struct Obtained {
    pub credential: Arc<Credential>,
    /// Whether it was issued during this call, and not taken from the cache.
    pub is_fresh: bool,
}

/// A guard that calls its function when it is dropped.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

impl Login {
    pub fn new(issuer: Box<dyn Issuer>, timeout: Duration, on_change: OnChange) -> Arc<Self> {
        let latest = issuer.stored_credential().map(|stored| Ok(Arc::new(stored)));
        Arc::new(Self {
            issuer,
            state: Mutex::new(State { latest, ..State::default() }),
            timeout,
            prompt: watch::Sender::default(),
            prompt_lock: tokio::sync::Mutex::default(),
            on_change,
            retry_signal: watch::Sender::default(),
        })
    }

    pub fn name(&self) -> String {
        self.issuer.name()
    }

    pub fn has_written(&self, oidc: &Oidc) -> bool {
        self.issuer.has_written(oidc)
    }

    /// Returns `None` unless a plugin is running.
    pub fn info(&self) -> Option<LoginInfo> {
        let prompt = self.prompt.borrow().clone()?;
        let mut contexts = self.state.lock().waiters.clone();
        contexts.sort();
        contexts.dedup();
        Some(LoginInfo { contexts, prompt })
    }

    /// Returns the cached credential if it is still valid, and otherwise starts or joins a run of the issuer.
    pub async fn credential(self: &Arc<Self>, context: &str, requester: &dyn Requester) -> Result<Obtained> {
        let may_run = !self.issuer.is_interactive() || requester.may_log_in();
        let mut run = {
            let mut state = self.state.lock();
            if let Some(Ok(credential)) = &state.latest
                && credential.expires_at.is_none_or(|expiry| expiry > now_ms())
            {
                return Ok(Obtained { credential: credential.clone(), is_fresh: false });
            }
            self.check_can_run(&state, may_run)?;
            state.waiters.push(context.to_owned());
            state.run.join(|| self.clone().run())
        };
        self.notify_if_waiter_count_is(context, 1);
        let _stop_waiting = OnDrop(|| {
            self.remove_waiter(context);
            self.notify_if_waiter_count_is(context, 0);
            requester.show(None);
        });
        let mut prompts = self.prompt.subscribe();
        prompts.mark_changed();
        loop {
            tokio::select! {
                outcome = &mut run => return Ok(Obtained { credential: outcome?, is_fresh: true }),
                Ok(()) = prompts.changed() => {
                    let prompt = prompts.borrow_and_update().clone();
                    requester.show(prompt);
                }
            }
        }
    }

    fn check_can_run(&self, state: &State, requester_may_run: bool) -> Result<()> {
        if state.is_running_on_terminal() || self.issuer.needs_terminal() {
            let message = format!("the login plugin {} needs a terminal for input", self.name());
            return Err(Error::new(ErrorCode::TerminalNeeded, message));
        }
        if let Some(Err(error)) = &state.latest {
            return Err(error.clone());
        }
        if !requester_may_run {
            let message = format!("it needs a login through {}, which does not start in the background", self.name());
            return Err(Error::new(ErrorCode::LoginNeeded, message));
        }
        Ok(())
    }

    fn remove_waiter(&self, context: &str) {
        let mut state = self.state.lock();
        if let Some(index) = state.waiters.iter().position(|waiter| waiter == context) {
            state.waiters.swap_remove(index);
        }
    }

    /// [`info`](Self::info) changes only when a context's first waiter arrives (1), or its last one leaves (0).
    fn notify_if_waiter_count_is(&self, context: &str, expected: usize) {
        if self.prompt.borrow().is_none() {
            return;
        }
        let count = self.state.lock().waiters.iter().filter(|waiter| *waiter == context).count();
        if count == expected {
            (self.on_change)();
        }
    }

    async fn run(self: Arc<Self>) -> Result<Arc<Credential>> {
        let outcome = if self.issuer.is_interactive() {
            self.run_with_prompt().await
        } else {
            self.issuer.issue(&|_output| {}).await
        };
        self.record_outcome(outcome)
    }

    /// Returns the new credential's serial. A failure is not recorded, so the cached result stays as it was.
    pub async fn run_on_terminal(&self, console: Console<'_>) -> Result<u64> {
        let run = console.closed.child_token();
        {
            let mut state = self.state.lock();
            if state.is_running_on_terminal() || !state.waiters.is_empty() {
                return Err(Error::conflict(format!("a login through {} is running already", self.name())));
            }
            state.terminal_run = Some(run.clone());
        }
        let _end_run = run.drop_guard();
        tracing::info!(issuer = self.name(), "a login started on a terminal");
        let outcome = tokio::time::timeout(self.timeout, self.issuer.issue_on_terminal(console)).await;
        let credential = outcome.map_err(|_| self.timeout_error(""))??;
        Ok(self.record_outcome(Ok(credential))?.serial)
    }

    fn record_outcome(&self, outcome: Result<Credential>) -> Result<Arc<Credential>> {
        let mut state = self.state.lock();
        state.finished_runs += 1;
        let outcome = outcome.map(|credential| {
            let now = now_ms();
            let expires_at =
                credential.expires_at.map(|expiry| if expiry <= now { now + FALLBACK_LIFETIME_MS } else { expiry });
            Arc::new(Credential { serial: state.finished_runs, expires_at, ..credential })
        });
        let failure = outcome.as_ref().err().map(|error| error.code);
        tracing::info!(issuer = self.name(), ?failure, "a login ended");
        // A success and `LoginFailed` are cached. Other failures, such as an unreachable issuer, need no action from
        // the user.
        let should_cache = matches!(failure, None | Some(ErrorCode::LoginFailed));
        state.latest = should_cache.then(|| outcome.clone());
        outcome
    }

    async fn run_with_prompt(&self) -> Result<Credential> {
        let _prompt_guard = self.prompt_lock.lock().await;
        let set_prompt = |prompt| {
            self.prompt.send_replace(prompt);
            (self.on_change)();
        };
        let show = |output| set_prompt(Some(LoginPrompt::new(self.name(), output)));
        show(String::new());
        let _clear_prompt = OnDrop(|| set_prompt(None));
        tracing::info!(issuer = self.name(), "a login started");
        tokio::time::timeout(self.timeout, self.issuer.issue(&show)).await.unwrap_or_else(|_| {
            let output = self.prompt.borrow().as_ref().map(|prompt| prompt.output.clone()).unwrap_or_default();
            Err(self.timeout_error(&output))
        })
    }

    fn timeout_error(&self, output: &str) -> Error {
        let name = self.name();
        let seconds = self.timeout.as_secs();
        let message = format!("the login plugin {name} did not finish in {seconds} s\n{output}");
        Error::new(ErrorCode::LoginFailed, message.trim_end())
    }

    /// Returns the latest credential, even if it has expired.
    pub fn current(&self) -> Option<Arc<Credential>> {
        self.state.lock().latest.clone()?.ok()
    }

    /// Forgets a credential, unless a later one has replaced it.
    pub fn discard(&self, serial: u64) {
        self.state.lock().latest.take_if(|latest| latest.as_ref().is_ok_and(|credential| credential.serial == serial));
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.state.lock().latest, Some(Err(_)))
    }

    pub fn clear_failure(&self) {
        self.state.lock().latest.take_if(|latest| latest.is_err());
    }
}
