//! Where a window may run commands, forward ports and make changes, as a host's capability limits it.

use std::sync::Arc;

use kubetend_core::{Error, ErrorCode, Kubetend, Result};
use serde::Deserialize;
use tauri::ipc::CommandScope;

/// A field that is absent stands for any. One that is misspelt is an error, since it would too.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    context: Option<String>,
    namespace: Option<String>,
}

pub type Places = CommandScope<Place>;

/// With nothing allowed by name, all is allowed that is not denied.
fn check(places: &Places, context: &str, namespace: &str) -> Result<()> {
    let fits = |wanted: &Option<String>, given| wanted.as_deref().is_none_or(|wanted| wanted == given);
    let has = |list: &[Arc<Place>]| list.iter().any(|it| fits(&it.context, context) && fits(&it.namespace, namespace));
    if has(places.denies()) || !(places.allows().is_empty() || has(places.allows())) {
        let message = format!("this window may not do that in the namespace \"{namespace}\" of \"{context}\"");
        return Err(Error::new(ErrorCode::NotPermitted, message));
    }
    Ok(())
}

/// For what belongs to no namespace, and so reaches into all: only a scope that leaves out none allows it.
fn check_whole(places: &Places, context: &str) -> Result<()> {
    let fits = |place: &&Arc<Place>| place.context.as_deref().is_none_or(|wanted| wanted == context);
    let is_allowed = places.allows().is_empty() || places.allows().iter().filter(fits).any(|it| it.namespace.is_none());
    if !is_allowed || places.denies().iter().any(|place| fits(&place)) {
        let message = format!("this window may not do that to the whole of \"{context}\"");
        return Err(Error::new(ErrorCode::NotPermitted, message));
    }
    Ok(())
}

pub fn scoped(core: &Kubetend, places: Places) -> Kubetend {
    core.with_scope(move |context, namespace| match namespace {
        Some(namespace) => check(&places, context, namespace),
        None => check_whole(&places, context),
    })
}
