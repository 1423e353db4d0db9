//! Reads the `scale` subresource, also where a plain GET fails. `kubectl scale` works in those cases too.

use kubetend_client::Verb;
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::untyped::set;
use serde_json::{Value as Json, json};

use super::{
    address::Address,
    client::{ChangeClient, Request},
    errors::is_refusal,
};

/// Sets a Scale's missing `spec.replicas` to zero, which the server leaves out. Any other object is returned as it is.
pub fn with_replicas(mut object: Json) -> Json {
    if object["kind"] == "Scale" && object["apiVersion"] == "autoscaling/v1" && object["spec"]["replicas"].is_null() {
        set(&mut object, &["spec", "replicas"], Some(0.into()));
    }
    object
}

/// Reads a Scale by other means, after its GET has failed with `error`.
pub async fn find_without_get(client: &ChangeClient, address: &Address, mut error: Error) -> Result<Option<Json>> {
    if error.code == ErrorCode::Forbidden {
        // The role may be allowed to patch it, and an empty patch returns it.
        match client.dry_run(&Request::new(Verb::MERGE_PATCH, address, json!({}))).await {
            Ok(written) => return Ok(Some(written.object)),
            Err(refusal) => error = refusal,
        }
    }
    if !error.message.contains("the spec replicas field") {
        return Err(error);
    }
    // A custom resource whose replicas are not set.
    let scaled = &address.without_subresource();
    let object = client.read(|session| async move { scaled.find(&session).await }).await?;
    Ok(object.as_ref().map(without_replicas))
}

fn without_replicas(object: &Json) -> Json {
    let mut scale = json!({ "apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {} });
    for field in ["name", "namespace", "uid", "resourceVersion"] {
        set(&mut scale, &["metadata", field], object["metadata"].get(field).cloned());
    }
    scale
}

/// The object that a scale belongs to. `None` if the address is not a scale's, or the role may not read the object.
pub async fn find_scaled_object(client: &ChangeClient, address: &Address) -> Result<Option<Json>> {
    if !address.is_scale() {
        return Ok(None);
    }
    match client.find(&address.without_subresource()).await {
        Err(error) if is_refusal(&error) => Ok(None),
        found => found,
    }
}
