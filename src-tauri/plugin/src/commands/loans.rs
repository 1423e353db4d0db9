//! The commands for loans, local terminals and the user's actions.

use kubetend_core::*;

use crate::{
    args::{Flatten, StreamId},
    caller::Caller,
    stream::Stream,
};

/// Lends a context to other programs until the loan is stopped, and resolves to the path of its kubeconfig.
///
/// Permission: `kubetend:lend`
pub async fn lend_context(caller: Caller, Flatten(request): Flatten<LoanRequest>) -> Result<Loan> {
    caller.core.lend_context(request)
}

/// Runs the user's shell, or one of their actions, on this computer with a loan of the context.
///
/// Permission: `kubetend:local-terminal`
pub async fn open_local_terminal(
    caller: Caller,
    id: StreamId,
    Flatten(request): Flatten<LocalTerminalRequest>,
) -> Result<()> {
    caller.open_stream(id, || Ok(Stream::Terminal(caller.core.open_local_terminal(request)?.into())))
}

/// The user's own actions, and the mistakes in their files.
///
/// Permission: `kubetend:local-terminal`
pub async fn list_actions(caller: Caller) -> Result<UserActions> {
    caller.core.list_actions().await
}

/// Converts the plugins of a k9s `plugins.yaml` into a new file of actions.
///
/// Permission: `kubetend:local-terminal`
pub async fn import_k9s_plugins(caller: Caller, path: String) -> Result<ImportedActions> {
    caller.core.import_k9s_plugins(path).await
}
