//! The locks that keep changes, new shells and copies from a cluster.
//!
//! Production and a lock by hand belong to the cluster, and are stored. An unlock of production is for
//! one context and one cluster, and is not stored.

use std::{collections::HashMap, sync::Arc, time::Duration};

use kubetend_client::ClusterId;
use kubetend_common::{
    Error, ErrorCode, Result,
    clock::{from_now, now_ms},
};
use kubetend_connections::{model::Event, registry::Registry};
use kubetend_kubeconfig::{ContextList, Lock, Production};
use parking_lot::Mutex;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    clusters::{Fingerprint, Protection, key_of},
    contexts::ContextSettings,
    resolved::Resolved,
};
use crate::settings::{ProductionScope, Store};

const UNLOCKED_FOR: Duration = Duration::from_secs(15 * 60);
/// Timers stand still while the computer sleeps, so the clock is read this often.
const CLOCK_INTERVAL: Duration = Duration::from_secs(5);

pub struct Locks {
    registry: Arc<Registry>,
    pub settings: Arc<ContextSettings>,
    read_only: bool,
    /// By context id.
    unlocks: Mutex<HashMap<String, Unlock>>,
}

struct Unlock {
    until: i64,
    cluster_key: String,
    /// Cancelled when the context is removed, renamed or given another server.
    server_token: CancellationToken,
    _timer: AbortOnDropHandle<()>,
}

impl Protection {
    /// `None` stands for cluster-scoped objects. `is_unlocked` says whether production was unlocked.
    pub(super) fn lock_in(&self, namespace: Option<&str>, is_unlocked: bool) -> Option<Lock> {
        if self.is_locked_by_hand && self.production != ProductionScope::Cluster {
            return Some(Lock::ByHand);
        }
        (self.production.covers(namespace) && !is_unlocked).then_some(Lock::Production)
    }
}

