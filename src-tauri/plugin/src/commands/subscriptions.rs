//! The commands for subscriptions and views, and those that poll, resume and end any stream.

use kubetend_core::*;
use serde::Deserialize;

use super::keeping_stops;
use crate::{
    args::{Partial, StreamId},
    caller::Caller,
    stream::{Stream, StreamUpdate},
};

/// Which rows of a view to read: a range, or the listed rows that pass the filter.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged, expecting = "{start, count} or a list of rows")]
pub enum RowSelection {
    Range { start: usize, count: usize },
    Ids(Vec<RowId>),
}

/// Starts or joins a watcher, and subscribes to its items.
///
/// Permission: `kubetend:default`
pub async fn subscribe(
    caller: Caller,
    id: StreamId,
    request: WatchRequest,
    name: Option<String>,
    keep_stopped: Option<bool>,
) -> Result<()> {
    let core = keeping_stops(&caller.core, keep_stopped);
    let name = caller.subscriber_name(name);
    caller.open_stream(id, || Ok(Stream::from_subscription(core.subscribe(request, &name)?)))
}

/// Opens one table over several contexts and namespaces.
///
/// Permission: `kubetend:default`
pub async fn open_view(
    caller: Caller,
    id: StreamId,
    resource: String,
    sources: Vec<ViewSource>,
    query: Option<Partial<ViewQuery>>,
    name: Option<String>,
    keep_stopped: Option<bool>,
) -> Result<()> {
    let core = keeping_stops(&caller.core, keep_stopped);
    let Partial(query) = query.unwrap_or_default();
    let name = caller.subscriber_name(name);
    caller.open_stream(id, || Ok(Stream::View(core.open_view(&resource, sources, query, &name)?.into())))
}

/// Replaces a view's filter, order and window.
///
/// Permission: `kubetend:default`
pub async fn query_view(caller: Caller, id: StreamId, Partial(query): Partial<ViewQuery>) -> Result<()> {
    caller.lease(id)?.stream.view()?.set_query(query);
    Ok(())
}

/// Reads up to 10,000 rows of a view, in or outside its window.
///
/// Permission: `kubetend:default`
pub async fn read_view(caller: Caller, id: StreamId, rows: RowSelection) -> Result<Vec<Row>> {
    let lease = caller.lease(id)?;
    let view = lease.stream.view()?;
    match rows {
        RowSelection::Range { start, count } => view.rows_at(start, count),
        RowSelection::Ids(ids) => view.rows_of(&ids),
    }
}

/// Restarts what has stopped in a stream, for one context or for all.
///
/// Permission: `kubetend:default`, `kubetend:insight`, `kubetend:prometheus`
pub async fn resume_view(caller: Caller, id: StreamId, context: Option<String>) -> Result<()> {
    caller.lease(id)?.stream.resume(context.as_deref())
}

/// Waits for a stream's next update, and renews its lease. Resolves to null after 10 s without one.
///
/// Permission: `kubetend:default`, `kubetend:terminal`, `kubetend:login`, `kubetend:insight`, `kubetend:prometheus`, `kubetend:local-terminal`, `kubetend:node-shell`
pub async fn poll(caller: Caller, id: StreamId) -> Result<Option<StreamUpdate>> {
    let lease = caller.lease(id)?;
    lease.poll(lease.stream.next()).await
}

/// Ends a stream. An unknown id ends nothing.
///
/// Permission: `kubetend:default`, `kubetend:terminal`, `kubetend:login`, `kubetend:insight`, `kubetend:prometheus`, `kubetend:local-terminal`, `kubetend:node-shell`
pub async fn unsubscribe(caller: Caller, id: StreamId) -> Result<()> {
    caller.end_stream(id);
    Ok(())
}
