//! After a write, gives its fields back to the managers that had them, so that their next apply does not conflict.
//! It also updates the manifests that Helm 3 and kubectl have stored.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::{Object, builtin::workload::Workload, effects::StoredManifest, untyped::list};
use serde_json::Value as Json;
use tokio::time::{Instant, sleep};

use super::{
    address::{Address, Subresource},
    client::ChangeClient,
    errors::is_refusal,
    managed_fields::{has_applier, replace_request, with_managers_restored},
    records::{ObjectKey, RecordStore, UndoCopies},
    retries::ConflictRetries,
    stored_manifests,
};

const CONTROLLER_TIMEOUT: Duration = Duration::from_secs(5);
const CONTROLLER_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Whether the write can have taken a field from another manager.
pub fn may_be_needed(address: &Address, copies: &UndoCopies) -> bool {
    // No other manager writes a pod's debug containers, and a controller takes its status back by force.
    let is_exempt = matches!(address.subresource, Some(Subresource::EphemeralContainers | Subresource::Status));
    copies.after.is_some() && !list(&copies.managers).is_empty() && !is_exempt
}

/// Gives the fields back to the managers in `copies`. If the caller passes the object as `newest`, that saves a read.
///
/// If the server cannot be reached, the journal cannot be written or the context is locked, `follow_up` tries again.
pub async fn restore(
    client: &ChangeClient,
    records: &Arc<RecordStore>,
    key: &ObjectKey,
    copies: &UndoCopies,
    newest: Option<Json>,
) {
    let Some(object) = records.object(key) else { return };
    // The patch removes the evidence that the write was ours. After a crash, only the journal could still say so.
    if records.save().await.is_err() {
        return;
    }
    let Ok(warnings) = give_back(client, &object.address.without_subresource(), copies, newest).await else { return };
    records.update_object(key, None, |object| {
        object.must_restore_managers = false;
        object.warning = (!warnings.is_empty()).then(|| warnings.join(" "));
    });
}

/// Returns the warnings for what the server has refused.
async fn give_back(
    client: &ChangeClient,
    address: &Address,
    copies: &UndoCopies,
    newest: Option<Json>,
) -> Result<Vec<String>> {
    let managers = &copies.managers;
    let mut warnings = match patch(client, address, managers, newest).await {
        Ok(()) => Vec::new(),
        Err(error) if is_refusal(&error) => Vec::from_iter(has_applier(managers).then(|| refusal_warning(&error))),
        Err(error) => return Err(error),
    };
    warnings.extend(stored_manifests::update(client, address, copies).await?);
    // A write to the last-applied annotation takes that field too.
    if stored_manifests::affected_by(address, copies).contains(&StoredManifest::LastApplied)
        && let Err(error) = patch(client, address, managers, None).await
        && !is_refusal(&error)
    {
        return Err(error);
    }
    Ok(warnings)
}

fn refusal_warning(error: &Error) -> String {
    let cause = if error.code == ErrorCode::Forbidden { "your role or a policy" } else { "the server" };
    format!(
        "The next server-side apply may conflict with kubetend, since {cause} prevented returning the fields to their managers."
    )
}

async fn patch(client: &ChangeClient, address: &Address, managers: &Json, newest: Option<Json>) -> Result<()> {
    let mut retries = ConflictRetries::default();
    let mut found = if newest.is_some() { newest } else { client.find(address).await? };
    let deadline = Instant::now() + CONTROLLER_TIMEOUT;
    loop {
        let Some(object) = &found else { return Ok(()) };
        let Some(managed_fields) = with_managers_restored(object, managers) else { return Ok(()) };
        if awaits_deployment_controller(address, object) && !client.is_controller_slow.load(Relaxed) {
            client.is_controller_slow.fetch_or(Instant::now() >= deadline, Relaxed);
            sleep(CONTROLLER_POLL_INTERVAL).await;
            found = client.find(address).await?;
            continue;
        }
        match client.send(&replace_request(address, object, managed_fields)).await {
            Ok(_) => return Ok(()),
            Err(error) => found = retries.read_again(client, address, Some(object), error).await?,
        }
    }
}

/// The controller writes the condition `NewReplicaSetCreated` only once. If our patch made that write conflict,
/// the Deployment could keep `NewReplicaSetAvailable`, and its progress deadline would never pass.
fn awaits_deployment_controller(address: &Address, object: &Json) -> bool {
    let object = Object::parse(&address.kind.resource, object);
    object.as_kind().is_some_and(Workload::awaits_deployment_controller)
}