impl Locks {
    pub fn new(registry: Arc<Registry>, store: Arc<Store>, read_only: bool) -> Arc<Self> {
        let settings = ContextSettings::new(registry.clone(), store);
        Arc::new(Self { registry, settings, read_only, unlocks: Mutex::default() })
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// The contexts with their marks, aliases and locks.
    pub fn list(&self) -> ContextList {
        let snapshot = self.registry.snapshot();
        let resolved = self.settings.resolve(&snapshot);
        let mut list = resolved.list(&snapshot, self.read_only);
        for context in &mut list.contexts {
            let is_locked_anyway = context.lock.is_some_and(|lock| lock != Lock::Production);
            if let Some(until) = self.unlocked_until(&context.id, &resolved).filter(|_| !is_locked_anyway) {
                context.lock = None;
                context.unlocked_until = Some(until);
            }
        }
        list
    }

    /// Fails if the context is locked in every namespace.
    pub fn check_context(&self, context: &str) -> Result<()> {
        // No namespace has this name, so only a lock on all of them covers it.
        self.check_namespace(context, Some(""))
    }

    /// By what is known of the context's cluster. `None` stands for cluster-scoped objects.
    pub fn check_namespace(&self, context: &str, namespace: Option<&str>) -> Result<()> {
        let snapshot = self.registry.snapshot();
        let name = &snapshot.contexts.get(context).ok_or_else(|| Error::unknown_context(context))?.info.name;
        let resolved = self.settings.resolve(&snapshot);
        let protection = resolved.protection(context);
        let is_unlocked = self.unlocked_until(context, &resolved).is_some();
        let message = match (protection.lock_in(namespace, is_unlocked), namespace) {
            _ if self.read_only => format!("{name} is locked because the app was started read-only"),
            (None, _) => return Ok(()),
            (Some(Lock::ByHand | Lock::ReadOnly), _) => format!("{name} is locked"),
            _ if protection.production == ProductionScope::Cluster => {
                format!("{name} is locked because it is production")
            }
            (_, Some(namespace)) => format!("the namespace {namespace} of {name} is locked because it is production"),
            (_, None) => {
                format!("cluster-scoped objects of {name} are locked because one of its namespaces is production")
            }
        };
        Err(Error::new(ErrorCode::ContextLocked, message))
    }

    /// Takes in where a context has just been found to lead. Fails if it has been edited since.
    pub fn note_identity(&self, context: &str, found: &ClusterId) -> Result<()> {
        let snapshot = self.registry.snapshot();
        let access = &snapshot.contexts.get(context).ok_or_else(|| Error::unknown_context(context))?.access;
        let key = key_of(found);
        let cluster = access.as_ref().ok().map(Fingerprint::of).filter(|cluster| cluster.key == key);
        let cluster = cluster.ok_or_else(|| Error::stopped("the context's server or login has changed"))?;
        let is_another = self.settings.note_uid(cluster, found.uid.as_deref());
        if is_another {
            self.unlocks.lock().retain(|_, unlock| unlock.cluster_key != key);
            self.registry.event_log.emit(Event::ConfigChanged);
        }
        Ok(())
    }

    pub async fn set(&self, context: &str, locked: bool) -> Result<()> {
        let info = self.registry.context(context)?;
        if self.read_only && !locked {
            return self.check_context(context);
        }
        let resolved = self.settings.resolve(&self.registry.snapshot());
        let protection = resolved.protection(context);
        let is_production = protection.production.covers(Some(info.default_namespace()));
        let is_locked_by_hand = protection.lock_in(None, false) == Some(Lock::ByHand);
        let ends_an_unlock = is_production && self.unlocked_until(context, &resolved).is_some();
        let is_locked_without_storing = ends_an_unlock || protection.production == ProductionScope::Cluster;
        let changes_the_stored_lock = if locked { !is_locked_without_storing } else { is_locked_by_hand };
        self.unlocks.lock().remove(context);
        if changes_the_stored_lock {
            let change = self.settings.update(context, move |editor| {
                editor.set_locked(locked);
                Ok(())
            });
            change.await?;
        }
        let unlocks_production = !locked && (is_production || !is_locked_by_hand);
        let what = match resolved.key(context) {
            Some(cluster) if unlocks_production => {
                self.unlock(context, cluster)?;
                "unlocked for 15 minutes"
            }
            _ if locked => "locked by hand",
            _ => "unlocked",
        };
        self.registry.event_log.record(Some(context), what.into());
        self.registry.event_log.emit(Event::ConfigChanged);
        Ok(())
    }

    pub async fn set_production(&self, context: &str, production: Production) -> Result<()> {
        self.settings.update(context, move |editor| editor.set_production(production)).await?;
        self.end_unlocks(context);
        let what = match production {
            Production::Off => "no longer production",
            Production::Namespace => "its namespace is production",
            Production::Cluster => "its cluster is production",
        };
        self.registry.event_log.record(Some(context), what.into());
        self.registry.event_log.emit(Event::ConfigChanged);
        Ok(())
    }

    /// Ends a context's unlock, and those of contexts that are no longer production.
    fn end_unlocks(&self, context: &str) {
        let resolved = self.settings.resolve(&self.registry.snapshot());
        self.unlocks
            .lock()
            .retain(|id, _| id != context && resolved.protection(id).production != ProductionScope::Nothing);
    }

    fn unlocked_until(&self, context: &str, resolved: &Resolved) -> Option<i64> {
        let unlocks = self.unlocks.lock();
        let unlock = unlocks.get(context)?;
        let is_same_cluster = resolved.key(context) == Some(&unlock.cluster_key) && !unlock.server_token.is_cancelled();
        (is_same_cluster && unlock.until > now_ms()).then_some(unlock.until)
    }

    fn unlock(&self, context: &str, cluster_key: &str) -> Result<()> {
        let (_, server_token) = self.registry.cluster_and_server_token(context)?;
        let until = from_now(UNLOCKED_FOR);
        let event_log = self.registry.event_log.clone();
        let id = context.to_owned();
        let timer = server_token.clone().run_until_cancelled_owned(async move {
            while let Ok(left @ 1..) = u64::try_from(until - now_ms()) {
                tokio::time::sleep(CLOCK_INTERVAL.min(Duration::from_millis(left))).await;
            }
            event_log.record(Some(&id), "locked again".into());
            event_log.emit(Event::ConfigChanged);
        });
        let timer = AbortOnDropHandle::new(self.registry.runtime.spawn(async { timer.await.unwrap_or_default() }));
        let unlock = Unlock { until, cluster_key: cluster_key.to_owned(), server_token, _timer: timer };
        self.unlocks.lock().insert(context.to_owned(), unlock);
        Ok(())
    }
}
