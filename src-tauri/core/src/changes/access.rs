//! Which changes the user's role forbids.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use kubetend_client::Session;
use kubetend_common::Result;
use kubetend_kinds::untyped::text;
use serde_json::json;

use super::address::Address;

const BY_PATCH: [&str; 10] =
    ["cordon", "drain", "edit", "pause", "restart", "resume", "rollback", "setImage", "suspend", "uncordon"];

/// The reason for each, by its action, or `history` for the list of revisions.
pub async fn forbidden(session: &Session, address: &Address) -> Result<BTreeMap<String, String>> {
    let (group, plural, name) = (&*address.kind.group, address.kind.plural(), &*address.name);
    let mut needs =
        vec![(&BY_PATCH[..], ["patch", group, plural, "", name]), (&["delete"], ["delete", group, plural, "", name])];
    needs.extend(address.kind.scalable.then_some((&["scale"][..], ["patch", group, plural, "scale", name])));
    needs.extend(match address.kind.resource.as_str() {
        "cronjobs.batch" => Some((&["run"][..], ["create", "batch", "jobs", "", ""])),
        "nodes" => Some((&["drain"][..], ["create", "", "pods", "eviction", ""])),
        "deployments.apps" => Some((&["history", "rollback"][..], ["list", "apps", "replicasets", "", ""])),
        "statefulsets.apps" | "daemonsets.apps" => {
            Some((&["history", "rollback"][..], ["list", "apps", "controllerrevisions", "", ""]))
        }
        _ => None,
    });
    let questions: Vec<_> =
        needs.iter().map(|(_, need)| refusal(session, address.namespace.as_deref(), *need)).collect();
    let answers =
        needs.iter().zip(try_join_all(questions).await?).filter_map(|((actions, _), reason)| Some((actions, reason?)));
    Ok(answers.flat_map(|(actions, reason)| actions.iter().map(move |it| (it.to_string(), reason.clone()))).collect())
}

/// Whether the role may patch the object itself, and not only a subresource.
pub async fn may_patch(session: &Session, address: &Address) -> Result<bool> {
    let need = ["patch", &address.kind.group, address.kind.plural(), "", &address.name];
    Ok(refusal(session, address.namespace.as_deref(), need).await?.is_none())
}

async fn refusal(session: &Session, namespace: Option<&str>, need: [&str; 5]) -> Result<Option<String>> {
    let [verb, group, resource, subresource, name] = need;
    let attributes = json!({ "verb": verb, "group": group, "resource": resource, "subresource": subresource, "namespace": namespace, "name": name });
    let status = session.access_review(attributes).await?;
    let what = [resource, subresource].join("/");
    let place = namespace.map(|namespace| format!(" in {namespace}")).unwrap_or_default();
    let why = Some(text(&status["reason"])).filter(|it| !it.is_empty()).map(|it| format!(": {it}")).unwrap_or_default();
    Ok((status["allowed"] == false)
        .then(|| format!("Your role may not {verb} {}{place}{why}", what.trim_end_matches('/'))))
}
