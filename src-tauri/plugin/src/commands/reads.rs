//! The commands that read from a cluster once.

use std::collections::BTreeMap;

use kubetend_core::*;
use serde::Deserialize;

use crate::{args::Flatten, caller::Caller};

/// Which object to get.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GetRequest {
    /// The context's id.
    context: String,
    #[serde(flatten)]
    object: ObjectRef,
}

/// The options of `listKinds`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ListKindsOptions {
    /// Whether to fail with `loginNeeded` instead of starting a login plugin.
    background: Option<bool>,
}

/// One object from the server, without a Secret's values, or null. Starts no watcher.
///
/// Permission: `kubetend:default`
pub async fn get(caller: Caller, Flatten(request): Flatten<GetRequest>) -> Result<Option<Item>> {
    caller.core.get(&request.context, request.object).await
}

/// Lists once the items that a watcher of this request would hold. Starts no watcher.
///
/// Permission: `kubetend:default`
pub async fn list(caller: Caller, Flatten(request): Flatten<WatchRequest>) -> Result<Vec<Item>> {
    caller.core.list(request).await
}

/// The kinds that a cluster serves. Without `refresh`, the result may be cached. With `background`, the call starts no
/// login plugin, and rejects with `loginNeeded` if it needs one.
///
/// Permission: `kubetend:default`
pub async fn list_kinds(
    caller: Caller,
    context: String,
    refresh: Option<bool>,
    Flatten(options): Flatten<Option<ListKindsOptions>>,
) -> Result<KindList> {
    let refresh = refresh.unwrap_or_default();
    if options.is_some_and(|options| options.background == Some(true)) {
        caller.core.list_kinds_in_background(&context, refresh).await
    } else {
        caller.core.list_kinds(&context, refresh).await
    }
}

/// The names of a cluster's namespaces.
///
/// Permission: `kubetend:default`
pub async fn list_namespaces(caller: Caller, context: String) -> Result<Vec<String>> {
    caller.core.list_namespaces(&context).await
}

/// Connects step by step, and reports which step fails.
///
/// Permission: `kubetend:default`
pub async fn check_connection(caller: Caller, context: String) -> Result<Checkup> {
    caller.core.check_connection(&context).await
}

/// Checks whether a context's server answers within 10 s, and resolves to null if it does, even with a refusal. Sends
/// no credentials, and starts no login.
///
/// Permission: `kubetend:default`
pub async fn probe_context(caller: Caller, context: String) -> Result<Option<Defunct>> {
    caller.core.probe_context(&context).await
}

/// A Secret's values. A binary value is given as `base64:…`.
///
/// Permission: `kubetend:reveal-secrets`
pub async fn reveal_secret(
    caller: Caller,
    context: String,
    namespace: String,
    name: String,
) -> Result<BTreeMap<String, String>> {
    caller.core.reveal_secret(&context, &namespace, &name).await
}
