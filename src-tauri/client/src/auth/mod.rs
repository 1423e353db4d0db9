//! One context's credentials, and how it responds to a 401.
//!
//! When the server stops accepting a credential, [`Auth`] renews it once. If the server rejects the new one too,
//! `Auth` keeps sending that one, and runs no further login until [`Auth::retry`] is called. So the context recovers
//! from a brief server fault without the user, and logins cannot loop.

mod exec;
mod login;
mod logins;
mod oidc;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_common::{Error, ErrorCode, LoginPrompt, Result};
use kubetend_kubeconfig::{Access, Credentials, Identity, Oidc};
pub use logins::Logins;
use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};
use tokio_util::sync::CancellationToken;

pub use self::login::LoginInfo;
use self::login::{Login, Obtained};
use super::{Console, process::MASK};

/// After a fresh credential is rejected, a 401 starts no login until this long has passed without one. This is longer
/// than a watcher's longest backoff, because one API may keep rejecting a credential that all others accept.
const LOGIN_COOLDOWN: Duration = Duration::from_secs(120);
/// A shorter secret is not masked, because it would also match parts of ordinary words.
const MIN_SECRET_LEN: usize = 6;

/// The job or request on whose behalf a credential is needed.
pub trait Requester: Send + Sync {
    /// Whether a login plugin may run for it.
    fn may_log_in(&self) -> bool;

    /// Receives the prompt of the login that it waits for, and `None` when the wait is over.
    fn show(&self, _prompt: Option<LoginPrompt>) {}
}

/// What caused a request that belongs to no job.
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
    /// The number of the login run that issued it. A later credential has a higher serial.
    serial: u64,
    /// What the plugin wrote to stderr during that run.
    stderr: String,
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
    /// The token or basic authentication that is written in the kubeconfig. It is used if there is no `login`.
    static_credential: Arc<Credential>,
    /// The basic authentication password, which [`scrub`](Self::scrub) masks.
    password: String,
    login: Option<Arc<Login>>,
    rejections: Mutex<RejectionState>,
    /// Cancelling this ends the context's current waits for a login.
    login_waits: Mutex<CancellationToken>,
    /// Notified when waiting requests should try again. All contexts that have the same login share it.
    retry_signal: watch::Sender<()>,
}

/// Tracks which of this context's credentials the server has rejected.
#[derive(Default)]
struct RejectionState {
    /// The serial of the newest credential that got a 401. It is cleared when a later one is accepted.
    rejected_serial: Option<u64>,
    /// The serial of the newest credential that this context obtained, until the server accepts it.
    unconfirmed_serial: Option<u64>,
    /// A fresh credential that was rejected. Requests keep using it, until it or a later one is accepted.
    pinned: Option<Arc<Credential>>,
    cooldown_until: Option<Instant>,
}

impl RejectionState {
    /// Whether a credential has just been issued, or replaces a rejected one. Another login would then not help.
    fn is_fresh(&self, serial: u64) -> bool {
        self.unconfirmed_serial == Some(serial) || self.rejected_serial.is_some_and(|rejected| serial > rejected)
    }

    fn is_in_cooldown(&self) -> bool {
        self.pinned.is_some() || self.cooldown_until.is_some_and(|until| Instant::now() < until)
    }
}

impl Auth {
    pub fn new(context: &str, access: Option<&Access>, logins: &Logins) -> Self {
        let credentials = access.map(|access| access.credentials.clone()).unwrap_or_default();
        Self::with_login(context, &credentials, access.and_then(|access| logins.get_or_create(access)))
    }

    fn with_login(context: &str, credentials: &Credentials, login: Option<Arc<Login>>) -> Self {
        let mut static_credential = Credential::bearer(credentials.token.as_deref().unwrap_or_default());
        if let Some((user, password)) = &credentials.basic {
            let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
            static_credential.authorization = Some(format!("Basic {encoded}"));
        }
        let retry_signal = login.as_ref().map(|login| login.retry_signal.clone()).unwrap_or_default();
        let (_, password) = credentials.basic.clone().unwrap_or_default();
        Self {
            context: context.to_owned(),
            static_credential: Arc::new(static_credential),
            password,
            login,
            rejections: Mutex::default(),
            login_waits: Mutex::default(),
            retry_signal,
        }
    }

