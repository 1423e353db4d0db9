//! One context's credentials, and what a 401 means for them.
//!
//! A credential that the server stops accepting is renewed once. If the server refuses the new one
//! too, the context stays blocked until someone retries, so that no login can loop.

mod exec;
mod login;
mod oidc;
mod process;

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
pub use login::{LoginPrompt, Logins};
use parking_lot::Mutex;
use tokio::sync::watch;

use self::login::Login;
use crate::{
    Error, ErrorCode, Result,
    kubeconfig::{Access, Identity},
};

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
    /// What the kubeconfig itself gives.
    fixed: Arc<Credential>,
    password: String,
    login: Option<Arc<Login>>,
    trust: Mutex<Trust>,
    /// Shared with every context that has the same login.
    retried: watch::Sender<()>,
}

#[derive(Default)]
struct Trust {
    /// The last credential that met a 401, until a later one is accepted.
    doubted: Option<u64>,
    blocked: Option<Error>,
    /// The latest credential that this context obtained and has not yet tried.
    untried: Option<u64>,
}

impl Auth {
    pub fn new(access: Option<&Access>, logins: &Logins) -> Self {
        let credentials = access.map(|access| access.credentials.clone()).unwrap_or_default();
        let mut fixed = Credential::bearer(credentials.token.as_deref().unwrap_or_default());
        if let Some((user, password)) = &credentials.basic {
            fixed.authorization = Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))));
        }
        let login = access.and_then(|access| logins.get(access));
        let retried = login.as_ref().map(|login| login.retried.clone()).unwrap_or_default();
        let password = credentials.basic.clone().unwrap_or_default().1;
        Self { fixed: Arc::new(fixed), password, login, trust: Mutex::default(), retried }
    }

    /// Logs in if need be.
    pub async fn credential(&self) -> Result<Arc<Credential>> {
        let Some(login) = &self.login else { return Ok(self.fixed.clone()) };
        if let Some(error) = &self.trust.lock().blocked {
            return Err(error.clone());
        }
        let (credential, fresh) = login.credential().await?;
        if fresh {
            self.trust.lock().untried = Some(credential.serial);
        }
        Ok(credential)
    }

    pub fn accepted(&self, credential: &Credential) {
        let mut trust = self.trust.lock();
        trust.doubted.take_if(|doubted| credential.serial > *doubted);
        trust.untried.take_if(|untried| credential.serial == *untried);
    }

    /// Called on a 401. `Ok` means that the request is worth sending again.
    pub fn refused(&self, credential: &Credential) -> Result<()> {
        let Some(login) = &self.login else {
            return Err(Error::new(
                ErrorCode::Unauthorized,
                "the server refused the credentials (401); they may have expired",
            ));
        };
        let mut trust = self.trust.lock();
        let fresh = trust.untried == Some(credential.serial)
            || trust.doubted.is_some_and(|doubted| credential.serial > doubted);
        trust.doubted = trust.doubted.max(Some(credential.serial));
        if !fresh {
            login.discard(credential.serial);
            return Ok(());
        }
        let message =
            format!("the server refused a fresh credential from {} (401)\n{}", login.name(), credential.remarks);
        Err(trust.blocked.insert(Error::new(ErrorCode::Unauthorized, message.trim_end())).clone())
    }

    /// Whether only a retry or new credentials can help.
    pub fn is_blocked(&self) -> bool {
        self.trust.lock().blocked.is_some() || self.login.as_ref().is_some_and(|login| login.has_failed())
    }

    /// Allows one more login, and wakes the watchers that wait for that.
    pub fn retry(&self) {
        let was_blocked = self.is_blocked();
        if let Some(login) = self.login.as_ref().filter(|_| was_blocked) {
            let trust = std::mem::take(&mut *self.trust.lock());
            trust.doubted.inspect(|doubted| login.discard(*doubted));
            login.forgive();
            self.retried.send_replace(());
        }
    }

    pub fn retries(&self) -> watch::Receiver<()> {
        self.retried.subscribe()
    }

    /// What the login shows while it runs.
    pub fn prompts(&self) -> Option<watch::Receiver<Option<LoginPrompt>>> {
        self.login.as_ref().map(|login| login.prompt.subscribe())
    }

    pub fn scrub(&self, text: String) -> String {
        let current = self.login.as_ref().and_then(|login| login.current());
        let secrets =
            [self.fixed.secret(), current.as_ref().and_then(|credential| credential.secret()), Some(&self.password)];
        scrub(text, secrets.into_iter().flatten())
    }
}

/// Masks each secret, unless it is so short that it would turn up in ordinary words.
fn scrub<'a>(text: String, secrets: impl IntoIterator<Item = &'a str>) -> String {
    secrets.into_iter().filter(|secret| secret.len() >= 6).fold(text, |text, secret| text.replace(secret, "•••"))
}
