//! Reads the other objects that decide what a pair loses: its owners, its dependents and its autoscalers.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use futures_util::future::try_join_all;
use kubetend_client::{Kind, KindList};
use kubetend_common::{Error, ErrorDetail, Result};
use kubetend_kinds::{
    effects::{RelatedObjects, may_hold_data},
    resources::{CLAIMS, CRDS, NAMESPACES, NODES},
    untyped::{list, meta, text},
};
use serde_json::Value as Json;

use super::{
    Cascade,
    address::{Address, kind_named},
    client::ChangeClient,
    drain::pods_on,
    pair::{Pair, Removal},
};

pub async fn read_related(client: &ChangeClient, pair: &Pair) -> Result<RelatedObjects> {
    match (&pair.before, &pair.after) {
        (before, Some(after)) => read_for_write(client, &pair.address, before.as_ref(), after).await,
        (Some(before), None) => read_for_removal(client, &pair.address, before, pair.removal).await,
        (None, None) => Ok(RelatedObjects::default()),
    }
}

async fn read_for_write(
    client: &ChangeClient,
    address: &Address,
    before: Option<&Json>,
    after: &Json,
) -> Result<RelatedObjects> {
    let new_owners = owners(after);
    if new_owners.is_empty() || before.is_some_and(|before| owners(before) == new_owners) {
        return Ok(RelatedObjects::default());
    }
    let missing = missing_owners(client, address, after).await?;
    Ok(RelatedObjects { has_lost_all_owners: missing.len() == new_owners.len(), ..RelatedObjects::default() })
}

async fn read_for_removal(
    client: &ChangeClient,
    address: &Address,
    object: &Json,
    removal: Removal,
) -> Result<RelatedObjects> {
    let cascades = matches!(removal, Removal::Delete { cascade, .. } if cascade != Cascade::Orphan);
    let mut related = RelatedObjects::default();
    if cascades && !address.is(&[NAMESPACES, CRDS]) {
        related = read_dependents(client, address, meta(object, "uid")).await?;
    }
    if address.is(&[NODES]) {
        related.pods_on_node = match pods_on(client, &address.name).await {
            Ok(pods) => Some(pods.to_evict),
            Err(error) if is_server_response(&error) => None,
            Err(error) => return Err(error),
        };
    }
    Ok(related)
}

fn owners(object: &Json) -> &[Json] {
    list(&object["metadata"]["ownerReferences"])
}

async fn kinds(client: &ChangeClient) -> Result<Arc<KindList>> {
    client.read(|session| async move { session.kinds(None).await }).await
}

/// Whether the server has answered, so that the failure is about this one kind.
fn is_server_response(error: &Error) -> bool {
    matches!(error.detail, Some(ErrorDetail::HttpStatus(status)) if status != 401)
}

/// The references of an object to owners that are known to be gone.
pub async fn missing_owners(client: &ChangeClient, address: &Address, object: &Json) -> Result<Vec<Json>> {
    let mut missing = Vec::new();
    for reference in owners(object) {
        let Some(kind) = kind_named(reference, &kinds(client).await?.kinds) else { continue };
        let namespace = address.namespace.as_deref().unwrap_or_default();
        let Ok(owner) = Address::new(kind, namespace, text(&reference["name"])) else { continue };
        let found = match client.find(&owner).await {
            Err(error) if is_server_response(&error) => continue,
            found => found?,
        };
        let deletes_dependents = |owner: &Json| {
            list(&owner["metadata"]["finalizers"]).iter().any(|finalizer| finalizer == "foregroundDeletion")
        };
        if found.is_none_or(|owner| reference["uid"] != meta(&owner, "uid") || deletes_dependents(&owner)) {
            missing.push(reference.clone());
        }
    }
    Ok(missing)
}

/// Lists the autoscalers of the object's namespace, if the pair changes its replicas.
pub async fn read_autoscalers(client: &ChangeClient, pair: &Pair) -> Result<Vec<Json>> {
    let sides = pair.before.as_ref().zip(pair.after.as_ref());
    let is_scaled = sides.is_some_and(|(before, after)| before["spec"]["replicas"] != after["spec"]["replicas"]);
    if !is_scaled || pair.address.namespace.is_none() {
        return Ok(Vec::new());
    }
    client.list(&pair.address.path_in_same_namespace("/apis/autoscaling/v1", "horizontalpodautoscalers")).await
}

/// The metadata of an object that was listed.
struct ListedObject {
    kind: Kind,
    object: Json,
}

