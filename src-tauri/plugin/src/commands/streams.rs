//! The commands for merged logs, terminals, copies and forwards.

use kubetend_core::*;
use tauri::{Manager, Runtime, State, Webview, command};

use super::{Core, for_view};
use crate::{
    Leases,
    args::{Arg, Args},
    leases::PageId,
    scope::{WindowScope, scoped},
    stream::Stream,
};

#[command]
pub async fn open_logs<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    core: Core<'_>,
    id: Arg<String>,
    request: Args<LogRequest>,
    query: Arg<Option<LogQuery>>,
    keep_stopped: Arg<Option<bool>>,
) -> Result<()> {
    let core = for_view(&core, keep_stopped);
    let open = || Ok(Stream::Logs(core.open_logs(request.0, query.0.unwrap_or_default())?.into()));
    leases.open(PageId::from(&webview), id.0, open)
}

#[command]
pub async fn query_logs<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    query: Arg<LogQuery>,
) -> Result<()> {
    leases.get(PageId::from(&webview), id.0)?.stream.logs()?.set_query(query.0);
    Ok(())
}

#[command]
pub async fn rename_logs<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    from: Arg<String>,
    to: Arg<String>,
) -> Result<()> {
    leases.get(PageId::from(&webview), id.0)?.stream.logs()?.rename(&from.0, &to.0);
    Ok(())
}

#[command]
pub async fn save_logs<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    name: Arg<String>,
    timestamps: Arg<Option<bool>>,
) -> Result<SavedLog> {
    let lease = leases.get(PageId::from(&webview), id.0)?;
    let paths = webview.path();
    let folder = paths.download_dir().ok().filter(|folder| folder.is_dir()).or_else(|| paths.home_dir().ok());
    let folder = folder.ok_or_else(|| Error::new(ErrorCode::Io, "there is no downloads or home folder to save in"))?;
    lease.run_until_ended(lease.stream.logs()?.save(folder, &name.0, timestamps.0.unwrap_or_default())).await?
}

#[command]
pub async fn open_terminal<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    core: Core<'_>,
    scope: WindowScope,
    id: Arg<String>,
    request: Args<TerminalRequest>,
) -> Result<()> {
    leases.open(PageId::from(&webview), id.0, || {
        Ok(Stream::Terminal(scoped(&core, scope).open_terminal(request.0)?.into()))
    })
}

#[command]
pub async fn open_login<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    core: Core<'_>,
    scope: WindowScope,
    id: Arg<String>,
    context: Arg<String>,
    size: Arg<Option<TerminalSize>>,
) -> Result<()> {
    leases.open(PageId::from(&webview), id.0, || {
        Ok(Stream::Terminal(scoped(&core, scope).open_login(&context.0, size.0)?.into()))
    })
}

#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "text, or a list of bytes")]
pub enum TerminalInput {
    Text(String),
    Bytes(Vec<u8>),
}

#[command]
pub async fn write_terminal<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    data: Arg<TerminalInput>,
) -> Result<()> {
    let lease = leases.get(PageId::from(&webview), id.0)?;
    let bytes = match data.0 {
        TerminalInput::Text(text) => text.into_bytes(),
        TerminalInput::Bytes(bytes) => bytes,
    };
    lease.run_until_ended(lease.stream.terminal()?.write(bytes)).await?
}

#[command]
pub async fn resize_terminal<R: Runtime>(
    webview: Webview<R>,
    leases: State<'_, Leases>,
    id: Arg<String>,
    size: Arg<TerminalSize>,
) -> Result<()> {
    leases.get(PageId::from(&webview), id.0)?.stream.terminal()?.resize(size.0);
    Ok(())
}

#[command]
pub async fn add_debug_container(core: Core<'_>, scope: WindowScope, request: Args<DebugRequest>) -> Result<String> {
    scoped(&core, scope).add_debug_container(request.0).await
}

#[command]
pub async fn copy_from_pod(core: Core<'_>, scope: WindowScope, request: Args<CopyRequest>) -> Result<Copied> {
    scoped(&core, scope).copy_from_pod(request.0).await
}

#[command]
pub async fn copy_to_pod(core: Core<'_>, scope: WindowScope, request: Args<CopyRequest>) -> Result<Copied> {
    scoped(&core, scope).copy_to_pod(request.0).await
}

#[command]
pub async fn start_forward(core: Core<'_>, scope: WindowScope, request: Args<ForwardRequest>) -> Result<Forwarding> {
    scoped(&core, scope).start_forward(request.0).await
}

#[command]
pub async fn free_port(core: Core<'_>, preferred: Arg<Option<u16>>) -> Result<u16> {
    core.free_port(preferred.0.unwrap_or_default())
}
