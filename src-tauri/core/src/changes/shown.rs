//! Formats objects as YAML, and diffs them.

use kubetend_client::Session;
use kubetend_common::{Result, text::diff_texts};
use kubetend_kinds::{copy_manifest, untyped::set};
use kubetend_kubeconfig::yaml::{Style, block};
use serde::Serialize;
use serde_json::Value as Json;

use super::{
    address::Address,
    secret::{self, SecretVersions},
};

/// An object, to be read or edited.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Shown {
    /// YAML that kubectl reads back unchanged. A Secret's values are `<hidden>`, unless they were revealed.
    pub text: String,
}

impl Shown {
    fn of(mut object: Json) -> Self {
        set(&mut object, &["metadata", "managedFields"], None);
        Self { text: yaml(&object) }
    }

    /// Formats an object from a watcher's cache, which has emptied a Secret's values and the annotations that hold
    /// them.
    pub(crate) fn of_cached(mut object: Json) -> Self {
        if kubetend_kinds::builtin::secret::is_secret(&object) {
            object = secret::masked(&object, None);
            let annotations = object.pointer_mut("/metadata/annotations").and_then(Json::as_object_mut);
            for value in annotations.into_iter().flat_map(|it| it.values_mut()).filter(|value| *value == "") {
                *value = secret::HIDDEN.into();
            }
        }
        Self::of(object)
    }
}

/// Reads an object as YAML from the server, never from a cache.
pub async fn read(
    session: &Session,
    address: &Address,
    uid: Option<&str>,
    reveal: bool,
    versions: &SecretVersions,
) -> Result<Shown> {
    let object = address.require(address.find(session).await?, uid)?;
    if secret::is_secret(address) {
        versions.remember(&object);
    }
    Ok(Shown::of(presentable(address, &object, None, reveal)))
}

/// Reads an object as the manifest of a new one, whose name ends in `-copy`.
pub async fn read_copy(session: &Session, address: &Address, reveal: bool) -> Result<Shown> {
    let object = address.require(address.find(session).await?, None)?;
    let name = format!("{}-copy", address.name);
    let manifest = copy_manifest(&address.kind.resource, &object, address.namespace.as_deref(), &name);
    Ok(Shown::of(presentable(address, &manifest, None, reveal)))
}

/// Masks or reveals a Secret's values. Any other object is returned as it is.
pub(super) fn presentable(address: &Address, object: &Json, earlier: Option<&Json>, reveal: bool) -> Json {
    match (secret::is_secret(address), reveal) {
        (false, _) => object.clone(),
        (true, false) => secret::masked(object, earlier),
        (true, true) => secret::revealed(object),
    }
}

pub fn yaml(value: &Json) -> String {
    block(value, Style::Readable)
}

pub fn diff(before: Option<&Json>, after: Option<&Json>) -> String {
    let before = before.map(yaml).unwrap_or_default();
    let after = after.map(yaml).unwrap_or_default();
    diff_texts(&before, &after)
}
