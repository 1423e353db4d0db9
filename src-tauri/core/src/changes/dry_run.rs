//! Has the server say what a step would do.

use std::time::Duration;

use serde_json::Value as Json;
use tokio::time::sleep;

use super::{
    address::Address,
    client::{Client, Request, is_refusal},
    managed_fields::Migration,
    pair::{Pair, version},
    step::{Operation, Step, patch_operations},
};
use crate::{
    cluster::Written,
    model::{Error, ErrorCode, Result},
    object::{essence, set},
};

/// How often a step begins again because someone else wrote between its read and its write.
const ROUNDS: u64 = 40;

pub struct DryRun {
    pub pair: Pair,
    /// The server's.
    pub warnings: Vec<String>,
}

/// `found` has just been read.
pub async fn dry_run(client: &Client, step: &Step, mut found: Option<Json>) -> Result<DryRun> {
    let mut rounds = Rounds::default();
    let written = loop {
        match try_on(client, step, found.as_ref()).await {
            Ok(written) => break written,
            Err(error) => {
                let error = step.explain(error, found.as_ref());
                found = rounds.read_again(client, &step.address, found.as_ref(), error).await?;
            }
        }
    };
    let (after, warnings) = match written {
        Some(written) => (Some(written.object), written.warnings),
        None => (found.clone(), Vec::new()),
    };
    let hidden = step.secret_values(found.as_ref());
    let warnings = warnings.iter().map(|warning| hidden.text(warning)).collect();
    let parent = parent_of_scale(client, &step.address).await?;
    Ok(DryRun { pair: Pair { parent, ..step.pair(found, after) }, warnings })
}

async fn try_on(client: &Client, step: &Step, found: Option<&Json>) -> Result<Option<Written>> {
    let Some(request) = step.request(found)? else { return Ok(None) };
    let migration = found.filter(|_| matches!(step.operation, Operation::Apply { .. })).and_then(Migration::of);
    match found.zip(migration) {
        Some((found, migration)) => try_after_migration(client, &step.address, request, found, migration).await,
        None => client.dry_run(&request).await,
    }
    .map(Some)
}

/// A dry run cannot follow another, so this works out what an apply does once the fields have been migrated.
async fn try_after_migration(
    client: &Client,
    address: &Address,
    mut apply: Request,
    found: &Json,
    migration: Migration,
) -> Result<Written> {
    let is_forced = std::mem::replace(&mut apply.force, true);
    let applied = client.dry_run(&apply).await?;
    if !is_forced && migration.takes_from_others(&applied.object) {
        apply.force = false;
        client.dry_run(&apply).await.map_err(|error| migration.without_own_conflicts(error))?;
    }
    let mut wanted = essence(&migration.pruned(&applied.object));
    // The server prunes a Secret's `data` before it adds `stringData` to that.
    set(&mut wanted, &["stringData"], apply.body.get("stringData").cloned());
    // This dry run fills in the defaults of what is pruned.
    let operations = patch_operations(&essence(found), &wanted);
    let pruned = client.dry_run(&Request::pinned_patch(address, found, operations)).await?;
    Ok(Written { object: pruned.object, ..applied })
}

async fn parent_of_scale(client: &Client, address: &Address) -> Result<Option<Json>> {
    if !address.is_scale() {
        return Ok(None);
    }
    match client.find(&address.parent()).await {
        Err(error) if is_refusal(&error) => Ok(None),
        found => found,
    }
}

/// Counts the tries of a write that others keep getting ahead of.
#[derive(Default)]
pub struct Rounds(u64);

impl Rounds {
    pub fn count(&mut self, address: &Address) -> Result<()> {
        self.0 += 1;
        if self.0 >= ROUNDS {
            return Err(Error::conflict(format!(
                "{} changes too often for a write to get in between",
                address.title()
            )));
        }
        Ok(())
    }

    /// The object's newer version, if a request failed because it named `tried`. Otherwise that failure.
    pub async fn read_again(
        &mut self,
        client: &Client,
        address: &Address,
        tried: Option<&Json>,
        error: Error,
    ) -> Result<Option<Json>> {
        use ErrorCode::{Conflict, FieldOwned, InvalidArgument, NotFound};
        // The server checks that a patch fits, and who owns a field, before it compares versions.
        let may_be_outdated = error.code == FieldOwned
            || (matches!(error.code, Conflict | NotFound | InvalidArgument) && error.remarks.is_empty());
        if !may_be_outdated {
            return Err(error);
        }
        self.count(address)?;
        sleep(Duration::from_millis(fastrand::u64(0..self.0 * 3))).await;
        let found = client.find(address).await?;
        if version(found.as_ref()) == version(tried) { Err(error) } else { Ok(found) }
    }
}
