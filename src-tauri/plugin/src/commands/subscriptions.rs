//! The commands for subscriptions and views, and those that poll, resume and end any lease.

use kubetend_core::*;
use serde::Deserialize;
use tauri::{Runtime, State, Webview, command};

use super::{Core, for_view};
use crate::{
    Leases,
    args::{Arg, Args},
    leases::PageId,
    stream::{Stream, Update},
};

#[command]
pub async fn subscribe<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    core: Core<'_>,
    id: Arg<String>,
    request: Arg<WatchRequest>,
    name: Arg<Option<String>>,
    keep_stopped: Arg<Option<bool>>,
) -> Result<()> {
    let core = for_view(&core, keep_stopped);
    let name = name.0.unwrap_or_else(|| webview.label().to_owned());
    leases.open(PageId::from(&webview), id.0, || Ok(Stream::from_subscription(core.subscribe(request.0, &name)?)))
}

#[derive(Deserialize)]
pub struct OpenView {
    id: String,
    resource: String,
    sources: Vec<ViewSource>,
    #[serde(default)]
    query: ViewQuery,
    name: Option<String>,
}

#[command]
pub async fn open_view<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    core: Core<'_>,
    view: Args<OpenView>,
    keep_stopped: Arg<Option<bool>>,
) -> Result<()> {
    let core = for_view(&core, keep_stopped);
    let OpenView { id, resource, sources, query, name } = view.0;
    let name = name.unwrap_or_else(|| webview.label().to_owned());
    leases
        .open(PageId::from(&webview), id, || Ok(Stream::View(core.open_view(&resource, sources, query, &name)?.into())))
}

#[command]
pub async fn query_view<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    query: Arg<ViewQuery>,
) -> Result<()> {
    leases.get(PageId::from(&webview), id.0)?.stream.view()?.set_query(query.0);
    Ok(())
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "{start, count} or a list of rows")]
pub enum Rows {
    Range { start: usize, count: usize },
    Ids(Vec<RowId>),
}

#[command]
pub async fn read_view<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    rows: Arg<Rows>,
) -> Result<Vec<Row>> {
    let lease = leases.get(PageId::from(&webview), id.0)?;
    match rows.0 {
        Rows::Range { start, count } => lease.stream.view()?.rows_at(start, count),
        Rows::Ids(ids) => lease.stream.view()?.rows_of(&ids),
    }
}

#[command]
pub async fn resume_view<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    context: Arg<Option<String>>,
) -> Result<()> {
    leases.get(PageId::from(&webview), id.0)?.stream.resume(context.0.as_deref())
}

#[command]
pub async fn poll<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
) -> Result<Option<Update>> {
    let lease = leases.get(PageId::from(&webview), id.0)?;
    lease.poll(lease.stream.next()).await
}

#[command]
pub async fn unsubscribe<R: Runtime>(webview: Webview<R>, leases: State<'_, Leases>, id: Arg<String>) -> Result<()> {
    leases.end(PageId::from(&webview), id.0);
    Ok(())
}