/// Lists the kinds that may hold data, then the kinds of their owners, and so on up to the deleted object.
async fn read_dependents(client: &ChangeClient, deleted: &Address, uid: &str) -> Result<RelatedObjects> {
    let served = kinds(client).await?;
    // An object of a namespace owns nothing outside it.
    let is_in_reach = |kind: &Kind| kind.namespaced || deleted.namespace.is_none();
    let holds_data = |kind: &Kind| may_hold_data(&kind.resource);
    let data_kinds: Vec<_> =
        served.kinds.iter().filter(|kind| holds_data(kind) && is_in_reach(kind)).cloned().collect();

    let mut related = RelatedObjects::default();
    let mut objects = HashMap::new();
    let mut asked: HashSet<_> = data_kinds.iter().map(|kind| kind.resource.clone()).collect();
    let mut wanted = data_kinds;
    while !wanted.is_empty() {
        let lists = try_join_all(wanted.iter().map(|kind| list_metadata(client, kind, deleted))).await?;
        for (kind, items) in wanted.into_iter().zip(lists) {
            related.has_seen_all_claims &= items.is_some() || (holds_data(&kind) && kind.resource != CLAIMS);
            for object in items.unwrap_or_default() {
                objects.insert(meta(&object, "uid").to_owned(), ListedObject { kind: kind.clone(), object });
            }
        }
        let starts = objects.values().filter(|listed| holds_data(&listed.kind));
        let references = references_above(&objects, starts, uid);
        let owner_kinds = references.into_iter().filter_map(|reference| kind_named(reference, &served.kinds));
        wanted = owner_kinds.filter(|kind| is_in_reach(kind) && asked.insert(kind.resource.clone())).collect();
    }

    for collected in collected_with(uid, &objects).into_iter().filter(|listed| holds_data(&listed.kind)) {
        let ListedObject { kind, object } = collected;
        let Ok(address) = Address::new(kind.clone(), meta(object, "namespace"), meta(object, "name")) else { continue };
        let whole = if address.is(&[CLAIMS]) { None } else { client.find(&address).await? };
        related.dependents.push((address.subject(), whole.unwrap_or_else(|| object.clone())));
    }
    related.dependents.sort_by_key(|(subject, _)| subject.title.clone());
    Ok(related)
}

/// Lists a kind in the deleted object's namespace. Returns `None` if the server refuses.
async fn list_metadata(client: &ChangeClient, kind: &Kind, deleted: &Address) -> Result<Option<Vec<Json>>> {
    let path = &kind.list_path(deleted.namespace.as_deref());
    match client.read(|session| async move { session.list_metadata(path).await }).await {
        Ok(answer) => Ok(Some(list(&answer["items"]).to_vec())),
        Err(error) if is_server_response(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The owner references on the way up from `starts` that lead neither to a listed object nor to the deleted one.
fn references_above<'a>(
    objects: &'a HashMap<String, ListedObject>,
    starts: impl Iterator<Item = &'a ListedObject>,
    deleted: &str,
) -> Vec<&'a Json> {
    let mut pending: Vec<_> = starts.flat_map(|listed| owners(&listed.object)).collect();
    let mut seen = HashSet::from([deleted]);
    let mut unresolved = Vec::new();
    while let Some(reference) = pending.pop() {
        let uid = text(&reference["uid"]);
        if !seen.insert(uid) {
            continue;
        }
        match objects.get(uid) {
            Some(owner) => pending.extend(owners(&owner.object)),
            None => unresolved.push(reference),
        }
    }
    unresolved
}

/// Returns the objects that the garbage collector deletes after `deleted`. An owner that was not listed counts as gone.
fn collected_with<'a>(deleted: &str, objects: &'a HashMap<String, ListedObject>) -> Vec<&'a ListedObject> {
    let mut gone = HashSet::from([deleted]);
    let mut collected = Vec::new();
    loop {
        let is_collected = |(uid, listed): &(&String, &ListedObject)| {
            let owners = || owners(&listed.object).iter().map(|reference| text(&reference["uid"]));
            !gone.contains(uid.as_str())
                && owners().any(|owner| gone.contains(owner))
                && owners().all(|owner| gone.contains(owner) || !objects.contains_key(owner))
        };
        let next: Vec<_> = objects.iter().filter(is_collected).collect();
        if next.is_empty() {
            return collected;
        }
        for (uid, listed) in next {
            gone.insert(uid);
            collected.push(listed);
        }
    }
}
