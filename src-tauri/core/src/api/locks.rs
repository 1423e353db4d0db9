//! The lock of each context, which keeps changes and new shells from it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    Kubetend,
    settings::{Settings, Store},
};
use crate::{
    kubeconfig::{Colour, ContextInfo, Lock},
    model::{Error, ErrorCode, Event, Result},
    registry::Registry,
    util::{from_now, now_ms},
};

const UNLOCKED_FOR: Duration = Duration::from_secs(15 * 60);
/// Timers stand still while the computer sleeps, so the clock is looked at this often.
const GLANCE: Duration = Duration::from_secs(5);

pub struct Locks {
    registry: Arc<Registry>,
    store: Arc<Store>,
    read_only: bool,
    /// The production contexts that were unlocked. They are not stored.
    openings: Mutex<HashMap<String, Opening>>,
}

struct Opening {
    until: i64,
    /// It is for one cluster, not for whatever the name comes to mean.
    tenure: CancellationToken,
    _timer: AbortOnDropHandle<()>,
}

fn is_production(context: &ContextInfo, settings: &Settings) -> bool {
    settings.marks.get(&context.id).unwrap_or(&context.mark).colour == Some(Colour::Red)
}

/// The lock as it is at a start.
pub(super) fn standing(context: &ContextInfo, settings: &Settings, read_only: bool) -> Option<Lock> {
    if read_only {
        Some(Lock::ReadOnly)
    } else if is_production(context, settings) {
        Some(Lock::Production)
    } else {
        (settings.locks.get(&context.id) == Some(&true)).then_some(Lock::ByHand)
    }
}

impl Locks {
    pub fn new(registry: Arc<Registry>, store: Arc<Store>, read_only: bool) -> Arc<Self> {
        Arc::new(Self { registry, store, read_only, openings: Mutex::default() })
    }

    /// The lock, and when an open one closes.
    pub fn of(&self, context: &ContextInfo) -> (Option<Lock>, Option<i64>) {
        let lock = standing(context, &self.store.get(), self.read_only);
        let is_open =
            |it: &&Opening| lock == Some(Lock::Production) && it.until > now_ms() && !it.tenure.is_cancelled();
        match self.openings.lock().get(&context.id).filter(is_open) {
            Some(opening) => (None, Some(opening.until)),
            None => (lock, None),
        }
    }

    pub fn check(&self, context: &str) -> Result<()> {
        let info = self.registry.context(context)?;
        let why = match self.of(&info).0 {
            None => return Ok(()),
            Some(Lock::ReadOnly) => "is locked, as the app was started read-only",
            Some(Lock::Production) => "is locked, as it is production",
            Some(Lock::ByHand) => "is locked",
        };
        Err(Error::new(ErrorCode::ContextLocked, format!("{} {why}", info.name)))
    }

    fn open(&self, context: &str, length: Duration) -> Result<()> {
        let (tenure, until) = (self.registry.tenure(context)?.1, from_now(length));
        let (journal, id) = (self.registry.journal.clone(), context.to_owned());
        let timer = tenure.clone().run_until_cancelled_owned(async move {
            while let Ok(left @ 1..) = u64::try_from(until - now_ms()) {
                tokio::time::sleep(GLANCE.min(Duration::from_millis(left))).await;
            }
            journal.record(Some(&id), "locked again".into());
            journal.emit(Event::ConfigChanged);
        });
        let timer = AbortOnDropHandle::new(self.registry.runtime.spawn(async { timer.await.unwrap_or_default() }));
        self.openings.lock().insert(context.to_owned(), Opening { until, tenure, _timer: timer });
        Ok(())
    }
}

impl Kubetend {
    /// Locks or unlocks a context. A locked one takes no change, no preview and no new shell.
    ///
    /// Production unlocks for 15 minutes, or until it is pointed elsewhere. Any other context stays as it is
    /// set, through restarts and renames.
    pub async fn set_lock(&self, context: &str, locked: bool) -> Result<()> {
        let is_production = is_production(&self.registry.context(context)?, &self.store.get());
        if self.locks.read_only && !locked {
            return self.locks.check(context);
        }
        self.locks.openings.lock().remove(context);
        if !is_production {
            let id = context.to_owned();
            self.save(move |settings| {
                if locked {
                    settings.locks.insert(id, true);
                } else {
                    settings.locks.remove(&id);
                }
                Ok(())
            })
            .await?;
        } else if !locked {
            self.locks.open(context, UNLOCKED_FOR)?;
        }
        let what = match (locked, is_production) {
            (true, _) => "locked by hand",
            (false, true) => "unlocked for 15 minutes",
            (false, false) => "unlocked",
        };
        self.registry.journal.record(Some(context), what.into());
        self.registry.journal.emit(Event::ConfigChanged);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Options;

    #[tokio::test(start_paused = true)]
    async fn production_locks_again_after_fifteen_minutes() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config");
        std::fs::write(&file, "contexts: [{name: shop-prod, context: {cluster: a}}]").unwrap();
        let kubetend =
            Kubetend::new(Options::new(folder.path()).kubeconfigs([file]), tokio::runtime::Handle::current());
        let lock = || kubetend.list_contexts().contexts[0].lock;
        assert_eq!(lock(), Some(Lock::Production));

        kubetend.set_lock("shop-prod", false).await.unwrap();
        tokio::time::advance(UNLOCKED_FOR - Duration::from_secs(1)).await;
        assert_eq!((lock(), kubetend.locks.check("shop-prod")), (None, Ok(())));

        let mut events = kubetend.events();
        while !matches!(events.recv().await, Ok(Event::ConfigChanged)) {}
        assert_eq!(lock(), Some(Lock::Production));
        assert_eq!(kubetend.locks.check("shop-prod").unwrap_err().code, ErrorCode::ContextLocked);
    }
}
