//! Keeps Helm 3 and client-side `kubectl apply` working after a change has replaced one of their fields.
//!
//! These tools remove only what the manifest that they stored has. After `tcpSocket` was replaced with `httpGet`, they
//! add `tcpSocket` beside it, and the server refuses the result. So if a dry run of the stored manifest is refused, the
//! change is written into that manifest too.

mod helm;
mod rewrite;

use kubetend_client::Verb;
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::{
    effects::{StoredManifest, may_conflict_with_stored_manifest},
    meta::LAST_APPLIED,
    resources::is_custom,
    untyped::{set, text},
};
use serde_json::{Value as Json, json};

use super::{
    address::Address,
    client::{ChangeClient, Request},
    records::UndoCopies,
    retries::ConflictRetries,
};

struct CommittedWrite<'a> {
    client: &'a ChangeClient,
    address: &'a Address,
    before: &'a Json,
    after: &'a Json,
}

/// The stored manifests that a write may conflict with.
pub fn affected_by(address: &Address, copies: &UndoCopies) -> Vec<StoredManifest> {
    match (&copies.before, &copies.after) {
        (Some(before), Some(after)) if may_conflict_with_stored_manifest(before, after) => {
            StoredManifest::of(&address.kind.resource, after)
        }
        _ => Vec::new(),
    }
}

/// Returns a warning for each manifest that cannot be checked or updated. An error means that the server was not
/// reached, so a later try may succeed.
pub async fn update(client: &ChangeClient, address: &Address, copies: &UndoCopies) -> Result<Vec<String>> {
    let (Some(before), Some(after)) = (&copies.before, &copies.after) else { return Ok(Vec::new()) };
    let write = CommittedWrite { client, address, before, after };
    let mut warnings = Vec::new();
    for manifest in affected_by(address, copies) {
        let outcome = match &manifest {
            StoredManifest::LastApplied => write.update_last_applied().await,
            StoredManifest::HelmRelease { namespace, name, .. } => helm::update_release(&write, namespace, name).await,
        };
        match outcome {
            Ok(()) => {}
            Err(error) if may_succeed_later(&error) => return Err(error),
            Err(error) => warnings.push(warning(&manifest, &error)),
        }
    }
    Ok(warnings)
}

fn may_succeed_later(error: &Error) -> bool {
    use ErrorCode::{LoginFailed, Stopped, Timeout, Unauthorized, Unreachable};
    matches!(error.code, LoginFailed | Stopped | Timeout | Unauthorized | Unreachable)
}

/// Leaves out the server's message, since a webhook may quote the release's values in it.
fn warning(manifest: &StoredManifest, error: &Error) -> String {
    let cause = match error.code {
        ErrorCode::Forbidden => "your role or a policy forbids that",
        _ if error.detail.is_some() => "the server refused that",
        _ => &error.message,
    };
    format!(
        "The next {} may fail on a field that this change added. Kubetend could not write the change into {}: {cause}.",
        manifest.command(),
        manifest.title(),
    )
}

impl CommittedWrite<'_> {
    async fn update_last_applied(&self) -> Result<()> {
        let path = format!("/metadata/annotations/{}", LAST_APPLIED.replace('/', "~1"));
        let mut retries = ConflictRetries::default();
        while let Some(object) = self.client.find(self.address).await?
            && let Ok(manifest) = serde_json::from_str(text(&object["metadata"]["annotations"][LAST_APPLIED]))
            && let Some(updated) = self.updated_if_refused(&manifest).await?
        {
            let operation = json!({ "op": "add", "path": path, "value": format!("{updated}\n") });
            match self.client.send(&Request::pinned_patch(self.address, &object, vec![operation])).await {
                Err(error) if error.has_status(409) => retries.count(self.address)?,
                outcome => return outcome.map(drop),
            }
        }
        Ok(())
    }

    /// Returns the manifest with this write in it, if the server accepts it only that way.
    async fn updated_if_refused(&self, manifest: &Json) -> Result<Option<Json>> {
        let spec = &manifest["spec"];
        if !spec.is_object() || self.is_accepted(spec).await? {
            return Ok(None);
        }
        let changed = rewrite::with_change(spec, &self.before["spec"], &self.after["spec"]);
        // An earlier change may have removed the field that this one replaces.
        let pruned = rewrite::without_absent_fields(&changed, &self.after["spec"]);
        for candidate in [changed, pruned] {
            if self.is_accepted(&candidate).await? {
                let mut updated = manifest.clone();
                set(&mut updated, &["spec"], Some(candidate));
                return Ok(Some(updated));
            }
        }
        Err(Error::invalid("the server refuses it both with and without this change"))
    }

    /// Tries the patch with which a client-side tool would put this spec on top of the object.
    async fn is_accepted(&self, spec: &Json) -> Result<bool> {
        let (verb, spec) = if is_custom(&self.address.kind.resource) {
            (Verb::MERGE_PATCH, spec.clone())
        } else {
            (Verb::STRATEGIC_MERGE_PATCH, rewrite::with_retained_keys(spec))
        };
        let request = Request { is_strict: false, ..Request::new(verb, self.address, json!({ "spec": spec })) };
        match self.client.dry_run(&request).await {
            Err(error) if error.has_status(422) => Ok(false),
            // An object that has been deleted since is created anew.
            Err(error) if !error.has_status(404) => Err(error),
            _ => Ok(true),
        }
    }
}
