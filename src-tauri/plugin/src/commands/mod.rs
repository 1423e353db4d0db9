//! The commands. Each `pub fn` in the other files of this folder is one:
//!
//! ```text
//! /// The names of a cluster's namespaces.
//! ///
//! /// Permission: `kubetend:default`
//! pub async fn list_namespaces(caller: Caller, context: String) -> Result<Vec<String>> {
//!     caller.core.list_namespaces(&context).await
//! }
//! ```
//!
//! The build script reads these files. It makes the dispatch and the command's own permission, and puts that in each
//! set that the `Permission:` line names. The test in `typescript.rs` makes the JS function, with the same comment and
//! the same parameters. [`crate::args`] has the parameter types that mean more than their value.
//!
//! A command that is not async runs on the main thread.

mod changes;
mod connections;
mod contexts;
mod insights;
mod loans;
mod logs;
mod permissions;
mod pods;
mod reads;
mod subscriptions;
mod terminals;
#[cfg(test)]
mod typescript;

use std::pin::Pin;

use kubetend_core::{Error, Kubetend, Result};
use serde::Serialize;
use tauri::{
    Runtime,
    ipc::{Invoke, InvokeError, InvokeResponseBody, IpcResponse},
};

use crate::{
    args::{Arguments, Flatten},
    caller::Caller,
};

// `COMMANDS` has every command's name, and `call` runs a command by its name.
include!(concat!(env!("OUT_DIR"), "/dispatch.rs"));

/// A running command, with its result as JSON.
type Reply = Pin<Box<dyn Future<Output = Result<InvokeResponseBody, InvokeError>> + Send>>;

/// Answers a page's call. Tauri has checked the permission by now.
pub fn handle<R: Runtime>(invoke: Invoke<R>) {
    let command = invoke.message.command();
    let arguments = Arguments::new(command, invoke.message.payload());
    match call(command, Caller::of(&invoke), &arguments) {
        Ok(reply) => invoke.resolver.respond_async_serialized(reply),
        Err(error) => invoke.resolver.reject(error),
    }
}

fn reply<T: Serialize>(command: impl Future<Output = Result<T>> + Send + 'static) -> Reply {
    Box::pin(async move { Ok(command.await?.body()?) })
}

/// With `keep_stopped`, a handle that does not restart watchers that the user has stopped.
fn keeping_stops(core: &Kubetend, keep_stopped: Option<bool>) -> Kubetend {
    if keep_stopped == Some(true) { core.keep_stopped() } else { core.clone() }
}
