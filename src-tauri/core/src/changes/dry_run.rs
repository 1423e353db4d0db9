//! Finds out what a step would do, by a server-side dry run.

use kubetend_client::WriteResponse;
use kubetend_common::{ErrorCode, Result};
use kubetend_kinds::untyped::{set, without_server_metadata};
use serde_json::Value as Json;

use super::{
    address::Address,
    client::{ChangeClient, Request},
    managed_fields::{Migration, without_applied_fields},
    merge::overlay,
    pair::Pair,
    retries::ConflictRetries,
    scale::find_scaled_object,
    step::{Operation, PlannedStep, patch_operations},
};

pub struct DryRun {
    pub pair: Pair,
    /// The server's warnings.
    pub warnings: Vec<String>,
}

/// Dry-runs the step on `found`, the object as the caller has just read it. If that is outdated, it is read again.
pub async fn dry_run(client: &ChangeClient, step: &PlannedStep, mut found: Option<Json>) -> Result<DryRun> {
    let mut retries = ConflictRetries::default();
    let written = loop {
        match try_on(client, step, found.as_ref()).await {
            Ok(written) => break written,
            Err(error) => {
                let error = step.explain(error, found.as_ref());
                found = retries.read_again(client, &step.address, found.as_ref(), error).await?;
            }
        }
    };
    let (after, warnings) = match written {
        Some(written) => (Some(written.object), written.warnings),
        None => (found.clone(), Vec::new()),
    };
    let redactor = step.redactor(found.as_ref());
    let warnings = warnings.iter().map(|warning| redactor.text(warning)).collect();
    let scaled_object = find_scaled_object(client, &step.address).await?;
    Ok(DryRun { pair: Pair { scaled_object, ..step.pair(found, after) }, warnings })
}

async fn try_on(client: &ChangeClient, step: &PlannedStep, found: Option<&Json>) -> Result<Option<WriteResponse>> {
    let Some(request) = step.request(found)? else { return Ok(None) };
    if matches!(step.operation, Operation::Apply { .. })
        && let Some(found) = found
        && let Some(migration) = Migration::of(found)
    {
        return try_after_migration(client, &step.address, request, found, migration).await.map(Some);
    }
    client.dry_run(&request).await.map(Some)
}

/// A dry run cannot follow another, so this works out what an apply does once the fields have been migrated.
async fn try_after_migration(
    client: &ChangeClient,
    address: &Address,
    mut apply: Request,
    found: &Json,
    migration: Migration,
) -> Result<WriteResponse> {
    let is_forced = std::mem::replace(&mut apply.force, true);
    let applied = match client.dry_run(&apply).await {
        Err(error) if error.has_status(422) => {
            apply.force = is_forced;
            return dry_run_as_patch(client, address, &apply, found, &migration).await;
        }
        applied => applied?,
    };
    if !is_forced && migration.takes_from_others(&applied.object) {
        apply.force = false;
        client.dry_run(&apply).await.map_err(|error| migration.without_own_conflicts(error))?;
    }
    let mut wanted = without_server_metadata(&migration.pruned(&applied.object));
    // The server prunes a Secret's `data` before it adds `stringData` to that.
    set(&mut wanted, &["stringData"], apply.body.get("stringData").cloned());
    // This dry run fills in the defaults of what is pruned.
    let operations = patch_operations(&without_server_metadata(found), &wanted);
    let pruned = client.dry_run(&Request::pinned_patch(address, found, operations)).await?;
    Ok(WriteResponse { object: pruned.object, ..applied })
}

/// Previews an apply as a patch.
///
/// A manifest may be invalid only together with the fields that the migration lets it prune, such as a port with
/// a new number and the old name. The commit tries the real apply after the migration, and compares it with this.
async fn dry_run_as_patch(
    client: &ChangeClient,
    address: &Address,
    apply: &Request,
    found: &Json,
    migration: &Migration,
) -> Result<WriteResponse> {
    // The server looks for conflicts before it validates.
    if !apply.force
        && let Err(error) = client.dry_run(apply).await
        && error.code == ErrorCode::FieldOwned
    {
        let error = migration.without_own_conflicts(error);
        if !error.remarks.is_empty() {
            return Err(error);
        }
    }
    let wanted = without_server_metadata(&overlay(&without_applied_fields(found), &apply.body));
    let operations = patch_operations(&without_server_metadata(found), &wanted);
    client.dry_run(&Request::pinned_patch(address, found, operations)).await
}
