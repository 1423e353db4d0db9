//! The registry of logins. Contexts with the same exec or OIDC settings share one [`Login`].

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use kubetend_kubeconfig::{Access, Endpoint, Exec, Oidc};
use parking_lot::Mutex;
use tokio_util::task::TaskTracker;

use super::{
    exec::ExecPlugin,
    login::{Issuer, Login, OnChange},
    oidc::OidcProvider,
};
use crate::LoginInfo;

#[derive(Clone, PartialEq, Eq, Hash)]
enum LoginKey {
    /// `cluster` is set only if the plugin has `provideClusterInfo`.
    Exec {
        exec: Exec,
        cluster: Option<Arc<Endpoint>>,
    },
    Oidc(Oidc),
}

pub struct Logins {
    by_key: Mutex<HashMap<LoginKey, Weak<Login>>>,
    timeout: Duration,
    on_change: OnChange,
    /// Tracks work that continues after its callers have gone: an OIDC refresh, which must save its tokens to the
    /// kubeconfig, and the termination of a plugin.
    cleanup_tasks: TaskTracker,
}

impl Logins {
    /// `on_change` is called whenever [`running`](Self::running) would return something different.
    pub fn new(timeout: Duration, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        Self { by_key: Mutex::default(), timeout, on_change: Arc::new(on_change), cleanup_tasks: TaskTracker::new() }
    }

    /// Returns `None` if the context has neither an exec plugin nor an OIDC provider.
    pub(super) fn get_or_create(&self, access: &Access) -> Option<Arc<Login>> {
        let key = match (&access.credentials.exec, &access.credentials.oidc) {
            (Some(exec), _) => {
                let cluster = exec.provide_cluster_info.then(|| access.endpoint.clone());
                LoginKey::Exec { exec: exec.clone(), cluster }
            }
            (_, oidc) => LoginKey::Oidc(oidc.clone()?),
        };
        let mut by_key = self.by_key.lock();
        let existing = by_key.get(&key).and_then(Weak::upgrade).or_else(|| match &key {
            // A refresh changes the tokens in the kubeconfig, and so the key, but the login stays the same.
            LoginKey::Oidc(oidc) => by_key.values().filter_map(Weak::upgrade).find(|login| login.has_written(oidc)),
            LoginKey::Exec { .. } => None,
        });
        if existing.is_some() {
            return existing;
        }
        let issuer: Box<dyn Issuer> = match key.clone() {
            LoginKey::Exec { exec, cluster } => {
                Box::new(ExecPlugin { exec, cluster, cleanup_tasks: self.cleanup_tasks.clone() })
            }
            LoginKey::Oidc(oidc) => Box::new(OidcProvider::new(oidc, self.cleanup_tasks.clone())),
        };
        let login = Login::new(issuer, self.timeout, self.on_change.clone());
        by_key.insert(key, Arc::downgrade(&login));
        Some(login)
    }

    /// Lists the plugins that are running, sorted by their contexts.
    pub fn running(&self) -> Vec<LoginInfo> {
        let logins: Vec<_> = self.by_key.lock().values().filter_map(Weak::upgrade).collect();
        let mut running: Vec<_> = logins.iter().filter_map(|login| login.info()).collect();
        running.sort_by(|a, b| a.contexts.cmp(&b.contexts));
        running
    }

    /// Drops the settings of logins that no context uses any more.
    pub fn forget_unused(&self) {
        self.by_key.lock().retain(|_, login| login.strong_count() > 0);
    }

    /// Waits until every refreshed token has been saved, and every terminated plugin has exited.
    pub async fn wait_for_cleanup(&self) {
        self.cleanup_tasks.close();
        self.cleanup_tasks.wait().await;
    }
}
