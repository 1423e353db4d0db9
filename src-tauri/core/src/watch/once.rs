//! Reads that give what a watcher would hold, and leave nothing running.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::{Item, Watcher, cache::Cache, decode::Decoder, list::Pager, source::Source, writer::Writer};
use crate::{
    cluster::{Collection, Kind, Scope, Session},
    model::{ErrorCode, Result, Shape, WatchRequest},
    registry::EventLog,
};

pub async fn list(session: Session, request: WatchRequest) -> Result<Vec<Item>> {
    // It is in no registry, and nobody hears its event_log.
    let watcher = Arc::new(Watcher::new(0, request, Arc::new(EventLog::new())));
    let writer = Writer::new(watcher.clone(), Scope::new(CancellationToken::new()), Default::default());
    let source = Collection::new(session, &watcher.request);
    Pager::default().list(&source, &writer, &source.resolve(false).await?).await?;
    Ok(watcher.items())
}

/// `None` if there is nothing at `path`.
pub async fn get(session: &Session, kind: Kind, path: &str) -> Result<Option<Item>> {
    let json: Box<serde_json::value::RawValue> = match session.object(path).await {
        Err(error) if error.code == ErrorCode::NotFound => return Ok(None),
        json => json?,
    };
    let mut decoder = Decoder::new(Shape::Objects, kind, &Cache::default(), Default::default());
    Ok(Some(decoder.object(json.get())?.to_item()))
}
