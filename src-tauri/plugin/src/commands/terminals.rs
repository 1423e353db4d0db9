//! The commands for terminals, on a container, a node or a login plugin.

use kubetend_core::*;
use serde::Deserialize;

use crate::{
    args::{Flatten, StreamId},
    caller::Caller,
    stream::Stream,
};

/// What is typed into a terminal: text, which is sent as UTF-8, or bytes.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged, expecting = "text, or a list of bytes")]
pub enum TerminalInput {
    Text(String),
    Bytes(Vec<u8>),
}

/// Opens a shell, runs a command or attaches to a container.
///
/// Permission: `kubetend:terminal`
pub async fn open_terminal(caller: Caller, id: StreamId, Flatten(request): Flatten<TerminalRequest>) -> Result<()> {
    caller.open_stream(id, || Ok(Stream::Terminal(caller.core.open_terminal(request)?.into())))
}

/// Runs a context's login plugin once on a terminal.
///
/// Permission: `kubetend:login`
pub async fn open_login(caller: Caller, id: StreamId, context: String, size: Option<TerminalSize>) -> Result<()> {
    caller.open_stream(id, || Ok(Stream::Terminal(caller.core.open_login(&context, size)?.into())))
}

/// Opens a root shell on a node, through the pod of a committed `preview_node_shell`. The pod ends with the shell.
///
/// Permission: `kubetend:node-shell`
pub async fn open_node_shell(
    caller: Caller,
    id: StreamId,
    context: String,
    namespace: String,
    pod: String,
    size: Option<TerminalSize>,
) -> Result<()> {
    caller
        .open_stream(id, || Ok(Stream::Terminal(caller.core.open_node_shell(&context, &namespace, &pod, size)?.into())))
}

/// Sends input to a terminal's process.
///
/// Permission: `kubetend:terminal`, `kubetend:login`, `kubetend:local-terminal`, `kubetend:node-shell`
pub async fn write_terminal(caller: Caller, id: StreamId, data: TerminalInput) -> Result<()> {
    let lease = caller.lease(id)?;
    let bytes = match data {
        TerminalInput::Text(text) => text.into_bytes(),
        TerminalInput::Bytes(bytes) => bytes,
    };
    lease.run_until_ended(lease.stream.terminal()?.write(bytes)).await?
}

/// Tells a terminal's process how large its screen is.
///
/// Permission: `kubetend:terminal`, `kubetend:login`, `kubetend:local-terminal`, `kubetend:node-shell`
pub async fn resize_terminal(caller: Caller, id: StreamId, size: TerminalSize) -> Result<()> {
    caller.lease(id)?.stream.terminal()?.resize(size);
    Ok(())
}
