//! The lock of each context, which keeps changes and new shells from it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{
    kubeconfig::{Colour, ContextInfo, Lock},
    model::{Error, ErrorCode, Event, Result},
    registry::Registry,
    settings::{Settings, Store},
    util::{blocking, from_now, now_ms},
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
pub fn standing(context: &ContextInfo, settings: &Settings, read_only: bool) -> Option<Lock> {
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

    pub async fn set(&self, context: &str, locked: bool) -> Result<()> {
        let is_production = is_production(&self.registry.context(context)?, &self.store.get());
        if self.read_only && !locked {
            return self.check(context);
        }
        self.openings.lock().remove(context);
        if !is_production {
            let id = context.to_owned();
            let store = self.store.clone();
            let change = move |settings: &mut Settings| {
                if locked {
                    settings.locks.insert(id, true);
                } else {
                    settings.locks.remove(&id);
                }
                Ok(())
            };
            blocking(move || store.update(change)).await?;
        } else if !locked {
            self.open(context, UNLOCKED_FOR)?;
        }
        let what = match (locked, is_production) {
            (true, _) => "locked by hand",
            (false, true) => "unlocked for 15 minutes",
            (false, false) => "unlocked",
        };
        self.registry.event_log.record(Some(context), what.into());
        self.registry.event_log.emit(Event::ConfigChanged);
        Ok(())
    }

    fn open(&self, context: &str, length: Duration) -> Result<()> {
        let (tenure, until) = (self.registry.tenure(context)?.1, from_now(length));
        let (event_log, id) = (self.registry.event_log.clone(), context.to_owned());
        let timer = tenure.clone().run_until_cancelled_owned(async move {
            while let Ok(left @ 1..) = u64::try_from(until - now_ms()) {
                tokio::time::sleep(GLANCE.min(Duration::from_millis(left))).await;
            }
            event_log.record(Some(&id), "locked again".into());
            event_log.emit(Event::ConfigChanged);
        });
        let timer = AbortOnDropHandle::new(self.registry.runtime.spawn(async { timer.await.unwrap_or_default() }));
        self.openings.lock().insert(context.to_owned(), Opening { until, tenure, _timer: timer });
        Ok(())
    }
}
