//! The commands that find contexts which the user may want to delete. They do not delete anything.

use kubetend_client::RequestOrigin;
use kubetend_common::{Result, clock::now_ms};
use kubetend_kubeconfig::Context;
use serde::Serialize;

use super::Kubetend;

pub(super) const MAX_CONCURRENT_PROBES: usize = 16;

/// A context that appears to be no longer usable.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Defunct {
    /// The context's id.
    pub context: String,
    /// The category of the reason.
    pub cause: DefunctCause,
    /// The reason, as text for the user.
    pub message: String,
}

/// Why a context appears to be no longer usable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DefunctCause {
    /// The context's only credential is a client certificate that has expired.
    Expired,
    /// The context refers to a cluster, a user or a file that does not exist.
    Dangling,
    /// The context's server does not answer. This may be temporary, as when a VPN is off.
    Silent,
}

impl Kubetend {
    /// Lists the contexts that are [expired](DefunctCause::Expired) or [dangling](DefunctCause::Dangling).
    ///
    /// It looks only at the kubeconfig files, and does not contact any cluster.
    pub fn list_defunct(&self) -> Vec<Defunct> {
        self.registry.snapshot().contexts.values().filter_map(check_defunct).collect()
    }

    /// Checks whether a context's server answers within 10 s.
    ///
    /// It returns `None` if the server answers, even with a refusal, and otherwise a [`Defunct`] with the cause
    /// [`Silent`](DefunctCause::Silent).
    ///
    /// The probe sends no credentials and starts no login plugin. Up to 16 probes run at once, and further calls wait
    /// their turn.
    pub async fn probe_context(&self, context: &str) -> Result<Option<Defunct>> {
        let permits = self.probe_permits.clone();
        let probe = self.request(context, RequestOrigin::Background, |session| async move {
            let _permit = permits.acquire().await;
            session.probe().await
        });
        let Some(error) = probe.await? else { return Ok(None) };
        Ok(Some(Defunct { context: context.to_owned(), cause: DefunctCause::Silent, message: error.message }))
    }
}

/// Returns why the context is defunct, if the kubeconfig alone shows that it is.
fn check_defunct(context: &Context) -> Option<Defunct> {
    let (cause, message) = if context.is_dangling {
        (DefunctCause::Dangling, context.info.problem.clone()?)
    } else {
        (DefunctCause::Expired, expired_certificate_message(context)?)
    };
    Some(Defunct { context: context.info.id.clone(), cause, message })
}

/// Returns a message if the context's only credential is a client certificate that has expired.
fn expired_certificate_message(context: &Context) -> Option<String> {
    let credentials = &context.access.as_ref().ok()?.credentials;
    let has_certificate = credentials.identity.is_some();
    let has_other_credential = credentials.token.is_some() || credentials.basic.is_some() || credentials.oidc.is_some();
    if !has_certificate || has_other_credential {
        return None;
    }
    let expired_at = context.info.expires_at.filter(|expires_at| *expires_at < now_ms())?;
    let day = jiff::Timestamp::from_millisecond(expired_at).ok()?.strftime("%F");
    Some(format!("its client certificate expired on {day}"))
}
