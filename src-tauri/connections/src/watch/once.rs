//! One-off reads. They return the same items as a watcher would, and leave nothing running.

use std::sync::Arc;

use kubetend_client::{Collection, Kind, Scope, Session};
use kubetend_common::{ErrorCode, Result, Shape, WatchRequest};
use tokio_util::sync::CancellationToken;

use super::{
    Entry, Item, Watcher, cache::Cache, decode::Decoder, list::Pager, resource_api::ResourceApi, writer::Writer,
};
use crate::registry::EventLog;

pub async fn list(session: Session, request: WatchRequest) -> Result<Vec<Item>> {
    Ok(list_entries(session, request).await?.iter().map(|entry| entry.to_item()).collect())
}

pub async fn list_entries(session: Session, request: WatchRequest) -> Result<Vec<Arc<Entry>>> {
    // This watcher only collects the pages. It is in no registry, and its event log has no listeners.
    let watcher = Arc::new(Watcher::new(0, request, Arc::new(EventLog::default())));
    let writer = Writer::new(watcher.clone(), Scope::new(CancellationToken::new()), Default::default());
    let api = Collection::new(session, &watcher.request);
    let kind = api.resolve(false).await?;
    Pager::default().list(&api, &writer, &kind).await?;
    Ok(watcher.entries())
}

/// Returns `None` if there is no object at `path`.
pub async fn get(session: &Session, kind: Kind, path: &str) -> Result<Option<Item>> {
    let json: Box<serde_json::value::RawValue> = match session.get_json(path).await {
        Err(error) if error.code == ErrorCode::NotFound => return Ok(None),
        json => json?,
    };
    let mut decoder = Decoder::new(Shape::Objects, kind, &Cache::default(), Default::default());
    Ok(Some(decoder.decode_object(json.get())?.to_item()))
}
