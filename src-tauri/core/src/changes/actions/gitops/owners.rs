//! Reads the objects that control or deploy another, in one cluster.

use kubetend_client::{escape, name_selector};
use kubetend_common::{Error, ErrorCode, Result};
use kubetend_kinds::{
    gitops::GitOpsObject,
    owners::{GitOpsRef, USUAL_ARGO_NAMESPACE, gitops_deployers},
    untyped::{controller, meta},
};
use serde_json::Value as Json;

use crate::changes::{
    ObjectRef,
    address::Address,
    planner::{LiveObject, Planner},
};

/// Returns `None` if the object has no controller, or that no longer exists.
pub async fn find_controller(planner: &Planner, live: &LiveObject) -> Result<Option<LiveObject>> {
    let Some(reference) = controller(&live.object) else { return Ok(None) };
    let mut identity = reference.clone();
    identity["metadata"]["name"] = reference["name"].clone();
    let identity = &identity;
    let namespace = live.address.namespace.as_deref().unwrap_or_default();
    let address =
        planner.client.read(|session| async move { Address::of_manifest(&session, identity, namespace).await });
    find(planner, address.await?).await
}

/// Returns the GitOps objects of this cluster that deploy the object.
pub async fn find_deployers(planner: &Planner, live: &LiveObject) -> Result<Vec<LiveObject>> {
    let mut deployers = Vec::new();
    for reference in gitops_deployers(&live.object) {
        match find_named(planner, &reference).await {
            Ok(found) => deployers.extend(reference.choose(&live.object, found, |it| &it.object)),
            Err(error) if error.code == ErrorCode::UnknownResource || !reference.is_certain => {}
            Err(error) => return Err(error),
        }
    }
    // Flux's own Kustomization deploys itself.
    deployers.retain(|deployer| !deployer.address.is_same_object(&live.address));
    Ok(deployers)
}

async fn find_named(planner: &Planner, reference: &GitOpsRef) -> Result<Vec<LiveObject>> {
    let object_ref = &ObjectRef::new(reference.resource, "", &reference.name);
    let namespace = reference.namespace.as_deref().unwrap_or(USUAL_ARGO_NAMESPACE);
    let address =
        planner.client.read(|session| async move { Address::of(&session, object_ref, namespace).await }).await?;
    if reference.namespace.is_none() {
        let path =
            format!("{}?fieldSelector={}", address.kind.list_path(None), escape(&name_selector(&reference.name)));
        match planner.client.list(&path).await {
            Err(error) if error.code == ErrorCode::Forbidden => {}
            listed => return listed?.into_iter().map(|object| in_own_namespace(&address, object)).collect(),
        }
    }
    Ok(Vec::from_iter(find(planner, address).await?))
}

fn in_own_namespace(address: &Address, object: Json) -> Result<LiveObject> {
    Ok(LiveObject { address: Address::new(address.kind.clone(), meta(&object, "namespace"), &address.name)?, object })
}

async fn find(planner: &Planner, address: Address) -> Result<Option<LiveObject>> {
    Ok(planner.client.find(&address).await?.map(|object| LiveObject { address, object }))
}

/// Returns the error for an object that has no deployer in this cluster.
pub fn no_deployer(planner: &Planner, live: &LiveObject) -> Error {
    let title = live.address.title();
    let message = match gitops_deployers(&live.object).into_iter().find(|reference| reference.is_certain) {
        Some(reference) => format!(
            "{title} names the {} {}, which is not in {}; if it is in another cluster, suspend it there",
            reference.kind(),
            reference.name,
            planner.client.context
        ),
        None => format!("neither Argo CD nor Flux deploys {title}"),
    };
    Error::new(ErrorCode::NotFound, message)
}

/// Returns whether the GitOps object deploys `object`, by that object's labels or by its own list.
pub fn deploys(deployer: &LiveObject, object: &Json) -> bool {
    let Address { kind, namespace, name, .. } = &deployer.address;
    let names_it = |reference: &GitOpsRef| {
        let is_same_namespace = reference.namespace.is_none() || reference.namespace == *namespace;
        reference.is_certain && reference.resource == kind.resource && reference.name == *name && is_same_namespace
    };
    gitops_deployers(object).iter().any(names_it)
        || GitOpsObject::parse(&kind.resource, &deployer.object).is_some_and(|parsed| parsed.lists(object))
}
