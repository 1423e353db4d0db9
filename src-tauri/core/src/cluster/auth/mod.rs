//! One context's credentials, and what a 401 means for them.
//!
//! A credential that the server stops accepting is renewed once. If the server refuses the new one
//! too, that one is kept and tried again, and no login runs until someone retries. So a server that
//! errs for a moment needs nobody, and no login can loop.

mod exec;
mod login;
mod logins;
mod oidc;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
pub use logins::Logins;
use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};
use tokio_util::sync::CancellationToken;

use self::login::Login;
use super::Console;
use crate::{
    kubeconfig::{Access, Credentials, Identity, Oidc},
    model::{Error, ErrorCode, LoginPrompt, Result},
};

/// After a fresh credential was refused, a 401 starts no login until there has been none for this
/// long. It outlasts a watcher's slowest retry, because one API may refuse what all others accept.
const PROBATION: Duration = Duration::from_secs(120);
/// A shorter secret is not masked: it would turn up in ordinary words.
const SHORTEST_SECRET: usize = 6;

/// Who wants a credential.
pub trait Requester: Send + Sync {
    /// Whether a login plugin may run for it.
    fn may_log_in(&self) -> bool;

    /// Tells it of the login that it waits for, and with `None` that the wait is over.
    fn show(&self, _prompt: Option<LoginPrompt>) {}
}

/// Why a single read is made.
#[derive(Clone, Copy, PartialEq)]
pub enum RequestOrigin {
    User,
    Background,
}

impl Requester for RequestOrigin {
    fn may_log_in(&self) -> bool {
        *self == Self::User
    }
}

#[derive(Default)]
pub struct Credential {
    /// The value of the `Authorization` header.
    pub authorization: Option<String>,
    pub identity: Option<Identity>,
    /// In milliseconds since the epoch.
    expires_at: Option<i64>,
    /// Which of its login's runs made it.
    serial: u64,
    /// What the plugin wrote to stderr meanwhile.
    remarks: String,
}

impl Credential {
    fn bearer(token: &str) -> Self {
        Self { authorization: (!token.is_empty()).then(|| format!("Bearer {token}")), ..Self::default() }
    }

    fn secret(&self) -> Option<&str> {
        self.authorization.as_deref()?.split_once(' ').map(|(_, secret)| secret)
    }
}

pub struct Auth {
    pub context: String,
    /// What the kubeconfig itself gives.
    fixed: Arc<Credential>,
    password: String,
    login: Option<Arc<Login>>,
    trust: Mutex<Trust>,
    /// Ends the present waits for a login.
    waits: Mutex<CancellationToken>,
    /// Shared with every context that has the same login.
    retried: watch::Sender<()>,
}

#[derive(Default)]
struct Trust {
    /// The last credential that met a 401, until a later one is accepted.
    doubted: Option<u64>,
    /// The latest credential that this context obtained and has not yet tried.
    untried: Option<u64>,
    /// A fresh credential that was refused, until one is accepted.
    kept: Option<Arc<Credential>>,
    probation_until: Option<Instant>,
}

impl Auth {
    pub fn new(context: &str, access: Option<&Access>, logins: &Logins) -> Self {
        let credentials = access.map(|access| access.credentials.clone()).unwrap_or_default();
        Self::with(context, &credentials, access.and_then(|access| logins.get(access)))
    }