    /// Returns the credential to send, and logs in first if necessary.
    pub async fn credential(&self, requester: &dyn Requester) -> Result<Arc<Credential>> {
        super::environment::resumed().await;
        let Some(login) = &self.login else { return Ok(self.static_credential.clone()) };
        if let Some(pinned) = self.rejections.lock().pinned.clone() {
            // Another context that shares the login may have obtained a newer credential.
            return Ok(login.current().unwrap_or(pinned));
        }
        let cancellation = self.login_waits.lock().clone();
        let outcome = cancellation.run_until_cancelled(login.credential(&self.context, requester)).await;
        let Obtained { credential, is_fresh } = outcome.ok_or_else(|| Error::stopped("the login was cancelled"))??;
        if is_fresh {
            self.rejections.lock().unconfirmed_serial = Some(credential.serial);
        }
        Ok(credential)
    }

    /// Runs the login plugin once on a terminal, and wakes the jobs that wait for its credential.
    pub async fn log_in_on_terminal(&self, console: Console<'_>) -> Result<()> {
        let login = self.login.as_ref().ok_or_else(login::terminal_unsupported_error)?;
        let serial = login.run_on_terminal(console).await?;
        *self.rejections.lock() = RejectionState { unconfirmed_serial: Some(serial), ..RejectionState::default() };
        self.retry_signal.send_replace(());
        Ok(())
    }

    /// Returns the name of the context's login plugin or OIDC provider.
    pub fn issuer_name(&self) -> Option<String> {
        self.login.as_ref().map(|login| login.name())
    }

    pub fn cancel_waits(&self) {
        std::mem::take(&mut *self.login_waits.lock()).cancel();
    }

    /// Records a response other than 401.
    pub fn on_accepted(&self, credential: &Credential) {
        let mut rejections = self.rejections.lock();
        rejections.rejected_serial.take_if(|rejected| credential.serial > *rejected);
        rejections.unconfirmed_serial.take_if(|unconfirmed| credential.serial == *unconfirmed);
        rejections.pinned.take_if(|pinned| credential.serial >= pinned.serial);
    }

    /// Records a 401. `Ok` means that the caller should get a credential again and resend the request.
    pub fn on_rejected(&self, credential: &Arc<Credential>) -> Result<()> {
        let Some(login) = &self.login else {
            return Err(Error::new(
                ErrorCode::Unauthorized,
                "the server refused the credentials (401); they may have expired, so get the cluster's kubeconfig again",
            ));
        };
        let is_already_replaced = login.current().is_some_and(|current| current.serial > credential.serial);
        if is_already_replaced {
            return Ok(());
        }
        let mut rejections = self.rejections.lock();
        let should_renew = !rejections.is_fresh(credential.serial) && !rejections.is_in_cooldown();
        rejections.rejected_serial = rejections.rejected_serial.max(Some(credential.serial));
        if should_renew {
            login.discard(credential.serial);
            return Ok(());
        }
        rejections.pinned = Some(credential.clone());
        rejections.cooldown_until = Some(Instant::now() + LOGIN_COOLDOWN);
        let message =
            format!("the server refused a fresh credential from {} (401)\n{}", login.name(), credential.stderr);
        Err(Error::new(ErrorCode::Unauthorized, message.trim_end()))
    }

    /// Allows one more login after a failed login or a rejected credential, and wakes the watchers that wait for that.
    pub fn retry(&self) {
        let Some(login) = &self.login else { return };
        let mut rejections = self.rejections.lock();
        if rejections.pinned.is_none() && !login.has_failed() {
            return;
        }
        if let Some(rejected) = std::mem::take(&mut *rejections).rejected_serial {
            login.discard(rejected);
        }
        login.clear_failure();
        self.retry_signal.send_replace(());
    }

    pub fn subscribe_to_retries(&self) -> watch::Receiver<()> {
        self.retry_signal.subscribe()
    }

    /// Whether these are the login's own OIDC settings, with tokens that it has written back to the kubeconfig.
    pub fn has_written(&self, oidc: &Oidc) -> bool {
        self.login.as_ref().is_some_and(|login| login.has_written(oidc))
    }

    /// Masks this context's tokens and password in `text`.
    pub fn scrub(&self, text: String) -> String {
        let current = self.login.as_ref().and_then(|login| login.current());
        let pinned = self.rejections.lock().pinned.clone();
        let credentials = [Some(&self.static_credential), current.as_ref(), pinned.as_ref()];
        let secrets = credentials.into_iter().flatten().filter_map(|credential| credential.secret());
        scrub(text, secrets.chain([&*self.password]))
    }
}

fn scrub<'a>(text: String, secrets: impl IntoIterator<Item = &'a str>) -> String {
    let mut secrets: Vec<_> = secrets.into_iter().filter(|secret| secret.len() >= MIN_SECRET_LEN).collect();
    // One secret may contain another.
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.into_iter().fold(text, |text, secret| text.replace(secret, MASK))
}
