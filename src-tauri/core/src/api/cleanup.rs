//! The commands that find contexts worth deleting. They delete nothing.

use serde::Serialize;

use super::Kubetend;
use crate::{cluster::RequestOrigin, kubeconfig::Context, model::Result, util::now_ms};

/// How many probes run at once. The rest wait their turn.
pub(super) const PROBES: usize = 16;

/// A context that seems to be of no more use.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Defunct {
    /// Its id.
    pub context: String,
    /// The kind of reason.
    pub cause: DefunctCause,
    /// The reason, in words.
    pub message: String,
}

/// Why a context seems to be of no more use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DefunctCause {
    /// Its only credential is a client certificate that has expired.
    Expired,
    /// It names a cluster, a user or a file that does not exist.
    Dangling,
    /// Its server does not answer. That may pass, as when a VPN is off.
    Silent,
}

impl Kubetend {
    /// The contexts that the files alone show to be expired or dangling. Contacts no cluster.
    pub fn list_defunct(&self) -> Vec<Defunct> {
        self.registry.snapshot().contexts.values().filter_map(judge).collect()
    }

    /// Asks whether a context's server answers within 10 s, and gives `None` if it does, even with a refusal.
    ///
    /// It sends no credentials and starts no login plugin. Sixteen probes run at once, and others wait.
    pub async fn probe_context(&self, context: &str) -> Result<Option<Defunct>> {
        let turns = self.probes.clone();
        let probe = self.read(context, RequestOrigin::Background, |session| async move {
            let _turn = turns.acquire().await;
            session.silence().await
        });
        let silent = |message| Defunct { context: context.to_owned(), cause: DefunctCause::Silent, message };
        Ok(probe.await?.map(|error| silent(error.message)))
    }
}

fn judge(context: &Context) -> Option<Defunct> {
    let (cause, message) = if context.is_dangling {
        (DefunctCause::Dangling, context.info.problem.clone()?)
    } else {
        let credentials = &context.access.as_ref().ok()?.credentials;
        let has_other = credentials.token.is_some() || credentials.basic.is_some() || credentials.oidc.is_some();
        let expiry =
            context.info.expires_at.filter(|at| credentials.identity.is_some() && !has_other && *at < now_ms())?;
        let day = jiff::Timestamp::from_millisecond(expiry).ok()?.strftime("%F");
        (DefunctCause::Expired, format!("its client certificate expired on {day}"))
    };
    Some(Defunct { context: context.info.id.clone(), cause, message })
}
