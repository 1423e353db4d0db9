//! One way of obtaining credentials, with its latest result.
//!
//! A run belongs to those who wait for it. When the last of them is dropped, so is the run, and that
//! kills the plugin. So a running plugin always has a context that it is listed under.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{Credential, Requester};
use crate::{
    cluster::{Console, flight::Flight},
    kubeconfig::Oidc,
    model::{Error, ErrorCode, LoginInfo, LoginPrompt, Result},
    util::now_ms,
};

/// A credential that is born expired is kept this long, so that a wrong clock cannot make every request a login.
const SHORTEST_LIFE_MS: i64 = 60_000;

pub type OnChange = Arc<dyn Fn() + Send + Sync>;

/// Where credentials come from.
pub trait Issuer: Send + Sync {
    fn name(&self) -> String;

    /// Whether it may need a person. Such a run is shown, and never started in the background.
    fn is_interactive(&self) -> bool;

    /// What the kubeconfig already holds.
    fn stored(&self) -> Option<Credential> {
        None
    }

    /// Whether these settings are its own, with tokens that it has written back.
    fn wrote(&self, _: &Oidc) -> bool {
        false
    }

    /// `show` takes all that a person should see so far.
    fn issue<'a>(&'a self, show: &'a (dyn Fn(String) + Sync)) -> BoxFuture<'a, Result<Credential>>;

    /// Whether it runs only through [`issue_at`](Self::issue_at).
    fn needs_a_terminal(&self) -> bool {
        false
    }

    fn issue_at<'a>(&'a self, _: Console<'a>) -> BoxFuture<'a, Result<Credential>> {
        Box::pin(async { Err(has_no_terminal()) })
    }
}

pub fn has_no_terminal() -> Error {
    Error::invalid("this context has no login plugin that takes a terminal")
}

pub struct Login {
    issuer: Box<dyn Issuer>,
    state: Mutex<State>,
    timeout: Duration,
    prompt: watch::Sender<Option<LoginPrompt>>,
    /// Held by the run that owns the prompt. Dropping a run takes time, and ends by hiding the prompt.
    turn: tokio::sync::Mutex<()>,
    on_change: OnChange,
    pub retried: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    /// A failure stays until it is forgiven.
    latest: Option<Result<Arc<Credential>>>,
    run: Flight<Result<Arc<Credential>>>,
    runs: u64,
    /// The context of each request that waits for the run.
    waiting: Vec<String>,
    /// A run on a terminal belongs to that terminal, and nobody waits for it. It is over once this is cancelled.
    terminal: Option<CancellationToken>,
}

impl State {
    fn is_at_a_terminal(&self) -> bool {
        self.terminal.as_ref().is_some_and(|run| !run.is_cancelled())
    }
}

/// Calls its function when it is dropped.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

impl Login {
    pub fn new(issuer: Box<dyn Issuer>, timeout: Duration, on_change: OnChange) -> Arc<Self> {
        let state = State { latest: issuer.stored().map(|stored| Ok(Arc::new(stored))), ..State::default() };
        let (prompt, turn, retried) = Default::default();
        Arc::new(Self { issuer, state: Mutex::new(state), timeout, prompt, turn, on_change, retried })
    }

    pub fn name(&self) -> String {
        self.issuer.name()
    }

    pub fn wrote(&self, oidc: &Oidc) -> bool {
        self.issuer.wrote(oidc)
    }

    /// `None` unless a plugin is running.
    pub fn info(&self) -> Option<LoginInfo> {
        let prompt = self.prompt.borrow().clone()?;
        let mut contexts = self.state.lock().waiting.clone();
        contexts.sort();
        contexts.dedup();
        Some(LoginInfo { contexts, prompt })
    }

