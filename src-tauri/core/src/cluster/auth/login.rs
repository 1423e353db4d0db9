//! A way of obtaining credentials, shared by every context that is configured with it.
//!
//! A run is a future that its waiters own together. When the last of them is dropped, so is the
//! run, and that kills the plugin.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, WeakShared},
};
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch;

use super::{Credential, exec, oidc, process::SearchPath};
use crate::{
    Error, ErrorCode, Result,
    kubeconfig::{Access, Endpoint, Exec, Oidc},
    util::now_ms,
};

/// A credential is kept at least this long, so that a wrong clock cannot make every request a login.
const SHORTEST_LIFE_MS: i64 = 60_000;

/// A login that is under way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LoginPrompt {
    /// The plugin's name.
    pub command: String,
    /// What it has written to stderr so far, such as an address to open and a code to enter.
    pub output: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Method {
    /// With the cluster, if the plugin is told about it.
    Exec(Exec, Option<Arc<Endpoint>>),
    Oidc(Oidc),
}

pub struct Logins {
    known: Mutex<HashMap<Method, Weak<Login>>>,
    search_path: Arc<SearchPath>,
    timeout: Duration,
}

impl Logins {
    pub fn new(timeout: Duration) -> Self {
        Self { known: Mutex::default(), search_path: Arc::default(), timeout }
    }

    pub(super) fn get(&self, access: &Access) -> Option<Arc<Login>> {
        let method = match (&access.credentials.exec, &access.credentials.oidc) {
            (Some(exec), _) => Method::Exec(exec.clone(), exec.provide_cluster_info.then(|| access.endpoint.clone())),
            (_, oidc) => Method::Oidc(oidc.clone()?),
        };
        let mut known = self.known.lock();
        if let Some(login) = known.get(&method).and_then(Weak::upgrade) {
            return Some(login);
        }
        let (phase, refresh_token) = match &method {
            Method::Oidc(oidc) => (
                oidc::stored(oidc).map_or(Phase::Idle, |stored| Phase::Ready(Arc::new(stored))),
                oidc.refresh_token.clone(),
            ),
            Method::Exec(..) => (Phase::Idle, String::new()),
        };
        let login = Arc::new(Login {
            method: method.clone(),
            state: Mutex::new(State { phase, runs: 0 }),
            refresh_token: Arc::new(refresh_token.into()),
            search_path: self.search_path.clone(),
            timeout: self.timeout,
            prompt: Default::default(),
            retried: Default::default(),
        });
        known.insert(method, Arc::downgrade(&login));
        Some(login)
    }

    /// Drops the settings of logins that no context uses any more.
    pub fn forget_unused(&self) {
        self.known.lock().retain(|_, login| login.strong_count() > 0);
    }
}

pub struct Login {
    method: Method,
    state: Mutex<State>,
    /// OIDC's latest refresh token.
    refresh_token: Arc<tokio::sync::Mutex<String>>,
    search_path: Arc<SearchPath>,
    timeout: Duration,
    pub prompt: watch::Sender<Option<LoginPrompt>>,
    pub retried: watch::Sender<()>,
}

struct State {
    phase: Phase,
    runs: u64,
}

enum Phase {
    Idle,
    Running(WeakShared<BoxFuture<'static, Result<Arc<Credential>>>>),
    Ready(Arc<Credential>),
    Failed(Error),
}

impl Login {
    pub fn name(&self) -> String {
        match &self.method {
            Method::Exec(exec, _) => exec::name(exec),
            Method::Oidc(_) => "the OIDC provider".into(),
        }
    }

    /// Also says whether the credential was made just now.
    pub async fn credential(self: &Arc<Self>) -> Result<(Arc<Credential>, bool)> {
        let run = {
            let mut state = self.state.lock();
            let running = match &state.phase {
                Phase::Ready(credential) if credential.expires_at.is_none_or(|at| at > now_ms()) => {
                    return Ok((credential.clone(), false));
                }
                Phase::Failed(error) => return Err(error.clone()),
                Phase::Running(run) => run.upgrade(),
                _ => None,
            };
            running.unwrap_or_else(|| {
                state.runs += 1;
                let run = self.clone().run(state.runs).boxed().shared();
                state.phase = run.downgrade().map_or(Phase::Idle, Phase::Running);
                run
            })
        };
        Ok((run.await?, true))
    }

    async fn run(self: Arc<Self>, serial: u64) -> Result<Arc<Credential>> {
        let outcome = match &self.method {
            Method::Exec(exec, cluster) => {
                exec::run(exec, cluster.as_deref(), &self.search_path, self.timeout, &self.prompt).await
            }
            Method::Oidc(oidc) => oidc::refresh(oidc, self.refresh_token.clone()).await,
        };
        let outcome = outcome.map(|credential| {
            let now = now_ms();
            let expires_at = credential.expires_at.map(|at| if at <= now { now + SHORTEST_LIFE_MS } else { at });
            Arc::new(Credential { serial, expires_at, ..credential })
        });
        self.state.lock().phase = match &outcome {
            Ok(credential) => Phase::Ready(credential.clone()),
            Err(error) if error.code == ErrorCode::LoginFailed => Phase::Failed(error.clone()),
            // The issuer could not be reached, which needs no person.
            Err(_) => Phase::Idle,
        };
        outcome
    }

    pub fn current(&self) -> Option<Arc<Credential>> {
        match &self.state.lock().phase {
            Phase::Ready(credential) => Some(credential.clone()),
            _ => None,
        }
    }

    /// Forgets a credential, unless a later one has replaced it.
    pub fn discard(&self, serial: u64) {
        let phase = &mut self.state.lock().phase;
        if matches!(phase, Phase::Ready(credential) if credential.serial == serial) {
            *phase = Phase::Idle;
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.state.lock().phase, Phase::Failed(_))
    }

    pub fn forgive(&self) {
        let phase = &mut self.state.lock().phase;
        if matches!(phase, Phase::Failed(_)) {
            *phase = Phase::Idle;
        }
    }
}
