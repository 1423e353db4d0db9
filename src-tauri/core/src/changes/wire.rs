//! The one way by which a change reaches a server.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use parking_lot::Mutex;
use serde_json::{Value as Json, json};

use super::address::Address;
use crate::{
    cluster::{Asker, Session, Verb, Written},
    model::{ErrorCode, Result},
    object::set,
    registry::Tether,
};

/// Fails while a context is locked.
pub type Gate = Arc<dyn Fn(&str) -> Result<()> + Send + Sync>;

pub const MANAGER: &str = "kubetend";

pub struct Write {
    pub verb: Verb,
    pub path: String,
    pub body: Json,
    pub force: bool,
}

pub struct Wire {
    context: String,
    gate: Gate,
    /// Kept, so that the connection stays open between requests.
    session: Mutex<Session>,
    /// Where a commit gets the context's present credentials. Without it, every write is a dry run.
    tether: Option<(Tether, Arc<dyn Asker>)>,
    /// Set from when a change is sent until it is known what became of it.
    pub in_doubt: Arc<AtomicBool>,
}

impl Wire {
    pub fn dry(context: &str, gate: Gate, session: Session) -> Self {
        Self { context: context.into(), gate, session: Mutex::new(session), tether: None, in_doubt: Arc::default() }
    }

    pub fn live(tether: Tether, asker: Arc<dyn Asker>, gate: Gate, in_doubt: Arc<AtomicBool>) -> Result<Self> {
        let dry = Self::dry(&tether.context, gate, tether.session(asker.clone())?);
        Ok(Self { tether: Some((tether, asker)), in_doubt, ..dry })
    }

    pub fn is_dry(&self) -> bool {
        self.tether.is_none()
    }

    pub fn session(&self) -> Result<Session> {
        if let Some((tether, asker)) = &self.tether {
            *self.session.lock() = tether.session(asker.clone())?;
        }
        Ok(self.session.lock().clone())
    }

    pub async fn find(&self, address: &Address) -> Result<Option<Json>> {
        match address.find(&self.session()?).await {
            // kubectl scales with the permission to patch alone.
            Err(error) if error.code == ErrorCode::Forbidden && address.is_scale => {
                let nothing = Write { verb: Verb::JSON_PATCH, path: address.path(), body: json!([]), force: false };
                self.transmit(nothing, true).await.map(|written| Some(written.object))
            }
            outcome => outcome,
        }
    }

    pub async fn send(&self, write: Write) -> Result<Written> {
        self.transmit(write, self.is_dry()).await
    }

    async fn transmit(&self, Write { verb, mut path, mut body, force }: Write, dry: bool) -> Result<Written> {
        let session = self.session()?;
        (self.gate)(&self.context)?;
        if matches!(verb, Verb::Delete) {
            // The server reads no query of a delete that has a body.
            set(&mut body, &["dryRun"], dry.then(|| json!(["All"])));
        } else {
            path += &format!("?fieldManager={MANAGER}&fieldValidation=Strict");
            path += if dry { "&dryRun=All" } else { "" };
            path += if force { "&force=true" } else { "" };
        }
        self.in_doubt.fetch_or(!dry, Relaxed);
        session.write(verb, &path, &body).await
    }
}
