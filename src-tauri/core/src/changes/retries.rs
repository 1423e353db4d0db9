//! Retries a write that named a resource version which is no longer the newest.

use std::time::Duration;

use kubetend_common::{Error, ErrorCode, Result};
use serde_json::Value as Json;
use tokio::time::sleep;

use super::{address::Address, client::ChangeClient, pair::version};

const MAX_TRIES: u64 = 40;

/// Counts the tries of one write.
#[derive(Default)]
pub struct ConflictRetries(u64);

impl ConflictRetries {
    pub fn count(&mut self, address: &Address) -> Result<()> {
        self.0 += 1;
        if self.0 >= MAX_TRIES {
            return Err(Error::conflict(format!(
                "{} keeps changing, so the write conflicted every time; try again",
                address.title()
            )));
        }
        Ok(())
    }

    /// Reads the object again after a request that named the version `tried` has failed. Returns the newer version if
    /// there is one that may explain the failure, and `error` otherwise.
    pub async fn read_again(
        &mut self,
        client: &ChangeClient,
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