    /// Also says whether the credential was made just now.
    pub async fn credential(
        self: &Arc<Self>,
        context: &str,
        requester: &dyn Requester,
    ) -> Result<(Arc<Credential>, bool)> {
        let may_run = !self.issuer.is_interactive() || requester.may_log_in();
        let mut run = {
            let mut state = self.state.lock();
            match &state.latest {
                Some(Ok(credential)) if credential.expires_at.is_none_or(|at| at > now_ms()) => {
                    return Ok((credential.clone(), false));
                }
                _ if state.is_at_a_terminal() || self.issuer.needs_a_terminal() => {
                    let message = format!("the login plugin {} needs a terminal, to ask you something", self.name());
                    return Err(Error::new(ErrorCode::TerminalNeeded, message));
                }
                Some(Err(error)) => return Err(error.clone()),
                _ if !may_run => {
                    let message =
                        format!("it needs a login through {}, which does not start in the background", self.name());
                    return Err(Error::new(ErrorCode::LoginNeeded, message));
                }
                _ => {}
            }
            state.waiting.push(context.to_owned());
            state.run.join(|| self.clone().run())
        };
        self.tell_if_alone(context, 1);
        let _leave = Finally(|| {
            let mut state = self.state.lock();
            if let Some(at) = state.waiting.iter().position(|other| other == context) {
                state.waiting.swap_remove(at);
            }
            drop(state);
            self.tell_if_alone(context, 0);
            requester.show(None);
        });
        let mut prompts = self.prompt.subscribe();
        prompts.mark_changed();
        loop {
            tokio::select! {
                outcome = &mut run => return Ok((outcome?, true)),
                Ok(()) = prompts.changed() => {
                    let prompt = prompts.borrow_and_update().clone();
                    requester.show(prompt);
                }
            }
        }
    }

    /// Reports a context's first waiter arriving, or its last leaving.
    fn tell_if_alone(&self, context: &str, waiters: usize) {
        let is_shown = self.prompt.borrow().is_some();
        if is_shown && self.state.lock().waiting.iter().filter(|other| *other == context).count() == waiters {
            (self.on_change)();
        }
    }

    async fn run(self: Arc<Self>) -> Result<Arc<Credential>> {
        let outcome =
            if self.issuer.is_interactive() { self.run_in_sight().await } else { self.issuer.issue(&drop).await };
        self.conclude(outcome)
    }

    /// Returns the new credential's serial. A failure leaves all as it was.
    pub async fn run_at(&self, console: Console<'_>) -> Result<u64> {
        let run = console.closed.child_token();
        {
            let mut state = self.state.lock();
            if state.is_at_a_terminal() || !state.waiting.is_empty() {
                return Err(Error::conflict(format!("a login through {} is running already", self.name())));
            }
            state.terminal = Some(run.clone());
        }
        let _leave = run.drop_guard();
        tracing::info!(issuer = self.name(), "a login started on a terminal");
        let outcome = tokio::time::timeout(self.timeout, self.issuer.issue_at(console)).await;
        let credential = outcome.map_err(|_| self.overdue(""))??;
        Ok(self.conclude(Ok(credential))?.serial)
    }

    fn conclude(&self, outcome: Result<Credential>) -> Result<Arc<Credential>> {
        let mut state = self.state.lock();
        state.runs += 1;
        let outcome = outcome.map(|credential| {
            let now = now_ms();
            let expires_at = credential.expires_at.map(|at| if at <= now { now + SHORTEST_LIFE_MS } else { at });
            Arc::new(Credential { serial: state.runs, expires_at, ..credential })
        });
        tracing::info!(issuer = self.name(), failure = ?outcome.as_ref().err().map(|error| error.code), "a login ended");
        // An issuer that could not be reached needs no person, so that failure is not kept.
        let is_kept = outcome.as_ref().err().is_none_or(|error| error.code == ErrorCode::LoginFailed);
        state.latest = is_kept.then(|| outcome.clone());
        outcome
    }

    async fn run_in_sight(&self) -> Result<Credential> {
        let _turn = self.turn.lock().await;
        let set = |prompt| {
            self.prompt.send_replace(prompt);
            (self.on_change)();
        };
        let show = |output| set(Some(LoginPrompt { command: self.name(), output }));
        show(String::new());
        let _hide = Finally(|| set(None));
        tracing::info!(issuer = self.name(), "a login started");
        tokio::time::timeout(self.timeout, self.issuer.issue(&show)).await.unwrap_or_else(|_| {
            let output = self.prompt.borrow().as_ref().map(|prompt| prompt.output.clone()).unwrap_or_default();
            Err(self.overdue(&output))
        })
    }

    fn overdue(&self, output: &str) -> Error {
        let (name, seconds) = (self.name(), self.timeout.as_secs());
        let message = format!("the login plugin {name} did not finish in {seconds} s\n{output}");
        Error::new(ErrorCode::LoginFailed, message.trim_end())
    }

    /// The latest credential, expired or not.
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

    pub fn forgive(&self) {
        self.state.lock().latest.take_if(|latest| latest.is_err());
    }
}
