//! The commands for merged logs.

use kubetend_core::*;

use super::keeping_stops;
use crate::{
    args::{Flatten, Partial, StreamId},
    caller::Caller,
    stream::Stream,
};

/// Opens one log over pods, workloads and selectors.
///
/// Permission: `kubetend:default`
pub async fn open_logs(
    caller: Caller,
    id: StreamId,
    Flatten(request): Flatten<LogRequest>,
    query: Option<Partial<LogQuery>>,
    keep_stopped: Option<bool>,
) -> Result<()> {
    let core = keeping_stops(&caller.core, keep_stopped);
    let Partial(query) = query.unwrap_or_default();
    caller.open_stream(id, || Ok(Stream::Logs(core.open_logs(request, query)?.into())))
}

/// Replaces a log's filter and window.
///
/// Permission: `kubetend:default`
pub async fn query_logs(caller: Caller, id: StreamId, Partial(query): Partial<LogQuery>) -> Result<()> {
    caller.lease(id)?.stream.logs()?.set_query(query);
    Ok(())
}

/// Moves a log's sources of a renamed context to its new id.
///
/// Permission: `kubetend:default`
pub async fn rename_logs(caller: Caller, id: StreamId, from: String, to: String) -> Result<()> {
    caller.lease(id)?.stream.logs()?.rename(&from, &to);
    Ok(())
}

/// Writes the complete logs to a new file in the downloads folder, or else in the home folder.
///
/// Permission: `kubetend:save-logs`
pub async fn save_logs(caller: Caller, id: StreamId, name: String, timestamps: Option<bool>) -> Result<SavedLog> {
    let lease = caller.lease(id)?;
    let save = lease.stream.logs()?.save(caller.download_folder()?, &name, timestamps.unwrap_or_default());
    lease.run_until_ended(save).await?
}