    fn with(context: &str, credentials: &Credentials, login: Option<Arc<Login>>) -> Self {
        let mut fixed = Credential::bearer(credentials.token.as_deref().unwrap_or_default());
        if let Some((user, password)) = &credentials.basic {
            fixed.authorization = Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))));
        }
        let retried = login.as_ref().map(|login| login.retried.clone()).unwrap_or_default();
        let password = credentials.basic.clone().unwrap_or_default().1;
        let (trust, waits) = Default::default();
        Self { context: context.to_owned(), fixed: Arc::new(fixed), password, login, trust, waits, retried }
    }

    /// Logs in if need be.
    pub async fn credential(&self, requester: &dyn Requester) -> Result<Arc<Credential>> {
        super::environment::resumed().await;
        let Some(login) = &self.login else { return Ok(self.fixed.clone()) };
        if let Some(kept) = self.trust.lock().kept.clone() {
            // Another context may have logged in since.
            return Ok(login.current().unwrap_or(kept));
        }
        let cancelled = self.waits.lock().clone();
        let outcome = cancelled.run_until_cancelled(login.credential(&self.context, requester)).await;
        let (credential, fresh) = outcome.ok_or_else(|| Error::stopped("the login was cancelled"))??;
        if fresh {
            self.trust.lock().untried = Some(credential.serial);
        }
        Ok(credential)
    }

    /// Runs the login plugin once on a terminal, and wakes all who wait for its credential.
    pub async fn log_in_at(&self, console: Console<'_>) -> Result<()> {
        let login = self.login.as_ref().ok_or_else(login::has_no_terminal)?;
        let serial = login.run_at(console).await?;
        *self.trust.lock() = Trust { untried: Some(serial), ..Trust::default() };
        self.retried.send_replace(());
        Ok(())
    }

    /// The name of its login plugin or provider.
    pub fn issuer(&self) -> Option<String> {
        self.login.as_ref().map(|login| login.name())
    }

    pub fn cancel_waits(&self) {
        std::mem::take(&mut *self.waits.lock()).cancel();
    }

    pub fn accepted(&self, credential: &Credential) {
        let mut trust = self.trust.lock();
        trust.doubted.take_if(|doubted| credential.serial > *doubted);
        trust.untried.take_if(|untried| credential.serial == *untried);
        trust.kept.take_if(|kept| credential.serial >= kept.serial);
    }

    /// Called on a 401. `Ok` means that the request is worth sending again.
    pub fn refused(&self, credential: &Arc<Credential>) -> Result<()> {
        let Some(login) = &self.login else {
            return Err(Error::new(
                ErrorCode::Unauthorized,
                "the server refused the credentials (401); they may have expired, so get the cluster's kubeconfig again",
            ));
        };
        if login.current().is_some_and(|current| current.serial > credential.serial) {
            return Ok(());
        }
        let mut trust = self.trust.lock();
        let is_fresh = trust.untried == Some(credential.serial)
            || trust.doubted.is_some_and(|doubted| credential.serial > doubted);
        let is_on_probation = trust.kept.is_some() || trust.probation_until.is_some_and(|until| Instant::now() < until);
        trust.doubted = trust.doubted.max(Some(credential.serial));
        if !is_fresh && !is_on_probation {
            login.discard(credential.serial);
            return Ok(());
        }
        (trust.kept, trust.probation_until) = (Some(credential.clone()), Some(Instant::now() + PROBATION));
        let message =
            format!("the server refused a fresh credential from {} (401)\n{}", login.name(), credential.remarks);
        Err(Error::new(ErrorCode::Unauthorized, message.trim_end()))
    }

    /// Allows one more login, and wakes the watchers that wait for that.
    pub fn retry(&self) {
        let Some(login) = &self.login else { return };
        let mut trust = self.trust.lock();
        if trust.kept.is_none() && !login.has_failed() {
            return;
        }
        if let Some(doubted) = std::mem::take(&mut *trust).doubted {
            login.discard(doubted);
        }
        login.forgive();
        self.retried.send_replace(());
    }

    pub fn retries(&self) -> watch::Receiver<()> {
        self.retried.subscribe()
    }

    /// Whether these OIDC settings are the login's own, with tokens that it has written back.
    pub fn wrote(&self, oidc: &Oidc) -> bool {
        self.login.as_ref().is_some_and(|login| login.wrote(oidc))
    }

    pub fn scrub(&self, text: String) -> String {
        let current = self.login.as_ref().and_then(|login| login.current());
        let kept = self.trust.lock().kept.clone();
        let credentials = [Some(&self.fixed), current.as_ref(), kept.as_ref()];
        scrub(
            text,
            credentials.into_iter().flatten().filter_map(|credential| credential.secret()).chain([&*self.password]),
        )
    }
}

fn scrub<'a>(text: String, secrets: impl IntoIterator<Item = &'a str>) -> String {
    secrets
        .into_iter()
        .filter(|secret| secret.len() >= SHORTEST_SECRET)
        .fold(text, |text, secret| text.replace(secret, "•••"))
}
