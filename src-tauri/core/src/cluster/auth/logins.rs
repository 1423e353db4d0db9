//! The logins that contexts share: one for each way of logging in.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio_util::task::TaskTracker;

use super::{
    exec::Plugin,
    login::{Issuer, Login, OnChange},
    oidc::Provider,
};
use crate::{
    kubeconfig::{Access, Endpoint, Exec, Oidc},
    model::LoginInfo,
};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Method {
    /// With the cluster, if the plugin is told about it.
    Exec(Exec, Option<Arc<Endpoint>>),
    Oidc(Oidc),
}

pub struct Logins {
    known: Mutex<HashMap<Method, Weak<Login>>>,
    timeout: Duration,
    on_change: OnChange,
    /// What goes on when nobody waits for it: an OIDC refresh, which must reach the file, and the ending of a plugin.
    endings: TaskTracker,
}

impl Logins {
    /// `on_change` is called whenever [`running`](Self::running) would give something else.
    pub fn new(timeout: Duration, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        let (known, endings) = Default::default();
        Self { known, timeout, on_change: Arc::new(on_change), endings }
    }

    pub(super) fn get(&self, access: &Access) -> Option<Arc<Login>> {
        let method = match (&access.credentials.exec, &access.credentials.oidc) {
            (Some(exec), _) => Method::Exec(exec.clone(), exec.provide_cluster_info.then(|| access.endpoint.clone())),
            (_, oidc) => Method::Oidc(oidc.clone()?),
        };
        let mut known = self.known.lock();
        let shared = known.get(&method).and_then(Weak::upgrade).or_else(|| match &method {
            Method::Oidc(oidc) => known.values().filter_map(Weak::upgrade).find(|login| login.wrote(oidc)),
            Method::Exec(..) => None,
        });
        if shared.is_some() {
            return shared;
        }
        let issuer: Box<dyn Issuer> = match method.clone() {
            Method::Exec(exec, cluster) => Box::new(Plugin { exec, cluster, endings: self.endings.clone() }),
            Method::Oidc(oidc) => Box::new(Provider::new(oidc, self.endings.clone())),
        };
        let login = Login::new(issuer, self.timeout, self.on_change.clone());
        known.insert(method, Arc::downgrade(&login));
        Some(login)
    }

    /// The plugins that are running, in order of their contexts.
    pub fn running(&self) -> Vec<LoginInfo> {
        let logins: Vec<_> = self.known.lock().values().filter_map(Weak::upgrade).collect();
        let mut running: Vec<_> = logins.iter().filter_map(|login| login.info()).collect();
        running.sort_by(|a, b| a.contexts.cmp(&b.contexts));
        running
    }

    /// Drops the settings of logins that no context uses any more.
    pub fn forget_unused(&self) {
        self.known.lock().retain(|_, login| login.strong_count() > 0);
    }

    /// Returns once no new token is still on its way to a kubeconfig, and no plugin is still ending.
    pub async fn finish(&self) {
        self.endings.close();
        self.endings.wait().await;
    }
}
