//! Where a window may run commands, forward ports and make changes, as a host's capability limits it.

use std::sync::Arc;

use kubetend_core::{Error, ErrorCode, Kubetend, Result};
use serde::Deserialize;
use tauri::{
    Runtime,
    ipc::{CommandArg, CommandItem, CommandScope, Invoke},
};

use crate::NAME;

/// An absent field matches everything. So a misspelt field is an error: it would widen the entry unnoticed.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScopeEntry {
    context: Option<String>,
    namespace: Option<String>,
}

type WindowScope = CommandScope<ScopeEntry>;

impl ScopeEntry {
    fn matches_context(&self, context: &str) -> bool {
        self.context.as_deref().is_none_or(|own| own == context)
    }

    fn matches(&self, context: &str, namespace: &str) -> bool {
        self.matches_context(context) && self.namespace.as_deref().is_none_or(|own| own == namespace)
    }
}

/// An empty `allow` list allows everything that is not denied.
fn check(scope: &WindowScope, context: &str, namespace: &str) -> Result<()> {
    let matches = |entry: &Arc<ScopeEntry>| entry.matches(context, namespace);
    let is_allowed = scope.allows().is_empty() || scope.allows().iter().any(matches);
    let is_denied = scope.denies().iter().any(matches);
    if is_denied || !is_allowed {
        let message = format!("this window may not do that in the namespace \"{namespace}\" of \"{context}\"");
        return Err(Error::new(ErrorCode::NotPermitted, message));
    }
    Ok(())
}

/// A cluster-scoped action can affect every namespace, so the scope must allow all of them and deny none.
pub fn check_all_namespaces(scope: &WindowScope, context: &str) -> Result<()> {
    let covers_all = |entry: &Arc<ScopeEntry>| entry.matches_context(context) && entry.namespace.is_none();
    let is_allowed = scope.allows().is_empty() || scope.allows().iter().any(covers_all);
    let is_denied = scope.denies().iter().any(|entry| entry.matches_context(context));
    if is_denied || !is_allowed {
        let message = format!("this window may not do that to the whole of \"{context}\"");
        return Err(Error::new(ErrorCode::NotPermitted, message));
    }
    Ok(())
}

/// Limits the core to the scope of this call. A scope that cannot be read allows nothing.
pub fn limit<R: Runtime>(core: &Kubetend, invoke: &Invoke<R>) -> Kubetend {
    let item = CommandItem { plugin: Some(NAME), name: "", key: "", message: &invoke.message, acl: &invoke.acl };
    let scope = WindowScope::from_command(item).map_err(|error| {
        let cause = error.0.as_str().unwrap_or_default();
        Error::new(ErrorCode::NotPermitted, format!("this window's scope is not valid: {cause}"))
    });
    core.with_scope(move |context, namespace| {
        let scope = scope.as_ref().map_err(Error::clone)?;
        match namespace {
            Some(namespace) => check(scope, context, namespace),
            None => check_all_namespaces(scope, context),
        }
    })
}
